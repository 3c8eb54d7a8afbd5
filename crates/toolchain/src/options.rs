//! Everything that decides what a translation gives.

use std::borrow::Cow;

use base::{Context, DataLayout, DebugLevel, Language, Policy, Spacing};
use codegen::{Protector, Relocation};
use targets::ForMachine;

use crate::{Target, runtime};

/// Which C library a program is compiled against and linked with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Libc {
    #[default]
    System,
    /// The one in `runtime/`, which gives a static program.
    Builtin,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub target: Target,
    /// `--libc`. A cross target without a sysroot always has the built-in one.
    pub libc: Libc,
    /// `--sysroot`: the folder that holds the target's `/usr`.
    pub sysroot: String,
    pub language: Language,
    /// `-fsigned-char` or `-funsigned-char`.
    pub char_is_signed: Option<bool>,
    pub warnings: Policy,
    /// The user's part. The target's folders and macros are added to it.
    pub preprocess: preprocess::Options,
    /// `-fdebug-prefix-map`: old and new prefixes for the paths in debug data.
    pub debug_prefix_map: Vec<(String, String)>,
    /// `SOURCE_DATE_EPOCH`.
    pub fixed_time: Option<i64>,
    pub code: Code,
    pub optimiser: Optimiser,
    /// `--function`: the only one whose stages are shown.
    pub shown_function: Option<String>,
    /// When optimising, other external functions may be left out.
    pub only_functions: Option<Vec<String>>,
    /// `-ftime-report`.
    pub timed: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Code {
    pub relocation: Relocation,
    pub protector: Protector,
    /// `-fstack-clash-protection`.
    pub probes_stack: bool,
    /// `-Os`.
    pub for_size: bool,
    /// `None` omits it when optimising.
    pub omit_frame_pointer: Option<bool>,
    /// `-masm=intel`, or another target's second syntax.
    pub intel_syntax: bool,
    /// `-mcmodel=small`, where that is a choice.
    pub small_model: bool,
    /// `-fverbose-asm`.
    pub verbose_assembly: bool,
    /// `-fno-delayed-branch`.
    pub leaves_delay_slots: bool,
    pub function_sections: bool,
    pub data_sections: bool,
    /// `-fchecking`: the compiler verifies its own work.
    pub check: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Optimiser {
    /// `-fno-inline`.
    pub no_inline: bool,
    /// The names of passes to leave out.
    pub disabled: Vec<String>,
    /// `-fpass-limit`.
    pub limit: Option<usize>,
    /// The two halves of `-fopt-info`.
    pub tells_done: bool,
    pub tells_missed: bool,
}

impl Options {
    pub fn libc(&self) -> Libc {
        if self.may_use_system_library() { self.libc } else { Libc::Builtin }
    }

    pub fn may_use_system_library(&self) -> bool {
        self.target.is_native() || (self.target.cross_triple().is_some() && !self.sysroot.is_empty())
    }

    /// The `include` or `lib` folders. A cross target's sysroot may be a whole system, or Debian's folder for it.
    fn system_folders(&self, kind: &str, native: &[&str]) -> Vec<String> {
        let Some(cross) = self.target.cross_triple().filter(|_| !self.sysroot.is_empty()) else {
            return self.in_sysroot(native);
        };
        let triple = self.target.facts().triple;
        let folders = [
            format!("/usr/{cross}/{kind}"),
            format!("/usr/{kind}/{triple}"),
            format!("/{kind}/{triple}"),
            format!("/usr/{kind}"),
            format!("/{kind}"),
        ];
        self.in_sysroot(&folders.each_ref().map(String::as_str))
    }

    fn include_dirs(&self) -> Vec<String> {
        self.system_folders("include", self.target.facts().include_dirs)
    }

    /// The headers of a host that cannot run the target's programs are for some other system.
    pub fn has_system_headers(&self) -> bool {
        if self.sysroot.is_empty() && !self.target.runs_here() {
            return false;
        }
        let folders = self.include_dirs();
        folders.iter().rev().any(|folder| std::path::Path::new(folder).join("stdio.h").exists())
    }

    fn relocation(&self) -> Relocation {
        if self.target.is_native() { self.code.relocation } else { Relocation::Fixed }
    }

    /// The same with the target's language. Simple C is not optimised, since all of a program would fold to constants.
    pub(crate) fn for_language(&self) -> Cow<'_, Options> {
        if !self.target.facts().takes_simple_c {
            return Cow::Borrowed(self);
        }
        let language =
            Language { simple: self.language.simple.or(Some(Spacing::Optional)), optimization: 0, ..self.language };
        Cow::Owned(Options { language, ..self.clone() })
    }

    pub(crate) fn layout(&self) -> DataLayout {
        let layout = self.target.facts().layout;
        DataLayout { char_is_signed: self.char_is_signed.unwrap_or(layout.char_is_signed), ..layout }
    }

    pub(crate) fn for_codegen(&self) -> codegen::Options {
        let (code, optimise) = (&self.code, self.language.optimization > 0);
        codegen::Options {
            optimise,
            for_size: code.for_size,
            omit_frame_pointer: code.omit_frame_pointer.unwrap_or(optimise),
            relocation: self.relocation(),
            protector: code.protector,
            probes_stack: code.probes_stack,
            alternate_syntax: code.intel_syntax,
            leaves_delay_slots: code.leaves_delay_slots,
            small_model: code.small_model,
            check: code.check,
            notes_spans: self.language.debug > DebugLevel::None,
            notes_slots: self.language.debug == DebugLevel::Full && !optimise,
            ..codegen::Options::default()
        }
    }

    pub(crate) fn for_optimiser(&self) -> opt::Options {
        let wanted = &self.optimiser;
        opt::Options {
            level: self.language.optimization,
            for_size: self.code.for_size,
            big_endian: self.layout().big_endian,
            interposable: self.relocation() == Relocation::Shared,
            has_vectors: self.layout().has_vector_registers,
            has_costly_calls: self.layout().has_costly_calls,
            has_classes: self.language.classes,
            no_inline: wanted.no_inline,
            disabled: wanted.disabled.clone(),
            limit: wanted.limit,
            check: self.code.check,
            remarks: wanted.tells_done || wanted.tells_missed,
            tracks_inlining: self.language.debug > DebugLevel::None,
            record: false,
        }
    }

    pub(crate) fn for_assembler<'a>(&self, path: &'a str) -> asm::Options<'a> {
        asm::Options {
            source_name: path.rsplit('/').next().unwrap_or(path),
            position_independent: self.relocation() != Relocation::Fixed,
            function_sections: self.code.function_sections,
            data_sections: self.code.data_sections,
            unwind_tables: self.language.simple.is_none(),
        }
    }

    /// `None` unless debug data is wanted.
    pub(crate) fn for_debug_data<'a>(&'a self, context: &'a Context, path: &'a str) -> Option<asm::Debugging<'a>> {
        (self.language.debug > DebugLevel::None).then(|| {
            let folder = std::env::current_dir().unwrap_or_else(|_| ".".into()).to_string_lossy().into_owned();
            asm::Debugging { context, path, folder, prefix_map: &self.debug_prefix_map }
        })
    }

    fn in_sysroot(&self, folders: &[&str]) -> Vec<String> {
        folders.iter().map(|folder| [self.sysroot.trim_end_matches('/'), folder].concat()).collect()
    }

    pub fn library_dirs(&self) -> Vec<String> {
        self.system_folders("lib", self.target.facts().library_dirs)
    }

    pub(crate) fn dispatch<W: ForMachine>(&self, work: W) -> W::Output {
        targets::dispatch(self.target, self.code.intel_syntax, work)
    }

    /// Looks in the target's library folders.
    pub fn find_library_file(&self, name: &str) -> Option<String> {
        let mut paths = self.library_dirs().into_iter().map(|folder| format!("{folder}/{name}"));
        paths.find(|path| std::path::Path::new(path).exists())
    }

    /// The user's preprocessor options together with what the target and the other options imply.
    pub fn complete_preprocess(&self) -> preprocess::Options {
        let mut options = self.preprocess.clone();
        if !options.no_standard_includes && self.libc() == Libc::Builtin {
            options.late_dirs.insert(0, runtime::HEADER_FOLDER.into());
            options.target_macros.extend([("__STDC_NO_THREADS__", "1")]);
        } else if !options.no_standard_includes {
            options.late_dirs.splice(..0, self.include_dirs());
            options.library_prelude = self.language.hosted.then(|| "stdc-predef.h".into());
        }
        options.target_macros.extend(self.target.facts().macros);
        options.target_macros.extend(targets::SYSTEM_MACROS.iter().filter(|_| !self.target.is_bare()));
        if self.relocation() != Relocation::Fixed {
            options.target_macros.extend([("__PIC__", "2"), ("__pic__", "2")]);
        }
        if self.relocation() == Relocation::Executable {
            options.target_macros.extend([("__PIE__", "2"), ("__pie__", "2")]);
        }
        if self.code.for_size {
            options.target_macros.push(("__OPTIMIZE_SIZE__", "1"));
        }
        options
    }
}
