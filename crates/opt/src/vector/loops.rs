//! Puts a vector loop in front of an innermost loop, which is then left with the last few iterations.
//!
//! ```text
//! guard:  too few iterations?          -> rest
//! checks: do the arrays overlap badly? -> rest
//! setup, vector body...
//! done:   no iteration left?           -> after
//! rest, scalar loop...
//! after:
//! ```

use cranelift_entity::EntityRef;
use ir::{BinaryOp, Block, Function, Hint, Incoming, Inst, Predicate, Ty, Value};
use rustc_hash::FxHashMap;

use super::body::Body;
use super::expression::Builder;
use super::lanes::{Lanes, cost};
use super::linear::in_iteration;
use super::overlap::{Hazards, Stream};
use super::reduction::Reduction;
use crate::alias::Aliases;
use crate::loops::induction::{ExitTest, Shape, evaluate};
use crate::pipeline::{Change, Context};
use crate::select::is_speculable;

const LARGEST_BODY: usize = 250;

type Refusal = &'static str;

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    if !context.options.has_vectors || context.options.for_size || function.attributes.is_cold {
        return Change::None;
    }
    let (mut outcomes, mut analyses) = (Vec::new(), None);
    for (this, _) in context.graph.loops.all.iter().filter(|(_, data)| !data.has_children) {
        let Some(shape) = Shape::of(function, &context.graph, this) else { continue };
        let span = function.span(function.terminator(context.graph.latches(this)[0]));
        let outcome = Candidate::survey(function, &shape).and_then(|candidate| {
            let (aliases, uses) =
                analyses.get_or_insert_with(|| (Aliases::new(function, context), crate::graph::count_uses(function)));
            candidate.vectorise(function, aliases, uses)
        });
        outcomes.push((span, outcome));
    }
    for &(span, outcome) in &outcomes {
        match outcome {
            Ok(lanes) => context.remark(span, || format!("loop vectorised: {lanes} iterations at once")),
            Err(reason) => context.missed(span, || format!("loop not vectorised: {reason}")),
        }
    }
    Change::Graph.when(outcomes.iter().any(|(_, outcome)| outcome.is_ok()))
}

struct Candidate<'a> {
    shape: &'a Shape<'a>,
    test: ExitTest,
    streams: Vec<Stream>,
    reductions: Vec<Reduction>,
}

/// The new blocks, to which nothing leads yet.
struct Draft {
    /// From `guard` to `after`.
    blocks: [Block; 7],
    /// What each of the header's phis starts as after the vector loop, and each result is if no iteration is left.
    resumed: Vec<(Value, Value)>,
    results: Vec<(Value, Value)>,
}

