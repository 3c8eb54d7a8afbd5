//! One source file, through as many stages as its product needs.

use base::{Context, Severity};
use preprocess::{Dependency, Preprocessor};

use crate::disk::{self, Disk};
use crate::{Cores, Options, Report, Stage, Timings};

/// The language of a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    C,
    /// The output of `-E`.
    PreprocessedC,
    Assembly,
    /// `.S`.
    AssemblyWithMacros,
}

#[derive(Clone, Debug)]
pub struct Source {
    /// `-` is standard input.
    pub path: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    Preprocessed {
        line_markers: bool,
    },
    /// `-dM`.
    Macros,
    /// Only diagnostics.
    Nothing,
    Assembly,
    Object,
}

#[derive(Default)]
pub struct Translation {
    /// `None` after an error.
    pub output: Option<Vec<u8>>,
    pub reports: Vec<Report>,
    pub dependencies: Vec<Dependency>,
    pub timings: Timings,
}

pub fn translate(source: &Source, product: Product, options: &Options, _cores: &Cores) -> Translation {
    let disk = Disk::new(options.fixed_time);
    let mut timings = Timings::new(options.timed);
    let main = match timings.time(Stage::Preprocess, || disk.read_input(&source.path)) {
        Ok(main) => main,
        Err(error) => {
            let report = Report::new(Severity::Fatal, format!("{}: {}", source.path, disk::describe(&error)));
            return Translation { reports: vec![report], ..Translation::default() };
        }
    };
    let preprocess = preprocess::Options {
        is_assembly: matches!(source.kind, Kind::Assembly | Kind::AssemblyWithMacros),
        is_preprocessed: source.kind == Kind::PreprocessedC,
        ..options.complete_preprocess()
    };
    let context = Context::new(options.language, options.layout(), options.warnings);
    let mut preprocessor = Preprocessor::new(context, main, &disk, &preprocess, |_, _| 0);
    let output = timings.time(Stage::Preprocess, || match product {
        Product::Preprocessed { line_markers } => preprocessor.print(line_markers),
        Product::Macros => preprocessor.print_macros(),
        _ => {
            let mut tokens = Vec::new();
            while tokens.last().is_none_or(|last: &preprocess::Token| last.kind != preprocess::TokenKind::Eof) {
                tokens.clear();
                preprocessor.fill(&mut tokens);
            }
            Vec::new()
        }
    });
    Translation {
        output: Some(output).filter(|_| !preprocessor.context.diagnostics.has_errors()),
        reports: Report::all(&preprocessor.context),
        dependencies: preprocessor.dependencies().to_vec(),
        timings,
    }
}
