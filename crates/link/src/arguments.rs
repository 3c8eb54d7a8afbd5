//! GNU ld's command line. An option that would change the result is carried out or refused, never ignored.

use object::elf;

use crate::Object;
use crate::options::{BuildId, Command, Input, InputKind, InputMode, Options, Output, Strip, Symbolic};
use crate::script::number;

pub enum Argument<'a> {
    Word(String),
    /// An object that was just compiled, and a name for messages.
    Object(String, Box<Object<'a>>),
}

/// Options without a value that ask for what happens anyway, or only tune GNU ld's own work.
const IDLE_FLAGS: &str = "eh-frame-hdr allow-shlib-undefined no-allow-shlib-undefined no-copy-dt-needed-entries \
    no-add-needed sort-common warn-common warn-once no-warn-mismatch no-warn-execstack no-warn-rwx-segments \
    warn-shared-textrel warn-textrel relax no-relax no-keep-memory reduce-memory-overheads demangle no-demangle \
    undefined-version no-undefined-version discard-locals discard-all discard-none X x g nostdlib stats no-threads \
    color-diagnostics no-print-gc-sections";
/// The same, with a value.
const IDLE_OPTIONS: &str = "rpath-link m O plugin plugin-opt sort-section compress-debug-sections hash-size icf";
const IDLE_KEYWORDS: &str = "combreloc nocombreloc separate-code noseparate-code nopack-relative-relocs \
    pack-relative-relocs common-page-size nostart-stop-gc";

fn is_among(words: &str, word: &str) -> bool {
    words.contains(word) && words.split_whitespace().any(|it| it == word)
}

fn is_text_format(format: &str) -> Result<bool, String> {
    match format {
        "text" | "elf" => Ok(format == "text"),
        _ => Err(format!("unknown output format '{format}'; it is 'elf' or 'text'")),
    }
}

struct Reader<'a> {
    rest: std::vec::IntoIter<Argument<'a>>,
    command: Command<'a>,
    mode: InputMode,
    saved_modes: Vec<InputMode>,
}

impl<'a> Command<'a> {
    pub fn parse(arguments: Vec<Argument<'a>>) -> Result<Command<'a>, String> {
        let (command, mode, saved_modes) = Default::default();
        let mut reader = Reader { rest: arguments.into_iter(), command, mode, saved_modes };
        while let Some(argument) = reader.rest.next() {
            match argument {
                Argument::Object(name, object) => reader.add(InputKind::Object(name, object)),
                Argument::Word(word) if word.starts_with('-') => reader.option(&word)?,
                Argument::Word(path) => reader.add(InputKind::Path(path)),
            }
        }
        Ok(reader.command)
    }
}

impl<'a> Reader<'a> {
    fn add(&mut self, kind: InputKind<'a>) {
        self.command.inputs.push(Input { kind, mode: self.mode });
    }

    /// A long option takes one dash or two, and its value after `=` or as the next word. A one-letter option may have
    /// its value joined on.
    fn option(&mut self, word: &str) -> Result<(), String> {
        let text = word.strip_prefix("--").unwrap_or(&word[1..]);
        if self.input_flag(text)? || self.command.options.flag(text) || is_among(IDLE_FLAGS, text) {
            return Ok(());
        }
        let (name, joined) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        if self.valued(name, joined)? {
            return Ok(());
        }
        match text.split_at_checked(1) {
            Some((letter @ ("l" | "L" | "z" | "O" | "m" | "R" | "T"), value))
                if !word.starts_with("--") && self.valued(letter, Some(value))? =>
            {
                Ok(())
            }
            _ => Err(format!("the linker has no option '{word}'")),
        }
    }

