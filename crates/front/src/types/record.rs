//! Structures, unions and enumerations, and the System V rules that place members in them.

use base::{Name, Span, define_id};

use super::{Class, Kind, Length, Type, Types};
use crate::class::ClassId;

/// A record with more members than this gets an index.
const MAX_SEARCHED: usize = 256;

define_id!(TagId, "tag");
define_id!(MemberId, "member");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagKind {
    Struct,
    Union,
    Enum,
}

impl TagKind {
    pub fn keyword(self) -> &'static str {
        match self {
            TagKind::Struct => "struct",
            TagKind::Union => "union",
            TagKind::Enum => "enum",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Tag {
    pub kind: TagKind,
    pub name: Option<Name>,
    /// The first `typedef` name of a type that has no tag.
    pub alias: Option<Name>,
    pub span: Span,
    /// Its body has been opened, though perhaps not closed.
    pub defined: bool,
    pub has_const_member: bool,
    pub has_flexible_array: bool,
    /// A union that is passed as its first member and accepts arguments of any member's type.
    pub transparent: bool,
    /// The class whose objects have this structure.
    pub class: Option<ClassId>,
    first_member: u32,
    member_count: u32,
}

/// Where a bit-field lies in the `unit` bytes through which it is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    /// Bits before the field, in allocation order: from the least significant on little-endian targets, and from
    /// the most significant on big-endian ones.
    pub start: u8,
    pub width: u8,
    /// A power of two, except in packed records.
    pub unit: u8,
}

impl BitField {
    /// The position of the least significant bit when the unit is read as one number.
    pub fn shift(self, big_endian: bool) -> u32 {
        u32::from(if big_endian { 8 * self.unit - self.start - self.width } else { self.start })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub name: Option<Name>,
    pub ty: Type,
    pub span: Span,
    pub offset: u64,
    pub align: u32,
    pub bits: Option<BitField>,
}

impl Member {
    /// An unnamed bit-field, which takes no initialiser.
    pub fn is_padding(&self) -> bool {
        self.name.is_none() && self.bits.is_some()
    }
}

/// A member as declared, before layout.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub name: Option<Name>,
    pub ty: Type,
    pub span: Span,
    pub width: Option<u8>,
    /// The alignment asked for, or 0.
    pub align: u32,
    pub packed: bool,
}

impl Field {
    pub fn plain(name: Name, ty: Type) -> Field {
        Field { name: Some(name), ty, span: Span::NONE, width: None, align: 0, packed: false }
    }
}

/// What attributes and pragmas ask of a whole record.
#[derive(Clone, Copy, Default)]
pub(crate) struct Packing {
    pub packed: bool,
    /// From `#pragma pack`.
    pub limit: Option<u32>,
    /// The alignment asked for, or 0.
    pub align: u32,
}

impl Packing {
    fn field_align(self, field: &Field, natural: u32) -> u32 {
        let align = if self.packed || field.packed { field.align.max(1) } else { field.align.max(natural) };
        align.min(self.limit.unwrap_or(u32::MAX))
    }
}

impl Types {
    pub(crate) fn new_tag(&mut self, kind: TagKind, name: Option<Name>, span: Span) -> Type {
        let id = TagId::from_u32(self.tags.len() as u32);
        self.tags.push(Tag {
            kind,
            name,
            alias: None,
            span,
            defined: false,
            has_const_member: false,
            has_flexible_array: false,
            transparent: false,
            class: None,
            first_member: 0,
            member_count: 0,
        });
        match kind {
            TagKind::Enum => self.add(Kind::Enum(id), Type::UINT, Class::INTEGER, 4, 4),
            _ => self.add(Kind::Record(id), Type::VOID, Class::RECORD, 0, 1),
        }
    }

    pub fn tag(&self, ty: Type) -> Option<&Tag> {
        match self.kind(ty) {
            Kind::Record(id) | Kind::Enum(id) => Some(&self.tags[id.as_u32() as usize]),
            _ => None,
        }
    }

    pub(crate) fn tag_mut(&mut self, ty: Type) -> &mut Tag {
        let (Kind::Record(id) | Kind::Enum(id)) = self.kind(ty) else { unreachable!("only tagged types have tags") };
        &mut self.tags[id.as_u32() as usize]
    }

    pub fn is_union(&self, ty: Type) -> bool {
        self.tag(ty).is_some_and(|tag| tag.kind == TagKind::Union)
    }

    #[inline]
    pub fn member(&self, id: MemberId) -> &Member {
        &self.members[id.as_u32() as usize]
    }

    /// The members of a structure or union, in order of declaration.
    pub fn members(&self, record: Type) -> &[Member] {
        self.tag(record).map_or(&[], |tag| &self.members[tag.first_member as usize..][..tag.member_count as usize])
    }

