//! Gives registers to live ranges, the most deserving first.

use asm::{Reg, Role};
use ir::refill;

use super::ranges::{Ranges, Reference, SPARSE, Segment, length};
use super::record::Recorder;
use super::split::Splitter;
use crate::machine::{Machine, virtual_index, virtual_reg, visit_registers};
use crate::{Class, Operation, Target, Units};

/// Saving and restoring a preserved register, in loads, less what later ranges gain from its being there.
pub const FIRST_USE_COST: f32 = 1.0;

/// Where a move goes. Moves at the same point happen at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Point {
    /// Before a node. The moves that belong to the edge out of its block come after the others.
    Before { node: u32, is_leaving: bool },
    /// Between two stretches, in a block of their own.
    Edge { from: u32, to: u32 },
}

/// Part of a range passes from one place to another. [`Reg::NONE`] is its place in memory.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub point: Point,
    pub number: u32,
    pub from: Reg,
    pub to: Reg,
}

/// Which registers are taken in each slot.
#[derive(Default)]
pub struct Occupancy {
    pub busy: Vec<Units>,
    /// By class: how many more ranges may pass through a slot and still leave registers for the node's operands.
    room: [Vec<i8>; 2],
    /// Registers that some range would like, since it is copied to or from them.
    coveted: Vec<Units>,
    /// Preserved registers that nothing uses yet.
    pub unsaved: Units,
}

impl Occupancy {
    /// The registers that cannot hold a value of `class` throughout the segment.
    #[inline]
    pub fn taken(&self, class: Class, segment: Segment) -> Units {
        let room = self.room[class as usize][segment.slots()].iter().fold(i8::MAX, |least, &room| least.min(room));
        if room <= 0 { !0 } else { union(&self.busy[segment.slots()]) }
    }

    #[inline]
    pub fn take(&mut self, class: Class, segment: Segment, units: Units) {
        self.busy[segment.slots()].iter_mut().for_each(|busy| *busy |= units);
        self.change_room(class, segment, -1);
        self.unsaved &= !units;
    }

    #[inline]
    pub fn change_room(&mut self, class: Class, segment: Segment, change: i8) {
        self.room[class as usize][segment.slots()].iter_mut().for_each(|room| *room += change);
    }
}

#[inline]
fn union(sets: &[Units]) -> Units {
    sets.iter().fold(0, |all, &units| all | units)
}

#[derive(Default)]
pub struct Assigner {
    pub occupancy: Occupancy,
    pub moves: Vec<Move>,
    /// The ranges that are in memory somewhere.
    pub spilled: Vec<u32>,
    /// The sum of the frequencies of all slots before each.
    time: Vec<f64>,
    queue: Vec<u64>,
    splitter: Splitter,
}

/// What it saves, in loads, that a reference finds its value in a register.
#[inline]
pub fn benefit<I>(machine: &Machine<I>, ranges: &Ranges, number: usize, reference: Reference) -> f32 {
    let weight = match (reference.role, &machine.nodes[reference.node as usize].operation) {
        (Role::Use, _) if machine.virtuals[number].is_constant => 0.5,
        (_, Operation::Undefined(_)) => 0.0,
        _ if machine.virtuals[number].is_constant => 0.0,
        (_, Operation::Copy { .. }) => 0.7,
        (Role::UseDef, _) => 2.0,
        _ => 1.0,
    };
    weight * ranges.stretch_at(reference.node).frequency
}

/// The physical register on the other side, if the reference is in a copy.
#[inline]
pub fn partner<I>(machine: &Machine<I>, reference: Reference) -> Option<Reg> {
    let Operation::Copy { to, from, .. } = machine.nodes[reference.node as usize].operation else { return None };
    Some(if reference.role == Role::Use { to } else { from }).filter(|reg| reg.is_physical())
}

pub fn substitute<T: Target>(machine: &mut Machine<T::Inst>, node: u32, number: usize, physical: Reg) {
    let operation = &mut machine.nodes[node as usize].operation;
    visit_registers::<T>(operation, &mut machine.asms, |reg, _| {
        if *reg == virtual_reg(number) {
            *reg = physical;
        }
    });
}

