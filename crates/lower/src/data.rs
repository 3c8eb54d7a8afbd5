//! Static data: objects, string literals, and the templates from which large automatic objects start.

use std::hash::BuildHasher;

use base::symbol::{Address, Data, Linkage, Run, SymbolInfo};
use base::{Context, Symbol};
use front::image::{Image, Target};
use front::types::{Class, Type, Types};
use front::unit::{Entity, StringId, Unit};
use rustc_hash::FxBuildHasher;

use crate::symbols::Module;

/// The alignment of a variable, for which the ABI may ask more than for its type.
pub fn variable_align(types: &Types, ty: Type, requested: u32) -> u32 {
    let large = u32::from(types.layout.large_array_align);
    let is_large_array = types.is(ty, Class::ARRAY) && types.size(ty) >= large.into();
    types.preferred_align(ty).max(requested).max(if is_large_array { large } else { 1 })
}

fn element_size(types: &Types, ty: Type) -> u8 {
    let element = types.innermost(ty);
    if types.is(element, Class::REAL | Class::POINTER) { types.size(element) as u8 } else { 0 }
}

impl Module {
    /// The next `.LC` label.
    fn constant_symbol(&mut self) -> Symbol {
        let info = SymbolInfo { linkage: Linkage::Private, ..SymbolInfo::default() };
        self.constants += 1;
        self.globals.symbols.add(format_args!(".LC{}", self.constants - 1), info)
    }

    pub fn string(&mut self, unit: &Unit, string: StringId) -> Symbol {
        let key = |string| (unit.string(string), unit.string_element_size(string));
        let (bytes, element_size) = key(string);
        let hash = FxBuildHasher.hash_one(bytes);
        if let Some(&(_, symbol)) = self.literals.find(hash, |&(other, _)| key(other) == (bytes, element_size)) {
            return symbol;
        }
        let symbol = self.constant_symbol();
        self.literals.insert_unique(hash, (string, symbol), |&(other, _)| FxBuildHasher.hash_one(unit.string(other)));
        let (size, align, runs) =
            (bytes.len() as u64, element_size.into(), vec![Run { offset: 0, bytes: bytes.to_vec() }]);
        self.globals.data.push(Data {
            symbol,
            size,
            align,
            read_only: true,
            element_size,
            is_literal: true,
            runs,
            addresses: Vec::new(),
        });
        symbol
    }

    /// Read-only bytes from which an automatic object of type `ty` is copied.
    pub fn template(&mut self, types: &Types, ty: Type, run: &Run) -> Symbol {
        let (symbol, size, element_size) = (self.constant_symbol(), run.bytes.len() as u64, element_size(types, ty));
        let runs = vec![Run { offset: 0, bytes: run.bytes.clone() }];
        let align = types.align(ty);
        self.globals.data.push(Data {
            symbol,
            size,
            align,
            read_only: true,
            element_size,
            is_literal: false,
            runs,
            addresses: Vec::new(),
        });
        symbol
    }

    pub fn define_object(&mut self, context: &Context, unit: &mut Unit, entity: Entity, symbol: Symbol) {
        let Image { runs, relocations, size } = unit.take_image(entity).unwrap_or_default();
        let mut addresses = Vec::with_capacity(relocations.len());
        for (offset, relocation) in relocations {
            let symbol = match relocation.target {
                Target::Entity(target) => self.symbol(context, unit, target),
                Target::String(string) => self.string(unit, string),
            };
            let minus = relocation.minus.map(|label| self.symbol(context, unit, label));
            addresses.push(Address { offset, size: relocation.size, symbol, minus, addend: relocation.addend });
        }
        let (ty, details, types) = (unit.entities[entity].ty, unit.details(entity), &unit.types);
        // Objects in a section of the user's may be meant to form an array.
        let align = match details.section {
            Some(_) if details.align != 0 => details.align,
            Some(_) => types.align(ty),
            None => variable_align(types, ty, details.align),
        };
        let (size, read_only, element_size) =
            (size.max(types.size(ty)), ty.is_const() && !ty.is_volatile(), element_size(types, ty));
        self.globals.data.push(Data {
            symbol,
            size,
            align,
            read_only,
            element_size,
            is_literal: false,
            runs,
            addresses,
        });
    }
}
