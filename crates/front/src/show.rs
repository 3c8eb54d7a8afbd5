//! The typed tree as indented text, one node to a line, for `vitric show tree`.

use std::fmt::Write;

use base::{Context, Name, Span};
use preprocess::Preprocessor;

use crate::constant::float::Real;
use crate::tree::{
    Body, Expr, ExprKind, Function, GuardKind, InitializerId, Label, Local, LogicalOp, Part, Stmt, StmtKind, UnaryOp,
};
use crate::types::Type;
use crate::unit::{Traits, Unit};
use crate::{List, Parsed, Parser};

/// Deeper nodes are indented no further, so that the text grows no faster than the tree.
const MAX_INDENT: usize = 64;

/// A node of the tree. Its children follow it, one deeper.
pub struct Node {
    pub depth: usize,
    pub label: String,
    pub span: Span,
}

/// Draws [`nodes`].
pub fn tree(source: &mut Preprocessor) -> String {
    let mut text = String::new();
    for Node { depth, label, span } in nodes(source) {
        _ = write!(text, "{:indent$}{label}", "", indent = 2 * depth);
        if let Some(location) = source.context.sources.locate(span) {
            _ = write!(text, "  <{}:{}>", location.line, source.context.sources.line_text(span).1 + 1);
        }
        text.push('\n');
    }
    text
}

/// Parses a unit and lists the functions and variables that it defines outside system headers.
pub fn nodes(source: &mut Preprocessor) -> Vec<Node> {
    let (mut parser, mut nodes, mut objects_shown) = (Parser::new(source), Vec::new(), 0);
    loop {
        let function = parser.next_function();
        let Parsed { context, unit, body } = parser.parsed();
        let mut printer = Printer { context, unit, body, nodes: &mut nodes, children: Vec::new() };
        for &object in &printer.unit.objects[objects_shown..] {
            let info = &printer.unit.entities[object];
            let storage = if info.has(Traits::INTERNAL | Traits::NO_LINKAGE) { "static variable" } else { "variable" };
            if !printer.context.sources.is_system(info.span) {
                printer.line(0, &format!("{storage} {} : {}", printer.name(info.name), printer.ty(info.ty)), info.span);
            }
        }
        objects_shown = printer.unit.objects.len();
        match function {
            Some(function) if !printer.context.sources.is_system(function.span) => printer.function(&function),
            Some(_) => {}
            None => return nodes,
        }
    }
}

enum Item {
    Expr(Expr),
    Stmt(Stmt),
    /// A heading and what is under it.
    Group(String, Vec<Item>),
}

struct Printer<'r, 'a> {
    context: &'r Context<'a>,
    unit: &'r Unit,
    body: &'r Body,
    nodes: &'r mut Vec<Node>,
    /// Those of the node being described.
    children: Vec<Item>,
}

impl Printer<'_, '_> {
    fn line(&mut self, depth: usize, label: &str, span: Span) {
        self.nodes.push(Node { depth: depth.min(MAX_INDENT), label: label.into(), span });
    }

    fn name(&self, name: Name) -> &str {
        if name == Name::EMPTY { "(unnamed)" } else { self.context.names.text(name) }
    }

    fn ty(&self, ty: Type) -> String {
        self.unit.types.display(ty, &self.context.names).to_string()
    }

    fn local(&self, local: Local) -> String {
        let name = self.body.locals[local].name;
        if name == Name::EMPTY { format!("temporary#{}", local.as_u32()) } else { self.name(name).into() }
    }

    fn declared(&self, keyword: &str, local: Local) -> String {
        format!("{keyword} {} : {}", self.local(local), self.ty(self.body.locals[local].ty))
    }

    fn label(&self, label: Label) -> String {
        let name = self.body.labels[label].name;
        if name == Name::EMPTY { format!("#{}", label.as_u32()) } else { self.name(name).into() }
    }