    pub(crate) fn member_at(&self, record: Type, position: usize) -> MemberId {
        MemberId::from_u32(self.tag(record).map_or(0, |tag| tag.first_member) + position as u32)
    }

    /// Every structure and union.
    pub fn records(&self) -> impl Iterator<Item = Type> {
        (0..self.entries.len()).map(Type::at).filter(|&ty| self.is(ty, Class::RECORD) && self.main(ty) == ty)
    }

    /// The bits of its record that a member takes, in the order of allocation.
    pub fn bits_of(&self, member: &Member) -> std::ops::Range<u128> {
        let start = 8 * u128::from(member.offset) + member.bits.map_or(0, |bits| bits.start.into());
        start..start + member.bits.map_or(8 * u128::from(self.size(member.ty)), |bits| bits.width.into())
    }

    /// The size that a structure would have with its members in this order.
    pub fn size_in_order(&self, record: Type, members: &[Member]) -> u64 {
        let end = members.iter().fold(0, |free, &Member { name, ty, span, align, bits, .. }| {
            let (align, packed) = if bits.is_some() { (0, align < self.align(ty)) } else { (align, true) };
            let field = Field { name, ty, span, width: bits.map(|bits| bits.width), align, packed };
            let (start, size, _) = self.place(&field, free, Packing::default());
            start + size
        });
        end.div_ceil(8).next_multiple_of(self.align(record).into()) as u64
    }

    /// Finds the member called `name`, or else the anonymous member that contains it, and its position.
    #[inline(always)]
    pub(crate) fn find_member(&self, record: Type, name: Name) -> Option<(MemberId, usize)> {
        let &Tag { first_member, member_count, .. } = self.tag(record)?;
        let recent =
            &self.recent_members[(name.as_u32() ^ first_member.wrapping_mul(37)) as usize % self.recent_members.len()];
        let is_own = recent.get().wrapping_sub(first_member) < member_count;
        if !is_own || self.members[recent.get() as usize].name != Some(name) {
            recent.set(first_member + self.search_members(record, name)? as u32);
        }
        Some((MemberId::from_u32(recent.get()), (recent.get() - first_member) as usize))
    }

    #[inline(never)]
    fn search_members(&self, record: Type, name: Name) -> Option<usize> {
        // Those of a class are found through the class, which knows who may use them.
        if self.tag(record)?.class.is_some() {
            return None;
        }
        if let Some(&position) = self
            .member_index
            .get(&(self.tag(record)?.first_member, name))
            .filter(|_| self.members(record).len() > MAX_SEARCHED)
        {
            return Some(position as usize);
        }
        let holds = |member: &Member| {
            member.name.map_or_else(|| self.search_members(member.ty, name).is_some(), |own| own == name)
        };
        self.members(record).iter().position(holds)
    }

    /// Calls `visit` with every name that can follow a `.`, those in anonymous members included.
    pub(crate) fn visit_member_names(&self, record: Type, visit: &mut impl FnMut(Name, Span)) {
        for member in self.members(record) {
            match member.name {
                Some(name) => visit(name, member.span),
                None => self.visit_member_names(member.ty, visit),
            }
        }
    }

    pub(crate) fn complete_enum(&mut self, ty: Type, underlying: Type) {
        let stored = *self.entry(underlying);
        let entry = &mut self.entries[ty.index()];
        (entry.inner, entry.class, entry.size) = (stored.main, stored.class, stored.size);
        (entry.align_log2, entry.width) = (stored.align_log2, stored.width);
        self.complete_variants(ty);
    }

