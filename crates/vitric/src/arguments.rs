//! Reading gcc's command line, which is too irregular for a parsing library.

use std::ffi::OsString;
use std::path::Path;

use base::symbol::Visibility;
use base::warning::Setting;
use base::{DebugLevel, Spacing, Standard};
use preprocess::Definition;
use toolchain::host::folders_in;
use toolchain::{Choice, Kind, Libc, Protector, Relocation, Source, Target, View};

use crate::invocation::{Goal, Input, Invocation, SavedStages};
use crate::simulation::Simulation;
use crate::{flags, makefile, query, response};

/// gcc's and clang's names after `-f` and `-fno-`, and the passes that they stand for.
const PASS_SWITCHES: [(&[&str], &[&str]); 6] = [
    (&["unroll-loops"], &["unroll"]),
    (&["if-conversion"], &["select"]),
    (&["optimize-sibling-calls"], &["tail-calls"]),
    (&["tree-vectorize"], &["vectorise", "pack"]),
    (&["tree-loop-vectorize", "vectorize"], &["vectorise"]),
    (&["tree-slp-vectorize", "slp-vectorize"], &["pack"]),
];

type Result<T = ()> = std::result::Result<T, String>;

/// Options whose value is joined to them or is the next argument. No name starts with an earlier one.
const WITH_VALUE: [&str; 25] = [
    "-o",
    "-I",
    "-D",
    "-U",
    "-L",
    "-l",
    "-x",
    "-include",
    "-imacros",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-isysroot",
    "-MF",
    "-MT",
    "-MQ",
    "-Xlinker",
    "-Xpreprocessor",
    "-z",
    "-T",
    "--sysroot",
    "--target",
    "--libc",
    "--param",
    "--function",
];

#[derive(Default)]
struct Parser {
    invocation: Invocation,
    /// The arguments not yet read, last first.
    rest: Vec<String>,
    /// `-x`.
    forced_kind: Option<Kind>,
    /// If no file is named.
    reads_standard_input: bool,
    /// `--libc`.
    libc: Option<Libc>,
    /// The `-m` options, which wait until the target is known.
    machine_options: Vec<String>,
    /// The last option that asked for position-independent code, unless a later one undid it.
    position_option: Option<String>,
}

pub fn parse(mut arguments: Vec<OsString>) -> Result<Invocation> {
    let mut parser = Parser::default();
    match arguments.first().and_then(|first| first.to_str()) {
        Some(command @ ("run" | "debug")) => {
            if command == "debug" {
                parser.invocation.simulation = Simulation::debugged();
            }
            let end = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
            parser.invocation.run_with = Some(arguments.drain(end..).skip(1).collect());
            arguments.remove(0);
        }
        Some("show") => {
            let view = arguments.get(1).and_then(|name| View::from_name(name.to_str()?));
            parser.invocation.goal =
                Goal::Show(view.ok_or("usage: vitric show tokens|tree|layout|ir|passes FILE [OPTIONS]")?);
            arguments.drain(..2);
        }
        Some("cc1") => arguments[0] = "-S".into(),
        Some("as") => {
            arguments.retain(|argument| !["--64", "--noexecstack"].iter().any(|usual| argument == usual));
            arguments.iter_mut().filter(|argument| *argument == "--32").for_each(|argument| *argument = "-m32".into());
            arguments[0] = "-c".into();
            (parser.forced_kind, parser.invocation.output) = (Some(Kind::Assembly), Some("a.out".into()));
            parser.reads_standard_input = true;
        }
        Some("ld") => parser.invocation.is_bare_link = true,
        Some("help") => arguments[0] = "--help".into(),
        _ => {}
    }
    let text = |argument: OsString| argument.into_string().map_err(|bytes| format!("{bytes:?} is not valid UTF-8"));
    let words = arguments.into_iter().map(text).collect::<Result<_>>()?;
    parser.rest = response::expand(words, &mut parser.invocation.response_files)?;
    if parser.invocation.is_bare_link {
        for word in parser.rest.split_off(1) {
            match word.split_once('=') {
                Some((name @ ("--libc" | "--target"), value)) => parser.option_with_value(name, value.into())?,
                _ => parser.invocation.inputs.push(Input::Linker(word)),
            }
        }
        parser.choose_library()?;
        return Ok(parser.invocation);
    }
    parser.rest.reverse();
    while let Some(argument) = parser.rest.pop() {
        parser.argument(&argument)?;
    }
    if parser.reads_standard_input && parser.invocation.inputs.is_empty() {
        parser.input("-")?;
    }
    parser.choose_machine()?;
    parser.prepare_simulation()?;
    parser.choose_library()?;
    parser.environment()?;
    Ok(parser.invocation)
}

