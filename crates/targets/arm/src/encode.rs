//! From a typed instruction to its word. What cannot be encoded gets a message that suits hand-written assembly.

use asm::{Anchor, Code, Reg};
use link::elf::{self, RelocationType};
use link::fixup::{deposit, store};

use crate::inst::{Address, Cond, Indexing, Inst, Operand, PC, SP, Shift, modified_immediate};
use crate::machine::{self, ARM};
use crate::table::{Bank, Mode, Op, Slot};

pub(crate) const IMMEDIATE: u32 = 1 << 25;
pub(crate) const INDEXES_FIRST: u32 = 1 << 24;
pub(crate) const ADDS: u32 = 1 << 23;
pub(crate) const HALF_IMMEDIATE: u32 = 1 << 22;
pub(crate) const WRITES_BACK: u32 = 1 << 21;
pub(crate) const SETS_FLAGS: u32 = 1 << 20;
pub(crate) const HALF_MASK: u32 = 0x000f_0fff;
pub(crate) const FLOAT_MASK: u32 = 0x000f_000f;
/// The program counter reads as this many bytes past its instruction.
pub(crate) const PIPELINE: i32 = 8;

type Outcome<T = u32> = Result<T, String>;

impl Bank {
    pub(crate) fn first(self) -> u32 {
        [0, 16, 48][self as usize]
    }

    pub(crate) fn count(self) -> u32 {
        if self == Bank::Single { 32 } else { 16 }
    }

    pub(crate) fn number_of(self, reg: Reg) -> Option<u32> {
        reg.0.checked_sub(self.first()).filter(|&number| number < self.count())
    }

    /// The bits for register `number` in the field at `bit`. A single's lowest bit lies apart from the others.
    pub(crate) fn place(self, number: u32, bit: u8) -> u32 {
        match (self, bit) {
            (Bank::Single, 0) => number >> 1 | (number & 1) << 5,
            (Bank::Single, 12) => (number >> 1) << 12 | (number & 1) << 22,
            (Bank::Single, _) => (number >> 1) << 16 | (number & 1) << 7,
            _ => number << bit,
        }
    }

    fn encode(self, reg: Reg, bit: u8) -> Outcome {
        Ok(self.place(self.number_of(reg).ok_or("this register cannot be used here")?, bit))
    }
}

impl Mode {
    /// The bits that hold an offset's size and sign.
    pub(crate) fn offset(self, offset: i64) -> Option<u32> {
        let size = u32::try_from(offset.unsigned_abs()).ok()?;
        let bits = match self {
            Mode::Word if size < 4096 => size,
            Mode::Half if size < 256 => deposit(size, 0xf0f),
            Mode::Float if size < 1024 && size % 4 == 0 => size / 4,
            _ => return None,
        };
        Some(if offset < 0 { bits } else { bits | ADDS })
    }
}

/// Appends an instruction, or says what is wrong with it.
pub(crate) fn encode(inst: &Inst, code: &mut Code) -> Outcome<()> {
    let inst = &single_transfer(inst).unwrap_or(*inst);
    let (row, mut regs) = (inst.row(), inst.regs.into_iter());
    let (mut encoder, mut word, mut last) = (Encoder { inst, field: None }, row.bits, Reg::NONE);
    if row.is_conditional() {
        word |= (inst.cond as u32) << 28;
    } else if inst.cond != Cond::Always {
        return Err(format!("'{}' cannot have a condition", row.mnemonic));
    }
    word |= if inst.sets_flags && row.may_set_flags { SETS_FLAGS } else { 0 };
    for &slot in row.slots {
        let reg = slot.role().and_then(|_| regs.next()).unwrap_or(Reg::NONE);
        word |= match slot {
            Slot::Reg(bank, bit, _) => bank.encode(reg, bit)?,
            Slot::Partner(_) if last.0 % 2 == 0 && last.0 < 14 && reg.0 == last.0 + 1 => 0,
            Slot::Partner(_) => return Err("a pair must be an even register below lr and the next one".into()),
            Slot::Base if !inst.writes_back && row.bits & WRITES_BACK != 0 => return Err("the base needs '!'".into()),
            Slot::Base => Bank::Core.encode(reg, 16)? | if inst.writes_back { WRITES_BACK } else { 0 },
            _ => encoder.operand(slot)?,
        };
        last = reg;
    }
    store(&mut code.window()[..4], word.into(), false);
    match encoder.field {
        Some((kind, anchor, addend)) if anchor.is_some() => code.refer(0, kind, anchor, addend),
        Some((kind, _, distance)) => {
            let field = ARM.fixup(kind).expect("the target knows its own relocations").field;
            field.patch(code.window(), distance.into(), false).map_err(|error| error.to_string())?;
        }
        None => {}
    }
    code.advance(4);
    Ok(())
}

