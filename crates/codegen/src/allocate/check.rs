//! Checks an allocation by following each value from register to register.
//!
//! A forward data-flow analysis knows, at each point, which of the original registers' values each place holds.
//! Every operand must find its own value in the place that it was given.

use std::collections::BTreeSet;

use asm::{Reg, Role};
use smallvec::SmallVec;

use super::assign::{Move, Point};
use super::ranges::Ranges;
use crate::machine::{Machine, virtual_index, virtual_reg, visit_registers};
use crate::{FrameSlot, Operation, Target, Units};

pub struct Operands {
    is_copy: bool,
    registers: SmallVec<[(Reg, Role); 4]>,
}

pub fn operands<T: Target>(machine: &mut Machine<T::Inst>) -> Vec<Operands> {
    let asms = &mut machine.asms;
    let describe = |node: &mut crate::Node<T::Inst>| {
        let mut registers = SmallVec::new();
        visit_registers::<T>(&mut node.operation, asms, |reg, role| registers.push((*reg, role)));
        Operands { is_copy: matches!(node.operation, Operation::Copy { .. }), registers }
    };
    machine.nodes.iter_mut().map(describe).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Register(Reg),
    Slot(FrameSlot),
    /// Where a constant is when it is in no register.
    Nowhere(Reg),
}

#[derive(Clone, Default, PartialEq)]
struct Contents(BTreeSet<(Place, Reg)>);

impl Contents {
    fn at(&self, place: Place) -> Vec<Reg> {
        match place {
            Place::Nowhere(constant) => vec![constant],
            _ => self.0.range((place, Reg(0))..=(place, Reg::NONE)).map(|&(_, value)| value).collect(),
        }
    }

    fn set(&mut self, place: Place, values: Vec<Reg>) {
        self.at(place).into_iter().for_each(|old| _ = self.0.remove(&(place, old)));
        self.0.extend(values.into_iter().map(|value| (place, value)));
    }

    fn forget(&mut self, value: Reg) {
        self.0.retain(|&(_, other)| other != value);
    }

    /// Each of these physical registers now holds a value of its own.
    fn renew<T: Target>(&mut self, units: Units) {
        for &reg in T::REGISTERS.banks.into_iter().flatten().filter(|&&reg| T::REGISTERS.units_of(reg) & units != 0) {
            self.forget(reg);
            self.set(Place::Register(reg), vec![reg]);
        }
    }
}

struct Checker<'a, T: Target> {
    machine: &'a Machine<T::Inst>,
    original: &'a [Operands],
    allocated: Vec<Operands>,
    moves: &'a [Move],
}

pub fn run<T: Target>(machine: &mut Machine<T::Inst>, ranges: &Ranges, original: &[Operands], moves: &[Move]) {
    let allocated = operands::<T>(machine);
    let checker = Checker::<T> { machine, original, allocated, moves };
    let mut at_end: Vec<Option<Contents>> = vec![None; ranges.stretches.len()];
    let mut changed = true;
    // Contents only shrink from one round to the next, so a fault found in any round is real.
    while std::mem::take(&mut changed) {
        for (to, stretch) in ranges.stretches.iter().enumerate().rev() {
            let edges = ranges.edges_into(stretch);
            let arriving = edges.iter().filter_map(|edge| {
                let mut contents = at_end[edge.from as usize].clone()?;
                checker.apply_moves(&mut contents, Point::Edge { from: edge.from, to: to as u32 });
                Some(contents)
            });
            let mut contents = match arriving.reduce(|all, other| Contents(&all.0 & &other.0)) {
                Some(contents) => contents,
                None if edges.is_empty() => Contents::default(),
                None => continue,
            };
            if edges.is_empty() {
                contents.renew::<T>(!0);
            }
            (stretch.slots.start / 2..stretch.slots.end / 2).for_each(|node| checker.step(&mut contents, node));
            contents.0.retain(|&(_, value)| {
                virtual_index(value).is_some_and(|number| checker.machine.virtuals[number].crosses_blocks)
            });
            changed |= at_end[to].replace(contents.clone()) != Some(contents);
        }
    }
}

impl<T: Target> Checker<'_, T> {
    fn place(&self, reg: Reg) -> Place {
        match virtual_index(reg).map(|number| self.machine.virtuals[number].spill) {
            None => Place::Register(reg),
            Some(Some(slot)) => Place::Slot(slot),
            Some(None) => Place::Nowhere(reg),
        }
    }

    fn apply_moves(&self, contents: &mut Contents, point: Point) {
        let first = self.moves.partition_point(|it| it.point < point);
        for due in self.moves[first..].iter().take_while(|it| it.point == point) {
            let place = |reg: Reg| self.place(if reg.is_some() { reg } else { virtual_reg(due.number as usize) });
            contents.set(place(due.to), contents.at(place(due.from)));
        }
    }

    fn step(&self, contents: &mut Contents, node: u32) {
        [false, true].into_iter().for_each(|is_leaving| self.apply_moves(contents, Point::Before { node, is_leaving }));
        let (original, allocated) = (&self.original[node as usize], &self.allocated[node as usize]);
        if let (&[(from, _), (to, _)], true) = (&original.registers[..], allocated.registers.is_empty()) {
            // The copy was coalesced away.
            contents.forget(to);
            let aliases: Vec<_> =
                contents.0.iter().filter(|&&(_, value)| value == from).map(|&(place, _)| (place, to)).collect();
            return contents.0.extend(aliases);
        }
        let is_tracked = |value: Reg| !value.is_physical() || T::REGISTERS.units_of(value) != 0;
        let pairs = original.registers.iter().zip(&allocated.registers).filter(|((value, _), _)| is_tracked(*value));
        let pairs = pairs.map(|(&(value, role), &(reg, _))| (value, role, self.place(reg)));
        let effects = self.machine.effects[self.machine.nodes[node as usize].effects as usize];
        let implicit =
            T::REGISTERS.banks.into_iter().flatten().filter(|&&reg| T::REGISTERS.units_of(reg) & effects.reads != 0);
        let explicit = pairs.clone().filter(|(_, role, _)| matches!(role, Role::Use | Role::UseDef));
        let mut copied = Vec::new();
        for (value, _, place) in implicit.map(|&reg| (reg, Role::Use, Place::Register(reg))).chain(explicit) {
            copied = contents.at(place);
            let is_frame = value == T::REGISTERS.frame_pointer && self.machine.slots.needs_frame_pointer;
            let operation = &self.machine.nodes[node as usize].operation;
            assert!(
                is_frame || copied.contains(&value),
                "{place:?} does not hold {value:?} at node {node}, {operation:?}"
            );
        }
        contents.renew::<T>(effects.writes);
        for (value, _, place) in pairs.filter(|(_, role, _)| *role != Role::Use) {
            contents.forget(value);
            let mut values = if original.is_copy { copied.clone() } else { Vec::new() };
            values.push(value);
            contents.set(place, values);
        }
    }
}
