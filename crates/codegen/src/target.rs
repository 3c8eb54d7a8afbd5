//! What a target tells the code generator.

use asm::{Item, Label, Listing, Piece, Reg, Role};
use base::Routine;
use ir::{Function, Ty, Value};

use crate::machine::Virtual;
use crate::{Constraint, Frame, FrameNeeds, FrameSlot, Header, Node, Options, Selector};

/// A set of register units. Each allocatable register is one unit, or several where registers overlap or pair up.
pub type Units = u64;

/// A bank of registers: an index into [`Registers::banks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Int,
    Float,
}

/// `COUNT` registers, from `first` on.
pub const fn numbered<const COUNT: usize>(first: Reg) -> [Reg; COUNT] {
    let (mut all, mut index) = ([first; COUNT], 0);
    while index < COUNT {
        all[index].0 += index as u32;
        index += 1;
    }
    all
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

    /// Whether a physical register can hold a virtual one's value. Only an `f32` fits half of a pair.
    #[inline]
    pub(crate) fn suits(&self, reg: Reg, data: &Virtual) -> bool {
        let units = self.units_of(reg);
        let is_whole = || {
            data.ty == Ty::F32 || units.is_power_of_two() == self.units_of(self.bank(data.class)[0]).is_power_of_two()
        };
        units != 0 && units & !(self.bank_units[data.class as usize] & data.allowed) == 0 && is_whole()
    }

    #[inline]
    pub fn bank(&self, class: Class) -> &'static [Reg] {
        self.banks[class as usize]
    }
}

/// The registers for integers, for `f32`s, and for other floating values. Each value takes the first that is free.
pub type RegisterLists = [&'static [Reg]; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatsInWords {
    Never,
    /// The arguments and result of a variadic function.
    WhenVariadic,
    InArguments,
}

/// What becomes of an aggregate that the ABI passes in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregates {
    Copied,
    /// As many words as there are free registers go in those.
    Split,
    /// The caller makes a copy and passes its address.
    ByReference,
}

pub struct Convention {
    pub arguments: RegisterLists,
    /// An empty list leaves the result to [`Target::give_result`] and [`Target::take_result`].
    pub results: RegisterLists,
    /// With register windows: how much higher the callee numbers the integer registers that it shares with its
    /// caller. Such a function always has a frame pointer, and saves registers at no cost.
    pub window_shift: u32,
    /// The size of an argument's place on the stack is a multiple of this.
    pub word: u32,
    pub stack_align: u32,
    /// The most alignment that an argument is given.
    pub argument_align: u32,
    /// Where arguments start above the stack pointer. Those in integer registers have their place just below.
    pub stack_start: u32,
    /// The words of one argument may lie partly in registers and partly on the stack.
    pub splits_arguments: bool,
    pub floats_in_words: FloatsInWords,
    pub aggregates: Aggregates,
    /// Where on the stack the address for an aggregate result goes, unless it is the first argument.
    pub result_address_at: Option<i32>,
    /// A function that stores its result at a given address returns that address.
    pub returns_result_address: bool,
    /// Tells a variadic callee how many floating registers hold arguments.
    pub float_count: Option<Reg>,
    /// Nothing travels in registers: from `stack_start` on lie the results, aggregates too, and then the arguments.
    pub has_call_block: bool,
    /// `va_list` is more than a pointer, so the target does `va_start` itself.
    pub has_variadic_area: bool,
    /// The bytes between the caller's stack pointer and the callee's on entry.
    pub return_address_size: u32,
    /// How far below the stack pointer a leaf may keep its data.
    pub red_zone: u32,
}

impl Convention {
    /// A 32-bit machine with nothing unusual, and as yet no registers.
    pub const PLAIN: Convention = Convention {
        arguments: [&[]; 3],
        results: [&[]; 3],
        window_shift: 0,
        word: 4,
        stack_align: 8,
        argument_align: 8,
        stack_start: 0,
        splits_arguments: false,
        floats_in_words: FloatsInWords::Never,
        aggregates: Aggregates::Copied,
        result_address_at: None,
        returns_result_address: false,
        float_count: None,
        has_call_block: false,
        has_variadic_area: false,
        return_address_size: 0,
        red_zone: 0,
    };

