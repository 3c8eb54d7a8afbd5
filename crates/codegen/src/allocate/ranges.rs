//! Live ranges, and the merging of those that copies connect.

use asm::{Reg, Role};
use cranelift_entity::EntityRef;
use ir::{Block, refill};
use smallvec::SmallVec;

use crate::machine::{Exit, Machine, Virtual, virtual_index, virtual_reg, visit_registers};
use crate::{Flow, Operation, Target};

/// A range with this many slots for each reference has little to gain from a register.
pub const SPARSE: usize = 400;

/// Once the ranges are this many deep on average, further sparse ones stay in memory. Following each through the
/// whole function would take quadratic time.
const MOST_LIVE: usize = 100;

/// The slots `start..end`. Node `n` reads in slot `2n` and writes in `2n + 1`.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub start: u32,
    pub end: u32,
}

impl Segment {
    #[inline]
    pub fn slots(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub type Segments = SmallVec<[Segment; 2]>;

/// All that one node does with one virtual register.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub node: u32,
    pub role: Role,
}

impl Reference {
    #[inline]
    pub fn segment(self) -> Segment {
        let (read, write) = (self.role != Role::Def, self.role != Role::Use);
        Segment { start: 2 * self.node + u32::from(!read), end: 2 * self.node + 1 + u32::from(write) }
    }

    pub fn reads(self) -> bool {
        matches!(self.role, Role::Use | Role::UseDef)
    }
}

/// A block, numbered by its place on the line of slots.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub block: Block,
    pub slots: Segment,
    pub frequency: f32,
    pub ends_in_jump: bool,
    edges: std::ops::Range<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: u32,
    pub frequency: f32,
}

/// What is known about a block while one register's range is traced. Each field holds that register's number plus 1.
#[derive(Clone, Copy, Default)]
struct Marks {
    live_in: u32,
    live_out: u32,
    defined: u32,
}

#[derive(Default)]
pub struct Ranges {
    pub stretches: Vec<Stretch>,
    /// By node.
    pub stretch_of: Vec<u32>,
    /// By virtual register, in ascending order.
    pub segments: Vec<Segments>,
    edges: Vec<Edge>,
    references: Vec<Reference>,
    reference_starts: Vec<u32>,
    unsorted: Vec<(u32, Reference)>,
    leaders: Vec<u32>,
    marks: Vec<Marks>,
    touched: Vec<u32>,
    work: Vec<u32>,
    copies: Vec<(f32, u32)>,
}

impl Ranges {
    pub(crate) fn compute<T: Target>(&mut self, machine: &mut Machine<T::Inst>, flow: &Flow) {
        self.list_stretches(machine, flow);
        self.leaders.clear();
        self.leaders.extend(0..machine.virtuals.len() as u32);
        self.gather_references::<T>(machine);
        refill(&mut self.marks, self.stretches.len(), Marks::default());
        self.segments.clear();
        let mut budget = MOST_LIVE * 2 * machine.nodes.len() + (1 << 22);
        for (number, data) in machine.virtuals.iter_mut().enumerate() {
            let longest = if budget > 0 { usize::MAX } else { SPARSE * self.references(number).len() };
            let mut segments = Segments::new();
            match data.crosses_blocks {
                true => data.stays_in_memory = !self.trace(number, longest, &mut segments),
                false => self.references(number).iter().for_each(|&reference| extend(&mut segments, reference)),
            }
            let length = length(&segments);
            budget = budget.saturating_sub(length);
            data.stays_in_memory |= length > longest;
            if data.stays_in_memory {
                segments = self.references(number).iter().map(|reference| reference.segment()).collect();
            }
            self.segments.push(segments);
        }
        self.coalesce(machine);
        self.gather_references::<T>(machine);
    }

    #[inline]
    pub fn references(&self, number: usize) -> &[Reference] {
        &self.references[self.reference_starts[number] as usize..self.reference_starts[number + 1] as usize]
    }

    #[inline]
    pub fn stretch_at(&self, node: u32) -> &Stretch {
        &self.stretches[self.stretch_of[node as usize] as usize]
    }

    pub fn edges_into(&self, stretch: &Stretch) -> &[Edge] {
        &self.edges[stretch.edges.clone()]
    }

