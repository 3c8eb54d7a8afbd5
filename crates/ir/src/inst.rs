//! The instructions and their meaning.

use base::{Symbol, named_enum};

use crate::{Block, Slot, Ty, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Inst {
    /// Any bits: what an uninitialised variable holds.
    Undefined,
    /// An integer, sign-extended from its type, or the bits of an `f32` (sign-extended too) or `f64`.
    Const(i64),
    /// Any other constant, as an index for [`Function::constant_bits`](crate::Function::constant_bits).
    WideConst(u32),
    Global {
        symbol: Symbol,
        reach: Reach,
        offset: i64,
    },
    /// The address of a frame slot.
    Slot(Slot),

    /// Parameters come first in the entry block, which nothing jumps to.
    Param(u32),
    /// Phis come first in their block and have one entry for each distinct predecessor.
    Phi(List<Incoming>),
    /// A further result of the call or `asm` just before it, counted from 1 for a call and from 0 for an `asm`.
    Result(Value, u32),
    Unary(UnaryOp, Value),
    Binary(BinaryOp, Wrap, Value, Value),
    /// 1 or 0, in any integer type. Of vectors: all ones or 0, in each lane.
    Compare(Predicate, Value, Value),
    /// The second operand if the first is not zero, else the third.
    Select(Value, Value, Value),
    /// The address of this thread's copy of a variable.
    ThreadLocal {
        symbol: Symbol,
        reach: Reach,
    },

    Load {
        address: Value,
        offset: i32,
        access: Access,
    },
    Store {
        address: Value,
        offset: i32,
        value: Value,
        access: Access,
    },
    /// Copies `size` bytes.
    Copy {
        to: Value,
        from: Value,
        size: Value,
        how: Transfer,
    },
    /// Sets `size` bytes to an `i8`.
    Fill {
        to: Value,
        byte: Value,
        size: Value,
        how: Transfer,
    },
    /// Gives the old contents.
    Atomic {
        op: AtomicOp,
        address: Value,
        value: Value,
        order: Order,
    },
    /// Stores `new` if the integer at `address` equals `expected`. Gives the old contents.
    CompareSwap {
        address: Value,
        expected: Value,
        new: Value,
        order: Order,
    },
    /// With [`Order::Relaxed`] it only keeps the compiler from moving accesses.
    Fence(Order),
    /// Takes `size` bytes from the stack, until the function returns or the stack is restored.
    Alloca {
        size: Value,
        align_log2: u8,
    },
    /// Where the intrinsic takes no operand, any constant stands in.
    Intrinsic(Intrinsic, Value),
    Call(Call),
    /// An index into [`Function::asms`](crate::Function::asms).
    Asm(u32),

    Jump(Block),
    /// Goes to `then` if `condition`, an integer, is not zero.
    Branch {
        condition: Value,
        then: Block,
        otherwise: Block,
        hint: Hint,
    },
    /// The last case is the default; the others are disjoint and in ascending order.
    Switch {
        value: Value,
        cases: List<Case>,
    },
    /// A function has at most one, so that every edge can be split. Only the cases' blocks count.
    IndirectJump {
        address: Value,
        targets: List<Case>,
    },
    /// The last target is where it falls through to; the others are the labels of the template.
    AsmGoto {
        asm: u32,
        targets: List<Case>,
    },
    Return(List<Argument>),
    Unreachable,

    /// An instruction that has been replaced by this value, and is no longer in a block.
    Forward(Value),
}

const _: () = assert!(size_of::<Inst>() == 16);

impl Inst {
    /// Whether this is a constant or a fixed address, and so in no block.
    #[inline]
    pub fn is_floating(&self) -> bool {
        matches!(self, Inst::Undefined | Inst::Const(_) | Inst::WideConst(_) | Inst::Global { .. } | Inst::Slot(_))
    }

    #[inline]
    pub fn is_terminator(&self) -> bool {
        use Inst::*;
        matches!(
            self,
            Jump(_) | Branch { .. } | Switch { .. } | IndirectJump { .. } | AsmGoto { .. } | Return(_) | Unreachable
        )
    }

    /// Whether it must stay even if nothing uses its value.
    #[inline]
    pub fn has_effect(&self) -> bool {
        use Inst::*;
        match self {
            Undefined | Const(_) | WideConst(_) | Global { .. } | Slot(_) | Forward(_) => false,
            Param(_) | Phi(_) | Result(..) | Unary(..) | Binary(..) | Compare(..) | Select(..) => false,
            ThreadLocal { .. } => false,
            Load { access, .. } => !access.is_plain(),
            _ => true,
        }
    }
}

/// A run of entries in one of the function's pools.
#[derive(Debug)]
pub struct List<T> {
    pub(crate) start: u32,
    pub(crate) len: u32,
    pub(crate) entries: std::marker::PhantomData<T>,
}

impl<T> List<T> {
    pub const EMPTY: List<T> = List::new(0, 0);

    pub(crate) const fn new(start: usize, len: usize) -> List<T> {
        List { start: start as u32, len: len as u32, entries: std::marker::PhantomData }
    }

    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    pub(crate) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        self.range() == other.range()
    }
}

