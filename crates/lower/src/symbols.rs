//! Gives entities their symbols, on first use, and remembers which must therefore be emitted.

use base::entity::SecondaryMap;
use base::symbol::{Globals, Initializer, Linkage, SymbolInfo, SymbolKind, Visibility};
use base::{Context, DebugLevel, Language, Name, Symbol};
use front::types::Class;
use front::unit::{AliasKind, Entity, EntityInfo, StringId, Traits, Unit};
use hashbrown::HashTable;
use ir::Reach;
use rustc_hash::FxHashMap;

use crate::describe::Describer;
use crate::prototypes::Prototypes;

#[derive(Clone, Copy)]
pub enum Wanted {
    Entity(Entity),
    PrivateCopy(Entity),
}

/// Several entities can have one name in assembly. The symbol is described by the one with the strongest claim.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    #[default]
    WeakReference,
    Library,
    Declaration,
    Definition,
}

pub struct Module {
    pub globals: Globals,
    pub language: Language,
    pub prototypes: Prototypes,
    /// Only for full debug data.
    pub describer: Option<Box<Describer>>,
    symbols: SecondaryMap<Entity, Option<Symbol>>,
    by_name: FxHashMap<Name, Symbol>,
    claims: SecondaryMap<Symbol, Claim>,
    private_copies: FxHashMap<Entity, Symbol>,
    alias_targets: FxHashMap<Entity, Entity>,
    /// One literal for each distinct text.
    pub literals: HashTable<(StringId, Symbol)>,
    /// Numbers the symbols of entities without linkage.
    serial: u32,
    /// Numbers the `.LC` labels.
    pub constants: u32,
    wanted: Vec<Wanted>,
    completed: usize,
}

/// Whether this unit gives the entity's symbol a definition, as far as is known.
fn is_defined(info: &EntityInfo, is_function: bool) -> bool {
    match is_function {
        true => info.has(Traits::DEFINED) && info.has(Traits::INTERNAL | Traits::EXPORTS_BODY),
        false => info.has(Traits::DEFINED | Traits::TENTATIVE),
    }
}

impl Module {
    pub fn new(language: Language) -> Module {
        Module {
            globals: Globals::default(),
            language,
            prototypes: Prototypes::default(),
            describer: (language.debug == DebugLevel::Full).then(Box::default),
            symbols: SecondaryMap::new(),
            by_name: FxHashMap::default(),
            claims: SecondaryMap::new(),
            private_copies: FxHashMap::default(),
            alias_targets: FxHashMap::default(),
            literals: HashTable::new(),
            serial: 0,
            constants: 0,
            wanted: Vec::new(),
            completed: 0,
        }
    }

    /// Whether a function that has just been parsed is sure to be emitted.
    pub fn is_needed_now(&self, unit: &Unit, entity: Entity) -> bool {
        let info = &unit.entities[entity];
        match info.has(Traits::INTERNAL) {
            true => !info.has(Traits::INLINE) || self.symbols[entity].is_some(),
            false => info.has(Traits::EXPORTS_BODY),
        }
    }

    /// An entity has no symbol unless it is emitted or used.
    pub fn known_symbol(&self, entity: Entity) -> Option<Symbol> {
        self.symbols[entity]
    }

    #[inline]
    pub fn symbol(&mut self, context: &Context, unit: &Unit, entity: Entity) -> Symbol {
        self.symbols[entity].unwrap_or_else(|| self.new_symbol(context, unit, entity))
    }

    #[inline(never)]
    fn new_symbol(&mut self, context: &Context, unit: &Unit, entity: Entity) -> Symbol {
        let (info, symbols) = (&unit.entities[entity], &mut self.globals.symbols);
        let name = match unit.details(entity).alias {
            Some((AliasKind::WeakReference, target)) if target != Name::EMPTY => target,
            _ => info.link_name,
        };
        let symbol = if info.has(Traits::NO_LINKAGE) && name == info.name {
            self.serial += 1;
            let stem = match name {
                _ if info.has(Traits::LABEL) => ".Llabel",
                Name::EMPTY => ".Lliteral",
                _ => context.names.text(name),
            };
            symbols.add(format_args!("{stem}.{}", self.serial - 1), SymbolInfo::default())
        } else {
            *self.by_name.entry(name).or_insert_with(|| symbols.add(context.names.text(name), SymbolInfo::default()))
        };
        self.symbols[entity] = Some(symbol);
        self.wanted.push(Wanted::Entity(entity));
        self.describe(context, unit, entity, symbol);
        symbol
    }

