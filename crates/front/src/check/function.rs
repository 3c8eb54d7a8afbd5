//! Function definitions (C17 6.9.1) and what statements must agree on: labels, jumps, switches and returns (6.8).

use std::ops::Range;

use base::{Name, Span, Standard, Warning};
use rustc_hash::FxHashMap;

use super::Checker;
use super::assign::Purpose;
use super::declare::Declarator;
use super::scope::{Meaning, Space};
use crate::tree::{
    Case, Expr, ExprKind, Function, Guard, GuardInfo, GuardKind, Label, LabelInfo, Local, LocalFlags, Stmt, StmtKind,
};
use crate::types::{Class, Kind, Length, Qualifiers, Signature, Type};
use crate::unit::{Entity, Traits};
use crate::{List, NESTING_LIMIT, Result};

/// Postfix operators, and operators on complex numbers and vectors, make a tree taller than its text is nested.
const MAX_HEIGHT: u32 = 4 * NESTING_LIMIT;

/// A `switch` whose body is being read.
pub struct OpenSwitch {
    /// The promoted type of the controlling expression.
    ty: Type,
    /// Its type before that, which limits the values that can match.
    narrow: Type,
    first_case: usize,
    default: Option<Label>,
    guard: Option<Guard>,
}

#[derive(Default)]
pub struct FunctionState {
    pub entity: Option<Entity>,
    result: Type,
    /// The innermost guard in force.
    pub guard: Option<Guard>,
    labels: FxHashMap<Name, Label>,
    /// Each `goto`, with the guard in force there.
    jumps: Vec<(Label, Option<Guard>, Span)>,
    switches: Vec<OpenSwitch>,
    cases: Vec<Case>,
    pub loops: u32,
    /// The `const` locals that have constant values.
    pub constants: Vec<(Local, Expr)>,
    /// Pending array lengths before this belong to a declaration around the current statement expression.
    pub length_mark: usize,
    /// Warnings that a pragma had turned off in part of the function.
    pub muted: Vec<Warning>,
    /// The nodes of code that a constant condition rules out.
    pub dead_nodes: Vec<Range<usize>>,
    /// Entities from this number on were made inside the function.
    first_entity: usize,
    pub has_register_variables: bool,
    pub has_statement_expressions: bool,
    /// A constant expression or the initialiser of a static object is being read.
    pub wants_constant: bool,
    /// It is `inline`, and so far neither `static` nor `extern`.
    pub is_inline_definition: bool,
    /// The static names that such a function uses, which C17 6.7.4p3 forbids unless it turns out to be `extern`.
    pub internal_uses: Vec<(Name, Span)>,
    pub inline_violations: Vec<(Entity, Name, Span)>,
}

impl FunctionState {
    /// Whether expressions are being read for their value at translation time.
    pub fn needs_constants(&self) -> bool {
        self.entity.is_none() || self.wants_constant
    }

    /// Whether the entity was made inside the current function.
    pub fn owns(&self, entity: Entity) -> bool {
        self.entity.is_some() && entity.as_u32() as usize >= self.first_entity
    }

    pub fn constant_value(&self, local: Local) -> Option<Expr> {
        self.constants.iter().rev().find(|&&(other, _)| other == local).map(|&(_, value)| value)
    }
}

impl Checker<'_, '_> {
    /// The parameters among the locals that one parameter list made.
    pub fn parameters_among(&mut self, locals: Range<u32>) -> List<Local> {
        let locals =
            locals.map(Local::from_u32).filter(|&local| self.body.locals[local].flags.contains(LocalFlags::PARAMETER));
        let parameters: smallvec::SmallVec<[Local; 16]> = locals.collect();
        self.body.parameters.add(&parameters)
    }

