//! The ULM's processor and firmware.

use sim::threaded::{Way, long_way, short_way};
use sim::{Bus, Call, Execute, Facts, Fault, Group, Processor, Purpose, Register, Stop, Stream, System, Trap, World};

use crate::inst::{FP, RET, SP, ZERO};
use crate::table::{Mode, Op, X, Y, Z};

static FACTS: Facts = Facts {
    pointer_size: 8,
    unit: 1,
    big_endian: true,
    system: System::Bare { last_byte: u64::MAX, zeroed: &[HEAP] },
    disassemble: crate::isa::disassemble,
};

pub const START: sim::Start = |image, options, console| sim::Process::new::<Cpu>(image, options, console);

/// Where the C library's system layer has its heap.
const HEAP: std::ops::Range<u64> = 1 << 32..1 << 36;
const FLAGS: [(u8, &str); 4] = [(0, "ZF"), (1, "CF"), (2, "SF"), (3, "OF")];
const FIRMWARE_READ: u64 = 0;
const FIRMWARE_WRITE: u64 = 1;
/// The most bytes that the firmware handles in one piece.
const PIECE: u64 = 1 << 16;
/// Where a call's block has the result, or a procedure's first argument.
const FIRST_SLOT: u64 = 16;
const REGISTERS: usize = 256;

/// Every form of an instruction has this one shape. By the mode, its first operand is `%a` or `number`, and its address
/// is `%b` plus that operand, scaled.
#[derive(Clone, Copy)]
pub struct Decoded {
    /// The address of the next instruction.
    following: u64,
    way: Way<Cpu>,
    /// Only in the copy that a short way works on.
    is_short: bool,
    op: Op,
    mode: Mode,
    a: u8,
    b: u8,
    /// The register that is written, or stored.
    c: u8,
    number: i32,
}

/// With a constant operation and mode, the compiler drops what those do not need.
fn way_for(op: Op, mode: Mode) -> Way<Cpu> {
    macro_rules! with_short_ways {
        ($($mode:ident: $($op:ident)*;)*) => {
            match (mode, op) {
                $($((Mode::$mode, Op::$op) => |cpu, bus, slot, rest| {
                    short_way(cpu, bus, (slot, rest), |cpu, inst, bus| {
                        cpu.execute(&Decoded { op: Op::$op, mode: Mode::$mode, is_short: true, ..*inst }, bus)
                    })
                },)*)*
                _ => long_way,
            }
        };
    }
    with_short_ways! {
        Registers: Add Sub Adc SignedMul Or And Not Shl Shr Sar JumpAndLink Load8 Load1 LoadSigned4 Store8 Store4 Store1;
        Number: Ldzwq Ldswq Shldwq Add Sub SignedMul Shl Shr Sar Load8 Load4 Load2 Load1 LoadSigned4 Store8 Store4 Store2
            Store1 Jump IfEqual IfNotEqual IfLess IfNotLess IfNotGreater IfGreater IfBelow IfNotBelow IfNotAbove IfAbove;
        Times2: Load2 Store2;
        Times4: Load4 LoadSigned4 Store4;
        Times8: Load8 Store8;
    }
}

#[derive(Clone)]
pub struct Cpu {
    registers: [u64; REGISTERS],
    next: u64,
    /// The last result that set ZF, and the last that set SF.
    zero_source: u64,
    sign_source: i64,
    carry: bool,
    overflow: bool,
    /// The instruction that waits for the console or the firmware.
    request: Option<Decoded>,
}

impl Cpu {
    #[inline(always)]
    fn get(&self, reg: u8) -> u64 {
        self.registers[usize::from(reg)]
    }

    #[inline(always)]
    fn set(&mut self, reg: u8, value: u64) {
        self.registers[usize::from(reg)] = value;
        self.registers[0] = 0;
    }

    #[inline(always)]
    fn set_with_flags(&mut self, reg: u8, (value, carry): (u64, bool), overflow: bool) {
        (self.zero_source, self.sign_source, self.carry, self.overflow) = (value, value as i64, carry, overflow);
        self.set(reg, value);
    }

    #[inline(always)]
    fn set_with_zero_flag(&mut self, reg: u8, value: u64) {
        self.zero_source = value;
        self.set(reg, value);
    }

    /// Writes registers in a row.
    fn set_all(&mut self, first: u8, values: &[u64], bus: &mut Bus) -> Result<(), Trap> {
        for (reg, &value) in (usize::from(first)..).zip(values) {
            self.set(u8::try_from(reg).map_err(|_| past_last_register(bus))?, value);
        }
        Ok(())
    }

    #[inline(always)]
    fn is_less(&self) -> bool {
        (self.sign_source < 0) != self.overflow
    }

