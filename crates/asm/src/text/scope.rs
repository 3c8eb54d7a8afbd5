//! The symbols of assembly text, and the values of expressions over them.
//!
//! One evaluator serves before and after layout. It is told where each label lies as an offset in some *region*, and
//! the difference of two labels is a number if their regions are the same. Before layout a region is a stretch of code
//! between two gaps; afterwards it is a section.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::hash::BuildHasher;

use base::Span;
use hashbrown::HashTable;
use link::elf;
use link::model::{Binding, Place, Symbol};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Outcome;
use super::expression::{Operator, Value};
use super::literals::Literal;
use super::parser::show;
use crate::builder::Builder;
use crate::code::Position;
use crate::{Anchor, AnchorKind, Reg};

/// How many operations and definitions one value may rest on. Definitions in a circle also end here.
const LONGEST_EVALUATION: u32 = 2000;
const ENDLESS: &str = "this value is defined in terms of itself, or through more than 2000 steps";

#[derive(Clone, Copy, Default)]
pub(super) enum Definition {
    /// Whatever the object says: undefined, common, or placed by the compiler.
    #[default]
    Given,
    Label(u32, Position),
    Equate(Value),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Region {
    /// A stream, and a count of the gaps before.
    Stretch(u32, u32),
    Section(u32),
}

/// A symbol, and where it lies if it is defined.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub symbol: u32,
    pub location: Option<(Region, i64)>,
}

/// `plus - minus + offset`.
#[derive(Clone, Copy, Default)]
pub(super) struct Resolved {
    pub plus: Option<Term>,
    pub minus: Option<Term>,
    pub offset: i64,
}

pub(super) type Locate<'l> = &'l dyn Fn(u32, Position) -> (Region, i64);

pub(super) fn before_layout(stream: u32, position: Position) -> (Region, i64) {
    (Region::Stretch(stream, position.gaps), position.offset.into())
}

impl Resolved {
    pub fn as_number(&self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.offset)
    }

    fn negated(self) -> Resolved {
        Resolved { plus: self.minus, minus: self.plus, offset: self.offset.wrapping_neg() }
    }

    fn plus(self, other: Resolved) -> Option<Resolved> {
        let (mut pluses, mut minuses) = ([self.plus, other.plus], [self.minus, other.minus]);
        let mut offset = self.offset.wrapping_add(other.offset);
        for (plus, minus) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let Some((to, from)) = pluses[plus].zip(minuses[minus]) else { continue };
            match to.location.zip(from.location) {
                Some((to, from)) if to.0 == from.0 => offset = offset.wrapping_add(to.1.wrapping_sub(from.1)),
                _ if to.symbol == from.symbol => {}
                _ => continue,
            }
            (pluses[plus], minuses[minus]) = (None, None);
        }
        let single = |[first, second]: [Option<Term>; 2]| first.zip(second).is_none().then_some(first.or(second));
        Some(Resolved { plus: single(pluses)?, minus: single(minuses)?, offset })
    }
}

pub(super) struct Scope<'a> {
    pub builder: &'a mut Builder,
    /// The stream and position that `.` means.
    pub here: (u32, Position),
    /// That stream's section.
    pub section: u32,
    /// The statement being read, and what it should be warned of.
    pub span: Span,
    pub warnings: Vec<String>,
    /// By symbol; it may be shorter than the object's list.
    pub definitions: Vec<(Definition, Span)>,
    /// Each `.size`, with its symbol.
    pub sizes: Vec<(u32, Value, Span)>,
    /// Each `.symver`: a symbol and its versioned name.
    pub versions: Vec<(u32, Vec<u8>)>,
    /// The symbols that `.local` has named.
    pub locals: FxHashSet<u32>,
    /// By stream, the words that wait for a literal pool.
    pub literals: BTreeMap<u32, Vec<Literal>>,
    /// The names that the source has given to registers, in lower case.
    pub registers: FxHashMap<Vec<u8>, Reg>,
    names: HashTable<(u32, u64)>,
    operations: Vec<(Operator, Value, Value)>,
    /// For each numbered label, its last definition and its next.
    numbered: FxHashMap<Vec<u8>, [Option<u32>; 2]>,
}

impl<'a> Scope<'a> {
    pub fn new(builder: &'a mut Builder) -> Self {
        let mut names = HashTable::with_capacity(builder.object.symbols.len());
        let named =
            builder.object.symbols.iter().enumerate().filter(|(_, it)| it.name != 0 && it.kind != elf::STT_FILE);
        for (index, symbol) in named {
            let hash = FxBuildHasher.hash_one(builder.object.name(symbol));
            names.insert_unique(hash, (index as u32, hash), |entry| entry.1);
        }
        let (here, span, warnings, definitions, sizes, versions, locals, operations, numbered) = Default::default();
        let (literals, registers) = Default::default();
        Scope {
            builder,
            literals,
            registers,
            here,
            section: 0,
            span,
            warnings,
            definitions,
            sizes,
            versions,
            locals,
            names,
            operations,
            numbered,
        }
    }