    fn list_stretches<I>(&mut self, machine: &Machine<I>, flow: &Flow) {
        self.stretches.clear();
        self.stretches.extend(flow.cfg.order.iter().rev().map(|&block| {
            let data = &machine.blocks[block];
            let slots = Segment { start: 2 * data.nodes.start as u32, end: 2 * data.nodes.end as u32 };
            Stretch {
                block,
                slots,
                frequency: data.frequency,
                ends_in_jump: matches!(data.exit, Exit::Jump(_)),
                edges: 0..0,
            }
        }));
        self.stretches.sort_by_key(|stretch| stretch.slots.start);
        self.stretch_of.clear();
        refill(&mut self.work, machine.blocks.len(), 0);
        let mut edge_count = 0;
        for (number, stretch) in self.stretches.iter_mut().enumerate() {
            self.stretch_of.resize(stretch.slots.end as usize / 2, number as u32);
            self.work[stretch.block.index()] = number as u32;
            stretch.edges = edge_count..edge_count;
            edge_count += flow.cfg.predecessors(stretch.block).len();
        }
        refill(&mut self.edges, edge_count, Edge { from: 0, frequency: 0.0 });
        for from in 0..self.stretches.len() {
            let Stretch { block, frequency, .. } = self.stretches[from];
            for (to, probability) in
                flow.cfg.successors(block).iter().zip(flow.frequencies.probabilities(&flow.cfg, block))
            {
                let edges = &mut self.stretches[self.work[to.index()] as usize].edges;
                self.edges[edges.end] = Edge { from: from as u32, frequency: frequency * probability };
                edges.end += 1;
            }
        }
        self.work.clear();
    }