    /// Brings the symbol up to date with the declarations so far.
    pub fn describe(&mut self, context: &Context, unit: &Unit, entity: Entity, symbol: Symbol) {
        let (info, details) = (&unit.entities[entity], unit.details(entity));
        let is_function = unit.types.is(info.ty, Class::FUNCTION);
        let alias = details.alias.map(|(kind, _)| kind);
        let claim = match alias {
            Some(AliasKind::WeakReference) => Claim::WeakReference,
            _ if alias.is_some() || is_defined(info, is_function) => Claim::Definition,
            _ if info.has(Traits::IMPLICIT) => Claim::Library,
            _ => Claim::Declaration,
        };
        if claim < self.claims[symbol] {
            return;
        }
        self.claims[symbol] = claim;
        let kind = match alias {
            Some(AliasKind::Indirect) => SymbolKind::Indirect,
            _ if is_function => SymbolKind::Function,
            _ if info.has(Traits::LABEL) => SymbolKind::Label,
            _ if info.has(Traits::THREAD_LOCAL) && context.layout.has_threads => SymbolKind::ThreadLocal,
            _ => SymbolKind::Object,
        };
        let linkage = match claim {
            Claim::WeakReference => Linkage::Weak,
            _ if info.has(Traits::LABEL) || info.name == Name::EMPTY => Linkage::Private,
            _ if info.has(Traits::INTERNAL | Traits::NO_LINKAGE) => Linkage::Internal,
            _ if info.has(Traits::WEAK) => Linkage::Weak,
            _ if self.is_common(unit, entity) => Linkage::Common,
            _ => Linkage::External,
        };
        let by_default = if claim == Claim::Definition { self.language.visibility } else { Visibility::Default };
        let visibility = if matches!(linkage, Linkage::Private | Linkage::Internal) {
            Visibility::Default
        } else {
            details.visibility.unwrap_or(by_default)
        };
        let section =
            details.section.filter(|_| claim == Claim::Definition).map(|section| context.names.text(section).into());
        let used = info.has(Traits::KEEP) || details.constructor.or(details.destructor).is_some();
        self.globals.symbols[symbol] =
            SymbolInfo { kind, linkage, visibility, section, alias_of: None, used, span: info.span };
    }

    fn is_common(&self, unit: &Unit, entity: Entity) -> bool {
        let info = &unit.entities[entity];
        (self.language.common || info.has(Traits::COMMON))
            && info.has(Traits::TENTATIVE)
            && !info.has(Traits::DEFINED | Traits::NO_COMMON | Traits::THREAD_LOCAL)
            && unit.details(entity).section.or(unit.details(entity).alias.map(|(_, target)| target)).is_none()
    }

    #[inline]
    pub fn reach(&self, unit: &Unit, entity: Entity) -> Reach {
        let (info, details) = (&unit.entities[entity], unit.details(entity));
        let is_function = unit.types.is(info.ty, Class::FUNCTION);
        let by_default = if is_function { Reach::Function } else { Reach::Data };
        match details.alias {
            Some((AliasKind::WeakReference, _)) => Reach::Weak,
            Some((AliasKind::Indirect, _)) => Reach::Function,
            _ if info.has(Traits::INTERNAL | Traits::NO_LINKAGE) => Reach::Local,
            _ if info.has(Traits::WEAK) => Reach::Weak,
            _ if details.visibility == Some(Visibility::Hidden) => Reach::Local,
            _ if !is_defined(info, is_function) || self.is_common(unit, entity) => by_default,
            _ if details.visibility.unwrap_or(self.language.visibility) == Visibility::Hidden => Reach::Local,
            _ if is_function => Reach::DefinedFunction,
            _ => Reach::DefinedData,
        }
    }

    /// The symbol of this unit's own copy of an `always_inline` function that no unit need define.
    pub fn private_copy(&mut self, context: &Context, unit: &Unit, entity: Entity) -> Symbol {
        *self.private_copies.entry(entity).or_insert_with(|| {
            self.wanted.push(Wanted::PrivateCopy(entity));
            let EntityInfo { name, span, .. } = unit.entities[entity];
            let info =
                SymbolInfo { kind: SymbolKind::Function, linkage: Linkage::Internal, span, ..SymbolInfo::default() };
            self.globals.symbols.add(format_args!("{}.inline", context.names.text(name)), info)
        })
    }