impl Parser {
    fn argument(&mut self, argument: &str) -> Result {
        if argument == "-" || !argument.starts_with('-') {
            return self.input(argument);
        }
        if self.invocation.run_with.is_some() && self.invocation.simulation.take(argument, || self.rest.pop())? {
            return Ok(());
        }
        if self.plain_option(argument) || self.link_option(argument) {
            return Ok(());
        }
        if let Some((name, joined)) = WITH_VALUE.iter().find_map(|name| Some((*name, argument.strip_prefix(name)?))) {
            let joined = if name.starts_with("--") { joined.trim_start_matches('=') } else { joined };
            let value = if joined.is_empty() { self.value_after(name)? } else { joined.into() };
            return self.option_with_value(name, value);
        }
        match argument.split_at_checked(2).unwrap_or_default() {
            ("-O", level) => self.optimization(level),
            ("-g", name) => self.debug_level(name),
            ("-W", name) => self.warning(name),
            ("-m", _) => {
                self.machine_options.push(argument.into());
                Ok(())
            }
            ("-f", name) if self.switch(name) => Ok(()),
            _ if query::is_query(argument) => {
                self.invocation.queries.push(argument.into());
                Ok(())
            }
            _ => self.assignment(argument),
        }
    }

    fn value_after(&mut self, option: &str) -> Result<String> {
        self.rest.pop().ok_or_else(|| format!("missing argument to '{option}'"))
    }

    fn input(&mut self, path: &str) -> Result {
        let kind = match Path::new(path).extension().and_then(|extension| extension.to_str()) {
            _ if self.forced_kind.is_some() => self.forced_kind,
            _ if path == "-" => Some(Kind::C),
            Some("c" | "h") => Some(Kind::C),
            Some("i") => Some(Kind::PreprocessedC),
            Some("s") => Some(Kind::Assembly),
            Some("S" | "sx") => Some(Kind::AssemblyWithMacros),
            Some("cc" | "cpp" | "cxx" | "c++" | "C" | "hpp") => {
                return Err(format!("{path} is C++, and vitric compiles C"));
            }
            _ => None,
        };
        let path = path.into();
        self.invocation.inputs.push(match kind {
            Some(kind) => Input::Source(Source { path, kind }),
            None => Input::File(path),
        });
        Ok(())
    }

    fn plain_option(&mut self, option: &str) -> bool {
        let invocation = &mut self.invocation;
        let options = &mut invocation.options;
        match option {
            "-E" => invocation.goal = invocation.goal.min(Goal::Preprocess),
            "-fsyntax-only" => invocation.goal = invocation.goal.min(Goal::Check),
            "-S" => invocation.goal = invocation.goal.min(Goal::Assembly),
            "-c" => invocation.goal = invocation.goal.min(Goal::Object),
            "-M" | "-MM" | "-MD" | "-MMD" => {
                options.preprocess.list_dependencies = true;
                invocation.make_rule.omits_system_headers = option.starts_with("-MM");
                if !option.ends_with('D') {
                    invocation.goal = Goal::Dependencies;
                }
            }
            "-MP" => invocation.make_rule.phony_headers = true,
            "-MG" => options.preprocess.allow_missing_headers = true,
            "-C" => options.preprocess.keeps_comments = true,
            "-save-temps" | "--save-temps" | "-save-temps=obj" => {
                invocation.saved_stages = Some(SavedStages::BesideOutput)
            }
            "-save-temps=cwd" => invocation.saved_stages = Some(SavedStages::Here),
            "-P" => invocation.no_line_markers = true,
            "-dM" => invocation.lists_macros = true,
            "-v" | "--verbose" => invocation.is_verbose = true,
            "-###" => invocation.is_dry_run = true,
            "-nostdinc" => options.preprocess.no_standard_includes = true,
            "-trigraphs" => options.preprocess.trigraphs = true,
            "-pthread" => options.preprocess.definitions.push(Definition::Define("_REENTRANT".into())),
            "-ansi" => (options.language.standard, options.language.gnu) = (Standard::C89, false),
            "-w" => options.warnings.silent = true,
            "-pedantic" | "--pedantic" | "-pedantic-errors" | "--pedantic-errors" => {
                options.warnings.set("pedantic", Setting::On);
                options.warnings.pedantic_errors |= option.ends_with("errors");
            }
            "-masm=intel" | "-masm=att" => options.code.intel_syntax = option.ends_with("intel"),
            _ => return false,
        }
        true
    }