    /// Renames each register to the leader of its group, and lists the references by register.
    fn gather_references<T: Target>(&mut self, machine: &mut Machine<T::Inst>) {
        let Ranges { unsorted, reference_starts: starts, leaders, .. } = self;
        unsorted.clear();
        refill(starts, machine.virtuals.len() + 2, 0);
        for (node, data) in (0..).zip(&mut machine.nodes) {
            let first = unsorted.len();
            visit_registers::<T>(&mut data.operation, &mut machine.asms, |reg, role| {
                let Some(number) = virtual_index(*reg) else { return };
                let number = leaders[number];
                *reg = virtual_reg(number as usize);
                match unsorted[first..].iter_mut().find(|(other, _)| *other == number) {
                    Some((_, known)) if known.role != role => known.role = Role::UseDef,
                    Some(_) => {}
                    None => {
                        unsorted.push((number, Reference { node, role }));
                        starts[number as usize + 2] += 1;
                    }
                }
            });
        }
        (2..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        refill(&mut self.references, unsorted.len(), Reference { node: 0, role: Role::Use });
        for &(number, reference) in unsorted.iter() {
            let next = &mut starts[number as usize + 1];
            self.references[*next as usize] = reference;
            *next += 1;
        }
    }

    /// Follows a register from each use back to its definitions. Gives up after passing through `most` slots.
    fn trace(&mut self, number: usize, mut most: usize, segments: &mut Segments) -> bool {
        let stamp = number as u32 + 1;
        let references =
            &self.references[self.reference_starts[number] as usize..self.reference_starts[number + 1] as usize];
        self.touched.clear();
        for reference in references {
            let stretch = self.stretch_of[reference.node as usize];
            let marks = &mut self.marks[stretch as usize];
            if self.touched.last() != Some(&stretch) {
                self.touched.push(stretch);
                if reference.reads() {
                    marks.live_in = stamp;
                    self.work.push(stretch);
                }
            }
            if !reference.reads() {
                marks.defined = stamp;
            }
        }
        while let Some(stretch) = self.work.pop() {
            for edge in &self.edges[self.stretches[stretch as usize].edges.clone()] {
                let marks = &mut self.marks[edge.from as usize];
                marks.live_out = stamp;
                if marks.defined != stamp && marks.live_in != stamp {
                    marks.live_in = stamp;
                    self.touched.push(edge.from);
                    self.work.push(edge.from);
                    most = most.saturating_sub(self.stretches[edge.from as usize].slots.slots().len());
                }
            }
            if most == 0 && !self.work.is_empty() {
                self.work.clear();
                return false;
            }
        }
        if self.touched.len() * 8 > self.marks.len() {
            let is_touched = |marks: Marks| marks.live_in == stamp || marks.defined == stamp;
            self.touched.clear();
            self.touched
                .extend((0..self.marks.len() as u32).filter(|&stretch| is_touched(self.marks[stretch as usize])));
        } else {
            self.touched.sort_unstable();
        }
        let mut references = references.iter().peekable();
        for &stretch in &self.touched {
            let (slots, marks) = (self.stretches[stretch as usize].slots, self.marks[stretch as usize]);
            if marks.live_in == stamp && segments.last().is_none_or(|last| last.end != slots.start) {
                segments.push(Segment { start: slots.start, end: slots.start });
            }
            while let Some(&reference) = references.next_if(|reference| 2 * reference.node < slots.end) {
                extend(segments, reference);
            }
            if let (true, Some(last)) = (marks.live_out == stamp, segments.last_mut()) {
                last.end = slots.end;
            }
        }
        true
    }

    fn leader(&mut self, reg: Reg) -> Option<usize> {
        let mut number = virtual_index(reg)?;
        while self.leaders[number] as usize != number {
            self.leaders[number] = self.leaders[self.leaders[number] as usize];
            number = self.leaders[number] as usize;
        }
        Some(number)
    }

    /// Merges the two sides of each copy, the most frequent first, wherever they are never live together.
    fn coalesce<I>(&mut self, machine: &mut Machine<I>) {
        let mut copies = std::mem::take(&mut self.copies);
        for (index, node) in (0..).zip(&machine.nodes) {
            if matches!(node.operation, Operation::Copy { to, from, .. } if !to.is_physical() && !from.is_physical()) {
                let stretch = self.stretch_at(index);
                // A block of nothing but copies costs a jump too.
                let is_edge = stretch.ends_in_jump && stretch.slots.end - stretch.slots.start <= 12;
                copies.push((stretch.frequency * if is_edge { 2.0 } else { 1.0 }, index));
            }
        }
        copies.sort_unstable_by_key(|&(frequency, node)| (!frequency.to_bits(), node));
        for (_, node) in copies.drain(..) {
            let operation = &mut machine.nodes[node as usize].operation;
            let Operation::Copy { to, from, .. } = *operation else { continue };
            let is_separate = virtual_index(to).is_some_and(|number| machine.virtuals[number].is_separate);
            let (Some(to), Some(from), false) = (self.leader(to), self.leader(from), is_separate) else { continue };
            if to != from {
                let (kept, merged) = (machine.virtuals[to], machine.virtuals[from]);
                let is_apart = |data: Virtual| data.is_constant || data.stays_in_memory;
                if kept.class != merged.class
                    || is_apart(kept)
                    || is_apart(merged)
                    || overlap(&self.segments[to], &self.segments[from])
                {
                    continue;
                }
                let taken = std::mem::take(&mut self.segments[from]);
                unite(&mut self.segments[to], taken);
                self.leaders[from] = to as u32;
                machine.virtuals[to].allowed &= merged.allowed;
                machine.virtuals[to].ty = if kept.ty.bytes() >= merged.ty.bytes() { kept.ty } else { merged.ty };
            }
            *operation = Operation::Nothing;
        }
        self.copies = copies;
        (0..self.leaders.len()).for_each(|number| {
            self.leaders[number] = self.leader(virtual_reg(number)).unwrap_or(number) as u32;
        });
    }
}

/// Adds the next reference to a range.
#[inline]
fn extend(segments: &mut Segments, reference: Reference) {
    match segments.last_mut() {
        Some(last) if reference.reads() => last.end = reference.segment().end,
        _ => segments.push(reference.segment()),
    }
}

#[inline]
pub fn length(segments: &[Segment]) -> usize {
    segments.iter().map(|segment| segment.slots().len()).sum()
}

pub fn overlap(first: &[Segment], second: &[Segment]) -> bool {
    let (short, mut long) = if first.len() < second.len() { (first, second) } else { (second, first) };
    short.iter().any(|segment| {
        long = &long[long.partition_point(|other| other.end <= segment.start)..];
        long.first().is_some_and(|other| other.start < segment.end)
    })
}

/// Adds segments that do not overlap those already there.
pub fn unite(segments: &mut Segments, mut added: Segments) {
    if segments.len() < added.len() {
        std::mem::swap(segments, &mut added);
    }
    let (Some(first), Some(last)) = (added.first(), added.last()) else { return };
    let start = segments.partition_point(|other| other.end < first.start);
    let end = segments.partition_point(|other| other.start <= last.end);
    let mut merged: SmallVec<[Segment; 8]> = SmallVec::with_capacity(end - start + added.len());
    let (mut old, mut new) = (segments[start..end].iter().peekable(), added.iter().peekable());
    while let Some(&next) =
        old.next_if(|it| new.peek().is_none_or(|other| it.start < other.start)).or_else(|| new.next())
    {
        match merged.last_mut() {
            Some(last) if last.end == next.start => last.end = next.end,
            _ => merged.push(next),
        }
    }
    let reused = merged.len().min(end - start);
    segments[start..start + reused].copy_from_slice(&merged[..reused]);
    segments.drain(start + reused..end);
    segments.insert_from_slice(start + reused, &merged[reused..]);
}
