//! `vitric debug`: commands, named as gdb's are, over the debugger's library.

mod views;

use std::io::{self, IsTerminal};

use toolchain::debugger::{Direction, Motion, Pause, PointKind, Session};
use toolchain::sim::Stop;
use toolchain::{host, running};

use crate::render::Terminal;
use crate::runner::{self, trace};

type Result<T = String> = std::result::Result<T, String>;

const PROMPT: &str = "(vitric) ";

/// Each motion's name and its short name. `reverse-` or `r` before them goes backwards.
const MOTIONS: [(&str, &str, Motion); 6] = [
    ("step", "s", Motion::Line),
    ("next", "n", Motion::OverLine),
    ("stepi", "si", Motion::Instruction),
    ("nexti", "ni", Motion::OverInstruction),
    ("finish", "fin", Motion::Out),
    ("continue", "c", Motion::Continue),
];

struct Shell<'t> {
    session: Session,
    terminal: &'t Terminal,
    /// The frame that names and `list` refer to.
    frame: usize,
    /// The step at which the conversation began.
    first_step: u64,
}

/// Reads commands until `quit` or the end of the input.
pub fn converse(session: Session, terminal: &Terminal) -> Result<()> {
    let mut editor =
        io::stdin().is_terminal().then(rustyline::DefaultEditor::new).transpose().map_err(|error| error.to_string())?;
    let mut shell = Shell { session, terminal, frame: 0, first_step: 0 };
    let pause = shell.session.start(&mut host::take_interrupt);
    shell.first_step = shell.session.process.steps();
    say(&shell.describe(pause, Motion::Line, &[]));
    if editor.is_some() {
        say("Type 'help' for the commands.");
    }
    let mut last = String::new();
    while let Some(line) = read_command(&mut editor)? {
        // At a terminal, an empty line repeats the last command.
        if !line.trim().is_empty() || editor.is_none() {
            last = line.trim().into();
        }
        if matches!(last.as_str(), "quit" | "q" | "exit") {
            break;
        }
        say(&shell.obey(&last).unwrap_or_else(|message| format!("error: {message}")));
    }
    Ok(())
}

fn read_command(editor: &mut Option<rustyline::DefaultEditor>) -> Result<Option<String>> {
    use rustyline::error::ReadlineError;
    let Some(editor) = editor else { return io::stdin().lines().next().transpose().map_err(|error| error.to_string()) };
    loop {
        match editor.readline(PROMPT) {
            Ok(line) => return editor.add_history_entry(&line).map(|_| Some(line)).map_err(|error| error.to_string()),
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => return Ok(None),
            Err(error) => return Err(error.to_string()),
        }
    }
}

/// Source lines and strings come from the program, and must not reach the terminal as commands.
fn say(text: &str) {
    if !text.is_empty() {
        _ = io::Write::write_all(
            &mut io::stdout(),
            format!("{}\n", text.trim_end().replace('\x1b', "\u{241b}")).as_bytes(),
        );
    }
}

fn number_or(text: &str, default: usize) -> Result<usize> {
    if text.is_empty() { Ok(default) } else { text.parse().map_err(|_| format!("'{text}' is not a number")) }
}

fn motion_named(word: &str) -> Option<(Motion, Direction)> {
    MOTIONS.iter().find_map(|&(name, short, motion)| match word {
        _ if word == name || word == short => Some((motion, Direction::Forwards)),
        _ if word.strip_prefix("reverse-") == Some(name) || word.strip_prefix('r') == Some(short) => {
            Some((motion, Direction::Backwards))
        }
        _ => None,
    })
}

