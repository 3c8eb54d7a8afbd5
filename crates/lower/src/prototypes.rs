//! The record of the external functions that a unit defines and calls, which the linker checks.
//!
//! A function's shape is noted when it is defined or first called. What it is declared to be waits for the end of the
//! unit, since a later declaration may still make it weak or define it.

use std::fmt::Write;
use std::ops::Range;

use base::Context;
use base::entity::SecondaryMap;
use base::prototypes::{CALL, DEFINITION, Record};
use base::source::Locator;
use front::tree::{Expr, ExprKind};
use front::types::{Class, Type};
use front::unit::{Entity, EntityInfo, Traits, Unit};
use ir::abi::Passing;
use ir::prototype::{Carrier, UNUSED};
use rustc_hash::FxHashMap;

use crate::function::Lowerer;
use crate::symbols::Module;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Calls {
    #[default]
    None,
    DiscardResult,
    UseResult,
}

#[derive(Default)]
pub struct Prototypes {
    calls: SecondaryMap<Entity, Calls>,
    /// Each with whether it is a definition, and its range of `shapes`.
    noted: Vec<(Entity, bool, Range<usize>)>,
    shapes: String,
}

/// No other unit's prototype matters to these.
const UNCHECKED: Traits = Traits::INTERNAL.union(Traits::WEAK).union(Traits::IMPLICIT);

impl Lowerer<'_, '_> {
    /// Notes a direct call, unless it is through a cast or has no prototype.
    #[inline]
    pub fn note_call(&mut self, callee: Expr, uses_result: bool) {
        let ExprKind::AddressOf(function) = self.node(callee).kind else { return };
        let ExprKind::Global(entity) = self.node(function).kind else { return };
        if !self.unit.entities[entity].has(UNCHECKED | Traits::DEFINED)
            && self.module.prototypes.calls[entity] != Calls::UseResult
        {
            self.note_external_call(
                entity,
                self.types.inner(self.node(callee).ty),
                self.node(function).ty,
                uses_result,
            );
        }
    }

    #[inline(never)]
    fn note_external_call(&mut self, entity: Entity, called_as: Type, declared: Type, uses_result: bool) {
        let is_prototyped = self.types.signature(declared).is_some_and(|signature| signature.prototyped);
        if called_as != declared || !is_prototyped || !self.module.language.records_prototypes {
            return;
        }
        let calls = if uses_result { Calls::UseResult } else { Calls::DiscardResult };
        if std::mem::replace(&mut self.module.prototypes.calls[entity], calls) == Calls::None {
            self.note_shape(entity, declared, false);
        }
    }

    #[inline]
    pub fn note_definition(&mut self) {
        if self.module.language.records_prototypes && !self.unit.entities[self.source.entity].has(UNCHECKED) {
            self.note_shape(self.source.entity, self.source.ty, true);
        }
    }

    fn note_shape(&mut self, entity: Entity, function: Type, is_definition: bool) {
        let Some(signature) = self.types.signature(function) else { return };
        let mut shapes = std::mem::take(&mut self.module.prototypes.shapes);
        let start = shapes.len();
        self.carrier(self.types.inner(function), |lowerer, ty| lowerer.result_passing(ty, signature.variadic))
            .write(&mut shapes);
        shapes.push('(');
        let locals = if is_definition { &self.body.parameters[self.source.parameters] } else { &[] };
        for (index, &ty) in self.types.parameters(signature).iter().enumerate() {
            if locals.get(index).is_some_and(|&local| self.body.locals[local].uses == 0) {
                shapes.push(UNUSED);
            }
            self.carrier(ty, |lowerer, ty| lowerer.argument_passing(ty, signature.variadic)).write(&mut shapes);
            shapes.push(',');
        }
        shapes.push_str(if signature.variadic { "...)" } else { ")" });
        self.module.prototypes.noted.push((entity, is_definition, start..shapes.len()));
        self.module.prototypes.shapes = shapes;
    }

