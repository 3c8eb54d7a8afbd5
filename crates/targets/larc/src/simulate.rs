//! Larc's processor and system calls.

use sim::{Bus, Call, Execute, Facts, Fault, Group, Processor, Register, Stop, Stream, System, Trap, World};

use crate::inst::*;
use crate::machine::WORDS;
use crate::table::Op;

static FACTS: Facts = Facts {
    pointer_size: 2,
    unit: 2,
    big_endian: true,
    system: System::Bare { last_byte: 2 * WORDS as u64 - 1, zeroed: &[] },
    disassemble: crate::isa::disassemble,
};

pub const START: sim::Start = |image, options, console| sim::Process::new::<Cpu>(image, options, console);

/// The registers that a function must preserve: `$s0` to `$s2`.
const SAVED: std::ops::RangeInclusive<usize> = 7..=9;

#[derive(Clone)]
pub struct Cpu {
    registers: [u16; 16],
    next: u16,
}

fn load(address: u16, bus: &mut Bus) -> Result<u16, Trap> {
    bus.load(2 * u64::from(address)).map(u16::from_be_bytes)
}

fn store(address: u16, word: u16, bus: &mut Bus) -> Result<(), Trap> {
    bus.store(2 * u64::from(address), word.to_be_bytes())
}

/// The start of the next line, which is consumed whole, without its ending. `None` at the end of the input.
fn read_line(world: &mut World) -> Option<Vec<u8>> {
    let mut bytes = std::iter::from_fn(|| world.get(1).pop()).peekable();
    bytes.peek()?;
    let mut rest = bytes.take_while(|&byte| byte != b'\n');
    let mut line: Vec<u8> = rest.by_ref().take(WORDS).collect();
    if line.len() == WORDS {
        rest.for_each(drop);
    }
    line.pop_if(|last| *last == b'\r');
    Some(line)
}

/// At a terminal, a mistyped line can be typed again.
fn read_integer(bus: &mut Bus, world: &mut World) -> Result<u16, Trap> {
    const WANTED: &str = "an integer from -32768 to 65535";
    loop {
        let line =
            read_line(world).ok_or_else(|| bus.fail(Fault::Other(format!("the input ended before {WANTED}"))))?;
        let text = String::from_utf8_lossy(&line);
        match text.trim().trim_start_matches('\u{feff}').parse::<i32>() {
            Ok(number @ -0x8000..=0xffff) => return Ok(number as u16),
            _ if world.is_terminal(Stream::Input) => {
                _ = world.put(Stream::Errors, format!("Type {WANTED}: ").as_bytes(), bus)?
            }
            _ => {
                return Err(bus.fail(Fault::Other(format!("the input line '{}' is not {WANTED}", text.escape_debug()))));
            }
        }
    }
}

impl Cpu {
    #[inline(always)]
    fn get(&self, operand: Operand) -> u16 {
        match operand {
            Operand::Reg(reg) => self.registers[reg.0 as usize % 16],
            Operand::Number(number) => number as u16,
            Operand::Label(_) => unreachable!("a word holds no label"),
        }
    }

    #[inline(always)]
    fn set(&mut self, operand: Operand, value: u16) {
        if let Operand::Reg(asm::Reg(number @ 1..16)) = operand {
            self.registers[number as usize] = value;
        }
    }

    fn jump_and_link(&mut self, [link, holder, _]: [Operand; 3], bus: &mut Bus) {
        let (target, return_address, stack_pointer) = (self.get(holder), self.next, self.stack_pointer());
        self.next = target;
        self.set(link, return_address);
        match [link, holder] {
            [Operand::Reg(ZERO), Operand::Reg(RA)] => bus.returned(target.into(), stack_pointer),
            [Operand::Reg(ZERO), _] => {}
            _ => {
                let [site, function, return_address] =
                    [return_address.wrapping_sub(1), target, return_address].map(u64::from);
                bus.called(Call { site, function, return_address, stack_pointer });
            }
        }
    }

    fn call_argument(&self, reg: asm::Reg, bus: &mut Bus) -> u16 {
        bus.argument(self.get(Operand::Reg(reg)).into()) as u16
    }
}

