//! The x86 processor in 32-bit and 64-bit user mode under Linux, for the rows of our table.
//!
//! `iced-x86` finds an instruction's operands, and its name leads back to the row. A flag that the manuals leave
//! undefined may differ from any real processor's.

mod bits;
mod control;
mod decoded;
mod integer;
mod packed;
mod scalar;
mod strings;
#[cfg(test)]
mod tests;
mod transcendental;
mod x87;

use asm::Reg;
use sim::float::{Choice, Rules, Unit};
use sim::linux::Linux;
use sim::{Bus, Call, Execute, Facts, Fault, Group, Processor, Register, System, Trap, World};

use self::decoded::{Decoded, Kind, Place};
use self::x87::X87;
use crate::inst::{Mode, st, xmm};
use crate::{Syntax, X86, spelling};

const AX: usize = 0;
const CX: usize = 1;
const DX: usize = 2;
const BX: usize = 3;
const SP: usize = 4;
const BP: usize = 5;
const SI: usize = 6;
const DI: usize = 7;
/// Places past the registers, so that an operand or a part of an address is read in one way whatever it is.
const IMMEDIATE: usize = 16;
const ZERO: usize = 17;
const FS_BASE: usize = 18;
const GS_BASE: usize = 19;

/// The bits of [`Cpu::flags`], in an order that lets the low five index a condition's table.
const CARRY: u8 = 1;
const IS_ZERO: u8 = 2;
const SIGN: u8 = 4;
const OVERFLOW: u8 = 8;
const PARITY: u8 = 16;
const ADJUST: u8 = 32;
/// Where each of those is in EFLAGS.
const FLAG_PLACES: [u8; 6] = [0, 6, 7, 11, 2, 4];
const DIRECTION: u64 = 1 << 10;
/// The direction, and the bits that a program may toggle to find out which processor it has.
const OTHER_FLAGS: u64 = DIRECTION | 1 << 21;

const RULES: Rules =
    Rules { choice: Choice::First, default_is_negative: true, default_is_full: false, is_tiny_before_rounding: false };

const LINUX_64: Linux = Linux {
    column: 0,
    stack_top: 0x7fff_ffff_0000 - (1 << 20),
    stack_gap: 0,
    follows_sunos: false,
    directory_flag: 0x1_0000,
    aligns_pairs: false,
    misalignment_signal: 11,
};
const LINUX_32: Linux = Linux { column: 1, stack_top: 0xff00_0000, ..LINUX_64 };

static FACTS_64: Facts = Facts {
    pointer_size: 8,
    unit: 1,
    big_endian: false,
    system: System::Linux(&LINUX_64),
    disassemble: crate::disassemble::disassemble::<64>,
};
static FACTS_32: Facts = Facts {
    pointer_size: 4,
    system: System::Linux(&LINUX_32),
    disassemble: crate::disassemble::disassemble::<32>,
    ..FACTS_64
};

pub const START_64: sim::Start = |image, options, console| sim::Process::new::<InMode<64>>(image, options, console);
pub const START_32: sim::Start = |image, options, console| sim::Process::new::<InMode<32>>(image, options, console);

#[derive(Clone)]
struct Cpu {
    r: [u64; 32],
    ip: u64,
    flags: u8,
    /// What the flags were worked out from.
    witness: u64,
    other_flags: u64,
    /// The bytes in a pointer, and its bits as a mask.
    word: u8,
    pointer_mask: u64,
    xmm: [u128; 16],
    unit: Unit,
    has_read_subnormal: bool,
    x87: X87,
    /// The base of the descriptor that `set_thread_area` made.
    thread_area: u64,
    /// Stands for the cycle counter, and seeds random numbers.
    ticks: u64,
    /// The system was called by `int $0x80`.
    is_old_call: bool,
}

/// The mode matters only to starting and decoding.
#[derive(Clone)]
struct InMode<const BITS: u32>(Cpu);

#[inline(always)]
fn mask(bytes: u8) -> u64 {
    u64::MAX.wrapping_shr(64u32.wrapping_sub(8 * u32::from(bytes)))
}

#[inline(always)]
fn signed(value: u64, bytes: u8) -> i64 {
    let spare = 64u32.wrapping_sub(8 * u32::from(bytes));
    (value.wrapping_shl(spare) as i64).wrapping_shr(spare)
}

#[inline(always)]
fn load(address: u64, bytes: u8, bus: &mut Bus) -> Result<u64, Trap> {
    match bytes {
        8 => bus.load(address).map(u64::from_le_bytes),
        4 => bus.load(address).map(u32::from_le_bytes).map(u64::from),
        1 => bus.load(address).map(u8::from_le_bytes).map(u64::from),
        _ => bus.load(address).map(u16::from_le_bytes).map(u64::from),
    }
}

