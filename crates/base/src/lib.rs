//! Source files, names, symbols, diagnostics and data layout facts.

mod context;
pub mod debug;
pub mod diagnostic;
mod language;
pub mod layout;
pub mod name;
pub mod prototypes;
mod routine;
pub mod source;
mod span;
pub mod symbol;
pub mod text;
mod timing;
pub mod warning;

pub use context::Context;
pub use debug::DebugLevel;
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use language::{Language, Spacing, Standard};
pub use layout::DataLayout;
pub use name::{Name, Names};
pub use routine::Routine;
pub use source::Sources;
pub use span::Span;
pub use symbol::{Symbol, Symbols};
pub use timing::{Stage, Timings};
pub use warning::{Policy, Warning};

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
