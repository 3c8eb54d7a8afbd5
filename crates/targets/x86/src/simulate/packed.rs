//! SSE's integer arithmetic, shuffles and cryptography. A vector is a `u128`, with lane 0 in its lowest bits.

use super::decoded::{Decoded, Kind};
use super::{CARRY, Cpu, IS_ZERO};
use crate::table::Op;

pub fn lane(vector: u128, bits: u32, index: u32) -> u128 {
    vector >> (bits * index) & u128::MAX >> (128 - bits)
}

pub fn signed_lane(vector: u128, bits: u32, index: u32) -> i128 {
    (vector << (128 - bits * (index + 1))) as i128 >> (128 - bits)
}

/// Makes a vector from the low bits of each lane's value.
pub fn lanes(bits: u32, mut value: impl FnMut(u32) -> u128) -> u128 {
    (0..128 / bits).map(|index| lane(value(index), bits, 0) << (bits * index)).sum()
}

fn saturated(value: i128, bits: u32, is_signed: bool) -> i128 {
    if is_signed { value.clamp(-1 << (bits - 1), !(-1 << (bits - 1))) } else { value.clamp(0, !(-1 << bits)) }
}

/// The bits in a lane, by a letter of a mnemonic; the `s` and `d` of floating lanes come after a `p`.
fn width(op: Op, from_end: usize) -> u32 {
    let name = op.name().as_bytes();
    match name[..name.len() - from_end] {
        [.., b'p', b'd'] | [.., b'q'] => 64,
        [.., b'd' | b's'] => 32,
        [.., b'w'] => 16,
        _ => 8,
    }
}

impl Cpu {
    /// The first operand's new value, from its old one and the second operand's.
    pub(super) fn packed(&mut self, inst: &Decoded, old: u128, new: u128) -> u128 {
        let (op, bits) = (inst.op, width(inst.op, 0));
        let signed = |work: &dyn Fn(i128, i128) -> i128| {
            lanes(bits, |index| work(signed_lane(old, bits, index), signed_lane(new, bits, index)) as u128)
        };
        let unsigned = |work: &dyn Fn(i128, i128) -> i128| {
            lanes(bits, |index| work(lane(old, bits, index) as i128, lane(new, bits, index) as i128) as u128)
        };
        let neighbours = |work: &dyn Fn(i128, i128) -> i128| {
            lanes(bits, |index| {
                let (vector, even) = (if index < 64 / bits { old } else { new }, 2 * index % (128 / bits));
                work(signed_lane(vector, bits, even), signed_lane(vector, bits, even + 1)) as u128
            })
        };
        let count = (new as u64).min(64) as u32;
        match op {
            Op::Pand | Op::Andps | Op::Andpd => old & new,
            Op::Pandn | Op::Andnps | Op::Andnpd => !old & new,
            Op::Por | Op::Orps | Op::Orpd => old | new,
            Op::Pxor | Op::Xorps | Op::Xorpd => old ^ new,
            Op::Paddb | Op::Paddw | Op::Paddd | Op::Paddq => signed(&|a, b| a + b),
            Op::Psubb | Op::Psubw | Op::Psubd | Op::Psubq => signed(&|a, b| a - b),
            Op::Paddsb | Op::Paddsw => signed(&|a, b| saturated(a + b, bits, true)),
            Op::Psubsb | Op::Psubsw => signed(&|a, b| saturated(a - b, bits, true)),
            Op::Paddusb | Op::Paddusw => unsigned(&|a, b| saturated(a + b, bits, false)),
            Op::Psubusb | Op::Psubusw => unsigned(&|a, b| saturated(a - b, bits, false)),
            Op::Pcmpeqb | Op::Pcmpeqw | Op::Pcmpeqd | Op::Pcmpeqq => signed(&|a, b| -i128::from(a == b)),
            Op::Pcmpgtb | Op::Pcmpgtw | Op::Pcmpgtd | Op::Pcmpgtq => signed(&|a, b| -i128::from(a > b)),
            Op::Pminsb | Op::Pminsw | Op::Pminsd => signed(&i128::min),
            Op::Pmaxsb | Op::Pmaxsw | Op::Pmaxsd => signed(&i128::max),
            Op::Pminub | Op::Pminuw | Op::Pminud => unsigned(&i128::min),
            Op::Pmaxub | Op::Pmaxuw | Op::Pmaxud => unsigned(&i128::max),
            Op::Pavgb | Op::Pavgw => unsigned(&|a, b| (a + b + 1) / 2),
            Op::Pmullw | Op::Pmulld => signed(&|a, b| a * b),
            Op::Pmulhw => signed(&|a, b| (a * b) >> 16),
            Op::Pmulhuw => unsigned(&|a, b| (a * b) >> 16),
            Op::Pmulhrsw => signed(&|a, b| (a * b + (1 << 14)) >> 15),
            Op::Pmuludq => signed(&|a, b| i128::from(a as u32) * i128::from(b as u32)),
            Op::Pmuldq => signed(&|a, b| i128::from(a as i32) * i128::from(b as i32)),
            Op::Pmaddwd => signed(&|a, b| i128::from(a as i16) * i128::from(b as i16) + (a >> 16) * (b >> 16)),
            Op::Pmaddubsw => {
                signed(&|a, b| saturated((a & 0xff) * i128::from(b as i8) + (a >> 8 & 0xff) * (b >> 8), 16, true))
            }
            Op::Psignb | Op::Psignw | Op::Psignd => signed(&|a, b| a * b.signum()),
            Op::Pabsb | Op::Pabsw | Op::Pabsd => signed(&|_, b| b.abs()),
            Op::Phaddw | Op::Phaddd => neighbours(&|a, b| a + b),
            Op::Phsubw | Op::Phsubd => neighbours(&|a, b| a - b),
            Op::Phaddsw => neighbours(&|a, b| saturated(a + b, 16, true)),
            Op::Phsubsw => neighbours(&|a, b| saturated(a - b, 16, true)),
            Op::Psllw | Op::Pslld | Op::Psllq => unsigned(&|a, _| a << count),
            Op::Psrlw | Op::Psrld | Op::Psrlq => unsigned(&|a, _| a >> count),
            Op::Psraw | Op::Psrad => signed(&|a, _| a >> count),
            Op::Pslldq => old.unbounded_shl(8 * count),
            Op::Psrldq => old.unbounded_shr(8 * count),
            Op::Psadbw => lanes(64, |half| differences(old >> (64 * half), new >> (64 * half), 8)),
            Op::Mpsadbw => {
                let (first, second) = (old >> (8 * (inst.immediate & 4)), new >> (32 * (inst.immediate & 3)));
                lanes(16, |index| differences(first >> (8 * index), second, 4))
            }
            Op::Phminposuw => (0..8)
                .map(|index| (lane(new, 16, index), index))
                .min()
                .map_or(0, |(least, at)| u128::from(at) << 16 | least),
            Op::Ptest => {
                self.flags = (u8::from(old & new == 0) * IS_ZERO) | (u8::from(!old & new == 0) * CARRY);
                self.witness = 0;
                old
            }
            Op::Pcmpestri | Op::Pcmpestrm | Op::Pcmpistri | Op::Pcmpistrm => self.compare_strings(inst, old, new),
            Op::Pclmulqdq => {
                let (first, second) =
                    (lane(old, 64, inst.immediate as u32 & 1), lane(new, 64, inst.immediate as u32 >> 4 & 1));
                (0..64).fold(0, |product, bit| product ^ ((first << bit) * (second >> bit & 1)))
            }
            Op::Aesenc | Op::Aesenclast | Op::Aesdec | Op::Aesdeclast | Op::Aesimc | Op::Aeskeygenassist => {
                aes(op, old, new, inst.immediate as u8)
            }
            _ => self.rearrange(inst, old, new),
        }
    }