    /// Gives a type to a parameter of an old-style definition (C17 6.9.1p6).
    pub fn declare_old_style_parameter(&mut self, declarator: &Declarator) {
        let Declarator { name, span, ty, storage, .. } = *declarator;
        let Some(Meaning::Local(local)) = self.lookup_here(name, Space::Ordinary).map(|binding| binding.meaning) else {
            self.error(span, ("declaration for parameter {} but no such parameter", name));
            return;
        };
        if !self.body.locals[local].flags.contains(LocalFlags::UNTYPED) {
            self.check_new_name(name, span);
        } else if !(storage - super::declare::Storage::REGISTER).is_empty() {
            self.error(span, ("storage class specified for parameter {}", name));
        }
        let (ty, flags) = (self.adjust_parameter(ty), self.local_flags(declarator));
        let info = &mut self.body.locals[local];
        (info.ty, info.flags) = (ty, flags | LocalFlags::PARAMETER);
    }

    /// The type that an old-style definition gives its function.
    pub fn old_style_type(&mut self, declared: Type, parameters: List<Local>) -> Type {
        let mut promoted = Vec::new();
        for index in 0..parameters.len() {
            let info = self.body.locals[self.body.parameters[parameters][index]];
            if info.flags.contains(LocalFlags::UNTYPED) {
                self.implicit_int(info.name, info.span);
            }
            promoted.push(self.types().promote_argument(info.ty));
        }
        let parameters = self.unit.types.add_parameters(&promoted);
        let signature = Signature { parameters, variadic: false, prototyped: false, old_style_definition: true };
        self.unit.types.function(self.types().inner(declared), signature)
    }

    #[cold]
    pub fn implicit_int(&mut self, name: Name, span: Span) {
        if self.language.standard > Standard::C89 {
            self.tolerate(Warning::ImplicitInt, span, ("type of {} defaults to 'int'", name));
        }
    }

    /// Checks the head of a definition, once its scope is open.
    pub fn begin_function(&mut self, entity: Entity, parameters: List<Local>, span: Span) {
        let info = &mut self.unit.entities[entity];
        info.traits |= Traits::DEFINED;
        let info = *info;
        self.source.context.announce("compiling", info.name);
        let state = &mut self.function;
        state.first_entity = self.unit.entities.len();
        (state.entity, state.result, state.guard, state.loops) =
            (Some(entity), self.unit.types.inner(info.ty), None, 0);
        state.is_inline_definition = !info.has(Traits::EXPORTS_BODY | Traits::INTERNAL | Traits::GNU_INLINE);
        if !self.types().is(self.function.result, Class::COMPLETE | Class::VOID) {
            self.incomplete(span, "function returns", self.function.result);
            self.function.result = Type::VOID;
        }
        for index in 0..parameters.len() {
            let parameter = self.body.locals[self.body.parameters[parameters][index]];
            if !self.types().is(parameter.ty, Class::COMPLETE) {
                self.incomplete(
                    parameter.span,
                    &format!("parameter '{}' has", self.text(parameter.name)),
                    parameter.ty,
                );
            } else if self.has_unspecified_length(parameter.ty) {
                self.error(parameter.span, "'[*]' is allowed only in a function prototype");
            } else if parameter.name == Name::EMPTY {
                self.since(Standard::C23, parameter.span, "omitting parameter names in function definitions");
            }
        }
        if info.name == self.known.main && self.function.result != Type::INT && self.language.hosted {
            self.warn(Warning::Main, span, "return type of 'main' is not 'int'");
        }
    }

    fn has_unspecified_length(&self, ty: Type) -> bool {
        let types = self.types();
        let mut derived = std::iter::successors(Some(ty), |&ty| Some(types.inner(ty)))
            .take_while(|&ty| types.is(ty, Class::VARIABLY_MODIFIED));
        derived.any(|ty| types.kind(ty) == Kind::Array(Length::Variable(None)))
    }

