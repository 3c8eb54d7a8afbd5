//! Exact floating-point arithmetic in any target's formats, on the bits of the numbers.

use std::cmp::Ordering;

use base::layout::FloatFormat;
use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::tree::BinaryOp;

/// Evaluates `$body` with `$F` standing for the type of the format.
macro_rules! in_format {
    ($format:expr, $F:ident => $body:expr) => {
        match $format {
            FloatFormat::Single => in_format!(@ Single, $F => $body),
            FloatFormat::Double => in_format!(@ Double, $F => $body),
            FloatFormat::X87 => in_format!(@ X87DoubleExtended, $F => $body),
            FloatFormat::Quad => in_format!(@ Quad, $F => $body),
        }
    };
    (@ $ty:ty, $F:ident => $body:expr) => {{
        type $F = $ty;
        $body
    }};
}

#[derive(Clone, Copy, Debug)]
pub struct Real {
    pub format: FloatFormat,
    pub bits: u128,
}

/// Which NaN or other special number to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    Infinity,
    QuietNan,
    SignalingNan,
    SmallestNormal,
}

impl Real {
    /// Reads decimal or hexadecimal digits without a suffix.
    pub fn parse(format: FloatFormat, text: &str) -> Option<Real> {
        let is_decimal = !text.contains(['x', 'X']);
        let bits = match format {
            FloatFormat::Single if is_decimal => text.parse::<f32>().ok()?.to_bits().into(),
            FloatFormat::Double if is_decimal => text.parse::<f64>().ok()?.to_bits().into(),
            _ => in_format!(format, F => F::from_str_r(text, Round::NearestTiesToEven).ok()?.value.to_bits()),
        };
        Some(Real { format, bits })
    }

    pub fn special(format: FloatFormat, which: Special, payload: u128) -> Real {
        let payload = Some(payload).filter(|&payload| payload != 0);
        let bits = in_format!(format, F => match which {
            Special::Infinity => F::INFINITY,
            Special::QuietNan => F::qnan(payload),
            Special::SignalingNan => F::snan(payload),
            Special::SmallestNormal => F::smallest_normalized(),
        }.to_bits());
        Real { format, bits }
    }

    pub fn from_integer(format: FloatFormat, value: i128, signed: bool) -> Real {
        let bits = in_format!(format, F => {
            if signed { F::from_i128(value) } else { F::from_u128(value as u128) }.value.to_bits()
        });
        Real { format, bits }
    }

    /// Truncates towards zero. A number out of range gives the nearest integer, and false.
    pub fn to_integer(self, width: u32, signed: bool) -> (i128, bool) {
        let width = width as usize;
        let result = in_format!(self.format, F => {
            let number = F::from_bits(self.bits);
            if signed { number.to_i128(width) } else { number.to_u128(width).map(|value| value as i128) }
        });
        (result.value, !result.status.contains(Status::INVALID_OP))
    }

    pub fn convert(self, format: FloatFormat) -> Real {
        if format == self.format {
            return self;
        }
        let bits = in_format!(self.format, From => in_format!(format, To => {
            FloatConvert::<To>::convert(From::from_bits(self.bits), &mut false).value.to_bits()
        }));
        Real { format, bits }
    }

    /// The result, and whether computing it at run time would raise "invalid" or "division by zero".
    pub fn arithmetic(self, op: BinaryOp, other: Real) -> (Real, bool) {
        let result = in_format!(self.format, F => {
            let (a, b) = (F::from_bits(self.bits), F::from_bits(other.bits));
            match op {
                BinaryOp::Add => a + b,
                BinaryOp::Subtract => a - b,
                BinaryOp::Multiply => a * b,
                _ => a / b,
            }
            .map(F::to_bits)
        });
        (Real { bits: result.value, ..self }, result.status.intersects(Status::INVALID_OP | Status::DIV_BY_ZERO))
    }

    pub fn compare(self, other: Real) -> Option<Ordering> {
        in_format!(self.format, F => F::from_bits(self.bits).partial_cmp(&F::from_bits(other.bits)))
    }

    pub fn sign_position(format: FloatFormat) -> u32 {
        in_format!(format, F => F::BITS as u32 - 1)
    }

    pub fn is_negative(self) -> bool {
        self.bits >> Real::sign_position(self.format) != 0
    }

    pub fn with_sign(self, negative: bool) -> Real {
        let sign = Real::sign_position(self.format);
        Real { bits: self.bits & !(1 << sign) | u128::from(negative) << sign, ..self }
    }

    pub fn is_zero(self) -> bool {
        self.with_sign(false).bits == 0
    }

    pub fn is_infinite(self) -> bool {
        in_format!(self.format, F => F::from_bits(self.bits).is_infinite())
    }
}

impl std::fmt::Display for Real {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.format {
            FloatFormat::Single => write!(formatter, "{:?}", f32::from_bits(self.bits as u32)),
            FloatFormat::Double => write!(formatter, "{:?}", f64::from_bits(self.bits as u64)),
            format => in_format!(format, F => write!(formatter, "{}", F::from_bits(self.bits))),
        }
    }
}
