//! Expressions on objects of classes, spelled out as plain C: members, calls, `new`, `super` and `delete`.

use base::name::closest;
use base::{Name, Span};

use super::Checker;
use crate::class::{ClassId, MemberKind, Method, Ownership};
use crate::tree::{Expr, ExprKind, Intrinsic, Local, Relation, StmtKind};
use crate::types::{Class, Type};
use crate::{Result, Stop};

/// The method whose body is being read.
#[derive(Clone, Copy)]
pub struct OpenMethod {
    pub class: ClassId,
    pub this: Local,
    /// It is a constructor whose first statement, which is yet to be read, calls `super`.
    pub awaits_super: bool,
}

impl Checker<'_, '_> {
    /// The reference, if the operand of `.` or `->` is one, or is the object itself.
    pub fn as_reference(&mut self, operand: Expr) -> Option<(Expr, ClassId)> {
        let reference = match self[operand].kind {
            ExprKind::Deref(pointer) if self[operand].is(Class::RECORD) => pointer,
            _ => operand,
        };
        Some((reference, self.unit.class_of(self[reference].ty)?))
    }

    pub fn open_method(&mut self, keyword: &str, span: Span) -> Result<OpenMethod> {
        self.method.ok_or_else(|| self.error(span, ("'{}' is allowed only inside a method", keyword)))
    }

    pub fn class_member(&mut self, class: ClassId, name: Name, span: Span) -> Result<MemberKind> {
        self.check_class_complete(class, span)?;
        let info = &self.unit.classes[class];
        let Some(&(kind, ownership)) = info.members.get(&name) else {
            let mut names: Vec<&str> = info.members.keys().map(|&name| self.text(name)).collect();
            names.sort_unstable();
            let hint = closest(self.text(name), names).map(|similar| format!("; did you mean '{similar}'?"));
            return Err(
                self.error(span, ("class {} has no member named {}{}", info.name, name, hint.unwrap_or_default()))
            );
        };
        self.check_access(format!("'{}'", self.text(name)), ownership, span)?;
        Ok(kind)
    }

    fn check_class_complete(&mut self, class: ClassId, span: Span) -> Result<()> {
        let info = &self.unit.classes[class];
        match info.table {
            Some(_) => Ok(()),
            None => Err(self.error(span, ("class {} is declared, but not defined yet", info.name))),
        }
    }

    fn check_access(&mut self, what: String, ownership: Ownership, span: Span) -> Result<()> {
        if !ownership.is_private || self.method.is_some_and(|method| method.class == ownership.owner) {
            return Ok(());
        }
        let message = ("{} is private to class {}", what, self.unit.classes[ownership.owner].name);
        Err(self.error_with_note(span, message, ownership.span, "declared here"))
    }

    pub fn field_of(&mut self, reference: Expr, class: ClassId, position: usize, span: Span) -> Result<Expr> {
        let reference = self.value(reference)?;
        let (object, record) = (self.build_deref(reference, span), self.unit.classes[class].record);
        Ok(self.build_member(object, self.types().member_at(record, position), span))
    }

    /// Calls a method with the arguments from `mark` on: through `slot` of the object's table, or else directly.
    pub fn call_method(
        &mut self,
        object: Expr,
        method: Method,
        slot: Option<usize>,
        mark: usize,
        span: Span,
    ) -> Result<Expr> {
        // The arguments are checked as the user wrote them, so that messages do not count `this`.
        let function = self.reference(method.entity, span);
        let as_written = self.unit.types.pointer_to(method.declared);
        let callee = self.node(ExprKind::AddressOf(function), as_written, span);
        let call = self.call(callee, mark, span)?;
        let ExprKind::Call(_, written) = self[call].kind else { unreachable!("a method is no builtin") };

        let (mut object, mut setup) = (self.value(object)?, None);
        let is_steady =
            matches!(self[object].kind, ExprKind::Local(_)) && (written.is_empty() || self[object].ty.is_const());
        if slot.is_some() && !is_steady {
            object = self.save(object, &mut setup);
        }
        let pointer = self.unit.types.pointer_to(self[function].ty);
        let callee = match slot {
            Some(slot) => self.table_entry(object, slot, pointer, span),
            None => self.build_address(function, pointer, span),
        };
        let arguments = [&[object], &self.body.arguments[written]].concat();
        self[call].kind = ExprKind::Call(callee, self.body.arguments.add(&arguments));
        Ok(self.after(setup, call))
    }

    fn table_entry(&mut self, object: Expr, slot: usize, ty: Type, span: Span) -> Expr {
        let (table, index) = (self.table_pointer(object, span), self.int(slot as i128, self.types().ptrdiff_t, span));
        let entry = self.build_offset(table, index, self.types().layout.pointer.size.into(), span);
        self.lvalue(ExprKind::Deref(entry), ty, span)
    }

    /// The first word of an object.
    fn table_pointer(&mut self, object: Expr, span: Span) -> Expr {
        let ty = self.table_pointer_type();
        self.lvalue(ExprKind::Deref(object), ty, span)
    }

