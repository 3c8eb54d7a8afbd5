//! Instructions as text, spelled as the course's compiler does, and in plain words.

use std::fmt::Write;

use asm::explain::Explanation;
use asm::{Anchor, Reg};

use crate::inst::*;
use crate::table::{Mode, Number, Op, Slot};

/// Appends an anchor's name.
pub type Namer<'a> = &'a dyn Fn(Anchor, &mut String);

pub fn instruction(inst: &Inst, name: Namer, out: &mut String) {
    out.push_str(inst.op.row().names[0]);
    for (index, &slot) in inst.op.slots(inst.mode).iter().enumerate() {
        out.push(if index == 0 { ' ' } else { ',' });
        operand(inst, slot, name, out);
    }
}

pub fn explain(mnemonic: &str, operands: &[&str]) -> Option<Explanation> {
    let ends_in_address = operands.last().is_some_and(|last| last.ends_with(')'));
    let has_count =
        |op: &Op| Mode::ALL.iter().any(|&mode| op.opcode(mode).is_some() && op.slots(mode).len() == operands.len());
    let op = Op::named(mnemonic.as_bytes()).filter(has_count).find(|op| !(op.is_load() && ends_in_address))?;
    Some(Explanation::of_row(op.row().explanation, operands.iter().map(|operand| operand.trim_start_matches('$'))))
}

pub fn explain_register(name: &str) -> Option<String> {
    let purpose = match Reg(name.parse::<u8>().ok()?.into()) {
        ZERO => "Always zero. What is written to it is thrown away.",
        FP => "The frame pointer: arguments lie above it, and local variables below.",
        SP => "The stack pointer. The stack starts at 0 and grows downwards.",
        RET => "The return address, which a call sets.",
        _ => "A scratch register. A call may change it.",
    };
    Some(purpose.into())
}

fn operand(inst: &Inst, slot: Slot, name: Namer, out: &mut String) {
    let register = |field: usize| inst.fields[field].0;
    match (slot, inst.mode) {
        (Slot::Register(field, _), _) => _ = write!(out, "%{}", register(field)),
        (Slot::Number(_, kind), _) => {
            out.extend((kind != Number::Distance).then_some('$'));
            immediate(inst.immediate, name, out);
        }
        (Slot::Address(field), Mode::Number) => {
            immediate(inst.immediate, name, out);
            _ = write!(out, "(%{})", register(field + 1));
        }
        (Slot::Address(field), Mode::Registers) => _ = write!(out, "(%{},%{})", register(field), register(field + 1)),
        (Slot::Address(field), scaled) => {
            _ = write!(out, "(%{},%{},{})", register(field), register(field + 1), 1 << scaled.shift())
        }
    }
}

fn immediate(Immediate { anchor, number, word }: Immediate, name: Namer, out: &mut String) {
    if let Some(word) = word {
        _ = write!(out, "@w{word}(");
    }
    if anchor.is_some() {
        name(anchor, out);
    }
    match number {
        0 if anchor.is_some() => {}
        _ if anchor.is_some() => _ = write!(out, "{number:+}"),
        _ => _ = write!(out, "{number}"),
    }
    out.extend(word.map(|_| ')'));
}
