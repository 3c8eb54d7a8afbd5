//! Instructions to bytes and back. A number goes into its field through the same row that the linker would use.

use asm::{Code, Reg};

use crate::inst::{Immediate, Inst, ZERO};
use crate::machine::{self, ULM};
use crate::table::{BY_OPCODE, Mode, Number, Op};

pub fn encode(inst: &Inst, code: &mut Code) -> Result<(), String> {
    let opcode = inst.op.opcode(inst.mode).ok_or("there is no such form")?;
    let [x, y, z] = inst.fields.map(|reg| reg.0 as u8);
    let mut bytes = [opcode, x, y, z];
    if let Some((field, kind)) = inst.op.number().filter(|_| inst.mode == Mode::Number) {
        let Immediate { anchor, number, word } = inst.immediate;
        let (offset, kind) = match (word, kind) {
            (None, _) => (offset_of(field, kind), machine::relocation_for(kind)),
            (Some(word), Number::Unsigned16 | Number::Signed16) => (1, machine::R_ULM_WORD[usize::from(word)]),
            (Some(word), _) => return Err(format!("'@w{word}' gives 16 bits, which do not suit this operand")),
        };
        if anchor.is_some() {
            code.refer(offset, kind, anchor, number as i32);
        } else {
            let field = ULM.fixup(kind).expect("the target knows its own relocations").field;
            field.patch(&mut bytes[offset..], number, true).map_err(|_| refusal(inst.op, number))?;
        }
    }
    code.push(&bytes);
    Ok(())
}

/// Where a number's relocation lies in the instruction. That of a distance covers the opcode too.
pub(crate) fn offset_of(field: usize, kind: Number) -> usize {
    if kind == Number::Distance { 0 } else { 1 + field }
}

fn refusal(op: Op, number: i64) -> String {
    let wanted = match op.number().map(|number| number.1) {
        Some(Number::Unsigned8) => "a number from 0 to 255",
        Some(Number::Signed8) => "a number from -128 to 127",
        Some(Number::Unsigned16) => "a number from 0 to 65535",
        Some(Number::Signed16) => "a number from -32768 to 32767",
        _ => "a multiple of 4 within 32 MiB",
    };
    format!("'{}' needs {wanted} here, not {number}", op.row().names[0])
}

/// A jump's immediate is its distance in bytes.
pub fn decode(bytes: [u8; 4]) -> Option<Inst> {
    let [opcode, x, y, z] = bytes;
    let (op, mode) = BY_OPCODE[usize::from(opcode)]?;
    let mut inst = Inst { mode, ..Inst::new(op, [ZERO; 3]) };
    inst.register_fields().for_each(|(field, _)| inst.fields[field] = Reg(bytes[1 + field].into()));
    if let Some((field, kind)) = op.number().filter(|_| mode == Mode::Number) {
        inst.immediate.number = match kind {
            Number::Unsigned8 => bytes[1 + field].into(),
            Number::Signed8 => (bytes[1 + field] as i8).into(),
            Number::Unsigned16 => u16::from_be_bytes([x, y]).into(),
            Number::Signed16 => i16::from_be_bytes([x, y]).into(),
            Number::Distance => (i32::from_be_bytes([x, y, z, 0]) >> 6).into(),
        };
    }
    Some(inst)
}
