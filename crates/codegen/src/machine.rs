//! A function as the target's instructions, between selection and the listing.
//!
//! Blocks keep their IR numbers. Physical registers are live only within a block.
//! Each block ends with one node that belongs to its [`Exit`], and nothing is ever inserted after that.

use std::ops::Range;

use asm::{Label, Reg, Role};
use base::{Span, Symbol};
use cranelift_entity::PrimaryMap;
use ir::{Block, Ty};

use crate::frame::{FrameSlot, Slots};
use crate::{Class, Target, Units};

#[derive(Clone, Copy, Debug)]
pub enum Operation<I> {
    Inst(I),
    Copy {
        to: Reg,
        from: Reg,
        ty: Ty,
    },
    /// Starts the life of a register whose contents do not matter.
    Undefined(Reg),
    /// An index into [`Machine::asms`].
    Asm(u32),
    Nothing,
}

#[derive(Clone, Copy, Debug)]
pub struct Node<I> {
    pub operation: Operation<I>,
    pub span: Span,
    /// An index into [`Machine::effects`]; 0 for none.
    pub(crate) effects: u32,
}

impl<I> Node<I> {
    #[inline]
    pub(crate) fn new(operation: Operation<I>, span: Span) -> Self {
        Node { operation, span, effects: 0 }
    }

    /// Whether it reads or writes registers other than its operands.
    pub fn has_implicit_operands(&self) -> bool {
        self.effects != 0
    }
}

/// The registers that an instruction reads and writes without naming them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effects {
    pub reads: Units,
    pub writes: Units,
}

pub struct AsmStatement<I> {
    /// Which of the IR function's statements this is.
    pub source: u32,
    /// By the template's numbers. The role is that of a register operand; `None` for an address or a constant.
    pub operands: Vec<(I, Option<Role>)>,
    /// Its labels, as a range of [`Machine::targets`].
    pub labels: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub enum Exit {
    Jump(Block),
    /// The last node is the template for the conditional jump.
    Branch {
        then: Block,
        otherwise: Block,
        probability: f32,
    },
    /// Through a jump table, to a range of [`Machine::targets`].
    Table {
        label: Label,
        targets: Range<usize>,
    },
    /// A computed goto.
    Indirect(Range<usize>),
    /// `asm goto`: falls through to the last target.
    Asm(Range<usize>),
    Return,
    /// The last node runs after the epilogue.
    TailCall,
    #[default]
    Unreachable,
}

#[derive(Clone, Debug, Default)]
pub struct MachineBlock {
    pub nodes: Range<usize>,
    pub exit: Exit,
    pub frequency: f32,
    pub symbol: Option<Symbol>,
    /// Heads a loop that is worth aligning.
    pub is_aligned: bool,
    /// Runs before the prologue, or on a path that has none.
    pub is_frameless: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Virtual {
    /// What a spill must keep.
    pub ty: Ty,
    pub class: Class,
    /// The registers that all its instructions can take.
    pub allowed: Units,
    /// Some use is in another block than a definition.
    pub crosses_blocks: bool,
    /// Its only definition reads no register, and may be repeated anywhere.
    pub is_constant: bool,
    /// The copy that defines it must stay a boundary between two live ranges.
    pub is_separate: bool,
    /// Its range has not been traced, so it gets no register and shares no slot.
    pub stays_in_memory: bool,
    /// The physical register that it is copied from.
    pub hint: Reg,
    pub spill: Option<FrameSlot>,
}

pub struct Machine<I> {
    pub nodes: Vec<Node<I>>,
    pub blocks: PrimaryMap<Block, MachineBlock>,
    pub targets: Vec<Block>,
    pub virtuals: Vec<Virtual>,
    pub effects: Vec<Effects>,
    pub asms: Vec<AsmStatement<I>>,
    pub slots: Slots,
    /// The physical registers written anywhere.
    pub written: Units,
    /// The block that starts with the prologue.
    pub prologue: Block,
}

impl<I> Default for Machine<I> {
    fn default() -> Self {
        Machine {
            nodes: Vec::new(),
            blocks: PrimaryMap::new(),
            targets: Vec::new(),
            virtuals: Vec::new(),
            effects: Vec::new(),
            asms: Vec::new(),
            slots: Slots::default(),
            written: 0,
            prologue: Block::from_u32(0),
        }
    }
}

/// The number of a virtual register, if `reg` is one.
#[inline]
pub fn virtual_index(reg: Reg) -> Option<usize> {
    reg.0.checked_sub(Reg::FIRST_VIRTUAL).map(|index| index as usize)
}

#[inline]
pub fn virtual_reg(index: usize) -> Reg {
    Reg(Reg::FIRST_VIRTUAL + index as u32)
}

/// Visits each register that a node names.
#[inline(always)]
pub fn visit_registers<T: Target>(
    operation: &mut Operation<T::Inst>,
    asms: &mut [AsmStatement<T::Inst>],
    mut visit: impl FnMut(&mut Reg, Role),
) {
    match operation {
        Operation::Inst(inst) => T::registers(inst, visit),
        Operation::Copy { to, from, .. } => {
            visit(from, Role::Use);
            visit(to, Role::Def);
        }
        Operation::Undefined(reg) => visit(reg, Role::Def),
        Operation::Asm(index) => visit_asm::<T>(&mut asms[*index as usize], &mut visit),
        Operation::Nothing => {}
    }
}

#[cold]
fn visit_asm<T: Target>(statement: &mut AsmStatement<T::Inst>, visit: &mut dyn FnMut(&mut Reg, Role)) {
    for (carrier, role) in &mut statement.operands {
        T::registers(carrier, |reg, _| visit(reg, role.unwrap_or(Role::Use)));
    }
}

impl<I> Machine<I> {
    pub fn reset(&mut self, block_count: usize, entry: Block) {
        self.nodes.clear();
        self.blocks.clear();
        (0..block_count).for_each(|_| _ = self.blocks.push(MachineBlock::default()));
        self.targets.clear();
        self.virtuals.clear();
        self.effects.clear();
        self.effects.push(Effects::default());
        self.asms.clear();
        (self.written, self.prologue) = (0, entry);
    }

