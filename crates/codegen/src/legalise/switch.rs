//! Turns a `switch` into a binary search over clusters: single ranges, bit tests and jump tables.
//!
//! A `Switch` that remains is a jump table: its value is an index as wide as a pointer, known to be in range.

use ir::{BinaryOp, Block, Case, Editor, Function, Hint, Inst, Predicate, Ty, UnaryOp, Value};
use rustc_hash::FxHashMap;

use crate::{Capabilities, Options};

const LEAST_TABLE_CASES: usize = 5;

pub fn expand_all(function: &mut Function, can: &Capabilities, options: &Options) {
    if !function.layout.iter().any(|&block| matches!(function[function.terminator(block)], Inst::Switch { .. })) {
        return;
    }
    for block in std::mem::take(&mut function.layout) {
        function.layout.push(block);
        let terminator = function.terminator(block);
        let Inst::Switch { value, cases } = function[terminator] else { continue };
        let mut cases = function[cases].to_vec();
        let edge_blocks = avoid_phis(function, block, &mut cases);
        let default = cases.pop().expect("a switch has a default").block;
        cases.retain(|case| case.block != default);
        cases.dedup_by(|next, case| {
            let adjoins = next.block == case.block && next.low - 1 == case.high;
            case.high = if adjoins { next.high } else { case.high };
            adjoins
        });
        let is_exhaustive = function[function.body_start(default)] == Inst::Unreachable;
        let (span, bounds) = (function.span(terminator), bounds_of(function, value));
        // Otherwise each test, and the table's index, would be widened by itself.
        let widens = !can.narrow_arithmetic && function.pointer == Ty::I64 && function.ty(value) < Ty::I64;
        let value =
            if widens { function.before(terminator).resize(value, Ty::I64, UnaryOp::SignExtend) } else { value };
        function.unlink(terminator);
        let clusters = cluster(&cases, if options.for_size { 3 } else { 8 }, function.pointer.bits());
        Expander { function, value, default, is_exhaustive, span }.search(block, &clusters, bounds);
        function.layout.extend(edge_blocks);
    }
}

/// Routes the edges to blocks with phis through new blocks, which any number of tests may then go to.
fn avoid_phis(function: &mut Function, from: Block, cases: &mut [Case]) -> Vec<Block> {
    let (mut routed, mut made) = (FxHashMap::default(), Vec::new());
    for case in cases.iter_mut() {
        if function.has_phis(case.block) {
            case.block = *routed.entry(case.block).or_insert_with(|| {
                let middle = function.new_block();
                function.push(middle, Inst::Jump(case.block), Ty::Void, function.span(function.terminator(from)));
                function.rename_predecessor(case.block, from, middle);
                made.push(middle);
                middle
            });
        }
    }
    made
}

fn bounds_of(function: &Function, value: Value) -> (i64, i64) {
    let least = function.ty(value).signed_min();
    match function[value] {
        Inst::Unary(UnaryOp::ZeroExtend, narrow) => (0, function.ty(narrow).mask() as i64),
        Inst::Binary(BinaryOp::And, _, _, mask) if let Some(mask @ 0..) = function.as_int(mask) => (0, mask),
        _ => (least, !least),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Range,
    Bits,
    Table,
}

#[derive(Clone, Copy)]
struct Cluster<'a> {
    method: Method,
    cases: &'a [Case],
}

impl Cluster<'_> {
    fn bounds(&self) -> (i64, i64) {
        (self.cases[0].low, self.cases[self.cases.len() - 1].high)
    }
}

/// A table may have `sparseness` entries for each case.
fn cluster(mut cases: &[Case], sparseness: u64, word_bits: u32) -> Vec<Cluster<'_>> {
    let mut clusters = Vec::new();
    while let Some(first) = cases.first() {
        let width = |case: &Case| case.high.abs_diff(first.low);
        let is_dense = |&(index, case): &(usize, &Case)| width(case) < sparseness * (index as u64 + 8);
        let reachable = cases.iter().enumerate().take_while(is_dense);
        let dense = reachable.filter(|&(index, case)| width(case) < sparseness * (index as u64 + 1)).last();
        let dense = dense.map_or(0, |(index, _)| index + 1);
        let other = cases.iter().take(word_bits as usize).map(|case| case.block).find(|&block| block != first.block);
        let fits_mask =
            |case: &&Case| width(case) < word_bits.into() && (case.block == first.block || Some(case.block) == other);
        let masked = cases.iter().take_while(fits_mask).count();
        let is_mixed = cases[..masked].iter().any(|case| case.block != first.block);
        let (method, count) = match () {
            _ if masked >= dense.max(if is_mixed { 5 } else { 3 }) => (Method::Bits, masked),
            _ if dense >= LEAST_TABLE_CASES => (Method::Table, dense),
            _ => (Method::Range, 1),
        };
        clusters.push(Cluster { method, cases: &cases[..count] });
        cases = &cases[count..];
    }
    clusters
}

