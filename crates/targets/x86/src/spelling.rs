//! How registers, sizes and the irregular mnemonics are written. The printer and the parser share these lists.

use asm::Reg;

use crate::inst::Size::{Byte, Dword, Qword, Word};
use crate::inst::{Cond, Inst, Modifier, Operand, RAX, RIP, Size, control, debug, high_byte, segment, st, xmm};
use crate::table::Op;
use crate::table::form::Sizing;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    #[default]
    Att,
    Intel,
}

/// The first eight registers at 8 and at 16 bits; `e` or `r` before the latter makes them wider.
const LOW_BYTES: [&str; 8] = ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"];
const WORDS: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
const HIGH_BYTES: [&str; 4] = ["ah", "ch", "dh", "bh"];
const SEGMENTS: [&str; 6] = ["es", "cs", "ss", "ds", "fs", "gs"];

/// Appends a register's name without its `%`. `size` matters only to general registers.
pub fn write_register(reg: Reg, size: Size, out: &mut String) {
    let number = reg.0 as usize % 16;
    let mut numbered = |before: &str, after: &str| out.extend([before, &number.to_string(), after]);
    match (reg.0, size) {
        (0..8, Byte) => out.push_str(LOW_BYTES[number]),
        (0..8, Word) => out.push_str(WORDS[number]),
        (0..8, _) => out.extend([if size == Dword { "e" } else { "r" }, WORDS[number]]),
        (8..16, _) => numbered("r", ["b", "w", "d"].get(size as usize).unwrap_or(&"")),
        (16..32, _) => numbered("xmm", ""),
        (32, _) => out.push_str("st"),
        (33..40, _) => numbered("st(", ")"),
        (40..44, _) => out.push_str(HIGH_BYTES[number - 8]),
        (44, _) => out.push_str("rip"),
        (48..54, _) => out.push_str(SEGMENTS[number]),
        (64..80, _) => numbered("cr", ""),
        (80..96, _) => numbered("dr", ""),
        _ => out.extend(["v", &reg.0.to_string()]),
    }
}

/// The register of this name, in either case, with its width if it is a general one. `st` is `st(0)`.
pub fn register_named(name: &[u8]) -> Option<(Reg, Option<Size>)> {
    let mut buffer = [0; 5];
    let lower = buffer.get_mut(..name.len())?;
    lower.iter_mut().zip(name).for_each(|(lower, byte)| *lower = byte.to_ascii_lowercase());
    let among = |names: &[&str], name: &[u8]| {
        names.iter().position(|it| it.bytes().eq(name.iter().copied())).map(|at| at as u32)
    };
    let numbered = |digits: &[u8]| match *digits {
        [digit @ b'0'..=b'9'] => Some(u32::from(digit - b'0')),
        [b'1', digit @ b'0'..=b'5'] => Some(10 + u32::from(digit - b'0')),
        _ => None,
    };
    let newer = |digits, size| numbered(digits).filter(|&number| number >= 8).map(|number| (Reg(number), Some(size)));
    match &*lower {
        b"rip" => Some((RIP, Some(Qword))),
        b"st" => Some((st(0), None)),
        [b'x', b'm', b'm', digits @ ..] => Some((xmm(numbered(digits)?), None)),
        [b'c', b'r', digits @ ..] => Some((control(numbered(digits)?), None)),
        [b'd', b'r', digits @ ..] => Some((debug(numbered(digits)?), None)),
        [b'r', digits @ .., b'b' | b'l'] => newer(digits, Byte),
        [b'r', digits @ .., b'w'] => newer(digits, Word),
        [b'r', digits @ .., b'd'] => newer(digits, Dword),
        [b'r', rest @ ..] => {
            among(&WORDS, rest).map(|number| (Reg(number), Some(Qword))).or_else(|| newer(rest, Qword))
        }
        [b'e', rest @ ..] if rest.len() == 2 => Some((Reg(among(&WORDS, rest)?), Some(Dword))),
        [_, b's'] => Some((segment(among(&SEGMENTS, lower)?), None)),
        [_, b'h'] => Some((high_byte(Reg(RAX.0 + among(&HIGH_BYTES, lower)?)), Some(Byte))),
        [.., b'l'] => Some((Reg(among(&LOW_BYTES, lower)?), Some(Byte))),
        _ => Some((Reg(among(&WORDS, lower)?), Some(Word))),
    }
}

/// Intel's word for each size.
pub(crate) const SIZE_WORDS: [&str; 6] = ["BYTE", "WORD", "DWORD", "QWORD", "TBYTE", "XMMWORD"];

/// Whether GNU as gives a name a meaning of its own in Intel syntax.
pub(crate) fn is_intel_keyword(name: &str) -> bool {
    const KEYWORDS: &str = "and eq ge gt le lt mod ne not offset or shl shr xor ptr flat short near far \
        fword mmword oword ymmword zmmword eip eiz riz axl bxl cxl dxl";
    let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
    let is_one_of = |words: &str, name: &str| words.split_whitespace().any(|word| word.eq_ignore_ascii_case(name));
    register_named(name.as_bytes()).is_some()
        || SIZE_WORDS.iter().any(|word| word.eq_ignore_ascii_case(name))
        || is_one_of(KEYWORDS, name)
        || stem.len() < name.len() && is_one_of("mm xmm ymm zmm tmm k bnd db tr", stem)
}

