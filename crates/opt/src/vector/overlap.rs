//! Whether a loop's accesses may be made several iterations at a time, and the tests that find out at run time.

use ir::{BinaryOp, Editor, Function, Inst, Predicate, Ty, Value};

use super::linear::{Linear, in_iteration};
use crate::alias::{Aliases, Location};
use crate::loops::induction::Shape;

/// A load or store that each iteration makes.
pub struct Stream {
    pub inst: Value,
    pub address: Value,
    pub offset: i32,
    pub ty: Ty,
    pub place: Linear,
    pub is_store: bool,
}

impl Stream {
    /// `None` unless it walks an array, or is a load from one place.
    pub fn of(function: &Function, shape: &Shape, inst: Value) -> Option<Stream> {
        let (address, offset, ty, is_store) = match function[inst] {
            Inst::Load { address, offset, .. } => (address, offset, function.ty(inst), false),
            Inst::Store { address, offset, value, .. } => (address, offset, function.ty(value), true),
            _ => return None,
        };
        let place = Linear::of(function, shape, address, offset)?;
        let walks = place.stride.unsigned_abs() == ty.bytes().into() && offset.unsigned_abs() < 1 << 30;
        (walks || !is_store && shape.is_invariant(function, address)).then_some(Stream {
            inst,
            address,
            offset,
            ty,
            place,
            is_store,
        })
    }

    fn is_at(&self, other: &Stream) -> bool {
        (self.address, self.offset, self.ty) == (other.address, other.offset, other.ty)
    }
}

/// Two streams that must be shown to keep clear of each other.
struct Pair<'a> {
    earlier: &'a Stream,
    later: &'a Stream,
    /// They also occur the other way round.
    is_mutual: bool,
}

pub struct Hazards<'a> {
    streams: &'a [Stream],
    pairs: Vec<Pair<'a>>,
    /// A constant distance allows no more iterations at once than this.
    pub most_lanes: u64,
}

impl<'a> Hazards<'a> {
    /// The streams are in the order of the loop's body.
    pub fn among(function: &Function, aliases: &Aliases, streams: &'a [Stream]) -> Option<Hazards<'a>> {
        let mut hazards = Hazards { streams, pairs: Vec::new(), most_lanes: u64::MAX };
        for (index, later) in streams.iter().enumerate() {
            for earlier in streams[..index].iter().filter(|earlier| earlier.is_store || later.is_store) {
                let stride = earlier.place.stride;
                let [one, other] = [Location::of(function, earlier.inst)?, Location::of(function, later.inst)?];
                match earlier.place.distance_to(&later.place).filter(|_| stride == later.place.stride) {
                    // It is safe for the later access to trail the earlier one by any distance.
                    Some(distance) => {
                        let ahead = function.pointer.signed(distance).saturating_mul(stride.signum());
                        if ahead > 0 {
                            hazards.most_lanes = hazards.most_lanes.min((ahead / stride.abs()) as u64);
                        }
                    }
                    // What is known of two places in one object holds only within an iteration.
                    None if one.distance_to(&other, function).is_none()
                        && !aliases.may_overlap(function, &one, &other) => {}
                    None => hazards.note(earlier, later),
                }
            }
        }
        Some(hazards)
    }

    fn note(&mut self, earlier: &'a Stream, later: &'a Stream) {
        if let Some(known) = self.pairs.iter_mut().find(|it| it.earlier.is_at(later) && it.later.is_at(earlier)) {
            known.is_mutual = true;
        } else if !self.pairs.iter().any(|it| it.earlier.is_at(earlier) && it.later.is_at(later)) {
            self.pairs.push(Pair { earlier, later, is_mutual: false });
        }
    }

    pub fn test_count(&self) -> usize {
        self.pairs.len()
    }

    /// Builds a value that is not zero if `lanes` iterations can be done at once, up to the one numbered `last`.
    pub fn test(&self, editor: &mut Editor, shape: &Shape, lanes: u32, last: Value) -> Option<Value> {
        let mut tester = Tester { first: editor.int(editor.ty(last), 0), editor, shape, last };
        let mut all = tester.editor.int(Ty::I32, 1);
        for pair in &self.pairs {
            let is_in_step = pair.earlier.place.stride == pair.later.place.stride;
            let safe = if is_in_step { tester.keep_distance(pair, lanes) } else { tester.are_apart(pair) }?;
            all = tester.editor.binary(BinaryOp::And, all, safe);
        }
        for &(extension, stride) in self.streams.iter().flat_map(|stream| &stream.place.extensions) {
            let safe = tester.never_wraps(extension, stride)?;
            all = tester.editor.binary(BinaryOp::And, all, safe);
        }
        Some(all)
    }
}

struct Tester<'a, 'f> {
    editor: &'a mut Editor<'f>,
    shape: &'a Shape<'a>,
    /// The numbers of two iterations.
    first: Value,
    last: Value,
}

impl Tester<'_, '_> {
    fn address(&mut self, stream: &Stream, iteration: Value, further: u32) -> Option<Value> {
        let address = in_iteration(self.editor, self.shape, stream.address, iteration)?;
        Some(self.editor.binary_int(BinaryOp::Offset, address, i64::from(stream.offset) + i64::from(further)))
    }

    fn keep_distance(&mut self, pair: &Pair, lanes: u32) -> Option<Value> {
        let (earlier, later) = (self.address(pair.earlier, self.first, 0)?, self.address(pair.later, self.first, 0)?);
        let (far, near) = if pair.earlier.place.stride > 0 { (later, earlier) } else { (earlier, later) };
        let ahead = self.editor.binary(BinaryOp::Sub, far, near);
        let width = i64::from(lanes * pair.earlier.ty.bytes());
        let least_unsafe = if pair.is_mutual { 1 - width } else { 1 };
        let rank = self.editor.binary_int(BinaryOp::Sub, ahead, least_unsafe);
        Some(self.editor.compare_int(Predicate::UnsignedGe, Ty::I32, rank, width - least_unsafe))
    }

    /// The start and the end of all that a stream touches.
    fn extent(&mut self, stream: &Stream) -> Option<(Value, Value)> {
        let (low, high) = if stream.place.stride < 0 { (self.last, self.first) } else { (self.first, self.last) };
        Some((self.address(stream, low, 0)?, self.address(stream, high, stream.ty.bytes())?))
    }

    fn are_apart(&mut self, pair: &Pair) -> Option<Value> {
        let (one, other) = (self.extent(pair.earlier)?, self.extent(pair.later)?);
        let below = self.editor.compare(Predicate::UnsignedLe, Ty::I32, one.1, other.0);
        let above = self.editor.compare(Predicate::UnsignedLe, Ty::I32, other.1, one.0);
        Some(self.editor.binary(BinaryOp::Or, below, above))
    }

    fn never_wraps(&mut self, extension: Value, stride: i64) -> Option<Value> {
        let pointer = self.editor.ty(self.last);
        let [start, end] = [self.first, self.last].map(|when| in_iteration(self.editor, self.shape, extension, when));
        let Inst::Unary(op, _) = self.editor.function[extension] else { return None };
        let [start, end] = [start?, end?].map(|value| self.editor.resize(value, pointer, op));
        let moved = self.editor.binary(BinaryOp::Sub, end, start);
        let expected = self.editor.binary_int(BinaryOp::Mul, self.last, stride);
        Some(self.editor.compare(Predicate::Eq, Ty::I32, moved, expected))
    }
}
