//! An instruction as the simulator keeps it.

use iced_x86::{Decoder, DecoderOptions, Instruction, OpKind, Register};
use sim::Fault;

use super::{CARRY, FS_BASE, GS_BASE, IMMEDIATE, IS_ZERO, OVERFLOW, PARITY, SIGN, ZERO};
use crate::inst::{Cond, Prefix};
use crate::table::Op;

const NOT_IN_TABLE: Fault = Fault::Unsupported("this instruction");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Absent,
    General,
    Immediate,
    Memory,
    Vector,
    /// `st(index)`
    Stack,
    Segment,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub kind: Kind,
    pub index: u8,
    /// 8 for `ah` and its kin.
    pub shift: u8,
    pub bytes: u8,
}

impl Place {
    pub const fn general(index: usize, bytes: u8) -> Place {
        Place { kind: Kind::General, index: index as u8, shift: 0, bytes }
    }

    fn of(register: Register) -> Result<Place, Fault> {
        let place = |kind, index: usize| Ok(Place { kind, ..Place::general(index, register.size() as u8) });
        match register {
            Register::AH | Register::CH | Register::DH | Register::BH => {
                Ok(Place { shift: 8, ..Place::general(register.full_register().number(), 1) })
            }
            _ if register.is_gpr() => place(Kind::General, register.full_register().number()),
            _ if register.is_xmm() => place(Kind::Vector, register.number()),
            _ if register.is_st() => place(Kind::Stack, register.number()),
            _ if register.is_segment_register() => place(Kind::Segment, register.number()),
            _ if register.is_cr() || register.is_dr() => Err(Fault::Privileged),
            _ => Err(NOT_IN_TABLE),
        }
    }
}

/// Rows that differ only in their operands' sizes are one here: `Movzb` and `Movsb` widen from any size.
#[derive(Clone, Copy)]
pub struct Decoded {
    pub next: u64,
    pub immediate: u64,
    pub displacement: u64,
    /// In Intel's order.
    pub operands: [Place; 3],
    /// Bit `n` says whether the condition holds when the low five flags are `n`.
    pub passes: u32,
    pub op: Op,
    /// The operation's size, which is the first operand's if it has one.
    pub bytes: u8,
    pub base: u8,
    pub index: u8,
    pub scale_shift: u8,
    pub segment: u8,
    pub address_size: u8,
    pub length: u8,
    pub prefix: Prefix,
}

fn holds(cond: Cond, flags: u8) -> bool {
    let [carry, zero, sign, overflow, parity] = [CARRY, IS_ZERO, SIGN, OVERFLOW, PARITY].map(|flag| flags & flag != 0);
    let even = [overflow, carry, zero, carry || zero, sign, parity, sign != overflow, zero || sign != overflow];
    even[cond as usize / 2] != (cond as usize % 2 == 1)
}

/// The row of a mnemonic as the decoder spells it, with a condition or a size if the name has one.
fn row_of(inst: &Instruction) -> Option<(Op, Option<Cond>, Option<u8>)> {
    let name = format!("{:?}", inst.mnemonic()).to_lowercase();
    let plain = |op| Some((op, None, None));
    let sized = |op, bytes| Some((op, None, Some(bytes)));
    let conditional = [("j", Op::Jcc), ("set", Op::Setcc), ("cmov", Op::Cmovcc)]
        .into_iter()
        .find_map(|(stem, op)| Some((op, Some(Cond::named(name.strip_prefix(stem)?.as_bytes())?), None)));
    let moving = |cond| Some((Op::Fcmovb, Some(cond), None));
    match name.as_str() {
        _ if conditional.is_some() => conditional,
        _ if inst.is_string_instruction() => {
            sized(Op::named(name.get(..name.len() - 1)?.as_bytes())?, inst.memory_size().size() as u8)
        }
        "movzx" => plain(Op::Movzb),
        "movsx" | "movsxd" => plain(Op::Movsb),
        "movq" => plain(Op::Movd),
        "sal" => plain(Op::Shl),
        "xlatb" => plain(Op::Xlat),
        "wait" => plain(Op::Fwait),
        "reservednop" => plain(Op::Nop),
        "cbw" => sized(Op::Cbw, 2),
        "cwde" => sized(Op::Cbw, 4),
        "cdqe" => sized(Op::Cbw, 8),
        "cwd" => sized(Op::Cwd, 2),
        "cdq" => sized(Op::Cwd, 4),
        "cqo" => sized(Op::Cwd, 8),
        "push" | "pop" | "pushf" | "pushfd" | "pushfq" | "popf" | "popfd" | "popfq" => sized(
            Op::named(name.trim_end_matches(['d', 'q']).as_bytes())?,
            inst.stack_pointer_increment().unsigned_abs() as u8,
        ),
        "pushad" => plain(Op::Pusha),
        "popad" => plain(Op::Popa),
        "pusha" | "popa" => None,
        "iretd" | "iretq" => plain(Op::Iret),
        "fcmovb" => moving(Cond::B),
        "fcmove" => moving(Cond::E),
        "fcmovbe" => moving(Cond::Be),
        "fcmovu" => moving(Cond::P),
        "fcmovnb" => moving(Cond::Ae),
        "fcmovne" => moving(Cond::Ne),
        "fcmovnbe" => moving(Cond::A),
        "fcmovnu" => moving(Cond::Np),
        _ => plain(Op::named(name.as_bytes())?),
    }
}

