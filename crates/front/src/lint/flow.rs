//! Warnings that follow the flow of control: a missing `return`, a `case` that falls through, and a variable that is
//! read before anything could have been stored in it. They are given only where that is so on every path.

use base::{Diagnostic, Name, Span, Warning};

use crate::List;
use crate::check::Checker;
use crate::tree::{Expr, ExprKind, Function, Intrinsic, Label, Local, Stmt, StmtKind};
use crate::types::Class;
use crate::unit::Traits;

/// Deeper expressions are taken to initialise everything.
const MAX_DEPTH: u32 = 256;

/// Whether control can get to the current point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flow {
    Dead,
    /// Straight from a label, or from a statement that allows a fall through.
    Fresh,
    Live,
}

struct Walker<'w, 'p, 'a> {
    check: &'w mut Checker<'p, 'a>,
    flow: Flow,
    /// For each local, whether it has been declared and not yet written to.
    is_blank: Vec<bool>,
    has_break: bool,
    has_continue: bool,
    /// A loop is being skimmed for what it writes, before it is walked.
    is_skimming: bool,
    /// The last statement that ran.
    last: Span,
    depth: u32,
}

impl Checker<'_, '_> {
    pub(super) fn lint_flow(&mut self, function: &Function) {
        let is_blank = vec![false; self.body.locals.len()];
        let mut walker = Walker {
            check: self,
            flow: Flow::Live,
            is_blank,
            has_break: false,
            has_continue: false,
            is_skimming: false,
            last: function.span,
            depth: 0,
        };
        walker.statements(function.statements);
        if walker.flow != Flow::Dead && !self.types().is(self.types().inner(function.ty), Class::VOID) {
            self.warn(Warning::ReturnType, function.end, "control reaches end of non-void function");
        }
    }
}

fn ends_in_fall_through_comment(text: &[u8]) -> bool {
    let since_statement = text.rsplit(|&byte| byte == b';').next().unwrap_or_default();
    let letters: Vec<u8> =
        since_statement.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_lowercase).collect();
    [&b"fallthr"[..], b"fallsthr", b"nobreak"].iter().any(|words| memchr::memmem::find(&letters, words).is_some())
}

