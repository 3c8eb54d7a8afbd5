//! Function calls (C17 6.5.2.2), and calls of functions that were never declared.

use base::diagnostic::Class as Fault;
use base::{Name, Span, Standard, Warning};

use super::Checker;
use super::assign::Purpose;
use super::scope::Meaning;
use crate::builtin::library;
use crate::tree::{Expr, ExprKind};
use crate::types::{Class, Signature, Type};
use crate::unit::{Entity, Traits};
use crate::{List, Result, Stop};

impl Checker<'_, '_> {
    /// Calls `callee` with the arguments from `mark` on.
    pub fn call(&mut self, callee: Expr, mark: usize, span: Span) -> Result<Expr> {
        let callee = self.value(callee)?;
        let function = self.types().inner(self[callee].ty);
        let Some(signature) = self.types().signature(function).filter(|_| self[callee].is(Class::POINTER)) else {
            return Err(
                self.error(span, ("called object of type {} is not a function or function pointer", self[callee].ty))
            );
        };
        let entity = self.body.direct_callee(callee);
        let name = entity.map_or(Name::EMPTY, |entity| self.unit.entities[entity].name);
        let (given, wanted) =
            (self.arguments.len() - mark, if signature.prototyped { signature.parameters.len() } else { 0 });
        if given < wanted || given > wanted && signature.prototyped && !signature.variadic {
            return Err(self.wrong_argument_count(entity, signature, given, span));
        }
        for index in 0..given {
            let argument = self.arguments[mark + index];
            self.arguments[mark + index] = match self.types().parameters(signature).get(index) {
                Some(&ty) if signature.prototyped => {
                    self.convert_for(Purpose::Argument(index as u32 + 1, name), argument, ty)?
                }
                _ => self.promote_argument(argument)?,
            };
        }
        let result = self.types().inner(function).unqualified();
        if !self.types().is(result, Class::COMPLETE | Class::VOID) {
            return Err(self.incomplete(span, "call of a function that returns", result));
        }
        if name == self.known.alloca
            && given == 1
            && self.language.builtins
            && self[self.arguments[mark]].is(Class::INTEGER)
        {
            let size = self.arguments.swap_remove(mark);
            let address = self.build_alloca(size, self.types().layout.max_align.into(), span);
            return Ok(self.convert(address, result));
        }
        // As with gcc, these need no `-lm` at any level.
        if self.known.magnitudes.contains(&name)
            && self.language.builtins
            && given == 1
            && [Type::FLOAT, Type::DOUBLE, Type::LDOUBLE].contains(&result)
            && self[self.arguments[mark]].ty.unqualified() == result
            && entity.is_some_and(|entity| !self.unit.entities[entity].has(Traits::INTERNAL | Traits::DEFINED))
        {
            let value = self.arguments.swap_remove(mark);
            return Ok(self.magnitude(value, span));
        }
        let arguments = self.body.arguments.take(&mut self.arguments, mark);
        if let Some(entity) = entity.filter(|_| signature.variadic && self.warns(Warning::Format)) {
            self.lint_format(entity, arguments);
        }
        Ok(self.node(ExprKind::Call(callee, arguments), result, span))
    }

    /// The default argument promotions (C17 6.5.2.2p6).
    #[inline(never)]
    fn promote_argument(&mut self, argument: Expr) -> Result<Expr> {
        let argument = self.value(argument)?;
        let ty = match self.promoted_type(argument) {
            Type::FLOAT => Type::DOUBLE,
            _ if !self[argument].is(Class::INTEGER) => return Ok(argument),
            ty => ty,
        };
        Ok(self.convert(argument, ty))
    }

    #[cold]
    fn wrong_argument_count(&mut self, entity: Option<Entity>, signature: Signature, given: usize, span: Span) -> Stop {
        let wanted = signature.parameters.len();
        let fault = if given < wanted { "few" } else { "many" };
        let counts = format!("expected {}{wanted}, have {given}", if signature.variadic { "at least " } else { "" });
        let Some(info) = entity.map(|entity| self.unit.entities[entity]) else {
            return self.error(span, ("too {} arguments to function; {}", fault, counts));
        };
        let declared = if info.has(Traits::IMPLICIT) { Span::NONE } else { info.span };
        self.error_with_note(
            span,
            ("too {} arguments to function {}; {}", fault, info.name, counts),
            declared,
            "declared here",
        )
    }

    /// Declares a function because it is called (C89 3.3.2.2). One of the standard library gets its true prototype.
    #[cold]
    pub fn implicit_function(&mut self, name: Name, span: Span) -> Expr {
        let row = library::find(self.text(name)).filter(|row| self.language.hosted && !row.header.is_empty());
        let known = self.hidden_entities.get(&name).copied();
        if !known.is_some_and(|entity| self.unit.entities[entity].has(Traits::IMPLICIT)) {
            self.report_implicit_function(name, row.map(|row| row.header), span);
        }
        let entity = known
            .filter(|&entity| self.types().is(self.unit.entities[entity].ty, Class::FUNCTION))
            .unwrap_or_else(|| {
                let entity = match row {
                    Some(row) => self.new_library_function(row, name, span),
                    None => {
                        let signature = Signature {
                            parameters: List::default(),
                            variadic: false,
                            prototyped: false,
                            old_style_definition: false,
                        };
                        let ty = self.unit.types.function(Type::INT, signature);
                        self.new_entity(name, ty, Traits::IMPLICIT, span)
                    }
                };
                self.hidden_entities.insert(name, entity);
                entity
            });
        self.bind(name, Meaning::Entity(entity), span);
        self.reference(entity, span)
    }

    fn report_implicit_function(&mut self, name: Name, header: Option<&str>, span: Span) {
        let warning = Warning::ImplicitFunctionDeclaration;
        let diagnostic = if let Some(header) = header {
            let fault = if self.language.standard == Standard::C89 {
                Fault::Warning(warning)
            } else {
                Fault::Pedantic(warning)
            };
            self.diagnostic(fault, span, ("implicit declaration of library function {}", name))
                .help(format!("add '#include <{header}>'"))
        } else if self.language.standard == Standard::C89 {
            return;
        } else {
            let similar = self.similar_name(
                name,
                |meaning| matches!(meaning, Meaning::Entity(_)),
                &["while", "switch", "return", "sizeof", "else if"],
            );
            let hint = similar.map_or(String::new(), |similar| format!("; did you mean '{similar}'?"));
            let help = match library::header_of(self.text(name)) {
                Some(header) => format!("add '#include <{header}>'"),
                None => "declare it before this call; for old code, -std=c89 or -fpermissive allows it".into(),
            };
            self.diagnostic(Fault::Permissive(warning), span, ("implicit declaration of function {}{}", name, hint))
                .help(help)
        };
        self.report(diagnostic);
    }
}
