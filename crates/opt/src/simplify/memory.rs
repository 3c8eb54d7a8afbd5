//! Loads whose value is already at hand, and stores that change nothing.
//!
//! Each access is remembered under its address. A later one that it dominates looks back along every path between
//! them for something that may write there, and gives up after a fixed number of steps.

use base::symbol::{Data, Linkage, SymbolKind};
use cranelift_entity::EntityRef;
use ir::{AliasClass, BinaryOp, Block, Function, Inst, Reach, Ty, UnaryOp, Value};
use rustc_hash::FxHashMap;

use super::Simplifier;
use crate::alias::{Location, Object};

/// How many instructions one search may pass, by level of optimisation.
const STEPS: [u32; 2] = [40, 250];

#[derive(Clone, Copy)]
struct Remembered {
    inst: Value,
    /// The one before under the same address, counted from 1.
    previous: u32,
}

pub struct Accesses {
    latest: FxHashMap<(Value, i32), u32>,
    all: Vec<Remembered>,
    /// By block: the search that last came here.
    visited: Vec<u32>,
    search: u32,
    work: Vec<Block>,
}

impl Accesses {
    pub fn new(function: &Function) -> Accesses {
        let latest = FxHashMap::with_capacity_and_hasher(function.value_count() / 8, Default::default());
        Accesses { latest, all: Vec::new(), visited: vec![0; function.blocks.len()], search: 0, work: Vec::new() }
    }
}

