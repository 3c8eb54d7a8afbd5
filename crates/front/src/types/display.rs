//! Types spelled as C spells them, for diagnostics and for `show tree`.

use std::fmt;

use base::Names;

use super::{BASIC_SPELLINGS, Class, Kind, Length, Qualifiers, Signature, Type, Types};

/// Longer spellings are cut short: a few `typedef`s can name a type whose full spelling is enormous.
const MAX_LENGTH: usize = 1000;

pub struct TypeName<'a> {
    types: &'a Types,
    names: &'a Names,
    ty: Type,
}

impl Types {
    pub fn display<'a>(&'a self, ty: Type, names: &'a Names) -> TypeName<'a> {
        TypeName { types: self, names, ty }
    }
}

impl fmt::Display for TypeName<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.spelling())
    }
}

impl Qualifiers {
    /// The keywords, each followed by a space.
    pub fn spelling(self) -> String {
        let keywords = ["const ", "volatile ", "restrict ", "_Atomic "];
        (0..4).filter(|bit| self.bits() & (1 << bit) != 0).map(|bit| keywords[bit]).collect()
    }
}

impl TypeName<'_> {
    pub fn spelling(&self) -> String {
        self.spell(self.ty, MAX_LENGTH)
    }

    /// Builds the abstract declarator from the inside out, then puts the specifiers before it.
    fn spell(&self, mut ty: Type, room: usize) -> String {
        let types = self.types;
        let mut declarator = String::new();
        loop {
            if declarator.len() >= room {
                return format!("...{declarator}");
            }
            let kind = types.kind(ty);
            if matches!(kind, Kind::Array(_) | Kind::Function(_)) && declarator.starts_with('*') {
                declarator = format!("({declarator})");
            }
            match kind {
                Kind::Pointer if self.class_name(types.inner(ty)).is_some() => break,
                Kind::Pointer => declarator = format!("*{}{declarator}", ty.qualifiers().spelling()).trim_end().into(),
                Kind::Array(Length::Fixed(length)) => declarator += &format!("[{length}]"),
                Kind::Array(Length::Unknown) => declarator += "[]",
                Kind::Array(Length::Variable(_)) => declarator += "[*]",
                Kind::Function(signature) => {
                    declarator += &self.parameters(signature, room.saturating_sub(declarator.len()))
                }
                _ => break,
            }
            ty = if types.is(ty, Class::ARRAY) { types.element(ty) } else { types.inner(ty) };
        }
        let space = if declarator.starts_with(['*', '(']) { " " } else { "" };
        format!("{}{}{space}{declarator}", ty.qualifiers().spelling(), self.specifiers(ty))
    }

    fn parameters(&self, signature: Signature, room: usize) -> String {
        if !signature.prototyped {
            return "()".into();
        }
        let mut parts = Vec::new();
        let mut room = room / 2;
        for &parameter in self.types.parameters(signature) {
            let part = self.spell(parameter, room);
            room = room.saturating_sub(part.len());
            parts.push(part);
        }
        if signature.variadic {
            parts.push("...".into());
        }
        if parts.is_empty() { "(void)".into() } else { format!("({})", parts.join(", ")) }
    }

    fn class_name(&self, record: Type) -> Option<&str> {
        let tag = self.types.tag(record).filter(|tag| tag.class.is_some())?;
        Some(self.names.text(tag.name?))
    }

    fn specifiers(&self, ty: Type) -> String {
        let types = self.types;
        if let Some(name) = self.class_name(ty) {
            return format!("object of class {name}");
        } else if let Some(name) = self.class_name(types.inner(ty)) {
            return name.into();
        } else if let Some(tag) = types.tag(ty) {
            return match (tag.name, tag.alias) {
                (Some(name), _) => format!("{} {}", tag.kind.keyword(), self.names.text(name)),
                (None, Some(alias)) => self.names.text(alias).to_string(),
                (None, None) => format!("{} <anonymous>", tag.kind.keyword()),
            };
        }
        match types.kind(ty) {
            Kind::BitInt if types.is(ty, Class::SIGNED) => format!("_BitInt({})", types.width(ty)),
            Kind::BitInt => format!("unsigned _BitInt({})", types.width(ty)),
            Kind::Complex => format!("_Complex {}", self.specifiers(types.inner(ty))),
            Kind::Vector => format!("__vector({}) {}", types.length(ty).unwrap_or(0), self.specifiers(types.inner(ty))),
            _ => BASIC_SPELLINGS[types.main(ty).index()].into(),
        }
    }
}
