//! Splits a live range that fits no register whole.
//!
//! The range is cut into atoms: each reference, and the gaps between them within a block. Links join the atoms that
//! the value flows between. For one register, some atoms are blocked; an atom with a reference gains from being in
//! the register; and a link between the register and memory costs a load or a store, as often as it is passed. The
//! best choice of atoms is then a minimum cut, which we find by pushing flow from the references to the blocked
//! atoms. So the same step saves a value around cold calls, keeps it in a register for just one loop, and moves a
//! constant's definition to wherever it is cheapest. What is left over may go to another register.

use asm::{Reg, Role};
use ir::refill;

use super::assign::{FIRST_USE_COST, Move, Occupancy, Point, benefit, partner, substitute};
use super::ranges::{Ranges, Reference, Segment};
use crate::machine::Machine;
use crate::{Target, Units};

const MOST_REGISTERS: usize = 4;
/// How often a cut may visit each atom, on average, before it settles for what it has.
const VISITS: usize = 4;
/// Above this many atoms, only the most promising register is tried in each round.
const LARGE: usize = 200;

#[derive(Clone, Copy)]
struct Atom {
    slots: Segment,
    taken: Units,
    reference: Option<Reference>,
    benefit: f32,
    reg: Reg,
}

#[derive(Clone, Copy)]
struct Link {
    /// In the direction of execution.
    ends: [u32; 2],
    frequency: f32,
    point: Point,
}

impl Link {
    /// Moves in a block of their own cost a jump as well.
    fn weight(&self) -> f32 {
        self.frequency * if let Point::Edge { .. } = self.point { 1.6 } else { 1.0 }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Open,
    Blocked,
    /// In another register already.
    Gone,
    Inside,
}

#[derive(Clone, Copy)]
struct Vertex {
    side: Side,
    supply: f32,
    /// The search that last came here, and the arc by which it came.
    visited: u32,
    arc: u32,
}

#[derive(Default)]
pub struct Splitter {
    atoms: Vec<Atom>,
    links: Vec<Link>,
    /// Arc `2l` runs along link `l` and is cut by a store; `2l + 1` runs against it and is cut by a load.
    arcs: Vec<u32>,
    arc_starts: Vec<u32>,
    capacity: Vec<f32>,
    /// What a store and a load cost for this range.
    costs: [f32; 2],
    vertices: Vec<Vertex>,
    /// The atoms with a reference, the most valuable first.
    sources: Vec<u32>,
    /// How many more steps the current cut may take before it pushes no more flow.
    budget: isize,
    best: Vec<u32>,
    queue: Vec<u32>,
    /// By stretch, its last atom; and the first atoms of the stretches that the range flows into.
    last_atoms: Vec<u32>,
    entered: Vec<(u32, u32)>,
}

impl Splitter {
    /// Chooses a place for each atom. Gives up if that would lose more than `tolerable_loss` against one register.
    pub fn plan<T: Target>(
        &mut self,
        machine: &Machine<T::Inst>,
        ranges: &Ranges,
        occupancy: &Occupancy,
        number: usize,
        tolerable_loss: f32,
    ) -> bool {
        let data = machine.virtuals[number];
        self.cut_into_atoms(machine, ranges, occupancy, number);
        self.index_arcs();
        self.sources.clear();
        self.sources.extend((0..).zip(&self.atoms).filter(|(_, atom)| atom.benefit > 0.0).map(|(index, _)| index));
        // Equals are shuffled. Taken in order, each would have to send its flow past all that the others had filled.
        let rank = |atom: u32| (!self.atoms[atom as usize].benefit.to_bits() >> 22, atom.wrapping_mul(0x9e37_79b9));
        self.sources.sort_unstable_by_key(|&atom| rank(atom));
        let definitions = ranges.references(number).iter().filter(|reference| reference.role != Role::Use).count();
        // A value that is written once can be stored there, however often it leaves its register.
        self.costs = match definitions {
            _ if data.is_constant => [0.0, 0.5],
            1 => [0.3, 1.0],
            _ => [0.9, 1.0],
        };
        let mut loss: f32 = self.atoms.iter().map(|atom| atom.benefit).sum();
        let (mut unsaved, mut candidates) = (occupancy.unsaved, T::REGISTERS.bank(data.class).to_vec());
        candidates.retain(|&reg| T::REGISTERS.suits(reg, &data));
        if tolerable_loss.is_finite() {
            candidates.retain(|&reg| T::REGISTERS.units_of(reg) & unsaved == 0);
        }
        let entry_cost = FIRST_USE_COST * machine.blocks[machine.prologue].frequency;
        for _ in 0..MOST_REGISTERS {
            let price = |reg| if T::REGISTERS.units_of(reg) & unsaved != 0 { entry_cost } else { 0.0 };
            let mut winner = None;
            let mut best_gain = loss * 0.01;
            let tried = if self.atoms.len() > LARGE { 1 } else { 2 };
            for reg in self.promising::<T>(machine, ranges, &candidates, price).into_iter().take(tried) {
                let gain = self.cut(T::REGISTERS.units_of(reg)) - price(reg);
                if gain > best_gain {
                    (winner, best_gain) = (Some(reg), gain);
                    self.best.clear();
                    self.best.extend(
                        (0..).zip(&self.vertices).filter(|(_, it)| it.side == Side::Inside).map(|(atom, _)| atom),
                    );
                }
            }
            let Some(reg) = winner else { break };
            self.best.iter().for_each(|&atom| self.atoms[atom as usize].reg = reg);
            candidates.retain(|&other| other != reg);
            unsaved &= !T::REGISTERS.units_of(reg);
            loss -= best_gain;
            let unserved = self.atoms.iter().filter(|atom| !atom.reg.is_some()).map(|atom| atom.benefit).sum::<f32>();
            if unserved < 0.1 * best_gain {
                break;
            }
        }
        loss < tolerable_loss
    }