impl<T> Eq for List<T> {}

impl<T> std::hash::Hash for List<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.range().hash(state);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Incoming {
    pub block: Block,
    pub value: Value,
}

/// The values `low..=high`, as signed constants of the switched type, which is at most 64 bits wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    pub low: i64,
    pub high: i64,
    pub block: Block,
}

impl Case {
    /// An entry of which only the block counts.
    pub fn to(block: Block) -> Case {
        Case { low: 0, high: 0, block }
    }
}

named_enum! {
    /// What is known of a symbol where it is used, which decides how code may address it.
    pub enum Reach {
        /// Static, hidden or a label: in this executable or library for certain.
        Local = "local",
        /// A variable defined in this unit, which in a shared library another module's may replace.
        DefinedData = "defined",
        /// A function defined in this unit, likewise.
        DefinedFunction = "defined_function",
        /// A variable that is only declared so far.
        Data = "data",
        /// A function that is only declared so far.
        Function = "function",
        /// Weak: its address may be null.
        Weak = "weak",
    }
}

named_enum! {
    /// The result type is the instruction's own. A conversion of vectors takes as many low lanes as both types have.
    pub enum UnaryOp {
        Neg = "neg", Not = "not",
        /// Undefined for 0.
        LeadingZeros = "clz",
        /// Undefined for 0.
        TrailingZeros = "ctz",
        CountOnes = "popcount", SwapBytes = "bswap",
        FloatNeg = "fneg", FloatAbs = "fabs",
        /// Leaves `errno` alone.
        Sqrt = "sqrt",
        Truncate = "trunc", ZeroExtend = "zext", SignExtend = "sext",
        /// Between two floating types.
        FloatConvert = "fconvert",
        FloatToSigned = "ftos", FloatToUnsigned = "ftou", SignedToFloat = "stof", UnsignedToFloat = "utof",
        /// The same bits as another type of the same size.
        Bitcast = "bitcast",
        /// Between a scalar of four or eight bytes and the low bits of a vector, whose other bits are anything.
        ToVector = "to_vector", FromVector = "from_vector",
        /// The nearest signed number of half the width to each lane, in the low lanes.
        Saturate = "saturate",
    }
}

named_enum! {
    /// Both operands have the result's type, but for a shift or rotation, whose count may be any integer.
    pub enum BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul",
        /// A pointer plus a number of bytes. The result points into the same object.
        Offset = "offset",
        SignedDiv = "sdiv", UnsignedDiv = "udiv", SignedRem = "srem", UnsignedRem = "urem",
        /// The upper half of the full product.
        SignedMulHigh = "smulh", UnsignedMulHigh = "umulh",
        And = "and", Or = "or", Xor = "xor",
        /// The low lanes of two vectors, in turn.
        Interleave = "interleave",
        /// A count of the type's width or more gives some unspecified value.
        ShiftLeft = "shl", UnsignedShiftRight = "ushr", SignedShiftRight = "sshr",
        /// Shifts a whole vector towards its first lane, by a constant number of bytes.
        BytesDown = "bytes_down",
        /// Rotations take the count modulo the width.
        RotateLeft = "rotl", RotateRight = "rotr",
        FloatAdd = "fadd", FloatSub = "fsub", FloatMul = "fmul", FloatDiv = "fdiv",
    }
}

