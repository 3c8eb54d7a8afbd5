//! Carrying out an invocation: which files are translated, and where the results go.

use std::collections::HashSet;
use std::fmt::Write as _;
use std::path::Path;

use base::Severity;
use toolchain::{
    Argument, Cores, Kind, Output, Product, Report, Source, Stage, Target, Timings, Translation, host, running,
    text_files,
};

use crate::invocation::{Goal, Input, Invocation, SavedStages};
use crate::render::{Terminal, tell};
use crate::simulation::Simulation;
use crate::{makefile, query, runner};

/// The fault has been shown.
struct Failed;

type Result<T = ()> = std::result::Result<T, Failed>;

struct Driver<'a> {
    invocation: &'a Invocation,
    terminal: Terminal,
    cores: Cores,
    timings: Timings,
    /// Kept only for `--report`.
    shown: Vec<Report>,
    /// The files that no output may replace.
    inputs: HashSet<host::Identity>,
    /// That of a simulated program.
    status: u8,
}

/// Gives the exit status.
pub fn run(invocation: &Invocation) -> u8 {
    let (terminal, cores) = (Terminal::new(invocation.colour), Cores::new(invocation.threads));
    let timings = Timings::new(invocation.options.timed);
    // Sources and what they include join these as they are read.
    let files =
        invocation.inputs.iter().filter_map(|input| if let Input::File(path) = input { Some(path) } else { None });
    let inputs = files.chain(&invocation.response_files).filter_map(|path| host::identify(path)).collect();
    let mut driver = Driver { invocation, terminal, cores, timings, shown: Vec::new(), inputs, status: 0 };
    if driver.run().is_ok() {
        return driver.status;
    }
    if driver.report_clash().is_none() {
        _ = runner::record_failure(&invocation.simulation, &driver.shown).map_err(|message| driver.fail(message));
    }
    1
}

