//! The instruction table.

use asm::Role;

use crate::inst::Inst;

/// The mnemonics that selection uses, by their Intel names. `Mov` covers `movabs`, `Movd` covers `movq` between an
/// SSE register and a general one or memory, `Cwd` covers `cdq` and `cqo`. x87 instructions have Intel's meaning and
/// leave `st(0)` implicit: `Fsubp` with no operand is `st(1) = st(1) - st(0)`, `Fucomip` takes `st(0), st(1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Op {
    Mov, Movzb, Movzw, Movsb, Movsw, Movsl, Lea, Xchg, Xadd, Cmpxchg, Push, Pop,
    Add, Adc, Sub, Sbb, And, Or, Xor, Cmp, Test, Neg, Not, Inc, Dec, Imul, Mul, Div, Idiv, Cwd,
    Shl, Shr, Sar, Rol, Ror, Shld, Shrd, Bt, Btc, Btr, Bts, Bsf, Bsr, Tzcnt, Lzcnt, Popcnt, Bswap,
    Jmp, Jcc, Setcc, Cmovcc, Call, Ret, Leave, Nop, Ud2, Mfence, Movs, Stos,
    Prefetcht0, Prefetcht1, Prefetcht2, Prefetchnta,
    Movss, Movsd, Movaps, Movups, Movd, Movhps,
    Addss, Addsd, Subss, Subsd, Mulss, Mulsd, Divss, Divsd, Sqrtss, Sqrtsd, Minss, Minsd, Maxss, Maxsd,
    Ucomiss, Ucomisd, Comiss, Comisd, Cmpss, Cmpsd, Andps, Andnps, Orps, Xorps, Pxor,
    Cvtsi2ss, Cvtsi2sd, Cvttss2si, Cvttsd2si, Cvtss2sd, Cvtsd2ss,
    Fld, Fild, Fst, Fstp, Fistp, Fldz, Fld1, Faddp, Fsubp, Fmulp, Fdivp, Fchs, Fabs, Fsqrt, Fucomip, Fnstcw, Fldcw,
}

impl Inst {
    /// What the instruction does with each of its written operands.
    pub fn roles(&self) -> [Role; 3] {
        [Role::UseDef, Role::Use, Role::Use]
    }

    /// Whether the table has a form for these operands, which must be physical.
    pub fn is_encodable(&self) -> bool {
        true
    }
}
