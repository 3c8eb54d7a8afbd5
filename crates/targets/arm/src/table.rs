//! The instruction table.

/// The mnemonics that selection uses. Shifts are `Mov` with a shifted operand. A VFP mnemonic ends in `S` or `D` for
/// `.f32` or `.f64`, and its registers are then singles or doubles. `VmovToCore` is `vmov r, s` and `VmovFromCore`
/// `vmov s, r`; conversions are named to-then-from, and round towards zero to integers; `Vcmp*` with `Number(0)`
/// compares with zero; `Vmrs` has no operands (`APSR_nzcv, fpscr`); `Dmb` takes `Number(11)` for `ish`;
/// `ReadThreadPointer` is `mrc p15, 0, r, c13, c0, 3`; `ThreadOffset` is `.word symbol(tpoff)`; extensions take two
/// registers and no operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Op {
    And, Eor, Sub, Rsb, Add, Adc, Sbc, Rsc, Tst, Teq, Cmp, Cmn, Orr, Mov, Bic, Mvn, Movw, Movt,
    Mul, Mla, Mls, Umull, Smull, Clz, Rbit, Rev, Rev16, Sxtb, Sxth, Uxtb, Uxth, Ubfx, Sbfx,
    Ldr, Ldrb, Ldrh, Ldrsb, Ldrsh, Str, Strb, Strh, Push, Pop, Pld,
    B, Bl, Bx, Blx, Nop, Udf, Dmb, ReadThreadPointer, ThreadOffset,
    VldrS, VldrD, VstrS, VstrD, Vpush, Vpop, VmovS, VmovD, VmovToCore, VmovFromCore,
    VaddS, VaddD, VsubS, VsubD, VmulS, VmulD, VdivS, VdivD, VnegS, VnegD, VabsS, VabsD, VsqrtS, VsqrtD,
    VcmpS, VcmpD, VcmpeS, VcmpeD, Vmrs,
    VcvtF64F32, VcvtF32F64, VcvtF32S32, VcvtF32U32, VcvtF64S32, VcvtF64U32,
    VcvtS32F32, VcvtU32F32, VcvtS32F64, VcvtU32F64,
}

impl crate::inst::Inst {
    /// What the instruction does with each of its `regs` when it runs. Those in its operand are only read, but for a
    /// base that is written back.
    pub fn roles(&self) -> [asm::Role; 4] {
        [asm::Role::Def, asm::Role::Use, asm::Role::Use, asm::Role::Use]
    }
}
