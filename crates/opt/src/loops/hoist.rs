//! Moves what does not change out of loops, and keeps memory that a loop works on in a variable instead.

use ir::{Block, Function, Inst, Ty, Value};
use smallvec::SmallVec;

use super::induction::Shape;
use crate::alias::{Aliases, Location, Object};
use crate::pipeline::{Change, Context};
use crate::select::is_speculable;

/// Past this many writes in a loop, no load is checked against them.
const MOST_WRITES: usize = 100;
const MOST_PROMOTED: usize = 6;

struct Hoister<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    aliases: &'a Aliases<'a>,
    shape: Shape<'a>,
    /// The loop's loads, and its other instructions with effects.
    loads: Vec<Value>,
    effects: Vec<Value>,
    /// The accesses that are certain to be made whenever the loop is entered.
    certain: Vec<Value>,
    /// Stores to make on the way out: the edge, the store to imitate, and the variable to take the value from.
    write_backs: &'a mut Vec<(Block, Block, Inst, Ty, Value)>,
    remarks: &'a mut Vec<(Value, &'static str)>,
}

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    if context.graph.loops.all.is_empty() {
        return Change::None;
    }
    context.graph.estimate_frequencies(function);
    let aliases = Aliases::new(function, context);
    let (mut write_backs, mut remarks) = (Vec::new(), Vec::new());
    // Promotion comes last, since it hides a loop's stores until they are put back on its exits.
    let all = || context.graph.loops.all.iter().filter(|(_, data)| !data.is_too_deep());
    let innermost = all().filter(|(_, data)| !data.has_children).map(|(this, _)| (this, true));
    for (this, promotes) in all().map(|(this, _)| (this, false)).chain(innermost) {
        let Some(shape) = Shape::of(function, &context.graph, this) else { continue };
        let (loads, effects, certain) = (Vec::new(), Vec::new(), Vec::new());
        let (write_backs, remarks) = (&mut write_backs, &mut remarks);
        let mut hoister =
            Hoister { function, context, aliases: &aliases, shape, loads, effects, certain, write_backs, remarks };
        hoister.survey();
        if promotes { hoister.promote() } else { hoister.hoist() }
    }
    write_backs.sort_by_key(|&(from, to, ..)| (from, to));
    for edge in write_backs.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let block = function.split_edge(edge[0].0, edge[0].1);
        function.layout.push(block);
        let mut editor = function.before(function.terminator(block));
        for &(.., store, ty, variable) in edge {
            if let Inst::Store { address, offset, access, .. } = store {
                let value = editor.load(ty, variable, 0, ir::Access::aligned(ty.bytes()));
                editor.store(address, offset, value, access);
            }
        }
    }
    remarks.iter().for_each(|&(value, text)| context.remark(function.span(value), || text.into()));
    Change::Instructions.when(!remarks.is_empty()).max(Change::Graph.when(!write_backs.is_empty()))
}