    /// Completes a definition whose statements are on the stack.
    pub fn end_function(&mut self, entity: Entity, parameters: List<Local>, span: Span, end: Span) -> Function {
        self.check_labels();
        if self.body.nodes.len() > MAX_HEIGHT as usize {
            self.check_heights();
        }
        let info = self.unit.entities[entity];
        let returns_zero = info.name == self.known.main && self.function.result == Type::INT;
        if returns_zero {
            let zero = self.int(0, Type::INT, end);
            self.emit(StmtKind::Return(Some(zero)), end);
        }
        let statements = self.body.statements.take(&mut self.statements, 0);
        let function = Function { entity, ty: info.ty, parameters, statements, traits: info.traits, span, end };
        self.lint_function(&function);
        let state = &mut self.function;
        state.inline_violations.extend(state.internal_uses.drain(..).map(|(name, span)| (entity, name, span)));
        (state.entity, state.is_inline_definition, state.has_register_variables) = (None, false, false);
        state.has_statement_expressions = false;
        state.labels.clear();
        state.constants.clear();
        state.dead_nodes.clear();
        function
    }

    /// Refuses a tree too tall to walk by recursion. A chain of operators on scalars is walked by a loop, so the
    /// first operand of such an operator adds nothing.
    #[cold]
    fn check_heights(&mut self) {
        let (mut heights, mut tallest) = (Vec::<u32>::with_capacity(self.body.nodes.len()), 0);
        for (node, index) in self.body.nodes.iter().zip(0..) {
            let of = |operand: Expr| heights[operand.as_u32() as usize];
            let is_scalar = node.is(Class::REAL | Class::POINTER);
            let height = match node.kind {
                ExprKind::Int(_) | ExprKind::Local(_) | ExprKind::Global(_) => 0,
                ExprKind::Deref(operand) | ExprKind::Member(operand, _) => of(operand) + 1,
                ExprKind::Convert(first) if is_scalar => of(first),
                ExprKind::Binary(_, first, second) | ExprKind::Compare(_, first, second) if is_scalar => {
                    of(first).max(of(second) + 1)
                }
                ExprKind::Offset { pointer: first, index: second, .. }
                | ExprKind::Logical(_, first, second)
                | ExprKind::Comma(first, second) => of(first).max(of(second) + 1),
                ExprKind::Statements(_) => tallest,
                _ => self.body.operands(Expr::from_u32(index)).into_iter().map(of).max().unwrap_or(0) + 1,
            };
            if height > MAX_HEIGHT {
                self.error(node.span, ("expression has more than {} levels of operators", MAX_HEIGHT));
                return;
            }
            tallest = tallest.max(height);
            heights.push(height);
        }
    }

    pub fn push_guard(&mut self, kind: GuardKind, span: Span) {
        let guard = self.body.guards.push(GuardInfo { parent: self.function.guard, kind, span });
        self.function.guard = Some(guard);
        self.emit(StmtKind::Guard(guard), span);
    }

    fn new_label(&mut self, name: Name, span: Span) -> Label {
        self.body.labels.push(LabelInfo { name, span, defined: false, used: false, guard: None, entity: None })
    }

    /// `__label__ name;`
    pub fn declare_local_label(&mut self, name: Name, span: Span) {
        let label = self.new_label(name, span);
        self.bind(name, Meaning::Label(label), span);
    }

    fn label_named(&mut self, name: Name, span: Span) -> Label {
        if let Some(Meaning::Label(label)) = self.lookup_in(name, Space::Label).map(|binding| binding.meaning) {
            return label;
        }
        self.function.labels.get(&name).copied().unwrap_or_else(|| {
            let label = self.new_label(name, span);
            self.function.labels.insert(name, label);
            label
        })
    }

    fn place_label(&mut self, label: Label, span: Span) {
        let info = &mut self.body.labels[label];
        (info.defined, info.span, info.guard) = (true, span, self.function.guard);
        self.emit(StmtKind::Label(label), span);
    }

    /// C17 6.8.1p3.
    pub fn define_label(&mut self, name: Name, maybe_unused: bool, span: Span) {
        let label = self.label_named(name, span);
        let info = self.body.labels[label];
        if info.defined {
            self.error_with_note(span, ("duplicate label {}", name), info.span, "previously defined here");
        }
        self.body.labels[label].used |= maybe_unused;
        self.place_label(label, span);
    }

