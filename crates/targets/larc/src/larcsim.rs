//! The source dialect of the simulator larcsim: one word or string on each line, with no labels or sections.

use link::bare::{Line, lines};

use crate::coding::basic;
use crate::inst::{Inst, Operand};
use crate::machine::WORDS;
use crate::parse::{ANY_BYTE, ANY_WORD, Tokens};
use crate::table::{Meaning, Op, Slot};

type Outcome<T = ()> = Result<T, String>;

#[derive(Default)]
struct Memory {
    words: Vec<u16>,
    next: usize,
}

pub fn read(text: &[u8]) -> asm::MemoryImage {
    let mut memory = Memory::default();
    let fault = |line: Line| {
        let offset = line.text.trim_ascii_start().as_ptr().addr() - text.as_ptr().addr();
        memory.line(line).err().map(|message| (offset, message))
    };
    let faults: Vec<_> = lines(text).filter_map(fault).collect();
    if faults.is_empty() { Ok(memory.words.into_iter().flat_map(u16::to_be_bytes).collect()) } else { Err(faults) }
}

impl Memory {
    fn put(&mut self, word: u16) -> Outcome {
        if self.next == WORDS {
            return Err(format!("the memory has only {WORDS} words"));
        }
        self.words.resize(self.words.len().max(self.next + 1), 0);
        self.words[self.next] = word;
        self.next += 1;
        Ok(())
    }

    /// line = '"' text | "'" character | "@" address | number | instruction
    fn line(&mut self, line: Line) -> Outcome {
        let tokens = &mut Tokens(line.before_comment().trim_ascii_start());
        match (line.text.trim_ascii_start(), tokens.0) {
            ([b'"', text @ ..], _) => return self.string(text),
            ([b'\'', character, rest @ ..], _) => {
                self.put((*character).into())?;
                tokens.0 = rest.split(|&byte| byte == b'#').next().unwrap_or_default();
            }
            (_, []) => {}
            (_, [b'@', address @ ..]) => {
                tokens.0 = address;
                self.next = tokens.number(0..=WORDS as i64 - 1)? as usize;
            }
            (_, [b'-' | b'0'..=b'9', ..]) => self.put(tokens.number(ANY_WORD)? as u16)?,
            _ => self.put(u16::from_be_bytes(basic(&instruction(tokens)?)))?,
        }
        tokens.end()
    }

    fn string(&mut self, mut text: &[u8]) -> Outcome {
        loop {
            let character;
            (character, text) = match text {
                [] => return self.put(0),
                [b'\\', b'n', rest @ ..] => (b'\n', rest),
                [b'\\', b'\\', rest @ ..] => (b'\\', rest),
                [first, rest @ ..] => (*first, rest),
            };
            self.put(character.into())?;
        }
    }
}

/// A number is a pattern of bits here, so `li $2 200` loads -56.
fn instruction(tokens: &mut Tokens) -> Outcome<Inst> {
    let is_basic = |op: &Op| matches!(op.row().meaning, Meaning::Opcode(_));
    let op = tokens.take(|mnemonic| Op::named(&mnemonic.to_ascii_lowercase()).filter(is_basic));
    let mut inst = Inst::new(op.ok_or_else(|| tokens.expected("a basic instruction"))?, []);
    for (index, slot) in inst.op.row().slots.iter().enumerate() {
        inst.operands[index] = match slot {
            Slot::Written | Slot::Read | Slot::ReadOrNumber => Operand::Reg(tokens.any_register()?),
            Slot::Value | Slot::Byte | Slot::Target => Operand::Number(tokens.number(ANY_BYTE)? as i16),
            Slot::Address => {
                inst.operands[2] = Operand::Reg(tokens.any_register()?);
                Operand::Number(match tokens.peek() {
                    Some([b'0', b'x' | b'X' | b'b' | b'B', ..]) => tokens.number(0..=15)? as i16,
                    Some(_) => tokens.number(-8..=7)? as i16,
                    None => 0,
                })
            }
        };
    }
    Ok(inst)
}
