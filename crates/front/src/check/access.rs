//! Expressions that name or measure objects: identifiers, members, subscripts, `&`, `*` and `sizeof`.

use base::name::closest;
use base::{Diagnostic, Name, Span, Standard, Warning};

use super::Checker;
use super::scope::Meaning;
use crate::builtin::library;
use crate::tree::{BinaryOp, Expr, ExprKind, Local, LocalFlags, Node, NodeFlags};
use crate::types::{Class, Kind, Length, MemberId, Qualifiers, Type};
use crate::unit::{Entity, Traits};
use crate::{Result, Stop};

impl Checker<'_, '_> {
    #[inline(always)]
    pub fn local(&mut self, local: Local, span: Span) -> Expr {
        let info = &mut self.body.locals[local];
        info.uses += 1;
        let ty = info.ty;
        self.lvalue(ExprKind::Local(local), ty, span)
    }

    /// A use of a declared name.
    #[inline(never)]
    pub fn identifier(&mut self, name: Name, meaning: Meaning, span: Span) -> Result<Expr> {
        match meaning {
            Meaning::Local(local) => Ok(self.local(local, span)),
            Meaning::Entity(entity) => Ok(self.reference(entity, span)),
            Meaning::Enumerator(index) => {
                let enumerator = self.unit.enumerators[index as usize];
                Ok(self.node(ExprKind::Int(enumerator.value), enumerator.ty, span))
            }
            Meaning::Invalid => Err(Stop),
            _ => Err(self.error(span, ("expected an expression, but {} is a type", name))),
        }
    }

    #[inline(always)]
    pub fn reference(&mut self, entity: Entity, span: Span) -> Expr {
        let info = &mut self.unit.entities[entity];
        info.traits |= Traits::REFERENCED;
        let (ty, traits) = (info.ty, info.traits);
        let expr = self.lvalue(ExprKind::Global(entity), ty, span);
        if traits.intersects(Traits::CONSTEXPR | Traits::DEPRECATED) || self.function.is_inline_definition {
            self.unusual_reference(expr, entity);
        }
        expr
    }

    #[inline(never)]
    fn unusual_reference(&mut self, expr: Expr, entity: Entity) {
        let (info, span) = (self.unit.entities[entity], self[expr].span);
        if info.has(Traits::CONSTEXPR) {
            self[expr].flags |= NodeFlags::NAMED_CONSTANT;
        } else if info.has(Traits::INTERNAL) && self.function.is_inline_definition {
            self.function.internal_uses.push((info.name, span));
        }
        if info.has(Traits::DEPRECATED) {
            let reason =
                self.unit.details(entity).deprecation.map_or(String::new(), |text| format!(": {}", self.text(text)));
            let message = format!("'{}' is deprecated{reason}", self.text(info.name));
            self.report(
                Diagnostic::warning(Warning::DeprecatedDeclarations, span, message).note(info.span, "declared here"),
            );
        }
    }

    #[cold]
    pub fn undeclared(&mut self, name: Name, span: Span) -> Stop {
        let is_value = |meaning| {
            matches!(meaning, Meaning::Local(_) | Meaning::Entity(_) | Meaning::Enumerator(_) | Meaning::Member)
        };
        let text = self.text(name);
        let stop = match (
            library::header_of(text),
            self.similar_name(name, is_value, &["return", "break", "continue", "else", "sizeof"]),
        ) {
            (Some(header), _) => self.error_with_help(span, ("{} undeclared", name), ("add '#include <{}>'", header)),
            (None, Some(similar)) => self.error(span, ("{} undeclared; did you mean '{}'?", name, similar)),
            (None, None) => self.error(span, ("{} undeclared", name)),
        };
        self.bind(name, Meaning::Invalid, span);
        stop
    }

