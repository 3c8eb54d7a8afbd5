//! Turns the tree of debugging information entries (DWARF 5, chapters 3 to 5) into functions, variables and types.

use std::ops::Range;

use gimli::constants::*;
use gimli::{AttributeValue, UnitOffset, UnitRef};
use rustc_hash::FxHashMap;

use crate::scopes::{Program, Scope};
use crate::{Count, Encoding, Expression, Function, Lines, Member, Position, Reader, RecordKind, Storage};
use crate::{Type, TypeId, Types, Variable};

type Entry<'a> = gimli::DebuggingInformationEntry<Reader<'a>>;

/// What the children of an entry add to.
#[derive(Clone, Copy)]
enum Parent {
    Unit,
    /// A function, and a scope in it.
    Scope(usize, usize),
    Type(TypeId),
    Nothing,
}

struct UnitReader<'a, 'data> {
    unit: UnitRef<'a, Reader<'data>>,
    lines: &'a Lines,
    lowest_address: u64,
    program: &'a mut Program,
    /// By offset in the section.
    types: &'a mut FxHashMap<usize, TypeId>,
    /// The array whose dimension was read last: a further one makes it an array of arrays.
    dimension: Option<TypeId>,
}

pub(crate) fn read(dwarf: &gimli::Dwarf<Reader>, lines: &Lines, lowest_address: u64) -> Program {
    let mut program =
        Program { types: Types(vec![Type::Void]), functions: Vec::new(), ranges: Vec::new(), globals: Vec::new() };
    let mut types = FxHashMap::default();
    for unit in crate::units(dwarf) {
        UnitReader {
            unit: unit.unit_ref(dwarf),
            lines,
            lowest_address,
            program: &mut program,
            types: &mut types,
            dimension: None,
        }
        .read();
    }
    program.ranges.sort_by_key(|(range, _)| range.start);
    program
}

fn number(entry: &Entry, name: DwAt) -> Option<u64> {
    entry.attr(name)?.udata_value()
}

fn expression(value: AttributeValue<Reader>) -> Option<Expression> {
    value.exprloc_value().map(|expression| Expression(expression.0.slice().into()))
}

fn encoding(entry: &Entry) -> Encoding {
    let Some(AttributeValue::Encoding(encoding)) = entry.attr_value(DW_AT_encoding) else { return Encoding::Unsigned };
    let known = [
        (DW_ATE_boolean, Encoding::Boolean),
        (DW_ATE_signed, Encoding::Signed),
        (DW_ATE_signed_char, Encoding::SignedChar),
        (DW_ATE_unsigned_char, Encoding::UnsignedChar),
        (DW_ATE_float, Encoding::Float),
        (DW_ATE_complex_float, Encoding::Complex),
    ];
    known.into_iter().find(|&(code, _)| code == encoding).map_or(Encoding::Unsigned, |(_, encoding)| encoding)
}

fn count(subrange: &Entry) -> Count {
    let bound = |name, extra: u64| {
        let computed = || Some(Count::Computed(expression(subrange.attr_value(name)?)?, extra));
        number(subrange, name).map(|bound| Count::Fixed(bound.wrapping_add(extra))).or_else(computed)
    };
    bound(DW_AT_count, 0).or_else(|| bound(DW_AT_upper_bound, 1)).unwrap_or(Count::Unknown)
}

