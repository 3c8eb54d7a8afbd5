//! The typed tree of one function.
//!
//! Every conversion that changes a value is a node, and constants are folded already. An lvalue where a value is
//! wanted means its contents. Arithmetic on complex numbers has been spelled out on their parts.

use std::ops::Index;

use base::entity::PrimaryMap;
use base::{Name, Span, define_id};
use bitflags::bitflags;
use smallvec::{SmallVec, smallvec};

use crate::image::Image;
use crate::list::{List, Pool};
use crate::types::{BitField, Class, MemberId, Type};
use crate::unit::{Entity, StringId, Traits};

define_id!(Expr, "expr");
define_id!(Local, "local");
define_id!(Label, "label");
define_id!(Guard, "guard");
define_id!(Wide, "wide");
define_id!(InitializerId, "initializer");
define_id!(AsmId, "asm");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// A division known to leave no remainder.
    DivideExactly,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "/", "%", "<<", ">>", "&", "|", "^"][self as usize]
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Relation {
    pub fn symbol(self) -> &'static str {
        ["==", "!=", "<", "<=", ">", ">="][self as usize]
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Relation::Equal | Relation::NotEqual)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOp {
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Real,
    Imaginary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryOrder {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Exchange,
    Add,
    Subtract,
    And,
    Or,
    Xor,
    Nand,
}

/// An operation that only a builtin can name. The comments give the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// The address of a `va_list`.
    VaStart,
    /// The address of a `va_list`.
    VaArg,
    /// A size and a constant alignment.
    Alloca,
    /// A value and the constant that it probably equals.
    Expect,
    Unreachable,
    Trap,
    /// An unsigned integer, whose type the result has.
    LeadingZeros,
    TrailingZeros,
    PopCount,
    SwapBytes,
    /// A floating-point number.
    Magnitude,
    SignBit,
    /// A value without side effects.
    IsConstant,
    /// An address without side effects.
    ObjectSize,
    ArgumentPack,
    ArgumentCount,
    /// An address.
    Prefetch,
    /// A constant number of frames.
    FrameAddress,
    ReturnAddress,
    /// An address. Atomic values are unsigned integers.
    AtomicLoad(MemoryOrder),
    /// An address and a value.
    AtomicStore(MemoryOrder),
    /// An address and a value. Gives the old value.
    AtomicModify(AtomicOp, MemoryOrder),
    /// An address, the expected value and the new value. Gives the old value.
    AtomicCompareExchange(MemoryOrder),
    Fence(MemoryOrder),
    /// Orders accesses for the compiler only.
    SignalFence,
    /// An address and a pointer, which stays there for the rest of the object's life.
    StoreFinally,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExprKind {
    /// An integer or pointer of at most 64 bits, extended as its type says.
    Int(i64),
    WideInt(Wide),
    /// The bits of a floating-point number.
    Float(Wide),
    String(StringId),
    Local(Local),
    Global(Entity),
    Deref(Expr),
    Member(Expr, MemberId),
    Part(Expr, Part),
    CompoundLiteral(Local, InitializerId),
    /// Also an array or function used as a pointer. An operand that is no lvalue is put in a temporary.
    AddressOf(Expr),
    /// Between scalars, or from anything to `void` or to its own type.
    Convert(Expr),
    /// The same bytes as another type.
    Reinterpret(Expr),
    /// A vector with the operand in every element.
    Splat(Expr),
    /// A complex number from its parts.
    Pair(Expr, Expr),
    Unary(UnaryOp, Expr),
    Not(Expr),
    /// Both operands have the type of the result.
    Binary(BinaryOp, Expr, Expr),
    /// Both operands have one type.
    Compare(Relation, Expr, Expr),
    Logical(LogicalOp, Expr, Expr),
    /// `pointer + index * scale` bytes, where `index` is a `ptrdiff_t`.
    Offset {
        pointer: Expr,
        index: Expr,
        scale: u32,
    },
    Assign(Expr, Expr),
    /// `target op= value`, computed in the type of `value`; for a pointer, an [`ExprKind::Offset`] by `scale`.
    /// Postfix `++` and `--` give the old value.
    Modify {
        op: BinaryOp,
        target: Expr,
        value: Expr,
        scale: u32,
        gives_old: bool,
    },
    Conditional(Expr, Expr, Expr),
    Comma(Expr, Expr),
    /// The callee is a pointer to a function.
    Call(Expr, List<Expr>),
    Intrinsic(Intrinsic, List<Expr>),
    /// `({ ... })`. Unless the type is `void`, the last statement is the expression that gives the value.
    Statements(List<Stmt>),
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct NodeFlags: u8 {
        const LVALUE = 1;
        /// A bit-field, or an assignment or comma expression that has the value of one.
        const BIT_FIELD = 1 << 1;
        const PARENTHESIZED = 1 << 2;
        /// A constant, though not by the strict rules of C17 6.6.
        const FOLDED = 1 << 3;
        /// A `constexpr` object or one of its members.
        const NAMED_CONSTANT = 1 << 4;
        /// The result of a cast that the user wrote.
        const CAST = 1 << 5;
        /// A constant that a comparison folded to.
        const COMPARISON = 1 << 6;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub kind: ExprKind,
    pub ty: Type,
    /// The class of `ty`.
    pub class: Class,
    /// The size of `ty`, if that is a scalar type.
    pub size: u8,
    pub flags: NodeFlags,
    pub span: Span,
}

const _: () = assert!(size_of::<Node>() == 32);

impl Node {
    #[inline]
    pub fn is(&self, classes: Class) -> bool {
        self.class.intersects(classes)
    }

    #[inline]
    pub fn has(&self, flags: NodeFlags) -> bool {
        self.flags.intersects(flags)
    }
}

/// Each list of statements is a scope: at its end, the guards that it set are undone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StmtKind {
    Expr(Expr),
    Declare(Local, Option<Expr>),
    Initialize(Local, InitializerId),
    /// A variable-length array and its size in bytes.
    Allocate(Local, Expr),
    Guard(Guard),
    Block(List<Stmt>),
    If {
        condition: Expr,
        then: List<Stmt>,
        otherwise: List<Stmt>,
    },
    /// `for`, `while` and, unless it `tests_first`, `do`.
    Loop {
        condition: Expr,
        step: Option<Expr>,
        body: List<Stmt>,
        tests_first: bool,
    },
    /// The cases are in order of value.
    Switch {
        value: Expr,
        body: List<Stmt>,
        cases: List<Case>,
        default: Option<Label>,
    },
    Label(Label),
    Goto(Label),
    ComputedGoto(Expr),
    Break,
    Continue,
    Return(Option<Expr>),
    Asm(AsmId),
    /// `[[fallthrough]];`
    FallThrough,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// The values from `low` to `high`, as the switch's type reads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub low: i128,
    pub high: i128,
    pub label: Label,
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct LocalFlags: u8 {
        const PARAMETER = 1;
        const REGISTER = 1 << 1;
        /// A parameter written as an array.
        const WAS_ARRAY = 1 << 2;
        /// A parameter of an old-style definition that has no declaration yet.
        const UNTYPED = 1 << 3;
        const MAYBE_UNUSED = 1 << 4;
    }
}

/// A parameter, an automatic variable or, without a name, a temporary.
#[derive(Clone, Copy, Debug)]
pub struct LocalInfo {
    pub name: Name,
    pub ty: Type,
    pub span: Span,
    /// The alignment asked for, or 0.
    pub align: u32,
    /// The register of `register int x asm("rax")`, or the empty name.
    pub register: Name,
    /// How often it is named.
    pub uses: u32,
    pub flags: LocalFlags,
}

#[derive(Clone, Copy, Debug)]
pub struct LabelInfo {
    /// Empty for `case` and `default`.
    pub name: Name,
    /// Its definition or, until there is one, its first use.
    pub span: Span,
    pub defined: bool,
    pub used: bool,
    /// The innermost guard in force at the label.
    pub guard: Option<Guard>,
    /// What stands for its address, if that is taken.
    pub entity: Option<Entity>,
}

/// A stretch of a scope that a jump may not enter, or must do something to leave.
#[derive(Clone, Copy, Debug)]
pub struct GuardInfo {
    pub parent: Option<Guard>,
    pub kind: GuardKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GuardKind {
    /// The call that a `cleanup` attribute asks for.
    Cleanup(Expr),
    /// Variable-length arrays follow; the local keeps the stack pointer from before them.
    Stack(Local),
    VariablyModified,
    StatementExpression,
}

/// One value in the initialiser of an automatic object. One of type `void` is only evaluated.
#[derive(Clone, Copy, Debug)]
pub struct Store {
    pub offset: u64,
    pub bits: Option<BitField>,
    pub value: Expr,
}

/// An automatic object starts as `image`, zero where that says nothing, and then takes the `stores` in order.
#[derive(Clone, Debug)]
pub struct Initializer {
    pub image: Option<Box<Image>>,
    pub stores: List<Store>,
}

#[derive(Clone, Debug)]
pub struct AsmOperand {
    pub name: Option<Name>,
    pub constraint: String,
    pub value: Expr,
}

#[derive(Clone, Debug, Default)]
pub struct Asm {
    pub template: String,
    /// Written with colons, so that `%` is special in the template.
    pub extended: bool,
    pub volatile: bool,
    pub outputs: Vec<AsmOperand>,
    pub inputs: Vec<AsmOperand>,
    pub clobbers: Vec<String>,
    pub labels: Vec<Label>,
}

#[derive(Clone, Copy, Debug)]
pub enum ScopeMember {
    Local(Local),
    Static(Entity),
}

#[derive(Clone, Copy, Debug)]
pub struct ScopeInfo {
    /// Its first token, and the one after its last.
    pub start: Span,
    pub end: Span,
    /// 1 for the function's body.
    pub depth: u32,
    pub members: List<ScopeMember>,
}

/// What a function definition says outside its statements.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub entity: Entity,
    /// Its signature gives the types in which the parameters arrive.
    pub ty: Type,
    pub parameters: List<Local>,
    pub statements: List<Stmt>,
    /// The attributes known when it was defined.
    pub traits: Traits,
    pub span: Span,
    /// The closing brace.
    pub end: Span,
}

/// The arenas of one function, reused for the next.
#[derive(Clone, Default)]
pub struct Body {
    pub(crate) nodes: Vec<Node>,
    pub wides: PrimaryMap<Wide, u128>,
    pub locals: PrimaryMap<Local, LocalInfo>,
    pub labels: PrimaryMap<Label, LabelInfo>,
    pub guards: PrimaryMap<Guard, GuardInfo>,
    pub initializers: PrimaryMap<InitializerId, Initializer>,
    pub asms: PrimaryMap<AsmId, Asm>,
    pub statements: Pool<Stmt>,
    pub arguments: Pool<Expr>,
    pub parameters: Pool<Local>,
    pub cases: Pool<Case>,
    pub stores: Pool<Store>,
    /// Only for debug data: the scopes that declare variables, in the order in which they end.
    pub scopes: Vec<ScopeInfo>,
    pub scope_members: Pool<ScopeMember>,
}

impl Index<Expr> for Body {
    type Output = Node;

    #[inline]
    fn index(&self, expr: Expr) -> &Node {
        &self.nodes[expr.as_u32() as usize]
    }
}

impl Body {
    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.wides.clear();
        self.locals.clear();
        self.labels.clear();
        self.guards.clear();
        self.initializers.clear();
        self.asms.clear();
        self.statements.clear();
        self.arguments.clear();
        self.parameters.clear();
        self.cases.clear();
        self.stores.clear();
        self.scopes.clear();
        self.scope_members.clear();
    }

    /// The value of an integer or pointer constant. The upper half of `unsigned __int128` reads as negative.
    #[inline]
    pub fn integer(&self, expr: Expr) -> Option<i128> {
        let node = &self[expr];
        match node.kind {
            ExprKind::Int(value) if node.is(Class::SIGNED) => Some(value.into()),
            ExprKind::Int(value) => Some((value as u64).into()),
            ExprKind::WideInt(wide) => Some(self.wides[wide] as i128),
            _ => None,
        }
    }

    /// The expressions directly inside one, but for the statements of a statement expression.
    pub fn operands(&self, expr: Expr) -> SmallVec<[Expr; 4]> {
        use ExprKind::*;
        match self[expr].kind {
            Int(_) | WideInt(_) | Float(_) | String(_) | Local(_) | Global(_) | Statements(_) => smallvec![],
            Deref(a) | Member(a, _) | Part(a, _) | AddressOf(a) | Convert(a) | Reinterpret(a) | Splat(a) => {
                smallvec![a]
            }
            Unary(_, a) | Not(a) => smallvec![a],
            Pair(a, b) | Binary(_, a, b) | Compare(_, a, b) | Logical(_, a, b) | Assign(a, b) | Comma(a, b) => {
                smallvec![a, b]
            }
            Offset { pointer: a, index: b, .. } | Modify { target: a, value: b, .. } => smallvec![a, b],
            Conditional(a, b, c) => smallvec![a, b, c],
            Call(callee, arguments) => {
                std::iter::once(callee).chain(self.arguments[arguments].iter().copied()).collect()
            }
            Intrinsic(_, arguments) => self.arguments[arguments].into(),
            CompoundLiteral(_, id) => {
                self.stores[self.initializers[id].stores].iter().map(|store| store.value).collect()
            }
        }
    }

    /// The function that a callee names directly.
    #[inline]
    pub fn direct_callee(&self, callee: Expr) -> Option<Entity> {
        let ExprKind::AddressOf(function) = self[callee].kind else { return None };
        let ExprKind::Global(entity) = self[function].kind else { return None };
        Some(entity)
    }

    /// The innermost guard that is in force under both `a` and `b`.
    pub fn shared_guard(&self, mut a: Option<Guard>, mut b: Option<Guard>) -> Option<Guard> {
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = later.and_then(|guard| self.guards[guard].parent);
        }
        a
    }
}