    fn function(&mut self, function: &Function) {
        let name = self.name(self.unit.entities[function.entity].name);
        self.line(0, &format!("function {name} : {}", self.ty(function.ty)), function.span);
        for &parameter in &self.body.parameters[function.parameters] {
            self.line(1, &self.declared("parameter", parameter), self.body.locals[parameter].span);
        }
        let mut pending: Vec<(usize, Item)> =
            self.items(function.statements).into_iter().rev().map(|item| (1, item)).collect();
        while let Some((depth, item)) = pending.pop() {
            let (label, span) = match item {
                Item::Expr(expr) => {
                    (format!("{} : {}", self.expression(expr), self.ty(self.body[expr].ty)), self.body[expr].span)
                }
                Item::Stmt(statement) => (self.statement(statement.kind), statement.span),
                Item::Group(heading, items) => {
                    self.children = items;
                    (heading, Span::NONE)
                }
            };
            self.line(depth, &label, span);
            pending.extend(self.children.drain(..).rev().map(|child| (depth + 1, child)));
        }
    }

    fn items(&self, list: List<Stmt>) -> Vec<Item> {
        let is_shown = |statement: &&Stmt| match statement.kind {
            StmtKind::Guard(guard) => matches!(self.body.guards[guard].kind, GuardKind::Cleanup(_)),
            _ => true,
        };
        self.body.statements[list].iter().filter(is_shown).map(|&statement| Item::Stmt(statement)).collect()
    }

    fn add_group(&mut self, heading: &str, list: List<Stmt>) {
        if !list.is_empty() {
            self.children.push(Item::Group(heading.into(), self.items(list)));
        }
    }

    fn add_stores(&mut self, initializer: InitializerId) {
        let initializer = &self.body.initializers[initializer];
        let stores = self.body.stores[initializer.stores].iter();
        self.children.extend(
            stores.map(|store| Item::Group(format!("at byte {}", store.offset), vec![Item::Expr(store.value)])),
        );
        self.children.extend(
            initializer
                .image
                .as_ref()
                .map(|image| Item::Group(format!("further constants, up to byte {}", image.end()), Vec::new())),
        );
    }

    /// Gives the heading and sets the children.
    fn with(&mut self, heading: impl Into<String>, operands: impl IntoIterator<Item = Expr>) -> String {
        self.children.extend(operands.into_iter().map(Item::Expr));
        heading.into()
    }

    fn statement(&mut self, kind: StmtKind) -> String {
        match kind {
            StmtKind::Expr(expr) => self.with("evaluate", [expr]),
            StmtKind::Declare(local, value) => self.with(self.declared("declare", local), value),
            StmtKind::Allocate(local, size) => self.with(self.declared("allocate", local), [size]),
            StmtKind::Initialize(local, initializer) => {
                self.add_stores(initializer);
                self.declared("declare", local)
            }
            StmtKind::Guard(guard) => match self.body.guards[guard].kind {
                GuardKind::Cleanup(call) => self.with("on leaving the scope", [call]),
                _ => String::new(),
            },
            StmtKind::Block(list) => {
                self.children = self.items(list);
                "block".into()
            }
            StmtKind::If { condition, then, otherwise } => {
                let heading = self.with("if", [condition]);
                self.add_group("then", then);
                self.add_group("else", otherwise);
                heading
            }
            StmtKind::Loop { condition, step, body, tests_first } => {
                let heading = self.with(if tests_first { "while" } else { "do while" }, [condition]);
                self.add_group("body", body);
                self.children.extend(step.map(|step| Item::Group("step".into(), vec![Item::Expr(step)])));
                heading
            }
            StmtKind::Switch { value, body, cases, default } => {
                let heading = self.with("switch", [value]);
                for case in &self.body.cases[cases] {
                    let values = if case.low == case.high {
                        case.low.to_string()
                    } else {
                        format!("{} ... {}", case.low, case.high)
                    };
                    self.children
                        .push(Item::Group(format!("case {values} goes to {}", self.label(case.label)), Vec::new()));
                }
                let default =
                    default.map(|label| Item::Group(format!("default goes to {}", self.label(label)), Vec::new()));
                self.children.extend(default);
                self.add_group("body", body);
                heading
            }
            StmtKind::Label(label) => format!("label {}", self.label(label)),
            StmtKind::Goto(label) => format!("goto {}", self.label(label)),
            StmtKind::ComputedGoto(address) => self.with("goto *", [address]),
            StmtKind::Break => "break".into(),
            StmtKind::Continue => "continue".into(),
            StmtKind::FallThrough => "fall through".into(),
            StmtKind::Return(value) => self.with("return", value),
            StmtKind::Asm(asm) => {
                let asm = &self.body.asms[asm];
                self.with(
                    format!("asm {:?}", asm.template),
                    asm.outputs.iter().chain(&asm.inputs).map(|operand| operand.value),
                )
            }
        }
    }