    /// Asks for what is emitted even if nothing in the unit refers to it.
    pub fn want_roots(&mut self, context: &mut Context, unit: &mut Unit, inline_functions: &[Entity]) {
        self.globals.assembly = std::mem::take(&mut unit.assembly);
        for &entity in &unit.objects {
            let info = &unit.entities[entity];
            let is_on_show = || {
                let file = context.sources.file(context.sources.call_site(info.span));
                self.language.optimization == 0 && file.is_some_and(|(file, _)| file.included_from == base::Span::NONE)
            };
            if info.has(Traits::KEEP) || !info.has(Traits::NO_LINKAGE) && (!info.has(Traits::INTERNAL) || is_on_show())
            {
                self.symbol(context, unit, entity);
            }
        }
        for &entity in inline_functions {
            let (info, details) = (&unit.entities[entity], unit.details(entity));
            let is_exported = info.has(Traits::EXPORTS_BODY) && !info.has(Traits::INTERNAL);
            if is_exported || info.has(Traits::KEEP) || details.constructor.or(details.destructor).is_some() {
                self.symbol(context, unit, entity);
            }
        }
        if !unit.aliases.is_empty() {
            self.resolve_aliases(context, unit);
        }
    }

    fn resolve_aliases(&mut self, context: &mut Context, unit: &Unit) {
        let has_definition = |&(entity, info): &(Entity, &EntityInfo)| {
            let is_alias = unit.details(entity).alias.is_some_and(|(kind, _)| kind != AliasKind::WeakReference);
            !info.has(Traits::NO_LINKAGE) && (is_alias || is_defined(info, unit.types.is(info.ty, Class::FUNCTION)))
        };
        let defined: FxHashMap<Name, Entity> =
            unit.entities.iter().filter(has_definition).map(|(entity, info)| (info.link_name, entity)).collect();
        for &alias in &unit.aliases {
            let (Some((kind, target)), info) = (unit.details(alias).alias, &unit.entities[alias]) else { continue };
            let next =
                |entity: &Entity| unit.details(*entity).alias.and_then(|(_, target)| defined.get(&target).copied());
            let is_circular = std::iter::successors(Some(alias), next).nth(unit.aliases.len() + 1).is_some();
            match defined.get(&target).filter(|_| !is_circular) {
                Some(&target) if kind == AliasKind::WeakReference => _ = self.symbol(context, unit, target),
                None if kind == AliasKind::WeakReference => {}
                Some(&target) if !info.has(Traits::DEFINED) => {
                    self.alias_targets.insert(alias, target);
                    self.symbol(context, unit, alias);
                }
                _ => {
                    let (name, target) = (context.names.text(info.name), context.names.text(target));
                    context.error(
                        info.span,
                        format!("'{name}' cannot be an alias of '{target}': only the target must be defined here"),
                    );
                }
            }
        }
    }

    pub fn next_wanted(&mut self) -> Option<Wanted> {
        let wanted = self.wanted.get(self.completed).copied()?;
        self.completed += 1;
        Some(wanted)
    }

    /// Emits all of a wanted entity but a function's body, now that every declaration has been seen.
    pub fn complete(&mut self, context: &Context, unit: &mut Unit, entity: Entity) {
        let symbol = self.symbol(context, unit, entity);
        self.describe(context, unit, entity, symbol);
        let (info, details) = (&unit.entities[entity], unit.details(entity));
        let is_function = unit.types.is(info.ty, Class::FUNCTION);
        if let Some(&target) = self.alias_targets.get(&entity) {
            let target = self.symbol(context, unit, target);
            self.globals.symbols[symbol].alias_of = Some(target);
        } else if !is_defined(info, is_function) {
            if self.claims[symbol] == Claim::Declaration && info.has(Traits::INTERNAL) {
                self.globals.symbols[symbol].linkage = Linkage::External;
            }
        } else if is_function {
            for (priority, at_exit) in [(details.constructor, false), (details.destructor, true)] {
                self.globals.initializers.extend(priority.map(|priority| Initializer {
                    function: symbol,
                    at_exit,
                    priority,
                }));
            }
        } else if !info.has(Traits::LABEL) {
            self.define_object(context, unit, entity, symbol);
        }
    }
}
