//! `.file` and `.loc`, and the marks from which the assembler's own debug data is made.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base::debug::{Mark, Notes};
use base::{Span, Symbol};

use super::parser::show;
use super::scope::Scope;
use super::{Outcome, Output, Parser, Value};
use crate::Listing;
use crate::batch::placed_notes;
use crate::code::Position;
use crate::debug::{LineTable, Point, Row, RowSink, Stretch, add_parts};

const MOST_FILES: i64 = 1 << 20;

/// Code in a stream, with the position of each of its marks.
#[derive(Default)]
struct Noted {
    notes: Notes,
    positions: Vec<Position>,
}

#[derive(Default)]
pub(super) struct Lines {
    directory: Option<Vec<u8>>,
    files: BTreeMap<u32, Vec<u8>>,
    /// By stream.
    rows: BTreeMap<usize, Vec<(Position, Row)>>,
    statements_are_off: bool,
    /// The instructions of a source file, by stream.
    statements: BTreeMap<usize, Noted>,
    /// Compiled functions, each with its stream and its end.
    functions: Vec<(Symbol, usize, Position, Noted)>,
}

impl Output {
    /// Returns whether `name` is one of these directives.
    pub(super) fn line_directive(&mut self, name: &[u8], parser: &mut Parser) -> Outcome<bool> {
        match name {
            b".file" if parser.peek() == Some(b'"') => {
                let name = parser.expect_name()?;
                parser.scope.builder.name_source(&name);
            }
            b".file" => self.lines.add_file(parser)?,
            b".loc" => self.add_row(parser)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// row = file line column? (option value?)*
    fn add_row(&mut self, parser: &mut Parser) -> Outcome {
        let (file, line) = (parser.constant()? as u32, parser.constant()? as u32);
        if !self.lines.files.contains_key(&file) {
            return Err(format!("no '.file' has the number {file}"));
        }
        let column =
            if parser.peek().is_some_and(|byte| byte.is_ascii_digit()) { parser.constant()? as u32 } else { 0 };
        let mut ends_prologue = false;
        while let Some(option) = parser.word() {
            match option {
                b"is_stmt" => self.lines.statements_are_off = parser.constant()? == 0,
                b"prologue_end" => ends_prologue = true,
                b"basic_block" | b"epilogue_begin" => {}
                b"isa" | b"discriminator" => _ = parser.constant()?,
                // Views tell apart rows at one address; zero for all is coarser but true.
                b"view" => match parser.word() {
                    Some(name) => parser.scope.equate(name, Value::number(0))?,
                    None => _ = parser.constant()?,
                },
                _ => return Err(format!("unknown option '{}'", show(option))),
            }
        }
        let (position, is_statement) = (self.code().position(), !self.lines.statements_are_off);
        let row = Row { file, line, column, is_statement, ends_prologue };
        self.lines.rows.entry(self.sections.current).or_default().push((position, row));
        Ok(())
    }

    /// Appends the table to `.debug_line`, once the streams are laid out.
    pub(super) fn write_lines(&self, scope: &mut Scope) {
        let builder = &mut *scope.builder;
        let is_awaited =
            builder.find_section(b".debug_line").is_some_and(|it| builder.object.sections[it as usize].size() == 0);
        if self.lines.rows.is_empty() && (self.lines.files.is_empty() || !is_awaited) {
            return;
        }
        let mut table = LineTable::new(builder.machine());
        for (&stream, rows) in &self.lines.rows {
            let (section, code) = (self.streams[stream].section, &self.streams[stream].code);
            table.start(Point { section, offset: 0 });
            rows.iter().for_each(|&(position, row)| table.row(code.address(position) as u32, row));
            table.end(code.address(code.position()) as u32);
        }
        let Lines { directory, files, .. } = &self.lines;
        let (&last, any_path) = files.last_key_value().expect("a table has a file");
        let missing = |number| if number == 0 { files.get(&1).unwrap_or(any_path) } else { &b"?"[..] };
        let files: Vec<&[u8]> = (0..=last).map(|number| files.get(&number).map_or(missing(number), |it| it)).collect();
        add_parts(builder, [table.finish(directory.as_deref().unwrap_or(b"."), &files)]);
    }

    /// The next instruction comes from `span`.
    pub(super) fn mark_statement(&mut self, span: Span) {
        let position = self.code().position();
        let Noted { notes, positions } = self.lines.statements.entry(self.sections.current).or_default();
        notes.marks.push(Mark { at: 0, span });
        positions.push(position);
    }

    /// A function ends here, and its marks are at `positions`.
    pub(super) fn note_function<I>(&mut self, listing: &Listing<I>, stream: usize, positions: Vec<Position>) {
        if !positions.is_empty() {
            let (end, noted) =
                (self.streams[stream].code.position(), Noted { notes: listing.notes.clone(), positions });
            self.lines.functions.push((listing.symbol, stream, end, noted));
        }
    }

    /// The marked code, once the streams are laid out. A source file that numbers files brings its own debug data.
    pub(super) fn noted_code(&self) -> Vec<Stretch<'static>> {
        let stretch = |symbol, stream: usize, end: Option<Position>, Noted { notes, positions }: &Noted| {
            let (section, code) = (self.streams[stream].section, &self.streams[stream].code);
            let [start, end] = [positions[0], end.unwrap_or(code.position())].map(|position| code.address(position));
            let notes = Cow::Owned(placed_notes(notes, positions, code, start));
            Stretch { symbol, start: Point { section, offset: start as u32 }, size: (end - start) as u32, notes }
        };
        let Lines { files, statements, functions, .. } = &self.lines;
        let written =
            statements.iter().filter(|_| files.is_empty()).map(|(&stream, noted)| stretch(None, stream, None, noted));
        let compiled =
            functions.iter().map(|(symbol, stream, end, noted)| stretch(Some(*symbol), *stream, Some(*end), noted));
        written.chain(compiled).collect()
    }
}

impl Lines {
    /// file = number directory? name ("md5" number)?
    fn add_file(&mut self, parser: &mut Parser) -> Outcome {
        let number = parser.constant()?;
        if !(0..MOST_FILES).contains(&number) {
            return Err(format!("{number} is not a possible number for a file"));
        }
        let mut path = parser.expect_name()?.into_owned();
        if parser.peek() == Some(b'"') {
            let name = parser.expect_name()?;
            if number == 0 {
                self.directory = Some(path.clone());
            }
            path = if number == 0 || name.starts_with(b"/") {
                name.into_owned()
            } else {
                [&path, &b"/"[..], &name].concat()
            };
        }
        self.files.insert(number as u32, path);
        parser.discard_rest();
        Ok(())
    }
}
