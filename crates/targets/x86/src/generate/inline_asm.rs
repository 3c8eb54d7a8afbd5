//! The constraint letters and operand modifiers of `asm` statements.

use std::cell::Cell;

use asm::{Anchor, Piece, Reg};
use codegen::{Class, Constraint};

use crate::inst::*;
use crate::spelling::{SIZE_WORDS, write_register};
use crate::{Syntax, X86};

pub fn constraint(letter: char) -> Option<Constraint> {
    Some(match letter {
        'a' => Constraint::Fixed(RAX),
        'b' => Constraint::Fixed(RBX),
        'c' => Constraint::Fixed(RCX),
        'd' => Constraint::Fixed(RDX),
        'S' => Constraint::Fixed(RSI),
        'D' => Constraint::Fixed(RDI),
        'q' | 'l' => Constraint::Class(Class::Int),
        'x' | 'v' => Constraint::Class(Class::Float),
        'I' => Constraint::Number(0..=31),
        'J' => Constraint::Number(0..=63),
        'K' => Constraint::Number(-128..=127),
        'M' => Constraint::Number(0..=3),
        'N' => Constraint::Number(0..=255),
        'O' => Constraint::Number(0..=127),
        'e' => Constraint::Number(i32::MIN.into()..=i32::MAX.into()),
        'Z' => Constraint::Number(0..=u32::MAX.into()),
        _ => return None,
    })
}

pub fn register_named(name: &str) -> Option<Reg> {
    match name.strip_prefix("st(").and_then(|rest| rest.strip_suffix(')')) {
        Some(depth) => depth.parse().ok().filter(|&depth| depth < 8).map(st),
        None => crate::spelling::register_named(name.as_bytes()).map(|(reg, _)| reg),
    }
}

pub fn write_operand(carrier: &Inst, modifier: Option<char>, target: X86, out: &mut Vec<Piece>) {
    let is_intel = target.syntax == Syntax::Intel;
    let size = match modifier {
        Some('b' | 'h') => Size::Byte,
        Some('w') => Size::Word,
        Some('k') => Size::Dword,
        Some('q' | 'a') => target.mode.pointer(),
        _ => carrier.size,
    };
    let mut text = String::new();
    let address = match carrier.operands[0].reg() {
        _ if modifier == Some('z') => {
            text.extend("bwlq".chars().nth(size as usize).filter(|_| !is_intel));
            None
        }
        Some(reg) if modifier == Some('a') => Some(Mem::at(reg, 0)),
        Some(reg) => {
            text.extend((!is_intel && modifier != Some('V')).then_some('%'));
            write_register(if modifier == Some('h') && reg <= RBX { high_byte(reg) } else { reg }, size, &mut text);
            None
        }
        None if carrier.operands[0] == Operand::MEM => {
            if is_intel && modifier != Some('a') {
                text.extend([SIZE_WORDS[size as usize], " PTR "]);
            }
            Some(carrier.mem)
        }
        None => {
            let Imm { value, anchor, .. } = carrier.imm;
            let is_bare = is_intel || matches!(modifier, Some('a' | 'c' | 'n' | 'p' | 'P'));
            out.extend((!is_bare).then(|| Piece::Text("$".into())));
            return out.extend(Piece::sum(anchor, if modifier == Some('n') { value.wrapping_neg() } else { value }));
        }
    };
    if let Some(address) = address {
        // The symbol's name is not known on this thread, so the text is cut where it goes.
        let cut = Cell::new(None::<(Anchor, usize)>);
        target.write_address(&address, &|anchor, text| cut.set(Some((anchor, text.len()))), &mut text);
        if let Some((anchor, position)) = cut.get() {
            out.extend([Piece::Text(text.drain(..position).collect()), Piece::Name(anchor)]);
        }
    }
    out.push(Piece::Text(text));
}