    /// `record.name` (C17 6.5.2.3).
    #[inline(always)]
    pub fn member(&mut self, record: Expr, name: Name, span: Span) -> Result<Expr> {
        let mut expr = record;
        loop {
            let Some((id, position)) = self.types().find_member(self[expr].ty, name) else {
                return Err(self.no_such_member(expr, name, span));
            };
            if self[expr].is(Class::VARIABLE_SIZE) {
                expr = self.shifted_record(expr, position, span)?;
            }
            expr = self.build_member(expr, id, span);
            if self.types().member(id).name.is_some() {
                return Ok(expr);
            }
        }
    }

    #[inline(always)]
    pub(super) fn build_member(&mut self, record: Expr, id: MemberId, span: Span) -> Expr {
        let (member, outer) = (self.types().member(id), &self[record]);
        let mut flags = outer.flags & (NodeFlags::LVALUE | NodeFlags::NAMED_CONSTANT);
        flags.set(NodeFlags::BIT_FIELD, member.bits.is_some());
        let inherited = outer.ty.without(Qualifiers::ATOMIC).qualifiers();
        self.node_with(ExprKind::Member(record, id), member.ty.with(inherited), flags, span)
    }

    #[cold]
    fn no_such_member(&mut self, record: Expr, name: Name, span: Span) -> Stop {
        let ty = self[record].ty.unqualified();
        if self.pointee(record, Class::RECORD).is_some() {
            return self.error(span, ("{} is a pointer; did you mean to use '->'?", ty));
        }
        self.no_member_in(ty, name, span)
    }

    #[cold]
    pub fn no_member_in(&mut self, ty: Type, name: Name, span: Span) -> Stop {
        if !self.types().is(ty, Class::RECORD) {
            return self.error(span, ("request for member {} in {}, which is not a structure or union", name, ty));
        } else if !self.types().is(ty, Class::COMPLETE) {
            return self.incomplete(span, "member access into", ty);
        }
        let mut candidates = Vec::new();
        self.types().visit_member_names(ty, &mut |member, _| candidates.push(self.text(member)));
        match closest(self.text(name), candidates).map(str::to_owned) {
            Some(similar) => self.error(span, ("{} has no member named {}; did you mean '{}'?", ty, name, similar)),
            None => self.error(span, ("{} has no member named {}", ty, name)),
        }
    }

    /// `pointer->name`.
    #[inline(always)]
    pub fn arrow(&mut self, pointer: Expr, name: Name, span: Span) -> Result<Expr> {
        let pointer = self.value(pointer)?;
        let Node { ty, class, .. } = self[pointer];
        if !class.contains(Class::POINTER) {
            let hint = if class.contains(Class::RECORD) { "; did you mean to use '.'?" } else { "" };
            return Err(self.error(span, ("'->' needs a pointer, but its operand has type {}{}", ty, hint)));
        }
        let record = self.build_deref(pointer, span);
        self.member(record, name, span)
    }

    /// `array[index]` (C17 6.5.2.1).
    pub fn subscript(&mut self, array: Expr, index: Expr, span: Span) -> Result<Expr> {
        let array_type = self[array].ty;
        let pointer = if self[array].is(Class::VECTOR) { self.vector_elements(array) } else { self.value(array)? };
        let index = self.value(index)?;
        let (pointer, index) = if self[pointer].is(Class::POINTER) { (pointer, index) } else { (index, pointer) };
        if !self[pointer].is(Class::POINTER) {
            return Err(
                self.error(span, ("subscripted value of type {} is neither an array nor a pointer", array_type))
            );
        } else if !self[index].is(Class::INTEGER) {
            return Err(self.error(self[index].span, ("array subscript of type {} is not an integer", self[index].ty)));
        } else if self.pointee(pointer, Class::FUNCTION).is_some() {
            return Err(self.error(span, "subscripted value is a pointer to a function"));
        }
        if self[index].ty.unqualified() == Type::CHAR && !self.is_scalar_constant(index) {
            self.warn(Warning::CharSubscripts, span, "array subscript has type 'char'");
        }
        let address = self.pointer_step(BinaryOp::Add, pointer, index, span)?;
        Ok(self.build_deref(address, span))
    }