impl Walker<'_, '_, '_> {
    fn statements(&mut self, list: List<Stmt>) {
        for index in 0..list.len() {
            let Stmt { kind, span } = self.check.body.statements[list][index];
            match kind {
                StmtKind::Label(label) => self.label(label, list, index),
                StmtKind::Block(inner) => self.statements(inner),
                StmtKind::Guard(_) => {}
                StmtKind::FallThrough => self.flow = self.flow.min(Flow::Fresh),
                _ => {
                    if self.flow == Flow::Fresh && !matches!(kind, StmtKind::Declare(_, None)) {
                        self.flow = Flow::Live;
                    }
                    self.last = span;
                    self.statement(kind);
                }
            }
        }
    }

    fn statement(&mut self, kind: StmtKind) {
        match kind {
            StmtKind::Expr(expr) => self.expression(expr),
            StmtKind::Declare(local, value) => {
                let info = &self.check.body.locals[local];
                let is_tracked = self.check.types().is(info.ty, Class::SCALAR)
                    && !info.ty.is_volatile()
                    && info.register == Name::EMPTY;
                self.is_blank[local.as_u32() as usize] = is_tracked && value.is_none();
                value.into_iter().for_each(|value| self.expression(value));
            }
            StmtKind::Initialize(_, initializer) => {
                let stores = self.check.body.initializers[initializer].stores;
                (0..stores.len()).for_each(|index| self.expression(self.check.body.stores[stores][index].value));
            }
            StmtKind::If { condition, then, otherwise } => self.if_chain(condition, then, otherwise),
            StmtKind::Loop { condition, step, body, tests_first } => {
                self.loop_statement(condition, step, body, tests_first)
            }
            StmtKind::Switch { value, body, default, .. } => {
                self.expression(value);
                let (entry, outer) =
                    (std::mem::replace(&mut self.flow, Flow::Dead), std::mem::take(&mut self.has_break));
                self.statements(body);
                let is_left = std::mem::replace(&mut self.has_break, outer) || default.is_none();
                self.flow = if entry != Flow::Dead && is_left { Flow::Live } else { self.flow };
            }
            StmtKind::Asm(_) => self.is_blank.fill(false),
            StmtKind::Return(Some(value)) | StmtKind::ComputedGoto(value) => {
                self.expression(value);
                self.flow = Flow::Dead;
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Goto(_) | StmtKind::Return(None) => {
                self.has_break |= kind == StmtKind::Break && self.flow != Flow::Dead;
                self.has_continue |= kind == StmtKind::Continue && self.flow != Flow::Dead;
                self.flow = Flow::Dead;
            }
            _ => {}
        }
    }

    fn label(&mut self, label: Label, list: List<Stmt>, index: usize) {
        let info = self.check.body.labels[label];
        if info.name != Name::EMPTY {
            // A jump from further on may come with anything written.
            self.is_blank.fill(false);
        } else if self.flow == Flow::Live && !self.is_skimming && self.check.warns(Warning::ImplicitFallthrough) {
            let mut following = self.check.body.statements[list][index..].iter().map(|statement| statement.kind);
            let next = following.find(|kind| !matches!(kind, StmtKind::Label(_)));
            let is_harmless = matches!(
                next,
                None | Some(StmtKind::Break | StmtKind::Continue | StmtKind::Goto(_) | StmtKind::Return(None))
            );
            if !is_harmless && !self.follows_fall_through_comment(info.span) {
                let warning =
                    Diagnostic::warning(Warning::ImplicitFallthrough, self.last, "this statement may fall through");
                self.check.report(
                    warning
                        .note(info.span, "to here")
                        .help("end the case with 'break;', or with '[[fallthrough]];' if this is meant"),
                );
            }
        }
        self.flow = Flow::Fresh;
    }

    /// Whether a comment that ends just before `span` speaks of falling through, in a macro or where it is used.
    fn follows_fall_through_comment(&self, span: Span) -> bool {
        let sources = &self.check.source.context.sources;
        let mut places =
            std::iter::successors(Some(span), |&place| sources.expansion(place).map(|expansion| expansion.call));
        places.any(|place| {
            sources
                .file(place)
                .is_some_and(|(file, offset)| ends_in_fall_through_comment(&file.text[..offset as usize]))
        })
    }

    /// Walks a branch that is taken if `condition`, of the given truth, equals `wanted`. Gives the flow after it.
    fn arm(&mut self, truth: Option<bool>, wanted: bool, walk: impl FnOnce(&mut Self)) -> Flow {
        let entry = self.flow;
        self.flow = if truth == Some(!wanted) { Flow::Dead } else { entry };
        walk(self);
        std::mem::replace(&mut self.flow, entry)
    }

    fn if_chain(&mut self, mut condition: Expr, mut then: List<Stmt>, mut otherwise: List<Stmt>) {
        let mut joined = Flow::Dead;
        loop {
            self.expression(condition);
            let truth = self.check.truth(condition);
            joined = joined.max(self.arm(truth, true, |walker| walker.statements(then)));
            self.flow = self.arm(truth, false, |_| ());
            let [Stmt { kind: StmtKind::If { condition: next, then: first, otherwise: second }, .. }] =
                self.check.body.statements[otherwise]
            else {
                break;
            };
            (condition, then, otherwise) = (next, first, second);
        }
        self.statements(otherwise);
        self.flow = self.flow.max(joined);
    }

    fn loop_statement(&mut self, condition: Expr, step: Option<Expr>, body: List<Stmt>, tests_first: bool) {
        let (truth, entry) = (self.check.truth(condition), self.flow);
        let outer = (self.has_break, self.has_continue);
        if !self.is_skimming && truth != Some(false) && self.is_blank.contains(&true) {
            self.is_skimming = true;
            self.statements(body);
            step.into_iter().chain([condition]).for_each(|expr| self.expression(expr));
            self.is_skimming = false;
        }
        (self.flow, self.has_break, self.has_continue) = (entry, false, false);
        if tests_first {
            self.expression(condition);
        }
        self.statements(body);
        self.flow = if self.has_continue { Flow::Live } else { self.flow };
        step.into_iter().chain((!tests_first).then_some(condition)).for_each(|expr| self.expression(expr));
        let tested = if tests_first { self.flow.max(entry) } else { self.flow };
        self.flow = match (self.has_break, truth) {
            (true, _) => Flow::Live,
            (false, Some(true)) => Flow::Dead,
            (false, _) => tested,
        };
        (self.has_break, self.has_continue) = outer;
    }

    fn expression(&mut self, expr: Expr) {
        if self.depth == MAX_DEPTH {
            return self.is_blank.fill(false);
        }
        self.depth += 1;
        let node = self.check[expr];
        match node.kind {
            ExprKind::Local(local) => self.read(local, node.span),
            ExprKind::AddressOf(object) => self.write(object),
            ExprKind::Convert(object)
                if node.is(Class::VOID) && matches!(self.check[object].kind, ExprKind::Local(_)) => {}
            ExprKind::Assign(target, value) => {
                self.expression(value);
                self.write(target);
            }
            ExprKind::Logical(_, left, right) => {
                self.expression(left);
                self.arm(None, true, |walker| walker.expression(right));
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.expression(condition);
                self.flow =
                    self.arm(None, true, |walker| walker.expression(then))
                        .max(self.arm(None, false, |walker| walker.expression(otherwise)));
            }
            ExprKind::Statements(list) => self.statements(list),
            _ => self.check.body.operands(expr).into_iter().for_each(|operand| self.expression(operand)),
        }
        if self.halts(node.kind) {
            self.flow = Flow::Dead;
        }
        self.depth -= 1;
    }

    fn halts(&self, kind: ExprKind) -> bool {
        match kind {
            ExprKind::Call(callee, _) => self
                .check
                .body
                .direct_callee(callee)
                .is_some_and(|entity| self.check.unit.entities[entity].has(Traits::NO_RETURN)),
            ExprKind::Intrinsic(intrinsic, _) => matches!(intrinsic, Intrinsic::Unreachable | Intrinsic::Trap),
            _ => false,
        }
    }

    fn write(&mut self, object: Expr) {
        match self.check[object].kind {
            ExprKind::Local(local) => self.is_blank[local.as_u32() as usize] = false,
            ExprKind::Part(number, _) => self.write(number),
            _ => self.expression(object),
        }
    }

    fn read(&mut self, local: Local, span: Span) {
        if !self.is_skimming && self.flow != Flow::Dead && std::mem::take(&mut self.is_blank[local.as_u32() as usize]) {
            let info = &self.check.body.locals[local];
            let warning = Diagnostic::warning(
                Warning::Uninitialized,
                span,
                format!("'{}' is used uninitialized", self.check.text(info.name)),
            );
            self.check.report(warning.note(info.span, "declared here, without a value"));
        }
    }
}
