//! What a unit knows of its classes (`-fclasses`).
//!
//! An object is a structure: the pointer to its class's table of methods, then the fields of each ancestor, then its
//! own. The class's name stands for a pointer to that structure, and a method is a static function whose first
//! parameter is `this`. So nothing after the checks knows of classes.

use base::{Name, Span, define_id};
use rustc_hash::FxHashMap;

use crate::types::{Field, Type};
use crate::unit::{Entity, Unit};

define_id!(ClassId, "class");

#[derive(Clone, Copy)]
pub enum MemberKind {
    /// By its position in the structure.
    Field(usize),
    /// By its slot in the table.
    Method(usize),
}

/// Which class declared something, and who may use it.
#[derive(Clone, Copy)]
pub struct Ownership {
    pub owner: ClassId,
    pub is_private: bool,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Method {
    pub name: Name,
    pub ownership: Ownership,
    pub entity: Entity,
    /// Its type as it was written, without `this`.
    pub declared: Type,
}

#[derive(Clone)]
pub struct ClassInfo {
    pub name: Name,
    pub record: Type,
    pub reference: Type,
    pub base: Option<ClassId>,
    /// Inherited ones too, unless a newer one hides them.
    pub members: FxHashMap<Name, (MemberKind, Ownership)>,
    /// Each of the structure's members, and the class that added it.
    pub(crate) fields: Vec<(Field, ClassId)>,
    /// By slot.
    pub methods: Vec<Method>,
    /// Its own, or else the nearest ancestor's.
    pub constructor: Option<Method>,
    /// `None` until the class is complete.
    pub table: Option<Entity>,
}

impl Unit {
    /// The class that a reference type refers to.
    pub fn class_of(&self, reference: Type) -> Option<ClassId> {
        let is_pointer = self.types.is(reference, crate::types::Class::POINTER);
        self.types.tag(self.types.inner(reference)).filter(|_| is_pointer)?.class
    }

    /// The class itself, and then its ancestors from the nearest.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.classes[class].base)
    }

    /// The nearest class that both are, or extend.
    pub fn common_ancestor(&self, first: ClassId, second: ClassId) -> Option<ClassId> {
        self.lineage(first).find(|&ancestor| self.lineage(second).any(|other| other == ancestor))
    }
}