    /// The target of a `goto` or an `asm goto`.
    pub fn jump_target(&mut self, name: Name, span: Span) -> Label {
        let label = self.label_named(name, span);
        self.body.labels[label].used = true;
        self.function.jumps.push((label, self.function.guard, span));
        label
    }

    /// `&&name`.
    pub fn label_address(&mut self, name: Name, span: Span) -> Result<Expr> {
        if self.function.entity.is_none() {
            return Err(self.error(span, ("label {} referenced outside of any function", name)));
        }
        self.pedantic(span, "taking the address of a label is a GNU extension");
        let label = self.label_named(name, span);
        let traits = Traits::LABEL | Traits::NO_LINKAGE | Traits::DEFINED;
        let entity = self.body.labels[label].entity.unwrap_or_else(|| self.new_entity(name, Type::VOID, traits, span));
        (self.body.labels[label].entity, self.body.labels[label].used) = (Some(entity), true);
        let place = self.reference(entity, span);
        Ok(self.node(ExprKind::AddressOf(place), self.known.void_pointer, span))
    }

    pub fn computed_goto(&mut self, address: Expr, span: Span) -> Result<()> {
        self.pedantic(span, "ISO C forbids 'goto *expr;'");
        let address = self.value(address)?;
        if !self[address].is(Class::POINTER) {
            return Err(self.error(span, "computed goto must be of pointer type"));
        }
        self.emit(StmtKind::ComputedGoto(address), span);
        Ok(())
    }

    /// C17 6.8.6.1p1.
    fn check_labels(&mut self) {
        for label in self.body.labels.keys() {
            match self.body.labels[label] {
                LabelInfo { name, span, used: true, defined: false, .. } => {
                    _ = self.error(span, ("label {} used but not defined", name))
                }
                LabelInfo { name, span, used: false, .. } => {
                    self.warn(Warning::UnusedLabel, span, ("label {} defined but not used", name))
                }
                _ => {}
            }
        }
        while let Some((label, from, span)) = self.function.jumps.pop() {
            self.check_jump("jump", from, self.body.labels[label].guard, span);
        }
    }

    #[inline]
    fn check_jump(&mut self, jump: &str, from: Option<Guard>, mut to: Option<Guard>, span: Span) {
        let shared = self.body.shared_guard(from, to);
        while let Some(entered) = to.filter(|_| to != shared).map(|guard| self.body.guards[guard]) {
            let what = match entered.kind {
                GuardKind::Cleanup(_) => None,
                GuardKind::StatementExpression => Some("a statement expression"),
                GuardKind::Stack(_) | GuardKind::VariablyModified => {
                    Some("the scope of an identifier with variably modified type")
                }
            };
            if let Some(what) = what {
                self.error_with_note(span, ("{} into {}", jump, what), entered.span, "it starts here");
                return;
            }
            to = entered.parent;
        }
    }

    /// C17 6.8.4.2p1. Returns the promoted value.
    pub fn begin_switch(&mut self, value: Option<Expr>, span: Span) -> Expr {
        let mut value = value.and_then(|value| self.value(value).ok());
        if let Some(node) = value.map(|value| self[value]).filter(|node| !node.is(Class::INTEGER)) {
            self.error(node.span, ("switch quantity of type {} is not an integer", node.ty));
            value = None;
        }
        let value = value.unwrap_or_else(|| self.int(0, Type::LLONG, span));
        let (narrow, promoted) = (self[value].ty, self.promote(value));
        let (first_case, guard) = (self.function.cases.len(), self.function.guard);
        self.function.switches.push(OpenSwitch {
            ty: self[promoted].ty.unqualified(),
            narrow,
            first_case,
            default: None,
            guard,
        });
        promoted
    }

    pub fn in_switch(&self) -> bool {
        !self.function.switches.is_empty()
    }