    /// `*pointer` (C17 6.5.3.2).
    pub fn deref(&mut self, pointer: Expr, span: Span) -> Result<Expr> {
        let pointer = self.value(pointer)?;
        if !self[pointer].is(Class::POINTER) || self[pointer].ty.unqualified() == Type::NULLPTR {
            return Err(self.error(span, ("unary '*' needs a pointer, but its operand has type {}", self[pointer].ty)));
        }
        Ok(self.build_deref(pointer, span))
    }

    #[inline(always)]
    pub fn build_deref(&mut self, pointer: Expr, span: Span) -> Expr {
        self.lvalue(ExprKind::Deref(pointer), self.types().inner(self[pointer].ty), span)
    }

    /// `&object` (C17 6.5.3.2).
    pub fn address_of(&mut self, object: Expr, span: Span) -> Result<Expr> {
        let node = self[object];
        if !node.has(NodeFlags::LVALUE) {
            return Err(self.error(span, "lvalue required as unary '&' operand"));
        } else if node.has(NodeFlags::BIT_FIELD) {
            return Err(self.error(span, "cannot take the address of a bit-field"));
        }
        self.check_addressable(object, span)?;
        let pointer = self.unit.types.pointer_to(node.ty);
        Ok(self.build_address(object, pointer, span))
    }

    #[inline]
    pub fn check_addressable(&mut self, mut object: Expr, span: Span) -> Result<()> {
        if !self.function.has_register_variables {
            return Ok(());
        }
        let is_array = self[object].is(Class::ARRAY);
        while let ExprKind::Member(outer, _) = self[object].kind {
            object = outer;
        }
        if let ExprKind::Local(local) = self[object].kind
            && self.body.locals[local].flags.contains(LocalFlags::REGISTER)
        {
            let message = ("address of register variable {} requested", self.body.locals[local].name);
            if !is_array {
                return Err(self.error(span, message));
            }
            self.pedantic(span, message);
        }
        Ok(())
    }

    /// The address of an object as a pointer of type `ty`. It folds if the object is at a constant address, as in
    /// the traditional `offsetof`.
    #[inline]
    pub fn build_address(&mut self, object: Expr, ty: Type, span: Span) -> Expr {
        let (mut outer, mut offset) = (object, 0);
        while let ExprKind::Member(record, member) = self[outer].kind {
            (outer, offset) = (record, offset + self.types().member(member).offset);
        }
        if let ExprKind::Deref(pointer) = self[outer].kind
            && let ExprKind::Int(address) = self[pointer].kind
        {
            let constant = self.int(i128::from(address) + i128::from(offset), ty, span);
            return self.made_from(constant, &[pointer]);
        }
        self.node(ExprKind::AddressOf(object), ty, span)
    }

    /// `sizeof operand` (C17 6.5.3.4).
    pub fn size_of_expression(&mut self, operand: Expr, span: Span) -> Result<Expr> {
        let node = self[operand];
        if node.has(NodeFlags::BIT_FIELD) && node.has(NodeFlags::LVALUE) {
            return Err(self.error(span, "'sizeof' applied to a bit-field"));
        }
        if let ExprKind::Local(local) = node.kind
            && self.body.locals[local].flags.contains(LocalFlags::WAS_ARRAY)
        {
            let message = "'sizeof' on array function parameter {} will return size of {}";
            self.warn(Warning::SizeofArrayArgument, span, (message, self.body.locals[local].name, node.ty));
        }
        let size = self.size_of_type(node.ty, span)?;
        let setup = node
            .is(Class::VARIABLE_SIZE)
            .then(|| self.node(ExprKind::AddressOf(operand), self.known.void_pointer, span));
        Ok(self.after(setup, size))
    }

