//! IEEE 754 arithmetic with rounding modes and exception flags, whatever the host.
//!
//! Numbers are passed as their bits. The common case goes to the host's own unit: rounding to nearest, with
//! numbers far from the ends of the range. All else is worked out in software.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, StatusAnd};
pub use rustc_apfloat::{Round, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Single,
    Double,
    Extended,
    Quad,
}

/// Evaluates an expression with `$F` as the format's type.
macro_rules! with_type {
    ($format:expr, $F:ident => $body:expr) => {
        match $format {
            Format::Single => with_type!(@ Single, $F, $body),
            Format::Double => with_type!(@ Double, $F, $body),
            Format::Extended => with_type!(@ X87DoubleExtended, $F, $body),
            Format::Quad => with_type!(@ Quad, $F, $body),
        }
    };
    (@ $type:ty, $F:ident, $body:expr) => {{
        type $F = $type;
        $body
    }};
}

impl Format {
    pub const ALL: [Format; 4] = [Format::Single, Format::Double, Format::Extended, Format::Quad];

    #[inline]
    pub const fn bits(self) -> u32 {
        [32, 64, 80, 128][self as usize]
    }

    #[inline]
    pub const fn sign(self) -> u128 {
        1 << (self.bits() - 1)
    }

    /// The bits of the significand after the point.
    #[inline]
    const fn fraction_bits(self) -> u32 {
        [23, 52, 63, 112][self as usize]
    }

    #[inline]
    const fn fraction(self) -> u128 {
        (1 << self.fraction_bits()) - 1
    }

    /// The bit that marks a NaN as quiet.
    #[inline]
    const fn quiet(self) -> u128 {
        1 << (self.fraction_bits() - 1)
    }

    #[inline]
    pub const fn infinity(self) -> u128 {
        (self.sign() - 1) & !self.fraction()
    }

    #[inline]
    pub const fn is_nan(self, bits: u128) -> bool {
        bits & (self.sign() - 1) > self.infinity()
    }

    pub const fn is_signalling(self, bits: u128) -> bool {
        self.is_nan(bits) && bits & self.quiet() == 0
    }

    #[inline]
    pub const fn is_zero(self, bits: u128) -> bool {
        bits & (self.sign() - 1) == 0
    }

    #[inline]
    pub const fn is_subnormal(self, bits: u128) -> bool {
        !self.is_zero(bits) && bits & self.infinity() == 0
    }

    /// The power of two at or below a finite number's magnitude.
    pub fn exponent(self, bits: u128) -> i32 {
        with_type!(self, F => F::from_bits(bits).ilogb())
    }