impl Assigner {
    pub fn run<T: Target>(
        &mut self,
        machine: &mut Machine<T::Inst>,
        ranges: &Ranges,
        mut recorder: Option<&mut Recorder>,
    ) {
        self.moves.clear();
        self.spilled.clear();
        self.occupy_physical::<T>(machine, ranges);
        self.prioritise::<T>(machine, ranges);
        recorder.iter_mut().for_each(|recorder| recorder.start(machine, &self.occupancy));
        for index in 0..self.queue.len() {
            let number = self.queue[index] as u32 as usize;
            self.assign::<T>(machine, ranges, number);
            recorder.iter_mut().for_each(|recorder| recorder.note::<T>(machine, ranges, &self.occupancy, number));
        }
    }

    fn occupy_physical<T: Target>(&mut self, machine: &mut Machine<T::Inst>, ranges: &Ranges) {
        let (registers, slot_count) = (&T::REGISTERS, 2 * machine.nodes.len());
        let Occupancy { busy, room, coveted, unsaved } = &mut self.occupancy;
        let reserved = if machine.slots.needs_frame_pointer { registers.units_of(registers.frame_pointer) } else { 0 };
        let width = |class: usize| registers.units_of(registers.banks[class][0]).count_ones();
        let free =
            |busy: Units| [0, 1].map(|class| ((registers.bank_units[class] & !busy).count_ones() / width(class)) as i8);
        let all_free = free(reserved);
        refill(busy, slot_count, reserved);
        refill(coveted, slot_count, 0);
        room.iter_mut().zip(all_free).for_each(|(room, free)| refill(room, slot_count, free));
        *unsaved = if T::CONVENTION.has_windows() { 0 } else { registers.callee_saved };
        let mut live = 0;
        for (index, node) in machine.nodes.iter_mut().enumerate().rev() {
            let effects = machine.effects[node.effects as usize];
            let (mut reads, mut writes, mut early) = (effects.reads, effects.writes, 0);
            let mut needed = [[0; 2]; 2];
            visit_registers::<T>(&mut node.operation, &mut machine.asms, |reg, role| {
                let units = registers.units_of(*reg);
                reads |= if matches!(role, Role::Use | Role::UseDef) { units } else { 0 };
                writes |= if role == Role::Use { 0 } else { units };
                early |= if role == Role::EarlyDef { units } else { 0 };
                if let Some(number) = virtual_index(*reg) {
                    let class = machine.virtuals[number].class as usize;
                    needed[0][class] += i8::from(role != Role::Def);
                    needed[1][class] += i8::from(role != Role::Use);
                }
            });
            let in_memory = match &node.operation {
                Operation::Inst(inst) => i8::from(T::may_fold(inst)),
                Operation::Asm(_) => 0,
                _ => 1,
            };
            let after = live | writes;
            live = (live & !writes | reads) & !reserved;
            *unsaved &= !writes;
            for (slot, taken, needed) in [(2 * index, live | early, needed[0]), (2 * index + 1, after, needed[1])] {
                busy[slot] |= taken;
                let free = if taken == 0 { all_free } else { free(busy[slot]) };
                (0..2).for_each(|class| room[class][slot] = free[class] - (needed[class] - in_memory).max(0));
            }
            if 2 * index as u32 == ranges.stretch_at(index as u32).slots.start {
                live = 0;
            }
        }
    }

    fn prioritise<T: Target>(&mut self, machine: &Machine<T::Inst>, ranges: &Ranges) {
        self.time.clear();
        let mut now = 0.0;
        for stretch in &ranges.stretches {
            self.time.extend(stretch.slots.slots().map(|_| {
                now += f64::from(stretch.frequency);
                now - f64::from(stretch.frequency)
            }));
        }
        self.time.push(now);
        self.queue.clear();
        for (number, segments) in ranges.segments.iter().enumerate().filter(|(_, segments)| !segments.is_empty()) {
            let (mut weight, mut wish) = (0.0, 0);
            for &reference in ranges.references(number) {
                weight += benefit(machine, ranges, number, reference);
                wish |= partner(machine, reference).map_or(0, |reg| T::REGISTERS.units_of(reg));
            }
            let duration = |segment: &Segment| self.time[segment.end as usize] - self.time[segment.start as usize];
            let priority =
                weight / (segments.iter().map(duration).sum::<f64>() as f32).max(f32::MIN_POSITIVE).powf(0.75);
            self.queue.push(u64::from(!priority.to_bits()) << 32 | number as u64);
            if wish != 0 && length(segments) < SPARSE {
                let slots = segments.iter().flat_map(|segment| segment.slots());
                slots.for_each(|slot| self.occupancy.coveted[slot] |= wish);
            }
        }
        self.queue.sort_unstable();
    }