    pub fn size_of_type(&mut self, ty: Type, span: Span) -> Result<Expr> {
        self.check_measurable("sizeof", ty, span)?;
        let size = self.size_expression(ty, span);
        Ok(if self[size].has(NodeFlags::LVALUE) { self.rvalue(size, self.types().size_t, span) } else { size })
    }

    fn check_measurable(&mut self, operator: &str, ty: Type, span: Span) -> Result<()> {
        if self.types().is(ty, Class::VOID | Class::FUNCTION) {
            self.tolerate(Warning::PointerArith, span, ("invalid application of '{}' to {}", operator, ty));
        } else if !self.types().is(ty, Class::COMPLETE) {
            return Err(self.incomplete(span, &format!("invalid application of '{operator}' to"), ty));
        }
        Ok(())
    }

    /// The size of a complete type, which for a variable-length array is worked out from its lengths.
    pub fn size_expression(&mut self, mut ty: Type, span: Span) -> Expr {
        let (size_t, mut product) = (self.types().size_t, None);
        loop {
            let is_variable = self.types().is(ty, Class::VARIABLE_SIZE);
            let factor = match self.types().kind(ty) {
                Kind::Array(Length::Variable(Some(local))) => self.lvalue(ExprKind::Local(local), size_t, span),
                Kind::Record(_) if is_variable => {
                    self.lvalue(ExprKind::Local(self.variable_layouts[&self.types().main(ty)].size), size_t, span)
                }
                Kind::Array(Length::Fixed(length)) if is_variable => self.size_constant(length, span),
                _ => self.size_constant(self.types().size(ty), span),
            };
            let size = product.map_or(factor, |product| self.build_binary(BinaryOp::Multiply, product, factor, span));
            if !is_variable || !self.types().is(ty, Class::ARRAY) {
                return size;
            }
            (product, ty) = (Some(size), self.types().inner(ty));
        }
    }

    pub fn align_of_type(&mut self, ty: Type, span: Span) -> Result<Expr> {
        self.check_measurable("_Alignof", self.types().innermost(ty), span)?;
        Ok(self.size_constant(self.types().align(ty).into(), span))
    }

    pub fn preferred_align_of_type(&mut self, ty: Type, span: Span) -> Result<Expr> {
        self.align_of_type(ty, span)?;
        Ok(self.size_constant(self.types().preferred_align(ty).into(), span))
    }

    /// `__alignof__ operand`, which sees what the declaration asked for.
    pub fn align_of_expression(&mut self, operand: Expr, span: Span) -> Result<Expr> {
        let node = self[operand];
        let declared = match node.kind {
            _ if node.has(NodeFlags::BIT_FIELD) => return Err(self.error(span, "'_Alignof' applied to a bit-field")),
            ExprKind::Local(local) => self.body.locals[local].align,
            ExprKind::Global(entity) => self.unit.details(entity).align,
            ExprKind::Member(_, member) => self.types().member(member).align,
            _ => 0,
        };
        if declared == 0 {
            self.preferred_align_of_type(node.ty, span)
        } else {
            Ok(self.size_constant(declared.into(), span))
        }
    }

    /// `__func__` (C17 6.4.2.2).
    pub fn function_name(&mut self, span: Span) -> Expr {
        self.since(Standard::C99, span, "'__func__'");
        if self.function.entity.is_none() {
            self.tolerate(Warning::Other, span, "'__func__' is not defined outside of a function");
        }
        let name = self.function.entity.map_or(Name::EMPTY, |entity| self.unit.entities[entity].name);
        let text = self.text(name).to_owned();
        self.constant_string(&text, span)
    }

    /// An array of `const char`.
    pub fn constant_string(&mut self, text: &str, span: Span) -> Expr {
        let string = self.unit.add_string(1, |bytes| bytes.extend_from_slice(text.as_bytes()));
        let ty = self.unit.types.array_of(Type::CHAR.with(Qualifiers::CONST), Length::Fixed(text.len() as u64 + 1));
        self.lvalue(ExprKind::String(string), ty, span)
    }
}