/// `push` and `pop` of one register are a store and a load.
fn single_transfer(inst: &Inst) -> Option<Inst> {
    let (op, offset, indexing) = match inst.op {
        Op::Push => (Op::Str, -4, Indexing::Before),
        Op::Pop => (Op::Ldr, 4, Indexing::After),
        _ => return None,
    };
    let Operand::List(list) = inst.operand else { return None };
    let (reg, address) = (Reg(list.trailing_zeros()), Address { indexing, ..Address::at(SP, offset) });
    (list.is_power_of_two() && reg != SP).then(|| Inst::new(op, &[reg], Operand::Address(address)).when(inst.cond))
}

struct Encoder<'i> {
    inst: &'i Inst,
    /// The field that is still to be filled in.
    field: Option<(RelocationType, Anchor, i32)>,
}

impl Encoder<'_> {
    fn open(&mut self, kind: RelocationType, anchor: Anchor, addend: i32) -> u32 {
        self.field = Some((kind, anchor, addend));
        0
    }

    fn operand(&mut self, slot: Slot) -> Outcome {
        Ok(match (slot, self.inst.operand) {
            (Slot::Text(_) | Slot::Again, _) | (Slot::Zero, Operand::Number(0)) => 0,
            (Slot::Rotation | Slot::Number { least: 0, .. }, Operand::None) => 0,
            (Slot::Flexible, Operand::Number(number)) => {
                let refusal =
                    || format!("{number:#x} is not eight bits rotated by an even amount; load it with 'ldr ='");
                IMMEDIATE | modified_immediate(number as u32).ok_or_else(refusal)?
            }
            (Slot::Flexible, Operand::Symbol(anchor, addend)) => self.open(machine::LATE_NUMBER, anchor, addend),
            (Slot::Flexible, Operand::Shifted(reg, shift, amount)) => shifted(reg, shift, amount)?,
            (Slot::Flexible, Operand::ShiftedBy(reg, shift, count)) => {
                Bank::Core.encode(reg, 0)? | 0x10 | (shift as u32) << 5 | Bank::Core.encode(count, 8)?
            }
            (Slot::Memory(mode), Operand::Address(address)) => self.address(mode, address)?,
            (Slot::Target, Operand::Symbol(anchor, addend)) => {
                // The linker may turn only an unconditional call into one that enters Thumb code.
                let is_call = self.inst.op == Op::Bl && self.inst.cond == Cond::Always;
                self.open(
                    if is_call { elf::R_ARM_CALL } else { elf::R_ARM_JUMP24 },
                    anchor,
                    addend.wrapping_sub(PIPELINE),
                )
            }
            (Slot::Nearby, Operand::Symbol(anchor, addend)) => {
                self.open(machine::NEARBY, anchor, addend.wrapping_sub(PIPELINE))
            }
            (Slot::Half { .. }, Operand::Number(number)) => bounded(number, HALF_MASK, 0)?,
            (Slot::Half { is_upper }, Operand::Symbol(anchor, addend)) => {
                self.open(if is_upper { elf::R_ARM_MOVT_ABS } else { elf::R_ARM_MOVW_ABS_NC }, anchor, addend)
            }
            (Slot::List(bank), Operand::List(list)) => register_list(bank, list)?,
            (Slot::Number { mask, least }, Operand::Number(number)) => bounded(number, mask, least)?,
            (Slot::Bits { has_highest }, Operand::Field(lowest, width)) => {
                let (lowest, width) = (u32::from(lowest), u32::from(width));
                if width == 0 || lowest + width > 32 {
                    return Err("the bit field does not lie within 32 bits".into());
                }
                lowest << 7 | (if has_highest { lowest + width } else { width } - 1) << 16
            }
            (Slot::Rotation, Operand::Number(amount @ (0 | 8 | 16 | 24))) => (amount as u32) << 7,
            (Slot::Float, Operand::Number(bits)) => bounded(bits, FLOAT_MASK, 0)?,
            (Slot::Fraction, Operand::Number(bits @ 1..=32)) => Bank::Single.place(32 - bits as u32, 0),
            (Slot::Domain, Operand::Number(domain)) => bounded(domain, 0xf, 0)?,
            (Slot::ThreadOffset, Operand::Symbol(anchor, addend)) => self.open(elf::R_ARM_TLS_LE32, anchor, addend),
            _ => return Err(format!("'{}' cannot take this operand", self.inst.row().mnemonic)),
        })
    }

    fn address(&mut self, mode: Mode, address: Address) -> Outcome {
        let Address { base, index, offset, anchor, subtracts, shift, amount, indexing } = address;
        let is_plain = indexing == Indexing::Offset;
        if mode == Mode::Bare {
            let is_bare = is_plain && offset == 0 && !index.is_some() && !anchor.is_some();
            return if is_bare { Bank::Core.encode(base, 16) } else { Err("this address can have no offset".into()) };
        }
        if !is_plain && (mode == Mode::Float || self.inst.op == Op::Pld || base == PC) {
            return Err("this base cannot be written back".into());
        }
        let indexing = [INDEXES_FIRST, INDEXES_FIRST | WRITES_BACK, 0][indexing as usize];
        let fixed = indexing | Bank::Core.encode(if base.is_some() { base } else { PC }, 16)?;
        if index.is_some() {
            let fixed = if subtracts { fixed } else { fixed | ADDS };
            return match mode {
                Mode::Word => Ok(fixed | IMMEDIATE | shifted(index, shift, amount)?),
                Mode::Half if (shift, amount) == (Shift::Lsl, 0) => Ok(fixed | Bank::Core.encode(index, 0)?),
                Mode::Half => Err("this instruction cannot shift its index".into()),
                _ => Err("this instruction cannot have an index register".into()),
            };
        }
        let fixed = if mode == Mode::Half { fixed | HALF_IMMEDIATE } else { fixed };
        if !base.is_some() {
            Ok(fixed | self.open(machine::LITERALS[mode as usize], anchor, offset.wrapping_sub(PIPELINE)))
        } else if anchor.is_some() {
            Ok(fixed | self.open(machine::LATE_OFFSETS[mode as usize], anchor, offset))
        } else {
            let limit = ["within 4095", "within 255", "a multiple of 4 within 1020"][mode as usize];
            let bits = mode.offset(offset.into()).ok_or_else(|| format!("the offset {offset} must be {limit}"))?;
            Ok(fixed | if subtracts { bits & !ADDS } else { bits })
        }
    }
}

