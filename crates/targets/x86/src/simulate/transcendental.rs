//! The x87's functions, worked out by series with 113 bits. Real processors differ among themselves in the last bit.

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round, Status};
use sim::float::{Format, Unit};

use crate::table::Op;

const PI: u128 = 0x4000_921f_b544_42d1_8469_898c_c517_01b8;
/// The 66 bits by which the x87 reduces an angle.
const SHORT_PI: u128 = PI >> 47 << 47;
const LN_2: u128 = 0x3ffe_62e4_2fef_a39e_f357_93c7_6730_07e6;
const LN_10: u128 = 0x4000_26bb_1bbb_5551_582d_d4ad_ac57_05a6;
/// Enough for a series whose terms halve.
const TERMS: i128 = 120;

fn whole(number: i128) -> Quad {
    Quad::from_i128(number).value
}

fn sum(first: Quad, second: Quad) -> Quad {
    (first + second).value
}

fn product(first: Quad, second: Quad) -> Quad {
    (first * second).value
}

fn quotient(first: Quad, second: Quad) -> Quad {
    (first / second).value
}

/// Term `n` is the one before it times `factor` and the fraction that `ratio` gives for `n`.
fn series(first: Quad, factor: Quad, ratio: impl Fn(i128) -> (i128, i128)) -> Quad {
    let (mut total, mut term) = (first, first);
    for (above, below) in (1..TERMS).map(ratio) {
        term = quotient(product(product(term, factor), whole(above)), whole(below));
        if sum(total, term) == total {
            break;
        }
        total = sum(total, term);
    }
    total
}

fn sine_and_cosine(angle: Quad) -> [Quad; 2] {
    let quarter = Quad::from_bits(SHORT_PI).scalbn(-1);
    let (rest, turned) = (angle.ieee_rem(quarter).value, angle.c_fmod(quarter.scalbn(2)).value);
    let quarters = quotient(sum(turned, -rest), quarter).to_i128_r(8, Round::NearestTiesToEven, &mut false).value;
    let square = -product(rest, rest);
    let (sine, cosine) =
        (series(rest, square, |n| (1, 2 * n * (2 * n + 1))), series(whole(1), square, |n| (1, 2 * n * (2 * n - 1))));
    [[sine, cosine], [cosine, -sine], [-sine, -cosine], [-cosine, sine]][quarters.rem_euclid(4) as usize]
}

/// The logarithm to base 2 of `1 + excess`, for a small excess.
fn logarithm_near_one(excess: Quad) -> Quad {
    let ratio = quotient(excess, sum(excess, whole(2)));
    quotient(series(ratio, product(ratio, ratio), |n| (2 * n - 1, 2 * n + 1)).scalbn(1), Quad::from_bits(LN_2))
}

fn logarithm(number: Quad) -> Quad {
    if number.is_zero() {
        return -Quad::INFINITY;
    }
    if number.is_negative() || number.is_infinite() {
        return if number.is_negative() { Quad::NAN } else { number };
    }
    let power = product(number, quotient(whole(4), whole(3))).ilogb();
    sum(whole(power.into()), logarithm_near_one(sum(number.scalbn(-power), whole(-1))))
}

/// The angle of a point, by Euler's series.
fn angle(x: Quad, y: Quad) -> Quad {
    let (pi, is_steep) = (Quad::from_bits(PI), y.abs() > x.abs());
    let slope = match (x.abs(), y.abs()) {
        (_, y) if y.is_zero() => y,
        (x, y) if x == y => whole(1),
        (x, y) if is_steep => quotient(x, y),
        (x, y) => quotient(y, x),
    };
    let first = quotient(slope, sum(whole(1), product(slope, slope)));
    let low = series(first, product(first, slope), |n| (2 * n, 2 * n + 1));
    let right = if is_steep { sum(pi.scalbn(-1), -low) } else { low };
    if x.is_negative() { sum(pi, -right) } else { right }.copy_sign(y)
}

/// What an instruction pushes, as a quad.
pub fn constant(op: Op) -> Option<u128> {
    let [ln_2, ln_10] = [LN_2, LN_10].map(Quad::from_bits);
    match op {
        Op::Fldpi => Some(PI),
        Op::Fldln2 => Some(LN_2),
        Op::Fldl2t => Some(quotient(ln_10, ln_2).to_bits()),
        Op::Fldl2e => Some(quotient(whole(1), ln_2).to_bits()),
        Op::Fldlg2 => Some(quotient(ln_2, ln_10).to_bits()),
        _ => None,
    }
}

fn widened(unit: &mut Unit, bits: u128) -> Quad {
    Quad::from_bits(unit.convert(Format::Extended, Format::Quad, bits))
}

fn narrowed(unit: &mut Unit, number: Quad) -> u128 {
    if number.is_nan() {
        unit.invalid(Format::Extended)
    } else {
        unit.convert(Format::Quad, Format::Extended, number.to_bits())
    }
}

/// The whole remainder in one step, and the low bits of the quotient.
pub fn remainder(unit: &mut Unit, x: u128, y: u128, rounds_to_nearest: bool) -> (u128, u16) {
    let (x, y) = (widened(unit, x), widened(unit, y).abs());
    let rest = if rounds_to_nearest { x.ieee_rem(y).value } else { x.c_fmod(y).value };
    let count = quotient(sum(x.c_fmod(y.scalbn(3)).value, -rest), y).abs().to_u128(8).value;
    (narrowed(unit, rest), count as u16)
}

/// The result for the top two numbers, which are not NaNs, and what the instruction pushes after it.
pub fn apply(unit: &mut Unit, op: Op, x_bits: u128, y: u128) -> [u128; 2] {
    let (x, y, unused) = (widened(unit, x_bits), widened(unit, y), Quad::ZERO);
    if x.is_zero() && (op == Op::Fxtract || (op == Op::Fyl2x && y.is_finite_non_zero())) {
        unit.raised |= Status::DIV_BY_ZERO;
    }
    let results = match op {
        Op::Fscale if y.is_infinite() => [product(x, if y.is_negative() { Quad::ZERO } else { y }), unused],
        Op::Fscale => return [unit.scale(Format::Extended, x_bits, y.to_i128(24).value as i32); 2],
        Op::Fxtract if !x.is_finite_non_zero() => [logarithm(x.abs()), x],
        Op::Fxtract => [whole(x.ilogb().into()), x.scalbn(-x.ilogb())],
        Op::F2xm1 if x.is_infinite() => [x.maximum(whole(-1)), unused],
        Op::F2xm1 => {
            let power = product(x, Quad::from_bits(LN_2));
            [
                if x.abs() == whole(1) {
                    sum(whole(1).scalbn(x.to_i128(8).value as i32), whole(-1))
                } else {
                    series(power, power, |n| (1, n + 1))
                },
                unused,
            ]
        }
        Op::Fyl2x => [product(y, logarithm(x)), unused],
        Op::Fyl2xp1 => {
            [product(y, if x.ilogb() < -1 { logarithm_near_one(x) } else { logarithm(sum(x, whole(1))) }), unused]
        }
        Op::Fpatan => [angle(x, y), unused],
        _ if x.is_infinite() => [Quad::NAN; 2],
        _ => match (op, sine_and_cosine(x)) {
            (Op::Fsin, [sine, _]) => [sine, unused],
            (Op::Fcos, [_, cosine]) => [cosine, unused],
            (Op::Fsincos, both) => both,
            (Op::Fptan, [sine, cosine]) => [quotient(sine, cosine), whole(1)],
            _ => unreachable!("{op:?} has no behaviour"),
        },
    };
    results.map(|result| narrowed(unit, result))
}