    pub const fn has_windows(&self) -> bool {
        self.window_shift != 0
    }
}

/// What the target's selection can do itself. The rest is expanded in the IR first.
#[derive(Clone, Debug)]
pub struct Capabilities {
    /// The widest integer in a register.
    pub word: Ty,
    pub big_endian: bool,
    /// The widest type with which to copy memory.
    pub copy_unit: Ty,
    /// What the address of a load or store must be a multiple of; and whether that is 1 for every type.
    pub alignment: fn(Ty) -> u32,
    pub ignores_alignment: bool,
    /// Compares, divides and shifts integers narrower than a word.
    pub narrow_arithmetic: bool,
    pub divides: bool,
    /// Without it, every floating operation is a call.
    pub floating_point: bool,
    /// Nothing else runs and there are no signals, so a load and a store together are atomic.
    pub is_never_interrupted: bool,
    pub remainders: bool,
    pub rotates: bool,
    pub scans_bits: bool,
    pub swaps_bytes: bool,
    pub count_ones: bool,
    /// Converts between unsigned words and floating types.
    pub converts_unsigned: bool,
    /// Has the intrinsics that convert between `f80` and a 64-bit integer in memory.
    pub converts_in_memory: bool,
    /// Whether it can do this select of something other than integers.
    pub selects: fn(&Function, Value) -> bool,
    /// Those with read-modify-write instructions.
    pub atomic_types: &'static [Ty],
    /// Has the intrinsic that reads the stack protector's secret. Otherwise that is a variable.
    pub has_guard_in_thread: bool,
    /// The ABI's helper for a job, where that is not the usual one.
    pub routine: fn(Routine) -> Routine,
}

impl Capabilities {
    /// A 32-bit load-and-store machine with nothing optional.
    pub const MINIMAL: Capabilities = Capabilities {
        word: Ty::I32,
        big_endian: false,
        copy_unit: Ty::I32,
        alignment: |ty| match ty {
            Ty::I64 => 4,
            Ty::F128 => 1,
            _ => ty.bytes(),
        },
        ignores_alignment: false,
        narrow_arithmetic: false,
        divides: false,
        floating_point: true,
        is_never_interrupted: false,
        remainders: false,
        rotates: false,
        scans_bits: false,
        swaps_bytes: false,
        count_ones: false,
        converts_unsigned: false,
        converts_in_memory: false,
        selects: |_, _| false,
        atomic_types: &[],
        has_guard_in_thread: false,
        routine: |routine| routine,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    Plain,
    Tail,
    /// Its result, of this size, goes to an address that it is given.
    WithResultAddress(u32),
}

pub trait Target: Sized + 'static {
    type Inst: Copy + std::fmt::Debug;

    const REGISTERS: Registers;
    const CONVENTION: Convention;

    /// Whether functions and loops run faster for being aligned.
    const ALIGNS_CODE: bool = true;

    /// A spill keeps at least this much of a register.
    const NARROWEST_SPILL: Ty = Ty::I32;

    /// The least offset into the frame that costs a further instruction, if ordinary frames are larger than that.
    const FRAME_REACH: Option<u32> = None;

    fn capabilities(options: &Options) -> Capabilities;

    /// The registers that hold a type. `None` if it is kept in memory, passed on the stack and returned by
    /// [`Target::give_result`].
    fn class_of(ty: Ty) -> Option<Class>;

    /// A type that fills a register of the class.
    fn widest_type(class: Class) -> Ty;

    /// Picks instructions for anything but a phi, parameter, call, `asm`, jump, return or stack intrinsic. A branch must end with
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

    /// The instruction that calls `callee`, or jumps to it from a register that the epilogue leaves alone.
    fn call(selector: &mut Selector<Self>, callee: Value, kind: CallKind) -> Self::Inst;

    /// Returns a value for which the convention has no register.
    fn give_result(_: &mut Selector<Self>, _: Value) {
        unreachable!("every result has a register")
    }