impl BinaryOp {
    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | SignedMulHigh | UnsignedMulHigh | And | Or | Xor | FloatAdd | FloatMul)
    }

    pub fn is_shift(self) -> bool {
        (BinaryOp::ShiftLeft..=BinaryOp::RotateRight).contains(&self)
    }

    pub fn is_division(self) -> bool {
        (BinaryOp::SignedDiv..=BinaryOp::UnsignedRem).contains(&self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The result is taken modulo the type's size.
    Around,
    /// Signed overflow is undefined. On a division or right shift: no remainder is lost.
    Never,
}

named_enum! {
    /// Of the floating comparisons, only `FloatNe` and `Unordered` hold for a NaN. Swap operands for "greater".
    pub enum Predicate {
        Eq = "eq", Ne = "ne",
        SignedLt = "slt", SignedGe = "sge", SignedLe = "sle", SignedGt = "sgt",
        UnsignedLt = "ult", UnsignedGe = "uge", UnsignedLe = "ule", UnsignedGt = "ugt",
        FloatEq = "feq", FloatNe = "fne", Unordered = "unordered", Ordered = "ordered",
        FloatLt = "flt", FloatLe = "fle",
    }
}

impl Predicate {
    /// The predicate that holds exactly when this one does not, where there is one.
    pub fn negated(self) -> Option<Predicate> {
        (self < Predicate::FloatLt).then(|| Predicate::ALL[self as usize ^ 1])
    }

    /// The same integer comparison with its operands exchanged.
    pub fn swapped(self) -> Predicate {
        use Predicate::*;
        match self {
            SignedLt => SignedGt,
            SignedGt => SignedLt,
            SignedLe => SignedGe,
            SignedGe => SignedLe,
            UnsignedLt => UnsignedGt,
            UnsignedGt => UnsignedLt,
            UnsignedLe => UnsignedGe,
            UnsignedGe => UnsignedLe,
            symmetric => symmetric,
        }
    }

    pub fn is_float(self) -> bool {
        self >= Predicate::FloatEq
    }

    pub fn is_signed(self) -> bool {
        (Predicate::SignedLt..=Predicate::SignedGt).contains(&self)
    }

    pub fn is_unsigned(self) -> bool {
        (Predicate::UnsignedLt..=Predicate::UnsignedGt).contains(&self)
    }

    pub fn is_equality(self) -> bool {
        self <= Predicate::Ne
    }

    /// The same order on unsigned numbers.
    pub fn unsigned(self) -> Predicate {
        if self.is_signed() { Predicate::ALL[self as usize + 4] } else { self }
    }
}

named_enum! {
    /// Whether a branch's condition is expected to hold.
    pub enum Hint {
        None = "", Likely = "likely", Unlikely = "unlikely",
    }
}

impl Hint {
    pub fn negated(self) -> Hint {
        match self {
            Hint::None => Hint::None,
            Hint::Likely => Hint::Unlikely,
            Hint::Unlikely => Hint::Likely,
        }
    }
}

named_enum! {
    pub enum Order {
        NotAtomic = "", Relaxed = "relaxed", Acquire = "acquire", Release = "release",
        AcquireRelease = "acq_rel", Sequential = "seq_cst",
    }
}

named_enum! {
    /// Other read-modify-write operations are a loop around `CompareSwap`.
    pub enum AtomicOp {
        Exchange = "exchange", Add = "add",
    }
}

named_enum! {
    pub enum Intrinsic {
        /// Initialises the `va_list` at the operand.
        VaStart = "va_start",
        StackSave = "stack_save", StackRestore = "stack_restore",
        /// The operand is the constant number of frames to go up.
        FrameAddress = "frame_address", ReturnAddress = "return_address",
        /// `__builtin_constant_p`: 1 if the optimiser finds the operand constant, else 0.
        IsConstant = "is_constant",
        /// `__builtin_object_size`: the most bytes from the operand to its object's end, or all ones if unknown.
        ObjectSize = "object_size",
        /// Only in a function that is never emitted. Inlining puts the unnamed arguments, or their number, in its place.
        ArgumentPack = "argument_pack", ArgumentCount = "argument_count",
        /// Made by legalising: the stack protector's secret, where the thread holds it.
        StackGuard = "stack_guard",
        Prefetch = "prefetch",
        Trap = "trap",
        /// Made by legalising: the `i64` at an address as an `f80`; and an `f80`, truncated, at the address given.
        LoadInteger = "load_integer", StoreAsInteger = "store_as_integer",
        /// Made by legalising: the addresses of the memory that `alloca` has just gained, and of the first argument
        /// that has no name.
        StackTop = "stack_top", UnnamedArguments = "unnamed_arguments",
    }
}

/// Which accesses may touch the same memory, as far as C's types tell (C17 6.5p7).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AliasClass(pub(crate) u16);

impl AliasClass {
    /// A character type, anything reached through a union, or `-fno-strict-aliasing`.
    pub const ANY: AliasClass = AliasClass(0);
    /// A store of a pointer that nothing will overwrite while the object lives.
    pub const FINAL: AliasClass = AliasClass((Self::POINTER as u16) << Self::MEMBER_BITS | Self::NO_MEMBER as u16);
    /// The `scalar` of all pointers.
    pub const POINTER: u8 = 9;
    const MEMBER_BITS: u32 = 12;
    const NO_MEMBER: u32 = (1 << Self::MEMBER_BITS) - 1;

    /// `scalar` (1 to 15) tells the incompatible scalar types apart. `member` numbers the structure members of that
    /// scalar type in the unit from 1, and is 0 for an access that names no member.
    pub fn new(scalar: u8, member: u32) -> AliasClass {
        let member = if member < Self::NO_MEMBER { member } else { 0 };
        AliasClass(u16::from(scalar) << Self::MEMBER_BITS | member as u16)
    }

    pub fn names_member(self) -> bool {
        self.0 & ((1 << Self::MEMBER_BITS) - 1) != 0
    }

    pub fn may_alias(self, other: AliasClass) -> bool {
        let same_scalar = (self.0 ^ other.0) >> Self::MEMBER_BITS == 0;
        self == other || self.0 == 0 || other.0 == 0 || same_scalar && !(self.names_member() && other.names_member())
    }

    /// A class that may alias whatever either of the two may.
    pub fn merged(self, other: AliasClass) -> AliasClass {
        match (self.0 ^ other.0) >> Self::MEMBER_BITS {
            _ if self == other => self,
            0 => AliasClass::new((self.0 >> Self::MEMBER_BITS) as u8, 0),
            _ => AliasClass::ANY,
        }
    }
}

/// How a load or store touches memory, in three bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// From the top: the order in three bits, whether volatile, and the logarithm of the alignment in four.
    bits: u8,
    class: [u8; 2],
}