    fn rearrange(&self, inst: &Decoded, old: u128, new: u128) -> u128 {
        let (op, bits, immediate) = (inst.op, width(inst.op, 0), inst.immediate as u32 & 0xff);
        let pick = |index: u32| immediate >> (2 * (index % 4)) & 3;
        let either = |takes_new: bool, bits, index| lane(if takes_new { new } else { old }, bits, index);
        let interleaved = |bits: u32, is_high: bool| {
            lanes(bits, |index| either(index % 2 == 1, bits, index / 2 + u32::from(is_high) * 64 / bits))
        };
        let narrowed = |bits: u32, is_signed| {
            let wide = |index| signed_lane(if index < 64 / bits { old } else { new }, 2 * bits, index % (64 / bits));
            lanes(bits, |index| saturated(wide(index), bits, is_signed) as u128)
        };
        match op {
            Op::Unpcklps | Op::Unpcklpd => interleaved(bits, false),
            Op::Unpckhps | Op::Unpckhpd => interleaved(bits, true),
            Op::Punpcklbw | Op::Punpcklwd | Op::Punpckldq => interleaved(bits / 2, false),
            Op::Punpckhbw | Op::Punpckhwd | Op::Punpckhdq => interleaved(bits / 2, true),
            Op::Punpcklqdq | Op::Punpckhqdq => interleaved(64, op == Op::Punpckhqdq),
            Op::Packsswb | Op::Packssdw => narrowed(bits, true),
            Op::Packuswb | Op::Packusdw => narrowed(bits, false),
            Op::Pmovsxbw | Op::Pmovsxbd | Op::Pmovsxbq | Op::Pmovsxwd | Op::Pmovsxwq | Op::Pmovsxdq => {
                lanes(bits, |index| signed_lane(new, width(op, 1), index) as u128)
            }
            Op::Pmovzxbw | Op::Pmovzxbd | Op::Pmovzxbq | Op::Pmovzxwd | Op::Pmovzxwq | Op::Pmovzxdq => {
                lanes(bits, |index| lane(new, width(op, 1), index))
            }
            Op::Movddup => lanes(64, |_| new),
            Op::Movsldup => lanes(32, |index| lane(new, 32, index & 2)),
            Op::Movshdup => lanes(32, |index| lane(new, 32, index | 1)),
            Op::Movmskps | Op::Movmskpd | Op::Pmovmskb => {
                (0..128 / bits).map(|index| lane(new, bits, index) >> (bits - 1) << index).sum()
            }
            Op::Shufps => lanes(32, |index| either(index >= 2, 32, pick(index))),
            Op::Shufpd => lanes(64, |index| either(index == 1, 64, immediate >> index & 1)),
            Op::Pshufd => lanes(32, |index| lane(new, 32, pick(index))),
            Op::Pshuflw => lanes(16, |index| lane(new, 16, if index < 4 { pick(index) } else { index })),
            Op::Pshufhw => lanes(16, |index| lane(new, 16, if index < 4 { index } else { 4 + pick(index) })),
            Op::Pshufb => {
                lanes(8, |index| u32::try_from(signed_lane(new, 8, index)).map_or(0, |from| lane(old, 8, from % 16)))
            }
            Op::Palignr => lanes(8, |index| {
                Some(index + immediate).filter(|&from| from < 32).map_or(0, |from| either(from < 16, 8, from % 16))
            }),
            Op::Blendps | Op::Blendpd | Op::Pblendw => {
                lanes(bits, |index| either(immediate >> index & 1 == 1, bits, index))
            }
            Op::Blendvps | Op::Blendvpd | Op::Pblendvb => {
                lanes(bits, |index| either(signed_lane(self.xmm[0], bits, index) < 0, bits, index))
            }
            Op::Insertps => {
                let value = lane(new, 32, if inst.operands[1].kind == Kind::Memory { 0 } else { pick(3) });
                lanes(32, |index| if index == pick(2) { value } else { lane(old, 32, index) } * u128::from(!immediate >> index & 1))
            }
            Op::Pinsrb | Op::Pinsrw | Op::Pinsrd | Op::Pinsrq => {
                lanes(bits, |index| if index == immediate % (128 / bits) { new } else { lane(old, bits, index) })
            }
            Op::Pextrb | Op::Pextrw | Op::Pextrd | Op::Pextrq | Op::Extractps => {
                lane(new, bits, immediate % (128 / bits))
            }
            op => unreachable!("{op:?} has no behaviour"),
        }
    }
}

