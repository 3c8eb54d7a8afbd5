//! The instruction table.

/// The instructions that selection uses. The printer shows the usual synthetic forms (`mov`, `cmp`, `nop`, `ret`,
/// `retl`, `jmp`, `call %reg`, bare `restore`). `Branch` and `FloatBranch` are Bicc and FBfcc; `Ldf`, `Lddf`, `Stf`
/// and `Stdf` are `ld`, `ldd`, `st` and `std` of floating registers; `Rdy` is `rd %y, rd`, `Wry` `wr rs1, operand, %y`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Op {
    Add, Addcc, Addx, Sub, Subcc, Subx, Subxcc, And, Andcc, Andn, Or, Orcc, Orn, Xor, Xnor, Sll, Srl, Sra,
    Umul, Smul, Udiv, Sdiv, Rdy, Wry, Sethi, Save, Restore,
    Ld, Ldub, Lduh, Ldsb, Ldsh, St, Stb, Sth, Ldf, Lddf, Stf, Stdf, Ldstub, Stbar,
    Branch, FloatBranch, Call, Jmpl, Trap, Unimp,
    Fmovs, Fnegs, Fabss, Fsqrts, Fsqrtd, Fadds, Faddd, Fsubs, Fsubd, Fmuls, Fmuld, Fdivs, Fdivd,
    Fitos, Fitod, Fstoi, Fdtoi, Fstod, Fdtos, Fcmps, Fcmpd, Fcmpes, Fcmped,
}

impl crate::inst::Inst {
    /// What the instruction does with `rd`. `rs1` and the operand are only read.
    pub fn role(&self) -> asm::Role {
        asm::Role::Def
    }
}