    /// Lays the fields out. Returns false if the record would be too large.
    pub(crate) fn complete_record(&mut self, ty: Type, fields: &[Field], packing: Packing) -> bool {
        let is_variable = fields.iter().any(|field| self.is(field.ty, Class::VARIABLE_SIZE));
        // The members of a record of variable size all start at 0 here, and are moved at run time.
        let is_union = self.is_union(ty) || is_variable;
        let first = self.members.len();
        let (mut end_bit, mut align) = (0u128, packing.align.max(1));
        for field in fields {
            let (start, bits, field_align) = self.place(field, if is_union { 0 } else { end_bit }, packing);
            end_bit = end_bit.max(start + bits);
            if field.name.is_some() || field.width.is_none() || self.layout.unnamed_bit_fields_align {
                align = align.max(field_align);
            }
            let bits = field.width.map(|width| {
                let start = (start % 8) as u8;
                BitField { start, width, unit: (start + width).div_ceil(8) }
            });
            let Field { name, ty, span, .. } = *field;
            self.members.push(Member { name, ty, span, offset: (start / 8) as u64, align: field_align, bits });
        }
        if fields.len() > MAX_SEARCHED {
            self.member_index.extend(
                fields.iter().zip(0..).filter_map(|(field, position)| Some(((first as u32, field.name?), position))),
            );
        }
        let size = end_bit.div_ceil(8).next_multiple_of(align.into());
        if !is_variable && fields.iter().any(|field| field.width.is_some()) {
            self.widen_units(first, size as u64, is_union);
        }

        let nested = fields.iter().filter(|field| self.is(field.ty, Class::AGGREGATE));
        self.deepen(ty, nested.map(|field| self.depth(field.ty)).max());
        let has_const_member = fields.iter().any(|field| self.is_read_only(field.ty));
        let is_flexible = |field: &Field| {
            self.kind(field.ty) == Kind::Array(Length::Unknown)
                || self.tag(field.ty).is_some_and(|tag| tag.has_flexible_array)
        };
        let has_flexible_array =
            if is_union { fields.iter().any(is_flexible) } else { fields.last().is_some_and(is_flexible) };
        let tag = self.tag_mut(ty);
        (tag.first_member, tag.member_count) = (first as u32, fields.len() as u32);
        (tag.defined, tag.has_const_member, tag.has_flexible_array) = (true, has_const_member, has_flexible_array);
        let entry = &mut self.entries[ty.index()];
        (entry.size, entry.align_log2) = (size as u64, align.trailing_zeros() as u8);
        entry.class |= Class::COMPLETE;
        entry.class.set(Class::VARIABLE_SIZE | Class::VARIABLY_MODIFIED, is_variable);
        self.complete_variants(ty);
        size <= self.max_object_size().into()
    }

    /// Whether the type, or any part of it, is `const`.
    pub(crate) fn is_read_only(&self, ty: Type) -> bool {
        ty.is_const()
            || self.is(ty, Class::AGGREGATE) && self.tag(self.innermost(ty)).is_some_and(|tag| tag.has_const_member)
    }

    /// The first bit, the number of bits and the alignment of a field that may start at bit `free`.
    fn place(&self, field: &Field, free: u128, packing: Packing) -> (u128, u128, u32) {
        let (natural, type_bits) = (self.align(field.ty), 8 * u128::from(self.size(field.ty)));
        let align = packing.field_align(field, natural);
        let round_up = |bit: u128, bytes: u32| (bit + 8 * u128::from(bytes) - 1) & !(8 * u128::from(bytes) - 1);
        let Some(width) = field.width.map(u128::from) else { return (round_up(free, align), type_bits, align) };
        if width == 0 {
            return (round_up(free, natural.max(field.align)), 0, natural);
        }
        let start = if field.align == 0 { free } else { round_up(free, field.align.min(align)) };
        let may_straddle = packing.packed || field.packed || packing.limit.is_some();
        let straddles = start % (8 * u128::from(natural)) + width > type_bits;
        (if straddles && !may_straddle { round_up(start, natural) } else { start }, width, align)
    }

    /// Lets each bit-field be accessed through the widest aligned unit, up to its declared type, that touches no
    /// other memory location (C17 3.14). Neighbours then share a unit, which suits store forwarding.
    fn widen_units(&mut self, first: usize, size: u64, is_union: bool) {
        let is_bits = |member: &Member| member.bits.is_some_and(|bits| bits.width > 0);
        let mut index = first;
        while index < self.members.len() {
            let count = self.members[index..].iter().take_while(|member| is_bits(member)).count();
            let low = self.members[index].offset;
            let high = self.members.get(index + count).filter(|_| !is_union).map_or(size, |next| next.offset);
            for position in index..index + count {
                let declared = self.size(self.members[position].ty);
                widen_unit(&mut self.members[position], declared, low..high);
            }
            index += count.max(1);
        }
    }

    fn complete_variants(&mut self, ty: Type) {
        let complete = *self.entry(ty);
        for variant in &self.early_variants {
            let entry = &mut self.entries[variant.index()];
            if entry.main == complete.main {
                (entry.size, entry.inner, entry.width) = (complete.size, complete.inner, complete.width);
                entry.align_log2 = entry.align_log2.max(complete.align_log2);
                entry.class |= complete.class;
            }
        }
    }

    pub(crate) fn exempt_from_aliasing(&mut self, ty: Type) {
        self.entries[ty.index()].class |= Class::MAY_ALIAS;
    }
}

fn widen_unit(member: &mut Member, declared_size: u64, allowed: std::ops::Range<u64>) {
    let Some(bits) = &mut member.bits else { return };
    let end = member.offset + u64::from(bits.unit);
    for unit in [16, 8, 4, 2].into_iter().filter(|&unit| unit <= declared_size) {
        let start = member.offset & !(unit - 1);
        if allowed.start <= start && end <= start + unit && start + unit <= allowed.end {
            bits.start += 8 * (member.offset - start) as u8;
            (bits.unit, member.offset) = (unit as u8, start);
            return;
        }
    }
}