fn differences(first: u128, second: u128, count: u32) -> u128 {
    (0..count).map(|index| lane(first, 8, index).abs_diff(lane(second, 8, index))).sum()
}

/// Multiplies in the field of AES (FIPS 197, 4.2).
const fn times(mut first: u8, mut second: u8) -> u8 {
    let mut product = 0;
    while second != 0 {
        product ^= first * (second & 1);
        (first, second) = (first << 1 ^ ((first >> 7) * 0x1b), second >> 1);
    }
    product
}

/// The S-box and its inverse. The powers of 3 and of its inverse run through the field together.
static BOXES: [[u8; 256]; 2] = {
    let (mut boxes, mut byte, mut inverse) = ([[0x63; 256], [0; 256]], 1u8, 1u8);
    loop {
        let image = inverse
            ^ inverse.rotate_left(1)
            ^ inverse.rotate_left(2)
            ^ inverse.rotate_left(3)
            ^ inverse.rotate_left(4)
            ^ 0x63;
        (boxes[0][byte as usize], boxes[1][image as usize]) = (image, byte);
        (byte, inverse) = (times(byte, 3), times(inverse, 0xf6));
        if byte == 1 {
            break boxes;
        }
    }
};

fn aes(op: Op, state: u128, key: u128, constant: u8) -> u128 {
    let decrypts = matches!(op, Op::Aesdec | Op::Aesdeclast | Op::Aesimc);
    let substituted = |vector, index| BOXES[usize::from(decrypts)][lane(vector, 8, index) as usize].into();
    let mixed = |vector| {
        let factors = if decrypts { [14, 11, 13, 9] } else { [2, 3, 1, 1] };
        let term = |index: u32, offset: u32| {
            times(lane(vector, 8, index & 12 | (index + offset) & 3) as u8, factors[offset as usize])
        };
        lanes(8, |index| (0..4).fold(0, |sum, offset| sum ^ term(index, offset)).into())
    };
    // Row `r` moves by `r` columns.
    let shifted = lanes(8, |index| substituted(state, index * if decrypts { 13 } else { 5 } % 16));
    match op {
        Op::Aesenc | Op::Aesdec => mixed(shifted) ^ key,
        Op::Aesenclast | Op::Aesdeclast => shifted ^ key,
        Op::Aesimc => mixed(key),
        _ => lanes(32, |index| {
            let word = lane(lanes(8, |index| substituted(key, index)), 32, index | 1) as u32;
            (if index % 2 == 0 { word } else { word.rotate_right(8) ^ u32::from(constant) }).into()
        }),
    }
}