    fn assign<T: Target>(&mut self, machine: &mut Machine<T::Inst>, ranges: &Ranges, number: usize) {
        let (class, references, segments) =
            (machine.virtuals[number].class, ranges.references(number), &ranges.segments[number]);
        if machine.virtuals[number].stays_in_memory {
            return self.spilled.push(number as u32);
        }
        let occupancy = &mut self.occupancy;
        // The room that its nodes have kept is for this range.
        references.iter().for_each(|reference| occupancy.change_room(class, reference.segment(), 1));
        let mut free = T::REGISTERS.bank_units[class as usize] & machine.virtuals[number].allowed;
        for &segment in segments {
            free &= !occupancy.taken(class, segment);
            if free == 0 {
                break;
            }
        }
        let whole = choose::<T>(machine, ranges, occupancy, number, free);
        // A register that must first be saved may cost more than keeping the range in memory at its rare calls.
        let mut tolerable_loss = match whole {
            Some(reg) if T::REGISTERS.units_of(reg) & occupancy.unsaved == 0 => 0.0,
            Some(_) => FIRST_USE_COST * machine.blocks[machine.prologue].frequency,
            None => f32::INFINITY,
        };
        let weight = || references.iter().map(|&reference| benefit(machine, ranges, number, reference)).sum::<f32>();
        if length(segments) > SPARSE * references.len().max(4)
            && (whole.is_some() || weight() <= references.len().min(4) as f32)
        {
            tolerable_loss = 0.0;
        }
        if tolerable_loss > 0.0 && self.splitter.plan::<T>(machine, ranges, occupancy, number, tolerable_loss) {
            self.splitter.commit::<T>(machine, ranges, occupancy, number, &mut self.moves);
            self.spilled.push(number as u32);
        } else if let Some(reg) = whole {
            segments.iter().for_each(|&segment| occupancy.take(class, segment, T::REGISTERS.units_of(reg)));
            references.iter().for_each(|reference| substitute::<T>(machine, reference.node, number, reg));
        } else {
            references.iter().for_each(|reference| occupancy.change_room(class, reference.segment(), -1));
            self.spilled.push(number as u32);
        }
    }
}

/// The best of the `free` registers for a whole range.
fn choose<T: Target>(
    machine: &Machine<T::Inst>,
    ranges: &Ranges,
    occupancy: &Occupancy,
    number: usize,
    free: Units,
) -> Option<Reg> {
    let registers = &T::REGISTERS;
    let is_within = |reg: Reg, allowed: Units| registers.units_of(reg) != 0 && registers.units_of(reg) & !allowed == 0;
    let references = ranges.references(number);
    if free == 0 {
        return None;
    }
    let is_frameless =
        references.last().is_some_and(|last| machine.blocks[ranges.stretch_at(last.node).block].is_frameless);
    let cheap = free & !if is_frameless { registers.callee_saved } else { occupancy.unsaved };
    let mut wishes: smallvec::SmallVec<[(Reg, f32); 4]> = smallvec::SmallVec::new();
    for &reference in references {
        if let Some(reg) = partner(machine, reference)
            .filter(|&reg| is_within(reg, cheap) && registers.suits(reg, &machine.virtuals[number]))
        {
            let frequency = ranges.stretch_at(reference.node).frequency;
            match wishes.iter_mut().find(|(known, _)| *known == reg) {
                Some((_, total)) => *total += frequency,
                None => wishes.push((reg, frequency)),
            }
        }
    }
    if let Some(&(reg, _)) = wishes.iter().max_by(|a, b| a.1.total_cmp(&b.1)) {
        return Some(reg);
    }
    let coveted = ranges.segments[number]
        .iter()
        .take(16)
        .fold(0, |all, segment| all | union(&occupancy.coveted[segment.slots()]));
    let bank = registers.bank(machine.virtuals[number].class);
    let tiers = [cheap & !coveted & !registers.callee_saved, cheap & !registers.callee_saved, cheap, free];
    tiers
        .into_iter()
        .filter(|&allowed| allowed != 0)
        .find_map(|allowed| bank.iter().copied().find(|&reg| is_within(reg, allowed)))
}
