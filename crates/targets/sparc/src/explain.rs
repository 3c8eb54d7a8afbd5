//! Instructions and registers in plain words.

use asm::Role;
use asm::explain::{self, Explanation};

use crate::inst::Inst;
use crate::parse::{Form, forms_named, register_named};
use crate::table::{Bank, Op, Slot};

/// By a condition's number, after a comparison of integers.
const CONDITIONS: [&str; 16] = [
    "never",
    "if the last comparison found “equal”, or zero",
    "if the last comparison found “less or equal”",
    "if the last comparison found “less”",
    "if the last comparison found “less or equal” (unsigned)",
    "if the last comparison found “less” (unsigned)",
    "if the last result was negative",
    "if the last result overflowed",
    "always",
    "if the last comparison found “not equal”, or not zero",
    "if the last comparison found “greater”",
    "if the last comparison found “greater or equal”",
    "if the last comparison found “greater” (unsigned)",
    "if the last comparison found “greater or equal” (unsigned)",
    "if the last result was not negative",
    "if the last result did not overflow",
];

const DELAY: &str = "The instruction below it, in the delay slot, runs first.";
const ANNUL: &str = "The instruction below it, in the delay slot, runs only if the branch is conditional and taken.";

/// `?` stands for the condition.
fn sentence(mnemonic: &str, op: Op) -> Option<&'static str> {
    Some(match (mnemonic, op) {
        ("mov", _) => "Copies {0} into {1}.",
        ("cmp", _) => "Compares {0} with {1}, for the branch that follows.",
        ("nop", _) => "Does nothing.",
        ("ret", _) => "Goes back to the caller: to 8 bytes after the call, whose address is in %i7.",
        ("retl", _) => "Goes back from a leaf procedure: to 8 bytes after the call, whose address is in %o7.",
        ("call", _) => "Calls {0}.",
        ("restore", _) => "The in registers become the caller's out registers again.",
        (_, Op::Add | Op::Addcc | Op::Fadds | Op::Faddd) => "Adds {0} and {1}, and puts the sum into {2}.",
        (_, Op::Sub | Op::Subcc | Op::Fsubs | Op::Fsubd) => "Subtracts {1} from {0}, and puts the difference into {2}.",
        (_, Op::Smul | Op::Umul | Op::Fmuls | Op::Fmuld) => "Multiplies {0} by {1}, and puts the product into {2}.",
        (_, Op::Sdiv | Op::Udiv | Op::Fdivs | Op::Fdivd) => "Divides {0} by {1}, and puts the quotient into {2}.",
        (_, Op::Or) => "Combines the bits of {0} and {1} into {2}.",
        (_, Op::Sll | Op::Srl | Op::Sra) => "Shifts {0} by {1}, and puts the result into {2}.",
        (_, Op::Sethi) => "Puts {0} into the top of {1}.",
        (_, Op::Save) => "The caller's out registers become the in registers. The new {2} is the old {0} plus {1}.",
        (_, Op::Ld | Op::Ldub | Op::Lduh | Op::Ldsb | Op::Ldsh | Op::Ldf | Op::Lddf) => "Loads {0} into {1}.",
        (_, Op::St | Op::Stb | Op::Sth | Op::Stf | Op::Stdf) => "Stores {0} into {1}.",
        (_, Op::Branch) => "Continues at {0}, ?.",
        _ => return None,
    })
}

fn operand_in_words(operand: &str, slot: Slot) -> String {
    let part = |name: &str| operand.strip_prefix(name)?.strip_suffix(')');
    match slot {
        Slot::Memory => explain::memory(None, &explain::sum([operand.trim_matches(['[', ']'])])),
        Slot::Target(_) | Slot::Sum => operand.into(),
        _ if let Some(value) = part("%hi(") => format!("the high 22 bits of {}", explain::constant(value)),
        _ if let Some(value) = part("%lo(") => format!("the low 10 bits of {}", explain::constant(value)),
        _ if operand.starts_with('%') => operand.into(),
        _ => explain::constant(operand),
    }
}

fn takes((_, slots): &Form, operands: &[&str]) -> bool {
    let suits = |(slot, operand): (&Slot, &&str)| match slot {
        Slot::Rd(bank, _) => {
            matches!(bank, Bank::Integer | Bank::Pair) != (operand.starts_with("%f") && *operand != "%fp")
        }
        Slot::Text(name) => operand.strip_prefix('%') == Some(name),
        Slot::Target(_) => !operand.starts_with('%'),
        _ => matches!(slot, Slot::Memory) == operand.starts_with('['),
    };
    slots.len() == operands.len() && slots.iter().zip(operands).all(suits)
}

pub fn instruction(mnemonic: &str, operands: &[&str]) -> Option<Explanation> {
    let (mnemonic, annuls) = mnemonic.strip_suffix(",a").map_or((mnemonic, false), |stem| (stem, true));
    let forms = forms_named(mnemonic.as_bytes());
    let (Inst { op, cond, .. }, slots) = *forms.iter().find(|form| takes(form, operands)).or(forms.first())?;
    let describe = |(operand, &slot): (&&str, &Slot)| {
        let role = match slot {
            Slot::Rd(_, role) => role,
            Slot::Updated => Role::UseDef,
            _ => Role::Use,
        };
        (operand_in_words(operand, slot), role)
    };
    let described: Vec<_> = operands.iter().zip(slots).map(describe).collect();
    let (row, sentence) = (op.row(), sentence(mnemonic, op).map(|it| it.replace('?', CONDITIONS[cond.0 as usize])));
    let meaning = match row.mnemonic == mnemonic || op.conditions().is_some() {
        true => row.explanation.into(),
        false => format!("Short for a form of “{}”: {}", row.mnemonic, row.explanation.to_lowercase()),
    };
    let explanation = Explanation::new(&meaning, sentence.as_deref(), &described);
    Some(match op {
        Op::Branch | Op::FloatBranch | Op::Call | Op::Jmpl => explanation.and(if annuls { ANNUL } else { DELAY }),
        _ => explanation,
    })
}

pub fn register(name: &str) -> Option<String> {
    if name == "y" {
        return Some("Holds the high word of a product, or of a number that is about to be divided.".into());
    }
    let is_named = name.starts_with(|first: char| first.is_ascii_alphabetic());
    let number = register_named(name.as_bytes()).filter(|_| is_named)?.0;
    let place = number % 8;
    Some(match number {
        0 => "Always zero. What is written to it is thrown away.".into(),
        1..8 => "A global register, which all windows share. A call may change it.".into(),
        8..14 => format!("An out register: argument {} of a call. The callee sees it as %i{place}.", place + 1),
        14 => "%o6, the stack pointer. After “save” the callee sees it as %fp.".into(),
        15 => "Where “call” leaves its own address. After “save” the callee sees it as %i7.".into(),
        16..24 => "A local register of this window. It keeps its value over a call.".into(),
        24..30 => {
            format!("An in register: argument {}, which was the caller's %o{place}. %i0 takes the result.", place + 1)
        }
        30 => "%i6, the frame pointer, from which local variables are found. It is the caller's %sp.".into(),
        31 => "The address of the call that led here. The function returns 8 bytes after it.".into(),
        _ => "Holds a float. A double takes an even register and the next. A call may change it.".into(),
    })
}