    fn link_option(&mut self, option: &str) -> bool {
        let linking = &mut self.invocation.linking;
        match option {
            "-shared" | "--shared" => linking.is_shared = true,
            "-static" | "--static" => linking.is_static = true,
            "-static-pie" => (linking.is_static, linking.is_pie) = (true, Some(true)),
            "-r" => linking.is_relocatable = true,
            "-pie" | "-no-pie" => linking.is_pie = Some(option == "-pie"),
            "-nostartfiles" => linking.no_start_files = true,
            "-nodefaultlibs" | "-nolibc" => linking.no_default_libraries = true,
            "-nostdlib" => (linking.no_start_files, linking.no_default_libraries) = (true, true),
            "-rdynamic" | "-export-dynamic" => self.pass_to_linker(["--export-dynamic"]),
            "-s" => self.pass_to_linker(["-s"]),
            "-u" | "-e" if let Some(symbol) = self.rest.pop() => self.pass_to_linker([option, &symbol]),
            _ if let Some(list) = option.strip_prefix("-Wl,") => self.pass_to_linker(list.split(',')),
            _ => return false,
        }
        true
    }

    fn pass_to_linker<'a>(&mut self, arguments: impl IntoIterator<Item = &'a str>) {
        self.invocation.inputs.extend(arguments.into_iter().map(|argument| Input::Linker(argument.into())));
    }

    fn option_with_value(&mut self, name: &str, value: String) -> Result {
        let Invocation { options, make_rule, output, .. } = &mut self.invocation;
        let preprocess = &mut options.preprocess;
        match name {
            "-o" => *output = Some(value),
            "-I" => preprocess.include_dirs.push(value),
            "-D" => preprocess.definitions.push(Definition::Define(value)),
            "-U" => preprocess.definitions.push(Definition::Undefine(value)),
            "-include" => preprocess.forced_includes.push(value),
            "-imacros" => preprocess.macro_files.push(value),
            "-isystem" => preprocess.system_dirs.push(value),
            "-iquote" => preprocess.quote_dirs.push(value),
            "-idirafter" => preprocess.late_dirs.push(value),
            "-MF" => make_rule.path = Some(value),
            "-MT" => make_rule.targets.push(value),
            "-MQ" => make_rule.targets.push(makefile::quote(&value)),
            "--sysroot" | "-isysroot" => options.sysroot = value,
            "--target" => {
                let known = || Target::ALL.map(|target| target.facts().name).join(", ");
                options.target = Target::named(&value)
                    .ok_or_else(|| format!("unknown target '{value}'; the targets are {}", known()))?
            }
            "--libc" if value == "builtin" => self.libc = Some(Libc::Builtin),
            "--libc" if value == "system" => self.libc = Some(Libc::System),
            "--libc" => return Err(format!("unknown C library '{value}'; it is 'system' or 'builtin'")),
            "--param" => {}
            "--function" => options.shown_function = Some(value),
            "-x" => self.forced_kind = language(&value)?,
            "-Xpreprocessor" => self.rest.push(value),
            "-Xlinker" => self.pass_to_linker([value.as_str()]),
            _ => self.pass_to_linker([name, &value]),
        }
        Ok(())
    }

    fn optimization(&mut self, level: &str) -> Result {
        let options = &mut self.invocation.options;
        options.code.for_size = matches!(level, "s" | "z");
        options.language.optimization = match level {
            "" | "g" => 1,
            "s" | "z" => 2,
            "fast" => 3,
            _ => level.parse::<u8>().map_err(|_| format!("unrecognized optimization level '-O{level}'"))?.min(3),
        };
        Ok(())
    }

    /// Every name for DWARF gives version 5.
    fn debug_level(&mut self, name: &str) -> Result {
        self.invocation.options.language.debug = match name.strip_prefix("gdb").unwrap_or(name) {
            "0" => DebugLevel::None,
            "1" | "line-tables-only" | "mlt" => DebugLevel::Lines,
            "" | "2" | "3" | "dwarf" | "dwarf-2" | "dwarf-3" | "dwarf-4" | "dwarf-5" => DebugLevel::Full,
            _ => return flags::check_other(&format!("-g{name}")),
        };
        Ok(())
    }

    fn warning(&mut self, name: &str) -> Result {
        let policy = &mut self.invocation.options.warnings;
        match name {
            "" => _ = policy.set("extra", Setting::On),
            "error" | "no-error" => policy.all_errors = name == "error",
            "system-headers" | "no-system-headers" => policy.system_headers = name == "system-headers",
            "fatal-errors" => policy.max_errors = 1,
            _ if name.starts_with("a,") => flags::check_other(&format!("-W{name}"))?,
            _ if let Some(list) = name.strip_prefix("p,") => self.preprocessor_options(list),
            // As in gcc, turning off an unknown warning is no error.
            _ if let Some(name) = name.strip_prefix("no-error=") => _ = policy.set(name, Setting::NotError),
            _ if let Some(name) = name.strip_prefix("no-") => _ = policy.set(name, Setting::Off),
            _ => {
                let (own, setting) =
                    name.strip_prefix("error=").map_or((name, Setting::On), |own| (own, Setting::Error));
                if !policy.set(own, setting) && !flags::is_other_warning(own) {
                    return Err(format!("unrecognized command-line option '-W{name}'"));
                }
            }
        }
        Ok(())
    }

    /// `-Wp,`, where `-MD` and `-MMD` take the file's name.
    fn preprocessor_options(&mut self, list: &str) {
        for option in list.rsplit(',') {
            if matches!(option, "-MD" | "-MMD") {
                self.rest.push("-MF".into());
            }
            self.rest.push(option.into());
        }
    }

    /// `-fNAME` and `-fno-NAME`.
    fn switch(&mut self, name: &str) -> bool {
        let (name, on) = name.strip_prefix("no-").map_or((name, true), |name| (name, false));
        let options = &mut self.invocation.options;
        let (language, code) = (&mut options.language, &mut options.code);
        if matches!(name, "pic" | "PIC" | "pie" | "PIE") {
            self.position_option = on.then(|| format!("-f{name}"));
        }
        match name {
            "pic" | "PIC" | "pie" | "PIE" if !on => code.relocation = Relocation::Fixed,
            "pic" | "PIC" => code.relocation = Relocation::Shared,
            "pie" | "PIE" => code.relocation = Relocation::Executable,
            "omit-frame-pointer" => code.omit_frame_pointer = Some(on),
            "stack-protector" | "stack-protector-strong" | "stack-protector-all" if !on => {
                code.protector = Protector::None
            }
            "stack-protector" => code.protector = Protector::Buffers,
            "stack-protector-strong" => code.protector = Protector::Strong,
            "stack-protector-all" => code.protector = Protector::All,
            "stack-clash-protection" => code.probes_stack = on,
            "delayed-branch" => code.leaves_delay_slots = !on,
            "verbose-asm" => code.verbose_assembly = on,
            "function-sections" => code.function_sections = on,
            "data-sections" => code.data_sections = on,
            "inline" => options.optimiser.no_inline = !on,
            _ if let Some(&(_, passes)) = PASS_SWITCHES.iter().find(|(names, _)| names.contains(&name)) => {
                options.optimiser.disabled.retain(|disabled| !passes.contains(&disabled.as_str()));
                options.optimiser.disabled.extend(passes.iter().filter(|_| !on).map(|&pass| pass.into()));
            }
            "opt-info" | "opt-info-all" => (options.optimiser.tells_done, options.optimiser.tells_missed) = (on, on),
            "opt-info-optimized" => options.optimiser.tells_done = on,
            "opt-info-missed" => options.optimiser.tells_missed = on,
            "checking" => code.check = on,
            "signed-char" => options.char_is_signed = Some(on),
            "unsigned-char" => options.char_is_signed = Some(!on),
            "hosted" | "freestanding" => {
                language.hosted = on == (name == "hosted");
                language.builtins = language.hosted;
            }
            "builtin" => language.builtins = on,
            _ if name.starts_with("builtin-") && !on => language.builtins = false,
            "gnu89-inline" => language.gnu89_inline = on,
            "common" => language.common = on,
            "wrapv" => language.wrapping_overflow = on,
            "strict-overflow" => language.wrapping_overflow = !on,
            "strict-aliasing" => language.strict_aliasing = on,
            "check-prototypes" => {
                language.records_prototypes = on;
                self.pass_to_linker([if on { "--check-prototypes" } else { "--no-check-prototypes" }]);
            }
            "classes" => language.classes = on,
            "strict-spacing" => language.simple = on.then_some(Spacing::Required),
            "short-enums" => language.short_enums = on,
            "permissive" => options.warnings.permissive = on,
            "preprocessed" => options.preprocess.is_preprocessed = on,
            "time-report" => options.timed = on,
            "diagnostics-color" => self.invocation.colour = Some(on),
            _ => return false,
        }
        true
    }

    /// `-NAME=VALUE`, or else an option that has no effect.
    fn assignment(&mut self, option: &str) -> Result {
        let (name, value) = option.split_once('=').unwrap_or_default();
        let invalid = || format!("invalid value in '{option}'");
        let options = &mut self.invocation.options;
        match name {
            "-std" | "--std" => {
                (options.language.standard, options.language.gnu) = standard(value).ok_or_else(invalid)?
            }
            "-fmax-errors" => options.warnings.max_errors = value.parse().map_err(|_| invalid())?,
            "-fpass-limit" => options.optimiser.limit = Some(value.parse().map_err(|_| invalid())?),
            "-fdisable-pass" => {
                let known = toolchain::pass_names();
                if !value.split(',').all(|name| known.contains(&name)) {
                    return Err(format!("{}; the passes are {}", invalid(), known.join(", ")));
                }
                options.optimiser.disabled.extend(value.split(',').map(String::from));
            }
            "-fthreads" => self.invocation.threads = Some(value.parse().map_err(|_| invalid())?),
            "-fvisibility" => options.language.visibility = visibility(value).ok_or_else(invalid)?,
            "-fdiagnostics-color" if value == "auto" => self.invocation.colour = None,
            "-fdiagnostics-color" if matches!(value, "always" | "never") => {
                self.invocation.colour = Some(value == "always")
            }
            "-ffile-prefix-map" | "-fmacro-prefix-map" | "-fdebug-prefix-map" => {
                let (old, new) = value.rsplit_once('=').ok_or_else(invalid)?;
                let pair = || (old.into(), new.into());
                options.preprocess.prefix_map.extend((name != "-fdebug-prefix-map").then(pair));
                options.debug_prefix_map.extend((name != "-fmacro-prefix-map").then(pair));
            }
            _ => flags::check_other(option)?,
        }
        Ok(())
    }

    fn choose_machine(&mut self) -> Result {
        let options = &mut self.invocation.options;
        let is_width = |option: &&String| matches!(option.as_str(), "-m32" | "-m64");
        if let Some(option) = self.machine_options.iter().rfind(is_width) {
            let target = options.target.with_word_bits(if option == "-m32" { 32 } else { 64 });
            options.target = target.ok_or_else(|| format!("'{option}' does not go with the target"))?;
        }
        let facts = options.target.facts();
        if options.language.simple.is_some() && !facts.takes_simple_c {
            return Err("'-fstrict-spacing' is for simple C, which only --target=larc takes".into());
        }
        for option in self.machine_options.iter().filter(|option| !is_width(option)) {
            match options.target.extension_macros(option) {
                Some(macros) => options.preprocess.target_macros.extend(macros.iter().map(|&name| (name, "1"))),
                None if let Some(&(_, choice)) = facts.choices.iter().find(|known| known.0 == option) => match choice {
                    Choice::SecondSyntax => options.code.intel_syntax = true,
                    Choice::SmallModel(is_small) => options.code.small_model = is_small,
                },
                None if facts.implied_options.contains(&option.as_str()) => {}
                None => flags::check_other(option)?,
            }
        }
        match self.position_option.as_ref().filter(|_| !options.target.is_native()) {
            Some(option) => Err(format!(
                "'{option}' is not supported for {}, whose programs are static or have a fixed address",
                facts.name
            )),
            None => Ok(()),
        }
    }

    fn prepare_simulation(&mut self) -> Result {
        let invocation = &mut self.invocation;
        if invocation.simulates(invocation.options.target) && self.libc.replace(Libc::Builtin) == Some(Libc::System) {
            return Err("the simulator runs programs only with the built-in C library".into());
        }
        if invocation.simulates(invocation.options.target) {
            let needed = if invocation.simulation.is_debugged { DebugLevel::Full } else { DebugLevel::Lines };
            invocation.options.language.debug = invocation.options.language.debug.max(needed);
        }
        Ok(())
    }

    fn choose_library(&mut self) -> Result {
        let invocation = &mut self.invocation;
        let Invocation { options, linking, .. } = &*invocation;
        if self.libc == Some(Libc::System) && !options.may_use_system_library() {
            let remedy =
                if options.target.cross_triple().is_some() { ", unless --sysroot gives it another" } else { "" };
            return Err(format!("{} has only the built-in C library{remedy}", options.target.facts().name));
        }
        let may_use_library = match invocation.goal {
            Goal::Link => !linking.no_default_libraries,
            _ => invocation.sources().any(|source| source.kind == Kind::C) && !options.preprocess.no_standard_includes,
        };
        let lacks_headers =
            self.libc.is_none() && options.target.is_native() && may_use_library && !options.has_system_headers();
        // The linker alone learns its target later, so it cannot tell yet whether the note applies.
        invocation.lacks_system_headers = lacks_headers && !invocation.is_bare_link;
        invocation.options.libc = self.libc.unwrap_or(if lacks_headers { Libc::Builtin } else { Libc::System });
        Ok(())
    }

    fn environment(&mut self) -> Result {
        for folder in folders_in("LIBRARY_PATH") {
            self.pass_to_linker(["-L", &folder]);
        }
        let options = &mut self.invocation.options;
        options.preprocess.include_dirs.extend(folders_in("CPATH"));
        options.preprocess.system_dirs.extend(folders_in("C_INCLUDE_PATH"));
        if let Ok(seconds) = std::env::var("SOURCE_DATE_EPOCH") {
            options.fixed_time = Some(seconds.parse().map_err(|_| "SOURCE_DATE_EPOCH must be a number of seconds")?);
        }
        Ok(())
    }
}