    fn expression(&mut self, expr: Expr) -> String {
        let node = self.body[expr];
        match node.kind {
            ExprKind::Statements(list) => self.children = self.items(list),
            ExprKind::CompoundLiteral(_, initializer) => self.add_stores(initializer),
            _ => self.children.extend(self.body.operands(expr).into_iter().map(Item::Expr)),
        }
        match node.kind {
            ExprKind::Int(_) | ExprKind::WideInt(_) => {
                format!("constant {}", self.body.integer(expr).unwrap_or_default())
            }
            ExprKind::Float(bits) => format!(
                "constant {}",
                Real { format: self.unit.types.float_format(node.ty), bits: self.body.wides[bits] }
            ),
            ExprKind::String(string) => {
                let bytes = self.unit.string(string);
                format!(
                    "string \"{}\"",
                    bytes[..bytes.len() - usize::from(self.unit.string_element_size(string))].escape_ascii()
                )
            }
            ExprKind::Local(local) => format!("local {}", self.local(local)),
            ExprKind::Global(entity) => format!("global {}", self.name(self.unit.entities[entity].name)),
            ExprKind::Member(_, member) => {
                let member = self.unit.types.member(member);
                format!("member {} at byte {}", self.name(member.name.unwrap_or(Name::EMPTY)), member.offset)
            }
            ExprKind::Binary(op, ..) => format!("binary {}", op.symbol()),
            ExprKind::Compare(relation, ..) => format!("compare {}", relation.symbol()),
            ExprKind::Offset { scale, .. } => format!("offset in steps of {scale}"),
            ExprKind::Modify { op, gives_old, .. } => {
                format!("assign {}={}", op.symbol(), if gives_old { ", giving the old value" } else { "" })
            }
            ExprKind::Intrinsic(intrinsic, _) => format!("builtin {intrinsic:?}"),
            kind => plain_label(kind).into(),
        }
    }
}

fn plain_label(kind: ExprKind) -> &'static str {
    match kind {
        ExprKind::Deref(_) => "dereference",
        ExprKind::Part(_, Part::Real) => "real part",
        ExprKind::Part(_, Part::Imaginary) => "imaginary part",
        ExprKind::CompoundLiteral(..) => "compound literal",
        ExprKind::AddressOf(_) => "address of",
        ExprKind::Convert(_) => "convert",
        ExprKind::Reinterpret(_) => "reinterpret",
        ExprKind::Splat(_) => "fill vector",
        ExprKind::Pair(..) => "complex",
        ExprKind::Unary(UnaryOp::Negate, _) => "unary -",
        ExprKind::Unary(UnaryOp::Complement, _) => "unary ~",
        ExprKind::Not(_) => "unary !",
        ExprKind::Logical(LogicalOp::And, ..) => "logical &&",
        ExprKind::Logical(LogicalOp::Or, ..) => "logical ||",
        ExprKind::Assign(..) => "assign =",
        ExprKind::Conditional(..) => "conditional",
        ExprKind::Comma(..) => "comma",
        ExprKind::Call(..) => "call",
        _ => "statement expression",
    }
}
