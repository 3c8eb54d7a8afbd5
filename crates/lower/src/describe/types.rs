//! Describes the types that variables and functions use, and no others.
//!
//! A C type does not remember the `typedef` names that it was written with. The parser notes the one in each
//! declaration's specifiers, and it is put back here where the declarator's derivations reach its type.

use base::debug::{self, Count, Declared, Encoding, Qualifier, Signature, TypeId, TypeRef};
use base::entity::PrimaryMap;
use base::{Context, Name, Span};
use front::types::{Class, Kind, Length, Qualifiers, TagKind, Type, Types};
use front::unit::{Typedef, Unit};
use rustc_hash::FxHashMap;

use super::slot_at;
use crate::place::Place;

const QUALIFIERS: [(Qualifiers, Qualifier); 4] = [
    (Qualifiers::CONST, Qualifier::Const),
    (Qualifiers::VOLATILE, Qualifier::Volatile),
    (Qualifiers::RESTRICT, Qualifier::Restrict),
    (Qualifiers::ATOMIC, Qualifier::Atomic),
];

#[derive(Default)]
pub struct TypeTable {
    pub described: PrimaryMap<TypeId, debug::Type>,
    /// By the type, and the `typedef` name that it is written with.
    known: FxHashMap<(Type, Name), TypeRef>,
    /// What waits for the end of the unit: records, which may be completed later, and the targets of names.
    unfinished: Vec<(TypeId, Type)>,
}

/// The function whose hidden locals hold the lengths of variable-length arrays.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub function: &'a ir::Function,
    pub locals: &'a [Option<Place>],
}

pub struct View<'a> {
    table: &'a mut TypeTable,
    context: &'a Context<'a>,
    unit: &'a Unit,
    types: &'a Types,
    frame: Option<Frame<'a>>,
}

impl TypeTable {
    pub fn view<'a>(&'a mut self, context: &'a Context, unit: &'a Unit, frame: Option<Frame<'a>>) -> View<'a> {
        View { table: self, context, unit, types: &unit.types, frame }
    }
}

