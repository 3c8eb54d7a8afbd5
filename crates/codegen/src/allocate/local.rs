//! The allocator for unoptimised code: one backward walk over each block.
//!
//! A register is chosen at a value's last use and freed at its definition. Walking backwards, a copy into an
//! argument register is seen before the value is computed, so the value is computed in place. A value that loses
//! its register is reloaded there and stored after its definition; so is one that lives in more than one block.

use asm::{Reg, Role};
use base::Span;
use ir::{Block, refill};
use smallvec::SmallVec;

use crate::machine::{Effects, Machine, Virtual, virtual_index, visit_registers};
use crate::{Flow, Node, Operation, Target, Units};

pub struct Local<T: Target> {
    /// The physical register of each virtual one, at the current point.
    homes: Vec<Reg>,
    /// The virtual register in each unit of `held`.
    holders: [u32; Units::BITS as usize],
    held: Units,
    /// Physical registers that are live in their own right.
    pinned: Units,
    reserved: Units,
    written: Units,
    /// Spills and reloads for the current block, last first, each with the node that it goes before.
    inserted: Vec<(usize, Node<T::Inst>)>,
    position: usize,
    span: Span,
}

impl<T: Target> Default for Local<T> {
    fn default() -> Self {
        let (homes, holders, inserted) = (Vec::new(), [0; Units::BITS as usize], Vec::new());
        Local { homes, holders, held: 0, pinned: 0, reserved: 0, written: 0, inserted, position: 0, span: Span::NONE }
    }
}

#[inline]
fn units<T: Target>(reg: Reg) -> Units {
    T::REGISTERS.units_of(reg)
}

impl<T: Target> Local<T> {
    pub(crate) fn run(&mut self, machine: &mut Machine<T::Inst>, flow: &Flow) {
        refill(&mut self.homes, machine.virtuals.len(), Reg::NONE);
        self.reserved = if machine.slots.needs_frame_pointer { units::<T>(T::REGISTERS.frame_pointer) } else { 0 };
        self.written = 0;
        for &block in &flow.cfg.order {
            let nodes = machine.blocks[block].nodes.clone();
            (self.held, self.pinned) = (0, 0);
            for index in nodes.clone().rev() {
                self.position = index + 1;
                if !self.allocate_plainly(machine, index) {
                    self.allocate_generally(machine, index);
                }
            }
            (self.position, self.span) = (nodes.start, machine.nodes[nodes.start].span);
            self.evict(machine, self.held);
            if !self.inserted.is_empty() {
                self.weave(machine, block);
            }
        }
        machine.written = self.written;
    }

    /// Handles the common node: free registers are at hand, and nothing need be spilled.
    #[inline(always)]
    fn allocate_plainly(&mut self, machine: &mut Machine<T::Inst>, index: usize) -> bool {
        let Machine { nodes, virtuals, effects, .. } = machine;
        let Node { operation, effects: implicit, .. } = &mut nodes[index];
        let Effects { mut reads, mut writes } = effects[*implicit as usize];
        let (mut is_plain, mut defined, mut updated) = (true, None, 0);
        let mut hint = match *operation {
            Operation::Nothing => return true,
            Operation::Inst(_) => Reg::NONE,
            Operation::Copy { to, .. } => to,
            _ => return false,
        };
        visit_registers::<T>(operation, &mut [], |reg, role| match (virtual_index(*reg), role) {
            (Some(number), Role::Use) => is_plain &= virtuals[number].allowed == !0,
            (Some(number), _) => {
                is_plain &= self.homes[number].is_some()
                    && virtuals[number].spill.is_none()
                    && !virtuals[number].crosses_blocks;
                updated |= units::<T>(self.homes[number]);
                if role == Role::Def {
                    is_plain &= defined.replace(number).is_none();
                }
            }
            (None, _) => {
                reads |= if role == Role::Def { 0 } else { units::<T>(*reg) };
                writes |= if role == Role::Use { 0 } else { units::<T>(*reg) };
            }
        });
        let result = defined.map_or(Reg::NONE, |number| self.homes[number]);
        let (held, pinned) = (self.held & !units::<T>(result), self.pinned & !writes | reads & !self.reserved);
        if !is_plain || held & (reads | writes) | updated & writes != 0 || self.is_crowded(held | pinned) {
            return false;
        }
        (self.held, self.pinned, self.written) = (held, pinned, self.written | writes & !self.reserved);
        if let Some(number) = defined {
            hint = std::mem::replace(&mut self.homes[number], Reg::NONE);
        }
        visit_registers::<T>(operation, &mut [], |reg, role| {
            let Some(number) = virtual_index(*reg) else { return };
            if role != Role::Def && !self.homes[number].is_some() {
                let data = &virtuals[number];
                let free = self.free_register(data, if hint.is_some() { hint } else { data.hint }, 0);
                self.occupy(number, free.expect("few registers are taken"));
            }
            *reg = if role == Role::Def { result } else { self.homes[number] };
        });
        true
    }