impl Simplifier<'_> {
    /// Moves the constant part of an access's address into its offset.
    #[inline]
    fn normalise(&mut self, value: Value) -> (Value, i32) {
        let (Inst::Load { address, offset, .. } | Inst::Store { address, offset, .. }) = self.function[value] else {
            unreachable!("only accesses have offsets")
        };
        let (base, step) = match self.function[address] {
            Inst::Global { symbol, reach, offset: step } if step != 0 => (self.function.global(symbol, reach, 0), step),
            Inst::Binary(BinaryOp::Offset, _, base, step) if let Some(step) = self.function.as_int(step) => {
                (base, step)
            }
            _ => return (address, offset),
        };
        let total = step.saturating_add(offset.into());
        if !(-(1 << 28)..1 << 28).contains(&total) {
            return (address, offset);
        }
        if let Inst::Load { address, offset, .. } | Inst::Store { address, offset, .. } = &mut self.function[value] {
            (*address, *offset) = (base, total as i32);
        }
        (base, total as i32)
    }

    pub(super) fn load(&mut self, value: Value) -> Option<Value> {
        let (key, ty) = (self.normalise(value), self.function.ty(value));
        if self.function[value].has_effect() {
            return None;
        }
        if let Inst::Global { symbol, offset, .. } = self.function[key.0]
            && let Some(data) = self.context.unit.constant(symbol)
            && let Some(constant) = self.read(data, offset.wrapping_add(key.1.into()), ty)
        {
            return Some(constant);
        }
        let known = self.recall(key, value).and_then(|known| self.reinterpret(known, ty));
        if known.is_none() {
            self.remember(key, value);
        }
        known
    }

    pub(super) fn store(&mut self, value: Value) -> Option<Value> {
        let key = self.normalise(value);
        let Inst::Store { value: stored, access, .. } = self.function[value] else { return None };
        if access.is_plain() {
            let was_loaded =
                matches!(self.function[stored], Inst::Load { address, offset, .. } if (address, offset) == key);
            if self.function[stored] == Inst::Undefined || was_loaded && self.recall(key, value) == Some(stored) {
                self.function.unlink(value);
            } else {
                self.remember(key, value);
            }
        }
        None
    }

    fn remember(&mut self, key: (Value, i32), inst: Value) {
        let previous = self.accesses.latest.insert(key, self.accesses.all.len() as u32 + 1).unwrap_or(0);
        self.accesses.all.push(Remembered { inst, previous });
    }

    /// What is known to be at the address of `access` just before it.
    fn recall(&mut self, key: (Value, i32), access: Value) -> Option<Value> {
        let latest = self.accesses.latest.get_mut(&key)?;
        let dominates = |inst| {
            self.function.block_of(inst).is_some_and(|home| self.context.graph.dominators.dominates(home, self.block))
        };
        // The walk has left the blocks of the others for good.
        let earlier = loop {
            let Remembered { inst, previous } = *self.accesses.all.get((*latest as usize).wrapping_sub(1))?;
            if dominates(inst) {
                break inst;
            }
            *latest = previous;
        };
        let mut location = Location::of(self.function, access)?;
        let (contents, class) = match self.function[earlier] {
            Inst::Store { value, access, .. } => (value, access.class()),
            Inst::Load { access, .. } => (earlier, access.class()),
            _ => return None,
        };
        if matches!(self.function[access], Inst::Store { .. }) && class != location.class && class != AliasClass::ANY {
            // The store changes the type that the memory has.
            return None;
        }
        location.class = location.class.merged(class);
        let is_constant =
            matches!(location.object, Object::Global(symbol) if self.context.unit.constant(symbol).is_some());
        (is_constant || class == AliasClass::FINAL || self.is_unchanged(earlier, access, &location)).then_some(contents)
    }

    fn is_unchanged(&mut self, earlier: Value, later: Value, location: &Location) -> bool {
        let (function, accesses) = (&*self.function, &mut self.accesses);
        let mut steps = STEPS[usize::from(self.context.options.level > 1)];
        let (mut block, mut next) = (self.block, function.previous(later));
        accesses.search += 1;
        accesses.work.clear();
        loop {
            while let Some(value) = next.filter(|&value| value != earlier) {
                steps -= 1;
                if steps == 0 || function[value].has_effect() && self.aliases.may_write(function, value, location) {
                    return false;
                }
                next = function.previous(value);
            }
            if next.is_none() {
                let predecessors = self.context.graph.cfg.predecessors(block);
                if predecessors.len() > steps as usize {
                    return false;
                }
                let is_new = |from: &&Block| {
                    std::mem::replace(&mut accesses.visited[from.index()], accesses.search) != accesses.search
                };
                accesses.work.extend(predecessors.iter().filter(|from| self.entries[from.index()] > 0).filter(is_new));
            }
            let Some(from) = accesses.work.pop() else { return true };
            (block, next) = (from, function.last(from));
        }
    }

    /// The start of `contents` as a value of type `ty`.
    fn reinterpret(&mut self, contents: Value, ty: Ty) -> Option<Value> {
        match self.function.ty(contents) {
            from if from == ty => Some(contents),
            from if from.bytes() == ty.bytes() && ty.bytes() <= 8 => Some(self.unary(UnaryOp::Bitcast, ty, contents)),
            from if from.is_int() && ty < from && !self.context.options.big_endian => {
                Some(self.unary(UnaryOp::Truncate, ty, contents))
            }
            _ => None,
        }
    }

    /// Part of a constant variable.
    fn read(&mut self, data: &Data, offset: i64, ty: Ty) -> Option<Value> {
        let (start, size) = (u64::try_from(offset).ok()?, u64::from(ty.bytes()));
        let first = data.addresses.partition_point(|address| address.offset + u64::from(address.size) <= start);
        if let Some(address) = data.addresses.get(first).filter(|address| address.offset < start + size) {
            let info = &self.context.unit.globals.symbols[address.symbol];
            let reach = match (info.linkage, info.kind) {
                (Linkage::Weak, _) => Reach::Weak,
                (_, SymbolKind::Function | SymbolKind::Indirect)
                    if info.linkage != Linkage::Internal || info.kind == SymbolKind::Indirect =>
                {
                    Reach::Function
                }
                (Linkage::Private | Linkage::Internal, _) => Reach::Local,
                _ => Reach::Data,
            };
            let is_whole = (address.offset, address.minus, ty) == (start, None, self.function.pointer)
                && u64::from(address.size) == size;
            return is_whole.then(|| self.function.global(address.symbol, reach, address.addend));
        }
        let mut bytes = [0; 16];
        for (byte, at) in bytes.iter_mut().zip(start..start + size) {
            *byte = byte_at(data, at)?;
        }
        if self.context.options.big_endian {
            bytes[..size as usize].reverse();
        }
        Some(self.function.constant(ty, u128::from_le_bytes(bytes)))
    }

    /// A block copy or fill of a few bytes becomes one store.
    pub(super) fn transfer(&mut self, value: Value) -> Option<Value> {
        let inst = self.function[value];
        let (Inst::Copy { to, size, how, .. } | Inst::Fill { to, size, how, .. }) = inst else { return None };
        let size = self.function.as_int(size).filter(|_| !how.volatile)?;
        if size != 0 {
            let ty = Ty::int(
                u32::try_from(size)
                    .ok()
                    .filter(|&size| size.is_power_of_two() && size <= self.function.pointer.bytes())?,
            );
            let contents = match inst {
                Inst::Fill { byte, .. } => {
                    let byte = self.resize(byte, ty, UnaryOp::ZeroExtend);
                    self.binary_int(BinaryOp::Mul, ir::Wrap::Around, byte, i64::from_ne_bytes([1; 8]))
                }
                Inst::Copy { from, .. } => {
                    let load = self.function.before(self.at).load(ty, from, 0, how.access_at(0));
                    self.load(load).inspect(|_| self.function.unlink(load)).unwrap_or(load)
                }
                _ => return None,
            };
            let store = self.function.before(self.at).store(to, 0, contents, how.access_at(0));
            self.store(store);
        }
        self.function.unlink(value);
        None
    }
}

/// A byte of a variable that holds no address there.
pub fn byte_at(data: &Data, offset: u64) -> Option<u8> {
    let run = data.runs[..data.runs.partition_point(|run| run.offset <= offset)].last();
    (offset < data.size)
        .then(|| run.and_then(|run| run.bytes.get((offset - run.offset) as usize).copied()).unwrap_or(0))
}