impl Shell<'_> {
    fn obey(&mut self, line: &str) -> Result {
        let (word, rest) = line.split_at(line.find([' ', '\t', '/']).unwrap_or(line.len()));
        let (rest, session, frame) = (rest.trim(), &mut self.session, self.frame);
        match word {
            "" => Ok(String::new()),
            _ if let Some((motion, direction)) = motion_named(word) => {
                Ok(self.go(motion, direction, number_or(rest, 1)?))
            }
            "back" => Ok(self.go(Motion::Line, Direction::Backwards, number_or(rest, 1)?)),
            "run" | "r" if session.process.steps() == self.first_step => self.obey("continue"),
            "run" | "r" => self.obey("restart").and_then(|_| self.obey("continue")),
            "restart" | "goto" => {
                let step = if word == "goto" { number_or(rest, 0)? as u64 } else { self.first_step };
                session.go_to(step);
                let pause = if session.process.steps() > step { Pause::Earliest } else { Pause::Arrived };
                Ok(self.describe(pause, Motion::Line, &[]))
            }
            "break" | "b" => {
                let place = if rest.is_empty() { format!("*{}", session.frame(frame).address) } else { rest.into() };
                session.break_at(&place).map(|point| format!("Breakpoint {}: {}", point.number, point.description))
            }
            "watch" => {
                session.watch(rest, frame).map(|point| format!("Watchpoint {}: {}", point.number, point.description))
            }
            "delete" | "d" if rest.is_empty() => {
                session.delete_points();
                Ok(String::new())
            }
            "delete" | "d" if session.delete_point(number_or(rest, 0)?) => Ok(String::new()),
            "delete" | "d" => Err(format!("there is no breakpoint or watchpoint {rest}")),
            "frame" | "f" => self.select(Some(number_or(rest, frame)?)),
            "up" => self.select(frame.checked_add(number_or(rest, 1)?)),
            "down" => self.select(frame.checked_sub(number_or(rest, 1)?)),
            "info" | "i" if !rest.is_empty() => self.obey(rest),
            "print" | "p" => views::print(session, frame, rest),
            "x" => views::memory(session, frame, rest),
            "backtrace" | "bt" | "where" => Ok(views::backtrace(session, number_or(rest, 50)?)),
            "locals" | "args" => Ok(views::variables(session.variables(frame, Default::default()))),
            "globals" => Ok(views::variables(session.globals(Default::default()))),
            "registers" | "regs" | "all-registers" => {
                Ok(views::registers(session, rest == "all" || word == "all-registers"))
            }
            "breakpoints" | "watchpoints" => Ok(views::points(session)),
            "list" | "l" => views::source(session, frame, 5).ok_or("there is no source for this code".into()),
            "disassemble" | "disas" => views::disassembly(session, frame, rest),
            "map" => Ok(views::map(session)),
            "heap" => Ok(views::heap(session)),
            "stats" => Ok(runner::counts(session).map(|(name, count)| format!("{name}: {count}\n")).collect()),
            "help" | "h" | "?" => Ok(include_str!("help.txt").into()),
            _ => Err(format!("there is no command '{word}'; 'help' lists them")),
        }
    }

    fn select(&mut self, frame: Option<usize>) -> Result {
        self.frame = frame.filter(|&frame| frame < self.session.user_frame_count()).ok_or("there is no such frame")?;
        let place = views::source(&self.session, self.frame, 0).unwrap_or_default();
        Ok(format!("{}{place}", views::frame(&self.session, self.frame)))
    }

    /// Each watchpoint's number and the value that it has now.
    fn watched(&self) -> Vec<(usize, String)> {
        let watches = self.session.points().iter().filter(|point| matches!(point.kind, PointKind::Watch { .. }));
        watches.map(|point| (point.number, self.session.watched_value(point))).collect()
    }

    fn go(&mut self, motion: Motion, direction: Direction, count: usize) -> String {
        let (before, mut pause) = (self.watched(), Pause::Arrived);
        host::take_interrupt();
        for _ in 0..count.saturating_add(if motion == Motion::Out { self.frame } else { 0 }) {
            pause = self.session.go(motion, direction, &mut host::take_interrupt);
            if pause != Pause::Arrived {
                break;
            }
        }
        self.describe(pause, motion, &before)
    }

    fn describe(&mut self, pause: Pause, motion: Motion, watched_before: &[(usize, String)]) -> String {
        _ = self.session.process.flush();
        self.frame = 0;
        let session = &self.session;
        let lead = match pause {
            _ if let Some(stop) = session.process.stop() => {
                self.terminal.show(&running::reports(session, &runner::read_source));
                let Stop::Exit(status) = stop else { return format!("The program stopped in {}.", session.location()) };
                return format!("The program exited with status {status}.");
            }
            Pause::Point(number) if let Some((_, old)) = watched_before.iter().find(|watch| watch.0 == number) => {
                let point = session.points().iter().find(|point| point.number == number).expect("it has just been hit");
                format!("Watchpoint {number}: {} was {old}, is {}\n", point.description, session.watched_value(point))
            }
            Pause::Point(number) => format!("Breakpoint {number}, "),
            Pause::Earliest => "The history goes no further back.\n".into(),
            Pause::Interrupted => "Interrupted.\n".into(),
            Pause::Arrived | Pause::Ended => String::new(),
        };
        let is_by_instruction = matches!(motion, Motion::Instruction | Motion::OverInstruction);
        let source = views::source(session, 0, 0);
        let mut text = format!("{lead}{}\n{}", session.location(), source.as_deref().unwrap_or_default());
        if is_by_instruction || source.is_none() {
            let changes = trace::changes(session);
            if is_by_instruction && !changes.is_empty() {
                text = format!("changed: {changes}\n{text}");
            }
            text += &format!("=> {}", trace::instruction(session, session.process.program_counter()));
        }
        text
    }
}