    /// Whether an instruction's operands might not all find a register.
    #[inline(always)]
    fn is_crowded(&self, taken: Units) -> bool {
        // One of the last four may be the frame pointer.
        T::REGISTERS.banks.into_iter().any(|bank| taken & T::REGISTERS.units_of_all(&bank[bank.len() - 4..]) != 0)
    }

    fn allocate_generally(&mut self, machine: &mut Machine<T::Inst>, index: usize) {
        let mut operands: SmallVec<[(Reg, Role); 8]> = SmallVec::new();
        let node = &mut machine.nodes[index];
        self.span = node.span;
        let Effects { mut reads, mut writes } = machine.effects[node.effects as usize];
        visit_registers::<T>(&mut node.operation, &mut machine.asms, |reg, role| {
            let fixed = if reg.is_physical() { units::<T>(*reg) & !self.reserved } else { 0 };
            reads |= if role == Role::Def { 0 } else { fixed };
            writes |= if role == Role::Use { 0 } else { fixed };
            operands.push((*reg, role));
        });
        let mut hint = match node.operation {
            Operation::Copy { to, from, .. } => {
                if to.is_physical() {
                    to
                } else {
                    from
                }
            }
            _ => Reg::NONE,
        };
        let is_copy = hint.is_some();
        self.written |= writes;
        self.evict(machine, writes);
        // A copy's result may stay in the physical register that it comes from.
        let shared = if is_copy && writes == 0 { self.units_held_by(&operands) } else { 0 };
        self.evict(machine, reads & !shared);
        let mut chosen: SmallVec<[Reg; 8]> = operands.iter().map(|&(reg, _)| reg).collect();
        let mut busy = writes | if is_copy { 0 } else { reads };
        let mut stores: SmallVec<[(usize, Reg); 2]> = SmallVec::new();
        for (position, number) in virtuals_with(&operands, |role| role != Role::Use) {
            chosen[position] = self.take(machine, number, hint, busy);
            busy |= units::<T>(chosen[position]);
            stores.push((number, chosen[position]));
        }
        let mut busy = reads;
        for (position, number) in virtuals_with(&operands, |role| role != Role::Use) {
            if operands[position].1 == Role::Def {
                hint = self.release(number);
            } else {
                busy |= units::<T>(chosen[position]);
            }
        }
        let live_after = self.pinned;
        self.pinned = self.pinned & !writes | reads;
        for (position, number) in virtuals_with(&operands, |role| role == Role::Use) {
            chosen[position] = self.take(machine, number, hint, busy | live_after & !writes);
            busy |= units::<T>(chosen[position]);
        }
        virtuals_with(&operands, |role| role == Role::EarlyDef).for_each(|(_, number)| _ = self.release(number));
        for (number, reg) in stores {
            let data = machine.virtuals[number];
            if data.spill.is_some() || data.crosses_blocks {
                self.insert(T::store(machine.spill_slot(number), reg, data.ty));
            }
        }
        let mut chosen = chosen.into_iter();
        let operation = &mut machine.nodes[index].operation;
        visit_registers::<T>(operation, &mut machine.asms, |reg, _| *reg = chosen.next().unwrap_or(*reg));
    }

