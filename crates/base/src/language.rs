//! The options that change what a program means.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    C89,
    C99,
    C11,
    C17,
    C23,
}

/// Whether simple C needs a space between any two tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    Optional,
    Required,
}

#[derive(Clone, Copy, Debug)]
pub struct Language {
    /// The source is in simple C, to which none of the other options applies.
    pub simple: Option<Spacing>,
    pub standard: Standard,
    /// `-std=gnu*` rather than `-std=c*`.
    pub gnu: bool,
    /// Not `-ffreestanding`.
    pub hosted: bool,
    /// Not `-fno-builtin`.
    pub builtins: bool,
    /// `-fgnu89-inline`, which C89 implies.
    pub gnu89_inline: bool,
    /// `-fcommon`.
    pub common: bool,
    /// `-fwrapv` or `-fno-strict-overflow`.
    pub wrapping_overflow: bool,
    /// Not `-fno-strict-aliasing`.
    pub strict_aliasing: bool,
    /// `-fshort-enums`.
    pub short_enums: bool,
    /// `-fclasses`.
    pub classes: bool,
    /// Not `-fno-check-prototypes`.
    pub records_prototypes: bool,
    /// `-fvisibility=`.
    pub visibility: crate::symbol::Visibility,
    /// The digit of `-O`.
    pub optimization: u8,
    pub debug: crate::DebugLevel,
}

impl Default for Language {
    fn default() -> Language {
        Language {
            simple: None,
            standard: Standard::C17,
            gnu: true,
            hosted: true,
            builtins: true,
            gnu89_inline: false,
            common: false,
            wrapping_overflow: false,
            strict_aliasing: true,
            short_enums: false,
            records_prototypes: true,
            classes: false,
            visibility: crate::symbol::Visibility::Default,
            optimization: 0,
            debug: crate::DebugLevel::None,
        }
    }
}