    fn cut_into_atoms<I>(&mut self, machine: &Machine<I>, ranges: &Ranges, occupancy: &Occupancy, number: usize) {
        let class = machine.virtuals[number].class;
        self.atoms.clear();
        self.links.clear();
        self.entered.clear();
        self.last_atoms.resize(self.last_atoms.len().max(ranges.stretches.len()), 0);
        let mut references = ranges.references(number).iter().copied().peekable();
        let mut segments = ranges.segments[number].iter().copied().peekable();
        while let Some(Segment { mut start, mut end }) = segments.next() {
            while let Some(adjoining) = segments.next_if(|next| next.start == end) {
                end = adjoining.end;
            }
            while start < end {
                let node = start / 2;
                let (index, stretch) = (ranges.stretch_of[node as usize], ranges.stretch_at(node));
                let reference = references.next_if(|reference| reference.node == node);
                let next_reference = references.peek().map_or(u32::MAX, |next| 2 * next.node);
                let is_first = start == stretch.slots.start;
                let limit = end.min(stretch.slots.end).min(next_reference);
                let mut slots =
                    Segment { start, end: if reference.is_some() { limit.min(2 * node + 2) } else { limit } };
                let mut taken = occupancy.taken(class, slots);
                if reference.is_none() && slots.end - start > 2 {
                    // Where paths join or part, one move inside the block can serve them all.
                    if is_first
                        && ranges.edges_into(stretch).len() > 1
                        && taken != occupancy.taken(class, Segment { start, end: start + 2 })
                    {
                        slots.end = start + 2;
                    } else if slots.end == stretch.slots.end
                        && !stretch.ends_in_jump
                        && taken != occupancy.taken(class, Segment { start: slots.end - 2, ..slots })
                    {
                        slots.end -= 2;
                    }
                    taken = if slots.end == limit { taken } else { occupancy.taken(class, slots) };
                }
                let atom = self.atoms.len() as u32;
                if start % 2 == 0 && reference.is_none_or(Reference::reads) {
                    if is_first {
                        self.entered.push((index, atom));
                    } else {
                        let point = Point::Before { node, is_leaving: false };
                        self.links.push(Link { ends: [atom - 1, atom], frequency: stretch.frequency, point });
                    }
                }
                let benefit = reference.map_or(0.0, |reference| benefit(machine, ranges, number, reference));
                self.atoms.push(Atom { slots, taken, reference, benefit, reg: Reg::NONE });
                self.last_atoms[index as usize] = atom;
                start = slots.end;
            }
        }
        for &(to, first) in &self.entered {
            let edges = ranges.edges_into(&ranges.stretches[to as usize]);
            for edge in edges {
                let source = &ranges.stretches[edge.from as usize];
                let point = match edges.len() {
                    1 => Point::Before { node: ranges.stretches[to as usize].slots.start / 2, is_leaving: false },
                    _ if source.ends_in_jump => Point::Before { node: source.slots.end / 2 - 1, is_leaving: true },
                    _ => Point::Edge { from: edge.from, to },
                };
                self.links.push(Link {
                    ends: [self.last_atoms[edge.from as usize], first],
                    frequency: edge.frequency,
                    point,
                });
            }
        }
    }