#[inline(always)]
fn store(address: u64, bytes: u8, value: u64, bus: &mut Bus) -> Result<(), Trap> {
    match bytes {
        8 => bus.store(address, value.to_le_bytes()),
        4 => bus.store(address, (value as u32).to_le_bytes()),
        1 => bus.store(address, [value as u8]),
        _ => bus.store(address, (value as u16).to_le_bytes()),
    }
}

impl Cpu {
    /// The memory operand's address within its segment.
    #[inline(always)]
    fn offset(&self, inst: &Decoded) -> u64 {
        let scaled = self.r[usize::from(inst.index) % 32].wrapping_shl(inst.scale_shift.into());
        self.r[usize::from(inst.base) % 32].wrapping_add(scaled).wrapping_add(inst.displacement)
            & mask(inst.address_size)
    }

    #[inline(always)]
    fn address(&self, inst: &Decoded) -> u64 {
        self.offset(inst).wrapping_add(self.r[usize::from(inst.segment) % 32]) & self.pointer_mask
    }

    #[inline(always)]
    fn get(&self, place: Place) -> u64 {
        self.r[usize::from(place.index) % 32].wrapping_shr(place.shift.into()) & mask(place.bytes)
    }

    /// Writing 32 bits clears the rest of a register; writing fewer keeps it.
    #[inline(always)]
    fn set(&mut self, place: Place, value: u64) {
        let (register, field) =
            (&mut self.r[usize::from(place.index) % 32], mask(place.bytes).wrapping_shl(place.shift.into()));
        *register =
            *register & if place.bytes < 4 { !field } else { 0 } | value.wrapping_shl(place.shift.into()) & field;
    }

    /// An integer operand.
    #[inline(always)]
    fn read(&self, inst: &Decoded, position: usize, bus: &mut Bus) -> Result<u64, Trap> {
        let place = inst.operands[position];
        if place.kind == Kind::Memory { load(self.address(inst), place.bytes, bus) } else { Ok(self.get(place)) }
    }

    #[inline(always)]
    fn write(&mut self, inst: &Decoded, position: usize, value: u64, bus: &mut Bus) -> Result<(), Trap> {
        let place = inst.operands[position];
        if place.kind == Kind::Memory {
            return store(self.address(inst), place.bytes, value, bus);
        }
        self.set(place, value);
        Ok(())
    }

    #[inline(always)]
    fn push(&mut self, value: u64, bytes: u8, bus: &mut Bus) -> Result<(), Trap> {
        let top = self.r[SP].wrapping_sub(bytes.into()) & self.pointer_mask;
        store(top, bytes, value, bus).map(|()| self.r[SP] = top)
    }

    #[inline(always)]
    fn pop(&mut self, bytes: u8, bus: &mut Bus) -> Result<u64, Trap> {
        load(self.r[SP], bytes, bus).inspect(|_| self.r[SP] = self.r[SP].wrapping_add(bytes.into()) & self.pointer_mask)
    }

    fn eflags(&self) -> u64 {
        let own: u64 = (0..6).map(|bit| u64::from(self.flags >> bit & 1) << FLAG_PLACES[bit]).sum();
        // Interrupts are on, and one bit is always set.
        own | self.other_flags | 0x202
    }

    fn set_eflags(&mut self, word: u64) {
        self.flags = (0..6).map(|bit| ((word >> FLAG_PLACES[bit]) as u8 & 1) << bit).sum();
        (self.other_flags, self.witness) = (word & OTHER_FLAGS, 0);
    }

    fn mode(&self) -> Mode {
        if self.word == 8 { Mode::Bits64 } else { Mode::Bits32 }
    }

    /// How many general registers there are, and as many vector ones.
    fn count(&self) -> usize {
        2 * usize::from(self.word)
    }
}

impl<const BITS: u32> Execute for InMode<BITS> {
    type Decoded = Decoded;

    fn new(entry: u64, stack_pointer: u64) -> Self {
        InMode(Cpu {
            r: std::array::from_fn(|index| if index == SP { stack_pointer } else { 0 }),
            ip: entry,
            flags: 0,
            witness: 0,
            other_flags: 0,
            word: BITS as u8 / 8,
            pointer_mask: mask(BITS as u8 / 8),
            xmm: [0; 16],
            unit: Unit::new(RULES),
            has_read_subnormal: false,
            x87: X87::new(),
            thread_area: 0,
            ticks: 0,
            is_old_call: false,
        })
    }

    fn decode(bytes: &[u8], address: u64) -> Result<(Decoded, usize), Fault> {
        Decoded::new(BITS, bytes, address).map(|decoded| (decoded, decoded.length.into()))
    }

    #[inline(always)]
    fn execute(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        (self.0.ip, self.0.r[IMMEDIATE]) = (inst.next, inst.immediate);
        self.0.carry_out(inst, bus)
    }
}