    /// Receives such a result, which is unused if `None`.
    fn take_result(_: &mut Selector<Self>, _: Option<Value>) {
        unreachable!("every result has a register")
    }

    /// Selects a call that needs no block, since its routine has a convention of its own. Says whether it is one.
    fn call_helper(_: &mut Selector<Self>, _: Value, _: ir::Call) -> bool {
        false
    }

    /// Around a call that has a block: adds to the stack pointer.
    fn move_stack_pointer(_: &mut Selector<Self>, _bytes: i32) {
        unreachable!("no call has a block")
    }

    /// After such a call, the reverse of [`Target::store_argument`].
    fn fetch_result(_: &mut Selector<Self>, _offset: i32, _value: Value, _copied: Option<u32>) {
        unreachable!("no call has a block")
    }

    /// Fills the [`Selector::variadic_area`] on entry, for a target that asks for one.
    fn save_variadic_arguments(_: &mut Selector<Self>, _: FrameSlot) {}

    /// Names the operands that only some registers of their class can be.
    #[inline(always)]
    fn restrictions(_: &Self::Inst, _restrict: impl FnMut(Reg, Units)) {}

    fn registers(inst: &mut Self::Inst, visit: impl FnMut(&mut Reg, Role));

    fn load_number(to: Reg, number: i32) -> Self::Inst;

    fn load_word(to: Reg, number: i64) -> Self::Inst {
        Self::load_number(to, number as i32)
    }

    fn copy(to: Reg, from: Reg, ty: Ty) -> Self::Inst;

    fn load(to: Reg, from: FrameSlot, ty: Ty) -> Self::Inst;

    fn store(to: FrameSlot, from: Reg, ty: Ty) -> Self::Inst;

    fn address_of(to: Reg, slot: FrameSlot) -> Self::Inst;

    /// Whether [`Target::fold_spill`] is likely to succeed for some operand.
    fn may_fold(_: &Self::Inst) -> bool {
        false
    }

    /// The same instruction working on a slot, which holds that type, in place of the register.
    fn fold_spill(_: &Self::Inst, _: Reg, _: FrameSlot, _: Ty) -> Option<Self::Inst> {
        None
    }

    /// Improves one block after allocation.
    fn peephole(_: &mut [Node<Self::Inst>]) {}

    fn uses_frame(inst: &Self::Inst) -> bool;

    /// The slot that an instruction names, if that is its only use of the frame. Only better code depends on it.
    fn slot_of(_: &Self::Inst) -> Option<FrameSlot> {
        None
    }

    /// Completes an instruction for the listing: above all, turns a reference to a frame slot into an address. What
    /// selection made as one instruction may become several here.
    fn finalise(inst: Self::Inst, frame: &Frame, emit: impl FnMut(Self::Inst));

    /// Has the last word on the whole function.
    fn finish(_: &mut Listing<Self::Inst>, _: &Options) {}

    /// What the prologue puts above the variables.
    fn frame_header(needs: &FrameNeeds) -> Header;

    fn prologue(frame: &Frame, out: &mut Vec<Item<Self::Inst>>, span: base::Span);

    /// Takes the frame down, up to the instruction that leaves.
    fn epilogue(frame: &Frame, out: &mut Vec<Item<Self::Inst>>, span: base::Span);

    /// Tells the unwinder that the frame is whole, or that it is absent, where control does not come from just before.
    fn describe_frame(frame: &Frame, is_whole: bool, out: &mut Vec<Item<Self::Inst>>);

    fn ret(has_result_address: bool) -> Self::Inst;

    fn jump(to: Label) -> Self::Inst;

    /// Goes to `to` if the template's condition is `when`. Otherwise control falls through or goes to `other`.
    fn branch(template: &Self::Inst, when: bool, to: Label, other: Label, emit: impl FnMut(Self::Inst));

    /// Whether [`Target::branch`] may need its `other` label for this template.
    fn is_compound(_template: &Self::Inst) -> bool {
        false
    }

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
