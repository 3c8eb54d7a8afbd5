//! What a form alone does not rule out. The encoder trusts its input, so the parser asks here first.

use asm::Reg;

use crate::encode::{displacement_use, immediate_size, immediate_use, rex};
use crate::inst::{Inst, Mode, Operand, Prefix, R8, RAX, RBX, RIP, RSP, Size, high_byte, xmm};
use crate::machine::relocation;
use crate::table::Op;
use crate::table::form::{Form, Immediate};

pub(crate) fn check(inst: &Inst, form: &Form, mode: Mode) -> Result<(), &'static str> {
    if !form.takes(inst.size, mode) {
        return Err("the instruction does not come in this size here");
    }
    let registers = || inst.operands.iter().filter_map(|operand| operand.reg());
    if rex(inst, form, form.shape) != 0 {
        if mode == Mode::Bits32 {
            return Err("this register exists only in 64-bit mode");
        }
        if registers().any(|reg| (high_byte(RAX)..=high_byte(RBX)).contains(&reg)) {
            return Err("ah, bh, ch and dh cannot be used together with 64-bit operands or the newer registers");
        }
    }
    if mode == Mode::Bits32 && registers().any(|reg| (R8..xmm(0)).contains(&reg)) {
        return Err("this register exists only in 64-bit mode");
    }
    let has_memory = inst.operands.contains(&Operand::MEM);
    if inst.prefix == Prefix::Lock && !(has_memory && is_lockable(inst)) {
        return Err("'lock' needs an instruction that changes memory");
    }
    if has_memory {
        check_address(inst, mode)?;
    }
    form.immediate.map_or(Ok(()), |immediate| check_immediate(inst, immediate, mode))
}

fn is_lockable(inst: &Inst) -> bool {
    use Op::*;
    let updates = matches!(inst.op, Add | Adc | And | Or | Sbb | Sub | Xor | Inc | Dec | Neg | Not | Btc | Btr | Bts);
    let exchanges = matches!(inst.op, Cmpxchg | Cmpxchg8b | Cmpxchg16b | Xadd | Xchg);
    exchanges || updates && inst.operands[0] == Operand::MEM
}

fn check_address(inst: &Inst, mode: Mode) -> Result<(), &'static str> {
    let mem = &inst.mem;
    let is_general = |reg: Reg| !reg.is_some() || reg < xmm(0);
    if mem.base == RIP && (mode == Mode::Bits32 || mem.index.is_some()) {
        return Err("rip can be a base only in 64-bit mode, and without an index");
    }
    if !(is_general(mem.base) || mem.base == RIP) || !is_general(mem.index) || mem.index == RSP {
        return Err("these registers cannot form an address");
    }
    if !matches!(mem.scale, 1 | 2 | 4 | 8) {
        return Err("the scale must be 1, 2, 4 or 8");
    }
    if mem.anchor.is_some() && relocation(mode, mem.modifier, displacement_use(inst, mode)).is_none() {
        return Err("this '@' suffix cannot be used in such an address");
    }
    Ok(())
}

fn check_immediate(inst: &Inst, immediate: Immediate, mode: Mode) -> Result<(), &'static str> {
    if inst.imm.anchor.is_some() {
        let is_padded_call = inst.op == Op::Call && inst.imm.modifier == crate::inst::Modifier::TlsGd;
        let is_known = is_padded_call || relocation(mode, inst.imm.modifier, immediate_use(inst, immediate)).is_some();
        return if is_known { Ok(()) } else { Err("this '@' suffix cannot be used here") };
    }
    let bits = 8 * u32::from(immediate_size(immediate, inst.size));
    let most = if inst.size == Size::Qword && immediate == Immediate::Sized { 0 } else { 1 };
    if (-1..=most).contains(&(inst.imm.value >> (bits - 1))) {
        Ok(())
    } else {
        Err("the number is too large for this instruction")
    }
}
