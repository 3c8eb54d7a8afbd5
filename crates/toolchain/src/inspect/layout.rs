//! The layouts of structures, unions and classes.

use std::fmt;

use front::layout::{self, PartKind};
use preprocess::Preprocessor;
use serde::Serialize;

use super::Origin;

/// A larger record gets no picture.
const MOST_PICTURED_BYTES: u64 = 256;
const BYTES_IN_A_ROW: usize = 8;
const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Layout {
    /// With its keyword: `struct point`.
    pub name: String,
    /// The class that it extends.
    pub base: Option<String>,
    pub origin: Option<Origin>,
    pub size: u64,
    pub align: u32,
    /// In order of offset. Those of a union overlap.
    pub regions: Vec<Region>,
    /// The members' names in an order that saves space, and the size then.
    pub better_order: Option<(Vec<String>, u64)>,
    /// For a class: by slot, each method's name and the class whose body it runs.
    pub vtable: Option<Vec<(String, String)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum RegionKind {
    Member,
    BitField,
    VtablePointer,
    Padding,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Region {
    pub kind: RegionKind,
    /// Both are empty unless it is a member or a bit-field.
    pub name: String,
    pub type_name: String,
    pub inherited_from: Option<String>,
    /// Counted in the order of allocation: from the least significant bit on a little-endian machine.
    pub bit_offset: u128,
    pub bit_size: u128,
}

pub(crate) fn layouts(source: &mut Preprocessor) -> Vec<Layout> {
    let region = |layout::Part { bits, kind }| {
        let (kind, (name, type_name, inherited_from)) = match kind {
            PartKind::Member { name, type_name, is_bit_field, inherited_from } => (
                if is_bit_field { RegionKind::BitField } else { RegionKind::Member },
                (name, type_name, inherited_from),
            ),
            PartKind::TablePointer => (RegionKind::VtablePointer, Default::default()),
            PartKind::Padding => (RegionKind::Padding, Default::default()),
        };
        Region { kind, name, type_name, inherited_from, bit_offset: bits.start, bit_size: bits.end - bits.start }
    };
    let records = layout::records(source).into_iter();
    let convert = |layout::Record { name, base, span, size, align, parts, better_order, methods }| {
        let (origin, regions) = (Origin::of(span, &source.context.sources), parts.into_iter().map(region).collect());
        Layout { name, base, origin, size, align, regions, better_order, vtable: methods }
    };
    records.map(convert).collect()
}

fn amount(bits: u128) -> String {
    let counted = |count, unit| format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
    match (bits / 8, bits % 8) {
        (bytes, 0) => counted(bytes, "byte"),
        (0, bits) => counted(bits, "bit"),
        (bytes, bits) => format!("{} and {}", counted(bytes, "byte"), counted(bits, "bit")),
    }
}

impl Region {
    fn row(&self, mark: char) -> String {
        let is_in_bits = self.kind == RegionKind::BitField || !(self.bit_offset | self.bit_size).is_multiple_of(8);
        let (byte, bit) = (self.bit_offset / 8, self.bit_offset % 8);
        let (offset, size) = match is_in_bits {
            true => (format!("{byte}:{bit}"), format!(":{}", self.bit_size)),
            false => (byte.to_string(), (self.bit_size / 8).to_string()),
        };
        let inherited = self.inherited_from.as_ref().map(|base| format!(", from {base}")).unwrap_or_default();
        let what = match self.kind {
            RegionKind::Padding => "(padding)".into(),
            RegionKind::VtablePointer => "(vtable pointer)".into(),
            _ => format!("{}: {}{inherited}", self.name, self.type_name),
        };
        format!("{offset:>8} {size:>6}  {mark} {what}")
    }
}

impl Layout {
    /// Each region's character in the picture.
    fn marks(&self) -> impl Iterator<Item = (&Region, char)> {
        let mut letters = LETTERS.iter().cycle();
        self.regions.iter().map(move |region| match region.kind {
            RegionKind::Padding => (region, '.'),
            RegionKind::VtablePointer => (region, '*'),
            _ => (region, letters.next().map_or('?', |&letter| letter.into())),
        })
    }

    /// A character for each byte; `#` where members share one.
    fn picture(&self) -> Vec<char> {
        let mut bytes = vec!['.'; self.size as usize];
        for (region, mark) in self.marks().filter(|(region, _)| region.kind != RegionKind::Padding) {
            let range = (region.bit_offset / 8) as usize..(region.bit_offset + region.bit_size).div_ceil(8) as usize;
            bytes[range].iter_mut().for_each(|byte| *byte = if *byte == '.' { mark } else { '#' });
        }
        bytes
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let base = self.base.as_ref().map(|base| format!(" extends {base}")).unwrap_or_default();
        let padding = self.regions.iter().filter(|it| it.kind == RegionKind::Padding).map(|it| it.bit_size).sum();
        let padding = if padding == 0 { "no padding".into() } else { format!("{} of padding", amount(padding)) };
        writeln!(out, "{}{base}: size {}, alignment {}, {padding}", self.name, self.size, self.align)?;
        writeln!(out, "  offset   size")?;
        self.marks().try_for_each(|(region, mark)| writeln!(out, "{}", region.row(mark)))?;
        if self.size <= MOST_PICTURED_BYTES {
            for (row, bytes) in self.picture().chunks(BYTES_IN_A_ROW).enumerate() {
                writeln!(out, "{:>8} |{}|", row * BYTES_IN_A_ROW, String::from_iter(bytes))?;
            }
        }
        if let Some((order, size)) = &self.better_order {
            let saved = amount(8 * u128::from(self.size - size));
            writeln!(out, "  the order {} would save {saved}: size {size}", order.join(", "))?;
        }
        if let Some(methods) = &self.vtable {
            writeln!(out, "  vtable")?;
            methods
                .iter()
                .enumerate()
                .try_for_each(|(slot, (name, class))| writeln!(out, "{slot:>8}  {class}.{name}"))?;
        }
        Ok(())
    }
}