    #[inline(always)]
    fn holds(&self, outcome: bool, inst: &Decoded, bus: &mut Bus) -> bool {
        if inst.is_short { outcome } else { bus.condition(outcome, self.zero_source) }
    }

    #[inline(always)]
    fn jump_if(&mut self, holds: bool, inst: &Decoded, bus: &mut Bus) {
        if self.holds(holds, inst, bus) {
            self.next = inst.following.wrapping_add_signed(inst.number.into());
        }
    }

    #[inline(always)]
    fn operand(&self, inst: &Decoded) -> u64 {
        if inst.mode == Mode::Number { inst.number as u64 } else { self.get(inst.a) }
    }

    #[inline(always)]
    fn address(&self, inst: &Decoded) -> u64 {
        self.get(inst.b).wrapping_add(self.operand(inst) << inst.mode.shift())
    }

    #[inline(always)]
    fn load<const N: usize>(&mut self, inst: &Decoded, bus: &mut Bus, widen: fn([u8; N]) -> u64) -> Result<(), Trap> {
        let address = self.address(inst);
        self.set(
            inst.c,
            if inst.is_short { widen(*bus.try_load(address)?) } else { widen(bus.load_aligned(address)?) },
        );
        Ok(())
    }

    #[inline(always)]
    fn store<const N: usize>(&self, inst: &Decoded, bus: &mut Bus, bytes: [u8; N]) -> Result<(), Trap> {
        let address = self.address(inst);
        if inst.is_short { bus.try_store(address, bytes) } else { bus.store_aligned(address, bytes) }
    }

    #[inline(always)]
    fn jump_and_link(&mut self, target: u64, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        bus.require_alignment(target, 4, Purpose::Fetch)?;
        let (return_address, stack_pointer) = (std::mem::replace(&mut self.next, target), self.stack_pointer());
        self.set(inst.c, return_address);
        match [asm::Reg(inst.a.into()), asm::Reg(inst.c.into())] {
            [RET, ZERO] => bus.returned(target, stack_pointer),
            // The linker's start links to `%2`, and never comes back.
            [_, ZERO | SP] => {}
            _ => bus.called(Call {
                site: return_address.wrapping_sub(4),
                function: target,
                return_address,
                stack_pointer,
            }),
        }
        Ok(())
    }

    /// Division, and what else works on more than 64 bits.
    #[inline(never)]
    fn wide_arithmetic(&mut self, inst: &Decoded, a: u64, b: u64, bus: &mut Bus) -> Result<(), Trap> {
        let halves = |wide: u128| [wide as u64, (wide >> 64) as u64];
        match inst.op {
            Op::Mul => {
                let product = halves(u128::from(a) * u128::from(b));
                self.carry = product[1] != 0;
                self.set_all(inst.c, &product, bus)
            }
            _ if a == 0 => Err(bus.fail(Fault::DivisionByZero)),
            Op::Div => {
                let high = self.get(inst.b.checked_add(1).ok_or_else(|| past_last_register(bus))?);
                let dividend = u128::from(high) << 64 | u128::from(b);
                let [low, high] = halves(dividend / u128::from(a));
                self.set_all(inst.c, &[low, high, b.wrapping_sub(low.wrapping_mul(a))], bus)
            }
            _ => {
                let (dividend, divisor) = (b as i64, a as i64);
                self.set_all(
                    inst.c,
                    &[dividend.wrapping_div(divisor) as u64, dividend.wrapping_rem(divisor) as u64],
                    bus,
                )
            }
        }
    }

    /// The block holds a descriptor of four bytes, a buffer's address and a count. Gives the count, or -1.
    fn firmware(&self, service: u64, block: u64, bus: &mut Bus, world: &mut World) -> Result<u64, Trap> {
        if ![FIRMWARE_READ, FIRMWARE_WRITE].contains(&bus.argument(service)) {
            return Err(bus.fail(Fault::Other(format!("the firmware has no service {}", service as i64))));
        }
        let descriptor = u32::from_be_bytes(bus.load_aligned(block)?);
        let mut field = |offset| bus.load_aligned(block.wrapping_add(offset)).map(u64::from_be_bytes);
        let (buffer, count) = (field(8)?, field(16)?);
        let [descriptor, buffer, count] = [descriptor.into(), buffer, count].map(|value| bus.argument(value));
        let stream = match (service, descriptor, count as i64) {
            (_, _, ..0) => return Ok(u64::MAX),
            (FIRMWARE_READ, 0, _) => {
                let bytes = if count == 0 { Vec::new() } else { world.get(count.min(PIECE) as usize) };
                return bus.write(buffer, &bytes).map(|()| bytes.len() as u64);
            }
            (FIRMWARE_WRITE, 1, _) => Stream::Output,
            (FIRMWARE_WRITE, 2, _) => Stream::Errors,
            _ => return Ok(u64::MAX),
        };
        for done in (0..count).step_by(PIECE as usize) {
            let mut bytes = vec![0; PIECE.min(count - done) as usize];
            bus.read(buffer.wrapping_add(done), &mut bytes)?;
            if !world.put(stream, &bytes, bus)? {
                return Ok(u64::MAX);
            }
        }
        Ok(count)
    }
}

