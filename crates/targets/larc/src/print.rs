//! Instructions as text, and in plain words.

use std::fmt::Write;

use asm::Anchor;
use asm::explain::Explanation;

use crate::inst::*;
use crate::table::{Meaning, Op, Slot};

/// Appends an anchor's name.
type Namer<'a> = &'a dyn Fn(Anchor, &mut String);

pub fn instruction(inst: &Inst, name: Namer, out: &mut String) {
    let row = inst.op.row();
    out.push_str(row.names[0]);
    for (&slot, &written) in row.slots.iter().zip(&inst.operands) {
        out.push(' ');
        operand(written, name, out);
        if slot == Slot::Address && !matches!(inst.operands, [_, Operand::Label(_), Operand::Reg(ZERO)]) {
            out.push('(');
            operand(inst.operands[2], name, out);
            out.push(')');
        }
    }
}

fn operand(operand: Operand, name: Namer, out: &mut String) {
    match operand {
        Operand::Reg(reg) => _ = write!(out, "${}", REGISTER_NAMES[reg.0 as usize]),
        Operand::Number(number) => _ = write!(out, "{number}"),
        Operand::Label(anchor) => name(anchor, out),
    }
}

pub fn explain(mnemonic: &str, operands: &[&str]) -> Option<Explanation> {
    let row = Op::named(mnemonic.as_bytes())?.row();
    let explanation = Explanation::of_row(row.explanation, operands.iter().flat_map(|part| part.split_whitespace()));
    Some(match row.meaning {
        Meaning::Opcode(_) => explanation,
        Meaning::Expansion(_) => explanation.and("The assembler makes this from basic instructions."),
    })
}

pub fn explain_register(name: &str) -> Option<String> {
    let purpose = match register_named(name.trim_start_matches('$').as_bytes())?.0 {
        0 => "Always zero. What is written to it is thrown away.",
        1 => "A function's result, and a system call's number and result.",
        2 | 3 => "An argument of a function or a system call.",
        4..=6 => "A temporary, which a call may change.",
        7..=9 => "A function that uses it must save and restore it.",
        10 => "The stack pointer: the address of the last word pushed.",
        11 => "The return address, which “jal” sets.",
        12 | 13 => "The assembler uses it in extended instructions.",
        _ => "Kept for an operating system.",
    };
    Some(purpose.into())
}