    #[inline]
    fn carrier(&mut self, ty: Type, passing: impl FnOnce(&mut Self, Type) -> Passing) -> Carrier {
        if self.is_register_type(ty) {
            return Carrier::Scalar(self.passed_ty(ty));
        } else if self.types.is(ty, Class::VOID) {
            return Carrier::Nothing;
        }
        let align = self.passed_align(ty);
        match passing(self, ty) {
            Passing::Pieces(pieces) => Carrier::Pieces { types: pieces.iter().map(|piece| piece.ty).collect(), align },
            Passing::Memory => Carrier::Memory { size: self.types.size(ty) as u32, align },
        }
    }
}

/// Spells declarations. Few types recur in many, so each is spelled once.
struct Speller<'a> {
    context: &'a Context<'a>,
    unit: &'a Unit,
    locator: Locator<'a>,
    spellings: FxHashMap<Type, String>,
}

impl Speller<'_> {
    fn spell(&mut self, ty: Type, out: &mut String) {
        out.push_str(
            self.spellings.entry(ty).or_insert_with(|| self.unit.types.display(ty, &self.context.names).spelling()),
        );
    }

    /// `int f(char *) at a.c:3`. The file has no folder, which could differ from one build to the next.
    fn declaration(&mut self, &EntityInfo { name, ty, span, .. }: &EntityInfo, out: &mut String) {
        let types = &self.unit.types;
        let Some(signature) = types.signature(ty) else { return };
        self.spell(types.inner(ty), out);
        out.extend([if out.ends_with('*') { "" } else { " " }, self.context.names.text(name), "("]);
        for (index, &parameter) in types.parameters(signature).iter().enumerate() {
            out.push_str(if index > 0 { ", " } else { "" });
            self.spell(parameter, out);
        }
        out.push_str(match (signature.variadic, signature.parameters.is_empty()) {
            (true, true) => "...)",
            (true, false) => ", ...)",
            (false, true) => "void)",
            (false, false) => ")",
        });
        let site = self.locator.call_site(span);
        if let Some((location, _)) = self.locator.locate(site) {
            let file =
                location.path.rsplit('/').next().filter(|file| !file.bytes().any(|byte| byte.is_ascii_control()));
            out.extend([" at ", file.unwrap_or("?")]);
            _ = write!(out, ":{}", location.line);
        }
    }
}

impl Module {
    pub fn record_prototypes(&mut self, context: &Context, unit: &Unit) {
        let Prototypes { calls, noted, shapes } = std::mem::take(&mut self.prototypes);
        let mut speller =
            Speller { context, unit, locator: Locator::new(&context.sources), spellings: Default::default() };
        let (mut record, mut ends) = (String::with_capacity(96 * noted.len()), Vec::with_capacity(noted.len()));
        for (entity, is_definition, shape) in noted {
            let info = &unit.entities[entity];
            let (name, is_defined) = (context.names.text(info.link_name), info.has(Traits::DEFINED));
            if is_defined != is_definition || is_exempt(unit, entity, name) {
                continue;
            }
            record.extend([if is_definition { DEFINITION } else { CALL }, " ", name, " "]);
            record.extend((!is_definition && calls[entity] == Calls::DiscardResult).then_some(UNUSED));
            record.extend([&shapes[shape], " "]);
            speller.declaration(info, &mut record);
            ends.push((record.len(), self.known_symbol(entity).filter(|_| !is_definition)));
        }
        self.globals.prototypes = Record { text: record, ends };
    }
}

/// Start-up code calls `main` in every form, and configure scripts declare any function as `char f(void)`.
fn is_exempt(unit: &Unit, entity: Entity, name: &str) -> bool {
    let (info, types) = (&unit.entities[entity], &unit.types);
    let is_probe = !info.has(Traits::DEFINED)
        && types.inner(info.ty) == Type::CHAR
        && types.signature(info.ty).is_some_and(|signature| signature.parameters.is_empty());
    let is_odd_name = info.link_name != info.name && name.bytes().any(|byte| byte <= b' ');
    info.has(UNCHECKED) || unit.details(entity).alias.is_some() || is_probe || is_odd_name || name == "main"
}
