//! What to link, and into what.

use crate::Object;

#[derive(Debug, Default)]
pub struct Command<'a> {
    pub options: Options,
    pub inputs: Vec<Input<'a>>,
}

#[derive(Debug)]
pub struct Input<'a> {
    pub kind: InputKind<'a>,
    pub mode: InputMode,
}

#[derive(Debug)]
pub enum InputKind<'a> {
    /// An object, an archive, a shared library or a linker script.
    Path(String),
    /// `-l`.
    Library(String),
    /// An object that was just compiled, and a name for messages.
    Object(String, Box<Object<'a>>),
    /// The archives between these two are searched until none has more to give.
    StartGroup,
    EndGroup,
}

/// The options that apply to the inputs after them.
#[derive(Clone, Copy, Debug, Default)]
pub struct InputMode {
    pub as_needed: bool,
    pub whole_archive: bool,
    pub archives_only: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    #[default]
    Executable,
    PositionIndependent,
    Shared,
    Relocatable,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strip {
    #[default]
    Nothing,
    Debug,
    Everything,
}

/// Which of its own definitions a shared library uses even if another module has the same name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Symbolic {
    #[default]
    Nothing,
    Functions,
    Everything,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum BuildId {
    #[default]
    None,
    Hash,
    Given(Vec<u8>),
}

/// Each field is named after its option in GNU ld; the defaults are all off.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub output: Output,
    /// The linker does not write it, but a library's base version is named after it.
    pub output_path: Option<String>,
    pub library_dirs: Vec<String>,
    /// Put before the absolute paths in linker scripts.
    pub sysroot: String,
    pub entry: Option<String>,
    /// A bare machine's program starts with its first object, not with the code that goes to `_start`.
    pub no_start: bool,
    /// `--oformat=text`: a bare machine's own format rather than ELF.
    pub as_text: bool,
    pub init: Option<String>,
    pub fini: Option<String>,
    pub interpreter: Option<String>,
    pub no_interpreter: bool,
    pub soname: Option<String>,
    pub run_paths: Vec<String>,
    /// `DT_RPATH` rather than `DT_RUNPATH`.
    pub old_run_path: bool,
    pub export_dynamic: bool,
    pub exported_patterns: Vec<String>,
    pub dynamic_lists: Vec<String>,
    pub version_scripts: Vec<String>,
    /// Archives whose symbols are not exported; `ALL` means all.
    pub excluded_archives: Vec<String>,
    pub symbolic: Symbolic,
    pub undefined: Vec<String>,
    pub wrapped: Vec<String>,
    /// `--defsym`: a name, and a number or another name.
    pub definitions: Vec<(String, String)>,
    /// Whether an undefined symbol is an error. By default it is, except in a shared library.
    pub forbid_undefined: Option<bool>,
    pub allow_duplicates: bool,
    pub ignores_prototypes: bool,
    pub allow_text_relocations: bool,
    pub collect_garbage: bool,
    pub print_garbage: bool,
    pub strip: Strip,
    pub build_id: BuildId,
    pub bind_now: bool,
    pub no_relro: bool,
    /// By default the stack is executable only if an object asks for that.
    pub executable_stack: Option<bool>,
    pub stack_size: u64,
    pub page_size: Option<u64>,
    pub image_base: Option<u64>,
    /// More bits for `DT_FLAGS_1`.
    pub loader_flags: u64,
    pub old_hash_table: bool,
    pub fatal_warnings: bool,
    pub map_path: Option<String>,
    /// `-v` or `--version`, which the caller answers.
    pub show_version: bool,
    /// How many threads a large link may use; 0 counts as 1.
    pub threads: usize,
}

impl Options {
    pub(crate) fn is_position_independent(&self) -> bool {
        matches!(self.output, Output::PositionIndependent | Output::Shared)
    }

    pub(crate) fn is_shared(&self) -> bool {
        self.output == Output::Shared
    }
}
