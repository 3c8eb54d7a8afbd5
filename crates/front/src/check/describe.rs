//! What debug data needs, and the checks would otherwise forget: scopes, and the `typedef` names in declarations.

use base::{Name, Span};
use smallvec::SmallVec;

use super::Checker;
use super::scope::{Binding, Meaning, Space};
use crate::tree::{LocalFlags, ScopeInfo, ScopeMember};
use crate::unit::{Traits, Typedef};

impl Checker<'_, '_> {
    /// Notes that the specifiers of the declarator at `span` name a type.
    #[inline(never)]
    pub fn note_typedef(&mut self, name: Name, span: Span) {
        if let Some(&Binding { meaning: Meaning::Typedef(ty), span: declared, .. }) =
            self.lookup_in(name, Space::Ordinary)
        {
            self.unit.written_typedefs.insert(span, Typedef { name, ty, span: declared });
        }
    }

    /// Notes the innermost scope as it ends, if it is a function's body or declares variables in one.
    #[inline(never)]
    pub fn note_scope(&mut self, start: Span, end: Span) {
        // A method's body is inside the scope of its class's members.
        let depth = self.scopes.depth() - u32::from(self.method.is_some());
        let member = |binding: &Binding| match binding.meaning {
            // Those of a prototype inside the function.
            Meaning::Local(local) if depth > 1 && self.body.locals[local].flags.contains(LocalFlags::PARAMETER) => None,
            Meaning::Local(local) => Some(ScopeMember::Local(local)),
            Meaning::Entity(entity) if self.unit.entities[entity].has(Traits::NO_LINKAGE) => {
                Some(ScopeMember::Static(entity))
            }
            _ => None,
        };
        let members: SmallVec<[_; 16]> = self.scopes.innermost().iter().filter_map(member).collect();
        if self.function.entity.is_some() && (depth == 1 || !members.is_empty()) {
            let members = self.body.scope_members.add(&members);
            self.body.scopes.push(ScopeInfo { start, end, depth, members });
        }
    }
}
