//! One source file, through as many stages as its product needs.

use std::io::{self, Write};

use base::{Context, Severity};
use preprocess::{Dependency, File, Files, Preprocessor};

use crate::assemble::Assemble;
use crate::compile::Compile;
use crate::disk::{self, Disk};
use crate::{Cores, Options, Report, Stage, Timings, activity, target};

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

pub enum Output {
    Text(Vec<u8>),
    Object(link::Object<'static>),
}

impl Output {
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Output::Text(text) => out.write_all(text),
            Output::Object(object) => object.write(out),
        }
    }
}

#[derive(Default)]
pub struct Translation {
    /// `None` after an error.
    pub output: Option<Output>,
    pub reports: Vec<Report>,
    pub dependencies: Vec<Dependency>,
    pub timings: Timings,
}

pub fn translate(source: &Source, product: Product, options: &Options, cores: &Cores) -> Translation {
    let disk = Disk::new(options.fixed_time);
    let mut timings = Timings::new(options.timed);
    match timings.time(Stage::Preprocess, || disk.read_input(&source.path)) {
        Ok(main) => {
            let mut translation = translate_file(main, source.kind, &disk, product, options, cores);
            translation.timings.add(&timings);
            translation
        }
        Err(error) => {
            let report = Report::new(Severity::Fatal, format!("{}: {}", source.path, disk::describe(&error)));
            Translation { reports: vec![report], ..Translation::default() }
        }
    }
}

pub(crate) fn translate_file(
    main: File,
    kind: Kind,
    disk: &Disk,
    product: Product,
    options: &Options,
    cores: &Cores,
) -> Translation {
    activity::set("reading", main.path);
    let mut timings = Timings::new(options.timed);
    let mut preprocess = options.complete_preprocess();
    preprocess.is_assembly = matches!(kind, Kind::Assembly | Kind::AssemblyWithMacros);
    preprocess.is_preprocessed |= kind == Kind::PreprocessedC;
    let context = Context::new(options.language, options.layout(), options.warnings);
    let mut preprocessor = Preprocessor::new(context, main, disk, &preprocess, |_, _| 0);
    let mut print = |line_markers| timings.time(Stage::Preprocess, || preprocessor.print(line_markers));
    let output = match (product, kind) {
        (Product::Macros, _) => Some(Output::Text(preprocessor.print_macros())),
        (Product::Preprocessed { .. } | Product::Assembly, Kind::Assembly) => Some(Output::Text(main.text.into())),
        (Product::Preprocessed { line_markers }, _) => Some(Output::Text(print(line_markers))),
        (Product::Assembly, Kind::AssemblyWithMacros) => Some(Output::Text(print(true))),
        (_, Kind::Assembly | Kind::AssemblyWithMacros) => {
            let text = if kind == Kind::Assembly { main.text } else { disk.keep(&print(true)) };
            let work = Assemble { context: &mut preprocessor.context, path: main.path, text, options };
            timings.time(Stage::Assemble, || target::dispatch(options, work))
        }
        (_, Kind::C | Kind::PreprocessedC) => {
            let work = Compile { preprocessor, path: main.path, product, options, cores, timings: &mut timings };
            let output;
            (preprocessor, output) = target::dispatch(options, work);
            output
        }
    };
    Translation {
        output: output.filter(|_| !preprocessor.context.diagnostics.has_errors()),
        reports: Report::all(&preprocessor.context),
        dependencies: preprocessor.dependencies().to_vec(),
        timings,
    }
}
