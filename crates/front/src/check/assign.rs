//! Assignment (C17 6.5.16), `++` and `--`, and the conversion "as if by assignment" that others share.

use base::{Name, Span, Warning};

use super::Checker;
use super::report::Describe;
use crate::tree::{BinaryOp, Expr, ExprKind, Node, NodeFlags};
use crate::types::{Class, Qualifiers, Type};
use crate::{Result, Stop};

/// Why a value is converted as if by assignment.
#[derive(Clone, Copy)]
pub enum Purpose {
    Assignment,
    Initialization,
    Return,
    /// Its position from 1, and the name of the function if that is known.
    Argument(u32, Name),
}

/// A conversion, as the subject of a message.
struct Conversion {
    purpose: Purpose,
    from: Type,
    to: Type,
}

impl Describe for Conversion {
    fn describe(&self, checker: &Checker) -> String {
        let (from, to) = (self.from.unqualified(), self.to.unqualified());
        match self.purpose {
            Purpose::Assignment => ("assignment to {} from {}", to, from).describe(checker),
            Purpose::Initialization => ("initialization of {} from {}", to, from).describe(checker),
            Purpose::Return => ("returning {} from a function with return type {}", from, to).describe(checker),
            Purpose::Argument(position, Name::EMPTY) => {
                ("passing {} as argument {}, which has type {},", from, position, to).describe(checker)
            }
            Purpose::Argument(position, name) => {
                ("passing {} as argument {} of {}, which has type {},", from, position, name, to).describe(checker)
            }
        }
    }
}

impl Checker<'_, '_> {
    /// C17 6.5.16.1p1.
    #[inline(always)]
    pub fn convert_for(&mut self, purpose: Purpose, value: Expr, ty: Type) -> Result<Expr> {
        let value = self.value(value)?;
        if self[value].ty.unqualified() == ty.unqualified() {
            Ok(value)
        } else {
            self.convert_other_for(purpose, value, ty)
        }
    }

    #[inline(never)]
    fn convert_other_for(&mut self, purpose: Purpose, value: Expr, ty: Type) -> Result<Expr> {
        let Node { ty: source, class: from, span, .. } = self[value];
        let to = self.types().class(ty);
        let conversion = Conversion { purpose, from: source, to: ty };
        if to.intersects(Class::ARITHMETIC) && from.intersects(Class::ARITHMETIC) {
            let converted = self.convert(value, ty);
            if self.is_scalar_constant(converted) && self[converted].kind != self[value].kind {
                self.lint_changed_constant(value, converted);
            }
            return Ok(converted);
        } else if to.contains(Class::POINTER) && self.is_null_pointer_constant(value) {
            return Ok(self.convert_operand(value, ty));
        } else if ty.unqualified() == Type::NULLPTR {
            return Err(self.incompatible(conversion, span));
        } else if (to & from).contains(Class::POINTER) {
            self.check_pointer_conversion(conversion, span);
        } else if to.contains(Class::POINTER) && from.contains(Class::INTEGER) {
            self.permissive(Warning::IntConversion, span, ("{} makes pointer from integer without a cast", conversion));
        } else if to.contains(Class::INTEGER) && from.contains(Class::POINTER) {
            if !to.contains(Class::BOOL) {
                self.permissive(
                    Warning::IntConversion,
                    span,
                    ("{} makes integer from pointer without a cast", conversion),
                );
            }
        } else if self.types().compatible(ty.unqualified(), source.unqualified()) {
            return Ok(value);
        } else {
            return self.convert_unusually(conversion, value);
        }
        Ok(self.convert_operand(value, ty))
    }

    #[cold]
    fn convert_unusually(&mut self, conversion: Conversion, value: Expr) -> Result<Expr> {
        let (Conversion { purpose, from, to }, span) = (&conversion, self[value].span);
        let types = self.types();
        // gcc's comparisons give vectors that suit any integer vector of their shape.
        if types.is(*to, Class::VECTOR) && types.is(*from, Class::VECTOR) && self.same_integer_shape(*to, *from) {
            return Ok(self.node(ExprKind::Reinterpret(value), to.unqualified(), span));
        }
        if matches!(purpose, Purpose::Argument(..)) && types.tag(*to).is_some_and(|tag| tag.transparent) {
            let accepts = |&member: &Type| {
                let (wanted, given) = (types.inner(member), types.inner(*from));
                let points_alike = types.compatible_unqualified(wanted, given)
                    || [wanted, given].iter().any(|&ty| types.is(ty, Class::VOID));
                types.compatible_unqualified(member, *from)
                    || types.is(member, Class::POINTER)
                        && (self.is_null_pointer_constant(value) || types.is(*from, Class::POINTER) && points_alike)
            };
            if let Some(member) = types.members(*to).iter().map(|member| member.ty).find(accepts) {
                let value = self.convert(value, member);
                return Ok(self.union_holding(*to, value, span));
            }
        }
        Err(self.incompatible(conversion, span))
    }