    /// How many symbols and pending operations there are.
    pub fn size(&self) -> usize {
        self.builder.object.symbols.len() + self.operations.len()
    }

    pub fn symbol(&mut self, symbol: u32) -> &mut Symbol {
        &mut self.builder.object.symbols[symbol as usize]
    }

    pub fn describe(&self, symbol: u32) -> String {
        let object = &self.builder.object;
        match object.name(&object.symbols[symbol as usize]) {
            [] => "this place".into(),
            name => format!("'{}'", show(name)),
        }
    }

    pub fn find(&self, name: &[u8]) -> Option<u32> {
        let (object, hash) = (&self.builder.object, FxBuildHasher.hash_one(name));
        let entry = self.names.find(hash, |it| it.1 == hash && object.name(&object.symbols[it.0 as usize]) == name);
        entry.map(|entry| entry.0)
    }

    /// The symbol of this name, which is made if it is new.
    pub fn intern(&mut self, name: &[u8]) -> u32 {
        self.find(name).unwrap_or_else(|| {
            let binding = if name.starts_with(b".L") { Binding::Temporary } else { Binding::Local };
            let (symbol, hash) = (self.add_unlisted(name, binding), FxBuildHasher.hash_one(name));
            self.names.insert_unique(hash, (symbol, hash), |entry| entry.1);
            symbol
        })
    }

    fn add_unlisted(&mut self, name: &[u8], binding: Binding) -> u32 {
        let name = if name.is_empty() { 0 } else { self.builder.object.add_name(name) };
        self.builder.object.add_symbol(Symbol { name, binding, ..Symbol::default() })
    }

    pub fn add_temporary(&mut self) -> u32 {
        self.add_unlisted(b"", Binding::Temporary)
    }

    pub fn definition(&self, symbol: u32) -> Definition {
        self.definitions.get(symbol as usize).map_or(Definition::Given, |entry| entry.0)
    }

    pub fn is_defined(&self, symbol: u32) -> bool {
        !matches!(self.definition(symbol), Definition::Given)
            || self.builder.object.symbols[symbol as usize].place != Place::Undefined
    }

    pub fn check_undefined(&self, symbol: u32) -> Outcome {
        if self.is_defined(symbol) { Err(format!("{} is already defined", self.describe(symbol))) } else { Ok(()) }
    }

    pub fn define(&mut self, symbol: u32, definition: Definition) {
        if self.definitions.len() <= symbol as usize {
            self.definitions.resize(symbol as usize + 1, Default::default());
        }
        self.definitions[symbol as usize] = (definition, self.span);
    }

    pub fn define_here(&mut self, symbol: u32) -> Outcome {
        self.check_undefined(symbol)?;
        self.define(symbol, Definition::Label(self.here.0, self.here.1));
        Ok(())
    }

    pub fn label_here(&mut self) -> u32 {
        let symbol = self.add_temporary();
        self.define(symbol, Definition::Label(self.here.0, self.here.1));
        symbol
    }

    pub fn define_label(&mut self, name: &[u8]) -> Outcome {
        let symbol = if name.iter().all(u8::is_ascii_digit) {
            let symbol = self.numbered_label(name, true)?;
            self.numbered.insert(name.to_vec(), [Some(symbol), None]);
            symbol
        } else {
            self.intern(name)
        };
        self.define_here(symbol)
    }

    /// The symbol that `1b` or `1f` means.
    pub fn numbered_label(&mut self, digits: &[u8], forward: bool) -> Outcome<u32> {
        match self.numbered.get(digits).and_then(|known| known[usize::from(forward)]) {
            Some(symbol) => Ok(symbol),
            None if forward => {
                let symbol = self.add_unlisted(&[digits, b"f"].concat(), Binding::Temporary);
                Ok(*self.numbered.entry(digits.to_vec()).or_default()[1].insert(symbol))
            }
            None => Err(format!("there is no label '{}:' before this point", show(digits))),
        }
    }

    /// `name = value`. A name may be set again; what was read before keeps the old value.
    pub fn equate(&mut self, name: &[u8], value: Value) -> Outcome {
        if value.modifier.is_some() {
            return Err("a symbol cannot stand for a value with an '@' suffix".into());
        }
        let mut symbol = self.intern(name);
        if let Definition::Equate(earlier) = self.definition(symbol) {
            // Uses of a number took its value at once, so only those before the first definition get the last.
            if self.builder.facts.dialect.is_some() && earlier.as_number().is_some() {
                self.define(symbol, Definition::Equate(value));
                return Ok(());
            }
            let (old, hash) = (*self.symbol(symbol), FxBuildHasher.hash_one(name));
            self.symbol(symbol).binding = Binding::Temporary;
            let entry = self.names.find_mut(hash, |entry| entry.0 == symbol).expect("interned above");
            symbol = self.builder.object.add_symbol(old);
            entry.0 = symbol;
        }
        self.check_undefined(symbol)?;
        self.define(symbol, Definition::Equate(value));
        Ok(())
    }