    fn units_held_by(&self, operands: &[(Reg, Role)]) -> Units {
        virtuals_with(operands, |_| true).fold(0, |held, (_, number)| held | units::<T>(self.homes[number]))
    }

    /// The register of a virtual one, which gets one outside `busy` if it has none.
    fn take(&mut self, machine: &mut Machine<T::Inst>, number: usize, hint: Reg, busy: Units) -> Reg {
        if self.homes[number].is_some() {
            return self.homes[number];
        }
        let data = machine.virtuals[number];
        let hint = if hint.is_physical() { hint } else { data.hint };
        let reg = self.free_register(&data, hint, busy).unwrap_or_else(|| {
            let taken = busy | self.pinned | self.reserved | !data.allowed;
            let mut bank = T::REGISTERS.bank(data.class).iter().rev().copied();
            let victim = bank.find(|&reg| units::<T>(reg) & taken == 0).expect("an instruction's operands fit");
            self.evict(machine, units::<T>(victim));
            victim
        });
        self.occupy(number, reg);
        reg
    }

    #[inline(always)]
    fn free_register(&self, data: &Virtual, hint: Reg, busy: Units) -> Option<Reg> {
        let taken = busy | self.held | self.pinned | self.reserved | !data.allowed;
        let bank = T::REGISTERS.bank(data.class);
        if units::<T>(hint) & taken == 0 && T::REGISTERS.suits(hint, data) {
            return Some(hint);
        }
        bank.iter().copied().find(|&reg| units::<T>(reg) & taken == 0)
    }

    #[inline(always)]
    fn occupy(&mut self, number: usize, reg: Reg) {
        self.homes[number] = reg;
        for end in [units::<T>(reg).trailing_zeros(), units::<T>(reg).leading_zeros() ^ 63] {
            self.holders[end as usize % 64] = number as u32;
        }
        self.held |= units::<T>(reg);
        self.written |= units::<T>(reg);
    }

    fn release(&mut self, number: usize) -> Reg {
        let reg = std::mem::replace(&mut self.homes[number], Reg::NONE);
        self.held &= !units::<T>(reg);
        reg
    }

    /// Frees `wanted`: the values there are reloaded at the current point.
    #[inline]
    fn evict(&mut self, machine: &mut Machine<T::Inst>, wanted: Units) {
        while self.held & wanted != 0 {
            let number = self.holders[(self.held & wanted).trailing_zeros() as usize] as usize;
            let reg = self.release(number);
            self.insert(T::load(reg, machine.spill_slot(number), machine.virtuals[number].ty));
        }
    }

    fn insert(&mut self, inst: T::Inst) {
        self.inserted.push((self.position, Node::new(Operation::Inst(inst), self.span)));
    }

    /// Moves the block to the end of the nodes, with its spills and reloads in place.
    fn weave(&mut self, machine: &mut Machine<T::Inst>, block: Block) {
        let (old, start) = (machine.blocks[block].nodes.clone(), machine.nodes.len());
        let mut copied = old.start;
        while let Some((position, node)) = self.inserted.pop() {
            machine.nodes.extend_from_within(copied..position);
            machine.nodes.push(node);
            copied = position;
        }
        machine.nodes.extend_from_within(copied..old.end);
        machine.blocks[block].nodes = start..machine.nodes.len();
    }
}

/// The position and number of each virtual operand whose role is accepted.
fn virtuals_with(operands: &[(Reg, Role)], accept: impl Fn(Role) -> bool) -> impl Iterator<Item = (usize, usize)> {
    let accepted = operands.iter().enumerate().filter(move |(_, (_, role))| accept(*role));
    accepted.filter_map(|(position, &(reg, _))| Some((position, virtual_index(reg)?)))
}
