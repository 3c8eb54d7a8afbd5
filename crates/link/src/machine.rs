//! What the object writer and the linker need to know of a target.

use object::elf::{self, RelocationType};
use object::write::elf::Encoder;
use object::{Endian, Endianness};
use smallvec::SmallVec;

use crate::bare::Bare;
use crate::fixup::{Base, Fixup, Target};

#[derive(Debug)]
pub struct Machine {
    /// For messages.
    pub name: &'static str,
    pub number: elf::Machine,
    pub flags: elf::FileFlags,
    pub word_size: u8,
    pub big_endian: bool,
    /// RELA rather than REL, which keeps each addend in the field that it relocates.
    pub explicit_addends: bool,
    /// Built by [`Fixup::index`].
    pub fixups: &'static [Option<Fixup>],
    pub page_size: u64,
    /// Where an executable starts that is not position-independent.
    pub image_base: u64,
    pub interpreter: &'static str,
    /// Fills a gap in code with instructions that do nothing.
    pub fill_code: fn(&mut [u8]),
    pub thread_layout: ThreadLayout,
    pub dynamic: DynamicTypes,
    pub stubs: Stubs,
    /// Given a relocation and the code around `position`, offers a cheaper sequence that reaches the symbol as the
    /// shortcut allows.
    pub relax: fn(RelocationType, code: &[u8], position: usize, Shortcut) -> Option<Rewrite>,
    pub attributes: Option<Attributes>,
    pub bare: Option<&'static Bare>,
}

/// A section in every object that tells other linkers what the code assumes.
#[derive(Clone, Copy, Debug)]
pub struct Attributes {
    pub name: &'static str,
    pub kind: elf::SectionType,
    pub bytes: &'static [u8],
}

/// Fills the end of a gap with copies of an instruction, and what is left at its start with zeros.
pub fn fill_with_words(gap: &mut [u8], word: [u8; 4]) {
    let (start, words) = gap.as_rchunks_mut();
    start.fill(0);
    words.fill(word);
}

/// Where an executable's thread-local variables lie.
#[derive(Clone, Copy, Debug)]
pub enum ThreadLayout {
    BelowPointer,
    AbovePointer { control_block: u64 },
}

/// The relocations that the dynamic loader carries out.
#[derive(Debug)]
pub struct DynamicTypes {
    pub absolute: RelocationType,
    pub relative: RelocationType,
    pub indirect: RelocationType,
    pub copy: RelocationType,
    pub data_slot: RelocationType,
    pub jump_slot: RelocationType,
    pub module: RelocationType,
    pub module_offset: RelocationType,
    pub thread_offset: RelocationType,
    pub descriptor: RelocationType,
}

/// The code of the procedure linkage table.
#[derive(Clone, Copy, Debug)]
pub struct Stubs {
    pub header_size: u64,
    pub entry_size: u64,
    pub write_header: fn(&mut [u8], &Stub),
    /// Returns what the entry's slot holds until the loader binds it.
    pub write_entry: fn(&mut [u8], &Stub) -> u64,
    pub interworking: Option<Interworking>,
    pub unwind_index: Option<UnwindIndex>,
}

/// For a machine with a second instruction set, whose functions have odd addresses. A jump that cannot change sets
/// goes through a stub where it must.
#[derive(Clone, Copy, Debug)]
pub struct Interworking {
    /// For the relocation of such a jump, whether it is in the second set.
    pub kept_state: fn(RelocationType) -> Option<bool>,
    /// A stub starts with this much code in the second set, which leads to its usual entry.
    pub prefix_size: u64,
}

/// A table beside `.eh_frame`, which the unwinder searches by address.
#[derive(Clone, Copy, Debug)]
pub struct UnwindIndex {
    pub section: &'static str,
    pub segment: elf::ProgramType,
    pub sort: fn(&mut [u8]),
}

impl Stubs {
    /// For a machine whose programs are only linked statically.
    pub const NONE: Stubs = Stubs {
        header_size: 0,
        entry_size: 0,
        write_header: |_, _| {},
        write_entry: |_, _| 0,
        interworking: None,
        unwind_index: None,
    };