/// The AT&T suffix of a size, for forms that have one.
pub(crate) fn suffix(sizing: Sizing, size: Size) -> Option<u8> {
    let letters = match sizing {
        Sizing::Real => b"  slt ",
        Sizing::Integer => b" slq  ",
        _ => b"bwlq  ",
    };
    Some(letters[size as usize]).filter(|&letter| letter != b' ')
}

impl Cond {
    pub fn name(self) -> &'static str {
        ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"][self as usize]
    }

    pub fn named(name: &[u8]) -> Option<Cond> {
        let (stem, is_negated) = name.strip_prefix(b"n").map_or((name, false), |stem| (stem, true));
        let cond = match stem {
            b"z" => Cond::E,
            b"c" => Cond::B,
            b"pe" if !is_negated => Cond::P,
            b"po" if !is_negated => Cond::Np,
            [b'n', ..] => return None,
            _ => Cond::ALL.into_iter().find(|cond| cond.name().bytes().eq(stem.iter().copied()))?,
        };
        Some(if is_negated { cond.negated() } else { cond })
    }
}

/// The comparisons that `cmpss` and its kin can have in their names, by their immediates.
pub(crate) const PREDICATES: [&str; 8] = ["eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord"];

/// Every modifier but `None`, in the order of [`MODIFIER_NAMES`].
pub(crate) const MODIFIERS: [Modifier; 13] = {
    use Modifier::*;
    [Plt, GotPcRel, TpOff, GotTpOff, BareTlsGd, TlsLd, DtpOff, TlsDesc, TlsCall, Got, GotOff, NtpOff, Size]
};
pub(crate) const MODIFIER_NAMES: &str =
    "PLT GOTPCREL tpoff gottpoff tlsgd tlsld dtpoff TLSDESC TLSCALL GOT GOTOFF ntpoff SIZE";

/// A mnemonic that is not its instruction's name with a suffix.
pub(crate) struct Irregular {
    pub op: Op,
    /// The size that the mnemonic implies.
    pub size: Option<Size>,
    pub att: &'static str,
    pub intel: &'static str,
}

const fn sized(op: Op, size: Size, att: &'static str, intel: &'static str) -> Irregular {
    Irregular { op, size: Some(size), att, intel }
}

const fn stem(op: Op, att: &'static str, intel: &'static str) -> Irregular {
    Irregular { op, size: None, att, intel }
}

pub(crate) const IRREGULAR: [Irregular; 24] = [
    sized(Op::Cbw, Word, "cbtw", "cbw"),
    sized(Op::Cbw, Dword, "cwtl", "cwde"),
    sized(Op::Cbw, Qword, "cltq", "cdqe"),
    sized(Op::Cwd, Word, "cwtd", "cwd"),
    sized(Op::Cwd, Dword, "cltd", "cdq"),
    sized(Op::Cwd, Qword, "cqto", "cqo"),
    sized(Op::Movd, Dword, "movd", "movd"),
    sized(Op::Movd, Qword, "movq", "movq"),
    sized(Op::Movs, Dword, "movsl", "movsd"),
    sized(Op::Cmps, Dword, "cmpsl", "cmpsd"),
    sized(Op::Stos, Dword, "stosl", "stosd"),
    sized(Op::Lods, Dword, "lodsl", "lodsd"),
    sized(Op::Scas, Dword, "scasl", "scasd"),
    sized(Op::Ins, Dword, "insl", "insd"),
    sized(Op::Outs, Dword, "outsl", "outsd"),
    sized(Op::Iret, Dword, "iretl", "iretd"),
    sized(Op::Pushf, Dword, "pushfl", "pushfd"),
    sized(Op::Popf, Dword, "popfl", "popfd"),
    stem(Op::Movzb, "movzb", "movzx"),
    stem(Op::Movzw, "movzw", "movzx"),
    stem(Op::Movsb, "movsb", "movsx"),
    stem(Op::Movsw, "movsw", "movsx"),
    stem(Op::Movsl, "movsl", "movsxd"),
    stem(Op::Movsl, "movsl", "movsx"),
];

/// The instruction that a second name stands for.
pub(crate) fn synonym(name: &[u8]) -> Option<Op> {
    Some(match name {
        b"sal" => Op::Shl,
        b"wait" => Op::Fwait,
        b"ud2a" => Op::Ud2,
        b"loopz" => Op::Loope,
        b"loopnz" => Op::Loopne,
        b"fcompi" => Op::Fcomip,
        b"fucompi" => Op::Fucomip,
        b"pushad" => Op::Pusha,
        b"popad" => Op::Popa,
        _ => return None,
    })
}

/// AT&T syntax swaps the names of the x87 subtractions and divisions whose result does not go to `st(0)`.
pub(crate) fn att_twin(inst: &Inst) -> Op {
    const TWINS: [[Op; 2]; 4] =
        [[Op::Fsubp, Op::Fsubrp], [Op::Fdivp, Op::Fdivrp], [Op::Fsub, Op::Fsubr], [Op::Fdiv, Op::Fdivr]];
    let to_other = inst.operands[0] != Operand(st(0)) && inst.operands[1] == Operand(st(0));
    let pair = TWINS[..if to_other { 4 } else { 2 }].iter().find(|pair| pair.contains(&inst.op));
    pair.map_or(inst.op, |pair| pair[usize::from(pair[0] == inst.op)])
}
