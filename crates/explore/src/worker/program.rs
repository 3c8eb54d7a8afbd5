//! The whole project as one program: compiling, linking and running it.

use debugger::{Location, Session};
use serde::{Deserialize, Serialize};
use sim::{Buffers, Stop};
use toolchain::inspect::Origin;
use toolchain::{Argument, Linked, Output, Product, Report};

use super::Bench;
use crate::message::Answer;
use crate::project::{self, Language};

/// Each is about a second's work. Checking and recording a history are slower than plain running.
const MOST_STEPS: u64 = 200_000_000;
const MOST_WATCHED_STEPS: u64 = 20_000_000;
const MOST_MEMORY: u64 = 128 << 20;
const MOST_OUTPUT: u64 = 256 << 10;
const HISTORY: usize = 64 << 20;
const MOST_LEAKS: usize = 20;

/// What the program is given.
#[derive(Clone, Default, PartialEq, Deserialize)]
pub struct Run {
    pub arguments: String,
    pub input: String,
    pub check: bool,
}

/// How far a run has got.
#[derive(Default, Serialize)]
pub struct Progress {
    pub output: String,
    pub errors: String,
    pub ending: Option<Ending>,
    pub findings: Vec<Trouble>,
    pub instructions: u64,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Ending {
    Exit { status: i32 },
    Fault(Trouble),
    Check(Trouble),
    Limit(Trouble),
    NoMain,
}

#[derive(Default, Serialize)]
pub struct Trouble {
    pub text: String,
    pub help: Option<&'static str>,
    /// Innermost first.
    pub stack: Vec<Call>,
    /// Other moments that matter.
    pub notes: Vec<Trouble>,
}

#[derive(Serialize)]
pub struct Call {
    function: String,
    origin: Option<Origin>,
}

/// The project's objects, before they are linked.
struct Objects {
    arguments: Vec<Argument<'static>>,
    /// The functions and variables that they define.
    names: Vec<String>,
}

pub struct Loaded {
    pub session: Session,
    console: Buffers,
}

/// Why there is nothing to load.
pub enum Obstacle {
    NoMain,
    /// The reports say what.
    Errors,
}

pub fn origin(location: &Location) -> Option<Origin> {
    location.source.as_ref().map(|source| Origin { file: source.file.clone(), line: source.line })
}

impl Trouble {
    pub fn plain(text: impl Into<String>) -> Trouble {
        Trouble { text: text.into(), ..Trouble::default() }
    }

    fn at(text: impl Into<String>, stack: impl IntoIterator<Item = Location>) -> Trouble {
        let call =
            |it: Location| Call { origin: origin(&it), function: it.function.unwrap_or(format!("{:#x}", it.address)) };
        Trouble { stack: stack.into_iter().map(call).collect(), ..Trouble::plain(text) }
    }
}

impl Loaded {
    pub fn progress(&self) -> Progress {
        let (session, process) = (&self.session, &self.session.process);
        let mut output = self.console.output();
        output.truncate(process.output_length() as usize);
        let ending = session.explain().map(|it| {
            let notes = it.notes.into_iter().map(|(text, stack)| Trouble::at(text, stack)).collect();
            let trouble =
                Trouble { help: it.help, notes, ..Trouble::at(it.message, it.stack.into_iter().map(|call| call.1)) };
            match process.stop() {
                Some(Stop::Limit(_)) => Ending::Limit(trouble),
                Some(Stop::Finding(_)) => Ending::Check(trouble),
                _ => Ending::Fault(trouble),
            }
        });
        Progress {
            output: String::from_utf8_lossy(&output).into(),
            errors: String::new(),
            ending: ending.or(session.status().map(|status| Ending::Exit { status: status.into() })),
            findings: session
                .leaks()
                .into_iter()
                .take(MOST_LEAKS)
                .map(|leak| Trouble::at(leak.message(), leak.stack))
                .collect(),
            instructions: process.steps(),
        }
    }
}

impl Bench {
    pub fn check(&self) -> Result<Answer<bool>, String> {
        let mut reports = Vec::new();
        Ok(Answer::new(self.compile(&mut reports)?.map(|_| true), &reports))
    }

