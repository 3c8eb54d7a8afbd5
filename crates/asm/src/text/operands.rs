//! What the operands of 32-bit machines have in common.

use link::fixup::{Field, Range};

use super::{Outcome, Parser, Value};
use crate::{Anchor, Reg};

impl Parser<'_, '_, '_> {
    /// An expression, as an anchor and 32 bits.
    pub fn word_value(&mut self) -> Outcome<(Anchor, i32)> {
        let value = self.expression()?;
        self.to_word(value)
    }

    pub fn to_word(&mut self, value: Value) -> Outcome<(Anchor, i32)> {
        let Value { anchor, offset, modifier } = self.narrowed(value);
        match modifier {
            Some(_) => Err("this operand cannot have a relocation suffix".into()),
            None if const { Field::whole(4, Range::Either) }.fits(offset) => Ok((anchor, offset as i32)),
            None => Err(format!("the value {offset} does not fit in 32 bits")),
        }
    }

    /// An address that an instruction counts its distance to. Even a plain number gets an anchor.
    pub fn place(&mut self) -> Outcome<(Anchor, i32)> {
        let value = self.expression()?;
        let modifier = |index: &u8| self.scope.builder.facts.modifiers.split(' ').nth((*index).into()) != Some("plt");
        let value = Value { modifier: value.modifier.filter(modifier), ..value };
        let value = if value.anchor.is_some() { value } else { self.folded(value) };
        self.to_word(value)
    }

    /// Gives a register another name, or takes the name away.
    pub fn name_register(&mut self, name: &[u8], reg: Option<Reg>) {
        match reg {
            Some(reg) => self.scope.registers.insert(name.to_ascii_lowercase(), reg),
            None => self.scope.registers.remove(&name.to_ascii_lowercase()),
        };
    }

    pub fn named_register(&self, name: &[u8]) -> Option<Reg> {
        let registers = &self.scope.registers;
        if registers.is_empty() { None } else { registers.get(&name.to_ascii_lowercase()).copied() }
    }
}