struct Expander<'a> {
    function: &'a mut Function,
    value: Value,
    default: Block,
    /// The default is never taken.
    is_exhaustive: bool,
    span: base::Span,
}

impl Expander<'_> {
    /// Ends `block` with the instruction that `build` gives.
    fn end(&mut self, block: Block, build: impl FnOnce(&mut Editor) -> Inst) {
        let terminator = self.function.push(block, Inst::Unreachable, Ty::Void, self.span);
        self.function[terminator] = build(&mut self.function.before(terminator));
    }

    fn enter(&mut self, block: Block) -> Block {
        self.function.layout.push(block);
        block
    }

    /// `bounds` are what the value is known to lie within.
    fn search(&mut self, mut block: Block, clusters: &[Cluster], bounds: (i64, i64)) {
        let value = self.value;
        if clusters.len() > 3 {
            let (lower, upper) = clusters.split_at(clusters.len() / 2);
            let pivot = upper[0].bounds().0;
            let (then, otherwise) = (self.function.new_block(), self.function.new_block());
            self.end(block, |editor| {
                let condition = editor.compare_int(Predicate::SignedLt, Ty::I32, value, pivot);
                Inst::Branch { condition, then, otherwise, hint: Hint::None }
            });
            self.enter(then);
            self.search(then, lower, (bounds.0, pivot - 1));
            self.enter(otherwise);
            return self.search(otherwise, upper, (pivot, bounds.1));
        }
        let mut clusters = clusters.to_vec();
        clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.cases.len()));
        let Some((last, others)) = clusters.split_last() else {
            let default = self.default;
            return self.end(block, |_| Inst::Jump(default));
        };
        for cluster in others {
            let next = self.function.new_block();
            self.test(block, *cluster, bounds, Some(next));
            block = self.enter(next);
        }
        self.test(block, *last, bounds, (!self.is_exhaustive).then_some(self.default));
    }

    /// Goes to the cluster's targets, or to `miss` for a value outside it.
    fn test(&mut self, mut block: Block, cluster: Cluster, bounds: (i64, i64), miss: Option<Block>) {
        let (mut low, high) = cluster.bounds();
        let starts_near_zero = match cluster.method {
            Method::Range => false,
            Method::Bits => low > 0 && high < self.function.pointer.bits().into(),
            Method::Table => (1..4).contains(&low),
        };
        if starts_near_zero && miss.is_none_or(|miss| miss == self.default) {
            low = 0;
        }
        let value = self.value;
        let index = match low {
            0 => value,
            _ if low == high => value,
            _ => {
                let start = self.function.int(self.function.ty(value), low.wrapping_neg());
                let inst = Inst::Binary(BinaryOp::Add, ir::Wrap::Around, value, start);
                self.function.push(block, inst, self.function.ty(value), self.span)
            }
        };
        let is_range = cluster.method == Method::Range;
        let hit = if is_range { cluster.cases[0].block } else { self.function.new_block() };
        match miss.filter(|_| bounds.0 < low || bounds.1 > high) {
            None => self.end(block, |_| Inst::Jump(hit)),
            Some(otherwise) => self.end(block, |editor| {
                let condition = match low == high {
                    true => editor.compare_int(Predicate::Eq, Ty::I32, value, low),
                    false => editor.compare_int(Predicate::UnsignedLe, Ty::I32, index, high.wrapping_sub(low)),
                };
                let hint = if cluster.cases.len() > 8 { Hint::Likely } else { Hint::None };
                Inst::Branch { condition, then: hit, otherwise, hint }
            }),
        }
        if is_range {
            return;
        }
        block = self.enter(hit);
        let cases = cluster.cases.iter().map(|case| Case { low: case.low - low, high: case.high - low, ..*case });
        if cluster.method == Method::Bits {
            return self.test_bits(block, index, cases.collect());
        }
        let cases = self.function.list(cases.chain([Case::to(self.default)]));
        self.end(block, |editor| Inst::Switch {
            value: editor.resize(index, editor.function.pointer, UnaryOp::ZeroExtend),
            cases,
        });
    }

    fn test_bits(&mut self, block: Block, index: Value, mut cases: Vec<Case>) {
        let then = cases[0].block;
        let bits_of = |case: Case| u64::MAX >> (63 - case.high + case.low) << case.low;
        let mask = cases.extract_if(.., |case| case.block == then).fold(0, |mask, case| mask | bits_of(case));
        let otherwise = if cases.is_empty() { self.default } else { self.function.new_block() };
        self.end(block, |editor| {
            let mask = editor.int(editor.function.pointer, mask as i64);
            let shifted = editor.binary(BinaryOp::UnsignedShiftRight, mask, index);
            let condition = editor.binary_int(BinaryOp::And, shifted, 1);
            Inst::Branch { condition, then, otherwise, hint: Hint::None }
        });
        if !cases.is_empty() {
            self.enter(otherwise);
            self.test_bits(otherwise, index, cases);
        }
    }
}
