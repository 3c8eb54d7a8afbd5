//! Builds the body of a vector loop, whose lanes are successive iterations of the scalar one.
//!
//! A loop that walks down its arrays keeps their order in the lanes, so its earliest iteration is in the highest.

use ir::{BinaryOp, Block, Incoming, Inst, List, Ty, Value};
use smallvec::{SmallVec, smallvec};

use super::expression::{Builder, Bundle, Leaves};
use super::linear::{in_iteration, is_fixed_load};
use super::overlap::Stream;
use super::reduction::Reduction;
use crate::loops::induction::{Counter, Shape};

pub struct Body<'a> {
    pub shape: &'a Shape<'a>,
    /// The block just before the vector loop, and the loop's only block.
    pub setup: Block,
    pub block: Block,
    pub descends: bool,
}

impl Body<'_> {
    /// Makes the loads and stores of the iterations from the one numbered `index`, and gives each reduction's lanes.
    pub fn build(
        &self,
        builder: &mut Builder<Self>,
        index: Value,
        streams: &[Stream],
        reductions: &[Reduction],
    ) -> Option<Vec<Value>> {
        let mut accumulators = Vec::new();
        for reduction in reductions {
            builder.lanes.fits(builder.function().ty(reduction.phi)).then_some(())?;
            let initial = builder.at(self.uniform_place(builder), |it| reduction.initial(&mut it.lanes));
            accumulators.push(self.phi(builder, initial));
            builder.define(reduction.phi, accumulators[accumulators.len() - 1]);
        }
        streams.iter().filter(|it| it.place.stride != 0).try_for_each(|stream| self.access(builder, stream, index))?;
        let close = |(reduction, phi): (&Reduction, Value)| {
            let next = builder.whole(&smallvec![reduction.next])?;
            builder.lanes.editor.function.add_incoming(phi, self.block, next);
            Some(next)
        };
        reductions.iter().zip(accumulators).map(close).collect()
    }

    /// The caller adds its next value.
    pub fn phi(&self, builder: &mut Builder<Self>, initial: Value) -> Value {
        let editor = &mut builder.lanes.editor;
        let phi = editor.push(Inst::Phi(List::EMPTY), editor.ty(initial));
        editor.function.place_first(phi, self.block);
        editor.function.add_incoming(phi, self.setup, initial);
        phi
    }

    fn at_first(&self, builder: &mut Builder<Self>, value: Value) -> Option<Value> {
        builder.at(self.uniform_place(builder), |builder| {
            let editor = &mut builder.lanes.editor;
            let first = editor.int(editor.function.pointer, 0);
            in_iteration(editor, self.shape, value, first)
        })
    }

    fn access(&self, builder: &mut Builder<Self>, stream: &Stream, index: Value) -> Option<()> {
        let start = self.at_first(builder, stream.address).filter(|_| builder.lanes.fits(stream.ty))?;
        let moved = match stream.place.stride {
            size @ 1.. => builder.lanes.editor.binary_int(BinaryOp::ShiftLeft, index, size.ilog2().into()),
            backwards => builder.lanes.editor.binary_int(BinaryOp::Mul, index, backwards),
        };
        let address = builder.lanes.editor.binary(BinaryOp::Offset, start, moved);
        let offset = stream.offset + (stream.place.stride.min(0) as i32) * (builder.lanes.count as i32 - 1);
        match builder.function()[stream.inst] {
            Inst::Load { access, .. } => {
                let loaded = builder.lanes.load(stream.ty, address, offset, access);
                builder.define(stream.inst, loaded);
            }
            Inst::Store { value, access, .. } => {
                let stored = builder.whole(&smallvec![value])?;
                builder.lanes.store(stored, address, offset, access);
            }
            _ => return None,
        }
        Some(())
    }

    fn counter(&self, builder: &mut Builder<Self>, counter: &Counter, lane: Ty) -> Option<Value> {
        let (step, count) = (builder.function().as_int(counter.step)? as u64, builder.lanes.count);
        let initial = builder.at(self.uniform_place(builder), |builder| {
            let lanes = &mut builder.lanes;
            let ahead = |index: u32| step.wrapping_mul(if self.descends { count - 1 - index } else { index }.into());
            let (start, steps) = (lanes.splat(counter.start, lane), lanes.constant(lane, ahead));
            lanes.editor.binary(BinaryOp::Add, start, steps)
        });
        let (phi, lanes) = (self.phi(builder, initial), &mut builder.lanes);
        let stride = lanes.constant(lane, |_| step.wrapping_mul(count.into()));
        let next = lanes.editor.binary(BinaryOp::Add, phi, stride);
        lanes.editor.function.add_incoming(phi, self.block, next);
        Some(phi)
    }

    /// Chooses among the entries of a phi in `join`, by the tests of the branches that lead to them.
    fn choice(&self, builder: &mut Builder<Self>, entries: &[Incoming], join: Block, lane: Ty) -> Option<Value> {
        if entries.iter().all(|entry| entry.value == entries[0].value) {
            return builder.vector(&smallvec![entries[0].value], lane);
        }
        let (function, graph) = (builder.function(), self.shape.graph);
        let fork = entries.iter().map(|entry| entry.block).reduce(|one, other| graph.dominators.common(one, other))?;
        let Inst::Branch { condition, then, otherwise, .. } = function[function.terminator(fork)] else { return None };
        let [yes, no] = [then, otherwise].map(|side| -> SmallVec<[Incoming; 4]> {
            let is_on_side = |entry: &Incoming| match side == join {
                true => entry.block == fork,
                false => graph.cfg.predecessors(side) == [fork] && graph.dominators.dominates(side, entry.block),
            };
            entries.iter().copied().filter(is_on_side).collect()
        });
        if yes.is_empty() || no.is_empty() || yes.len() + no.len() != entries.len() {
            return None;
        }
        let mask = builder.mask(&smallvec![condition])?;
        let (yes, no) = (self.choice(builder, &yes, join, lane)?, self.choice(builder, &no, join, lane)?);
        Some(builder.lanes.select(mask, yes, no))
    }
}

impl Leaves for Body<'_> {
    fn uniform(&self, builder: &mut Builder<Self>, bundle: &Bundle) -> Option<Value> {
        let function = builder.function();
        (self.shape.is_invariant(function, bundle[0]) || is_fixed_load(function, self.shape, bundle[0]))
            .then(|| self.at_first(builder, bundle[0]))?
    }

    fn uniform_place(&self, builder: &Builder<Self>) -> Value {
        builder.function().terminator(self.setup)
    }

    fn leaf(&self, builder: &mut Builder<Self>, bundle: &Bundle, lane: Ty) -> Option<Value> {
        let (function, value) = (builder.function(), bundle[0]);
        match (function[value], function.block_of(value)) {
            _ if let Some(counter) = self.shape.counters.iter().find(|counter| counter.phi == value) => {
                self.counter(builder, counter, lane)
            }
            (Inst::Phi(list), Some(join)) if join != self.shape.header => {
                let entries = function[list].to_vec();
                self.choice(builder, &entries, join, lane)
            }
            // Loads and reductions have been defined at their own width.
            _ => (lane < function.ty(value)).then(|| builder.whole(bundle))?,
        }
    }
}
