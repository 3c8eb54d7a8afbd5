//! C's types (C17 6.2.5), as 32-bit handles into one table.
//!
//! A handle carries its own qualifiers, so `const T` costs no entry. Only pointer types are shared; ask
//! [`Types::compatible`] rather than comparing handles. An array's handle carries the qualifiers of its elements.

mod compatible;
mod display;
mod record;

use std::cell::Cell;

use base::layout::{FloatFormat, Scalar, VaList};
use base::{DataLayout, Name, Span};
use bitflags::bitflags;
use rustc_hash::FxHashMap;

pub use display::TypeName;
pub use record::{BitField, Member, MemberId, Tag, TagId, TagKind};
pub(crate) use record::{Field, Packing};

use crate::list::{List, Pool};
use crate::tree::Local;

/// The largest size of an object, in bytes, on a 64-bit target.
const MAX_OBJECT_SIZE: u64 = i64::MAX as u64;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Qualifiers: u8 {
        const CONST = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
        const ATOMIC = 8;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type(u32);

macro_rules! basic_types {
    ($($constant:ident $spelling:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "only numbers the constants")]
        enum Position { $($constant),* }
        impl Type { $(pub const $constant: Type = Type::at(Position::$constant as usize);)* }
        const BASIC_SPELLINGS: &[&str] = &[$($spelling),*];
    };
}

// From `SCHAR` on, each signed integer type is followed by its unsigned partner, in order of rank.
basic_types! {
    VOID "void" BOOL "_Bool" CHAR "char" SCHAR "signed char" UCHAR "unsigned char"
    SHORT "short" USHORT "unsigned short" INT "int" UINT "unsigned int" LONG "long" ULONG "unsigned long"
    LLONG "long long" ULLONG "unsigned long long" INT128 "__int128" UINT128 "unsigned __int128"
    FLOAT "float" FLOAT32 "_Float32" FLOAT32X "_Float32x" DOUBLE "double" FLOAT64 "_Float64"
    FLOAT64X "_Float64x" LDOUBLE "long double" FLOAT128 "_Float128" NULLPTR "nullptr_t"
}

impl Type {
    const fn at(index: usize) -> Type {
        Type((index as u32) << 4)
    }

    /// A dense number for side tables, the same for every qualified version of the type.
    pub fn index(self) -> usize {
        (self.0 >> 4) as usize
    }

    pub fn qualifiers(self) -> Qualifiers {
        Qualifiers::from_bits_retain(self.0 as u8 & 15)
    }

    pub fn with(self, qualifiers: Qualifiers) -> Type {
        Type(self.0 | u32::from(qualifiers.bits()))
    }

    pub fn without(self, qualifiers: Qualifiers) -> Type {
        Type(self.0 & !u32::from(qualifiers.bits()))
    }

    pub fn unqualified(self) -> Type {
        Type(self.0 & !15)
    }

    pub fn is_const(self) -> bool {
        self.qualifiers().contains(Qualifiers::CONST)
    }

    pub fn is_volatile(self) -> bool {
        self.qualifiers().contains(Qualifiers::VOLATILE)
    }

    pub fn is_atomic(self) -> bool {
        self.qualifiers().contains(Qualifiers::ATOMIC)
    }
}

