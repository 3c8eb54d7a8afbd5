//! What C means. The parser hands over each construct as it finishes it, and gets back a typed, folded node.

mod access;
pub mod assign;
pub mod attribute;
mod call;
mod class;
mod complex;
mod convert;
pub mod declare;
pub mod derive;
mod describe;
mod entity;
pub mod function;
pub mod initialize;
pub mod object;
mod operator;
pub mod report;
pub mod scope;
pub mod tag;
mod variable_record;
mod vector;

use std::ops::{Index, IndexMut};

use base::symbol::Visibility;
use base::{Context, DebugLevel, Language, Name, Span, Standard};
use preprocess::Preprocessor;
use rustc_hash::FxHashMap;

use self::attribute::AttributeLink;
use self::function::FunctionState;
use self::scope::{Meaning, Scopes};
use self::variable_record::VariableLayout;
use crate::builtin::Builtin;
use crate::tree::{Body, Expr, ExprKind, Local, LocalFlags, LocalInfo, Node, NodeFlags, Stmt, StmtKind};
use crate::types::{Class, Type, Types};
use crate::unit::{Entity, Unit};

pub struct Checker<'p, 'a> {
    pub source: &'p mut Preprocessor<'a>,
    pub language: Language,
    pub unit: Unit,
    pub body: Body,
    pub scopes: Scopes,
    pub function: FunctionState,
    pub method: Option<object::OpenMethod>,
    /// Debug data will describe types and variables.
    pub describes: bool,
    /// The attributes with arguments of the current external declaration.
    attribute_links: Vec<AttributeLink>,
    /// Entities with linkage that have no declaration at file scope.
    hidden_entities: FxHashMap<Name, Entity>,
    /// The library functions behind builtins, by their names in the library.
    pub library_entities: FxHashMap<Name, Entity>,
    /// The builtins named so far.
    pub builtins: Vec<Builtin>,
    /// The statements of the lists that are open, innermost last.
    pub statements: Vec<Stmt>,
    /// The arguments of the calls that are open, innermost last.
    pub arguments: Vec<Expr>,
    /// Assignments to the lengths of variable-length arrays, to be made before the type is used.
    pub pending_lengths: Vec<Expr>,
    variable_layouts: FxHashMap<Type, VariableLayout>,
    /// Functions, each with an attribute of theirs that we cannot honour.
    unusable: Vec<(Entity, Name)>,
    pub pragmas: PragmaState,
    /// How many `__extension__`s are open.
    pub extensions: u32,
    /// How many operands that will not be evaluated are open.
    pub unevaluated: u32,
    pub known: Known,
}

/// What the pragmas so far ask of later declarations.
#[derive(Default)]
pub struct PragmaState {
    pub pack: Option<u32>,
    pub visibility: Option<Visibility>,
    /// Names that are weak, and perhaps aliases.
    pub weak: Vec<(Name, Option<Name>, Span)>,
    pub renamed: Vec<(Name, Name)>,
}

/// Names and types that the checks compare with.
pub struct Known {
    pub main: Name,
    pub alloca: Name,
    pub magnitudes: [Name; 3],
    pub va_list: Type,
    pub void_pointer: Type,
}

impl Index<Expr> for Checker<'_, '_> {
    type Output = Node;

    #[inline]
    fn index(&self, expr: Expr) -> &Node {
        &self.body[expr]
    }
}

impl IndexMut<Expr> for Checker<'_, '_> {
    #[inline]
    fn index_mut(&mut self, expr: Expr) -> &mut Node {
        &mut self.body.nodes[expr.as_u32() as usize]
    }
}

impl<'p, 'a> Checker<'p, 'a> {
    pub fn new(source: &'p mut Preprocessor<'a>) -> Self {
        let Context { names, language, layout, .. } = &mut source.context;
        let mut unit = Unit::new(*layout);
        unit.types.matches_by_contents = language.standard >= Standard::C23;
        let known = Known {
            main: names.intern("main"),
            alloca: names.intern("alloca"),
            magnitudes: ["fabs", "fabsf", "fabsl"].map(|name| names.intern(name)),
            va_list: unit.types.va_list(|text| names.intern(text)),
            void_pointer: unit.types.pointer_to(Type::VOID),
        };
        let mut checker = Checker {
            language: *language,
            describes: language.debug == DebugLevel::Full,
            source,
            unit,
            body: Body::default(),
            scopes: Scopes::default(),
            function: FunctionState::default(),
            method: None,
            attribute_links: Vec::new(),
            hidden_entities: FxHashMap::default(),
            library_entities: FxHashMap::default(),
            builtins: Vec::new(),
            statements: Vec::new(),
            arguments: Vec::new(),
            pending_lengths: Vec::new(),
            variable_layouts: FxHashMap::default(),
            unusable: Vec::new(),
            pragmas: PragmaState::default(),
            extensions: 0,
            unevaluated: 0,
            known,
        };
        checker.predefine_types();
        checker
    }

