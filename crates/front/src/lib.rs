//! Parsing, types, checks, constant evaluation and layout.
//!
//! One pass reads the tokens and builds a typed tree. `parse` knows the grammar and calls `check`, which knows what
//! it means and never sees a token. The [`Parser`] stops after each function definition, so that its [`tree::Body`]
//! can be lowered and the arenas reused; what outlives a function is in the [`unit::Unit`].

mod builtin;
mod check;
pub mod class;
mod constant;
pub mod image;
pub mod layout;
mod lint;
mod list;
mod parse;
pub mod show;
pub mod tree;
pub mod types;
pub mod unit;

use base::Language;
use preprocess::Feature;

pub use list::{List, Pool};
pub use parse::{NESTING_LIMIT, Parsed, Parser};

/// An error has been reported, and the construct that holds it is abandoned.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stop;

pub(crate) type Result<T> = std::result::Result<T, Stop>;

/// Answers `__has_builtin`, `__has_attribute` and `__has_c_attribute` for the preprocessor.
pub fn has_feature(feature: Feature, _language: &Language) -> u32 {
    match feature {
        Feature::Builtin(name) => builtin::exists(name).into(),
        Feature::GnuAttribute(name) => check::attribute::is_supported(name).into(),
        Feature::StandardAttribute(name) => check::attribute::standard_date(name),
    }
}
