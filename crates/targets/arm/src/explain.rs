//! Instructions and registers in plain words.

use asm::Role;
use asm::explain::{self, Explanation};

use crate::inst::Cond;
use crate::parse::{Mnemonic, register_named};
use crate::table::{Bank, Op, Slot};

/// By a condition's number, after a comparison.
const CONDITIONS: [&str; 14] = [
    "found “equal”, or zero",
    "found “not equal”, or not zero",
    "found “higher or the same” (unsigned)",
    "found “lower” (unsigned)",
    "gave a negative result",
    "gave a result that is not negative",
    "overflowed",
    "did not overflow",
    "found “higher” (unsigned)",
    "found “lower or the same” (unsigned)",
    "found “greater or equal”",
    "found “less”",
    "found “greater”",
    "found “less or equal”",
];

const SHIFTS: [(&str, &str); 5] = [
    ("lsl", "shifted left"),
    ("asl", "shifted left"),
    ("lsr", "shifted right"),
    ("asr", "shifted right with its sign"),
    ("ror", "rotated right"),
];

fn sentence(op: Op, operands: &[&str]) -> Option<&'static str> {
    Some(match op {
        Op::Mov | Op::Movw | Op::VmovS | Op::VmovD => "Copies {1} into {0}.",
        Op::Movt => "Puts {1} into the upper half of {0}.",
        Op::Add | Op::VaddS | Op::VaddD => "Adds {1} and {2}, and puts the sum into {0}.",
        Op::Sub | Op::VsubS | Op::VsubD => "Subtracts {2} from {1}, and puts the difference into {0}.",
        Op::Rsb => "Subtracts {1} from {2}, and puts the difference into {0}.",
        Op::Mul | Op::VmulS | Op::VmulD => "Multiplies {1} by {2}, and puts the product into {0}.",
        Op::Mla => "Multiplies {1} by {2}, adds {3}, and puts the result into {0}.",
        Op::Cmp => "Compares {0} with {1}, for the conditional instruction that follows.",
        Op::Ldr | Op::Ldrb | Op::Ldrh | Op::Ldrsb | Op::Ldrsh | Op::VldrS | Op::VldrD => "Loads {1} into {0}.",
        Op::Str | Op::Strb | Op::Strh | Op::VstrS | Op::VstrD => "Stores {0} into {1}.",
        Op::Push | Op::Vpush => "Moves the stack pointer down and stores {0} there.",
        Op::Pop if operands.iter().any(|list| list.contains("pc")) => "Loads {0} from the stack. Loading pc returns.",
        Op::Pop | Op::Vpop => "Loads {0} from the stack, and moves the stack pointer up.",
        Op::B => "Continues at {0}.",
        Op::Bl => "Calls {0}, which comes back to the next instruction.",
        Op::Bx if operands == ["lr"] => "Goes back to the caller, whose address is in {0}.",
        _ => return None,
    })
}

/// `lsl #2` as it reads after the operand that it changes.
fn shift_in_words(text: &str) -> Option<String> {
    let (name, amount) = text.trim().split_once(' ')?;
    Some(format!("{} by {}", SHIFTS.iter().find(|shift| shift.0 == name)?.1, amount.trim().trim_start_matches('#')))
}

fn operand_in_words(operand: &str) -> String {
    if let Some(inside) = operand.strip_prefix('[') {
        let terms: Vec<_> = inside.trim_end_matches([']', '!']).split(',').collect();
        let shift = terms.last().and_then(|last| shift_in_words(last));
        let added = terms[..terms.len() - usize::from(shift.is_some())].iter();
        let sum = explain::sum(added.map(|term| term.trim().trim_start_matches('#')));
        let kept = if operand.ends_with('!') { ", an address that the base register keeps" } else { "" };
        return explain::memory(None, &format!("{sum}{}{kept}", shift.map(|it| format!(" {it}")).unwrap_or_default()));
    }
    match operand.strip_prefix(['#', '=']) {
        Some(half) if let Some(symbol) = half.strip_prefix(":lower16:") => {
            format!("the low half of {symbol}'s address")
        }
        Some(half) if let Some(symbol) = half.strip_prefix(":upper16:") => {
            format!("the high half of {symbol}'s address")
        }
        Some(constant) => explain::constant(constant),
        None => operand.trim_matches(['{', '}']).into(),
    }
}

/// Whether the registers are of the kinds that the row takes.
fn takes(op: Op, operands: &[&str]) -> bool {
    op.row().slots.iter().zip(operands).all(|(slot, operand)| {
        let bank = match register_named(operand.as_bytes()).map(|reg| reg.0) {
            Some(..16) => Some(Bank::Core),
            Some(16..48) => Some(Bank::Single),
            Some(_) => Some(Bank::Double),
            None => None,
        };
        !matches!(slot, Slot::Reg(wanted, ..) if bank != Some(*wanted))
    })
}

pub fn instruction(mnemonic: &str, operands: &[&str]) -> Option<Explanation> {
    let Mnemonic { name, ops, cond, sets_flags } = Mnemonic::read(mnemonic.as_bytes())?;
    let op = ops.iter().copied().find(|&op| takes(op, operands)).unwrap_or(ops[0]);
    let mut described: Vec<(String, Role)> = Vec::new();
    for (index, &operand) in operands.iter().enumerate() {
        let is_amount = index == 2 && op == Op::Mov && name != "mov";
        let shift = shift_in_words(&if is_amount { format!("{name} {operand}") } else { operand.into() });
        match (shift, described.last_mut()) {
            (Some(shift), Some((last, _))) => *last = format!("{last} {shift}"),
            (None, Some((last, _))) if operands[index - 1].ends_with(']') => {
                *last = format!("{last}, then adds {} to that address", operand.trim_start_matches('#'));
            }
            _ => {
                let role = op.row().slots.get(index).and_then(|slot| slot.role());
                described.push((operand_in_words(operand), role.unwrap_or(Role::Use)));
            }
        }
    }
    let mut explanation = Explanation::new(op.row().explanation, sentence(op, operands), &described);
    if sets_flags {
        explanation = explanation.and("It also sets the flags.");
    }
    if cond != Cond::Always {
        explanation =
            explanation.and(&format!("This happens only if the last comparison {}.", CONDITIONS[cond as usize]));
    }
    Some(explanation)
}

pub fn register(name: &str) -> Option<String> {
    let reg = (!name.is_empty()).then(|| register_named(name.as_bytes()))??;
    let purpose = match reg.0 {
        0 => "Holds the first argument of a call, and its result. A call may change it.",
        1..4 => &format!("Holds argument {} of a call. A call may change it.", reg.0 + 1),
        4..11 => "A general register. A function that uses it must restore it.",
        11 => "r11, the frame pointer, from which local variables are found. Optimised code may use it for values.",
        12 => "r12, a register for short-lived values. A call may change it.",
        13 => "r13, the stack pointer: the address of the top of the stack, which grows downwards.",
        14 => "r14, the link register: where a call leaves the address to return to.",
        15 => "r15, the program counter. Writing to it is a jump.",
        16..32 => "Holds a float, and is half of a d register. It passes arguments, and a call may change it.",
        32..48 => "Holds a float, and is half of a d register. A function that uses it must restore it.",
        48..56 => "Holds a double, and is two s registers. It passes arguments, and a call may change it.",
        _ => "Holds a double, and is two s registers. A function that uses it must restore it.",
    };
    Some(purpose.into())
}