    #[cold]
    fn incompatible(&mut self, conversion: Conversion, span: Span) -> Stop {
        let message = conversion.describe(self);
        self.error(span, ("incompatible types: {}", message.trim_end_matches(',')))
    }

    #[inline(never)]
    fn check_pointer_conversion(&mut self, conversion: Conversion, span: Span) {
        if self.language.classes
            && let Some(common) = self.common_reference(conversion.from, conversion.to)
        {
            return self.check_class_conversion(conversion, common, span);
        }
        let types = self.types();
        let (to, from) = (types.inner(conversion.to), types.inner(conversion.from));
        let classes = types.class(to) | types.class(from);
        let lost = from.qualifiers() - to.qualifiers() - Qualifiers::ATOMIC;
        if classes.contains(Class::VOID) {
            if classes.contains(Class::FUNCTION) {
                return self.pedantic(span, "ISO C forbids conversion between a function pointer and 'void *'");
            }
        } else if !types.compatible_unqualified(to, from) {
            let are_integers =
                (types.class(to) & types.class(from)).contains(Class::INTEGER) && to.is_atomic() == from.is_atomic();
            if !are_integers || self.unit.types.unsigned_partner(to) != self.unit.types.unsigned_partner(from) {
                return self.permissive(
                    Warning::IncompatiblePointerTypes,
                    span,
                    ("{} mixes incompatible pointer types", conversion),
                );
            } else if lost.is_empty() {
                let warning = if self.warns(Warning::PointerSign) { Warning::PointerSign } else { Warning::Pedantic };
                return self.tolerate(
                    warning,
                    span,
                    ("{} mixes pointer targets that differ in signedness", conversion),
                );
            }
        }
        if !lost.is_empty() && !classes.contains(Class::FUNCTION) {
            let message = "{} discards '{}' qualifier from pointer target type";
            self.tolerate(Warning::DiscardedQualifiers, span, (message, conversion, lost.spelling().trim_end()));
        }
    }

    fn check_class_conversion(&mut self, conversion: Conversion, common: Option<Type>, span: Span) {
        if common == Some(conversion.from.unqualified()) {
            let help = "if the object is known to be of the derived class, say so with a cast";
            self.error_with_help(span, ("{} converts a base class to a derived one", conversion), help);
        } else if common != Some(conversion.to.unqualified()) {
            self.incompatible(conversion, span);
        }
    }

    /// C17 6.3.2.1p1.
    #[inline(always)]
    pub fn check_modifiable(&mut self, target: Expr, action: &str, span: Span) -> Result<()> {
        let node = &self[target];
        if node.has(NodeFlags::LVALUE) && node.is(Class::SCALAR) && !node.ty.is_const() {
            return Ok(());
        }
        self.check_unusual_target(target, action, span)
    }

