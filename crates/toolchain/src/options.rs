//! Everything that decides what a translation gives.

use base::{DataLayout, Language, Policy};

use crate::Target;

/// How code may address the symbols of the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Relocation {
    Fixed,
    #[default]
    Executable,
    Shared,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub target: Target,
    /// `--sysroot`: the folder that holds the target's `/usr`.
    pub sysroot: String,
    pub language: Language,
    /// `-fsigned-char` or `-funsigned-char`.
    pub char_is_signed: Option<bool>,
    pub warnings: Policy,
    /// The user's part. The target's folders and macros are added to it.
    pub preprocess: preprocess::Options,
    /// `SOURCE_DATE_EPOCH`.
    pub fixed_time: Option<i64>,
    pub code: Code,
    /// `-ftime-report`.
    pub timed: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Code {
    pub relocation: Relocation,
    /// `-Os`.
    pub for_size: bool,
    /// `None` omits it when optimising.
    pub omit_frame_pointer: Option<bool>,
    /// `-masm=intel`.
    pub intel_syntax: bool,
    /// `-fverbose-asm`.
    pub verbose_assembly: bool,
    /// `-fstack-clash-protection`.
    pub probe_stack: bool,
    pub function_sections: bool,
    pub data_sections: bool,
    /// `-fchecking`: the compiler verifies its own work.
    pub check: bool,
}

impl Options {
    pub(crate) fn layout(&self) -> DataLayout {
        let layout = self.target.facts().layout;
        DataLayout { char_is_signed: self.char_is_signed.unwrap_or(layout.char_is_signed), ..layout }
    }

    fn in_sysroot(&self, folders: &[&str]) -> Vec<String> {
        folders.iter().map(|folder| [self.sysroot.trim_end_matches('/'), folder].concat()).collect()
    }

    pub fn library_dirs(&self) -> Vec<String> {
        self.in_sysroot(self.target.facts().library_dirs)
    }

    /// The user's preprocessor options together with what the target and the other options imply.
    pub fn complete_preprocess(&self) -> preprocess::Options {
        let mut options = self.preprocess.clone();
        if !options.no_standard_includes {
            options.late_dirs.splice(..0, self.in_sysroot(self.target.facts().include_dirs));
            options.library_prelude = self.language.hosted.then(|| "stdc-predef.h".into());
        }
        options.target_macros.extend(self.target.facts().macros);
        if self.code.relocation != Relocation::Fixed {
            options.target_macros.extend([("__PIC__", "2"), ("__pic__", "2")]);
        }
        if self.code.relocation == Relocation::Executable {
            options.target_macros.extend([("__PIE__", "2"), ("__pie__", "2")]);
        }
        if self.code.for_size {
            options.target_macros.push(("__OPTIMIZE_SIZE__", "1"));
        }
        options
    }
}
