//! What one command asks for.

use std::ffi::OsString;

use toolchain::{Linking, Options, Source, Target, View};

use crate::simulation::Simulation;

/// Where to stop. Of several, the earliest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    /// `-M` or `-MM`.
    Dependencies,
    Preprocess,
    Check,
    Show(View),
    Assembly,
    Object,
    #[default]
    Link,
}

/// The inputs and the linker's options, whose order matters.
#[derive(Clone, Debug)]
pub enum Input {
    Source(Source),
    /// An object, an archive, a shared library or a linker script.
    File(String),
    /// One argument, as `ld` spells it.
    Linker(String),
}

/// Where `-save-temps` puts the files of the stages before the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SavedStages {
    BesideOutput,
    Here,
}

/// The `-M` family.
#[derive(Debug, Default)]
pub struct MakeRule {
    /// `-MM` or `-MMD`.
    pub omits_system_headers: bool,
    /// `-MF`.
    pub path: Option<String>,
    /// `-MT` and `-MQ`, ready for the makefile.
    pub targets: Vec<String>,
    /// `-MP`.
    pub phony_headers: bool,
}

#[derive(Debug, Default)]
pub struct Invocation {
    pub goal: Goal,
    pub inputs: Vec<Input>,
    pub response_files: Vec<String>,
    pub output: Option<String>,
    pub options: Options,
    pub linking: Linking,
    /// `vitric ld`: the inputs are the linker's own arguments.
    pub is_bare_link: bool,
    /// `ulmas`: the sources are read as one.
    pub joins_sources: bool,
    /// `ulm` and `sim`: a file that is not source is a program in the target's own format.
    pub runs_unlinked: bool,
    /// A tool's answer to `--help`.
    pub usage: Option<String>,
    /// The built-in C library stands in for the system's, which is not installed.
    pub lacks_system_headers: bool,
    pub make_rule: MakeRule,
    pub saved_stages: Option<SavedStages>,
    /// `-P`.
    pub no_line_markers: bool,
    /// `-dM`.
    pub lists_macros: bool,
    /// `-v`.
    pub is_verbose: bool,
    /// `-###`.
    pub is_dry_run: bool,
    /// Options such as `--version`, which are answered instead of building.
    pub queries: Vec<String>,
    /// `None` decides by the terminal.
    pub colour: Option<bool>,
    pub threads: Option<usize>,
    /// For `vitric run`, the program's arguments.
    pub run_with: Option<Vec<OsString>>,
    pub simulation: Simulation,
}

impl Invocation {
    pub fn simulates(&self, target: Target) -> bool {
        self.run_with.is_some() && (self.simulation.is_wanted || !target.runs_here())
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.inputs.iter().filter_map(|input| if let Input::Source(source) = input { Some(source) } else { None })
    }

    pub fn linker_words(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().filter_map(|input| if let Input::Linker(word) = input { Some(word.as_str()) } else { None })
    }

    pub fn input_paths(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().filter_map(|input| match input {
            Input::Source(Source { path, .. }) | Input::File(path) => Some(path.as_str()),
            Input::Linker(_) => None,
        })
    }
}