fn language(name: &str) -> Result<Option<Kind>> {
    Ok(Some(match name {
        "none" => return Ok(None),
        "c" | "c-header" => Kind::C,
        "cpp-output" => Kind::PreprocessedC,
        "assembler" => Kind::Assembly,
        "assembler-with-cpp" => Kind::AssemblyWithMacros,
        _ => return Err(format!("language '{name}' is not supported; vitric compiles C and assembly")),
    }))
}

/// The standard, and whether GNU extensions may take unreserved names.
fn standard(name: &str) -> Option<(Standard, bool)> {
    let standard = match ["c", "gnu", "iso9899:"].iter().find_map(|family| name.strip_prefix(family))? {
        "89" | "90" | "1990" | "199409" => Standard::C89,
        "99" | "9x" | "1999" => Standard::C99,
        "11" | "1x" | "2011" => Standard::C11,
        "17" | "18" | "2017" | "2018" => Standard::C17,
        "23" | "2x" | "2024" => Standard::C23,
        _ => return None,
    };
    Some((standard, name.starts_with("gnu")))
}

fn visibility(name: &str) -> Option<Visibility> {
    match name {
        "default" => Some(Visibility::Default),
        "protected" => Some(Visibility::Protected),
        "hidden" | "internal" => Some(Visibility::Hidden),
        _ => None,
    }
}