impl<const BITS: u32> Processor for InMode<BITS> {
    fn facts(&self) -> &'static Facts {
        if BITS == 64 { &FACTS_64 } else { &FACTS_32 }
    }

    #[inline(always)]
    fn program_counter(&self) -> u64 {
        self.0.ip
    }

    fn stack_pointer(&self) -> u64 {
        self.0.r[SP]
    }

    fn registers(&self) -> Vec<Register> {
        const FLAGS: &[(u8, &str)] = &[(0, "CF"), (2, "PF"), (4, "AF"), (6, "ZF"), (7, "SF"), (10, "DF"), (11, "OF")];
        let (mode, count) = (self.0.mode(), self.0.count() as u32);
        let named = |reg: Reg, bits: u32, group| {
            let mut name = String::new();
            spelling::write_register(reg, mode.pointer(), &mut name);
            Register {
                dwarf_number: X86::new(mode, Syntax::Att).dwarf_number(reg),
                ..Register::new(name, bits as u8, group)
            }
        };
        let preserved: &[usize] = if BITS == 64 { &[BX, BP, 12, 13, 14, 15] } else { &[BX, BP, SI, DI] };
        let general = (0..count).map(|number| {
            named(Reg(number), BITS, Group::General)
                .preserved(preserved.contains(&(number as usize)))
                .stack_pointer(number as usize == SP)
        });
        let vectors = (0..count).map(|number| named(xmm(number), 128, Group::Vector));
        let stack = (0..8).map(|depth| named(st(depth), 80, Group::Float));
        let special =
            [("mxcsr", 32), ("fctrl", 16), ("fstat", 16)].map(|(name, bits)| Register::new(name, bits, Group::Special));
        general
            .chain([Register::new("eflags", 32, Group::Flags(FLAGS))])
            .chain(vectors)
            .chain(stack)
            .chain(special)
            .collect()
    }

    fn register(&self, index: usize) -> u128 {
        let (cpu, count) = (&self.0, self.0.count());
        match index.checked_sub(2 * count + 1) {
            None if index < count => cpu.r[index].into(),
            None if index == count => cpu.eflags().into(),
            None => cpu.xmm[index - count - 1],
            Some(depth @ 0..8) => cpu.x87.peek(depth as u8).unwrap_or(0),
            Some(8) => cpu.mxcsr().into(),
            Some(9) => cpu.x87.control.into(),
            Some(_) => cpu.x87.status().into(),
        }
    }

    fn system_call(&mut self, bus: &mut Bus, world: &mut World) -> Result<(), Trap> {
        const SET_THREAD_AREA: u64 = 243;
        const ARCH_PRCTL: u64 = 158;
        const ARCH_SET_FS: u64 = 0x1002;
        let cpu = &mut self.0;
        let (linux, places) =
            if BITS == 64 { (&LINUX_64, [DI, SI, DX, 10, 8, 9]) } else { (&LINUX_32, [BX, CX, DX, SI, DI, BP]) };
        let arguments = places.map(|place| cpu.r[place]);
        let result = match (BITS, cpu.r[AX] & mask(4)) {
            (64, _) if cpu.is_old_call => {
                return Err(bus.fail(Fault::Unsupported("32-bit system calls in a 64-bit program")));
            }
            (64, ARCH_PRCTL) if arguments[0] == ARCH_SET_FS => {
                cpu.r[FS_BASE] = arguments[1];
                0
            }
            (32, SET_THREAD_AREA) => {
                cpu.thread_area = load(arguments[0] + 4, 4, bus)?;
                store(arguments[0], 4, 12, bus).map(|()| 0)?
            }
            (_, number) => linux.call(number, arguments, bus, world)?,
        };
        cpu.r[AX] = result as u64 & cpu.pointer_mask;
        Ok(())
    }

    fn argument(&self, index: usize, _: bool, bus: &mut Bus) -> Result<u64, Trap> {
        if BITS == 64 { Ok(self.0.r[[DI, SI, DX][index]]) } else { load(self.0.r[SP] + 4 + 4 * index as u64, 4, bus) }
    }

    fn return_with(&mut self, result: u64, bus: &mut Bus) -> Result<(), Trap> {
        self.0.r[AX] = result;
        self.0.return_popping(0, bus)
    }

    fn interrupt(&mut self, call: Call, arguments: [u64; 3], bus: &mut Bus) -> Result<(), Trap> {
        let cpu = &mut self.0;
        (cpu.ip, cpu.r[SP], cpu.other_flags) = (call.function, call.stack_pointer, 0);
        for (index, argument) in arguments.into_iter().enumerate() {
            cpu.r[[DI, SI, DX][index]] = argument;
            store(call.stack_pointer + 4 * index as u64, 4, argument, bus)?;
        }
        cpu.push(call.return_address, cpu.word, bus)
    }

    fn thread_data(&self, size: u64, alignment: u64) -> Option<u64> {
        self.0.r[if BITS == 64 { FS_BASE } else { GS_BASE }].checked_sub(size.checked_next_multiple_of(alignment)?)
    }
}
