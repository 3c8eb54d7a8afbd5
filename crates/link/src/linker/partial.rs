//! `-r`: joins objects into one that can be linked again.

use object::elf;
use rustc_hash::FxHashMap;

use super::globals::{Definition, Referent, SymbolId};
use super::{Linker, SectionId};
use crate::model::{Binding, Group, Place, Relocation, Section, Symbol};
use crate::{Contents, Object};

impl<'a> Linker<'a> {
    pub(super) fn link_partially(&mut self) -> Option<Vec<u8>> {
        self.files[0].fates.iter_mut().for_each(|fate| fate.is_live = false);
        self.prune_frames();
        let mut object = Object::new(self.machine);
        let members: Vec<SectionId> = self.live_sections().map(|(id, _)| id).collect();
        self.join_sections(&members, &mut object);
        let numbers = self.join_symbols(&mut object);
        let number = |file, symbol| Some(numbers[&self.referent(file, symbol)?]);
        let is_sound = members.iter().all(|&id| {
            let fate = self.fate(id);
            let joined = object.sections[fate.output as usize].relocations.to_mut();
            self.section(id).relocations.iter().all(|it| {
                let offset = it.offset.wrapping_add(fate.address);
                let symbol = number(id.file, it.symbol).filter(|_| self.can_pass_on(id, &it));
                symbol.map(|symbol| joined.push(Relocation { offset, symbol, ..it })).is_some()
            })
        });
        if !is_sound {
            self.error("a relocation in one of the inputs is damaged".into());
            return None;
        }
        for (file, input) in (0..).zip(&self.files) {
            for group in &input.object.groups {
                let fates =
                    group.sections.iter().map(|&section| &input.fates[section as usize]).filter(|fate| fate.is_live);
                let (sections, signature) =
                    (fates.map(|fate| fate.output).collect::<Vec<_>>(), number(file, group.signature)?);
                object.groups.extend((!sections.is_empty()).then_some(Group { signature, sections, ..*group }));
            }
        }
        let mut image = Vec::new();
        object.write(&mut image).map(|()| image).map_err(|error| self.error(error.to_string())).ok()
    }

    /// A kind that we do not know is left to the next linker, if it can be written without being understood.
    fn can_pass_on(&self, id: SectionId, relocation: &Relocation) -> bool {
        let is_opaque = self.machine.explicit_addends && self.machine.text_objects().is_none();
        let size = self.machine.fixup(relocation.kind).map(|fixup| fixup.field.size).or(is_opaque.then_some(0));
        size.is_some_and(|size| self.section(id).holds(relocation.offset, size))
    }

    /// Sections with the same name and properties become one, unless they are in a group.
    fn join_sections(&mut self, members: &[SectionId], object: &mut Object<'a>) {
        let mut known = FxHashMap::default();
        for &id in members {
            let input = &mut self.files[id.file as usize].object.sections[id.section as usize];
            let key = (
                input.name.clone(),
                input.kind,
                input.flags,
                input.entry_size,
                input.flags.contains(elf::SHF_GROUP).then_some(id),
            );
            let output = *known.entry(key).or_insert_with(|| {
                object.add_section(Section {
                    entry_size: input.entry_size,
                    ..Section::new(input.name.clone(), input.kind, input.flags)
                })
            });
            let section = &mut object.sections[output as usize];
            let address = section.pad(input.align, self.machine);
            let size = input.size();
            section.contents.append(std::mem::replace(&mut input.contents, Contents::zeros(size)));
            let fate = self.fate_mut(id);
            (fate.output, fate.address) = (output, address);
        }
    }

    /// Returns each referent's number in the new object.
    fn join_symbols(&self, object: &mut Object) -> FxHashMap<Referent, u32> {
        let moved = |id: SymbolId, object: &mut Object| {
            let mut symbol = *self.symbol(id);
            symbol.name =
                if symbol.name == 0 { 0 } else { object.add_name(self.files[id.file as usize].object.name(&symbol)) };
            match self.home(id).map(|section| self.fate(section)) {
                Some(fate) if fate.is_live => Symbol {
                    place: Place::Section(fate.output),
                    value: symbol.value.wrapping_add(fate.address),
                    ..symbol
                },
                Some(_) => Symbol::default(),
                None => symbol,
            }
        };
        let mut numbers = FxHashMap::default();
        for (file, input) in (0..).zip(&self.files) {
            for id in (0..)
                .zip(&input.globals)
                .filter(|(_, global)| global.is_none())
                .map(|(symbol, _)| SymbolId { file, symbol })
            {
                let symbol = moved(id, object);
                numbers.insert(Referent::Local(id), object.add_symbol(symbol));
            }
        }
        let mut kinds = FxHashMap::default();
        for input in &self.files {
            kinds.extend(input.globals.iter().zip(&input.object.symbols).filter_map(|(&id, it)| Some((id?, it.kind))));
        }
        for (id, global) in self.globals.iter() {
            let symbol = match global.definition {
                Definition::Object(symbol) => moved(symbol, object),
                _ => {
                    let binding = if global.is_needed { Binding::Global } else { Binding::Weak };
                    let kind = kinds.get(&id).copied().unwrap_or_default();
                    Symbol { name: object.add_name(global.name), binding, kind, ..Symbol::default() }
                }
            };
            numbers.insert(Referent::Global(id), object.add_symbol(Symbol { visibility: global.visibility, ..symbol }));
        }
        numbers
    }
}