impl Driver<'_> {
    fn run(&mut self) -> Result {
        let invocation = self.invocation;
        let is_verbose = invocation.is_verbose || invocation.is_dry_run;
        if is_verbose {
            tell(&query::verbose(&invocation.options, invocation.sources().next().is_some()));
        }
        if let Some(usage) = &invocation.usage {
            return self.write("-", &|out| writeln!(out, "{usage}"), false);
        }
        if let Some(query) = invocation.queries.first() {
            let answer = query::answer(query, &invocation.options).map_err(|message| self.fail(message))?;
            return self.write("-", &|out| writeln!(out, "{answer}"), false);
        }
        if invocation.is_dry_run || (is_verbose && invocation.inputs.is_empty()) {
            return Ok(());
        }
        self.check_request()?;
        if invocation.lacks_system_headers {
            let message = "this system has no C headers, so the built-in C library is used (--libc=builtin)";
            self.terminal.show(&[Report::new(Severity::Note, message)]);
        }
        let outcome = if invocation.goal == Goal::Link { self.build_program() } else { self.translate_each() };
        self.report_time();
        outcome
    }

    fn show(&mut self, reports: &[Report]) {
        self.terminal.show(reports);
        if self.invocation.simulation.report_path.is_some() {
            self.shown.extend_from_slice(reports);
        }
    }

    fn fail(&mut self, message: impl Into<String>) -> Failed {
        self.show(&[Report::error(message)]);
        Failed
    }

    /// An input that `--report` would overwrite.
    fn report_clash(&self) -> Option<&str> {
        let Simulation { report_path, input_path, .. } = &self.invocation.simulation;
        let mut inputs = self.invocation.input_paths().chain(input_path.as_deref());
        inputs.find(|input| report_path.as_ref().is_some_and(|path| host::is_same_file(path, input)))
    }

    fn check_request(&mut self) -> Result {
        let invocation = self.invocation;
        let has_many_outputs = (Goal::Preprocess..Goal::Link).contains(&invocation.goal)
            && invocation.sources().count() > 1
            && !invocation.joins_sources;
        let message = if invocation.inputs.is_empty() {
            "no input files; 'vitric --help' shows the usage"
        } else if invocation.run_with.is_some() && (invocation.goal != Goal::Link || invocation.output.is_some()) {
            "'vitric run' writes no file, so it takes none of -o, -c, -S and -E"
        } else if let Some(input) = self.report_clash() {
            &format!("input file '{input}' is the same as the report")
        } else if has_many_outputs && invocation.output.is_some() && invocation.goal != Goal::Check {
            "cannot specify '-o' with '-c', '-S' or '-E' with multiple files"
        } else {
            return Ok(());
        };
        Err(self.fail(message))
    }

    fn product(&self) -> Product {
        match self.invocation.goal {
            Goal::Preprocess if self.invocation.lists_macros => Product::Macros,
            Goal::Dependencies | Goal::Preprocess => {
                Product::Preprocessed { line_markers: !self.invocation.no_line_markers }
            }
            Goal::Check => Product::Nothing,
            Goal::Show(view) => Product::Shown(view),
            Goal::Assembly => Product::Assembly,
            Goal::Object | Goal::Link => Product::Object,
        }
    }

    /// Translates all sources side by side, and shows their reports in order. A failed one gives `None`.
    fn translate_all(&mut self) -> Vec<Option<Output>> {
        let (invocation, product) = (self.invocation, self.product());
        let sources: Vec<&Source> = invocation.sources().collect();
        let translate = |source: &&Source| toolchain::translate(source, product, &invocation.options, &self.cores);
        let translations = match invocation.joins_sources && sources.len() > 1 {
            true => vec![toolchain::assemble_together(&sources, &invocation.options, &self.cores)],
            false => self.cores.map(&sources, translate),
        };
        self.inputs.extend(translations.iter().flat_map(|translation| &translation.read));
        let finish = |(source, translation): (&Source, Translation)| {
            self.show(&translation.reports);
            self.timings.add(&translation.timings);
            translation.output.as_ref()?;
            self.write_make_rule(source, &translation).ok()?;
            self.save_stages(source).ok()?;
            translation.output
        };
        sources.into_iter().zip(translations).map(finish).collect()
    }

    fn translate_each(&mut self) -> Result {
        let invocation = self.invocation;
        let mut outcome = Ok(());
        for input in &invocation.inputs {
            match input {
                Input::File(path) if !Path::new(path).exists() => {
                    outcome = Err(self.fail(format!("{path}: No such file or directory")))
                }
                Input::File(path) => {
                    let message = format!("{path}: linker input file unused because linking not done");
                    self.terminal.show(&[Report::new(Severity::Warning, message)]);
                }
                _ => {}
            }
        }
        for (source, output) in invocation.sources().zip(self.translate_all()) {
            let written = output.ok_or(Failed).and_then(|output| match self.output_path(source) {
                Some(path) => self.write(&path, &|out| output.write_to(out), false),
                None => Ok(()),
            });
            outcome = outcome.and(written);
        }
        outcome
    }

    fn output_path(&self, source: &Source) -> Option<String> {
        let default = match self.invocation.goal {
            Goal::Dependencies | Goal::Check => return None,
            Goal::Preprocess | Goal::Show(_) => "-".into(),
            Goal::Assembly => named_after(source, "s"),
            Goal::Object | Goal::Link => named_after(source, "o"),
        };
        Some(self.invocation.output.clone().unwrap_or(default))
    }

    /// The stages hand each other no text, so `-save-temps` makes each file by a translation of its own.
    fn save_stages(&mut self, source: &Source) -> Result {
        let Invocation { saved_stages: Some(place), goal, output, options, .. } = self.invocation else {
            return Ok(());
        };
        let is_c = matches!(source.kind, Kind::C | Kind::PreprocessedC);
        let preprocessed = Product::Preprocessed { line_markers: true };
        let stages = [
            (source.kind == Kind::C && *goal >= Goal::Assembly, preprocessed, "i"),
            (source.kind == Kind::AssemblyWithMacros && *goal >= Goal::Object, preprocessed, "s"),
            (is_c && *goal >= Goal::Object, Product::Assembly, "s"),
            (*goal == Goal::Link, Product::Object, "o"),
        ];
        if source.path == "-" {
            return Err(self.fail("'-save-temps' needs a file, not standard input"));
        }
        for (_, product, extension) in stages.into_iter().filter(|stage| stage.0) {
            // As gcc names them: after the output, and when linking after the source too.
            let path = match output.as_deref().filter(|output| *output != "-" && *output != "/dev/null") {
                output if *goal == Goal::Link => {
                    format!("{}-{}", output.unwrap_or("a"), named_after(source, extension)).into()
                }
                Some(output) => Path::new(output).with_extension(extension),
                None => named_after(source, extension).into(),
            };
            let path =
                if *place == SavedStages::Here { path.file_name().unwrap_or_default() } else { path.as_os_str() };
            let output = toolchain::translate(source, product, options, &self.cores).output.ok_or(Failed)?;
            self.write(&path.to_string_lossy(), &|out| output.write_to(out), false)?;
        }
        Ok(())
    }

    fn write_make_rule(&mut self, source: &Source, translation: &Translation) -> Result {
        let Invocation { goal, make_rule, output, options, .. } = self.invocation;
        if !options.preprocess.list_dependencies {
            return Ok(());
        }
        let object = output.clone().filter(|_| *goal > Goal::Preprocess).unwrap_or_else(|| named_after(source, "o"));
        let path = make_rule.path.clone().unwrap_or_else(|| match (goal, output) {
            (Goal::Dependencies, _) => output.clone().unwrap_or("-".into()),
            (_, Some(output)) => Path::new(output).with_extension("d").to_string_lossy().into_owned(),
            (_, None) => named_after(source, "d"),
        });
        let rule = makefile::rule(make_rule, &object, &source.path, &translation.dependencies);
        self.write(&path, &|out| out.write_all(rule.as_bytes()), false)
    }

    fn build_program(&mut self) -> Result {
        let invocation = self.invocation;
        if let Some((target, file)) = self.given_executable().transpose().map_err(|message| self.fail(message))? {
            return self.start(target, &file);
        }
        let linked = if invocation.is_bare_link {
            let words: Vec<_> = invocation.linker_words().map(String::from).collect();
            toolchain::link_alone(&words, &invocation.options, &self.cores)
        } else {
            let arguments = self.linker_arguments()?;
            self.timings.time(Stage::Link, || toolchain::link(arguments, &invocation.options, &self.cores))
        };
        self.show(&linked.reports);
        self.inputs.extend(linked.read);
        if linked.wants_version {
            return self.write("-", &|out| writeln!(out, "{}", query::LINKER_VERSION), false);
        }
        let (image, path) = (linked.image.ok_or(Failed)?, linked.path.unwrap_or("a.out".into()));
        if let Some((path, map)) = &linked.map {
            self.write(path, &|out| out.write_all(map.to_string().as_bytes()), false)?;
        }
        if invocation.run_with.is_none() {
            return self.write(&path, &|out| out.write_all(&image), !invocation.linking.is_relocatable);
        }
        self.start(invocation.options.target, &image)
    }

    /// The only input of `vitric run` as an ELF image, if it needs no linking.
    fn given_executable(&self) -> Option<std::result::Result<(Target, Vec<u8>), String>> {
        let mut inputs = self.invocation.inputs.iter().filter(|input| !matches!(input, Input::Linker(_)));
        let (Some(_), Some(Input::File(path)), None) = (&self.invocation.run_with, inputs.next(), inputs.next()) else {
            return None;
        };
        let file = std::fs::read(path).ok()?;
        let target = match running::target_of(&file) {
            Some(target) => return Some(Ok((target, file))),
            None if self.invocation.runs_unlinked => self.invocation.options.target,
            None => text_files::target_of(&file).filter(|&target| !text_files::needs_link(&file, target))?,
        };
        Some(text_files::image(path, &file, target).map(|image| (target, image)))
    }

    fn start(&mut self, target: Target, file: &[u8]) -> Result {
        let invocation = self.invocation;
        let (path, arguments) =
            (invocation.input_paths().next().unwrap_or("a.out"), invocation.run_with.as_deref().unwrap_or_default());
        let name = path.strip_suffix(".c").unwrap_or(path);
        if invocation.simulates(target) {
            let outcome = runner::simulate(file, name, arguments, &invocation.simulation, &self.terminal, &self.shown);
            return outcome.map(|status| self.status = status).map_err(|message| self.fail(message));
        }
        self.report_time();
        let error = host::execute(file, name, arguments);
        Err(self
            .fail(format!("cannot run the program: {}; --sim runs it in the simulator", toolchain::describe(&error))))
    }

    /// Compiles the sources, whose objects take their places among the arguments.
    fn linker_arguments(&mut self) -> Result<Vec<Argument<'static>>> {
        let invocation = self.invocation;
        let mut outputs = self.translate_all().into_iter();
        let argument = |input: &Input| match input {
            Input::File(word) | Input::Linker(word) => Ok(Argument::Word(word.clone())),
            Input::Source(source) => match outputs.next().flatten() {
                Some(Output::Object(object)) => Ok(Argument::Object(source.path.clone(), Box::new(object))),
                _ => Err(Failed),
            },
        };
        let mut arguments = invocation.inputs.iter().map(argument).collect::<Result<Vec<_>>>()?;
        arguments.extend(invocation.output.iter().flat_map(|path| ["-o".into(), path.clone()]).map(Argument::Word));
        let linking = toolchain::Linking { is_for_file: invocation.run_with.is_none(), ..invocation.linking };
        Ok(linking.surround(arguments, &invocation.options))
    }

    fn write(&mut self, path: &str, contents: host::Contents, is_executable: bool) -> Result {
        if path != "-" && host::identify(path).is_some_and(|output| self.inputs.contains(&output)) {
            return Err(self.fail(format!("input file '{path}' is the same as output file")));
        }
        let written = self.timings.time(Stage::Write, || host::write_output(path, contents, is_executable));
        written.map_err(|error| self.fail(format!("cannot write {path}: {}", toolchain::describe(&error))))
    }

    fn report_time(&self) {
        if !self.invocation.options.timed {
            return;
        }
        let tokens = self.timings.tokens;
        let mut table = format!("{:20}{:>10}{:>10}   ({tokens} tokens; all threads)\n", "stage", "ms", "ns/token");
        let rows = Stage::ALL.map(|(stage, name)| (name, self.timings.spent(stage).as_secs_f64()));
        let total = ("total", rows.iter().map(|row| row.1).sum());
        for (name, seconds) in rows.into_iter().chain([total]).filter(|row| row.1 > 0.0) {
            let each = if tokens == 0 { String::new() } else { format!("{:.1}", seconds * 1e9 / tokens as f64) };
            _ = writeln!(table, "{name:20}{:10.3}{each:>10}", seconds * 1e3);
        }
        tell(&table);
    }
}

/// A file in the working directory.
fn named_after(source: &Source, extension: &str) -> String {
    format!("{}.{extension}", Path::new(&source.path).file_stem().unwrap_or_default().display())
}