    /// In decimal, with as many digits as tell it from its neighbours.
    pub fn text(self, bits: u128) -> String {
        match self {
            Format::Single => format!("{:?}", f32::from_bits(bits as u32)),
            Format::Double => format!("{:?}", f64::from_bits(bits as u64)),
            _ => with_type!(self, F => F::from_bits(bits).to_string()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// Which of two NaNs an operation gives.
#[derive(Clone, Copy, Debug)]
pub enum Choice {
    First,
    SignallingThenFirst,
    SignallingThenSecond,
    Larger,
}

/// What the standard leaves to each machine.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub choice: Choice,
    /// The NaN of an invalid operation has its sign bit set.
    pub default_is_negative: bool,
    /// It has every bit of its fraction set.
    pub default_is_full: bool,
    /// A result that rounds up to the least normal number has still underflowed.
    pub is_tiny_before_rounding: bool,
}

#[derive(Clone, Debug)]
pub struct Unit {
    pub rounding: Round,
    pub raised: Status,
    rules: Rules,
}

impl Unit {
    pub const fn new(rules: Rules) -> Unit {
        Unit { rounding: Round::NearestTiesToEven, raised: Status::OK, rules }
    }

    /// Raises the invalid flag and gives the machine's NaN for that.
    pub fn invalid(&mut self, format: Format) -> u128 {
        self.raised |= Status::INVALID_OP;
        let sign = if self.rules.default_is_negative { format.sign() } else { 0 };
        sign | format.infinity() | if self.rules.default_is_full { format.fraction() } else { format.quiet() }
    }

    /// The result, if an operand is a NaN.
    pub fn pass_nan(&mut self, format: Format, first: u128, second: u128) -> Option<u128> {
        let rank = |bits| match self.rules.choice {
            _ if !format.is_nan(bits) => 0,
            Choice::First => 1,
            Choice::SignallingThenFirst | Choice::SignallingThenSecond => 1 + u128::from(format.is_signalling(bits)),
            Choice::Larger => (bits & format.fraction()) << 1 | u128::from(bits & format.sign() == 0),
        };
        let takes_second = match self.rules.choice {
            Choice::SignallingThenSecond => rank(second) >= rank(first),
            _ => rank(second) > rank(first),
        };
        if format.is_signalling(first) || format.is_signalling(second) {
            self.raised |= Status::INVALID_OP;
        }
        Some(if takes_second { second } else { first })
            .filter(|&bits| format.is_nan(bits))
            .map(|bits| bits | format.quiet())
    }

    #[inline]
    fn may_use_host(&self) -> bool {
        self.raised.contains(Status::INEXACT) && self.rounding == Round::NearestTiesToEven
    }

    #[inline]
    pub fn calculate(&mut self, operation: Operation, format: Format, first: u128, second: u128) -> u128 {
        macro_rules! on_host {
            ($type:ty) => {{
                let (first, second) = (<$type>::from_bits(first as _), <$type>::from_bits(second as _));
                let result = match operation {
                    Operation::Add => first + second,
                    Operation::Subtract => first - second,
                    Operation::Multiply => first * second,
                    Operation::Divide => first / second,
                };
                // Far from the least numbers, the error of a rounding can itself be represented.
                let is_roomy = |number: $type| {
                    number.abs() > <$type>::MIN_POSITIVE / <$type>::EPSILON.powi(2) && number.abs() < <$type>::MAX / 4.0
                };
                let is_plain = |number: $type| number == 0.0 || is_roomy(number);
                let is_sum = matches!(operation, Operation::Add | Operation::Subtract);
                if is_plain(first)
                    && is_plain(second)
                    && (is_roomy(result) || (result == 0.0 && (is_sum || first == 0.0 || second == 0.0)))
                {
                    let is_exact = || match operation {
                        Operation::Add => result - first == second && result - second == first,
                        Operation::Subtract => first - result == second && result + second == first,
                        Operation::Multiply => first.mul_add(second, -result) == 0.0,
                        Operation::Divide => result.mul_add(second, -first) == 0.0,
                    };
                    if !self.raised.contains(Status::INEXACT) && !is_exact() {
                        self.raised |= Status::INEXACT;
                    }
                    return result.to_bits().into();
                }
            }};
        }
        match (format, self.rounding) {
            (Format::Single, Round::NearestTiesToEven) => on_host!(f32),
            (Format::Double, Round::NearestTiesToEven) => on_host!(f64),
            _ => {}
        }
        self.calculate_exactly(operation, format, first, second)
    }

    fn calculate_exactly(&mut self, operation: Operation, format: Format, first: u128, second: u128) -> u128 {
        if let Some(nan) = self.pass_nan(format, first, second) {
            return nan;
        }
        with_type!(format, F => {
            let (first, second) = (F::from_bits(first), F::from_bits(second));
            self.round::<F>(format, |rounding, scale| {
                let (first, scaled) = (first.scalbn(scale), second.scalbn(scale));
                match operation {
                    Operation::Add => first.add_r(scaled, rounding),
                    Operation::Subtract => first.sub_r(scaled, rounding),
                    Operation::Multiply => first.mul_r(second, rounding),
                    Operation::Divide => first.div_r(second, rounding),
                }
            })
        })
    }

    /// Takes the result and flags of `work`, which also multiplies by a power of two. The library does not flag an
    /// overflow that rounds to the largest number, nor an underflow that rounds to the least normal one, so at those
    /// edges the work is done again away from them.
    fn round<F: Float>(&mut self, format: Format, work: impl Fn(Round, i32) -> StatusAnd<F>) -> u128 {
        let StatusAnd { mut status, value } = work(self.rounding, 0);
        if value.is_nan() {
            return self.invalid(format);
        }
        if status == Status::INEXACT && value.is_largest() {
            status.set(Status::OVERFLOW, work(self.rounding, -1).value.ilogb() == F::MAX_EXP);
        } else if status == Status::INEXACT && value.is_smallest_normalized() {
            let rounding = if self.rules.is_tiny_before_rounding { Round::TowardZero } else { self.rounding };
            status.set(Status::UNDERFLOW, work(rounding, 1).value.ilogb() == F::MIN_EXP);
        }
        self.raised |= status;
        value.to_bits()
    }

    pub fn root(&mut self, format: Format, bits: u128) -> u128 {
        match format {
            _ if let Some(nan) = self.pass_nan(format, bits, bits) => nan,
            _ if format.is_zero(bits) || bits == format.infinity() => bits,
            _ if bits & format.sign() != 0 => self.invalid(format),
            Format::Single if self.may_use_host() => f32::from_bits(bits as u32).sqrt().to_bits().into(),
            Format::Double if self.may_use_host() => f64::from_bits(bits as u64).sqrt().to_bits().into(),
            _ => {
                // Digit by digit, from a significand in [1, 4) with 124 bits after the point.
                let half = format.exponent(bits).div_euclid(2);
                let number = with_type!(format, F => convert::<F, Quad>(F::from_bits(bits), Round::TowardZero).value);
                let (mut rest, mut root, mut digits) =
                    (0u128, 0u128, number.scalbn(124 - 2 * half).to_u128(128).value << 2);
                for _ in 0..120 {
                    (rest, digits, root) = (rest << 2 | digits >> 126, digits << 2, root << 1);
                    if rest > root << 1 {
                        (rest, root) = (rest - (root << 1) - 1, root + 1);
                    }
                }
                let whole = self.convert_integer(format, (root | u128::from(rest != 0)) as i128);
                self.scale(format, whole, half - 119)
            }
        }
    }

    /// Multiplies by a power of two.
    pub fn scale(&mut self, format: Format, bits: u128, power: i32) -> u128 {
        with_type!(format, F => {
            let (number, mut own) = (F::from_bits(bits), 0);
            let fraction = number.frexp(&mut own);
            if !number.is_finite_non_zero() {
                return bits;
            }
            // One factor is exact, so that the product is rounded once.
            let power = own.saturating_add(power).clamp(2 * F::MIN_EXP + 4, 2 * F::MAX_EXP - 2);
            let factor = F::from_u128(1).value.scalbn(power / 2);
            self.round::<F>(format, |rounding, scale| fraction.scalbn(power - power / 2 + scale).mul_r(factor, rounding))
        })
    }

    pub fn convert(&mut self, from: Format, to: Format, bits: u128) -> u128 {
        if let Some(nan) = self.pass_nan(from, bits, bits) {
            let fraction = (nan & from.fraction()) << (112 - from.fraction_bits()) >> (112 - to.fraction_bits());
            return if nan & from.sign() == 0 { 0 } else { to.sign() } | to.infinity() | fraction;
        }
        match (from, to) {
            (Format::Single, Format::Double) => f64::from(f32::from_bits(bits as u32)).to_bits().into(),
            _ => {
                let wide = with_type!(from, F => convert::<F, Quad>(F::from_bits(bits), self.rounding).value);
                with_type!(to, F => self.round::<F>(to, |rounding, scale| convert(wide.scalbn(scale), rounding)))
            }
        }
    }

    pub fn convert_integer(&mut self, format: Format, number: i128) -> u128 {
        match format {
            Format::Double if number.unsigned_abs() <= 1 << 53 => (number as i64 as f64).to_bits().into(),
            _ => with_type!(format, F => self.round::<F>(format, |rounding, _| F::from_i128_r(number, rounding))),
        }
    }

    /// Rounds to an integer within bounds. If it is a NaN or lies beyond them, the operation is invalid.
    pub fn to_integer(&mut self, format: Format, bits: u128, rounding: Round, bounds: (i128, i128)) -> Option<i128> {
        let number = f64::from_bits(bits as u64);
        let StatusAnd { status, value } = match (format, rounding) {
            (Format::Double, Round::TowardZero) if number.abs() < 1e18 => {
                if number as i64 as f64 == number { Status::OK } else { Status::INEXACT }.and((number as i64).into())
            }
            _ => with_type!(format, F => F::from_bits(bits).to_i128_r(127, rounding, &mut false)),
        };
        let fits = !status.contains(Status::INVALID_OP) && (bounds.0..=bounds.1).contains(&value);
        self.raised |= if fits { status } else { Status::INVALID_OP };
        fits.then_some(value)
    }

    /// Rounds to a whole number of the same format.
    pub fn to_whole(&mut self, format: Format, bits: u128, rounding: Round) -> u128 {
        self.pass_nan(format, bits, bits).unwrap_or_else(
            || with_type!(format, F => self.round::<F>(format, |_, _| F::from_bits(bits).round_to_integral(rounding))),
        )
    }

    /// `None` if an operand is a NaN. A quiet one is then invalid only if the comparison `signals`.
    #[inline]
    pub fn compare(&mut self, format: Format, first: u128, second: u128, signals: bool) -> Option<Ordering> {
        if format.is_nan(first) || format.is_nan(second) {
            if signals || format.is_signalling(first) || format.is_signalling(second) {
                self.raised |= Status::INVALID_OP;
            }
            return None;
        }
        let signed =
            |bits: u128| if bits & format.sign() == 0 { bits as i128 } else { -((bits ^ format.sign()) as i128) };
        Some(signed(first).cmp(&signed(second)))
    }

    /// The flags, each at its place among a status word's bits: invalid, division by zero, overflow, underflow, inexact.
    pub fn flags(&self, places: [u8; 5]) -> u32 {
        (0..5).map(|flag| u32::from(self.raised.bits() >> flag & 1) << places[flag]).sum()
    }

    pub fn set_flags(&mut self, word: u32, places: [u8; 5]) {
        self.raised = Status::from_bits_truncate((0..5).map(|flag| ((word >> places[flag]) as u8 & 1) << flag).sum());
    }
}

fn convert<From: FloatConvert<To>, To: Float>(number: From, rounding: Round) -> StatusAnd<To> {
    number.convert_r(rounding, &mut false)
}

/// What a comparison of two numbers was worked out from, for [`crate::Bus::condition`].
#[inline]
pub fn witness(first: u128, second: u128) -> u64 {
    let difference = first.wrapping_sub(second);
    difference as u64 ^ ((difference >> 64) as u64).rotate_left(17)
}
