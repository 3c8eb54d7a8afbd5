//! Builds the final nodes: the moves of split ranges, and loads and stores for operands that stayed in memory.

use asm::{Reg, Role};
use base::Span;
use ir::{Block, refill};
use smallvec::SmallVec;

use super::assign::{Assigner, Move, Occupancy, Point};
use super::ranges::{Ranges, Segments, overlap, unite};
use crate::machine::{Exit, Machine, MachineBlock, virtual_index, virtual_reg, visit_registers};
use crate::{FrameSlot, Node, Operation, Target, Units};

/// How many of the latest spill slots a range tries to share.
const SLOTS_TRIED: usize = 24;

pub struct Rewriter<T: Target> {
    /// In the order in which they run.
    pub moves: Vec<Move>,
    /// By virtual register: the instruction that makes a constant.
    constants: Vec<Option<T::Inst>>,
    constant_of: Vec<u32>,
    nodes: Vec<Node<T::Inst>>,
    span: Span,
}

impl<T: Target> Default for Rewriter<T> {
    fn default() -> Self {
        Rewriter {
            moves: Vec::new(),
            constants: Vec::new(),
            constant_of: Vec::new(),
            nodes: Vec::new(),
            span: Span::NONE,
        }
    }
}

impl<T: Target> Rewriter<T> {
    pub fn remember_constants(&mut self, machine: &Machine<T::Inst>, ranges: &Ranges) {
        refill(&mut self.constants, 1, None);
        refill(&mut self.constant_of, machine.virtuals.len(), 0);
        for (number, _) in machine.virtuals.iter().enumerate().filter(|(_, data)| data.is_constant) {
            let definition = ranges.references(number).iter().find(|reference| reference.role == Role::Def);
            if let Some(Operation::Inst(inst)) = definition.map(|it| machine.nodes[it.node as usize].operation) {
                self.constant_of[number] = self.constants.len() as u32;
                self.constants.push(Some(inst));
            }
        }
    }

    /// Gives the spilled ranges their slots, and puts the moves at each point in a safe order.
    pub fn plan(&mut self, machine: &mut Machine<T::Inst>, ranges: &Ranges, assigner: &mut Assigner) {
        let mut slots: Vec<(FrameSlot, u32, Segments)> = Vec::new();
        // The last slots are nearest the stack pointer, where addresses are short; give them to the hottest ranges.
        for number in assigner.spilled.iter().rev().map(|&number| number as usize) {
            let (data, segments) = (machine.virtuals[number], &ranges.segments[number]);
            if data.is_constant {
                continue;
            }
            if data.stays_in_memory {
                machine.spill_slot(number);
                continue;
            }
            let mut recent = slots.iter_mut().rev().take(SLOTS_TRIED);
            match recent.find(|(_, size, taken)| *size == data.ty.bytes() && !overlap(taken, segments)) {
                Some((slot, _, taken)) => {
                    machine.virtuals[number].spill = Some(*slot);
                    unite(taken, segments.clone());
                }
                None => slots.push((machine.spill_slot(number), data.ty.bytes(), segments.clone())),
            }
        }
        self.moves.clear();
        assigner.moves.sort_by_key(|it| it.point);
        assigner.moves.chunk_by(|a, b| a.point == b.point).for_each(|group| self.sequence(machine, group));
    }

    /// Stores, then moves between registers, then loads. A cycle of moves is broken by going through memory.
    fn sequence(&mut self, machine: &Machine<T::Inst>, group: &[Move]) {
        self.moves.extend(group.iter().filter(|it| !it.to.is_some()));
        let mut pending: SmallVec<[Move; 8]> =
            group.iter().copied().filter(|it| it.from.is_some() && it.to.is_some()).collect();
        let mut loads: SmallVec<[Move; 8]> = group.iter().copied().filter(|it| !it.from.is_some()).collect();
        while !pending.is_empty() {
            let sources = pending.iter().fold(0, |all, it| all | T::REGISTERS.units_of(it.from));
            match pending.iter().position(|it| T::REGISTERS.units_of(it.to) & sources == 0) {
                Some(ready) => self.moves.push(pending.remove(ready)),
                None => {
                    let broken = pending.remove(0);
                    if !machine.virtuals[broken.number as usize].is_constant {
                        self.moves.push(Move { to: Reg::NONE, ..broken });
                    }
                    loads.push(Move { from: Reg::NONE, ..broken });
                }
            }
        }
        self.moves.extend(loads);
    }

