//! Scopes (C17 6.2.1) and name spaces (6.2.3).
//!
//! Bindings form a stack. A name's slot points at its newest binding, and each binding at the one before it for the
//! same name, so a lookup hashes nothing and leaving a scope only unwinds the stack.

use base::name::closest;
use base::{Name, Span};

use super::Checker;
use crate::tree::{Label, Local};
use crate::types::Type;
use crate::unit::Entity;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Local(Local),
    Entity(Entity),
    Typedef(Type),
    /// An index into `Unit::enumerators`.
    Enumerator(u32),
    /// A field or method of `this`.
    Member,
    /// Its declaration was refused, so its uses are not worth a message.
    Invalid,
    Tag(Type),
    /// Declared by `__label__`.
    Label(Label),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Ordinary,
    Tag,
    Label,
}

impl Meaning {
    #[inline]
    fn space(self) -> Space {
        match self {
            Meaning::Tag(_) => Space::Tag,
            Meaning::Label(_) => Space::Label,
            _ => Space::Ordinary,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub meaning: Meaning,
    pub name: Name,
    pub span: Span,
    /// The position, counted from 1, of the previous binding of this name.
    previous: u32,
}

/// What leaving a scope restores.
#[derive(Clone, Copy)]
pub struct Scope {
    start: u32,
    depth: u32,
}

#[derive(Default)]
pub struct Scopes {
    bindings: Vec<Binding>,
    /// How many bindings belong to enclosing scopes.
    start: u32,
    /// How many belong to file scope, while another is open.
    file_end: u32,
    depth: u32,
}

impl Scopes {
    #[inline]
    pub fn is_file_scope(&self) -> bool {
        self.depth == 0
    }

    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// The bindings of the innermost scope.
    pub fn innermost(&self) -> &[Binding] {
        &self.bindings[self.start as usize..]
    }
}

impl Checker<'_, '_> {
    #[inline]
    pub fn enter_scope(&mut self) -> Scope {
        let scopes = &mut self.scopes;
        let outer = Scope { start: scopes.start, depth: scopes.depth };
        scopes.start = scopes.bindings.len() as u32;
        if scopes.depth == 0 {
            scopes.file_end = scopes.start;
        }
        scopes.depth += 1;
        outer
    }

    /// Leaves the scope that gave `outer`, and any that an error left open inside it are closed by their owners.
    #[inline]
    pub fn leave_scope(&mut self, outer: Scope) {
        let scopes = &mut self.scopes;
        while scopes.bindings.len() > scopes.start as usize {
            let Some(binding) = scopes.bindings.pop() else { break };
            self.source.context.names[binding.name].binding = binding.previous;
        }
        (scopes.start, scopes.depth) = (outer.start, outer.depth);
    }

    #[inline]
    pub fn bind(&mut self, name: Name, meaning: Meaning, span: Span) {
        let newest = &mut self.source.context.names[name].binding;
        self.scopes.bindings.push(Binding { meaning, name, span, previous: *newest });
        *newest = self.scopes.bindings.len() as u32;
    }

    /// The newest binding of `name` in `space` among positions above `low` and up to `high`.
    #[inline]
    fn find(&self, name: Name, space: Space, low: u32, high: u32) -> Option<&Binding> {
        let mut position = self.source.context.names[name].binding;
        while position > low {
            let binding = &self.scopes.bindings[position as usize - 1];
            if binding.meaning.space() == space && position <= high {
                return Some(binding);
            }
            position = binding.previous;
        }
        None
    }

    #[inline]
    pub fn lookup_in(&self, name: Name, space: Space) -> Option<&Binding> {
        self.find(name, space, 0, u32::MAX)
    }

    #[inline]
    pub fn lookup(&self, name: Name) -> Option<Meaning> {
        self.lookup_in(name, Space::Ordinary).map(|binding| binding.meaning)
    }

    /// Looks only in the innermost scope.
    #[inline]
    pub fn lookup_here(&self, name: Name, space: Space) -> Option<Binding> {
        self.find(name, space, self.scopes.start, u32::MAX).copied()
    }

    pub fn lookup_at_file_scope(&self, name: Name) -> Option<Binding> {
        let high = if self.scopes.is_file_scope() { u32::MAX } else { self.scopes.file_end };
        self.find(name, Space::Ordinary, 0, high).copied()
    }

    #[inline]
    pub fn typedef_named(&self, name: Name) -> Option<Type> {
        match self.lookup(name) {
            Some(Meaning::Typedef(ty)) => Some(ty),
            _ => None,
        }
    }

    /// The visible name, or one of `keywords`, that `wrong` is probably a misspelling of. Inner names come first.
    pub fn similar_name(&self, wrong: Name, wanted: fn(Meaning) -> bool, keywords: &[&'static str]) -> Option<String> {
        let wrong = self.text(wrong);
        let visible = self.scopes.bindings.iter().rev().filter(|binding| wanted(binding.meaning));
        let names = visible
            .map(|binding| self.text(binding.name))
            .filter(|text| wrong.starts_with('_') || !text.starts_with('_'));
        closest(wrong, keywords.iter().copied().chain(names)).map(str::to_owned)
    }
}
