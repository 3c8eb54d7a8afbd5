//! Encodes debugging information entries (DWARF 5, 7.5).
//!
//! Each attribute has one form. An entry's abbreviation follows from the attributes that were written, so its code is
//! filled in last. Names are held in line, which spares a relocation for each.

use gimli::constants::*;
use link::Machine;
use rustc_hash::FxHashMap;

use super::part::{Kind, Part, VERSION, Value};
use crate::leb::{push_signed, push_unsigned};

macro_rules! attributes {
    ($($variant:ident $name:ident $form:ident,)*) => {
        #[derive(Clone, Copy)]
        pub(super) enum Attribute { $($variant),* }
        const ATTRIBUTES: &[(DwAt, DwForm)] = &[$(($name, $form)),*];
    };
}

attributes! {
    Name DW_AT_name DW_FORM_string,
    Producer DW_AT_producer DW_FORM_string,
    Folder DW_AT_comp_dir DW_FORM_string,
    Language DW_AT_language DW_FORM_udata,
    Lines DW_AT_stmt_list DW_FORM_sec_offset,
    File DW_AT_decl_file DW_FORM_udata,
    Line DW_AT_decl_line DW_FORM_udata,
    Type DW_AT_type DW_FORM_ref4,
    Size DW_AT_byte_size DW_FORM_udata,
    Encoding DW_AT_encoding DW_FORM_udata,
    Offset DW_AT_data_member_location DW_FORM_udata,
    BitOffset DW_AT_data_bit_offset DW_FORM_udata,
    BitSize DW_AT_bit_size DW_FORM_udata,
    Count DW_AT_count DW_FORM_udata,
    ComputedBound DW_AT_upper_bound DW_FORM_exprloc,
    Value DW_AT_const_value DW_FORM_udata,
    NegativeValue DW_AT_const_value DW_FORM_sdata,
    Vector DW_AT_GNU_vector DW_FORM_flag_present,
    Declaration DW_AT_declaration DW_FORM_flag_present,
    External DW_AT_external DW_FORM_flag_present,
    Prototyped DW_AT_prototyped DW_FORM_flag_present,
    Location DW_AT_location DW_FORM_exprloc,
    FrameBase DW_AT_frame_base DW_FORM_exprloc,
    Start DW_AT_low_pc DW_FORM_addr,
    Length DW_AT_high_pc DW_FORM_data4,
    Ranges DW_AT_ranges DW_FORM_sec_offset,
    Inline DW_AT_inline DW_FORM_udata,
    Origin DW_AT_abstract_origin DW_FORM_ref4,
    CallFile DW_AT_call_file DW_FORM_udata,
    CallLine DW_AT_call_line DW_FORM_udata,
    CallColumn DW_AT_call_column DW_FORM_udata,
}

/// A shape holds an entry's tag, then this many bits for each attribute, counted from 1.
const ATTRIBUTE_BITS: u32 = 5;
const _: () = assert!(ATTRIBUTES.len() < 1 << ATTRIBUTE_BITS);

pub(super) struct Entries {
    pub info: Part,
    abbreviations: Part,
    /// By tag, attributes and whether there are children. The entries that we write have fewer than 128 shapes.
    codes: FxHashMap<(DwTag, u64, bool), u8>,
    /// The open entry.
    start: usize,
    tag: DwTag,
    shape: u64,
}

impl Entries {
    pub fn new(machine: &'static Machine) -> Entries {
        let mut info = Part::with_header(Kind::Info, machine, VERSION);
        info.bytes.extend_from_slice(&[DW_UT_compile.0, machine.word_size]);
        info.field(4, Value::Offset(Kind::Abbreviations, 0));
        let abbreviations = Part::new(Kind::Abbreviations, machine);
        Entries { info, abbreviations, codes: FxHashMap::default(), start: 0, tag: DW_TAG_null, shape: 0 }
    }

    /// Starts an entry, and gives its offset.
    #[inline]
    pub fn open(&mut self, tag: DwTag) -> u32 {
        (self.start, self.tag, self.shape) = (self.info.bytes.len(), tag, 0);
        self.info.bytes.push(0);
        self.start as u32
    }

    /// The caller appends the attribute's value, if its form has one.
    #[inline]
    pub fn attribute(&mut self, attribute: Attribute) -> &mut Part {
        self.shape = self.shape << ATTRIBUTE_BITS | (attribute as u64 + 1);
        &mut self.info
    }

    #[inline]
    pub fn flag(&mut self, attribute: Attribute, is_set: bool) {
        if is_set {
            self.attribute(attribute);
        }
    }

    #[inline]
    pub fn number(&mut self, attribute: Attribute, value: impl Into<u64>) {
        push_unsigned(&mut self.attribute(attribute).bytes, value.into());
    }

    pub fn constant(&mut self, value: i128) {
        match u64::try_from(value) {
            Ok(value) => self.number(Attribute::Value, value),
            Err(_) => push_signed(&mut self.attribute(Attribute::NegativeValue).bytes, value as i64),
        }
    }

    /// `write` appends fewer than 128 bytes.
    #[inline]
    pub fn expression(&mut self, attribute: Attribute, write: impl FnOnce(&mut Part)) {
        let info = self.attribute(attribute);
        info.bytes.push(0);
        let start = info.bytes.len();
        write(info);
        info.bytes[start - 1] = (info.bytes.len() - start) as u8;
    }

    /// Ends the entry's attributes. Its children, if it has any, end with [`Entries::end_children`].
    #[inline]
    pub fn close(&mut self, has_children: bool) {
        let known = self.codes.get(&(self.tag, self.shape, has_children)).copied();
        self.info.bytes[self.start] = known.unwrap_or_else(|| self.abbreviate(has_children));
    }

    pub fn end_children(&mut self) {
        self.info.bytes.push(0);
    }

    #[cold]
    fn abbreviate(&mut self, has_children: bool) -> u8 {
        let (code, out) = (self.codes.len() as u8 + 1, &mut self.abbreviations.bytes);
        assert!(code < 0x80, "an abbreviation's code fits one byte");
        self.codes.insert((self.tag, self.shape, has_children), code);
        out.push(code);
        push_unsigned(out, self.tag.0.into());
        out.push(has_children.into());
        for position in (0..u64::BITS / ATTRIBUTE_BITS).rev() {
            if let number @ 1.. = (self.shape >> (position * ATTRIBUTE_BITS)) as usize % (1 << ATTRIBUTE_BITS) {
                let (name, form) = ATTRIBUTES[number - 1];
                [name.0, form.0].into_iter().for_each(|value| push_unsigned(out, value.into()));
            }
        }
        out.extend_from_slice(&[0, 0]);
        code
    }

    pub fn finish(mut self) -> [Part; 2] {
        self.abbreviations.bytes.push(0);
        [self.info.close(), self.abbreviations]
    }
}
