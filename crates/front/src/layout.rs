//! Where the members of each structure, union and class lie, as plain data for people to look at.

use std::cmp::Reverse;
use std::ops::Range;

use base::{Context, Name, Span};
use preprocess::Preprocessor;

use crate::class::ClassInfo;
use crate::types::{Class, Member, TagKind, Type};
use crate::unit::Unit;
use crate::{Parsed, Parser};

pub struct Record {
    /// With its keyword.
    pub name: String,
    pub base: Option<String>,
    pub span: Span,
    pub size: u64,
    pub align: u32,
    /// In order of offset. Those of a union overlap.
    pub parts: Vec<Part>,
    /// The members' names in an order that makes it smaller, and the size then.
    pub better_order: Option<(Vec<String>, u64)>,
    /// For a class: by slot, each method's name and the class whose body it runs.
    pub methods: Option<Vec<(String, String)>>,
}

pub struct Part {
    /// In the order of allocation, from the record's start.
    pub bits: Range<u128>,
    pub kind: PartKind,
}

pub enum PartKind {
    Member { name: String, type_name: String, is_bit_field: bool, inherited_from: Option<String> },
    TablePointer,
    Padding,
}

/// Parses a unit, and gives the records that it defines outside system headers.
pub fn records(source: &mut Preprocessor) -> Vec<Record> {
    let mut parser = Parser::new(source);
    while parser.next_function().is_some() {}
    let Parsed { context, unit, .. } = parser.parsed();
    let reader = Reader { context, unit };
    let is_shown = |record: &Record| record.span != Span::NONE && !context.sources.is_system(record.span);
    let mut records: Vec<_> = unit.types.records().filter_map(|ty| reader.record(ty)).filter(is_shown).collect();
    records.sort_by_key(|record| context.sources.call_site(record.span));
    records
}

struct Reader<'a> {
    context: &'a Context<'a>,
    unit: &'a Unit,
}

impl Reader<'_> {
    fn text(&self, name: Name) -> String {
        self.context.names.text(name).into()
    }

    fn member_name(&self, member: &Member) -> String {
        member.name.map_or("(anonymous)".into(), |name| self.text(name))
    }

    fn record(&self, ty: Type) -> Option<Record> {
        let (types, classes) = (&self.unit.types, &self.unit.classes);
        let tag = types.tag(ty).filter(|_| types.is(ty, Class::COMPLETE) && !types.is(ty, Class::VARIABLE_SIZE))?;
        let class = tag.class.map(|class| &classes[class]);
        let keyword = if class.is_some() { "class" } else { tag.kind.keyword() };
        let name = tag.name.or(tag.alias).map_or("(anonymous)".into(), |name| self.text(name));
        let method = |it: &crate::class::Method| (self.text(it.name), self.text(classes[it.ownership.owner].name));
        Some(Record {
            name: format!("{keyword} {name}"),
            base: class.and_then(|class| class.base).map(|base| self.text(classes[base].name)),
            span: tag.span,
            size: types.size(ty),
            align: types.align(ty),
            parts: self.parts(ty, class),
            better_order: (tag.kind == TagKind::Struct).then(|| self.better_order(ty, class)).flatten(),
            methods: class.map(|class| class.methods.iter().map(method).collect()),
        })
    }

    fn parts(&self, record: Type, class: Option<&ClassInfo>) -> Vec<Part> {
        let (types, mut parts, mut end) = (&self.unit.types, Vec::new(), 0);
        let padding = |bits: Range<u128>| (!bits.is_empty()).then_some(Part { bits, kind: PartKind::Padding });
        for (position, member) in types.members(record).iter().enumerate().filter(|(_, member)| !member.is_padding()) {
            let bits = types.bits_of(member);
            parts.extend(padding(end..bits.start));
            end = end.max(bits.end);
            let owner = class.map(|class| &self.unit.classes[class.fields[position].1]);
            let kind = match owner {
                Some(_) if position == 0 => PartKind::TablePointer,
                _ => PartKind::Member {
                    name: self.member_name(member),
                    type_name: types.display(member.ty, &self.context.names).to_string(),
                    is_bit_field: member.bits.is_some(),
                    inherited_from: owner.filter(|owner| owner.record != record).map(|owner| self.text(owner.name)),
                },
            };
            parts.push(Part { bits, kind });
        }
        parts.extend(padding(end..8 * u128::from(types.size(record))));
        parts
    }

    /// Tries the members by falling alignment, and by rising alignment to fill a base's tail. What is inherited and a
    /// flexible array stay where they are. Unnamed bit-fields mean that the layout is deliberate.
    fn better_order(&self, record: Type, class: Option<&ClassInfo>) -> Option<(Vec<String>, u64)> {
        let (types, members) = (&self.unit.types, self.unit.types.members(record));
        let is_own = |class: &ClassInfo, owner| self.unit.classes[owner].record == class.record;
        let first = class.map_or(0, |class| class.fields.iter().take_while(|it| !is_own(class, it.1)).count() + 1);
        let last = members.len() - usize::from(types.tag(record)?.has_flexible_array);
        if members.get(first..last)?.iter().any(Member::is_padding) {
            return None;
        }
        let mut falling = members.to_vec();
        falling[first..last].sort_by_key(|member| Reverse(if member.bits.is_some() { 0 } else { member.align }));
        let (mut rising, mut bits_first) = (falling.clone(), falling.clone());
        rising[first..last].sort_by_key(|member| if member.bits.is_some() { 0 } else { member.align });
        bits_first[first..last].sort_by_key(|member| Reverse(member.align));
        let sized = [falling, bits_first, rising].map(|order| (types.size_in_order(record, &order), order));
        let (size, order) = sized.into_iter().min_by_key(|(size, _)| *size)?;
        (size < types.size(record))
            .then(|| (order[first..].iter().map(|member| self.member_name(member)).collect(), size))
    }
}