impl Decoded {
    pub fn new(bits: u32, bytes: &[u8], address: u64) -> Result<Decoded, Fault> {
        let inst = Decoder::with_ip(bits, bytes, address, DecoderOptions::NONE).decode();
        if inst.is_invalid() {
            return Err(Fault::Illegal);
        }
        let (op, cond, size) = row_of(&inst)
            .filter(|_| !inst.is_jmp_far_indirect() && !inst.is_call_far_indirect())
            .ok_or(NOT_IN_TABLE)?;
        let part =
            |register: Register| if register.is_gpr() { register.full_register().number() as u8 } else { ZERO as u8 };
        let parts = [inst.memory_base(), inst.memory_index()].into_iter().find(|register| register.is_gpr());
        let mut decoded = Decoded {
            next: inst.next_ip(),
            immediate: 0,
            displacement: inst.memory_displacement64(),
            operands: [Place { kind: Kind::Absent, ..Place::general(ZERO, 8) }; 3],
            passes: cond.map_or(0, |cond| (0..32).map(|flags| u32::from(holds(cond, flags)) << flags).sum()),
            op,
            bytes: 0,
            base: part(inst.memory_base()),
            index: part(inst.memory_index()),
            scale_shift: inst.memory_index_scale().ilog2() as u8,
            segment: match inst.segment_prefix() {
                Register::FS => FS_BASE,
                Register::GS => GS_BASE,
                _ => ZERO,
            } as u8,
            address_size: parts.map_or(bits as u8 / 8, |register| register.size() as u8),
            length: inst.len() as u8,
            prefix: match (inst.has_repe_prefix(), inst.has_repne_prefix()) {
                (true, _) => Prefix::Rep,
                (_, true) => Prefix::Repne,
                _ => Prefix::None,
            },
        };
        for position in 0..inst.op_count().min(3) {
            decoded.operands[position as usize] = decoded.operand(&inst, position, size)?;
        }
        decoded.bytes = size.unwrap_or(decoded.operands[0].bytes);
        Ok(decoded)
    }

    fn operand(&mut self, inst: &Instruction, position: u32, size: Option<u8>) -> Result<Place, Fault> {
        let immediate =
            Place { kind: Kind::Immediate, ..Place::general(IMMEDIATE, size.unwrap_or(self.operands[0].bytes.min(8))) };
        Ok(match inst.op_kind(position) {
            OpKind::Register => Place::of(inst.op_register(position))?,
            OpKind::NearBranch16 | OpKind::NearBranch32 | OpKind::NearBranch64 => {
                self.immediate = inst.near_branch_target();
                immediate
            }
            OpKind::FarBranch16 | OpKind::FarBranch32 => return Err(NOT_IN_TABLE),
            OpKind::Immediate8_2nd if inst.immediate8_2nd() != 0 => return Err(Fault::Unsupported("a nested frame")),
            OpKind::Immediate8_2nd => immediate,
            _ if let Ok(number) = inst.try_immediate(position) => {
                self.immediate = number;
                immediate
            }
            _ => Place { kind: Kind::Memory, ..Place::general(ZERO, inst.memory_size().size().min(255) as u8) },
        })
    }

    pub fn address(&self) -> u64 {
        self.next.wrapping_sub(self.length.into())
    }

    /// The position of the last operand that is not an immediate.
    pub fn last(&self) -> usize {
        self.operands.iter().rposition(|place| !matches!(place.kind, Kind::Absent | Kind::Immediate)).unwrap_or(0)
    }
}
