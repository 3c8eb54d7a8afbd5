//! Unwind tables: call frame instructions (DWARF 5, 6.4.2) and the `.eh_frame` section that holds them (Linux
//! Standard Base, "Exception Frames").

use gimli::constants as dwarf;
use link::fixup::{Base, Target};
use link::model::Relocation;

use crate::leb::{push_fixed, push_signed, push_unsigned};
use crate::{Cfi, Facts};

/// Register numbers and advances below this fit in the opcode.
const INLINE_LIMIT: u64 = 64;
const RELATIVE_POINTER: u8 = dwarf::DW_EH_PE_pcrel.0 | dwarf::DW_EH_PE_sdata4.0;

/// Moves the rules that follow `distance` bytes further into the function.
#[inline]
pub(crate) fn push_advance(out: &mut Vec<u8>, distance: u64, facts: &Facts) {
    let steps = distance / u64::from(facts.frame.code_align);
    let (opcode, size) = match steps {
        0 => return,
        1..INLINE_LIMIT => return out.push(dwarf::DW_CFA_advance_loc.0 | steps as u8),
        INLINE_LIMIT..0x100 => (dwarf::DW_CFA_advance_loc1, 1),
        0x100..0x1_0000 => (dwarf::DW_CFA_advance_loc2, 2),
        _ => (dwarf::DW_CFA_advance_loc4, 4),
    };
    out.push(opcode.0);
    push_fixed(out, steps, size, facts.machine.big_endian);
}

pub(crate) fn push_rule(out: &mut Vec<u8>, rule: Cfi, facts: &Facts) {
    let factored = |offset: i32| i64::from(offset / i32::from(facts.frame.data_align));
    let mut push = |opcode: u8, unsigned: &[u64], signed: Option<i64>| {
        out.push(opcode);
        unsigned.iter().for_each(|&operand| push_unsigned(out, operand));
        signed.into_iter().for_each(|operand| push_signed(out, operand));
    };
    match rule {
        Cfi::DefCfa { reg, offset: offset @ 0.. } => push(dwarf::DW_CFA_def_cfa.0, &[reg.into(), offset as u64], None),
        Cfi::DefCfa { reg, offset } => push(dwarf::DW_CFA_def_cfa_sf.0, &[reg.into()], Some(factored(offset))),
        Cfi::DefCfaOffset(offset @ 0..) => push(dwarf::DW_CFA_def_cfa_offset.0, &[offset as u64], None),
        Cfi::DefCfaOffset(offset) => push(dwarf::DW_CFA_def_cfa_offset_sf.0, &[], Some(factored(offset))),
        Cfi::DefCfaRegister(reg) => push(dwarf::DW_CFA_def_cfa_register.0, &[reg.into()], None),
        Cfi::Offset { reg, offset } => match factored(offset) {
            slot @ 0.. if u64::from(reg) < INLINE_LIMIT => {
                push(dwarf::DW_CFA_offset.0 | reg as u8, &[slot as u64], None)
            }
            slot => push(dwarf::DW_CFA_offset_extended_sf.0, &[reg.into()], Some(slot)),
        },
        Cfi::Register { reg, holder } => push(dwarf::DW_CFA_register.0, &[reg.into(), holder.into()], None),
        Cfi::Restore(reg) if u64::from(reg) < INLINE_LIMIT => push(dwarf::DW_CFA_restore.0 | reg as u8, &[], None),
        Cfi::Restore(reg) => push(dwarf::DW_CFA_restore_extended.0, &[reg.into()], None),
        Cfi::Undefined(reg) => push(dwarf::DW_CFA_undefined.0, &[reg.into()], None),
        Cfi::SameValue(reg) => push(dwarf::DW_CFA_same_value.0, &[reg.into()], None),
        Cfi::RememberState => push(dwarf::DW_CFA_remember_state.0, &[], None),
        Cfi::RestoreState => push(dwarf::DW_CFA_restore_state.0, &[], None),
        Cfi::WindowSave => push(dwarf::DW_CFA_GNU_window_save.0, &[], None),
    }
}

/// A symbol's address in one of the `DW_EH_PE` encodings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pointer {
    pub encoding: u8,
    pub symbol: u32,
}

impl Pointer {
    /// The size and base of an encoding, if it is one that relocations can express.
    pub fn shape(encoding: u8, facts: &Facts) -> Option<(u8, Base)> {
        let encoding = gimli::DwEhPe(encoding);
        let size = match encoding.format() {
            dwarf::DW_EH_PE_absptr => facts.machine.word_size,
            dwarf::DW_EH_PE_udata4 | dwarf::DW_EH_PE_sdata4 => 4,
            dwarf::DW_EH_PE_udata8 | dwarf::DW_EH_PE_sdata8 if facts.machine.word_size == 8 => 8,
            _ => return None,
        };
        match encoding.application() {
            dwarf::DW_EH_PE_absptr => Some((size, Base::Zero)),
            dwarf::DW_EH_PE_pcrel => Some((size, Base::Place)),
            _ => None,
        }
    }
}

