//! Completions for bash, zsh and fish. The commands and options are those in the tables of the docs.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// A page, and a heading in it.
type Section = (&'static str, &'static str);

const COMMANDS: Section = ("usage.md", "Commands");
const TARGETS: Section = ("targets.md", "Targets");
const COMPILER: &[Section] =
    &[("usage.md", "Options"), ("usage.md", "Diagnostics"), ("optimiser.md", "Finding a miscompile")];
/// The commands with options of their own, and whether they take the compiler's too.
const OTHERS: [(&[&str], Section, bool); 4] = [
    (&["run", "debug", "ulm", "sim"], ("simulator.md", "Options of the simulator"), true),
    (&["explore"], ("explorer.md", "On another computer"), false),
    (&["ld", "ulmld"], ("linker.md", "Options"), false),
    (&["objdump"], ("assembler.md", "Looking inside a file"), false),
];

/// The spans of code in one cell of a table.
struct Cell {
    is_first: bool,
    spans: Vec<String>,
}

fn cells((page, heading): Section) -> Result<Vec<Cell>> {
    let text = super::read_doc(page)?;
    let (mut events, mut cells) = (Parser::new_ext(&text, Options::ENABLE_TABLES), Vec::new());
    let (mut is_inside, mut is_first) = (false, false);
    while let Some(event) = events.next() {
        match event {
            Event::Start(Tag::Heading { .. }) => is_inside = events.next() == Some(Event::Text(heading.into())),
            Event::Start(Tag::TableRow) => is_first = true,
            Event::Start(Tag::TableCell) if is_inside => {
                let inner = events.by_ref().take_while(|event| *event != Event::End(TagEnd::TableCell));
                let spans = inner.filter_map(|it| if let Event::Code(code) = it { Some(code.into()) } else { None });
                cells.push(Cell { is_first: std::mem::take(&mut is_first), spans: spans.collect() });
            }
            _ => {}
        }
    }
    ensure!(!cells.is_empty(), "docs/{page} has no table under '{heading}'");
    Ok(cells)
}

/// The options in one cell. A bare word after `-name=value` is another value, and capitals stand for the user's own.
fn options_in(spans: &[String]) -> Vec<String> {
    let (mut options, mut lead) = (Vec::new(), None);
    for word in spans.iter().filter_map(|span| span.split(' ').next()) {
        if !word.starts_with('-') {
            options.extend(lead.map(|lead| format!("{lead}={word}")));
            continue;
        }
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        let is_placeholder = value.starts_with(char::is_uppercase);
        lead = (!value.is_empty() && !is_placeholder && !word.contains('[')).then_some(name);
        let word = if is_placeholder { &word[..=name.len()] } else { word };
        match word.split(['[', ']']).collect::<Vec<_>>()[..] {
            [before, optional, after] => options.extend([[before, after].concat(), [before, optional, after].concat()]),
            _ => options.push(word.into()),
        }
    }
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_=,".contains(character);
    let is_pattern = |option: &str| option.ends_with('-') || option.contains("NAME");
    options.retain(|option| option.chars().all(is_plain) && !is_pattern(option));
    options
}

fn first_column(section: Section) -> Result<impl Iterator<Item = String>> {
    Ok(cells(section)?.into_iter().filter(|cell| cell.is_first).flat_map(|cell| cell.spans))
}

fn joined(words: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(BTreeSet::from_iter(words)).join(" ")
}

/// Lists of words with spaces between. No word needs quoting.
pub struct Words {
    commands: String,
    options: String,
    by_command: Vec<(&'static [&'static str], String)>,
}

impl Words {
    pub fn from_docs() -> Result<Words> {
        let options_of = |section| Ok(cells(section)?.iter().flat_map(|cell| options_in(&cell.spans)).collect());
        let mut options = COMPILER.iter().copied().map(options_of).collect::<Result<Vec<Vec<_>>>>()?.concat();
        options.retain(|option| option != "--target=");
        options.extend(first_column(TARGETS)?.filter(|it| !it.starts_with('-')).map(|it| format!("--target={it}")));
        let command = |span: String| {
            let word = span.trim_start_matches("vitric ").split(' ').next()?;
            word.starts_with(char::is_lowercase).then(|| word.to_string())
        };
        let of_command = |(commands, section, takes_all)| {
            let shared = options.iter().filter(|_| takes_all).cloned();
            Ok((commands, joined(options_of(section)?.into_iter().chain(shared))))
        };
        let by_command = OTHERS.into_iter().map(of_command).collect::<Result<_>>()?;
        Ok(Words {
            commands: joined(first_column(COMMANDS)?.filter_map(command)),
            options: joined(options),
            by_command,
        })
    }

    /// The arms of a `case` of sh, which set `offered`.
    fn arms(&self) -> String {
        let arm = |patterns: &str, options: &str| format!("        {patterns}) offered='{options}' ;;\n");
        let arms = self.by_command.iter().map(|(commands, options)| arm(&commands.join("|"), options));
        arms.chain([arm("*", &self.options)]).collect()
    }

    pub fn for_bash(&self) -> String {
        include_str!("completion.bash").replace("@ARMS@\n", &self.arms()).replace("@COMMANDS@", &self.commands)
    }

    pub fn for_zsh(&self) -> String {
        include_str!("completion.zsh").replace("@ARMS@\n", &self.arms()).replace("@COMMANDS@", &self.commands)
    }

    pub fn for_fish(&self) -> String {
        let line = |condition: String, options: &str| {
            format!(
                "complete -c vitric -n '{condition}; and string match -q -- \"-*\" (commandline -ct)' -a '{options}'\n"
            )
        };
        let follows = |commands: &[&str]| format!("__fish_seen_subcommand_from {}", commands.join(" "));
        let all: Vec<_> = self.by_command.iter().flat_map(|&(commands, _)| commands).copied().collect();
        let mut text = format!("complete -c vitric -n __fish_is_first_arg -a '{}'\n", self.commands);
        text.extend(self.by_command.iter().map(|(commands, options)| line(follows(commands), options)));
        text + &line(format!("not {}", follows(&all)), &self.options)
    }
}

#[test]
fn bash_completes_commands_options_and_values() {
    let script = Words::from_docs().unwrap().for_bash();
    let complete = |line: &str| {
        let typing = "COMP_LINE=$0 COMP_POINT=${#0} COMP_WORDS=($0); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))";
        let command = format!("{script}\n{typing}; _vitric 2> /dev/null; echo ${{COMPREPLY[@]}}");
        let printed = crate::shell::output(std::process::Command::new("bash").args(["-c", &command, line])).unwrap();
        String::from_utf8(printed).unwrap().trim().to_string()
    };
    assert_eq!(complete("vitric ulm"), "ulm ulmas ulmcc ulmld ulmranlib");
    assert_eq!(complete("vitric --target=s"), "sparc");
    assert_eq!(complete("vitric -std=c1"), "c11 c17");
    assert_eq!(complete("vitric -fno-om"), "-fno-omit-frame-pointer");
    assert_eq!(complete("vitric run --max"), "--max-memory --max-output --max-steps");
    assert_eq!(complete("vitric --max"), "");
    assert_eq!(complete("vitric explore --n"), "--no-open");
}
