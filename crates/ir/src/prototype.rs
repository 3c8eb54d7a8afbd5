//! How a function's arguments and result travel, before a convention has given them places.
//!
//! Objects store this as text, so the spelling is a format that stays: see `docs/linker.md`.

use std::fmt::Write;

use smallvec::SmallVec;

use crate::Ty;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Carrier {
    /// No result.
    Nothing,
    Scalar(Ty),
    Pieces {
        types: SmallVec<[Ty; 4]>,
        align: u32,
    },
    Memory {
        size: u32,
        align: u32,
    },
}

/// Comes before a parameter that the definition never names, or a result that the caller never uses.
pub const UNUSED: char = '_';

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub carrier: Carrier,
    pub is_used: bool,
}

/// prototype = item "(" (item ",")* "..."? ")"
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prototype {
    pub result: Item,
    pub parameters: Vec<Item>,
    pub is_variadic: bool,
}

impl Carrier {
    /// carrier = "void" | type | (type "+")* "@" align | "m" size "@" align
    #[inline]
    pub fn write(&self, out: &mut String) {
        match self {
            Carrier::Nothing => out.push_str(Ty::Void.name()),
            Carrier::Scalar(ty) => out.push_str(ty.name()),
            Carrier::Pieces { types, align } => {
                types.iter().for_each(|ty| out.extend([ty.name(), "+"]));
                _ = write!(out, "@{align}");
            }
            Carrier::Memory { size, align } => _ = write!(out, "m{size}@{align}"),
        }
    }

    fn parse(text: &str) -> Option<Carrier> {
        const MOST_PIECES: usize = 8;
        let value_type = |name| Ty::from_name(name).filter(|&ty| ty != Ty::Void);
        let Some((contents, align)) = text.split_once('@') else {
            return if text == Ty::Void.name() {
                Some(Carrier::Nothing)
            } else {
                value_type(text).map(Carrier::Scalar)
            };
        };
        let align = align.parse().ok().filter(|align: &u32| align.is_power_of_two())?;
        if let Some(size) = contents.strip_prefix('m') {
            return Some(Carrier::Memory { size: size.parse().ok()?, align });
        }
        let types: SmallVec<_> = contents.split_terminator('+').map(value_type).collect::<Option<_>>()?;
        (types.len() <= MOST_PIECES).then_some(Carrier::Pieces { types, align })
    }
}

impl Prototype {
    pub fn parse(text: &str) -> Option<Prototype> {
        let item = |text: &str| {
            let unused = text.strip_prefix(UNUSED);
            Some(Item { carrier: Carrier::parse(unused.unwrap_or(text))?, is_used: unused.is_none() })
        };
        let (result, list) = text.strip_suffix(')')?.split_once('(')?;
        let named = list.strip_suffix("...");
        let parameters = named.unwrap_or(list).split_terminator(',').map(item).collect::<Option<_>>()?;
        Some(Prototype { result: item(result)?, parameters, is_variadic: named.is_some() })
    }
}