    pub fn run(&mut self, machine: &mut Machine<T::Inst>, ranges: &Ranges, assigner: &mut Assigner) {
        let moves = std::mem::take(&mut self.moves);
        let mut remaining = moves.iter().peekable();
        self.nodes.clear();
        for stretch in &ranges.stretches {
            let start = self.nodes.len();
            for index in machine.blocks[stretch.block].nodes.clone() {
                self.span = machine.nodes[index].span;
                while let Some(due) =
                    remaining.next_if(|it| matches!(it.point, Point::Before { node, .. } if node as usize == index))
                {
                    self.transfer(machine, due.number as usize, due.from, due.to);
                }
                let is_last = 2 * index as u32 + 2 == stretch.slots.end;
                self.node(machine, index, &mut assigner.occupancy, is_last);
            }
            machine.blocks[stretch.block].nodes = start..self.nodes.len();
        }
        for group in moves[moves.len() - remaining.len()..].chunk_by(|a, b| a.point == b.point) {
            let Point::Edge { from, to } = group[0].point else { continue };
            let (source, target) = (&ranges.stretches[from as usize], &ranges.stretches[to as usize]);
            let frequency =
                ranges.edges_into(target).iter().find(|edge| edge.from == from).map_or(0.0, |edge| edge.frequency);
            self.edge_block(machine, source.block, target.block, frequency, group);
        }
        self.moves = moves;
        std::mem::swap(&mut machine.nodes, &mut self.nodes);
        machine.written = T::REGISTERS.callee_saved & !assigner.occupancy.unsaved;
    }

    fn edge_block(&mut self, machine: &mut Machine<T::Inst>, from: Block, to: Block, frequency: f32, moves: &[Move]) {
        let start = self.nodes.len();
        self.span = self.nodes[machine.blocks[from].nodes.end - 1].span;
        moves.iter().for_each(|it| self.transfer(machine, it.number as usize, it.from, it.to));
        self.push(Operation::Nothing);
        let is_indirect = matches!(machine.blocks[from].exit, Exit::Indirect(_));
        let symbol = machine.blocks[to].symbol.take_if(|_| is_indirect);
        let (nodes, is_frameless) = (start..self.nodes.len(), machine.blocks[from].is_frameless);
        let middle = machine.blocks.push(MachineBlock {
            nodes,
            exit: Exit::Jump(to),
            frequency,
            symbol,
            is_aligned: false,
            is_frameless,
        });
        machine.map_successors(from, |target| if target == to { middle } else { target });
    }

    fn push(&mut self, operation: Operation<T::Inst>) {
        self.nodes.push(Node::new(operation, self.span));
    }

    /// Moves a range's value between two places, either of which may be memory.
    fn transfer(&mut self, machine: &mut Machine<T::Inst>, number: usize, from: Reg, to: Reg) {
        let ty = machine.virtuals[number].ty;
        let operation = match (from.is_some(), to.is_some(), self.constants[self.constant_of[number] as usize]) {
            (true, true, _) => Operation::Copy { to, from, ty },
            (true, false, _) => Operation::Inst(T::store(machine.spill_slot(number), from, ty)),
            (false, _, None) => Operation::Inst(T::load(to, machine.spill_slot(number), ty)),
            (false, _, Some(mut inst)) => {
                T::registers(&mut inst, |reg, role| *reg = if role == Role::Def { to } else { *reg });
                Operation::Inst(inst)
            }
        };
        self.push(operation);
    }

    #[inline]
    fn node(&mut self, machine: &mut Machine<T::Inst>, index: usize, occupancy: &mut Occupancy, is_last: bool) {
        let mut node = machine.nodes[index];
        let mut spilled: SmallVec<[(usize, Role); 4]> = SmallVec::new();
        let mut named = 0;
        visit_registers::<T>(&mut node.operation, &mut machine.asms, |reg, role| match virtual_index(*reg) {
            None => named |= T::REGISTERS.units_of(*reg),
            Some(number) => match spilled.iter_mut().find(|(known, _)| *known == number) {
                Some((_, known)) => *known = if *known == role { role } else { Role::UseDef },
                None => spilled.push((number, role)),
            },
        });
        let is_idle = match node.operation {
            Operation::Copy { to, from, .. } => to == from,
            Operation::Nothing | Operation::Undefined(_) => !is_last,
            _ => spilled.iter().any(|&(number, role)| role == Role::Def && machine.virtuals[number].is_constant),
        };
        if is_idle {
        } else if spilled.is_empty() {
            self.nodes.push(node);
        } else if !self.fold(machine, &mut node, &mut spilled) {
            let effects = machine.effects[node.effects as usize];
            self.through_registers(machine, node, &spilled, index, named | effects.reads | effects.writes, occupancy);
        }
    }