    fn input_flag(&mut self, name: &str) -> Result<bool, String> {
        match name {
            "as-needed" | "no-as-needed" => self.mode.as_needed = name == "as-needed",
            "whole-archive" | "no-whole-archive" => self.mode.whole_archive = name == "whole-archive",
            "Bstatic" | "static" | "dn" | "non_shared" => self.mode.archives_only = true,
            "Bdynamic" | "dy" | "call_shared" => self.mode.archives_only = false,
            "push-state" => self.saved_modes.push(self.mode),
            "pop-state" => self.mode = self.saved_modes.pop().ok_or("'--pop-state' has no '--push-state'")?,
            "start-group" | "(" => self.add(InputKind::StartGroup),
            "end-group" | ")" => self.add(InputKind::EndGroup),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Returns whether `name` is an option with a value.
    fn valued(&mut self, name: &str, joined: Option<&str>) -> Result<bool, String> {
        let mut value = || match joined.map(|it| Argument::Word(it.into())).or_else(|| self.rest.next()) {
            Some(Argument::Word(value)) => Ok(value),
            _ => Err(format!("the linker's option '-{name}' needs a value")),
        };
        let options = &mut self.command.options;
        match name {
            "l" | "library" => {
                let library = value()?;
                self.add(InputKind::Library(library));
            }
            "L" | "library-path" => options.library_dirs.push(value()?),
            "o" | "output" => options.output_path = Some(value()?),
            "z" => options.keyword(&value()?)?,
            "e" | "entry" => options.entry = Some(value()?),
            "oformat" => options.as_text = is_text_format(&value()?)?,
            "init" => options.init = Some(value()?),
            "fini" => options.fini = Some(value()?),
            "u" | "undefined" => options.undefined.push(value()?),
            "h" | "soname" => options.soname = Some(value()?),
            "R" | "rpath" => options.run_paths.push(value()?),
            "I" | "dynamic-linker" => options.interpreter = Some(value()?),
            "sysroot" => options.sysroot = value()?,
            "version-script" => options.version_scripts.push(value()?),
            "dynamic-list" => options.dynamic_lists.push(value()?),
            "export-dynamic-symbol" => options.exported_patterns.push(value()?),
            "exclude-libs" => options.excluded_archives.extend(value()?.split([',', ':']).map(String::from)),
            "wrap" => options.wrapped.push(value()?),
            "Map" => options.map_path = Some(value()?),
            "image-base" | "Ttext-segment" => options.image_base = Some(checked_number(&value()?)?),
            "threads" => options.threads = checked_number(&value()?)? as usize,
            "hash-style" => options.old_hash_table = value()? != "gnu",
            "build-id" => options.build_id = build_id(&value()?)?,
            "unresolved-symbols" => {
                options.forbid_undefined = Some(matches!(&*value()?, "report-all" | "ignore-in-shared-libs"));
            }
            "defsym" => {
                let definition = value()?;
                let (name, value) = definition.split_once('=').ok_or("'--defsym' needs 'name=value'")?;
                options.definitions.push((name.trim().into(), value.trim().into()));
            }
            "T" | "script" => return Err("linker scripts that lay out sections are not supported".into()),
            _ if is_among(IDLE_OPTIONS, name) => _ = value()?,
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn checked_number(text: &str) -> Result<u64, String> {
    number(text).filter(|&number| number < 1 << 47).ok_or_else(|| format!("the linker needs a number, not '{text}'"))
}

fn build_id(style: &str) -> Result<BuildId, String> {
    let digits = match style {
        "none" => return Ok(BuildId::None),
        "sha1" | "md5" | "uuid" | "fast" | "tree" => return Ok(BuildId::Hash),
        _ => style.strip_prefix("0x").filter(|digits| !digits.is_empty()),
    };
    let byte = |digits: &str, at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    let bytes = digits.and_then(|digits| (0..digits.len()).step_by(2).map(|at| byte(digits, at)).collect());
    bytes.map(BuildId::Given).ok_or_else(|| format!("'{style}' is not a style of build id"))
}

impl Options {
    /// Returns whether `name` is an option without a value.
    fn flag(&mut self, name: &str) -> bool {
        let is_on = !name.starts_with("no-");
        match name {
            "shared" | "Bshareable" => self.output = Output::Shared,
            "pie" | "pic-executable" => self.output = Output::PositionIndependent,
            "no-pie" => self.output = Output::Executable,
            "r" | "relocatable" => self.output = Output::Relocatable,
            "E" | "export-dynamic" | "no-export-dynamic" => self.export_dynamic = is_on,
            "gc-sections" | "no-gc-sections" => self.collect_garbage = is_on,
            "check-prototypes" | "no-check-prototypes" => self.ignores_prototypes = !is_on,
            "print-gc-sections" => self.print_garbage = true,
            "fatal-warnings" | "no-fatal-warnings" => self.fatal_warnings = is_on,
            "s" | "strip-all" => self.strip = Strip::Everything,
            "S" | "strip-debug" => self.strip = self.strip.max(Strip::Debug),
            "Bsymbolic" => self.symbolic = Symbolic::Everything,
            "Bsymbolic-functions" => self.symbolic = Symbolic::Functions,
            "Bno-symbolic" => self.symbolic = Symbolic::Nothing,
            "no-undefined" => self.forbid_undefined = Some(true),
            "allow-multiple-definition" => self.allow_duplicates = true,
            "no-dynamic-linker" => self.no_interpreter = true,
            "enable-new-dtags" | "disable-new-dtags" => self.old_run_path = name == "disable-new-dtags",
            "build-id" => self.build_id = BuildId::Hash,
            "M" | "print-map" => self.map_path = Some("-".into()),
            "v" | "V" | "version" => self.show_version = true,
            _ => return false,
        }
        true
    }

    /// The value of `-z`.
    fn keyword(&mut self, text: &str) -> Result<(), String> {
        let (keyword, value) = text.split_once('=').unwrap_or((text, ""));
        match keyword {
            "now" | "lazy" => self.bind_now = keyword == "now",
            "relro" | "norelro" => self.no_relro = keyword == "norelro",
            "execstack" | "noexecstack" => self.executable_stack = Some(keyword == "execstack"),
            "defs" | "undefs" => self.forbid_undefined = Some(keyword == "defs"),
            "text" | "notext" | "textoff" => self.allow_text_relocations = keyword != "text",
            "muldefs" => self.allow_duplicates = true,
            "nodelete" => self.loader_flags |= elf::DF_1_NODELETE.0,
            "nodlopen" => self.loader_flags |= elf::DF_1_NOOPEN.0,
            "origin" => self.loader_flags |= elf::DF_1_ORIGIN.0,
            "initfirst" => self.loader_flags |= elf::DF_1_INITFIRST.0,
            "interpose" => self.loader_flags |= elf::DF_1_INTERPOSE.0,
            "global" => self.loader_flags |= elf::DF_1_GLOBAL.0,
            "nodefaultlib" => self.loader_flags |= elf::DF_1_NODEFLIB.0,
            "stack-size" => self.stack_size = checked_number(value)?,
            "max-page-size" => {
                let size = number(value).filter(|size| size.is_power_of_two() && (1 << 12..=1 << 30).contains(size));
                self.page_size = Some(size.ok_or_else(|| format!("'{value}' is not a possible page size"))?);
            }
            _ if is_among(IDLE_KEYWORDS, keyword) => {}
            _ => return Err(format!("the linker has no option '-z {text}'")),
        }
        Ok(())
    }
}