    pub fn exist(&self) -> bool {
        self.entry_size > 0
    }
}

/// The addresses that one piece of the procedure linkage table is made from.
#[derive(Clone, Copy, Debug)]
pub struct Stub {
    pub header: u64,
    /// The start of the slots, whose first three belong to the loader.
    pub table: u64,
    pub entry: u64,
    pub slot: u64,
    /// For a stub that only changes instruction sets, the function. It has no slot.
    pub destination: Option<u64>,
    pub index: u32,
    pub position_independent: bool,
}

/// What the linker has learnt about a symbol that the compiler could not assume.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortcut {
    /// Nothing, but the code may not count from the table as its relocation says.
    None,
    /// It lies at a fixed distance from the code.
    Direct,
    /// It lies at a fixed distance from the thread pointer.
    LocalExec,
    /// Its distance from the thread pointer is fixed once the program is loaded.
    InitialExec,
}

/// New code, and the relocation that replaces the old one. Positions count from the old relocation's.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub start: i8,
    pub code: SmallVec<[u8; 16]>,
    pub kind: RelocationType,
    pub field: i8,
    pub extra_addend: i8,
    /// The next relocation belongs to a call that the new code replaces.
    pub replaces_call: bool,
}

impl Machine {
    /// What a big-endian machine without an operating system leaves as it is.
    pub const BARE: Machine = {
        const NONE: RelocationType = RelocationType(0);
        Machine {
            name: "",
            number: elf::EM_NONE,
            flags: elf::FileFlags(0),
            word_size: 4,
            big_endian: true,
            explicit_addends: true,
            fixups: &[],
            page_size: 1,
            image_base: 0,
            interpreter: "",
            fill_code: |gap| gap.fill(0),
            thread_layout: ThreadLayout::BelowPointer,
            dynamic: DynamicTypes {
                absolute: NONE,
                relative: NONE,
                indirect: NONE,
                copy: NONE,
                data_slot: NONE,
                jump_slot: NONE,
                module: NONE,
                module_offset: NONE,
                thread_offset: NONE,
                descriptor: NONE,
            },
            stubs: Stubs::NONE,
            relax: |_, _, _, _| None,
            attributes: None,
            bare: None,
        }
    };

    #[inline]
    pub fn fixup(&self, kind: RelocationType) -> Option<&'static Fixup> {
        self.fixups.get(kind.0 as usize)?.as_ref()
    }

    /// The relocation for `size` bytes of data.
    pub fn data_fixup(&self, size: u8, target: Target, base: Base) -> Option<&'static Fixup> {
        self.fixups.iter().flatten().find(|fixup| {
            let field = fixup.field;
            (fixup.target, fixup.base) == (target, base) && field == crate::fixup::Field::whole(size, field.range)
        })
    }

    pub(crate) fn encoder(&self) -> Encoder<Endianness> {
        let endian = Endianness::from_big_endian(self.big_endian).expect("both byte orders are supported");
        Encoder::new(endian, self.word_size == 8, self.number)
    }

    /// What the names of relocation sections start with.
    pub(crate) fn relocation_prefix(&self) -> &'static str {
        if self.explicit_addends { ".rela" } else { ".rel" }
    }
}

impl Machine {
    /// What no section's size, nor the end of a program, may reach. It also keeps the layout's sums from overflowing.
    pub fn address_limit(&self) -> u64 {
        if self.word_size == 8 { crate::model::LARGEST_SIZE } else { 1 << 32 }
    }

    /// Refuses to store this many bytes in one object or program, if that is too much. Text takes many times as much.
    pub fn check_file_size(&self, size: u64) -> Result<(), String> {
        let (limit, text) = if self.bare.is_some() { (64 << 20, "64 MiB") } else { (4 << 30, "4 GiB") };
        if size < limit {
            Ok(())
        } else {
            Err(format!("the output would hold {size} bytes, but must stay below {text}"))
        }
    }
}