fn shifted(reg: Reg, shift: Shift, amount: u8) -> Outcome {
    // No shift at all is always `lsl`, which frees the other zeros to mean 32 and `rrx`.
    let bits = match (shift, amount) {
        (Shift::Lsl | Shift::Lsr | Shift::Asr, 0) => 0,
        (_, 0..32) | (Shift::Lsr | Shift::Asr, 32) => (shift as u32) << 5 | u32::from(amount % 32) << 7,
        _ => return Err(format!("a shift by {amount} is too long")),
    };
    Ok(bits | Bank::Core.encode(reg, 0)?)
}

fn bounded(number: i32, mask: u32, least: i32) -> Outcome {
    let most = least + (1 << mask.count_ones()) - 1;
    if !(least..=most).contains(&number) {
        return Err(format!("the number {number} must be from {least} to {most}"));
    }
    Ok(deposit((number - least) as u32, mask))
}

fn register_list(bank: Bank, list: u32) -> Outcome {
    let (first, count) = (list.trailing_zeros(), list.count_ones());
    match bank {
        _ if list == 0 => Err("the list has no registers".into()),
        Bank::Core => Ok(list & 0xffff),
        _ if (list >> first).trailing_ones() != count => Err("these registers must be consecutive".into()),
        Bank::Single => Ok(bank.place(first, 12) | count),
        Bank::Double => Ok(bank.place(first, 12) | (2 * count)),
    }
}