#[cold]
fn past_last_register(bus: &mut Bus) -> Trap {
    bus.fail(Fault::Other("the instruction needs a register after %255".into()))
}

impl Execute for Cpu {
    type Decoded = Decoded;

    const IS_THREADED: bool = true;

    #[inline(always)]
    fn way(inst: &Decoded) -> Way<Cpu> {
        inst.way
    }

    fn new(entry: u64, _: u64) -> Cpu {
        Cpu {
            registers: [0; REGISTERS],
            next: entry,
            zero_source: 1,
            sign_source: 0,
            carry: false,
            overflow: false,
            request: None,
        }
    }

    fn decode(bytes: &[u8], address: u64) -> Result<(Decoded, usize), Fault> {
        let inst = bytes.first_chunk().copied().and_then(crate::decode).ok_or(Fault::Illegal)?;
        let (op, fields) = (inst.op, inst.fields.map(|reg| reg.0 as u8));
        // A jump's distance will count from the next instruction.
        let number = inst.immediate.number as i32 - if op.is_relative_jump() { 4 } else { 0 };
        let order = match (op, inst.mode) {
            (Op::Getc, _) => [Y, Z, X],
            (Op::Not | Op::JumpAndLink, _) => [X, Z, Y],
            (_, Mode::Number) if op.is_store() => [Y, Z, X],
            _ if op.is_store() => [Z, Y, X],
            (_, Mode::Number) => [X, Y, Z],
            _ if op.is_load() => [Y, X, Z],
            _ => [X, Y, Z],
        };
        let [a, b, c] = order.map(|field| fields[field]);
        // A load into `%0` is skipped, even if it is misaligned.
        let op = if op.is_load() && c == 0 { Op::Nop } else { op };
        let (following, mode) = (address.wrapping_add(4), inst.mode);
        Ok((Decoded { following, way: way_for(op, mode), is_short: false, op, mode, a, b, c, number }, 4))
    }

    #[inline(always)]
    fn execute(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        self.next = inst.following;
        let a = || self.operand(inst);
        let (b, c) = (|| self.get(inst.b), inst.c);
        match inst.op {
            Op::Halt | Op::Trap | Op::Getc | Op::Putc => {
                self.request = Some(*inst);
                return Err(bus.call_system());
            }
            Op::Nop => {}
            Op::Ldzwq | Op::Ldswq => self.set(c, inst.number as u64),
            Op::Shldwq => self.set(c, self.get(inst.c) << 16 | inst.number as u64),
            Op::Add => self.set_with_flags(c, b().overflowing_add(a()), (b() as i64).overflowing_add(a() as i64).1),
            Op::Sub => self.set_with_flags(c, b().overflowing_sub(a()), (b() as i64).overflowing_sub(a() as i64).1),
            Op::Adc => {
                let (a, b, carry) = (a(), b(), self.holds(self.carry, inst, bus));
                let signed = i128::from(b as i64) + i128::from(a as i64) + i128::from(carry);
                self.set_with_flags(c, b.carrying_add(a, carry), i64::try_from(signed).is_err());
            }
            Op::Mul | Op::Div | Op::SignedDiv => self.wide_arithmetic(inst, a(), b(), bus)?,
            Op::SignedMul => self.set(c, b().wrapping_mul(a())),
            Op::Or => self.set_with_zero_flag(c, b() | a()),
            Op::And => self.set_with_zero_flag(c, b() & a()),
            Op::Not => self.set_with_zero_flag(c, !a()),
            Op::Shl => {
                let (value, count) = (b(), a() % 64);
                self.carry = (value >> 1 >> (63 - count)) & 1 == 1;
                self.set(c, value << count);
            }
            Op::Shr => self.set(c, b() >> (a() % 64)),
            Op::Sar => self.set(c, (b() as i64 >> (a() % 64)) as u64),
            Op::JumpAndLink => self.jump_and_link(a(), inst, bus)?,
            Op::Jump => self.next = inst.following.wrapping_add_signed(inst.number.into()),
            Op::IfEqual => self.jump_if(self.zero_source == 0, inst, bus),
            Op::IfNotEqual => self.jump_if(self.zero_source != 0, inst, bus),
            Op::IfLess => self.jump_if(self.is_less(), inst, bus),
            Op::IfNotLess => self.jump_if(!self.is_less(), inst, bus),
            Op::IfNotGreater => self.jump_if(self.zero_source == 0 || self.is_less(), inst, bus),
            Op::IfGreater => self.jump_if(self.zero_source != 0 && !self.is_less(), inst, bus),
            Op::IfBelow => self.jump_if(self.carry, inst, bus),
            Op::IfNotBelow => self.jump_if(!self.carry, inst, bus),
            Op::IfNotAbove => self.jump_if(self.carry || self.zero_source == 0, inst, bus),
            Op::IfAbove => self.jump_if(!self.carry && self.zero_source != 0, inst, bus),
            Op::Load8 => self.load(inst, bus, u64::from_be_bytes)?,
            Op::Load4 => self.load(inst, bus, |bytes| u32::from_be_bytes(bytes).into())?,
            Op::Load2 => self.load(inst, bus, |bytes| u16::from_be_bytes(bytes).into())?,
            Op::Load1 => self.load(inst, bus, |[byte]| byte.into())?,
            Op::LoadSigned4 => self.load(inst, bus, |bytes| i32::from_be_bytes(bytes) as u64)?,
            Op::LoadSigned2 => self.load(inst, bus, |bytes| i16::from_be_bytes(bytes) as u64)?,
            Op::LoadSigned1 => self.load(inst, bus, |[byte]| byte as i8 as u64)?,
            Op::Store8 => self.store(inst, bus, self.get(inst.c).to_be_bytes())?,
            Op::Store4 => self.store(inst, bus, (self.get(inst.c) as u32).to_be_bytes())?,
            Op::Store2 => self.store(inst, bus, (self.get(inst.c) as u16).to_be_bytes())?,
            Op::Store1 => self.store(inst, bus, [self.get(inst.c) as u8])?,
        }
        Ok(())
    }
}