impl<'a> Candidate<'a> {
    fn survey(function: &Function, shape: &'a Shape<'a>) -> Result<Candidate<'a>, Refusal> {
        let test = shape.exit_test(function).filter(|test| {
            shape.graph.exits(shape.this).count() == 1 && function.ty(test.counter.phi) <= function.pointer
        });
        let test = test.ok_or("the number of iterations is not known when it starts")?;
        let mut streams = Vec::new();
        for (index, value) in shape.insts(function).enumerate() {
            let is_certain =
                function.block_of(value).is_some_and(|it| shape.graph.dominators.dominates(it, test.latch));
            let is_floating = |value| function.ty(value).is_float();
            match function[value] {
                _ if index > LARGEST_BODY => return Err("it is too long"),
                Inst::Load { access, .. } | Inst::Store { access, .. } if access.is_plain() => {
                    let stream = Stream::of(function, shape, value).filter(|_| is_certain);
                    streams.push(stream.ok_or("an access is not to the next element in each iteration")?);
                }
                Inst::Unary(_, operand) | Inst::Binary(_, _, operand, _)
                    if !is_certain && (is_floating(value) || is_floating(operand)) =>
                {
                    return Err("floating arithmetic under a condition may raise an exception");
                }
                Inst::Phi(_) | Inst::Jump(_) | Inst::Branch { .. } => {}
                _ if is_speculable(function, value) => {}
                _ => return Err("it calls, divides or has some other effect"),
            }
        }
        let carried = function.phis(shape.header).filter(|(phi, _)| shape.counters.iter().all(|it| it.phi != *phi));
        let reductions: Option<_> = carried.map(|(phi, _)| Reduction::of(function, shape, phi, test.latch)).collect();
        let reductions = reductions.ok_or("an iteration depends on the one before")?;
        Ok(Candidate { shape, test, streams, reductions })
    }

    fn descends(&self) -> bool {
        self.streams.iter().any(|stream| stream.place.stride < 0)
    }

    /// Gives the number of lanes.
    fn vectorise(&self, function: &mut Function, aliases: &Aliases, uses: &[u32]) -> Result<u32, Refusal> {
        if self.descends() && self.streams.iter().any(|stream| stream.place.stride > 0) {
            return Err("it walks arrays in both directions");
        }
        let scalar_cost: u32 = self.shape.insts(function).map(|value| cost(function, value)).sum();
        let hazards = Hazards::among(function, aliases, &self.streams)
            .filter(|hazards| hazards.most_lanes > 1 && hazards.test_count() <= 4 + scalar_cost as usize / 2)
            .ok_or("its arrays may overlap")?;
        let results = self.results(function, uses);
        let (lanes, draft) = ([16, 8, 4, 2].into_iter().filter(|&lanes| u64::from(lanes) <= hazards.most_lanes))
            .find_map(|lanes| Some((lanes, self.draft(function, &hazards, &results, lanes)?)))
            .ok_or("it has too few iterations, or an operation with no vector form")?;
        let vector_cost: u32 = function.insts(draft.blocks[3]).map(|value| cost(function, value)).sum();
        if 5 * vector_cost > 4 * scalar_cost * lanes {
            return Err("it would gain too little");
        }
        self.commit(function, &draft);
        Ok(lanes)
    }

    /// The loop's values that are used after it.
    fn results(&self, function: &Function, uses: &[u32]) -> Vec<Value> {
        let inside = self.shape.uses_inside(function);
        let is_used_after =
            |value: &Value| uses.get(value.index()).is_none_or(|all| all > inside.get(value).unwrap_or(&0));
        self.shape.insts(function).filter(is_used_after).collect()
    }

    fn draft(&self, function: &mut Function, hazards: &Hazards, results: &[Value], count: u32) -> Option<Draft> {
        if self.streams.iter().any(|stream| stream.place.stride.unsigned_abs() * u64::from(count) > 16) {
            return None;
        }
        let (shape, pointer, span) =
            (self.shape, function.pointer, function.span(function.terminator(self.test.latch)));
        let blocks @ [guard, checks, setup, block, done, rest, after] = [(); 7].map(|()| function.new_block());
        let next = [checks, setup, block, done, after, shape.header, self.test.exit];
        let ends: [Value; 7] =
            std::array::from_fn(|at| function.push(blocks[at], Inst::Jump(next[at]), Ty::Void, span));
        let branch = |condition, then, otherwise| Inst::Branch { condition, then, otherwise, hint: Hint::None };

        let editor = &mut function.before(function.terminator(guard));
        let last = self.test.repeats_as(editor, pointer);
        if evaluate(editor.function, last).is_some_and(|last| last + 1 < count.into()) {
            return None;
        }
        let iterations = editor.binary_int(BinaryOp::Add, last, 1);
        let vectorised = editor.binary_int(BinaryOp::And, iterations, -i64::from(count));
        let is_safe = hazards.test(&mut function.before(ends[1]), shape, count, last)?;

        let body = Body { shape, setup, block, descends: self.descends() };
        let first = function.int(pointer, 0);
        let mut builder = Builder::new(Lanes { editor: function.before(ends[3]), count }, &body);
        let index = body.phi(&mut builder, first);
        let accumulated = body.build(&mut builder, index, &self.streams, &self.reductions)?;
        let mut lanes = builder.lanes;
        let next_index = lanes.editor.binary_int(BinaryOp::Add, index, count.into());
        let goes_on = lanes.editor.compare(Predicate::Ne, Ty::I32, next_index, vectorised);
        lanes.editor.function.add_incoming(index, block, next_index);

        lanes.editor.before = ends[4];
        let (mut resumed, mut totals) = (Vec::new(), FxHashMap::default());
        for (reduction, vector) in self.reductions.iter().zip(accumulated) {
            let total = reduction.result(&mut lanes, vector)?;
            resumed.push((reduction.phi, total));
            totals.insert(reduction.next, total);
        }
        let editor = &mut lanes.editor;
        resumed.extend(shape.counters.iter().map(|counter| (counter.phi, counter.after(editor, vectorised))));
        let is_finished = editor.compare(Predicate::Eq, Ty::I32, vectorised, iterations);
        let result =
            |&value| Some((value, totals.get(&value).copied().or_else(|| in_iteration(editor, shape, value, last))?));
        let results = results.iter().map(result).collect::<Option<_>>()?;

        function[ends[0]] = branch(vectorised, checks, rest);
        function[ends[1]] = branch(is_safe, setup, rest);
        function[ends[3]] = branch(goes_on, block, done);
        function[ends[4]] = branch(is_finished, after, rest);
        Some(Draft { blocks, resumed, results })
    }

    fn commit(&self, function: &mut Function, draft: &Draft) {
        let (preheader, ExitTest { latch, exit, .. }) = (self.shape.preheader, self.test);
        let [guard, checks, _, _, done, rest, after] = draft.blocks;
        let phi_of = |function: &mut Function, entries: &[(Block, Value)]| {
            Inst::Phi(function.list(entries.iter().map(|&(block, value)| Incoming { block, value })))
        };
        function.layout.extend(draft.blocks);
        function.map_successors(preheader, |_| guard);
        function.map_successors(latch, |to| if to == exit { after } else { to });
        function.rename_predecessor(exit, latch, after);
        for &(phi, resumed) in &draft.resumed {
            let Inst::Phi(list) = function[phi] else { continue };
            let start = function.incoming_from(list, preheader);
            let merged = phi_of(function, &[(guard, start), (checks, start), (done, resumed)]);
            let merged = function.insert(function.terminator(rest), merged, function.ty(phi));
            function.retain_incoming(phi, |entry| entry.block != preheader);
            function.add_incoming(phi, rest, merged);
        }
        // Each result becomes a phi after the loop, where its other users find it, and a twin takes its place inside.
        let mut twins = FxHashMap::default();
        for &(value, early) in &draft.results {
            let twin = function.duplicate(value);
            function.place_before(twin, value);
            function[value] = phi_of(function, &[(latch, twin), (done, early)]);
            function.place_first(value, after);
            twins.insert(value, twin);
        }
        for value in self.shape.insts(function).collect::<Vec<_>>() {
            function.map_operands(value, |_, operand| twins.get(&operand).copied().unwrap_or(operand));
        }
    }
}
