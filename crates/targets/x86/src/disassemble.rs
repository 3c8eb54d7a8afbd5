//! x86 code as AT&T text. Other compilers use more instructions than our table has, so `iced-x86` decodes them.

use asm::{AddressNamer, Disassembler};
use iced_x86::{Decoder, DecoderOptions, Formatter, FormatterOutput, FormatterTextKind, GasFormatter, OpKind};

use crate::isa::{FACTS_32, FACTS_64};

pub static DISASSEMBLERS: [Disassembler; 2] = [
    Disassembler { facts: &FACTS_64, decode: disassemble::<64> },
    Disassembler { facts: &FACTS_32, decode: disassemble::<32> },
];

/// Leaves out a branch's target, which is written with its name instead.
struct WithoutTarget<'o>(&'o mut String);

impl FormatterOutput for WithoutTarget<'_> {
    fn write(&mut self, text: &str, kind: FormatterTextKind) {
        if !matches!(kind, FormatterTextKind::LabelAddress | FormatterTextKind::FunctionAddress) {
            self.0.push_str(text);
        }
    }
}

pub(crate) fn disassemble<const BITS: u32>(
    bytes: &[u8],
    address: u64,
    name: AddressNamer,
    out: &mut String,
) -> Option<usize> {
    let inst =
        Some(Decoder::with_ip(BITS, bytes, address, DecoderOptions::NONE).decode()).filter(|it| !it.is_invalid())?;
    let mut formatter = GasFormatter::new();
    let options = formatter.options_mut();
    options.set_uppercase_hex(false);
    options.set_rip_relative_addresses(true);
    options.set_small_hex_numbers_in_decimal(false);
    options.set_first_operand_char_index(7);
    if matches!(inst.op0_kind(), OpKind::NearBranch16 | OpKind::NearBranch32 | OpKind::NearBranch64) {
        formatter.format(&inst, &mut WithoutTarget(out));
        name(inst.near_branch_target(), out);
    } else {
        formatter.format(&inst, out);
    }
    if inst.is_ip_rel_memory_operand() {
        out.push_str("        # ");
        name(inst.ip_rel_memory_address(), out);
    }
    Some(inst.len())
}
