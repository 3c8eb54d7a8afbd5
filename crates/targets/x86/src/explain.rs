//! Instructions and registers in plain words.

use asm::Role;
use asm::explain::{self, Explanation};

use crate::X86;
use crate::inst::{Inst, Mode, Operand, RAX, Size};
use crate::parse::meanings;
use crate::spelling::{SIZE_WORDS, Syntax, register_named, write_register};
use crate::table::Op;

/// By a condition's number, after a comparison.
const CONDITIONS: [&str; 16] = [
    "overflowed",
    "did not overflow",
    "found “below” (unsigned)",
    "found “above or equal” (unsigned)",
    "found “equal”, or zero",
    "found “not equal”, or not zero",
    "found “below or equal” (unsigned)",
    "found “above” (unsigned)",
    "gave a negative result",
    "gave a result that is not negative",
    "set the parity flag, as a NaN does",
    "cleared the parity flag, so met no NaN",
    "found “less”",
    "found “greater or equal”",
    "found “less or equal”",
    "found “greater”",
];

/// Operands are in Intel's order, and `?` stands for the condition.
fn sentence(op: Op, operands: &[&str]) -> Option<&'static str> {
    let is_twice = matches!(operands, [first, second] if first == second);
    Some(match op {
        Op::Mov | Op::Movabs | Op::Movd | Op::Movss | Op::Movsd | Op::Movaps => "Copies {1} into {0}.",
        Op::Movzb | Op::Movzw => "Copies {1} into {0}, filling the upper bits with zeros.",
        Op::Movsb | Op::Movsw | Op::Movsl => "Copies {1} into {0}, filling the upper bits with its sign.",
        Op::Lea => "Works out {1} and puts it into {0}.",
        Op::Push => "Moves the stack pointer down and stores {0} there.",
        Op::Pop => "Loads {0} from the top of the stack and moves the stack pointer up.",
        Op::Add | Op::Addss | Op::Addsd => "Adds {1} to {0}.",
        Op::Sub | Op::Subss | Op::Subsd => "Subtracts {1} from {0}.",
        Op::Imul if operands.len() == 3 => "Multiplies {1} by {2} and puts the product into {0}.",
        Op::Imul | Op::Mulss | Op::Mulsd => "Multiplies {0} by {1}.",
        Op::Divss | Op::Divsd => "Divides {0} by {1}.",
        Op::Div | Op::Idiv => "The divisor is {0}.",
        Op::Xor | Op::Pxor if is_twice => "Sets {0} to zero, since no bit differs between it and {1}.",
        Op::Test if is_twice => "Finds out whether {0} is zero or negative, by testing it against {1}.",
        Op::Shl => "Shifts {0} left by {1}; each place doubles it.",
        Op::Shr | Op::Sar => "Shifts {0} right by {1}; each place halves it.",
        Op::Cmp | Op::Ucomiss | Op::Ucomisd => "Compares {0} with {1}, for the conditional instruction that follows.",
        Op::Jmp => "Continues at {0}.",
        Op::Jcc => "Continues at {0} if the last comparison ?; otherwise with the next instruction.",
        Op::Setcc => "Sets {0} to 1 if the last comparison ?.",
        Op::Cmovcc => "Copies {1} into {0} if the last comparison ?.",
        Op::Call => "Calls {0}, which comes back to the next instruction.",
        Op::Ret => "Goes back to the caller, just after its call.",
        _ => return None,
    })
}

fn roles(op: Op, operand_count: usize) -> [Role; 3] {
    let mut inst = Inst::unary(op, Size::Dword, RAX);
    inst.operands.iter_mut().take(operand_count).for_each(|operand| *operand = Operand(RAX));
    inst.roles()
}

fn register(operand: &str) -> Option<(asm::Reg, Option<Size>)> {
    register_named(operand.trim_start_matches('%').split('(').next()?.as_bytes())
}

/// `offset(base,index,scale)` as a sum.
fn att_address(operand: &str) -> String {
    let (offset, registers) = operand.split_once('(').unwrap_or((operand, ""));
    let (base, index) = registers.split_once(',').unwrap_or((registers, ""));
    let (base, index) = (base.trim_end_matches(')'), index.trim_end_matches(')').replace(',', "*"));
    explain::sum([if base == "%rip" { "" } else { base }, index.trim_end_matches("*1"), offset])
}

/// `SIZE PTR offset[sum]` as a size and a sum.
fn intel_address(operand: &str) -> (Option<Size>, String) {
    let upper = operand.to_ascii_uppercase();
    let (word, address) = upper.find(" PTR").map_or(("", operand), |at| (&upper[..at], &operand[at + 4..]));
    let (offset, sum) = address.trim_end_matches(']').split_once('[').unwrap_or((address, ""));
    let size = SIZE_WORDS.iter().position(|it| *it == word).map(|index| Size::ALL[index]);
    (size, explain::sum([sum.trim_start_matches("rip").trim_start_matches([' ', '+']), offset]))
}

