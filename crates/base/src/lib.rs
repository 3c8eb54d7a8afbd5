//! Source files, names, symbols, diagnostics and data layout facts.

pub mod layout;
mod span;
pub mod symbol;

pub use layout::DataLayout;
pub use span::Span;
pub use symbol::{Symbol, Symbols};

/// Declares a `Copy` index type for use with `cranelift_entity`'s flat maps.
#[macro_export]
macro_rules! define_id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        $crate::entity::entity_impl!($name, $prefix);
    };
}

pub use cranelift_entity as entity;
