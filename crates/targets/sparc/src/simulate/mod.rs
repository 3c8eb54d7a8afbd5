//! The SPARC V8 processor, in user mode under Linux.

mod float;
mod integer;
mod windows;

use asm::{Reg, Role};
use sim::float::Unit;
use sim::linux::Linux;
use sim::{Bus, Call, Execute, Facts, Fault, Group, Processor, Purpose, Register, System, Trap, World};

use self::windows::Windows;
use crate::inst::{Inst, Operand, Part};
use crate::print::Named;
use crate::table::{Bank, Op, Slot};

const O0: usize = 8;
const SP: usize = 14;
const O7: usize = 15;
const I7: usize = 31;
/// Takes what is written to `%g0`.
const SCRATCH: u8 = 32;

static LINUX: Linux = Linux {
    column: 3,
    stack_top: 0xf000_0000,
    stack_gap: 64,
    follows_sunos: true,
    directory_flag: 0x1_0000,
    aligns_pairs: false,
    misalignment_signal: 10,
};

static FACTS: Facts = Facts {
    pointer_size: 4,
    unit: 1,
    big_endian: true,
    system: System::Linux(&LINUX),
    disassemble: crate::isa::disassemble,
};

pub const START: sim::Start = |image, options, console| sim::Process::new::<Cpu>(image, options, console);

/// What remains to be done once a delay slot has run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Delayed {
    Nothing,
    /// Not a delay slot, but what follows a load in one: only now is it known whether the load stalls.
    Load,
    Jump,
    /// From this address. It is only a jump if the slot changes `%o7`, as in a tail call.
    Call(u32),
    /// To the call at this address and 8, though it may skip a word there.
    Return(u32),
}

#[derive(Clone)]
struct Cpu {
    /// The globals and the current window, then [`SCRATCH`]. Any byte is a good index.
    r: [u32; 256],
    pc: u32,
    /// Only kept while something is delayed.
    npc: u32,
    delayed: Delayed,
    /// N, Z, V and C, from the highest bit down.
    flags: u8,
    /// What the flags were worked out from.
    witness: u32,
    y: u32,
    windows: Windows,
    f: [u32; 32],
    unit: Unit,
    /// The bits of `%fsr` that the unit does not hold.
    float_status: u32,
    float_witness: u64,
    trap_number: u32,
    /// The registers that were loaded before a [`Delayed::Load`], as in [`Decoded::reads`].
    loaded: u64,
    load_stalls: u64,
    nops: u64,
}

/// The second source is `number` plus `rs2`, one of which is zero.
#[derive(Clone, Copy)]
pub struct Decoded {
    /// A bit for each integer register but `%g0`, and then for each floating one.
    reads: u64,
    loads: u64,
    number: u32,
    /// Bit `n` says whether the condition holds when the flags are `n`.
    passes: u16,
    op: Op,
    annuls: bool,
    /// The next word reads what this one loads.
    stalls_next: bool,
    is_nop: bool,
    rs1: u8,
    rs2: u8,
    rd: u8,
    /// `rd`, unless that is `%g0`.
    target: u8,
}

fn holds(inst: &Inst, flags: u16) -> bool {
    let [n, z, v, c] = [8, 4, 2, 1].map(|bit| flags & bit != 0);
    let [_, l, g, u] = [0, 1, 2, 3].map(|code| flags == code);
    let first_eight = match inst.op {
        Op::FloatBranch => [false, l || g || u, l || g, u || l, l, u || g, g, u],
        _ => [false, z, z || n != v, n != v, c || z, c, n, v],
    };
    first_eight[usize::from(inst.cond.0 & 7)] != (inst.cond.0 >= 8)
}