    pub fn push_nodes(&mut self, nodes: impl IntoIterator<Item = Node<I>>) -> Range<usize> {
        let start = self.nodes.len();
        self.nodes.extend(nodes);
        start..self.nodes.len()
    }

    /// The slot that a virtual register is spilled to.
    pub fn spill_slot(&mut self, index: usize) -> FrameSlot {
        let data = &mut self.virtuals[index];
        *data.spill.get_or_insert_with(|| self.slots.local(data.ty.bytes().into(), data.ty.bytes().min(8)))
    }

    /// The blocks that `block` may go to. One may appear more than once.
    pub fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        let (direct, listed) = match self.blocks[block].exit.clone() {
            Exit::Jump(to) => ([Some(to), None], 0..0),
            Exit::Branch { then, otherwise, .. } => ([Some(then), Some(otherwise)], 0..0),
            Exit::Table { targets, .. } | Exit::Indirect(targets) | Exit::Asm(targets) => ([None; 2], targets),
            Exit::Return | Exit::TailCall | Exit::Unreachable => ([None; 2], 0..0),
        };
        direct.into_iter().flatten().chain(self.targets[listed].iter().copied())
    }

    pub fn map_successors(&mut self, block: Block, mut map: impl FnMut(Block) -> Block) {
        match &mut self.blocks[block].exit {
            Exit::Jump(to) => *to = map(*to),
            Exit::Branch { then, otherwise, .. } => (*then, *otherwise) = (map(*then), map(*otherwise)),
            Exit::Table { targets, .. } | Exit::Indirect(targets) | Exit::Asm(targets) => {
                self.targets[targets.clone()].iter_mut().for_each(|target| *target = map(*target))
            }
            Exit::Return | Exit::TailCall | Exit::Unreachable => {}
        }
    }
}
