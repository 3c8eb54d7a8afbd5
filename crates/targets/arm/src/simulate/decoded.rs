//! An instruction as the simulator keeps it: every kind of last operand in one shape, so that the usual ones need no
//! test to tell them apart.

use super::{LR, PC, SCRATCH, SP, ZERO};
use crate::inst::{Cond, Indexing, Inst, Operand, Shift};
use crate::table::Op;

/// What a write to the program counter means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Onward,
    Jump,
    Return,
}

/// The last operand is `number` plus `index` shifted, where an operand without a register has [`ZERO`].
#[derive(Clone, Copy)]
pub struct Decoded {
    /// `op` if the instruction is the same when [`Decoded::simplified`], and else one that has no short way.
    pub simple_op: Op,
    pub address: u32,
    pub number: u32,
    /// Bit `n` says whether the condition holds when the flags are `n`.
    pub passes: u16,
    pub op: Op,
    pub sets_flags: bool,
    /// As in [`Inst::regs`].
    pub regs: [u8; 4],
    pub index: u8,
    pub shift: Shift,
    pub amount: u8,
    /// The register that holds the amount, or else [`ZERO`].
    pub counter: u8,
    /// The operand is no more than a shift left by `amount`.
    pub is_plain: bool,
    pub subtracts: bool,
    /// A constant was rotated, and so sets the carry.
    pub is_rotated: bool,
    pub base: u8,
    /// Takes the base with the operand added; [`SCRATCH`] if nothing does.
    pub updated: u8,
    /// The operand is added only after the access.
    pub indexes_after: bool,
    pub flow: Flow,
}

fn holds(cond: Cond, flags: u16) -> bool {
    let [n, z, c, v] = [8, 4, 2, 1].map(|bit| flags & bit != 0);
    let even = [z, c, n, v, c && !z, n == v, !z && n == v, true][cond as usize / 2];
    even != (cond as usize % 2 == 1)
}

impl Decoded {
    pub fn new(inst: &Inst, word: u32, address: u32) -> Decoded {
        let mut decoded = Decoded {
            simple_op: Op::Svc,
            address,
            number: 0,
            passes: (0..16).map(|flags| u16::from(holds(inst.cond, flags)) << flags).sum(),
            op: inst.op,
            sets_flags: inst.sets_flags,
            regs: inst.regs.map(|reg| reg.0 as u8),
            index: ZERO,
            shift: Shift::Lsl,
            amount: 0,
            counter: ZERO,
            is_plain: true,
            subtracts: false,
            is_rotated: word & 0xf00 != 0,
            base: if matches!(inst.op, Op::Push | Op::Pop | Op::Vpush | Op::Vpop | Op::VpushS | Op::VpopS) {
                SP as u8
            } else {
                inst.regs[0].0 as u8
            },
            updated: SCRATCH,
            indexes_after: false,
            flow: Flow::Onward,
        };
        decoded.take(inst);
        decoded.is_plain = decoded.shift == Shift::Lsl && decoded.counter == ZERO && !decoded.subtracts;
        decoded.flow = decoded.flow(inst);
        if inst.op == Op::B || decoded.is_simple() {
            decoded.simple_op = inst.op;
        }
        decoded
    }

    fn is_simple(&self) -> bool {
        let names_pc = self.regs.iter().chain([&self.index, &self.base]).any(|&register| register == PC as u8);
        let changes_more = (self.sets_flags && self.op != Op::Cmp) || self.updated != SCRATCH || self.indexes_after;
        self.passes == u16::MAX && self.is_plain && self.flow == Flow::Onward && !names_pc && !changes_more
    }

    /// A copy whose rarely used fields are constants, so that the compiler drops the tests of them.
    #[inline(always)]
    pub fn simplified(&self, op: Op) -> Decoded {
        Decoded {
            op,
            sets_flags: false,
            is_plain: true,
            updated: SCRATCH,
            indexes_after: false,
            flow: Flow::Onward,
            ..*self
        }
    }

    fn take(&mut self, inst: &Inst) {
        match inst.operand {
            Operand::None => {}
            Operand::Number(number) => self.number = number as u32,
            Operand::Shifted(reg, shift, amount) => {
                (self.index, self.shift, self.amount) = (reg.0 as u8, shift, amount)
            }
            Operand::ShiftedBy(reg, shift, by) => {
                (self.index, self.shift, self.counter) = (reg.0 as u8, shift, by.0 as u8)
            }
            Operand::Symbol(_, distance) => self.number = self.address.wrapping_add_signed(distance),
            Operand::Field(lowest, width) => (self.amount, self.number) = (lowest, u32::MAX >> (32 - width)),
            Operand::List(list) => {
                self.number = list;
                if inst.writes_back || inst.regs[0] == asm::Reg::NONE {
                    self.updated = self.base;
                }
            }
            Operand::Address(address) => {
                (self.base, self.number) = (address.base.0 as u8, address.offset as u32);
                if address.index != asm::Reg::NONE {
                    (self.index, self.subtracts) = (address.index.0 as u8, address.subtracts);
                    (self.shift, self.amount) = (address.shift, address.amount);
                }
                self.indexes_after = address.indexing == Indexing::After;
                if address.indexing != Indexing::Offset {
                    self.updated = self.base;
                }
            }
        }
    }

    fn flow(&self, inst: &Inst) -> Flow {
        let (sets_pc, loads_list) = (
            self.regs[0] == PC as u8 && inst.roles()[0] != asm::Role::Use,
            matches!(inst.op, Op::Pop | Op::Ldm | Op::Ldmib | Op::Ldmda | Op::Ldmdb),
        );
        match inst.op {
            Op::Bx if self.regs[0] == LR as u8 => Flow::Return,
            Op::Mov if sets_pc && self.index == LR as u8 => Flow::Return,
            Op::Ldr if sets_pc && self.updated == SP as u8 => Flow::Return,
            _ if loads_list && self.number >> PC & 1 == 1 => Flow::Return,
            Op::Bx => Flow::Jump,
            _ if sets_pc => Flow::Jump,
            _ => Flow::Onward,
        }
    }
}