    /// Places the label of a `case` or `default` (C17 6.8.1p2, 6.8.4.2p2).
    fn switch_label(&mut self, keyword: &str, span: Span) -> Result<Label> {
        let Some(guard) = self.function.switches.last().map(|switch| switch.guard) else {
            return Err(self.error(span, ("'{}' label not within a switch statement", keyword)));
        };
        self.check_jump("switch jumps", guard, self.function.guard, span);
        let label = self.new_label(Name::EMPTY, span);
        self.body.labels[label].used = true;
        self.place_label(label, span);
        Ok(label)
    }

    pub fn case_label(&mut self, low: Expr, high: Option<Expr>, span: Span) -> Result<()> {
        let label = self.switch_label("case", span)?;
        let Some(&OpenSwitch { ty, narrow, .. }) = self.function.switches.last() else { return Ok(()) };
        let (width, signed) = (self.types().width(ty), self.types().is(ty, Class::SIGNED));
        let mut read = |expr| {
            self.integer_constant(expr, "the case label").map(|value| crate::constant::wrap(value, width, signed))
        };
        let low = read(low)?;
        let high = high.map_or(Ok(low), read)?;
        if high < low {
            self.warn(Warning::Other, span, "empty range specified");
            return Ok(());
        } else if !self.fits(low, narrow) && !self.fits(high, narrow) && !self.types().is(narrow, Class::BOOL) {
            self.warn(Warning::SwitchOutsideRange, span, ("case label value is outside the range of {}", narrow));
        }
        self.function.cases.push(Case { low, high, label });
        Ok(())
    }

    pub fn default_label(&mut self, span: Span) -> Result<()> {
        let label = self.switch_label("default", span)?;
        if let Some(earlier) = self.function.switches.last_mut().and_then(|switch| switch.default.replace(label)) {
            self.error_with_note(
                span,
                "multiple default labels in one switch",
                self.body.labels[earlier].span,
                "this is the first",
            );
        }
        Ok(())
    }

    /// C17 6.8.4.2p3.
    pub fn end_switch(&mut self, value: Expr, body: List<Stmt>, span: Span) {
        let Some(OpenSwitch { first_case, default, narrow, .. }) = self.function.switches.pop() else { return };
        self.function.cases[first_case..].sort_by_key(|case| case.low);
        let cases = self.body.cases.take(&mut self.function.cases, first_case);
        for index in 1..cases.len() {
            let (a, b) = (self.body.cases[cases][index - 1], self.body.cases[cases][index]);
            if b.low <= a.high {
                let (first, second) =
                    (self.body.labels[a.label.min(b.label)].span, self.body.labels[a.label.max(b.label)].span);
                self.error_with_note(second, ("duplicate case value {}", b.low), first, "previously used here");
            }
        }
        if default.is_none() && self.warns(Warning::Switch) {
            self.lint_unhandled_enumerators(narrow, cases, span);
        }
        self.emit(StmtKind::Switch { value, body, cases, default }, span);
    }

    /// C17 6.8.6.4p1.
    pub fn return_statement(&mut self, value: Option<Expr>, span: Span) -> Result<()> {
        let result = self.function.result.without(Qualifiers::ATOMIC);
        let returns_void = self.types().is(result, Class::VOID);
        let value = match value {
            Some(value) if !returns_void => {
                let value = self.convert_for(Purpose::Return, value, result)?;
                if self[value].is(Class::POINTER) {
                    self.lint_returned_address(value);
                }
                Some(value)
            }
            Some(value) => {
                match self[value].is(Class::VOID) {
                    true => {
                        self.pedantic(span, "ISO C forbids 'return' with an expression in a function returning void")
                    }
                    false => self.permissive(
                        Warning::ReturnMismatch,
                        span,
                        "'return' with a value, in a function returning void",
                    ),
                }
                let value = self.value_or_void(value)?;
                self.emit(StmtKind::Expr(value), span);
                None
            }
            None => {
                if !returns_void && self.language.standard > Standard::C89 {
                    self.permissive(
                        Warning::ReturnMismatch,
                        span,
                        "'return' with no value, in a function returning non-void",
                    );
                }
                None
            }
        };
        self.emit(StmtKind::Return(value), span);
        Ok(())
    }
}