bitflags! {
    /// The questions that checks ask most, answered by one load.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Class: u16 {
        const VOID = 1;
        const INTEGER = 1 << 1;
        const FLOAT = 1 << 2;
        const COMPLEX = 1 << 3;
        /// Also `nullptr_t`.
        const POINTER = 1 << 4;
        const RECORD = 1 << 5;
        const ARRAY = 1 << 6;
        const FUNCTION = 1 << 7;
        const VECTOR = 1 << 8;
        const SIGNED = 1 << 9;
        const BOOL = 1 << 10;
        const COMPLETE = 1 << 11;
        const VARIABLE_SIZE = 1 << 12;
        const VARIABLY_MODIFIED = 1 << 13;
        const MAY_ALIAS = 1 << 14;
        /// An integer whose width need not fill its bytes.
        const BIT_PRECISE = 1 << 15;

        const REAL = Self::INTEGER.bits() | Self::FLOAT.bits();
        const ARITHMETIC = Self::REAL.bits() | Self::COMPLEX.bits();
        const SCALAR = Self::ARITHMETIC.bits() | Self::POINTER.bits();
        const AGGREGATE = Self::RECORD.bits() | Self::ARRAY.bits();
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Fixed(u64),
    Unknown,
    /// The hidden local that holds the length; none for `[*]`.
    Variable(Option<Local>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    /// Unqualified and adjusted. Without a prototype, those of an old-style definition, promoted.
    pub parameters: List<Type>,
    pub variadic: bool,
    pub prototyped: bool,
    /// Made by an old-style definition, so that the parameters are known although there is no prototype.
    pub old_style_definition: bool,
}

/// What a type is made of, apart from its [inner type](Types::inner).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Basic,
    BitInt,
    Enum(TagId),
    Record(TagId),
    Complex,
    Vector,
    Pointer,
    Array(Length),
    Function(Signature),
}

#[derive(Clone, Copy)]
struct Entry {
    kind: Kind,
    size: u64,
    inner: Type,
    /// The type itself, or the one that it is an attributed variant of.
    main: Type,
    /// The pointers to this type and to its `const` version; `VOID` until made.
    pointers: [Type; 2],
    class: Class,
    align_log2: u8,
    /// The number of value and sign bits of an integer.
    width: u8,
    /// How many types are nested in it.
    depth: u16,
    /// How many function types it mentions when it is spelled out in full.
    functions: u16,
}

pub struct Types {
    pub layout: DataLayout,
    entries: Vec<Entry>,
    parameters: Pool<Type>,
    tags: Vec<Tag>,
    members: Vec<Member>,
    /// The member last found for each hash of a record and a name: a guess that saves a search.
    recent_members: Box<[Cell<u32>; 2048]>,
    /// The positions of the named members of records too large to search, by the first member and the name.
    member_index: FxHashMap<(u32, Name), u32>,
    /// Variants made of a tagged type that was not complete yet.
    early_variants: Vec<Type>,
    /// As in C23, records that are declared alike are compatible.
    pub(crate) matches_by_contents: bool,
    pub size_t: Type,
    pub ptrdiff_t: Type,
    pub wchar_t: Type,
}

impl Types {
    pub fn new(layout: DataLayout) -> Types {
        let ptrdiff_t = if layout.pointer.size == layout.int.size { Type::INT } else { Type::LONG };
        let mut types = Types {
            layout,
            entries: Vec::with_capacity(2048),
            parameters: Pool::default(),
            tags: Vec::new(),
            members: Vec::new(),
            recent_members: Box::new([const { Cell::new(0) }; _]),
            member_index: FxHashMap::default(),
            early_variants: Vec::new(),
            matches_by_contents: false,
            size_t: Type::at(ptrdiff_t.index() + 1),
            ptrdiff_t,
            wchar_t: if layout.wchar_is_signed { Type::INT } else { Type::UINT },
        };
        types.add_basic_types();
        types
    }

    fn add_basic_types(&mut self) {
        let layout = self.layout;
        let (byte, single, quad) = (Scalar::natural(1), Scalar::natural(4), Scalar::natural(16));
        let (unsigned, signed) = (Class::INTEGER, Class::INTEGER | Class::SIGNED);
        self.add(Kind::Basic, Type::VOID, Class::VOID, 1, 1);
        self.add_scalar(Kind::Basic, Type::VOID, unsigned | Class::BOOL, byte);
        self.entries[Type::BOOL.index()].width = 1;
        self.add_scalar(Kind::Basic, Type::VOID, if layout.char_is_signed { signed } else { unsigned }, byte);
        for scalar in [byte, layout.short, layout.int, layout.long, layout.long_long, layout.int128.unwrap_or(quad)] {
            self.add_scalar(Kind::Basic, Type::VOID, signed, scalar);
            self.add_scalar(Kind::Basic, Type::VOID, unsigned, scalar);
        }
        let (double, extended) = (layout.double, layout.long_double);
        for scalar in [single, single, double, double, double, extended, extended, quad] {
            self.add_scalar(Kind::Basic, Type::VOID, Class::FLOAT, scalar);
        }
        self.add_scalar(Kind::Basic, Type::VOID, Class::POINTER, layout.pointer);
    }