    pub fn value_of(&mut self, name: &[u8]) -> Value {
        let symbol = self.intern(name);
        match self.definition(symbol) {
            Definition::Equate(value) if value.as_number().is_some() => value,
            _ => Value::symbol(symbol),
        }
    }

    fn pending(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        self.operations.push((operator, left, right));
        let anchor = Anchor::pending(self.operations.len() as u32 - 1);
        Value { anchor, offset: 0, modifier: left.modifier.or(right.modifier) }
    }

    pub fn folded(&mut self, value: Value) -> Value {
        if value.offset == 0 && value.anchor.is_some() {
            value
        } else {
            self.pending(Operator::Add, value, Value::number(0))
        }
    }

    /// Applies an operator now if that is possible, or else leaves it pending.
    #[inline]
    pub fn combine(&mut self, operator: Operator, left: Value, right: Value) -> Outcome<Value> {
        Ok(match (operator, left.as_number(), right.as_number()) {
            (_, Some(_), Some(_)) | (Operator::Add | Operator::Subtract, _, Some(_)) => {
                Value { offset: operator.apply(left.offset, right.offset)?, ..left }
            }
            (Operator::Add, Some(_), _) => Value { offset: operator.apply(left.offset, right.offset)?, ..right },
            _ => {
                let pending = self.pending(operator, left, right);
                let known = match self.evaluate(pending, &before_layout) {
                    Err(fault) if fault == ENDLESS => return Err(fault),
                    outcome => outcome.ok().and_then(|resolved| resolved.as_number()),
                };
                known.filter(|_| pending.modifier.is_none()).map_or(pending, Value::number)
            }
        })
    }

    pub fn evaluate(&self, value: Value, locate: Locate) -> Outcome<Resolved> {
        Evaluation { scope: self, locate, steps: Cell::new(0) }.value(value)
    }
}

struct Evaluation<'e> {
    scope: &'e Scope<'e>,
    locate: Locate<'e>,
    steps: Cell<u32>,
}

impl Evaluation<'_> {
    fn value(&self, value: Value) -> Outcome<Resolved> {
        if self.steps.replace(self.steps.get() + 1) > LONGEST_EVALUATION {
            return Err(ENDLESS.into());
        }
        let anchor = match value.anchor.kind() {
            AnchorKind::Symbol(symbol) => self.symbol(symbol.as_u32())?,
            AnchorKind::Pending(index) => self.operation(self.scope.operations[index as usize])?,
            AnchorKind::None | AnchorKind::Label(_) => Resolved::default(),
        };
        Ok(Resolved { offset: anchor.offset.wrapping_add(value.offset), ..anchor })
    }

    fn symbol(&self, symbol: u32) -> Outcome<Resolved> {
        let given = &self.scope.builder.object.symbols[symbol as usize];
        let location = match (self.scope.definition(symbol), given.place) {
            (Definition::Label(stream, position), _) => Some((self.locate)(stream, position)),
            (Definition::Equate(value), _) => match self.value(value)? {
                // Another name for a place stays a symbol of its own, with its own binding.
                Resolved { plus: Some(Term { location: Some((region, start)), .. }), minus: None, offset } => {
                    Some((region, start.wrapping_add(offset)))
                }
                resolved => return Ok(resolved),
            },
            (Definition::Given, Place::Section(section)) => Some((Region::Section(section), given.value as i64)),
            (Definition::Given, _) => None,
        };
        Ok(Resolved { plus: Some(Term { symbol, location }), ..Resolved::default() })
    }

    fn operation(&self, (operator, left, right): (Operator, Value, Value)) -> Outcome<Resolved> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        let number = |left, right| operator.apply(left, right).map(|offset| Resolved { offset, ..Resolved::default() });
        let resolved = match (operator, left.as_number().zip(right.as_number())) {
            (_, Some((left, right))) => Some(number(left, right)?),
            (Operator::Add, _) => left.plus(right),
            (Operator::Subtract, _) => left.plus(right.negated()),
            (Operator::Compare(_), _) => {
                left.plus(right.negated()).and_then(|it| it.as_number()).map(|it| number(it, 0)).transpose()?
            }
            _ => None,
        };
        resolved.ok_or_else(|| {
            let term = [left.plus, left.minus, right.plus, right.minus].into_iter().flatten().next();
            let symbol = self.scope.describe(term.expect("not both are numbers").symbol);
            format!("this arithmetic needs a number, but the address of {symbol} is not known until the link")
        })
    }
}