    fn predefine_types(&mut self) {
        let layout = self.types().layout;
        let has_x87 = layout.long_double_format == base::layout::FloatFormat::X87;
        let typedefs = [
            ("__builtin_va_list", self.known.va_list, true),
            ("__int128_t", Type::INT128, layout.int128.is_some()),
            ("__uint128_t", Type::UINT128, layout.int128.is_some()),
            ("__float80", Type::LDOUBLE, has_x87),
            ("__float128", Type::FLOAT128, has_x87 && layout.has_float128),
        ];
        for (text, ty, _) in typedefs.into_iter().filter(|row| row.2) {
            let name = self.intern(text);
            self.bind(name, Meaning::Typedef(ty), Span::NONE);
        }
    }

    /// Forgets the trees of the last external declaration.
    pub fn start_external_declaration(&mut self) {
        self.body.clear();
        self.attribute_links.clear();
        self.statements.clear();
        self.arguments.clear();
        self.pending_lengths.clear();
    }

    #[inline]
    pub fn types(&self) -> &Types {
        &self.unit.types
    }

    pub fn intern(&mut self, text: impl AsRef<[u8]>) -> Name {
        self.source.context.names.intern(text)
    }

    pub fn text(&self, name: Name) -> &str {
        self.source.context.names.text(name)
    }

    #[inline(always)]
    pub fn node_with(&mut self, kind: ExprKind, ty: Type, flags: NodeFlags, span: Span) -> Expr {
        let expr = Expr::from_u32(self.body.nodes.len() as u32);
        let (class, size) = self.unit.types.summary(ty);
        self.body.nodes.push(Node { kind, ty, class, size, flags, span });
        expr
    }

    #[inline(always)]
    pub fn node(&mut self, kind: ExprKind, ty: Type, span: Span) -> Expr {
        self.node_with(kind, ty, NodeFlags::empty(), span)
    }

    #[inline(always)]
    pub fn lvalue(&mut self, kind: ExprKind, ty: Type, span: Span) -> Expr {
        self.node_with(kind, ty, NodeFlags::LVALUE, span)
    }

    #[inline(always)]
    pub fn emit(&mut self, kind: StmtKind, span: Span) {
        self.statements.push(Stmt { kind, span });
    }

    #[inline]
    pub fn new_local(&mut self, name: Name, ty: Type, flags: LocalFlags, span: Span) -> Local {
        self.body.locals.push(LocalInfo { name, ty, span, align: 0, register: Name::EMPTY, uses: 0, flags })
    }

    /// A new unnamed variable, as an lvalue.
    pub fn temporary(&mut self, ty: Type, span: Span) -> Expr {
        let local = self.new_local(Name::EMPTY, ty.unqualified(), LocalFlags::empty(), span);
        self.lvalue(ExprKind::Local(local), ty.unqualified(), span)
    }

    /// Makes a value safe to use many times. What must be evaluated first is added to `setup`.
    pub fn save(&mut self, value: Expr, setup: &mut Option<Expr>) -> Expr {
        if self.is_constant(value) {
            return value;
        }
        let Node { ty, span, .. } = self[value];
        let temporary = self.temporary(ty, span);
        let assignment = self.node(ExprKind::Assign(temporary, value), ty.unqualified(), span);
        *setup = Some(self.after(*setup, assignment));
        temporary
    }

    /// Evaluates `setup`, then `value`.
    pub fn after(&mut self, setup: Option<Expr>, value: Expr) -> Expr {
        let Node { ty, span, .. } = self[value];
        setup.map_or(value, |setup| self.node(ExprKind::Comma(setup, value), ty.unqualified(), span))
    }

    /// Joins the assignments to array lengths that have been made since `mark`.
    #[inline]
    pub fn take_pending_lengths(&mut self, mark: usize) -> Option<Expr> {
        if self.pending_lengths.len() <= mark {
            return None;
        }
        self.pending_lengths.split_off(mark).into_iter().reduce(|setup, next| self.after(Some(setup), next))
    }

    /// The type that a pointer points to, if it is in one of the classes.
    pub fn pointee(&self, pointer: Expr, classes: Class) -> Option<Type> {
        let target = self.types().inner(self[pointer].ty);
        (self[pointer].is(Class::POINTER) && self.types().is(target, classes)).then_some(target)
    }
}
