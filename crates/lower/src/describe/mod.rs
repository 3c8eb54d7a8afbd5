//! Describes a unit's functions and variables for debug data.

mod types;

use base::Context;
use base::debug::{Declared, Description, Function, Location, Scope, Variable};
use front::tree::{Local, ScopeMember};
use front::types::Class;
use front::unit::{Entity, Traits, Unit};
use ir::{Access, Inst, Value};

use self::types::{Frame, TypeTable};
use crate::function::Lowerer;
use crate::place::Place;
use crate::symbols::Module;

#[derive(Default)]
pub struct Describer {
    description: Description,
    types: TypeTable,
    /// The static locals, by their place in the description. They may get their symbols later.
    statics: Vec<(usize, Entity)>,
    /// The parameters of the current function that arrived in memory, and the slots that hold their addresses.
    addresses: Vec<(Local, Value)>,
    /// For the blocks that are open while a function is described: their depths and indices.
    open_scopes: Vec<(u32, u32)>,
}

fn slot_at(function: &ir::Function, address: Value) -> Option<u32> {
    if let Inst::Slot(slot) = function[address] { Some(slot.as_u32()) } else { None }
}

impl Lowerer<'_, '_> {
    /// Keeps the address of a parameter where a debugger can find it.
    pub fn keep_address(&mut self, parameter: Local, address: Value) {
        let pointer = self.pointer;
        let Some(describer) = self.module.describer.as_mut().filter(|_| self.context.language.optimization == 0) else {
            return;
        };
        let slot = self.scratch.builder.slot(pointer.bytes().into(), pointer.bytes());
        self.scratch.builder.store(slot, 0, address, Access::aligned(pointer.bytes()));
        describer.addresses.push((parameter, slot));
    }

    /// Describes the function that has just been lowered. Optimised code has no blocks, so all that it declares goes
    /// in the outermost scope.
    #[inline(never)]
    pub fn describe(&mut self, describer: &mut Describer) {
        let (first_scope, has_blocks) = (describer.description.scopes.len(), self.context.language.optimization == 0);
        describer.open_scopes.clear();
        // The parser lists a scope when it ends, so the body is last.
        for (index, scope) in (0..).zip(self.body.scopes.iter().rev()) {
            let first = describer.description.locals.len() as u32;
            self.body.scope_members[scope.members].iter().for_each(|&member| self.describe_member(describer, member));
            let Describer { description: Description { scopes, locals, .. }, open_scopes, .. } = describer;
            if !has_blocks && index > 0 {
                scopes[first_scope].variables.end = locals.len() as u32;
                continue;
            }
            open_scopes.truncate(open_scopes.partition_point(|&(depth, _)| depth < scope.depth));
            let parent = open_scopes.last().map_or(0, |&(_, parent)| parent);
            open_scopes.push((scope.depth, index));
            scopes.push(Scope { span: scope.start..scope.end, parent, variables: first..locals.len() as u32 });
        }
        describer.addresses.clear();
        let signature = describer.types.view(self.context, self.unit, None).signature(self.source.ty, self.source.span);
        let (symbol, name) = (self.scratch.builder.function.symbol, self.unit.entities[self.source.entity].name);
        let scopes = first_scope as u32..describer.description.scopes.len() as u32;
        describer.description.functions.push(Function { symbol, name, signature, scopes });
    }

    fn describe_member(&mut self, describer: &mut Describer, member: ScopeMember) {
        let (name, span, ty, location, is_parameter) = match member {
            ScopeMember::Local(local) => {
                let (info, location) = (&self.body.locals[local], self.location(describer, local));
                (info.name, info.span, info.ty, location, info.flags.contains(front::tree::LocalFlags::PARAMETER))
            }
            ScopeMember::Static(entity) => {
                describer.statics.push((describer.description.locals.len(), entity));
                let info = &self.unit.entities[entity];
                (info.name, info.span, info.ty, Location::Nowhere, false)
            }
        };
        let frame = Frame { function: &self.scratch.builder.function, locals: &self.scratch.locals };
        let ty = describer.types.view(self.context, self.unit, Some(frame)).declared_at(ty, span);
        describer.description.locals.push(Variable { declared: Declared { name, span }, ty, location, is_parameter });
    }

    fn location(&self, describer: &Describer, local: Local) -> Location {
        let function = &self.scratch.builder.function;
        let kept = describer.addresses.iter().find(|&&(parameter, _)| parameter == local).map(|&(_, slot)| slot);
        let own = self.scratch.locals[local.as_u32() as usize].map(|Place { address, .. }| address);
        match kept.or(own).and_then(|address| slot_at(function, address)) {
            None => Location::Nowhere,
            Some(slot) if kept.is_some() || self.types.is(self.body.locals[local].ty, Class::VARIABLE_SIZE) => {
                Location::BehindSlot(slot)
            }
            Some(slot) => Location::Slot(slot),
        }
    }
}

impl Module {
    /// Adds the variables with static storage, now that all of them are known.
    pub fn finish_description(&mut self, context: &Context, unit: &Unit) {
        let Some(describer) = self.describer.take() else { return };
        let Describer { mut description, mut types, statics, .. } = *describer;
        for (index, entity) in statics {
            description.locals[index].location = self.known_symbol(entity).map_or(Location::Nowhere, Location::Static);
        }
        let mut view = types.view(context, unit, None);
        for (entity, info) in &unit.entities {
            let (name, span, ty) = (info.name, info.span, info.ty);
            if let Some(symbol) = self.known_symbol(entity)
                && !info.has(Traits::NO_LINKAGE)
                && !unit.types.is(ty, Class::FUNCTION)
            {
                let is_defined = info.has(Traits::DEFINED | Traits::TENTATIVE);
                let location = if is_defined { Location::Static(symbol) } else { Location::Elsewhere };
                let (declared, ty) = (Declared { name, span }, view.declared_at(ty, span));
                description.globals.push(Variable { declared, ty, location, is_parameter: false });
            }
        }
        view.complete();
        description.types = types.described;
        self.globals.description = description;
    }
}