    #[inline(never)]
    fn check_unusual_target(&mut self, target: Expr, action: &str, span: Span) -> Result<()> {
        let node = self[target];
        if !node.has(NodeFlags::LVALUE) || node.is(Class::FUNCTION) {
            Err(self.error(span, ("lvalue required as the target of {}", action)))
        } else if node.is(Class::ARRAY) {
            let help = "copy the elements one by one, or with 'memcpy' or 'strcpy'";
            Err(self.error_with_help(span, ("{} to expression with array type", action), help))
        } else if !node.is(Class::COMPLETE) {
            Err(self.incomplete(span, &format!("{action} to"), node.ty))
        } else if self.types().is_read_only(node.ty) {
            let what = match node.kind {
                ExprKind::Local(local) => ("variable {}", self.body.locals[local].name).describe(self),
                ExprKind::Global(entity) => ("variable {}", self.unit.entities[entity].name).describe(self),
                ExprKind::Member(_, member) => {
                    ("member {}", self.types().member(member).name.unwrap_or(Name::EMPTY)).describe(self)
                }
                _ => "location".into(),
            };
            Err(self.error(span, ("{} of read-only {}", action, what)))
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn assign(&mut self, target: Expr, value: Expr, span: Span) -> Result<Expr> {
        self.check_modifiable(target, "assignment", span)?;
        let Node { ty, flags, class, .. } = self[target];
        if class.contains(Class::VARIABLE_SIZE) {
            return self.assign_variable_record(target, value, span);
        }
        let value = self.convert_for(Purpose::Assignment, value, ty)?;
        Ok(self.node_with(ExprKind::Assign(target, value), ty.unqualified(), flags & NodeFlags::BIT_FIELD, span))
    }

    /// `target op= value` (C17 6.5.16.2).
    pub fn compound_assign(&mut self, op: BinaryOp, target: Expr, value: Expr, span: Span) -> Result<Expr> {
        self.check_modifiable(target, "assignment", span)?;
        let value = self.value(value)?;
        self.modify(op, target, value, false, span)
    }

    /// `++` and `--` (C17 6.5.2.4, 6.5.3.1).
    pub fn step(&mut self, op: BinaryOp, target: Expr, is_postfix: bool, span: Span) -> Result<Expr> {
        let action = if op == BinaryOp::Add { "increment" } else { "decrement" };
        self.check_modifiable(target, action, span)?;
        if !self[target].is(Class::SCALAR | Class::VECTOR) {
            return Err(self.error(span, ("wrong type argument to {} (have {})", action, self[target].ty)));
        }
        let one = self.node(ExprKind::Int(1), Type::INT, span);
        self.modify(op, target, one, is_postfix, span)
    }

    fn modify(&mut self, op: BinaryOp, target: Expr, value: Expr, gives_old: bool, span: Span) -> Result<Expr> {
        let Node { ty, class, flags, .. } = self[target];
        let (wanted, is_additive) = (op.operand_class(), matches!(op, BinaryOp::Add | BinaryOp::Subtract));
        let (op, value, scale) = if class.intersects(wanted) && self[value].is(wanted) {
            let operation_type = self.operation_type(op, target, value, span);
            (op, self.convert(value, operation_type), 0)
        } else if class.contains(Class::POINTER) && is_additive && self[value].is(Class::INTEGER) {
            let (index, scale) = self.scaled_index(op, target, value, span)?;
            (BinaryOp::Add, index, scale)
        } else {
            return self.modify_through_pointer(op, target, value, gives_old, span);
        };
        let kind = ExprKind::Modify { op, target, value, scale, gives_old };
        Ok(self.node_with(kind, ty.unqualified(), flags & NodeFlags::BIT_FIELD, span))
    }

    /// Spells `target op= value` out as `p = &target, *p = *p op value`.
    #[inline(never)]
    fn modify_through_pointer(
        &mut self,
        op: BinaryOp,
        target: Expr,
        value: Expr,
        gives_old: bool,
        span: Span,
    ) -> Result<Expr> {
        let Node { ty, kind, .. } = self[target];
        if ty.is_atomic() && self[target].is(Class::ARITHMETIC) && self[value].is(Class::ARITHMETIC) {
            return Err(self.unsupported(span, "compound assignment that is both atomic and complex"));
        }
        let mut setup = None;
        let value = self.save(value, &mut setup);
        let place = match kind {
            ExprKind::Local(_) | ExprKind::Global(_) => target,
            ExprKind::Member(record, member) => {
                let record = self.saved_place(record, &mut setup);
                self.node_with(ExprKind::Member(record, member), ty, self[target].flags, span)
            }
            _ => self.saved_place(target, &mut setup),
        };
        let old = if gives_old { self.save(place, &mut setup) } else { place };
        let new = self.binary(op, old, value, span)?;
        let assignment = self.assign(place, new, span)?;
        let result = if gives_old { self.after(Some(assignment), old) } else { assignment };
        Ok(self.after(setup, result))
    }

    /// The same lvalue, safe to use many times.
    fn saved_place(&mut self, object: Expr, setup: &mut Option<Expr>) -> Expr {
        let Node { ty, span, .. } = self[object];
        let pointer = self.unit.types.pointer_to(ty);
        let address = self.build_address(object, pointer, span);
        let address = self.save(address, setup);
        self.build_deref(address, span)
    }
}