impl Access {
    /// A plain access, of any class, to an address that is a multiple of `align`.
    #[inline]
    pub fn aligned(align: u32) -> Access {
        Access { bits: align.trailing_zeros().min(15) as u8, class: [0; 2] }
    }

    #[inline]
    pub fn with_class(self, class: AliasClass) -> Access {
        Access { class: class.0.to_le_bytes(), ..self }
    }

    #[inline]
    pub fn with_volatile(self, volatile: bool) -> Access {
        Access { bits: self.bits | u8::from(volatile) << 4, ..self }
    }

    pub fn with_order(self, order: Order) -> Access {
        Access { bits: self.bits & 31 | (order as u8) << 5, ..self }
    }

    /// The same access, `offset` bytes further on.
    pub fn shifted(self, offset: u32) -> Access {
        Access { bits: self.bits & !15 | (self.bits & 15).min(offset.trailing_zeros() as u8), ..self }
    }

    pub fn align(self) -> u32 {
        1 << (self.bits & 15)
    }

    pub fn class(self) -> AliasClass {
        AliasClass(u16::from_le_bytes(self.class))
    }

    pub fn is_volatile(self) -> bool {
        self.bits & 16 != 0
    }

    pub fn order(self) -> Order {
        Order::ALL[usize::from(self.bits >> 5)]
    }