impl Decoded {
    fn new(inst: &Inst, address: u32) -> Decoded {
        let (rs2, number) = match inst.operand {
            Operand::Reg(reg) => (reg, 0),
            Operand::Value(Part::Whole, _, distance) if matches!(inst.op, Op::Branch | Op::FloatBranch | Op::Call) => {
                (Reg(0), address.wrapping_add_signed(distance))
            }
            Operand::Value(_, _, number) => (Reg(0), number as u32),
        };
        let bits = |reg: Reg, bank: Bank| ((1u64 << bank.words()) - 1) << reg.0 & !1;
        let (mut reads, mut writes) = (bits(inst.rs1, Bank::Integer) | bits(rs2, Bank::Integer), 0);
        for &slot in inst.op.row().slots {
            match slot {
                Slot::Rs1(bank) => reads |= bits(inst.rs1, bank),
                Slot::Rs2(bank) => reads |= bits(rs2, bank),
                Slot::Rd(bank, Role::Use) => reads |= bits(inst.rd, bank),
                Slot::Rd(bank, _) => writes = bits(inst.rd, bank),
                _ => {}
            }
        }
        Decoded {
            reads,
            loads: if inst.op.row().slots.contains(&Slot::Memory) { writes } else { 0 },
            number,
            passes: (0..16).map(|flags| u16::from(holds(inst, flags)) << flags).sum(),
            op: inst.op,
            annuls: inst.annuls,
            stalls_next: false,
            is_nop: *inst == Inst::NOP,
            rs1: inst.rs1.0 as u8,
            rs2: rs2.0 as u8,
            rd: inst.rd.0 as u8,
            target: if inst.rd.0 == 0 { SCRATCH } else { inst.rd.0 as u8 },
        }
    }
}

impl Cpu {
    fn jump_now(&mut self, target: u32) {
        (self.pc, self.delayed, self.loaded) = (target, Delayed::Nothing, 0);
    }

    #[inline(always)]
    fn carry_out_counting(&mut self, inst: &Decoded, address: u32, bus: &mut Bus) -> Result<(), Trap> {
        self.load_stalls += u64::from(inst.stalls_next);
        self.carry_out(inst, address, bus)
    }

    #[inline(always)]
    fn execute_delayed(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let (address, delayed) = (self.pc, self.delayed);
        self.load_stalls += u64::from(self.loaded & inst.reads != 0);
        (self.loaded, self.delayed) = (inst.loads, if inst.loads == 0 { Delayed::Nothing } else { Delayed::Load });
        (self.pc, self.npc) = (self.npc, self.npc.wrapping_add(4));
        self.carry_out(inst, address, bus)?;
        self.arrive(delayed, bus);
        Ok(())
    }

    /// Reports the call or return whose delay slot has just run.
    #[inline(always)]
    fn arrive(&mut self, delayed: Delayed, bus: &mut Bus) {
        let (function, stack_pointer) = (self.pc.into(), self.r[SP].into());
        match delayed {
            // The slot may add to `%o7`, to return past a branch.
            Delayed::Call(site)
                if self.r[O7].abs_diff(site) < 1 << 12 && self.windows.depth == self.windows.depth_at_call =>
            {
                let return_address = self.r[O7].wrapping_add(8).into();
                bus.called(Call { site: site.into(), function, return_address, stack_pointer });
            }
            Delayed::Return(target) => bus.returned(target.into(), stack_pointer),
            _ => {}
        }
    }
}

impl Execute for Cpu {
    type Decoded = Decoded;

    const EXPECTS_WRITABLE_CODE: bool = false;

    fn new(entry: u64, stack_pointer: u64) -> Cpu {
        Cpu {
            r: std::array::from_fn(|index| if index == SP { stack_pointer as u32 } else { 0 }),
            pc: entry as u32,
            npc: 0,
            delayed: Delayed::Nothing,
            flags: 0,
            witness: 0,
            y: 0,
            windows: Windows::default(),
            f: [0; 32],
            unit: Unit::new(float::RULES),
            float_status: 0,
            float_witness: 0,
            trap_number: 0,
            loaded: 0,
            load_stalls: 0,
            nops: 0,
        }
    }

    fn decode(bytes: &[u8], address: u64) -> Result<(Decoded, usize), Fault> {
        if !address.is_multiple_of(4) {
            return Err(Fault::Misaligned { address, size: 4, purpose: Purpose::Fetch });
        }
        let words = bytes.as_chunks().0.iter().map_while(|&word| crate::decode(u32::from_be_bytes(word)));
        let mut decoded = words.map(|inst| Decoded::new(&inst, address as u32));
        let mut first = decoded.next().ok_or(Fault::Illegal)?;
        first.stalls_next = first.loads != 0 && decoded.next().is_some_and(|next| next.reads & first.loads != 0);
        Ok((first, 4))
    }

