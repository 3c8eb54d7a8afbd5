//! C's types as debug data describes them, and their names.

use crate::Expression;
use base::debug::Encoding;

/// Damaged data may make a type contain itself.
const DEPTH_LIMIT: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub(crate) u32);

impl TypeId {
    pub const VOID: TypeId = TypeId(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    Struct,
    Union,
    Class,
}

/// How many elements an array has.
#[derive(Clone, Debug)]
pub enum Count {
    Unknown,
    Fixed(u64),
    /// The value of the expression in the array's frame, plus the number.
    Computed(Expression, u64),
}

#[derive(Clone, Debug)]
pub struct Member {
    /// None for an anonymous member or a base class.
    pub name: Option<String>,
    pub ty: TypeId,
    /// Counted in the machine's byte order from the start of the record.
    pub bit_offset: u64,
    /// The width of a bit-field.
    pub bit_size: Option<u64>,
}

#[derive(Clone, Debug)]
pub enum Type {
    Void,
    Base {
        name: String,
        size: u64,
        encoding: Encoding,
    },
    Pointer(TypeId),
    Array {
        element: TypeId,
        count: Count,
    },
    /// An incomplete one has no size.
    Record {
        kind: RecordKind,
        name: Option<String>,
        size: Option<u64>,
        members: Vec<Member>,
    },
    Enum {
        name: Option<String>,
        size: u64,
        values: Vec<(String, i128)>,
    },
    Typedef {
        name: String,
        target: TypeId,
    },
    Qualified {
        qualifier: &'static str,
        target: TypeId,
    },
    Function {
        result: TypeId,
        parameters: Vec<TypeId>,
        is_prototyped: bool,
        is_variadic: bool,
    },
}

pub struct Types(pub(crate) Vec<Type>);

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.0[id.0 as usize]
    }
}

impl Types {
    /// What lies under typedef names and qualifiers.
    pub fn bare(&self, mut id: TypeId) -> &Type {
        for _ in 0..DEPTH_LIMIT {
            match self[id] {
                Type::Typedef { target, .. } | Type::Qualified { target, .. } => id = target,
                _ => return &self[id],
            }
        }
        &Type::Void
    }

    /// The type as C writes it in a cast.
    pub fn name(&self, id: TypeId) -> String {
        self.declaration(id, "")
    }

    /// A declaration of `name`, without the semicolon.
    pub fn declaration(&self, id: TypeId, name: &str) -> String {
        let mut budget = 16 * DEPTH_LIMIT;
        self.spell(id, name.to_owned(), &mut budget)
    }

    /// Wraps `inner` in the type's declarator, from the outermost derivation inwards.
    fn spell(&self, id: TypeId, inner: String, budget: &mut usize) -> String {
        let before =
            |word: &str, inner: &str| if inner.is_empty() { word.to_owned() } else { format!("{word} {inner}") };
        let tagged = |keyword, name: &Option<String>| before(keyword, name.as_deref().unwrap_or("{...}"));
        let grouped = |inner: String| if inner.starts_with('*') { format!("({inner})") } else { inner };
        let Some(rest) = budget.checked_sub(1) else { return before("?", &inner) };
        *budget = rest;
        match &self[id] {
            Type::Void => before("void", &inner),
            Type::Base { name, .. } | Type::Typedef { name, .. } => before(name, &inner),
            Type::Record { kind: RecordKind::Struct, name, .. } => before(&tagged("struct", name), &inner),
            Type::Record { kind: RecordKind::Union, name, .. } => before(&tagged("union", name), &inner),
            Type::Record { kind: RecordKind::Class, name, .. } => before(&tagged("class", name), &inner),
            Type::Enum { name, .. } => before(&tagged("enum", name), &inner),
            &Type::Pointer(target) => self.spell(target, format!("*{inner}"), budget),
            &Type::Qualified { qualifier, target } if matches!(self[target], Type::Pointer(_)) => {
                self.spell(target, before(qualifier, &inner), budget)
            }
            &Type::Qualified { qualifier, target } => before(qualifier, &self.spell(target, inner, budget)),
            Type::Array { element, count } => {
                let count = match count {
                    Count::Unknown => String::new(),
                    Count::Fixed(count) => count.to_string(),
                    Count::Computed(..) => "*".to_owned(),
                };
                self.spell(*element, format!("{}[{count}]", grouped(inner)), budget)
            }
            Type::Function { result, parameters, is_prototyped, is_variadic } => {
                let mut list: Vec<_> = parameters.iter().map(|&ty| self.spell(ty, String::new(), budget)).collect();
                if *is_prototyped && (*is_variadic || list.is_empty()) {
                    list.push(if *is_variadic { "..." } else { "void" }.to_owned());
                }
                self.spell(*result, format!("{}({})", grouped(inner), list.join(", ")), budget)
            }
        }
    }
}