impl X86 {
    fn operand_in_words(self, op: Op, size: Option<Size>, operand: &str) -> String {
        let is_att = self.syntax == Syntax::Att;
        let is_indirect = operand.starts_with('*') || !is_att && (register(operand).is_some() || operand.contains('['));
        if matches!(op, Op::Jmp | Op::Jcc | Op::Call) && !is_indirect {
            return operand.into();
        }
        let (lead, operand) = match operand.strip_prefix('*') {
            Some(operand) => ("the address held in ", operand),
            None => ("", operand),
        };
        let in_memory = |size: Option<Size>, address: String| match op {
            Op::Lea => address,
            _ => explain::memory(size.map(Size::bytes), &address),
        };
        let words = match operand.strip_prefix('$').or_else(|| operand.strip_prefix("OFFSET FLAT:")) {
            Some(constant) => explain::constant(constant),
            None if register(operand).is_some() && operand.starts_with('%') == is_att => operand.into(),
            None if is_att => in_memory(size, att_address(operand)),
            None if operand.contains(['[', ' ']) => {
                let (size, address) = intel_address(operand);
                in_memory(size, address)
            }
            None => explain::constant(operand),
        };
        lead.to_owned() + &words
    }

    pub(crate) fn explain_instruction(self, mnemonic: &str, written: &[&str]) -> Option<Explanation> {
        if let ("rep" | "repe" | "repne" | "repz" | "repnz" | "lock", [first, others @ ..]) = (mnemonic, written) {
            let (inner, first) = first.split_once(char::is_whitespace).unwrap_or((first, ""));
            let operands: Vec<_> = [first.trim()].iter().chain(others).copied().filter(|it| !it.is_empty()).collect();
            let note =
                if mnemonic == "lock" { "No other core can come between." } else { "It repeats, counting rcx down." };
            return Some(self.explain_instruction(inner, &operands)?.and(note));
        }
        let mut operands = written.to_vec();
        if self.syntax == Syntax::Att {
            operands.reverse();
        }
        // Only the string instructions go without operands, and they share names with others.
        let suits = |op: Op| matches!(op, Op::Movs | Op::Cmps) == operands.is_empty();
        let all: Vec<_> = meanings(mnemonic.as_bytes()).collect();
        let &(op, cond, size) = all.iter().find(|meaning| suits(meaning.0)).or(all.first())?;
        let size = match op {
            Op::Movzb | Op::Movsb => Some(Size::Byte),
            Op::Movzw | Op::Movsw => Some(Size::Word),
            Op::Movsl => Some(Size::Dword),
            // The suffix of a conversion to an integer is the size of its result.
            _ if op.name().ends_with("2si") => None,
            _ => size.or_else(|| operands.iter().find_map(|operand| register(operand)?.1).filter(|_| op == Op::Mov)),
        };
        let words = operands.iter().map(|operand| self.operand_in_words(op, size, operand));
        let described: Vec<(String, Role)> = words.zip(roles(op, operands.len())).collect();
        let sentence = sentence(op, &operands).map(|sentence| sentence.replace('?', CONDITIONS[cond as usize]));
        // Intel has one name for widening from any size.
        let meaning = if all.len() > 1 && mnemonic.ends_with('x') { "widens a value" } else { op.explanation() };
        Some(Explanation::new(meaning, sentence.as_deref(), &described))
    }

    pub(crate) fn describe_register(self, name: &str) -> Option<String> {
        let (reg, size) = register_named(name.as_bytes())?;
        let is_wide = self.mode == Mode::Bits64;
        let purpose = match (reg.0, is_wide) {
            (0, _) => "The accumulator. It holds a function's result, and a call may change it.",
            (4, _) => "The stack pointer: the address of the top of the stack, which grows downwards.",
            (5, _) => "The frame pointer, from which local variables are found. Optimised code may use it for values.",
            (7, true) => "Holds the first argument of a call. A call may change it.",
            (6, true) => "Holds the second argument of a call. A call may change it.",
            (2, true) => "Holds the third argument of a call, and the remainder of a division. A call may change it.",
            (1, true) => "Holds the fourth argument of a call, and the count of a shift. A call may change it.",
            (8, true) => "Holds the fifth argument of a call. A call may change it.",
            (9, true) => "Holds the sixth argument of a call. A call may change it.",
            (3 | 12..16, _) | (6 | 7, false) => "A general register. A function that uses it must restore it.",
            (..16, _) => "A general register for short-lived values. A call may change it.",
            (16..24, true) => "A 128-bit register for floating values, and their arguments. A call may change it.",
            (16..32, _) => "A 128-bit register for floating values and vectors. A call may change it.",
            (32..40, _) => "A place on the x87 stack of 80-bit floating values.",
            (40..44, _) => "Bits 8 to 15 of a general register.",
            (44, _) => "The instruction pointer: the address of the next instruction.",
            (48..54, _) => "A segment register. On Linux, fs or gs leads to the thread's own variables.",
            _ => "A register of the operating system.",
        };
        let Some(part) = size.filter(|&size| size != self.mode.pointer() && reg.0 < 16) else {
            return Some(purpose.into());
        };
        let mut whole = String::new();
        write_register(reg, self.mode.pointer(), &mut whole);
        Some(format!("The low {} bits of {whole}. {purpose}", 8 * part.bytes()))
    }
}
