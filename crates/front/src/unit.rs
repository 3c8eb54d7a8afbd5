//! What outlives a function: types, functions and objects with static storage, and string literals.

use base::entity::PrimaryMap;
use base::symbol::Visibility;
use base::{DataLayout, Name, Span, define_id};
use bitflags::bitflags;
use rustc_hash::FxHashMap;

use crate::class::{ClassId, ClassInfo};
use crate::image::Image;
use crate::types::{Type, Types};

define_id!(Entity, "entity");
define_id!(StringId, "string");

bitflags! {
    /// What the declarations of an entity have said so far, attributes without arguments included.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u64 {
        /// `static` at file scope.
        const INTERNAL = 1;
        /// A `static` local, a compound literal or a label.
        const NO_LINKAGE = 1 << 1;
        const DEFINED = 1 << 2;
        /// Defined without an initialiser (C17 6.9.2).
        const TENTATIVE = 1 << 3;
        const REFERENCED = 1 << 4;
        const THREAD_LOCAL = 1 << 5;
        const CONSTEXPR = 1 << 6;
        const INLINE = 1 << 7;
        /// This unit provides the external definition of a function that has a body (C17 6.7.4p7).
        const EXPORTS_BODY = 1 << 8;
        /// Declared by a call, or known as part of the standard library.
        const IMPLICIT = 1 << 9;
        const LABEL = 1 << 10;
        /// The body uses `__builtin_va_arg_pack`.
        const FORWARDS_ARGUMENTS = 1 << 11;

        const ALWAYS_INLINE = 1 << 12;
        const COLD = 1 << 13;
        const COMMON = 1 << 14;
        const CONST = 1 << 15;
        const DEPRECATED = 1 << 16;
        const FALL_THROUGH = 1 << 17;
        const GNU_INLINE = 1 << 18;
        const MALLOC = 1 << 19;
        const MAY_ALIAS = 1 << 20;
        const MAYBE_UNUSED = 1 << 21;
        const NO_COMMON = 1 << 22;
        const NO_INLINE = 1 << 23;
        const NO_RETURN = 1 << 24;
        const PACKED = 1 << 25;
        const PURE = 1 << 26;
        const RETURNS_TWICE = 1 << 27;
        const TRANSPARENT_UNION = 1 << 28;
        /// The `used` attribute.
        const KEEP = 1 << 29;
        const USE_RESULT = 1 << 30;
        const WEAK = 1 << 31;
        const NO_STACK_PROTECTOR = 1 << 32;
    }
}

/// A function, an object with static or thread storage, or a label whose address is taken.
#[derive(Clone, Copy, Debug)]
pub struct EntityInfo {
    /// Empty for a compound literal.
    pub name: Name,
    /// Its name in assembly: `name`, unless an `asm` label says otherwise.
    pub link_name: Name,
    pub ty: Type,
    /// Its definition, or else its first declaration.
    pub span: Span,
    pub traits: Traits,
    /// An index into `Unit::details`; 0 for the defaults.
    pub(crate) details: u32,
}

impl EntityInfo {
    #[inline]
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AliasKind {
    Alias,
    /// The target is a resolver that returns the function.
    Indirect,
    /// A local name for a weak reference to the target.
    WeakReference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormatStyle {
    Printf,
    Scanf,
}

/// The `format` attribute. Positions count from 1; `first` is 0 for a function that takes a `va_list`.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub style: FormatStyle,
    pub string: u16,
    pub first: u16,
}

/// The rules that a function's `optimize` attribute lifts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Relaxed {
    /// Objects may be accessed through any type.
    pub aliasing: bool,
    /// Signed arithmetic wraps around.
    pub overflow: bool,
}

/// What few entities have.
#[derive(Clone, Debug, Default)]
pub struct Details {
    /// The alignment asked for, or 0.
    pub align: u32,
    pub section: Option<Name>,
    pub visibility: Option<Visibility>,
    pub alias: Option<(AliasKind, Name)>,
    /// With its priority, if it has one.
    pub constructor: Option<Option<u16>>,
    pub destructor: Option<Option<u16>>,
    pub format: Option<Format>,
    pub relaxed: Relaxed,
    /// The text of a `deprecated` attribute.
    pub deprecation: Option<Name>,
    /// The text of an `error` attribute: a call that is not optimised away is an error.
    pub call_error: Option<Name>,
    /// The initial value of an object.
    pub image: Option<Image>,
}

#[derive(Clone, Copy)]
pub struct Enumerator {
    pub name: Name,
    /// Extended as `ty` says.
    pub value: i64,
    pub ty: Type,
    /// The enumeration that declares it.
    pub owner: Type,
}

#[derive(Clone, Copy)]
pub struct Typedef {
    pub name: Name,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Copy)]
struct StringInfo {
    start: usize,
    end: usize,
    element_size: u8,
}

pub struct Unit {
    pub types: Types,
    pub entities: PrimaryMap<Entity, EntityInfo>,
    details: Vec<Details>,
    /// The objects that this unit defines, in order.
    pub objects: Vec<Entity>,
    /// The entities that are other names for something, in order.
    pub aliases: Vec<Entity>,
    /// The text of each file-scope `asm`.
    pub assembly: Vec<(Span, String)>,
    pub classes: PrimaryMap<ClassId, ClassInfo>,
    pub enumerators: Vec<Enumerator>,
    /// Only for debug data: the name in each declaration's specifiers, by the span of each declarator.
    pub written_typedefs: FxHashMap<Span, Typedef>,
    strings: PrimaryMap<StringId, StringInfo>,
    string_bytes: Vec<u8>,
}

impl Unit {
    pub(crate) fn new(layout: DataLayout) -> Unit {
        Unit {
            types: Types::new(layout),
            entities: PrimaryMap::with_capacity(1024),
            details: vec![Details::default()],
            objects: Vec::new(),
            aliases: Vec::new(),
            assembly: Vec::new(),
            classes: PrimaryMap::new(),
            enumerators: Vec::new(),
            written_typedefs: FxHashMap::default(),
            strings: PrimaryMap::new(),
            string_bytes: Vec::new(),
        }
    }

    pub fn details(&self, entity: Entity) -> &Details {
        &self.details[self.entities[entity].details as usize]
    }

    pub(crate) fn details_mut(&mut self, entity: Entity) -> &mut Details {
        let index = &mut self.entities[entity].details;
        if *index == 0 {
            *index = self.details.len() as u32;
            self.details.push(Details::default());
        }
        &mut self.details[*index as usize]
    }

    /// Takes the initial value of an object away, once nothing more will be parsed.
    pub fn take_image(&mut self, entity: Entity) -> Option<Image> {
        self.details[self.entities[entity].details as usize].image.take()
    }

    /// The bytes of a literal, terminator included, in the target's byte order.
    pub fn string(&self, id: StringId) -> &[u8] {
        let StringInfo { start, end, .. } = self.strings[id];
        &self.string_bytes[start..end]
    }

    pub fn string_element_size(&self, id: StringId) -> u8 {
        self.strings[id].element_size
    }

    /// Adds the literal whose bytes `write` appends.
    pub(crate) fn add_string(&mut self, element_size: u8, write: impl FnOnce(&mut Vec<u8>)) -> StringId {
        let start = self.string_bytes.len();
        write(&mut self.string_bytes);
        self.string_bytes.resize(self.string_bytes.len() + usize::from(element_size), 0);
        self.strings.push(StringInfo { start, end: self.string_bytes.len(), element_size })
    }
}