impl Hoister<'_> {
    fn survey(&mut self) {
        let (function, graph) = (&*self.function, self.shape.graph);
        let ways_out =
            graph.exits(self.shape.this).map(|(from, _)| from).chain(graph.latches(self.shape.this).iter().copied());
        let last_certain =
            ways_out.reduce(|one, other| graph.dominators.common(one, other)).unwrap_or(self.shape.header);
        let mut may_have_stopped = false;
        for &block in self.shape.blocks() {
            // An inner loop may never end.
            may_have_stopped |= graph.loops.of(block) != Some(self.shape.this);
            for value in function
                .insts(block)
                .filter(|&value| !function[value].is_terminator() || matches!(function[value], Inst::AsmGoto { .. }))
            {
                match function[value] {
                    Inst::Load { access, .. } if access.is_plain() => self.loads.push(value),
                    inst if inst.has_effect() => self.effects.push(value),
                    _ => continue,
                }
                may_have_stopped |= !matches!(
                    function[value],
                    Inst::Load { .. } | Inst::Store { .. } | Inst::Copy { .. } | Inst::Fill { .. }
                );
                if !may_have_stopped && graph.dominators.dominates(block, last_certain) {
                    self.certain.push(value);
                }
            }
        }
    }

    fn hoist(&mut self) {
        let end = self.function.terminator(self.shape.preheader);
        let entered = self.function.blocks[self.shape.preheader].frequency;
        for &block in self.shape.blocks() {
            // What seldom runs is not worth a register throughout the loop.
            if self.shape.graph.loops.of(block) != Some(self.shape.this)
                || self.function.blocks[block].frequency < entered
            {
                continue;
            }
            let mut cursor = self.function.cursor(block);
            while let Some(value) = cursor.next(self.function) {
                if self.can_hoist(value) {
                    self.function.place_before(value, end);
                    self.remarks.push((value, "loop-invariant computation moved out of the loop"));
                }
            }
        }
    }

    fn can_hoist(&self, value: Value) -> bool {
        let function = &*self.function;
        let is_load = matches!(function[value], Inst::Load { access, .. } if access.is_plain());
        if !is_load && !is_speculable(function, value) {
            return false;
        }
        let mut is_invariant = true;
        function.for_each_operand(value, |operand| is_invariant &= self.shape.is_invariant(function, operand));
        match Location::of(function, value).filter(|_| is_invariant) {
            None => is_invariant && (!function.ty(value).is_float() || self.is_run_each_time(value)),
            Some(location) => {
                let is_constant =
                    matches!(location.object, Object::Global(symbol) if self.context.unit.constant(symbol).is_some());
                let is_unchanged = || {
                    self.effects.len() <= MOST_WRITES
                        && !self.effects.iter().any(|&effect| self.aliases.may_write(function, effect, &location))
                };
                (is_constant || is_unchanged()) && self.is_safe(value, &location)
            }
        }
    }

    /// Floating operations may raise exceptions, so they move only from a block that each iteration passes.
    fn is_run_each_time(&self, value: Value) -> bool {
        let graph = self.shape.graph;
        self.function.block_of(value).is_some_and(|block| {
            graph.latches(self.shape.this).iter().all(|&latch| graph.dominators.dominates(block, latch))
        })
    }

    /// Whether the location can be read before the loop.
    fn is_safe(&self, access: Value, location: &Location) -> bool {
        let function = &*self.function;
        let size = match (function[location.base], location.object) {
            (Inst::Slot(slot), _) => Some(function.slots[slot].size),
            (Inst::Global { .. }, Object::Global(symbol)) => self.context.unit.size_of(symbol),
            _ => None,
        };
        let is_inside =
            size.is_some_and(|size| u64::try_from(location.offset).is_ok_and(|offset| offset + location.size <= size));
        // A pointer that is certainly used points to an object that reaches at least as far as that use.
        let is_start = !matches!(function[location.base], Inst::Binary(..))
            && location.offset >= 0
            && location.class.names_member();
        let vouches = |other: Value| {
            Location::of(function, other).is_some_and(|known| {
                known.covers(location, function)
                    || is_start
                        && known.base == location.base
                        && known.class.names_member()
                        && known.offset >= location.offset + location.size as i64
            })
        };
        let before = std::iter::successors(function.last(self.shape.preheader), |&value| function.previous(value));
        let mut before = before.take(32).take_while(|&value| !matches!(function[value], Inst::Call(_)));
        is_inside
            || self.certain.contains(&access)
            || self.certain.iter().take(32).any(|&other| vouches(other))
            || before.any(vouches)
    }

    /// Gives each place that only the loop's own plain accesses touch a variable, which a later pass makes SSA.
    fn promote(&mut self) {
        if self.effects.len() + self.loads.len() > MOST_WRITES {
            return;
        }
        let mut promoted = 0;
        for index in 0..self.effects.len() {
            let store = self.effects[index];
            if let (Some(accesses), true) = (self.only_accesses(store), promoted < MOST_PROMOTED) {
                self.promote_place(store, &accesses);
                promoted += 1;
            }
        }
    }

    /// All the loop's accesses to the place of `store`, if nothing else may write there and one of them loads.
    fn only_accesses(&self, store: Value) -> Option<SmallVec<[Value; 8]>> {
        let function = &*self.function;
        let Inst::Store { address, offset, value, access } = function[store] else { return None };
        let is_own = matches!(function[address], Inst::Slot(slot) if function.slots[slot].size == function.ty(value).bytes().into());
        if !access.is_plain() || is_own || !self.shape.is_invariant(function, address) || function.ty(value).bytes() > 8
        {
            return None;
        }
        let is_same = |other: Value| match function[other] {
            Inst::Load { address: at, offset: by, access: how } => {
                (at, by, how, function.ty(other)) == (address, offset, access, function.ty(value))
            }
            Inst::Store { address: at, offset: by, access: how, value: stored } => {
                (at, by, how, function.ty(stored)) == (address, offset, access, function.ty(value))
            }
            _ => false,
        };
        let location = Location::of(function, store)?;
        let is_alone =
            self.effects.iter().all(|&other| is_same(other) || !self.aliases.may_write(function, other, &location));
        let is_inside = |other: &Value| !self.shape.is_invariant(function, *other);
        let accesses: SmallVec<[Value; 8]> =
            self.effects.iter().chain(&self.loads).copied().filter(is_inside).filter(|&other| is_same(other)).collect();
        let is_read = accesses.iter().any(|&other| matches!(function[other], Inst::Load { .. }));
        (is_alone && is_read && accesses.iter().any(|&other| self.is_safe(other, &location))).then_some(accesses)
    }

    fn promote_place(&mut self, store: Value, accesses: &[Value]) {
        let (inst, Some(location)) = (self.function[store], Location::of(self.function, store)) else { return };
        let Inst::Store { address, offset, value, access } = inst else { return };
        let (function, graph) = (&*self.function, self.shape.graph);
        let mut others = self.effects.iter().chain(&self.loads).filter(|other| !accesses.contains(other));
        // The stores can wait for the exits if nothing else reads there, and no store is invented that was not certain.
        let stores_late =
            accesses.iter().any(|other| matches!(function[*other], Inst::Store { .. }) && self.certain.contains(other))
                && !others.any(|&other| {
                    self.aliases.may_read(function, other, &location) || matches!(function[other], Inst::Call(_))
                })
                && graph.exits(self.shape.this).count() <= 4;
        let (ty, plain) = (function.ty(value), ir::Access::aligned(8));
        let mut editor = self.shape.before(self.function);
        let (variable, initial) = (editor.slot(ty.bytes().into(), 8), editor.load(ty, address, offset, access));
        editor.store(variable, 0, initial, plain);
        for &other in accesses {
            match self.function[other] {
                Inst::Store { value, .. } if !stores_late => {
                    _ = self.function.before(other).store(variable, 0, value, plain)
                }
                Inst::Store { value, .. } => {
                    self.function[other] = Inst::Store { address: variable, offset: 0, value, access: plain }
                }
                _ => self.function[other] = Inst::Load { address: variable, offset: 0, access: plain },
            }
        }
        if stores_late {
            self.write_backs.extend(graph.exits(self.shape.this).map(|(from, to)| (from, to, inst, ty, variable)));
        }
        self.remarks.push((store, "memory that the loop updates is kept in a register"));
    }
}