impl Processor for Cpu {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    #[inline(always)]
    fn program_counter(&self) -> u64 {
        self.next
    }

    #[inline(always)]
    fn stack_pointer(&self) -> u64 {
        self.registers[SP.0 as usize]
    }

    fn registers(&self) -> Vec<Register> {
        let general = |number: usize| {
            // Few programs get further, and a list of them all would fill the screen.
            let group = if number < 16 { Group::General } else { Group::Special };
            let register = Register::new(format!("%{number}"), 64, group).numbered(number);
            register.preserved(number == FP.0 as usize).stack_pointer(number == SP.0 as usize)
        };
        (0..REGISTERS).map(general).chain([Register::new("flags", 4, Group::Flags(&FLAGS))]).collect()
    }

    fn register(&self, index: usize) -> u128 {
        let flags = [self.zero_source == 0, self.carry, self.sign_source < 0, self.overflow];
        let packed = || flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u128::from(flag));
        self.registers.get(index).map_or_else(packed, |&value| value.into())
    }

    fn system_call(&mut self, bus: &mut Bus, world: &mut World) -> Result<(), Trap> {
        let inst = self.request.take().expect("an instruction has asked");
        let operand = self.operand(&inst);
        match inst.op {
            Op::Halt => {
                let status = bus.argument(operand & 0xff) as u8;
                return Err(bus.end(Stop::Exit(status)));
            }
            Op::Getc => self.set(inst.c, world.get(1).first().map_or(0xff, |&byte| byte.into())),
            Op::Putc => _ = world.put(Stream::Output, &[bus.argument(operand & 0xff) as u8], bus)?,
            _ => self.set(inst.c, self.firmware(operand, self.get(inst.b), bus, world)?),
        }
        Ok(())
    }

    fn argument(&self, index: usize, has_result: bool, bus: &mut Bus) -> Result<u64, Trap> {
        let offset = FIRST_SLOT + 8 * (index as u64 + u64::from(has_result));
        bus.load_aligned(self.stack_pointer().wrapping_add(offset)).map(u64::from_be_bytes)
    }

    fn return_with(&mut self, result: u64, bus: &mut Bus) -> Result<(), Trap> {
        // An `int` lies at the start of its slot. The heap's only one is an error number, and no block lies so low.
        let slot = if result < PIECE { result << 32 } else { result };
        bus.store_aligned(self.stack_pointer().wrapping_add(FIRST_SLOT), slot.to_be_bytes())?;
        self.next = self.registers[RET.0 as usize];
        bus.returned(self.next, self.stack_pointer());
        Ok(())
    }
}
