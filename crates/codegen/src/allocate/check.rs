//! Checks an allocation by following each value from register to register.
//!
//! A forward data-flow analysis knows, at each point, which of the original registers' values each place holds.
//! Every operand must find its own value in the place that it was given.

use std::collections::BTreeSet;

use asm::{Reg, Role};
use smallvec::SmallVec;

use super::assign::{Move, Point};
use super::ranges::Ranges;
use crate::machine::{Effects, Machine, virtual_index, virtual_reg, visit_registers};
use crate::{FrameSlot, Node, Operation, Target, Units};

pub struct Operands {
    is_copy: bool,
    registers: SmallVec<[(Reg, Role); 4]>,
}

pub fn operands<T: Target>(machine: &mut Machine<T::Inst>) -> Vec<Operands> {
    let asms = &mut machine.asms;
    let describe = |node: &mut Node<T::Inst>| {
        let mut registers = SmallVec::new();
        visit_registers::<T>(&mut node.operation, asms, |reg, role| registers.push((*reg, role)));
        Operands { is_copy: matches!(node.operation, Operation::Copy { .. }), registers }
    };
    machine.nodes.iter_mut().map(describe).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Unit(u32),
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

    /// Each of these units now holds a value of its own, which is known by the unit's number.
    fn renew(&mut self, units: Units) {
        for unit in each_unit(units) {
            self.forget(Reg(unit));
            self.set(Place::Unit(unit), vec![Reg(unit)]);
        }
    }
}

fn each_unit(units: Units) -> impl Iterator<Item = u32> + Clone {
    (0..Units::BITS).filter(move |unit| units >> unit & 1 != 0)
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
                contents.renew(!0);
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
    fn places(&self, reg: Reg) -> Vec<Place> {
        match virtual_index(reg).map(|number| self.machine.virtuals[number].spill) {
            None => each_unit(T::REGISTERS.units_of(reg)).map(Place::Unit).collect(),
            Some(Some(slot)) => vec![Place::Slot(slot)],
            Some(None) => vec![Place::Nowhere(reg)],
        }
    }

    fn apply_moves(&self, contents: &mut Contents, point: Point) {
        let first = self.moves.partition_point(|it| it.point < point);
        for due in self.moves[first..].iter().take_while(|it| it.point == point) {
            let places = |reg: Reg| self.places(if reg.is_some() { reg } else { virtual_reg(due.number as usize) });
            let values = contents.at(places(due.from)[0]);
            places(due.to).into_iter().for_each(|place| contents.set(place, values.clone()));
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
        let Node { operation, effects, .. } = &self.machine.nodes[node as usize];
        let Effects { mut reads, mut writes } = self.machine.effects[*effects as usize];
        let operands =
            original.registers.iter().zip(&allocated.registers).map(|(&(value, role), &(reg, _))| (value, role, reg));
        let mut copied = Vec::new();
        for (value, role, reg) in operands.clone() {
            let is_read = matches!(role, Role::Use | Role::UseDef);
            reads |= if is_read { T::REGISTERS.units_of(value) } else { 0 };
            writes |= if role == Role::Use { 0 } else { T::REGISTERS.units_of(value) };
            for place in self.places(reg).into_iter().filter(|_| is_read) {
                copied = contents.at(place);
                assert!(
                    value.is_physical() || copied.contains(&value),
                    "{place:?} lacks {value:?} at node {node}, {operation:?}"
                );
            }
        }
        if self.machine.slots.needs_frame_pointer {
            reads &= !T::REGISTERS.units_of(T::REGISTERS.frame_pointer);
        }
        for unit in each_unit(reads) {
            assert!(
                contents.at(Place::Unit(unit)).contains(&Reg(unit)),
                "unit {unit} is lost at node {node}, {operation:?}"
            );
        }
        contents.renew(writes);
        for (value, _, reg) in operands.filter(|&(_, role, _)| role != Role::Use) {
            if !value.is_physical() {
                contents.forget(value);
            }
            for place in self.places(reg) {
                let mut values = if value.is_physical() { contents.at(place) } else { vec![value] };
                values.extend(copied.iter().filter(|_| original.is_copy));
                contents.set(place, values);
            }
        }
    }
}
