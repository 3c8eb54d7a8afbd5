//! Conditions, and what one says about another.

use ir::{Block, Function, Inst, Predicate, Reach, Ty, Value};

/// `left predicate right`, where a missing `right` is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Condition {
    pub predicate: Predicate,
    pub left: Value,
    pub right: Option<Value>,
}

/// The numbers from `start` to `start + span`, going round past the largest unsigned one if need be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub start: u64,
    pub span: u64,
    pub mask: u64,
}

impl Range {
    pub fn up_to(most: u64, ty: Ty) -> Range {
        Range { start: 0, span: most, mask: ty.mask() }
    }

    /// The numbers `x` with `x predicate number`. `None` if that is all of them or none.
    pub fn satisfying(predicate: Predicate, ty: Ty, number: i64) -> Option<Range> {
        use Predicate::*;
        let (mask, number) = (ty.mask(), ty.unsigned(number));
        let least = if predicate.is_signed() { ty.unsigned(ty.signed_min()) } else { 0 };
        let rank = number.wrapping_sub(least) & mask;
        match predicate {
            Eq => Some(Range { start: number, span: 0, mask }),
            SignedLt | UnsignedLt => Some(Range { start: least, span: rank.checked_sub(1)?, mask }),
            SignedLe | UnsignedLe => (rank != mask).then_some(Range { start: least, span: rank, mask }),
            Ne | SignedGe | SignedGt | UnsignedGe | UnsignedGt => {
                Range::satisfying(predicate.negated()?, ty, number as i64)?.complement()
            }
            _ => None,
        }
    }

    pub fn complement(self) -> Option<Range> {
        let span = (self.mask - self.span).checked_sub(1)?;
        Some(Range { start: self.start.wrapping_add(self.span + 1) & self.mask, span, ..self })
    }

    pub fn contains(self, other: Range) -> bool {
        let from_start = other.start.wrapping_sub(self.start) & self.mask;
        self.span == self.mask || from_start <= self.span && other.span <= self.span - from_start
    }

    /// Whether every number of this range is in `wanted`, or none is.
    pub fn decides(self, wanted: Range) -> Option<bool> {
        match wanted.contains(self) {
            true => Some(true),
            false => wanted.complement()?.contains(self).then_some(false),
        }
    }

    /// The numbers in either, if they make one range that is not everything.
    pub fn union(self, other: Range) -> Option<Range> {
        let extended = |first: Range, second: Range| {
            let from_start = second.start.wrapping_sub(first.start) & first.mask;
            let span = from_start.checked_add(second.span)?.max(first.span);
            (from_start <= first.span.saturating_add(1) && span < first.mask).then_some(Range { span, ..first })
        };
        extended(self, other).or_else(|| extended(other, self))
    }
}

/// Which of less, equal and greater a predicate allows, as three bits.
fn outcomes(predicate: Predicate) -> u8 {
    match predicate.unsigned() {
        Predicate::Eq => 0b010,
        Predicate::Ne => 0b101,
        Predicate::UnsignedLt => 0b100,
        Predicate::UnsignedLe => 0b110,
        Predicate::UnsignedGt => 0b001,
        _ => 0b011,
    }
}

impl Condition {
    /// That `value` is not zero.
    #[inline]
    pub fn of(function: &Function, value: Value) -> Condition {
        match function[value] {
            Inst::Compare(predicate, left, right) if function.ty(left).is_narrow_int() => {
                Condition { predicate, left, right: Some(right) }
            }
            _ => Condition { predicate: Predicate::Ne, left: value, right: None },
        }
    }

    /// What holds when `from` goes to `to`.
    pub fn on_edge(function: &Function, from: Block, to: Block) -> Option<Condition> {
        let Inst::Branch { condition, then, otherwise, .. } = function[function.terminator(from)] else { return None };
        let holds = Condition::of(function, condition);
        match (then == to, otherwise == to) {
            (true, false) => Some(holds),
            (false, true) => Some(holds.negated()),
            _ => None,
        }
    }

    pub fn negated(self) -> Condition {
        Condition { predicate: self.predicate.negated().expect("conditions are on integers"), ..self }
    }

    pub fn map(self, mut map: impl FnMut(Value) -> Option<Value>) -> Option<Condition> {
        let right = match self.right {
            Some(right) => Some(map(right)?),
            None => None,
        };
        Some(Condition { left: map(self.left)?, right, ..self })
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        std::iter::once(self.left).chain(self.right)
    }

    fn number(&self, function: &Function) -> Option<i64> {
        self.right.map_or(Some(0), |right| function.as_int(right))
    }

    /// The value that this merely says is not zero.
    pub fn as_truth(&self, function: &Function) -> Option<Value> {
        (self.predicate == Predicate::Ne && self.number(function) == Some(0)).then_some(self.left)
    }

    /// The values of `left` for which it holds, if `right` is constant.
    #[inline]
    pub fn range(&self, function: &Function) -> Option<Range> {
        let ty = Some(function.ty(self.left)).filter(|ty| ty.is_narrow_int())?;
        Range::satisfying(self.predicate, ty, self.number(function)?)
    }

    /// Settles a comparison of an object's address with null.
    pub fn by_address(&self, function: &Function) -> Option<bool> {
        let is_object = match function[self.left] {
            Inst::Global { reach, offset, .. } => reach != Reach::Weak && (0..1 << 20).contains(&offset),
            inst => matches!(inst, Inst::Slot(_)),
        };
        (is_object && self.predicate.is_equality() && self.number(function) == Some(0))
            .then_some(self.predicate == Predicate::Ne)
    }

    /// Whether `other` holds, given that this does.
    #[inline]
    pub fn implies(&self, other: &Condition, function: &Function) -> Option<bool> {
        if self.left == other.left
            && let (Some(known), Some(wanted)) = (self.range(function), other.range(function))
        {
            return known.decides(wanted);
        }
        let predicate = match () {
            _ if (self.left, self.right) == (other.left, other.right) => other.predicate,
            _ if (Some(self.left), self.right) == (other.right, Some(other.left)) => other.predicate.swapped(),
            _ => return None,
        };
        let is_comparable = self.predicate.is_equality()
            || predicate.is_equality()
            || self.predicate.is_signed() == predicate.is_signed();
        let (known, wanted) = (outcomes(self.predicate), outcomes(predicate));
        (is_comparable && (known & !wanted == 0 || known & wanted == 0)).then_some(known & wanted != 0)
    }
}
