//! Typed tree to IR.
//!
//! Each function is lowered as soon as it has been parsed. An inline function that nothing has used yet is set
//! aside as a tree, and costs nothing more unless something comes to need it.

mod aggregate;
mod assembly;
mod call;
mod condition;
mod data;
mod describe;
mod function;
mod intrinsic;
mod place;
mod prototypes;
mod scalar;
mod statement;
mod symbols;

use base::Stage;
use base::symbol::{Globals, Symbols};
use front::tree::{self, Body};
use front::unit::{Entity, Traits};
use front::{Parsed, Parser};
use ir::abi::Abi;
use preprocess::Preprocessor;
use rustc_hash::FxHashMap;

use crate::function::{Role, Scratch};
use crate::symbols::{Module, Wanted};

const AFTER: &str = "compiling what follows";

/// Takes a finished function and gives back one whose buffers can be reused. The function's own symbol is complete
/// by then; what is known of the others may change until the unit ends.
pub type Sink<'s> = &'s mut dyn FnMut(ir::Function, &Symbols) -> ir::Function;

/// Translates a whole unit. Errors go to the preprocessor's context; after the first, the sink gets nothing more
/// and the result is incomplete.
pub fn translate(source: &mut Preprocessor, abi: &dyn Abi, sink: Sink) -> Globals {
    let module = Module::new(source.context.language);
    let mut translator = Translator { module, scratch: Scratch::default(), abi, sink };
    let mut set_aside = FxHashMap::<Entity, (tree::Function, Body)>::default();
    let mut parser = Parser::new(source);
    while let Some(function) = parser.next_function() {
        let parsed = parser.parsed();
        if parsed.context.diagnostics.has_errors() {
            continue;
        }
        set_aside.remove(&function.entity);
        if translator.module.is_needed_now(parsed.unit, function.entity) {
            translator.emit(parsed, &function, Role::Definition);
        } else {
            parsed.context.announce(AFTER, parsed.unit.entities[function.entity].name);
            set_aside.insert(function.entity, (function, parsed.body.clone()));
        }
    }
    let parsed = parser.parsed();
    if !parsed.context.diagnostics.has_errors() {
        translator.finish(parsed, &set_aside);
    }
    translator.module.globals
}

struct Translator<'t> {
    module: Module,
    scratch: Scratch,
    abi: &'t dyn Abi,
    sink: Sink<'t>,
}

impl Translator<'_> {
    fn emit(&mut self, parsed: Parsed, function: &tree::Function, role: Role) {
        let Parsed { context, unit, body } = parsed;
        let outer = context.timings.switch(Some(Stage::Lower));
        context.announce("lowering", unit.entities[function.entity].name);
        function::lower(context, unit, body, function, role, (&mut self.module, &mut self.scratch), self.abi);
        context.timings.switch(None);
        if !context.diagnostics.has_errors() {
            let finished = &mut self.scratch.builder.function;
            *finished = (self.sink)(std::mem::take(finished), &self.module.globals.symbols);
        }
        context.timings.switch(outer);
        context.announce(AFTER, unit.entities[function.entity].name);
    }

    /// Emits what the unit must define, and then whatever that refers to.
    fn finish(&mut self, Parsed { context, unit, .. }: Parsed, set_aside: &FxHashMap<Entity, (tree::Function, Body)>) {
        let mut inline_functions: Vec<Entity> = set_aside.keys().copied().collect();
        inline_functions.sort_unstable();
        self.module.want_roots(context, unit, &inline_functions);
        while let Some(wanted) = self.module.next_wanted() {
            let (entity, role) = match wanted {
                Wanted::PrivateCopy(entity) => (entity, Role::PrivateCopy),
                Wanted::Entity(entity) => {
                    self.module.complete(context, unit, entity);
                    let has_definition = unit.entities[entity].has(Traits::INTERNAL | Traits::EXPORTS_BODY);
                    (entity, if has_definition { Role::Definition } else { Role::OnlyForInlining })
                }
            };
            let Some((function, body)) = set_aside.get(&entity) else { continue };
            let can_inline =
                || context.language.optimization > 0 && body.labels.values().all(|label| label.entity.is_none());
            if role != Role::OnlyForInlining || can_inline() {
                self.emit(Parsed { context, unit, body }, function, role);
            }
        }
        self.module.record_prototypes(context, unit);
        self.module.finish_description(context, unit);
    }
}