impl View<'_> {
    /// The type of the declarator at `span`.
    pub fn declared_at(&mut self, ty: Type, span: Span) -> TypeRef {
        self.describe(ty, self.unit.written_typedefs.get(&span))
    }

    /// Of the function whose declarator is at `span`.
    pub fn signature(&mut self, function: Type, span: Span) -> Signature {
        self.signature_with(function, self.unit.written_typedefs.get(&span))
    }

    fn signature_with(&mut self, function: Type, written: Option<&Typedef>) -> Signature {
        let (is_prototyped, is_variadic) =
            self.types.signature(function).map(|it| (it.prototyped, it.variadic)).unwrap_or_default();
        Signature { result: self.describe(self.types.inner(function), written), is_prototyped, is_variadic }
    }

    #[inline]
    fn describe(&mut self, ty: Type, written: Option<&Typedef>) -> TypeRef {
        let key = (ty, written.map_or(Name::EMPTY, |typedef| typedef.name));
        self.table.known.get(&key).copied().unwrap_or_else(|| {
            let described = self.describe_anew(ty, written);
            self.table.known.insert(key, described);
            described
        })
    }

    fn add(&mut self, described: debug::Type) -> TypeRef {
        Some(self.table.described.push(described))
    }

    fn add_unfinished(&mut self, described: debug::Type, ty: Type) -> TypeRef {
        self.add(described).inspect(|&id| self.table.unfinished.push((id, ty)))
    }

    #[inline(never)]
    fn describe_anew(&mut self, ty: Type, written: Option<&Typedef>) -> TypeRef {
        let types = self.types;
        let named = written.filter(|it| it.ty.index() == ty.index() && ty.qualifiers().contains(it.ty.qualifiers()));
        let own = match named {
            Some(typedef) => ty.qualifiers() - typedef.ty.qualifiers(),
            None if types.is(ty, Class::ARRAY) => Qualifiers::empty(),
            None => ty.qualifiers(),
        };
        if let Some(&(bit, qualifier)) = QUALIFIERS.iter().find(|row| own.contains(row.0)) {
            let target = self.describe(ty.without(bit), written);
            return self.add(debug::Type::Qualified(qualifier, target));
        }
        let described = match (named, types.kind(ty)) {
            (Some(&Typedef { name, ty, span }), _) if types.is(ty, Class::VARIABLY_MODIFIED) => {
                debug::Type::Typedef(Declared { name, span }, self.describe(ty, None))
            }
            (Some(&Typedef { name, ty, span }), _) => {
                return self.add_unfinished(debug::Type::Typedef(Declared { name, span }, None), ty);
            }
            (_, Kind::Pointer) => debug::Type::Pointer(self.describe(types.inner(ty), written)),
            (_, Kind::Array(length)) => {
                let element = self.describe(types.element(ty), written);
                debug::Type::Array { element, count: self.count(length), is_vector: false }
            }
            (_, Kind::Function(signature)) => {
                let parameters = if signature.prototyped { types.parameters(signature) } else { &[] };
                let parameters = parameters.iter().map(|&parameter| self.describe(parameter, None)).collect();
                debug::Type::Function(self.signature_with(ty, written), parameters)
            }
            _ if written.is_some() || types.main(ty) != ty => return self.describe(types.main(ty), None),
            _ => return self.describe_leaf(ty),
        };
        self.add(described)
    }

    /// A type that no declarator derives.
    fn describe_leaf(&mut self, ty: Type) -> TypeRef {
        let (types, size) = (self.types, self.types.size(ty));
        if let Some(tag) = types.tag(ty) {
            let declared = Declared { name: tag.name.unwrap_or(Name::EMPTY), span: tag.span };
            let described = match tag.kind {
                TagKind::Enum => debug::Type::Enum { declared, size, stored_as: None, values: Vec::new() },
                kind => {
                    debug::Type::Record { declared, is_union: kind == TagKind::Union, size: None, members: Vec::new() }
                }
            };
            return self.add_unfinished(described, ty);
        }
        let is_signed = types.is(ty, Class::SIGNED);
        let encoding = match types.kind(ty) {
            _ if ty == Type::VOID => return None,
            _ if ty == Type::NULLPTR => return self.add(debug::Type::Pointer(None)),
            Kind::Vector => {
                let (element, count) = (self.describe(types.inner(ty), None), Count::Fixed(types.length(ty)?));
                return self.add(debug::Type::Array { element, count, is_vector: true });
            }
            Kind::Complex if types.is(types.inner(ty), Class::FLOAT) => Encoding::Complex,
            Kind::Complex => Encoding::Other,
            _ if ty == Type::BOOL => Encoding::Boolean,
            _ if types.is(ty, Class::FLOAT) => Encoding::Float,
            _ if types.is_character(ty) && is_signed => Encoding::SignedChar,
            _ if types.is_character(ty) => Encoding::UnsignedChar,
            _ if is_signed => Encoding::Signed,
            _ => Encoding::Unsigned,
        };
        // Debuggers know a complex type's parts by this spelling.
        let name = types.display(ty, &self.context.names).to_string().replace("_Complex", "complex");
        self.add(debug::Type::Base { name, size, encoding })
    }

    fn count(&self, length: Length) -> Count {
        let in_slot = |local: front::tree::Local| {
            let Frame { function, locals } = self.frame?;
            let place = locals.get(local.as_u32() as usize).copied()??;
            Some(Count::InSlot(function.symbol, slot_at(function, place.address)?))
        };
        match length {
            Length::Fixed(count) => Count::Fixed(count),
            Length::Variable(local) => local.and_then(in_slot).unwrap_or(Count::Unknown),
            Length::Unknown => Count::Unknown,
        }
    }

    /// Finishes every type. The user's own enumerations are added, since a program may use just their constants.
    pub fn complete(&mut self) {
        let mut values = FxHashMap::<Type, Vec<(Name, i128)>>::default();
        for run in self.unit.enumerators.chunk_by(|first, second| first.owner == second.owner) {
            let owner = run[0].owner;
            if self.types.tag(owner).is_some_and(|tag| !self.context.sources.is_system(tag.span)) {
                self.describe(owner, None);
            }
            let value =
                |ty, value: i64| if self.types.is(ty, Class::SIGNED) { value.into() } else { (value as u64).into() };
            values.entry(owner).or_default().extend(run.iter().map(|it| (it.name, value(it.ty, it.value))));
        }
        while let Some((id, ty)) = self.table.unfinished.pop() {
            let (size, span) = (self.types.size(ty), self.types.tag(ty).map_or(Span::NONE, |tag| tag.span));
            self.table.described[id] = match self.table.described[id] {
                debug::Type::Typedef(declared, _) => {
                    let written = self.unit.written_typedefs.get(&declared.span).filter(|it| it.name != declared.name);
                    debug::Type::Typedef(declared, self.describe(ty, written))
                }
                debug::Type::Enum { declared, .. } => {
                    let stored_as = self.describe(self.types.inner(ty), None);
                    debug::Type::Enum { declared, size, stored_as, values: values.remove(&ty).unwrap_or_default() }
                }
                // The offsets in a record of variable size are not known, so it stays incomplete.
                debug::Type::Record { declared, is_union, .. }
                    if self.types.is(ty, Class::COMPLETE) && !self.types.is(ty, Class::VARIABLE_SIZE) =>
                {
                    let declared = Declared { span, ..declared };
                    debug::Type::Record { declared, is_union, size: Some(size), members: self.members(ty) }
                }
                _ => continue,
            };
        }
    }

    fn members(&mut self, record: Type) -> Vec<debug::Member> {
        let members = self.types.members(record).iter().filter(|member| !member.is_padding());
        let describe = |member: &front::types::Member| debug::Member {
            name: member.name.unwrap_or(Name::EMPTY),
            ty: self.declared_at(member.ty, member.span),
            offset: member.offset,
            bits: member.bits.map(|bits| (bits.start, bits.width)),
        };
        members.map(describe).collect()
    }
}