#[expect(non_upper_case_globals, reason = "gimli spells constants as the standard does")]
impl<'data> UnitReader<'_, 'data> {
    fn read(&mut self) {
        let unit = self.unit;
        let mut entries = unit.entries();
        let mut parents = Vec::new();
        while let Ok(Some(entry)) = entries.next_dfs() {
            parents.truncate(entry.depth().max(0) as usize);
            let parent = parents.last().map_or(Some(Parent::Unit), |&parent| self.entry(entry, parent));
            parents.push(parent.unwrap_or(Parent::Nothing));
        }
    }

    fn entry(&mut self, entry: &Entry<'data>, parent: Parent) -> Option<Parent> {
        match (entry.tag(), parent) {
            (DW_TAG_subprogram, _) => return self.function(entry),
            (DW_TAG_lexical_block | DW_TAG_inlined_subroutine, Parent::Scope(function, _)) => {
                let call = self.position(entry, [DW_AT_call_file, DW_AT_call_line, DW_AT_call_column]);
                let is_inlined = entry.tag() == DW_TAG_inlined_subroutine;
                let inlined = is_inlined.then(|| (self.name(entry).unwrap_or_default(), call));
                let scope = Scope { ranges: self.ranges(entry), variables: Vec::new(), inlined };
                let scopes = &mut self.program.functions[function].scopes;
                scopes.push(scope);
                return Some(Parent::Scope(function, scopes.len() - 1));
            }
            (DW_TAG_variable | DW_TAG_formal_parameter, Parent::Scope(function, scope)) => {
                let variable = self.variable(entry, true)?;
                self.program.functions[function].scopes[scope].variables.push(variable);
            }
            (DW_TAG_variable, Parent::Unit) => {
                let variable = self.variable(entry, false)?;
                self.program.globals.push(variable);
            }
            _ => match (self.describe_type(entry), parent) {
                (Some(ty), _) => {
                    let id = self.type_at(entry.offset());
                    self.program.types.0[id.0 as usize] = ty;
                    self.dimension = None;
                    return Some(Parent::Type(id));
                }
                (None, Parent::Type(id)) => self.add_to_type(entry, id),
                (None, _) => {}
            },
        }
        None
    }

    /// An attribute of the entry, or of the declaration or the abstract instance that it completes.
    fn attribute(&self, entry: &Entry<'data>, name: DwAt) -> Option<AttributeValue<Reader<'data>>> {
        let origin = |entry: &Entry<'data>| match entry
            .attr_value(DW_AT_abstract_origin)
            .or_else(|| entry.attr_value(DW_AT_specification))?
        {
            AttributeValue::UnitRef(offset) => self.unit.entry(offset).ok(),
            _ => None,
        };
        let inherited = || std::iter::successors(origin(entry), origin).take(4).find_map(|it| it.attr_value(name));
        entry.attr_value(name).or_else(inherited)
    }

    fn name(&self, entry: &Entry<'data>) -> Option<String> {
        Some(self.unit.attr_string(self.attribute(entry, DW_AT_name)?).ok()?.to_string_lossy().into_owned())
    }

    fn position(&self, entry: &Entry<'data>, [file, line, column]: [DwAt; 3]) -> Option<Position> {
        let AttributeValue::FileIndex(number) = self.attribute(entry, file)? else { return None };
        let file = self.lines.file(self.unit.line_program.as_ref()?.header().offset().0, number)?;
        let number = |name| Some(self.attribute(entry, name)?.udata_value()? as u32);
        Some(Position { file, line: number(line)?, column: number(column).unwrap_or(0) })
    }

    fn declared(&self, entry: &Entry<'data>) -> Option<Position> {
        self.position(entry, [DW_AT_decl_file, DW_AT_decl_line, DW_AT_decl_column])
    }

    fn ranges(&self, entry: &Entry<'data>) -> Vec<Range<u64>> {
        let Ok(mut ranges) = self.unit.die_ranges(entry) else { return Vec::new() };
        std::iter::from_fn(|| ranges.next().ok()?).map(|range| range.begin..range.end).collect()
    }

    fn unit_offset(&self) -> usize {
        self.unit.header.offset().0
    }

    fn function(&mut self, entry: &Entry<'data>) -> Option<Parent> {
        let ranges = self.ranges(entry);
        let (index, first) =
            (self.program.functions.len(), ranges.first().filter(|first| first.start >= self.lowest_address)?.clone());
        let function = Function {
            name: self.name(entry)?,
            entry: first.start,
            end: first.end,
            result: self.type_of(entry),
            declared: self.declared(entry),
            frame_base: entry.attr_value(DW_AT_frame_base).and_then(expression),
            scopes: vec![Scope { ranges: ranges.clone(), ..Scope::default() }],
            unit: self.unit_offset(),
        };
        self.program.functions.push(function);
        self.program.ranges.extend(ranges.into_iter().map(|range| (range, index)));
        Some(Parent::Scope(index, 0))
    }

    fn locations(&self, value: AttributeValue<Reader<'data>>) -> Vec<(Range<u64>, Expression)> {
        let Ok(Some(mut list)) = self.unit.attr_locations(value) else {
            return expression(value).map(|everywhere| (0..u64::MAX, everywhere)).into_iter().collect();
        };
        let entries = std::iter::from_fn(|| list.next().ok()?);
        entries.map(|entry| (entry.range.begin..entry.range.end, Expression(entry.data.0.slice().into()))).collect()
    }

    fn variable(&mut self, entry: &Entry<'data>, is_local: bool) -> Option<Variable> {
        if entry.has_attr(DW_AT_declaration) {
            return None;
        }
        let locations = entry.attr_value(DW_AT_location).map(|value| self.locations(value)).unwrap_or_default();
        let is_static = locations.first().is_some_and(|(_, Expression(bytes))| match **bytes {
            [first, .., last] if first == DW_OP_const4u.0 || first == DW_OP_const8u.0 => {
                last == DW_OP_form_tls_address.0
            }
            [first, ..] => first == DW_OP_addr.0,
            [] => false,
        });
        let storage = match (is_local, is_static) {
            _ if entry.tag() == DW_TAG_formal_parameter => Storage::Parameter,
            (true, false) => Storage::Local,
            (true, true) => Storage::StaticLocal,
            (false, _) if self.attribute(entry, DW_AT_external).is_some() => Storage::Global,
            (false, _) => Storage::Static,
        };
        let (name, ty, declared) = (self.name(entry)?, self.type_of(entry), self.declared(entry));
        Some(Variable { name, ty, storage, declared, locations, unit: self.unit_offset() })
    }

    /// A type gets its number when it is first mentioned, which may be before its entry is read.
    fn type_at(&mut self, offset: UnitOffset) -> TypeId {
        let offset = self.unit_offset().wrapping_add(offset.0);
        let types = &mut self.program.types.0;
        *self.types.entry(offset).or_insert_with(|| {
            types.push(Type::Void);
            TypeId(types.len() as u32 - 1)
        })
    }

    fn type_of(&mut self, entry: &Entry<'data>) -> TypeId {
        match self.attribute(entry, DW_AT_type) {
            Some(AttributeValue::UnitRef(offset)) => self.type_at(offset),
            _ => TypeId::VOID,
        }
    }

    /// The type that an entry stands for, without what its children add.
    fn describe_type(&mut self, entry: &Entry<'data>) -> Option<Type> {
        let (target, size) = (self.type_of(entry), number(entry, DW_AT_byte_size));
        let record = |kind| Type::Record { kind, name: self.name(entry), size, members: Vec::new() };
        let qualified = |qualifier| Type::Qualified { qualifier, target };
        Some(match entry.tag() {
            DW_TAG_base_type => Type::Base { name: self.name(entry)?, size: size?, encoding: encoding(entry) },
            DW_TAG_pointer_type | DW_TAG_reference_type => Type::Pointer(target),
            DW_TAG_array_type => Type::Array { element: target, count: Count::Unknown },
            DW_TAG_structure_type => record(RecordKind::Struct),
            DW_TAG_union_type => record(RecordKind::Union),
            DW_TAG_class_type => record(RecordKind::Class),
            DW_TAG_enumeration_type => Type::Enum { name: self.name(entry), size: size?, values: Vec::new() },
            DW_TAG_typedef => Type::Typedef { name: self.name(entry)?, target },
            DW_TAG_const_type => qualified("const"),
            DW_TAG_volatile_type => qualified("volatile"),
            DW_TAG_restrict_type => qualified("restrict"),
            DW_TAG_atomic_type => qualified("_Atomic"),
            DW_TAG_subroutine_type => {
                let is_prototyped = entry.has_attr(DW_AT_prototyped);
                Type::Function { result: target, parameters: Vec::new(), is_prototyped, is_variadic: false }
            }
            _ => return None,
        })
    }

    fn add_to_type(&mut self, entry: &Entry<'data>, id: TypeId) {
        let (name, ty) = (self.name(entry), self.type_of(entry));
        match (entry.tag(), &mut self.program.types.0[id.0 as usize]) {
            (DW_TAG_member | DW_TAG_inheritance, Type::Record { members, .. }) => {
                let whole = || number(entry, DW_AT_data_member_location).unwrap_or(0).wrapping_mul(8);
                let bit_offset = number(entry, DW_AT_data_bit_offset).unwrap_or_else(whole);
                members.push(Member { name, ty, bit_offset, bit_size: number(entry, DW_AT_bit_size) });
            }
            (DW_TAG_enumerator, Type::Enum { values, .. }) => {
                let value = entry.attr(DW_AT_const_value);
                let value = value.and_then(|it| it.udata_value().map(i128::from).or(it.sdata_value().map(i128::from)));
                values.extend(name.zip(value));
            }
            (DW_TAG_formal_parameter, Type::Function { parameters, .. }) => parameters.push(ty),
            (DW_TAG_unspecified_parameters, Type::Function { is_variadic, .. }) => *is_variadic = true,
            (DW_TAG_subrange_type, Type::Array { .. }) => self.add_dimension(id, count(entry)),
            _ => {}
        }
    }

    fn add_dimension(&mut self, array: TypeId, length: Count) {
        let types = &mut self.program.types.0;
        let inner = TypeId(types.len() as u32);
        let Type::Array { element, count } = &mut types[self.dimension.unwrap_or(array).0 as usize] else { return };
        if self.dimension.is_none() {
            *count = length;
            self.dimension = Some(array);
        } else {
            let element = std::mem::replace(element, inner);
            types.push(Type::Array { element, count: length });
            self.dimension = Some(inner);
        }
    }
}