    fn add(&mut self, kind: Kind, inner: Type, class: Class, size: u64, align: u32) -> Type {
        let main = Type::at(self.entries.len());
        let (align_log2, width) = (align.trailing_zeros() as u8, (size as u8).wrapping_mul(8));
        let (depth, functions) =
            self.entries.get(inner.index()).map_or((0, 0), |inner| (inner.depth.saturating_add(1), inner.functions));
        self.entries.push(Entry {
            kind,
            size,
            inner,
            main,
            pointers: [Type::VOID; 2],
            class,
            align_log2,
            width,
            depth,
            functions,
        });
        main
    }

    fn add_scalar(&mut self, kind: Kind, inner: Type, class: Class, scalar: Scalar) -> Type {
        self.add(kind, inner, class | Class::COMPLETE, scalar.size.into(), scalar.align.into())
    }

    #[inline]
    fn entry(&self, ty: Type) -> &Entry {
        &self.entries[ty.index()]
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> Kind {
        self.entry(ty).kind
    }

    #[inline]
    pub fn class(&self, ty: Type) -> Class {
        self.entry(ty).class
    }

    /// The class, and the size if the type is a scalar.
    #[inline]
    pub(crate) fn summary(&self, ty: Type) -> (Class, u8) {
        let entry = self.entry(ty);
        (entry.class, entry.size as u8)
    }

    /// Whether the type is in any of the given classes.
    #[inline]
    pub fn is(&self, ty: Type, classes: Class) -> bool {
        self.entry(ty).class.intersects(classes)
    }

    /// The size in bytes of a complete type of fixed size. As in GNU C, `void` and functions have size 1.
    #[inline]
    pub fn size(&self, ty: Type) -> u64 {
        self.entry(ty).size
    }

    #[inline]
    pub fn align(&self, ty: Type) -> u32 {
        let entry = self.entry(ty);
        let natural = 1 << entry.align_log2;
        let lock_free = ty.is_atomic() && entry.size.is_power_of_two() && !entry.class.contains(Class::ARRAY);
        if lock_free && entry.size <= 16 { u32::max(natural, entry.size as u32) } else { natural }
    }

    /// What GNU C's `__alignof__` gives: a number of 8 bytes prefers to be aligned to 8, even where the ABI asks less.
    pub fn preferred_align(&self, ty: Type) -> u32 {
        let element = self.innermost(ty);
        let is_plain = self.main(element) == element.unqualified();
        let number = self.real_part(element);
        if is_plain && self.is(number, Class::REAL) && self.size(number) == 8 {
            self.align(ty).max(8)
        } else {
            self.align(ty)
        }
    }

    /// The number of value and sign bits of an integer or pointer type.
    #[inline]
    pub fn width(&self, ty: Type) -> u32 {
        self.entry(ty).width.into()
    }

    #[inline]
    pub(crate) fn depth(&self, ty: Type) -> u32 {
        self.entry(ty).depth.into()
    }

    /// Whether comparing the type with another might never end, as each `typedef` can double it.
    #[inline]
    pub(crate) fn is_vast(&self, ty: Type) -> bool {
        self.entry(ty).functions == u16::MAX
    }

    fn deepen(&mut self, ty: Type, deepest_part: Option<u32>) {
        let depth = &mut self.entries[ty.index()].depth;
        *depth = (*depth).max((deepest_part.unwrap_or(0) as u16).saturating_add(1));
    }

    /// The type without qualifiers and attributes.
    #[inline]
    pub fn main(&self, ty: Type) -> Type {
        self.entry(ty).main
    }

    /// What a pointer points to, a function returns, an enumeration is stored as, or the parts of a complex
    /// number or vector are. For arrays see [`Types::element`].
    #[inline]
    pub fn inner(&self, ty: Type) -> Type {
        self.entry(ty).inner
    }

    /// The qualified type of the elements of an array or vector.
    #[inline]
    pub fn element(&self, array: Type) -> Type {
        self.entry(array).inner.with(array.qualifiers())
    }

    /// The innermost element type of an array of arrays, or the type itself.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while self.is(ty, Class::ARRAY) {
            ty = self.element(ty);
        }
        ty
    }

    /// The number of elements of a vector or of an array of fixed length.
    pub fn length(&self, ty: Type) -> Option<u64> {
        match self.kind(ty) {
            Kind::Array(Length::Fixed(length)) => Some(length),
            Kind::Vector => Some(self.size(ty) / self.size(self.inner(ty))),
            _ => None,
        }
    }

    pub fn signature(&self, ty: Type) -> Option<Signature> {
        match self.kind(ty) {
            Kind::Function(signature) => Some(signature),
            _ => None,
        }
    }

    pub fn parameters(&self, signature: Signature) -> &[Type] {
        &self.parameters[signature.parameters]
    }

    pub fn float_format(&self, ty: Type) -> FloatFormat {
        match self.main(ty) {
            Type::FLOAT | Type::FLOAT32 => FloatFormat::Single,
            Type::LDOUBLE | Type::FLOAT64X => self.layout.long_double_format,
            Type::FLOAT128 => FloatFormat::Quad,
            _ => FloatFormat::Double,
        }
    }

    pub fn max_object_size(&self) -> u64 {
        MAX_OBJECT_SIZE >> (64 - 8 * u32::from(self.layout.pointer.size))
    }

    /// The integer type that an enumeration is stored as, or the type itself, without qualifiers and attributes.
    #[inline]
    pub fn underlying(&self, ty: Type) -> Type {
        let entry = self.entry(ty);
        if matches!(entry.kind, Kind::Enum(_)) { entry.inner } else { entry.main }
    }

    /// The type of a complex number's parts, or the type itself.
    pub fn real_part(&self, ty: Type) -> Type {
        if self.is(ty, Class::COMPLEX) { self.inner(ty) } else { ty }
    }

    pub fn is_character(&self, ty: Type) -> bool {
        matches!(self.main(ty), Type::CHAR | Type::SCHAR | Type::UCHAR)
    }

    /// The standard integer type of least rank with this size.
    pub fn integer_of_size(&self, size: u64, signed: bool) -> Option<Type> {
        let candidates = [Type::SCHAR, Type::SHORT, Type::INT, Type::LONG, Type::LLONG, Type::INT128];
        let found = candidates.into_iter().find(|&ty| self.size(ty) == size)?;
        (found != Type::INT128 || self.layout.int128.is_some()).then(|| Type::at(found.index() + usize::from(!signed)))
    }

    pub(crate) fn unsigned_partner(&mut self, ty: Type) -> Type {
        let ty = self.underlying(ty);
        match ty {
            Type::CHAR => Type::UCHAR,
            _ if !self.is(ty, Class::SIGNED) => ty,
            _ if self.is(ty, Class::BIT_PRECISE) => self.bit_int(self.width(ty), false),
            _ => Type::at(ty.index() + 1),
        }
    }

    #[inline]
    pub(crate) fn pointer_to(&mut self, target: Type) -> Type {
        match self.entry(target).pointers.get(usize::from(target.qualifiers().bits())) {
            Some(&pointer) if pointer != Type::VOID => pointer,
            _ => self.new_pointer(target),
        }
    }

    #[inline(never)]
    fn new_pointer(&mut self, target: Type) -> Type {
        let class = Class::POINTER | (self.class(target) & Class::VARIABLY_MODIFIED);
        let pointer = self.add_scalar(Kind::Pointer, target, class, self.layout.pointer);
        if let Some(cached) = self.entries[target.index()].pointers.get_mut(usize::from(target.qualifiers().bits())) {
            *cached = pointer;
        }
        pointer
    }

    /// The caller has checked that the size is not too large.
    pub(crate) fn array_of(&mut self, element: Type, length: Length) -> Type {
        let variable = Class::VARIABLE_SIZE | Class::VARIABLY_MODIFIED;
        let (class, count) = match length {
            Length::Fixed(count) => (Class::COMPLETE, count),
            Length::Unknown => (Class::empty(), 0),
            Length::Variable(_) => (Class::COMPLETE | variable, 0),
        };
        let class = Class::ARRAY | class | (self.class(element) & variable);
        let (size, align) = (self.size(element).saturating_mul(count), self.align(element));
        self.add(Kind::Array(length), element.unqualified(), class, size, align).with(element.qualifiers())
    }

    pub(crate) fn add_parameters(&mut self, parameters: &[Type]) -> List<Type> {
        self.parameters.add(parameters)
    }

    pub(crate) fn function(&mut self, result: Type, signature: Signature) -> Type {
        let class = Class::FUNCTION | (self.class(result) & Class::VARIABLY_MODIFIED);
        let function = self.add(Kind::Function(signature), result, class, 1, 1);
        self.deepen(function, self.parameters(signature).iter().map(|&parameter| self.depth(parameter)).max());
        let parts = self.parameters(signature).iter().chain([&result]);
        self.entries[function.index()].functions =
            parts.map(|&ty| self.entry(ty).functions).fold(1, u16::saturating_add);
        function
    }

    pub(crate) fn prototype(&mut self, result: Type, parameters: &[Type], variadic: bool) -> Type {
        let parameters = self.add_parameters(parameters);
        self.function(result, Signature { parameters, variadic, prototyped: true, old_style_definition: false })
    }

    pub(crate) fn complex_of(&mut self, part: Type) -> Type {
        let part = self.main(part);
        self.add(Kind::Complex, part, Class::COMPLEX | Class::COMPLETE, 2 * self.size(part), self.align(part))
    }

    pub(crate) fn vector_of(&mut self, element: Type, size: u64) -> Type {
        let align = size.min(self.layout.max_align.into()) as u32;
        self.add(Kind::Vector, self.underlying(element), Class::VECTOR | Class::COMPLETE, size, align)
    }

    /// `_BitInt(width)`, for a width of at most 128.
    pub(crate) fn bit_int(&mut self, width: u32, signed: bool) -> Type {
        let size = u64::from(width.div_ceil(8).next_power_of_two());
        let align = size.min(self.layout.long_long.align.into()) as u32;
        let sign = if signed { Class::SIGNED } else { Class::empty() };
        let ty = self.add(
            Kind::BitInt,
            Type::VOID,
            Class::INTEGER | Class::BIT_PRECISE | Class::COMPLETE | sign,
            size,
            align,
        );
        self.entries[ty.index()].width = width as u8;
        ty
    }

    /// The same type with another alignment, or exempt from the aliasing rules.
    pub(crate) fn variant(&mut self, ty: Type, align: Option<u32>, may_alias: bool) -> Type {
        let mut entry = Entry { pointers: [Type::VOID; 2], ..*self.entry(ty) };
        entry.align_log2 = align.map_or(entry.align_log2, |align| align.trailing_zeros() as u8);
        if may_alias {
            entry.class |= Class::MAY_ALIAS;
        }
        let variant = Type::at(self.entries.len());
        self.entries.push(entry);
        if !entry.class.contains(Class::COMPLETE) {
            self.early_variants.push(variant);
        }
        variant.with(ty.qualifiers())
    }

    /// Builds the type of `va_list`.
    pub(crate) fn va_list(&mut self, mut name: impl FnMut(&str) -> Name) -> Type {
        let pointer = self.pointer_to(Type::VOID);
        if self.layout.va_list == VaList::Pointer {
            return self.pointer_to(Type::CHAR);
        }
        let record = self.new_tag(TagKind::Struct, Some(name("__va_list_tag")), Span::NONE);
        let members = [
            ("gp_offset", Type::UINT),
            ("fp_offset", Type::UINT),
            ("overflow_arg_area", pointer),
            ("reg_save_area", pointer),
        ];
        let fields = members.map(|(text, ty)| Field::plain(name(text), ty));
        self.complete_record(record, &fields, Packing::default());
        self.array_of(record, Length::Fixed(1))
    }
}