    /// Neither volatile nor atomic.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.bits < 16
    }
}

/// How a block copy or fill touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Transfer {
    pub align_log2: u8,
    pub volatile: bool,
    /// As for `memmove`. Otherwise the two blocks are disjoint or the same.
    pub may_overlap: bool,
}

impl Transfer {
    pub fn aligned(align: u32) -> Transfer {
        Transfer { align_log2: align.trailing_zeros() as u8, volatile: false, may_overlap: false }
    }

    /// An access to the block's bytes at `offset`.
    pub fn access_at(self, offset: u32) -> Access {
        Access::aligned(1 << self.align_log2).with_volatile(self.volatile).shifted(offset)
    }
}

/// The instruction's type is that of the first result. Arguments and results are narrower than `int` only
/// where the data layout does not widen them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, packed)]
pub struct Call {
    /// How many results follow the first.
    pub further_results: u8,
    pub further_type: Ty,
    pub flags: CallFlags,
    pub callee: Value,
    pub arguments: List<Argument>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallFlags(pub(crate) u8);

impl CallFlags {
    pub const NONE: CallFlags = CallFlags(0);
    /// The callee takes `...` or has no prototype.
    pub const VARIADIC: CallFlags = CallFlags(1);
    /// Like `setjmp`.
    pub const RETURNS_TWICE: CallFlags = CallFlags(2);
    /// Writes no memory, and always returns.
    pub const NO_WRITES: CallFlags = CallFlags(4);
    /// Reads no memory.
    pub const NO_READS: CallFlags = CallFlags(8);
    pub const COLD: CallFlags = CallFlags(16);
    /// The result is a fresh object, as from `malloc`.
    pub const ALLOCATES: CallFlags = CallFlags(32);
    /// The callee, if it is a [`base::Routine`], has its standard meaning: not so under `-fno-builtin`.
    pub const BUILTIN: CallFlags = CallFlags(64);
    /// Set by the optimiser: the caller's frame is dead and the next instruction returns the results.
    pub const TAIL: CallFlags = CallFlags(128);

    pub fn has(self, flags: CallFlags) -> bool {
        self.0 & flags.0 == flags.0
    }

    pub fn without(self, flags: CallFlags) -> CallFlags {
        CallFlags(self.0 & !flags.0)
    }
}

impl std::ops::BitOr for CallFlags {
    type Output = CallFlags;

    fn bitor(self, other: CallFlags) -> CallFlags {
        CallFlags(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Argument {
    pub value: Value,
    pub pass: Pass,
}

impl Argument {
    pub fn direct(value: Value) -> Argument {
        Argument { value, pass: Pass::Direct }
    }
}

/// How an argument or parameter travels. Results are all `Direct`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    Direct,
    /// The first of `count` pieces of one aggregate, which stay together; the others are `Direct`.
    Pieces {
        count: u8,
        align_log2: u8,
    },
    /// The caller gives an address and the bytes there are copied to the stack; the callee gets the copy's address.
    Copy {
        size: u32,
        align_log2: u8,
    },
    /// Where to store an aggregate result. It comes first, and the function returns nothing.
    ResultAddress {
        size: u32,
    },
}