    fn table_address(&mut self, class: ClassId, span: Span) -> Expr {
        let table = self.reference(self.unit.classes[class].table.expect("the class is complete"), span);
        let ty = self.table_pointer_type();
        self.build_address(table, ty, span)
    }

    /// Calls the constructor that `class` has or inherits, if there is one, with the arguments from `mark` on.
    fn construct(&mut self, object: Expr, class: ClassId, mark: usize, span: Span) -> Result<Option<Expr>> {
        let (name, constructor) = (self.unit.classes[class].name, self.unit.classes[class].constructor);
        let own = constructor.filter(|constructor| constructor.ownership.owner == class);
        if own.is_none() && self.arguments.len() > mark {
            return Err(self.error(span, ("class {} has no constructor to take these arguments", name)));
        }
        let Some(constructor) = constructor else { return Ok(None) };
        if own.is_none() {
            self.check_needs_no_arguments(constructor, span)?;
        }
        self.check_access("the constructor".into(), constructor.ownership, span)?;
        self.call_method(object, constructor, None, mark, span).map(Some)
    }

    fn check_needs_no_arguments(&mut self, constructor: Method, span: Span) -> Result<()> {
        if self.types().signature(constructor.declared).is_some_and(|signature| signature.parameters.is_empty()) {
            return Ok(());
        }
        let help = "give them with 'super(...);' as the first statement of a constructor in the class that extends it";
        Err(self.error_with_help(span, ("the constructor of class {} needs arguments", constructor.name), help))
    }

    /// `new class(arguments)`: `(t = calloc(1, size), t || trap(), construct(t), set t's table, t)`.
    pub fn new_object(&mut self, class: ClassId, mark: usize, span: Span) -> Result<Expr> {
        self.check_class_complete(class, span)?;
        let (record, reference) = (self.unit.classes[class].record, self.unit.classes[class].reference);
        let sizes = [1, self.types().size(record)].map(|size| self.size_constant(size, span));
        let (memory, mut setup) = (self.call_routine("calloc", reference, &sizes, span), None);
        let object = self.save(memory, &mut setup);
        let null = self.int(0, reference, span);
        let is_null = self.build_compare(Relation::Equal, object, null, span);
        let trap = self.node(ExprKind::Intrinsic(Intrinsic::Trap, Default::default()), Type::VOID, span);
        let nothing = self.convert(null, Type::VOID);
        let check = self.build_conditional(is_null, trap, nothing, Type::VOID, span);
        let construction = self.construct(object, class, mark, span)?;
        let operands = [object, self.table_address(class, span)];
        let operands = self.body.arguments.add(&operands);
        let seal = self.node(ExprKind::Intrinsic(Intrinsic::StoreFinally, operands), Type::VOID, span);
        let steps = [Some(check), construction, Some(seal), Some(object)].into_iter().flatten();
        Ok(steps.fold(setup, |before, step| Some(self.after(before, step))).expect("there are steps"))
    }

    /// What a constructor does first. As in C++, an object is of each ancestor's class while that constructs it.
    pub fn construct_base(
        &mut self,
        OpenMethod { class, this, .. }: OpenMethod,
        mark: usize,
        span: Span,
    ) -> Result<Expr> {
        let (object, base) = (self.local(this, span), self.unit.classes[class].base);
        let construction = base.map(|base| self.construct(object, base, mark, span)).transpose()?.flatten();
        let (pointer, table) = (self.table_pointer(object, span), self.table_address(class, span));
        let assignment = self.node(ExprKind::Assign(pointer, table), self[pointer].ty, span);
        let assignment = self.convert(assignment, Type::VOID);
        Ok(self.after(construction, assignment))
    }

    /// For a constructor that does not start with `super(...)`.
    pub fn construct_base_implicitly(&mut self, method: OpenMethod, span: Span) -> Result<()> {
        let inherited = self.unit.classes[method.class].base.and_then(|base| self.unit.classes[base].constructor);
        inherited.map(|constructor| self.check_needs_no_arguments(constructor, span)).transpose()?;
        let construction = self.construct_base(method, self.arguments.len(), span)?;
        self.emit(StmtKind::Expr(construction), span);
        Ok(())
    }

    pub fn delete_object(&mut self, object: Expr, span: Span) -> Result<Expr> {
        let object = self.value(object)?;
        if self.unit.class_of(self[object].ty).is_none() {
            return Err(
                self.error(span, ("'delete' needs an object of a class, but has {}", self[object].ty.unqualified()))
            );
        }
        Ok(self.call_routine("free", Type::VOID, &[object], span))
    }

    /// If both are references: that of their nearest common class, if they have one.
    pub(super) fn common_reference(&self, first: Type, second: Type) -> Option<Option<Type>> {
        let (first, second) = self.unit.class_of(first).zip(self.unit.class_of(second))?;
        Some(self.unit.common_ancestor(first, second).map(|class| self.unit.classes[class].reference))
    }

    #[cold]
    pub(super) fn arithmetic_on_reference(&mut self, ty: Type, span: Span) -> Stop {
        self.error(span, ("arithmetic on {}, which is a reference to one object", ty.unqualified()))
    }
}
