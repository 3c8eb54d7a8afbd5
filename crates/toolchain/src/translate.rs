//! One source file, through as many stages as its product needs.

use std::io::{self, Write};

use base::{Context, Severity};
use preprocess::{Dependency, File, Files, Preprocessor};

use crate::assemble::Assemble;
use crate::compile::Compile;
use crate::disk::{self, Disk};
use crate::host::Identity;
use crate::{Cores, Options, Report, Stage, Timings, View, activity, inspect, runtime};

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
    Shown(crate::View),
    Inspected(inspect::Stage),
    Assembly,
    Object,
}

pub enum Output {
    Text(Vec<u8>),
    Object(link::Object<'static>),
    Inspected(Box<inspect::Inspection>),
}

impl Output {
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Output::Text(text) => out.write_all(text),
            Output::Object(object) => object.write(out),
            Output::Inspected(_) => Err(io::Error::other("an inspection is not a file")),
        }
    }
}

#[derive(Default)]
pub struct Translation {
    /// `None` after an error.
    pub output: Option<Output>,
    pub reports: Vec<Report>,
    pub dependencies: Vec<Dependency>,
    /// The files on disk that were read, which no output may replace.
    pub read: Vec<Identity>,
    pub timings: Timings,
}

pub fn translate(source: &Source, product: Product, options: &Options, cores: &Cores) -> Translation {
    let disk = Disk::new(options.fixed_time);
    let mut timings = Timings::new(options.timed);
    match timings.time(Stage::Preprocess, || disk.read_input(&source.path)) {
        Ok(main) => {
            let mut translation = translate_file(main, source.kind, &disk, product, options, cores);
            translation.timings.add(&timings);
            Translation { read: disk.identities.take(), ..translation }
        }
        Err(error) => unreadable(source, &error),
    }
}

/// Assembles several files as if they were one.
pub fn assemble_together(sources: &[&Source], options: &Options, cores: &Cores) -> Translation {
    let (disk, mut text) = (Disk::new(None), Vec::new());
    for source in sources {
        let read = disk.read_input(&source.path).and_then(|file| {
            Ok((file.path, file.plain_text(&disk).map_err(|fault| io::Error::other(fault.to_string()))?))
        });
        match read {
            Ok((path, part)) => {
                let marker = format!("# 1 \"{}\"\n", path.replace('\n', "?"));
                text.extend([marker.as_bytes(), part, b"\n"].concat());
            }
            Err(error) => return unreadable(source, &error),
        }
    }
    let main =
        File { path: sources.first().map_or("", |first| &first.path), text: &text, identity: (0, 1), modified: 0 };
    let translation = translate_file(main, Kind::Assembly, &disk, Product::Object, options, cores);
    Translation { read: disk.identities.take(), ..translation }
}

fn unreadable(source: &Source, error: &io::Error) -> Translation {
    refusal(format!("{}: {}", source.path, disk::describe(error)))
}

fn refusal(message: String) -> Translation {
    Translation { reports: vec![Report::new(Severity::Fatal, message)], ..Translation::default() }
}

/// The source that preprocessed text was made from, so that an object does not name a temporary file of distcc's.
fn first_name(text: &[u8]) -> Option<&str> {
    let marker = text.strip_prefix(b"# ")?.split(|&byte| byte == b'\n').next()?;
    str::from_utf8(marker).ok()?.split('"').nth(1).filter(|name| !name.contains('\\'))
}

pub(crate) fn translate_file(
    main: File,
    kind: Kind,
    files: &dyn Files,
    product: Product,
    options: &Options,
    cores: &Cores,
) -> Translation {
    activity::set("reading", main.path);
    let main = match main.plain_text(files) {
        Ok(text) => File { text, ..main },
        Err(fault) => return refusal(fault.in_file(main.path)),
    };
    let options = &*options.for_language();
    let mut preprocess = options.complete_preprocess();
    preprocess.is_assembly = matches!(kind, Kind::Assembly | Kind::AssemblyWithMacros);
    preprocess.is_preprocessed |= kind == Kind::PreprocessedC;
    let mut context = Context::new(options.language, options.layout(), options.warnings);
    (context.timings, context.observer) = (Timings::new(options.timed), activity::set_bytes);
    context.timings.switch(Some(Stage::Preprocess));
    let source = &mut Preprocessor::new(context, main, files, &preprocess, front::has_feature);
    let output = match (product, kind) {
        (Product::Macros, _) => Some(Output::Text(source.print_macros())),
        (Product::Preprocessed { .. } | Product::Assembly, Kind::Assembly) => Some(Output::Text(main.text.into())),
        (Product::Preprocessed { line_markers }, _) => Some(Output::Text(source.print(line_markers))),
        (Product::Assembly, Kind::AssemblyWithMacros) => Some(Output::Text(source.print(true))),
        (Product::Shown(_) | Product::Inspected(_), Kind::Assembly | Kind::AssemblyWithMacros) => {
            source.context.report(base::Diagnostic::error(base::Span::NONE, "only the stages of C can be shown"));
            None
        }
        (_, Kind::Assembly | Kind::AssemblyWithMacros) => {
            let text = if kind == Kind::Assembly { main.text } else { files.keep(&source.print(true)) };
            options.dispatch(Assemble { context: &mut source.context, files, path: main.path, text, options })
        }
        (Product::Shown(View::Tree) | Product::Inspected(inspect::Stage::Tree), _)
            if options.language.simple.is_some() =>
        {
            source.context.error(base::Span::NONE, "simple C has no tree: each line goes straight to the IR");
            None
        }
        (_, Kind::C | Kind::PreprocessedC) => {
            if options.language.simple.is_some()
                && source.context.sources.add_file(main.path, main.text, base::Span::NONE, false).is_none()
            {
                source.context.error(base::Span::NONE, format!("{} exceeds 2 GiB", main.path));
            }
            let path = preprocess.is_preprocessed.then(|| first_name(main.text)).flatten().unwrap_or(main.path);
            options.dispatch(Compile { source, path, product, options, cores })
        }
    };
    source.context.timings.switch(None);
    Translation {
        output: output.filter(|_| !source.context.diagnostics.has_errors()),
        reports: Report::all(&source.context),
        dependencies: source
            .dependencies()
            .iter()
            .filter(|it| !it.path.starts_with(runtime::FOLDER))
            .cloned()
            .collect(),
        read: Vec::new(),
        timings: source.context.timings,
    }
}