    #[inline(always)]
    fn execute(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        if self.delayed != Delayed::Nothing {
            return self.execute_delayed(inst, bus);
        }
        let address = self.pc;
        self.pc = address.wrapping_add(4);
        // With a constant operation, the compiler drops what that one does not need.
        macro_rules! with_short_ways {
            ($($op:ident)*; $($load:ident)*) => {
                match inst.op {
                    $(Op::$op => self.carry_out(&Decoded { op: Op::$op, ..*inst }, address, bus),)*
                    $(Op::$load => self.carry_out_counting(&Decoded { op: Op::$load, ..*inst }, address, bus),)*
                    _ => self.carry_out_counting(inst, address, bus),
                }
            };
        }
        with_short_ways!(Add Sub And Or Xor Sll Srl Sra Subcc Sethi St Stb Branch Call; Ld Ldub Lduh)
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
        let numbered = (0..64).map(|number| {
            let group = if number < 32 { Group::General } else { Group::Float };
            let register = Register::new(Named(Reg(number)).to_string(), 32, group).numbered(number as usize);
            register.preserved((16..32).contains(&number)).stack_pointer(number as usize == SP)
        });
        let flags = Register::new("%icc", 4, Group::Flags(&[(3, "N"), (2, "Z"), (1, "V"), (0, "C")]));
        numbered.chain([flags]).chain(["%y", "%fsr"].map(|name| Register::new(name, 32, Group::Special))).collect()
    }

    fn register(&self, index: usize) -> u128 {
        u128::from(match index {
            0..32 => self.r[index],
            32..64 => self.f[index - 32],
            64 => self.flags.into(),
            65 => self.y,
            _ => self.fsr(),
        })
    }

    fn system_call(&mut self, bus: &mut Bus, world: &mut World) -> Result<(), Trap> {
        match self.trap_number {
            1 => return Err(bus.fail(Fault::Breakpoint)),
            2 => return Err(bus.fail(Fault::DivisionByZero)),
            3 => self.flush_windows(bus)?,
            0x10 => {
                let result =
                    LINUX.call(self.r[1].into(), std::array::from_fn(|index| self.r[O0 + index].into()), bus, world)?;
                // The carry marks an error number.
                (self.r[O0], self.flags, self.witness) =
                    (result.unsigned_abs() as u32, self.flags & !1 | u8::from(result < 0), 0);
            }
            0x20 => self.r[1] = self.flags.into(),
            0x21 => (self.flags, self.witness) = (self.r[1] as u8 & 15, 0),
            _ => return Err(bus.fail(Fault::Illegal)),
        }
        Ok(())
    }

    fn argument(&self, index: usize, _: bool, _: &mut Bus) -> Result<u64, Trap> {
        Ok(self.r[O0 + index].into())
    }

    fn return_with(&mut self, result: u64, bus: &mut Bus) -> Result<(), Trap> {
        self.r[O0] = result as u32;
        self.jump_now(self.r[O7].wrapping_add(8));
        bus.returned(self.pc.into(), self.r[SP].into());
        Ok(())
    }

    /// The handler's caller has a window of its own, so that the interrupted one keeps its place on the stack.
    fn interrupt(&mut self, call: Call, arguments: [u64; 3], bus: &mut Bus) -> Result<(), Trap> {
        self.save(bus)?;
        self.r[O0..][..3].copy_from_slice(&arguments.map(|argument| argument as u32));
        (self.r[O7], self.r[SP]) = (call.return_address as u32 - 8, call.stack_pointer as u32);
        self.jump_now(call.function as u32);
        Ok(())
    }

    fn thread_data(&self, size: u64, alignment: u64) -> Option<u64> {
        u64::from(self.r[7]).checked_sub(size.checked_next_multiple_of(alignment)?)
    }

    fn counters(&self) -> Vec<(&'static str, u64)> {
        let Windows { overflows, underflows, .. } = self.windows;
        vec![
            ("nops", self.nops),
            ("load stalls", self.load_stalls),
            ("window overflows", overflows),
            ("window underflows", underflows),
        ]
    }

    fn delayed_target(&self) -> Option<u64> {
        (!matches!(self.delayed, Delayed::Nothing | Delayed::Load)).then_some(self.npc.into())
    }

    fn windows(&self) -> Option<sim::Windows> {
        Some(self.show_windows())
    }
}
