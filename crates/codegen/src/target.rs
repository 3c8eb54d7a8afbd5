//! What a target tells the code generator.

use asm::{Item, Label, Piece, Reg, Role};
use ir::{Ty, Value};

use crate::{Constraint, Frame, FrameSlot, Node, Options, Selector};

/// A set of register units. Each allocatable register is one unit, or several where registers overlap or pair up.
pub type Units = u64;

/// A bank of registers: an index into [`Registers::banks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Int,
    Float,
}

pub struct Registers {
    /// By register number. A register that is never allocated has none.
    pub units: &'static [Units],
    /// The registers of each class, in the order in which to take them.
    pub banks: [&'static [Reg]; 2],
    /// The units of each bank.
    pub bank_units: [Units; 2],
    pub callee_saved: Units,
    pub stack_pointer: Reg,
    /// Allocatable in a function that needs no frame pointer.
    pub frame_pointer: Reg,
}

impl Registers {
    #[inline]
    pub fn units_of(&self, reg: Reg) -> Units {
        self.units.get(reg.0 as usize).copied().unwrap_or(0)
    }

    pub fn units_of_all(&self, regs: &[Reg]) -> Units {
        regs.iter().fold(0, |units, &reg| units | self.units_of(reg))
    }

    #[inline]
    pub fn bank(&self, class: Class) -> &'static [Reg] {
        self.banks[class as usize]
    }
}

pub struct Convention {
    /// By class.
    pub arguments: [&'static [Reg]; 2],
    pub results: [&'static [Reg]; 2],
    /// The size of an argument's place on the stack is a multiple of this.
    pub word: u32,
    pub stack_align: u32,
    /// A function that stores its result at a given address returns that address.
    pub returns_result_address: bool,
    /// Tells a variadic callee how many floating registers hold arguments.
    pub float_count: Option<Reg>,
    /// Holds the callee of an indirect tail call while the frame is taken down.
    pub tail_callee: Reg,
    /// The bytes between the caller's stack pointer and the callee's on entry.
    pub return_address_size: u32,
    /// How far below the stack pointer a leaf may keep its data.
    pub red_zone: u32,
}

/// What the target's selection can do itself. The rest is expanded in the IR first.
#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    /// The widest integer in a register.
    pub word: Ty,
    /// The widest type with which to copy memory, at any alignment.
    pub copy_unit: Ty,
    pub count_ones: bool,
}

pub trait Target: Sized + 'static {
    type Inst: Copy + std::fmt::Debug;

    const REGISTERS: Registers;
    const CONVENTION: Convention;

    fn capabilities(options: &Options) -> Capabilities;

    /// The registers that hold a type. `None` if it is kept in memory, passed on the stack and returned by
    /// [`Target::give_result`].
    fn class_of(ty: Ty) -> Option<Class>;

    /// A type that fills a register of the class.
    fn widest_type(class: Class) -> Ty;

    /// Picks instructions for anything but a phi, parameter, call, `asm`, jump or return. A branch must end with
    /// the template for [`Target::branch`]; a switch has been reduced to an index into [`Selector::jump_table`].
    fn select(selector: &mut Selector<Self>, value: Value);

    /// Whether the register in which `value` is computed has zeros in all the bits above its type.
    fn is_extended(selector: &Selector<Self>, value: Value) -> bool;

    /// Puts a constant or a fixed address into `to`.
    fn materialise(selector: &mut Selector<Self>, to: Reg, value: Value);

    /// Whether a constant is worth keeping in a register throughout a loop.
    fn is_costly(selector: &Selector<Self>, value: Value) -> bool;

    /// Stores an argument `offset` bytes above the stack pointer: `value`, or `copied` bytes at that address.
    fn store_argument(selector: &mut Selector<Self>, offset: i32, value: Value, copied: Option<u32>);

    /// The instruction that calls `callee`, or jumps to it. An indirect tail call goes through
    /// [`Convention::tail_callee`].
    fn call(selector: &mut Selector<Self>, callee: Value, is_tail: bool) -> Self::Inst;

    /// Returns a value that has no class.
    fn give_result(selector: &mut Selector<Self>, value: Value);

    /// Receives a result that has no class, which is unused if `value` is `None`.
    fn take_result(selector: &mut Selector<Self>, value: Option<Value>);

    /// Saves the argument registers of a variadic function on entry.
    fn save_variadic_arguments(selector: &mut Selector<Self>, area: FrameSlot);

    fn registers(inst: &mut Self::Inst, visit: impl FnMut(&mut Reg, Role));

    fn load_number(to: Reg, number: i32) -> Self::Inst;

    fn copy(to: Reg, from: Reg, ty: Ty) -> Self::Inst;

    fn load(to: Reg, from: FrameSlot, ty: Ty) -> Self::Inst;

    fn store(to: FrameSlot, from: Reg, ty: Ty) -> Self::Inst;

    fn address_of(to: Reg, slot: FrameSlot) -> Self::Inst;

    /// Whether [`Target::fold_spill`] is likely to succeed for some operand.
    fn may_fold(inst: &Self::Inst) -> bool;

    /// The same instruction working on `slot`, which holds a `ty`, in place of `reg`.
    fn fold_spill(inst: &Self::Inst, reg: Reg, slot: FrameSlot, ty: Ty) -> Option<Self::Inst>;

    /// Improves one block after allocation.
    fn peephole(nodes: &mut [Node<Self::Inst>], options: &Options);

    fn uses_frame(inst: &Self::Inst) -> bool;

    /// Completes an instruction for the listing: above all, turns a reference to a frame slot into an address.
    fn finalise(inst: &mut Self::Inst, frame: &Frame);

    fn prologue(frame: &Frame, out: &mut Vec<Item<Self::Inst>>, span: base::Span);

    /// Takes the frame down, up to the instruction that leaves.
    fn epilogue(frame: &Frame, out: &mut Vec<Item<Self::Inst>>, span: base::Span);

    /// Tells the unwinder that the frame is whole, or that it is absent, where control does not come from just before.
    fn describe_frame(frame: &Frame, is_whole: bool, out: &mut Vec<Item<Self::Inst>>);

    fn ret() -> Self::Inst;

    fn jump(to: Label) -> Self::Inst;

    /// Goes to `to` if the template's condition is `when`. Otherwise control falls through or goes to `other`.
    fn branch(template: &Self::Inst, when: bool, to: Label, other: Label, emit: impl FnMut(Self::Inst));

    /// Whether [`Target::branch`] may need its `other` label for this template.
    fn is_compound(template: &Self::Inst) -> bool;

    /// What a letter of an `asm` constraint allows, beyond the letters common to all targets.
    fn constraint(letter: char) -> Option<Constraint>;

    fn register_named(name: &str) -> Option<Reg>;

    /// An instruction that only carries one operand of an `asm` statement through allocation.
    fn asm_register(reg: Reg, ty: Ty) -> Self::Inst;

    /// The same for the object at an address.
    fn asm_memory(selector: &mut Selector<Self>, address: Value, ty: Ty) -> Self::Inst;

    /// The same for a number plus a symbol.
    fn asm_constant(anchor: asm::Anchor, number: i64) -> Self::Inst;

    /// The letters that may come between `%` and an operand's number.
    const ASM_MODIFIERS: &str;

    fn write_asm_operand(carrier: &Self::Inst, modifier: Option<char>, options: &Options, out: &mut Vec<Piece>);
}