    fn index_arcs(&mut self) {
        let starts = &mut self.arc_starts;
        refill(starts, self.atoms.len() + 2, 0);
        self.links.iter().flat_map(|link| link.ends).for_each(|atom| starts[atom as usize + 2] += 1);
        (2..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        refill(&mut self.arcs, 2 * self.links.len(), 0);
        for (arc, tail) in (0..).zip(self.links.iter().flat_map(|link| link.ends)) {
            self.arcs[starts[tail as usize + 1] as usize] = arc;
            starts[tail as usize + 1] += 1;
        }
    }

    #[inline]
    fn tail(&self, arc: u32) -> usize {
        self.links[arc as usize / 2].ends[arc as usize % 2] as usize
    }

    /// The registers worth a cut: those free at the most valuable references, with the least at stake around them.
    fn promising<T: Target>(
        &self,
        machine: &Machine<T::Inst>,
        ranges: &Ranges,
        candidates: &[Reg],
        price: impl Fn(Reg) -> f32,
    ) -> smallvec::SmallVec<[Reg; 2]> {
        let allowed = T::REGISTERS.units_of_all(candidates);
        let (mut gains, mut risks) = ([0.0; Units::BITS as usize], [0.0; Units::BITS as usize]);
        let credit = |scores: &mut [f32; 64], mut units: Units, amount: f32| {
            while units != 0 {
                scores[units.trailing_zeros() as usize % 64] += amount;
                units &= units - 1;
            }
        };
        for atom in self.atoms.iter().filter(|atom| !atom.reg.is_some()) {
            let Some(reference) = atom.reference else { continue };
            credit(&mut gains, allowed & !atom.taken, atom.benefit);
            let wished = partner(machine, reference).map_or(0, |reg| T::REGISTERS.units_of(reg));
            credit(&mut gains, wished & !atom.taken, 0.2 * ranges.stretch_at(reference.node).frequency);
        }
        for link in &self.links {
            let [from, to] = link.ends.map(|atom| &self.atoms[atom as usize]);
            if !from.reg.is_some() && !to.reg.is_some() {
                credit(&mut risks, allowed & (from.taken ^ to.taken), 0.5 * link.frequency);
            }
        }
        let unit = |reg: Reg| T::REGISTERS.units_of(reg).trailing_zeros() as usize;
        let usable = candidates.iter().copied().filter(|&reg| gains[unit(reg)] > price(reg));
        // Of equals, `min_by` keeps the first, which is the target's preference.
        let best_by = |score: &dyn Fn(Reg) -> f32| usable.clone().min_by(|&a, &b| score(b).total_cmp(&score(a)));
        let safest = best_by(&|reg| gains[unit(reg)] - risks[unit(reg)] - price(reg));
        let richest = best_by(&|reg| gains[unit(reg)] - 0.01 * risks[unit(reg)] - price(reg));
        safest.into_iter().chain(richest.filter(|_| richest != safest)).collect()
    }

    /// Marks the atoms to keep in a register as `Inside`, and gives the gain.
    fn cut(&mut self, units: Units) -> f32 {
        self.vertices.clear();
        self.vertices.extend(self.atoms.iter().map(|atom| {
            let side = match () {
                _ if atom.reg.is_some() => Side::Gone,
                _ if atom.taken & units != 0 => Side::Blocked,
                _ => Side::Open,
            };
            Vertex { side, supply: atom.benefit, visited: 0, arc: 0 }
        }));
        self.capacity.clear();
        for link in &self.links {
            self.capacity.extend(self.costs.map(|cost| cost * link.weight()));
            // Next to another register, a move replaces the load or store that has been paid for.
            for (near, far) in [(0, 1), (1, 0)] {
                if self.vertices[link.ends[far] as usize].side == Side::Gone {
                    self.vertices[link.ends[near] as usize].supply += (self.costs[far] - 0.4).max(0.0) * link.frequency;
                }
            }
        }
        let mut gain: f32 = 0.0;
        let mut search = 0;
        self.budget = (VISITS * self.atoms.len() + 200) as isize;
        for index in 0..self.sources.len() {
            let source = self.sources[index] as usize;
            while self.vertices[source].side == Side::Open && self.vertices[source].supply > 0.0 {
                search += 1;
                let pushed = self.push_flow(source, search);
                self.budget -= self.queue.len() as isize;
                if self.vertices[source].supply > 0.0 && !pushed {
                    for &atom in &self.queue {
                        self.vertices[atom as usize].side = Side::Inside;
                        gain += self.vertices[atom as usize].supply;
                    }
                }
            }
        }
        gain
    }

    /// Searches outwards from `source`, sending its supply to each blocked atom found. Leaves the open atoms that
    /// it reached in the queue.
    fn push_flow(&mut self, source: usize, search: u32) -> bool {
        self.queue.clear();
        self.queue.push(source as u32);
        self.vertices[source].visited = search;
        let (mut next, mut pushed) = (0, false);
        while let Some(&atom) = self.queue.get(next) {
            next += 1;
            for index in self.arc_starts[atom as usize]..self.arc_starts[atom as usize + 1] {
                let arc = self.arcs[index as usize];
                let head = self.tail(arc ^ 1);
                let vertex = &mut self.vertices[head];
                match vertex.side {
                    _ if self.capacity[arc as usize] <= 0.0 => {}
                    Side::Open if vertex.visited != search => {
                        (vertex.visited, vertex.arc) = (search, arc);
                        self.queue.push(head as u32);
                    }
                    Side::Blocked if self.budget > 0 => {
                        pushed |= self.augment(source, arc);
                        if self.vertices[source].supply <= 0.0 {
                            return true;
                        }
                    }
                    _ => {}
                }
            }
        }
        pushed
    }

    fn augment(&mut self, source: usize, last: u32) -> bool {
        let Splitter { links, vertices, capacity, budget, .. } = self;
        let tail = |arc: u32| links[arc as usize / 2].ends[arc as usize % 2] as usize;
        let path = std::iter::successors(Some(last), |&arc| (tail(arc) != source).then(|| vertices[tail(arc)].arc));
        let narrowest = |least: f32, arc: u32| Some(least.min(capacity[arc as usize])).filter(|&least| least > 0.0);
        let Some(amount) = path.clone().try_fold(vertices[source].supply, narrowest) else { return false };
        for arc in path {
            *budget -= 1;
            capacity[arc as usize] -= amount;
            capacity[arc as usize ^ 1] += amount;
        }
        vertices[source].supply -= amount;
        true
    }

    /// Carries out the plan.
    pub fn commit<T: Target>(
        &mut self,
        machine: &mut Machine<T::Inst>,
        ranges: &Ranges,
        occupancy: &mut Occupancy,
        number: usize,
        moves: &mut Vec<Move>,
    ) {
        let data = machine.virtuals[number];
        for atom in &self.atoms {
            if atom.reg.is_some() {
                occupancy.take(data.class, atom.slots, T::REGISTERS.units_of(atom.reg));
            }
            match atom.reference {
                Some(reference) if atom.reg.is_some() => substitute::<T>(machine, reference.node, number, atom.reg),
                Some(reference) => occupancy.change_room(data.class, reference.segment(), -1),
                None => {}
            }
        }
        self.mark_unstored(data.is_constant);
        let places = |link: &Link| link.ends.map(|atom| self.atoms[atom as usize].reg);
        let needs_store =
            |link: &Link| !places(link)[1].is_some() && self.vertices[link.ends[0] as usize].side == Side::Inside;
        let definitions = self.atoms.iter().filter(|atom| atom.reg.is_some());
        let definitions =
            definitions.filter_map(|atom| Some((atom.reference.filter(|it| it.role != Role::Use)?.node, atom.reg)));
        let late_cost: f32 = self.links.iter().filter(|link| needs_store(link)).map(Link::weight).sum();
        let early_cost: f32 = definitions.clone().map(|(node, _)| ranges.stretch_at(node).frequency).sum();
        let stores_early = early_cost <= late_cost * 1.1 && !data.is_constant;
        let number = number as u32;
        if stores_early {
            let point = |node| Point::Before { node: node + 1, is_leaving: false };
            moves.extend(definitions.map(|(node, from)| Move { point: point(node), number, from, to: Reg::NONE }));
        }
        for link in &self.links {
            let [from, to] = places(link);
            if from != to && (to.is_some() || needs_store(link) && !stores_early) {
                moves.push(Move { point: link.point, number, from, to });
            }
        }
    }

    /// Marks as `Inside` the atoms whose register may hold a value that memory has not seen.
    fn mark_unstored(&mut self, is_constant: bool) {
        refill(&mut self.vertices, self.atoms.len(), Vertex { side: Side::Open, supply: 0.0, visited: 0, arc: 0 });
        let writes = |atom: &Atom| !is_constant && atom.reference.is_some_and(|reference| reference.role != Role::Use);
        self.queue.clear();
        self.queue.extend((0..).zip(&self.atoms).filter(|(_, atom)| writes(atom)).map(|(index, _)| index));
        while let Some(atom) = self.queue.pop().map(|atom| atom as usize) {
            if self.atoms[atom].reg.is_some()
                && std::mem::replace(&mut self.vertices[atom].side, Side::Inside) != Side::Inside
            {
                let arcs = &self.arcs[self.arc_starts[atom] as usize..self.arc_starts[atom + 1] as usize];
                self.queue
                    .extend(arcs.iter().filter(|&arc| arc % 2 == 0).map(|arc| self.links[*arc as usize / 2].ends[1]));
            }
        }
    }
}