    /// Lets the node work on memory directly, where it can. Gives whether that has dealt with all of it.
    fn fold(
        &mut self,
        machine: &mut Machine<T::Inst>,
        node: &mut Node<T::Inst>,
        spilled: &mut SmallVec<[(usize, Role); 4]>,
    ) -> bool {
        match (&mut node.operation, &spilled[..]) {
            (Operation::Copy { to, .. }, &[(number, Role::Use)]) => self.transfer(machine, number, Reg::NONE, *to),
            (Operation::Copy { from, .. }, &[(number, _)]) => self.transfer(machine, number, *from, Reg::NONE),
            (Operation::Inst(inst), _) => {
                let folded = spilled.iter().enumerate().find_map(|(position, &(number, _))| {
                    let data = machine.virtuals[number];
                    Some((position, T::fold_spill(inst, virtual_reg(number), data.spill?, data.ty)?))
                });
                if let Some((position, folded)) = folded {
                    *inst = folded;
                    spilled.remove(position);
                }
                return false;
            }
            (&mut Operation::Copy { to, .. }, &[(from, _), (number, _)]) => {
                // One register serves both sides.
                let ty = machine.virtuals[number].ty;
                node.operation = Operation::Inst(T::store(machine.spill_slot(number), virtual_reg(from), ty));
                spilled.retain(|(number, _)| virtual_reg(*number) != to);
                return false;
            }
            _ => return false,
        }
        true
    }

    /// Borrows a register for each operand in memory. Should none be free, one is saved around the node.
    fn through_registers(
        &mut self,
        machine: &mut Machine<T::Inst>,
        mut node: Node<T::Inst>,
        spilled: &[(usize, Role)],
        index: usize,
        mut named: Units,
        occupancy: &mut Occupancy,
    ) {
        let registers = &T::REGISTERS;
        named |= if machine.slots.needs_frame_pointer { registers.units_of(registers.frame_pointer) } else { 0 };
        let mut restores: SmallVec<[T::Inst; 1]> = SmallVec::new();
        let mut stores: SmallVec<[(usize, Reg); 2]> = SmallVec::new();
        for &(number, role) in spilled {
            let (class, slots) = (
                machine.virtuals[number].class,
                super::ranges::Reference { node: index as u32, role }.segment().slots(),
            );
            let busy = occupancy.busy[slots.clone()].iter().fold(0, |all, busy| all | busy);
            let allowed = machine.virtuals[number].allowed;
            let outside = |taken: Units| {
                registers.bank(class).iter().copied().find(|&reg| registers.units_of(reg) & (taken | !allowed) == 0)
            };
            let reg = outside(busy | occupancy.unsaved).or_else(|| outside(busy)).unwrap_or_else(|| {
                let victim = outside(named).expect("an instruction's operands fit");
                let ty = T::widest_type(class);
                let slot = machine.slots.local(ty.bytes().into(), ty.bytes().min(8));
                self.push(Operation::Inst(T::store(slot, victim, ty)));
                restores.push(T::load(victim, slot, ty));
                victim
            });
            let units = registers.units_of(reg);
            occupancy.busy[slots].iter_mut().for_each(|busy| *busy |= units);
            occupancy.unsaved &= !units;
            named |= units;
            if matches!(role, Role::Use | Role::UseDef) {
                self.transfer(machine, number, Reg::NONE, reg);
            }
            stores.extend((role != Role::Use).then_some((number, reg)));
            visit_registers::<T>(&mut node.operation, &mut machine.asms, |operand, _| {
                *operand = if *operand == virtual_reg(number) { reg } else { *operand };
            });
        }
        self.nodes.push(node);
        stores.into_iter().for_each(|(number, reg)| self.transfer(machine, number, reg, Reg::NONE));
        restores.into_iter().for_each(|inst| self.push(Operation::Inst(inst)));
    }
}
