//! Instructions to words and back. An operand that its field cannot hold is built in one of the assembler's registers.

use asm::{Branch, BranchForm, Code, Reg};
use link::fixup::{Field, Range};

use crate::inst::Operand::{Label, Number};
use crate::inst::*;
use crate::machine::{R_LARC_WIDE, halves};
use crate::table::{Meaning, Op, Piece, Slot};

/// A basic instruction's word. `rest` is its low byte.
const fn word(op: Op, first: Reg, rest: u8) -> [u8; 2] {
    let Meaning::Opcode(opcode) = op.row().meaning else { panic!("an extended instruction has no word") };
    [(opcode << 4) as u8 | first.0 as u8, rest]
}

const fn nibbles(high: Reg, low: u32) -> u8 {
    (high.0 << 4 | low & 15) as u8
}

/// Loads 16 bits in three words.
const fn wide(to: Reg, [high, low]: [u8; 2]) -> [[u8; 2]; 3] {
    let spare = if to.0 == AT1.0 { AT0 } else { AT1 };
    [word(Op::Lui, to, high), word(Op::Li, spare, low), word(Op::Add, to, nibbles(to, spare.0))]
}

/// `beqz` and then `bnez` on each register. Out of reach, the opposite branch skips a jump through `$at0`.
pub static BRANCHES: [Branch; 32] = {
    const fn form(words: &[[u8; 2]], offset: u8, field: Field, addend: i8) -> BranchForm {
        let (mut bytes, size) = ([0; 12], 2 * words.len());
        bytes.split_at_mut(size).0.copy_from_slice(words.as_flattened());
        BranchForm { bytes, size: size as u8, offset, field, addend }
    }
    const fn branch(number: usize) -> Branch {
        let (ops, tested, [upper, lower, sum]) = ([Op::Beqz, Op::Bnez], Reg(number as u32 % 16), wide(AT0, [0; 2]));
        let long = [word(ops[1 - number / 16], tested, 4), upper, lower, sum, word(Op::Jalr, ZERO, nibbles(AT0, 0))];
        Branch {
            short: form(&[word(ops[number / 16], tested, 0)], 0, Field::scattered(2, 0xff, 1, Range::Signed), -2),
            long: form(&long, 2, Field::NONE, 0),
            kind: R_LARC_WIDE,
        }
    }
    let (mut all, mut number) = ([branch(0); 32], 0);
    while number < all.len() {
        all[number] = branch(number);
        number += 1;
    }
    all
};

pub fn encode(&Inst { op, mut operands }: &Inst, code: &mut Code) {
    for (slot, operand) in op.row().slots.iter().zip(&mut operands) {
        if let (Slot::ReadOrNumber, Number(_)) = (slot, *operand) {
            load(AT1, std::mem::replace(operand, Operand::Reg(AT1)), code);
        }
    }
    match (&op.row().meaning, op, operands) {
        (Meaning::Expansion(steps), ..) => {
            for &(op, pieces) in *steps {
                let operand = |index| match pieces.get(index) {
                    Some(&Piece::Given(position)) => operands[position],
                    Some(&Piece::Number(number)) => Number(number),
                    Some(&Piece::Fixed(reg)) => Operand::Reg(reg),
                    None => Operand::Reg(ZERO),
                };
                encode(&Inst { op, operands: std::array::from_fn(operand) }, code);
            }
        }
        (_, Op::Li, [Operand::Reg(to), value, _]) => load(to, value, code),
        (_, _, [Operand::Reg(tested), Label(target), _]) if matches!(op, Op::Beqz | Op::Bnez) => {
            code.branch(16 * u8::from(op == Op::Bnez) + tested.0 as u8, target)
        }
        (_, Op::Lw | Op::Sw, [data, offset, Operand::Reg(base)]) if !matches!(offset, Number(-8..8)) => {
            load(AT0, offset, code);
            if base != ZERO || matches!(offset, Number(_)) {
                code.push(&word(Op::Add, AT0, nibbles(AT0, base.0)));
            }
            code.push(&basic(&Inst::new(op, [data, Number(0), Operand::Reg(AT0)])));
        }
        _ => code.push(&basic(&Inst { op, operands })),
    }
}

/// The word of a basic instruction whose numbers fit their fields.
pub fn basic(inst: &Inst) -> [u8; 2] {
    match inst.operands {
        [Operand::Reg(a), Operand::Reg(b), Operand::Reg(c)] => word(inst.op, a, nibbles(b, c.0)),
        [Operand::Reg(a), Number(offset), Operand::Reg(base)] if inst.op.row().slots[1] == Slot::Address => {
            word(inst.op, a, nibbles(base, offset as u32))
        }
        [Operand::Reg(a), Number(byte), _] => word(inst.op, a, byte as u8),
        _ => unreachable!("{inst:?} is not a basic instruction"),
    }
}

/// One word if that will do; an address always takes three.
fn load(to: Reg, value: Operand, code: &mut Code) {
    match value {
        Number(number @ -128..128) => code.push(&word(Op::Li, to, number as u8)),
        Number(number) if number & 0xff == 0 => code.push(&word(Op::Lui, to, (number >> 8) as u8)),
        Number(number) => code.push(wide(to, halves(number as u16)).as_flattened()),
        Label(label) => {
            code.refer(0, R_LARC_WIDE, label, 0);
            code.push(wide(to, [0; 2]).as_flattened());
        }
        Operand::Reg(_) => unreachable!("a register needs no loading"),
    }
}

/// Every word is an instruction.
pub fn decode(word: u16) -> Inst {
    let op = Op::ALL[usize::from(word >> 12)];
    let [a, b, c] = [8, 4, 0].map(|shift| Operand::Reg(Reg((word >> shift & 15).into())));
    match op.row().slots {
        [] => Inst::new(op, []),
        [_, Slot::Value | Slot::Target] => Inst::new(op, [a, Number((word as i8).into())]),
        [_, Slot::Byte] => Inst::new(op, [a, Number((word as u8).into())]),
        [_, Slot::Address] => Inst::new(op, [a, Number((word as i16) << 12 >> 12), b]),
        [_, _] => Inst::new(op, [a, b]),
        _ => Inst::new(op, [a, b, c]),
    }
}