    /// Compiles with debug data. `None` after an error.
    fn compile(&self, reports: &mut Vec<Report>) -> Result<Option<Objects>, String> {
        let (files, mut objects, mut is_whole) =
            (self.project.in_memory(), Objects { arguments: Vec::new(), names: Vec::new() }, true);
        for (file, source) in self.project.units() {
            let (options, _) = self.project.options(file.language, &["-g"], self.read_options)?;
            let translation = files.translate(&source, Product::Object, &options, &self.cores);
            reports.extend(translation.reports);
            if let Some(Output::Object(object)) = translation.output {
                objects.names.extend(toolchain::inspect::defined_names(&object));
                objects.arguments.push(Argument::Object(source.path, Box::new(object)));
            } else {
                is_whole = false;
            }
        }
        Ok(is_whole.then_some(objects))
    }

    /// Gives the linked program with its map, and the names that the project defines.
    pub fn build(&self, reports: &mut Vec<Report>) -> Result<Result<(Linked, Vec<String>), Obstacle>, String> {
        let Some(Objects { mut arguments, names }) = self.compile(reports)? else { return Ok(Err(Obstacle::Errors)) };
        let (options, linking) = self.project.options(Language::Assembly, &[], self.read_options)?;
        let languages: Vec<_> = self.project.units().map(|(file, _)| file.language).collect();
        let starts_at_top = options.target.is_bare() && languages == [Language::Assembly];
        if !starts_at_top && !names.iter().any(|name| name == "main" || name == "_start") {
            return Ok(Err(Obstacle::NoMain));
        }
        // The map is only returned, never written.
        arguments.push(Argument::Word("-Map=map".into()));
        let mut linked = toolchain::link(linking.surround(arguments, &options), &options, &self.cores);
        reports.append(&mut linked.reports);
        Ok(if linked.image.is_some() { Ok((linked, names)) } else { Err(Obstacle::Errors) })
    }

    pub fn run(&self, run: &Run) -> Result<Answer<Progress>, String> {
        let mut reports = Vec::new();
        let progress = match self.build(&mut reports)? {
            Ok((linked, _)) => {
                let mut loaded = load(&linked, run, false)?;
                loaded.session.process.run(u64::MAX);
                Some(loaded.progress())
            }
            Err(Obstacle::NoMain) => Some(Progress { ending: Some(Ending::NoMain), ..Progress::default() }),
            Err(Obstacle::Errors) => None,
        };
        Ok(Answer::new(progress, &reports))
    }
}

impl Obstacle {
    /// For a view that needs a program.
    pub fn answer<T>(self, mut reports: Vec<Report>) -> Answer<T> {
        if let Obstacle::NoMain = self {
            reports.push(Report::error("there is no main function, so there is no program yet"));
        }
        Answer::new(None, &reports)
    }
}

/// Puts a program in a simulator that has no files.
pub fn load(linked: &Linked, run: &Run, keeps_history: bool) -> Result<Loaded, String> {
    let words = ["program".into()].into_iter().chain(project::arguments(&run.arguments)?);
    let options = sim::Options {
        arguments: words.map(String::into_bytes).collect(),
        check: run.check,
        history: if keeps_history { HISTORY } else { 0 },
        sandbox: true,
        most_steps: if keeps_history || run.check { MOST_WATCHED_STEPS } else { MOST_STEPS },
        most_memory: MOST_MEMORY,
        most_output: MOST_OUTPUT,
        ..sim::Options::default()
    };
    let (image, console) = (linked.image.as_deref().unwrap_or_default(), Buffers::with_input(run.input.as_bytes()));
    let session = toolchain::running::start(image, options, Box::new(console.clone()));
    Ok(Loaded { session: session.map_err(|reason| format!("cannot run the program: {reason}"))?, console })
}