impl Execute for Cpu {
    type Decoded = Inst;

    fn new(entry: u64, _: u64) -> Cpu {
        Cpu { registers: [0; 16], next: entry as u16 }
    }

    fn decode(bytes: &[u8], _: u64) -> Result<(Inst, usize), Fault> {
        Ok((crate::decode(u16::from_be_bytes(*bytes.first_chunk().ok_or(Fault::Illegal)?)), 2))
    }

    #[inline(always)]
    fn execute(&mut self, inst: &Inst, bus: &mut Bus) -> Result<(), Trap> {
        self.next = self.next.wrapping_add(1);
        let [a, b, c] = inst.operands.map(|operand| self.get(operand));
        let result = match inst.op {
            Op::Add => b.wrapping_add(c),
            Op::Sub => b.wrapping_sub(c),
            Op::Mul => b.wrapping_mul(c),
            Op::Div if c == 0 => return Err(bus.fail(Fault::DivisionByZero)),
            Op::Div => (b as i16).wrapping_div(c as i16) as u16,
            Op::Sll => b << (c % 16),
            Op::Srl => b >> (c % 16),
            Op::Nor => !(b | c),
            Op::Slt => bus.condition((b as i16) < c as i16, b.wrapping_sub(c).into()).into(),
            Op::Li => b,
            Op::Lui => b << 8,
            Op::Lw => load(c.wrapping_add(b), bus)?,
            Op::Sw => return store(c.wrapping_add(b), a, bus),
            Op::Beqz | Op::Bnez => {
                let is_taken = bus.condition((a == 0) == (inst.op == Op::Beqz), a.into());
                self.next = self.next.wrapping_add(if is_taken { b } else { 0 });
                return Ok(());
            }
            Op::Jalr => {
                self.jump_and_link(inst.operands, bus);
                return Ok(());
            }
            Op::Syscall => return Err(bus.call_system()),
            extended => unreachable!("no word is {extended:?}"),
        };
        self.set(inst.operands[0], result);
        Ok(())
    }
}

impl Processor for Cpu {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    #[inline(always)]
    fn program_counter(&self) -> u64 {
        self.next.into()
    }

    fn stack_pointer(&self) -> u64 {
        self.get(Operand::Reg(SP)).into()
    }

    fn registers(&self) -> Vec<Register> {
        let register = |(number, name)| {
            let register = Register::new(format!("${name}"), 16, Group::General).numbered(number);
            register.preserved(SAVED.contains(&number)).stack_pointer(number == SP.0 as usize)
        };
        REGISTER_NAMES.into_iter().enumerate().map(register).collect()
    }

    fn register(&self, index: usize) -> u128 {
        self.registers[index].into()
    }

    fn system_call(&mut self, bus: &mut Bus, world: &mut World) -> Result<(), Trap> {
        match self.call_argument(V0, bus) {
            0 => return Err(bus.end(Stop::Exit(0))),
            1 => {
                let (start, most, mut text) = (self.call_argument(A0, bus), self.call_argument(A1, bus), Vec::new());
                for address in (0..most).map(|index| start.wrapping_add(index)) {
                    match load(address, bus).map(|word| bus.argument(word.into()))? {
                        0 => break,
                        character => text.push(character as u8),
                    }
                }
                world.put(Stream::Output, &text, bus)?;
            }
            2 => _ = world.put(Stream::Output, (self.call_argument(A0, bus) as i16).to_string().as_bytes(), bus)?,
            3 => {
                let (start, mut line) = (self.call_argument(A0, bus), read_line(world).unwrap_or_default());
                line.truncate(self.call_argument(A1, bus).into());
                self.set(Operand::Reg(A1), line.len() as u16);
                for (index, character) in line.into_iter().chain([0]).enumerate() {
                    store(start.wrapping_add(index as u16), character.into(), bus)?;
                }
            }
            4 => self.set(Operand::Reg(V0), read_integer(bus, world)?),
            number => return Err(bus.fail(Fault::Other(format!("there is no system call {}", number as i16)))),
        }
        Ok(())
    }
}
