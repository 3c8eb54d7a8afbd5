//! Works out relocations' values and writes them.
//!
//! The scan and this step both read a relocation through [`Linker::site`], so they agree on which code is rewritten.

use object::elf;

use super::globals::{Reach, Referent, SymbolId};
use super::own::Own;
use super::{Linker, SectionId, show};
use crate::Fixup;
use crate::fixup::{Base, Slot, Target};
use crate::machine::Shortcut;

/// A relocation, checked, and as it is after any rewriting of its code.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub fixup: &'static Fixup,
    pub offset: u64,
    pub addend: i64,
    pub referent: Referent,
    pub reach: Reach,
}

impl Linker<'_> {
    /// Reads the relocation `next` and moves past it. `rewrite` is given any new code, and its offset.
    #[inline(always)]
    pub(super) fn site(
        &self,
        id: SectionId,
        next: &mut usize,
        rewrite: impl FnOnce(usize, &[u8]),
    ) -> Result<Site, String> {
        let section = self.section(id);
        let relocation = section.relocations.get(*next);
        *next += 1;
        let Some(fixup) = self.machine.fixup(relocation.kind) else {
            return Err(format!("relocations of type {} are not supported", relocation.kind.0));
        };
        let is_inside = section.holds(relocation.offset, fixup.field.size);
        let Some(referent) = self.referent(id.file, relocation.symbol).filter(|_| is_inside) else {
            return Err("a relocation is damaged".into());
        };
        let site =
            Site { fixup, offset: relocation.offset, addend: relocation.addend, referent, reach: self.reach(referent) };
        Ok(if let Target::Slot(slot) = fixup.target { self.relaxed(id, site, slot, next, rewrite) } else { site })
    }

    fn relaxed(
        &self,
        id: SectionId,
        site: Site,
        slot: Slot,
        next: &mut usize,
        rewrite: impl FnOnce(usize, &[u8]),
    ) -> Site {
        let shortcut = match (slot, site.reach) {
            (Slot::Address, Reach::Near) => Shortcut::Direct,
            (Slot::Address, _) if site.fixup.base == Base::Table => Shortcut::None,
            (Slot::Address, _) => return site,
            _ if self.options.is_shared() => return site,
            (_, Reach::Loaded) => Shortcut::InitialExec,
            _ => Shortcut::LocalExec,
        };
        let code = self.section(id).contents.around(site.offset);
        let Some(new) = code.and_then(|(code, at)| (self.machine.relax)(site.fixup.kind, code, at, shortcut)) else {
            return site;
        };
        rewrite((site.offset as usize).wrapping_add_signed(new.start.into()), &new.code);
        *next += usize::from(new.replaces_call && *next < self.section(id).relocations.len());
        let fixup = self.machine.fixup(new.kind).expect("the target knows its own relocations");
        Site {
            fixup,
            offset: site.offset.wrapping_add_signed(new.field.into()),
            addend: site.addend.wrapping_add(new.extra_addend.into()),
            ..site
        }
    }

    #[inline]
    pub(super) fn symbol_address(&self, id: SymbolId, addend: i64) -> u64 {
        let symbol = self.symbol(id);
        let Some(fate) = self.home(id).map(|section| self.fate(section)) else {
            return symbol.value.wrapping_add_signed(addend);
        };
        let Some(merged) = &fate.merged else {
            return fate.address.wrapping_add(symbol.value).wrapping_add_signed(addend);
        };
        // With a section's symbol, it is the addend that chooses the string.
        let (inner, outer) = if symbol.kind == elf::STT_SECTION { (addend, 0) } else { (0, addend) };
        let offset = merged.translate(symbol.value.wrapping_add_signed(inner));
        self.fate(merged.pool).address.wrapping_add(offset).wrapping_add_signed(outer)
    }

    #[inline]
    pub(super) fn address(&self, referent: Referent, addend: i64) -> u64 {
        match referent {
            Referent::Global(global) => self.globals[global].address.wrapping_add_signed(addend),
            Referent::Local(id) if self.symbol(id).kind == elf::STT_GNU_IFUNC => {
                self.stub_address(referent).unwrap_or_else(|| self.symbol_address(id, 0)).wrapping_add_signed(addend)
            }
            Referent::Local(id) => self.symbol_address(id, addend),
        }
    }

    fn is_in_memory(&self, referent: Referent) -> bool {
        self.defining(referent).and_then(|symbol| self.home(symbol)).is_some_and(|home| self.section(home).is_loaded())
    }

    /// If a jump must go through a stub to change instruction sets, how far from the stub's usual entry it lands.
    #[inline]
    pub(super) fn detour(&self, site: &Site) -> Option<i64> {
        let interworking = self.machine.stubs.interworking.as_ref()?;
        let is_odd = (interworking.kept_state)(site.fixup.kind)?;
        let function = self.defining(site.referent).map(|id| self.symbol(id)).filter(|it| it.kind == elf::STT_FUNC);
        let changes = match site.reach {
            Reach::Near => function.is_some_and(|function| (function.value & 1 == 1) != is_odd),
            Reach::Loaded | Reach::Indirect => is_odd,
            _ => false,
        };
        changes.then_some(if is_odd { -(interworking.prefix_size as i64) } else { 0 })
    }

    fn size_of(&self, referent: Referent) -> u64 {
        match (self.defining(referent), referent) {
            (Some(symbol), _) => self.symbol(symbol).size,
            (None, Referent::Global(global)) => self.globals[global]
                .import
                .map_or(0, |(library, it)| self.libraries[library as usize].symbols.variable(it).size),
            (None, Referent::Local(_)) => 0,
        }
    }

    #[inline(always)]
    fn value(&self, site: &Site, place: u64, is_loaded: bool) -> u64 {
        let Site { fixup, referent, addend, .. } = *site;
        let target = match fixup.target {
            Target::Callee if let Some(offset) = self.detour(site) => {
                self.stub_address(referent).unwrap_or(0).wrapping_add_signed(addend.wrapping_add(offset))
            }
            Target::Callee if site.reach == Reach::Loaded => {
                self.stub_address(referent).unwrap_or(0).wrapping_add_signed(addend)
            }
            Target::Symbol | Target::Callee | Target::Settled => self.address(referent, addend),
            Target::Slot(slot) => self.slot_address(referent, slot).unwrap_or(0).wrapping_add_signed(addend),
            Target::Table => self.address_of(Own::StubSlots).wrapping_add_signed(addend),
            Target::Size => self.size_of(referent).wrapping_add_signed(addend),
        };
        if !is_loaded && self.machine.address_unit() > 1 && self.is_in_memory(referent) {
            return target / self.machine.address_unit();
        }
        target.wrapping_sub(match fixup.base {
            Base::Zero => 0,
            Base::Place => place,
            Base::Table => self.address_of(Own::StubSlots),
            Base::ThreadPointer => self.layout.thread_pointer,
            Base::ThreadBlock if is_loaded => self.layout.thread_block,
            Base::ThreadBlock => self.layout.thread_data,
        })
    }

    /// Copies a section into its zeroed place in the image, and relocates it.
    pub(super) fn write_section(&self, id: SectionId, out: &mut [u8]) -> Result<(), String> {
        let (section, start) = (self.section(id), self.fate(id).address);
        section.contents.copy_to(out);
        // Debug data of dropped code gets an address that nothing has. In these lists, zero would be the end.
        let tombstone = u64::from(matches!(&*section.name, b".debug_loc" | b".debug_ranges"));
        let (mut next, count, is_loaded) = (0, section.relocations.len(), section.is_loaded());
        while next < count {
            let outcome =
                self.site(id, &mut next, |at, code| out[at..at + code.len()].copy_from_slice(code)).and_then(|site| {
                    let value = if site.reach == Reach::Dropped {
                        tombstone
                    } else {
                        self.value(&site, start + site.offset, is_loaded)
                    };
                    site.fixup
                        .field
                        .patch(&mut out[site.offset as usize..], value as i64, self.machine.big_endian)
                        .map_err(|error| {
                            format!(
                                "'{}' is out of reach for {}: {error}{}",
                                show(self.name_of(site.referent)),
                                site.fixup.name,
                                self.machine.bare.map_or("", |bare| bare.reach_advice)
                            )
                        })
                });
            outcome.map_err(|it| {
                format!("in {}: {it}", self.describe_place(id, section.relocations.get(next - 1).offset))
            })?;
        }
        Ok(())
    }
}