/// What a common information entry says. The default suits every C function.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Common {
    pub personality: Option<Pointer>,
    pub table_encoding: Option<u8>,
    pub return_register: Option<u8>,
    pub is_signal_frame: bool,
    /// The target's initial rules are left out.
    pub is_simple: bool,
}

/// One function's entry.
pub(crate) struct Frame<'a> {
    pub common: Common,
    /// The symbol of the function's section.
    pub section: u32,
    pub start: u64,
    pub size: u64,
    /// The symbol of its exception table.
    pub table: Option<u32>,
    pub instructions: &'a [u8],
}

/// The contents of `.eh_frame`.
pub(crate) struct Frames {
    facts: &'static Facts,
    commons: Vec<(Common, usize)>,
    relative: link::elf::RelocationType,
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

impl Frames {
    pub fn new(facts: &'static Facts) -> Frames {
        let relative = facts.machine.data_fixup(4, Target::Symbol, Base::Place).expect("every target has this").kind;
        Frames { facts, commons: Vec::new(), relative, bytes: Vec::new(), relocations: Vec::new() }
    }

    fn push_word(&mut self, word: u64) {
        push_fixed(&mut self.bytes, word, 4, self.facts.machine.big_endian);
    }

    fn shape(&self, encoding: u8) -> (u8, Base) {
        Pointer::shape(encoding, self.facts).expect("checked with the directive")
    }

    fn push_pointer(&mut self, pointer: Pointer) {
        let (size, base) = self.shape(pointer.encoding);
        let kind = self.facts.machine.data_fixup(size, Target::Symbol, base).expect("every target has these").kind;
        self.relocations.push(Relocation { offset: self.bytes.len() as u64, kind, symbol: pointer.symbol, addend: 0 });
        self.bytes.resize(self.bytes.len() + size as usize, 0);
    }

    /// Appends an entry: its length, what `body` appends, and padding.
    #[inline]
    fn push_entry(&mut self, body: impl FnOnce(&mut Self)) {
        let start = self.bytes.len();
        self.push_word(0);
        body(self);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), dwarf::DW_CFA_nop.0);
        let length = self.bytes.len() - start - 4;
        link::fixup::store(&mut self.bytes[start..start + 4], length as u64, self.facts.machine.big_endian);
    }

    fn push_common(&mut self, common: Common) {
        let facts = self.facts;
        self.push_word(0);
        self.bytes.extend_from_slice(b"\x01z");
        let letters = [
            (b'P', common.personality.is_some()),
            (b'L', common.table_encoding.is_some()),
            (b'R', true),
            (b'S', common.is_signal_frame),
        ];
        self.bytes.extend(letters.iter().filter(|letter| letter.1).map(|letter| letter.0));
        self.bytes.extend_from_slice(&[0, facts.frame.code_align]);
        push_signed(&mut self.bytes, facts.frame.data_align.into());
        self.bytes.push(common.return_register.unwrap_or(facts.frame.return_register));
        let personality_size = common.personality.map_or(0, |pointer| 1 + self.shape(pointer.encoding).0);
        self.bytes.push(personality_size + u8::from(common.table_encoding.is_some()) + 1);
        if let Some(pointer) = common.personality {
            self.bytes.push(pointer.encoding);
            self.push_pointer(pointer);
        }
        self.bytes.extend(common.table_encoding);
        self.bytes.push(RELATIVE_POINTER);
        if !common.is_simple {
            facts.frame.initial.iter().for_each(|&rule| push_rule(&mut self.bytes, rule, facts));
        }
    }

    pub fn add(&mut self, frame: Frame) {
        let known = self.commons.iter().find(|(common, _)| *common == frame.common).map(|&(_, start)| start);
        let common_start = known.unwrap_or(self.bytes.len());
        if known.is_none() {
            self.commons.push((frame.common, common_start));
            self.push_entry(|frames| frames.push_common(frame.common));
        }
        self.push_entry(|frames| {
            frames.push_word((frames.bytes.len() - common_start) as u64);
            let (offset, addend) = (frames.bytes.len() as u64, frame.start as i64);
            frames.relocations.push(Relocation { offset, kind: frames.relative, symbol: frame.section, addend });
            frames.push_word(0);
            frames.push_word(frame.size);
            match frame.common.table_encoding.zip(frame.table) {
                Some((encoding, symbol)) => {
                    frames.bytes.push(frames.shape(encoding).0);
                    frames.push_pointer(Pointer { encoding, symbol });
                }
                None => frames.bytes.push(0),
            }
            frames.bytes.extend_from_slice(frame.instructions);
        });
    }
}
