//! The ARM processor, in user mode under Linux.

mod decoded;
mod float;
mod integer;

use sim::float::Unit;
use sim::linux::Linux;
use sim::{Bus, Call, Execute, Facts, Fault, Group, Processor, Register, System, Trap, World};

use self::decoded::Decoded;
use crate::inst::{double, r, single};
use crate::print::Named;
use crate::table::Op;

const SP: usize = 13;
const LR: usize = 14;
const PC: usize = 15;
/// Two places past the registers spare the common instructions a test: one is always zero, and one is never read.
const ZERO: u8 = 16;
const SCRATCH: u8 = 17;

const SET_TLS: u32 = 0xf_0005;

static LINUX: Linux = Linux {
    column: 2,
    stack_top: 0xbf00_0000,
    stack_gap: 0,
    follows_sunos: false,
    directory_flag: 0x4000,
    aligns_pairs: true,
    misalignment_signal: 7,
};

static FACTS: Facts = Facts {
    pointer_size: 4,
    unit: 1,
    big_endian: false,
    system: System::Linux(&LINUX),
    disassemble: crate::isa::disassemble,
};

pub const START: sim::Start = |image, options, console| sim::Process::new::<Cpu>(image, options, console);

#[derive(Clone)]
struct Cpu {
    /// While an instruction runs, `r[PC]` is its address and 8. Any byte is a good index.
    r: [u32; 256],
    pc: u32,
    /// N, Z, C and V, from the highest bit down.
    flags: u8,
    /// What the flags were worked out from.
    witness: u32,
    has_saturated: bool,
    s: [u32; 32],
    unit: Unit,
    /// The bits of FPSCR that the unit does not hold.
    float_status: u32,
    float_witness: u32,
    exclusive: Option<u32>,
    thread_pointer: u32,
}

impl Cpu {
    #[inline(always)]
    fn passes(&self, inst: &Decoded, bus: &mut Bus) -> bool {
        inst.passes == u16::MAX || bus.condition(inst.passes >> (self.flags & 15) & 1 == 1, self.witness.into())
    }

    fn apsr(&self) -> u32 {
        u32::from(self.flags) << 28 | u32::from(self.has_saturated) << 27
    }
}

impl Execute for Cpu {
    type Decoded = Decoded;

    const EXPECTS_WRITABLE_CODE: bool = false;

    fn new(entry: u64, stack_pointer: u64) -> Cpu {
        Cpu {
            r: std::array::from_fn(|index| if index == SP { stack_pointer as u32 } else { 0 }),
            pc: entry as u32,
            flags: 0,
            witness: 0,
            has_saturated: false,
            s: [0; 32],
            unit: Unit::new(float::RULES),
            float_status: 0,
            float_witness: 0,
            exclusive: None,
            thread_pointer: 0,
        }
    }

    fn decode(bytes: &[u8], address: u64) -> Result<(Decoded, usize), Fault> {
        if address % 2 == 1 {
            return Err(Fault::Unsupported("Thumb code"));
        }
        if !address.is_multiple_of(4) {
            return Err(Fault::Misaligned { address, size: 4, purpose: sim::Purpose::Fetch });
        }
        let word = u32::from_le_bytes(*bytes.first_chunk().ok_or(Fault::Illegal)?);
        Ok((Decoded::new(&crate::decode(word).ok_or(Fault::Illegal)?, word, address as u32), 4))
    }

    #[inline(always)]
    fn execute(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        self.pc = inst.address.wrapping_add(4);
        macro_rules! with_short_ways {
            ($($op:ident)*) => {
                match inst.simple_op {
                    $(Op::$op => self.carry_out(&inst.simplified(Op::$op), bus),)*
                    Op::B if self.passes(inst, bus) => self.carry_out(&inst.simplified(Op::B), bus),
                    Op::B => Ok(()),
                    _ => {
                        self.r[PC] = inst.address.wrapping_add(8);
                        if self.passes(inst, bus) { self.carry_out(inst, bus) } else { Ok(()) }
                    }
                }
            };
        }
        with_short_ways!(And Eor Orr Mov Add Sub Cmp Movw Movt Uxtb Ubfx Ldr Ldrb Ldrh Str Strb Strh)
    }
}

impl Processor for Cpu {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    #[inline(always)]
    fn program_counter(&self) -> u64 {
        self.pc.into()
    }

    fn stack_pointer(&self) -> u64 {
        self.r[SP].into()
    }

    fn registers(&self) -> Vec<Register> {
        let named = |reg, bits, group| Register::new(Named(reg).to_string(), bits, group);
        let cores = (0..15).map(|n| {
            named(r(n), 32, Group::General).numbered(n as usize).preserved((4..12).contains(&n)).stack_pointer(n == 13)
        });
        let flags = Register::new("apsr", 32, Group::Flags(&[(31, "N"), (30, "Z"), (29, "C"), (28, "V"), (27, "Q")]));
        let singles = (0..32).map(|n| named(single(n), 32, Group::Float).numbered(64 + n as usize));
        let doubles = (0..16).map(|n| named(double(n), 64, Group::Float).numbered(256 + n as usize).preserved(n >= 8));
        let special = ["fpscr", "tpidruro"].map(|name| Register::new(name, 32, Group::Special));
        cores.chain([flags]).chain(singles).chain(doubles).chain(special).collect()
    }

    fn register(&self, index: usize) -> u128 {
        match index {
            0..15 => self.r[index].into(),
            15 => self.apsr().into(),
            16..48 => self.s[index - 16].into(),
            48..64 => self.float(index as u8),
            64 => self.fpscr().into(),
            _ => self.thread_pointer.into(),
        }
    }

    fn system_call(&mut self, bus: &mut Bus, world: &mut World) -> Result<(), Trap> {
        if self.r[7] == SET_TLS {
            self.thread_pointer = std::mem::take(&mut self.r[0]);
        } else {
            self.r[0] =
                LINUX.call(self.r[7].into(), std::array::from_fn(|index| self.r[index].into()), bus, world)? as u32;
        }
        Ok(())
    }

    fn argument(&self, index: usize, _: bool, _: &mut Bus) -> Result<u64, Trap> {
        Ok(self.r[index].into())
    }

    fn return_with(&mut self, result: u64, bus: &mut Bus) -> Result<(), Trap> {
        (self.r[0], self.pc) = (result as u32, self.r[LR]);
        bus.returned(self.pc.into(), self.r[SP].into());
        Ok(())
    }

    fn interrupt(&mut self, call: Call, arguments: [u64; 3], _: &mut Bus) -> Result<(), Trap> {
        self.r[..3].copy_from_slice(&arguments.map(|argument| argument as u32));
        (self.pc, self.r[LR], self.r[SP]) =
            (call.function as u32, call.return_address as u32, call.stack_pointer as u32);
        Ok(())
    }

    fn thread_data(&self, _size: u64, alignment: u64) -> Option<u64> {
        u64::from(self.thread_pointer).checked_add(alignment.max(8))
    }
}
