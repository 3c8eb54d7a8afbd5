//! The assembler proper: GNU assembly text to an object, in one pass over the text.
//!
//! Each section, or subsection, is a *stream* of [`Code`]. An expression that is not yet a number is kept as a tree,
//! and is worked out after the streams are laid out. Functions with inline assembly come through here too: their
//! typed instructions and their text go into the same streams.

mod data;
mod dialect;
mod directives;
mod expression;
mod frames;
mod inline;
mod layout;
mod lines;
mod literals;
mod macros;
mod operands;
mod parser;
mod scope;
mod sections;

use base::{Diagnostic, Span, Warning};
use link::Object;

pub use self::expression::Value;
pub use self::parser::Parser;
pub(crate) use self::parser::is_plain_name;
use self::parser::{Statements, show};
use self::scope::Scope;
pub(crate) use self::sections::{SECTION_FLAGS, SECTION_KINDS};
use crate::builder::Builder;
use crate::code::Position;
use crate::{Code, Debugging, Isa};

/// The most bytes that one file may make, apart from long runs of zeros.
const MOST_BYTES: u32 = 1 << 30;
const TOO_MANY_BYTES: &str = "the sections hold more than 1 GiB, apart from runs of zeros";
const MOST_ERRORS: u32 = 100;

/// The assembler's link to the world.
pub trait Host {
    fn report(&mut self, diagnostic: Diagnostic);

    /// Reads a file for `.include` or `.incbin`.
    fn read(&mut self, path: &str) -> std::io::Result<Vec<u8>>;

    /// `None` unless debug data is wanted.
    fn debugging(&self) -> Option<Debugging<'_>> {
        None
    }
}

/// Assembles [plain](base::text::plain) text whose first byte has the span `start`.
/// Returns `None` after reporting an error to `host`.
pub fn assemble<T: Isa>(isa: T, text: &[u8], start: Span, host: &mut dyn Host) -> Option<Object<'static>> {
    let mut builder = Builder::new(isa.facts(), Object::new(isa.facts().machine));
    let mut assembler = Assembler::new(isa, &mut builder, host);
    assembler.marks_source = assembler.host.debugging().is_some();
    match isa.read_memory_image(text) {
        Some(image) => assembler.memory_image(image, start),
        None => assembler.run(text, Origin::File(start)),
    }
    let noted = assembler.finish()?;
    if isa.facts().dialect.is_some() {
        builder.add_prototypes(link::bare::lines(text).filter_map(|line| line.prototype()));
    }
    if let Some(debugging) = host.debugging().filter(|_| !noted.is_empty()) {
        crate::debug::add_to_object(&mut builder, &debugging, None, noted);
    }
    builder.finish().map_err(|message| host.report(Diagnostic::error(Span::NONE, message))).ok()
}

type Outcome<T = ()> = Result<T, String>;

#[derive(Clone, Copy)]
enum Origin {
    /// The text is a source file that starts here.
    File(Span),
    /// The text was made by the macro call or `asm` statement here.
    Within(Span),
}

struct Stream {
    section: u32,
    subsection: i64,
    code: Code,
    /// For messages: where each statement ends that left a field open, and its span.
    spans: Vec<(Position, Span)>,
}

/// What is being assembled, apart from symbols.
struct Output {
    streams: Vec<Stream>,
    sections: sections::Sections,
    spaces: Vec<data::Space>,
    /// The sum of their sizes, where those are known before the layout.
    known_space: u64,
    frames: frames::Frames,
    lines: lines::Lines,
}

pub(crate) struct Assembler<'a, T> {
    isa: T,
    host: &'a mut dyn Host,
    scope: Scope<'a>,
    output: Output,
    macros: macros::Macros,
    /// How many `asm` statements came before.
    inline_count: u32,
    error_count: u32,
    /// Each instruction gets a row for its own line.
    marks_source: bool,
}

impl<'a, T: Isa> Assembler<'a, T> {
    pub fn new(isa: T, builder: &'a mut Builder, host: &'a mut dyn Host) -> Self {
        let (streams, sections, spaces, frames, lines) = Default::default();
        let output = Output { streams, sections, spaces, known_space: 0, frames, lines };
        let (scope, macros) = (Scope::new(builder), macros::Macros::default());
        let mut assembler =
            Assembler { isa, host, scope, output, macros, inline_count: 0, error_count: 0, marks_source: false };
        assembler.select_text();
        assembler
    }

    fn error(&mut self, span: Span, message: String) {
        self.error_count += 1;
        if self.error_count <= MOST_ERRORS {
            self.host.report(Diagnostic::error(span, message));
        }
    }

    /// Makes `message` the last error.
    fn give_up(&mut self, message: &str) -> String {
        self.error_count = self.error_count.max(MOST_ERRORS - 1);
        self.macros.leave_everything();
        message.into()
    }

    fn run(&mut self, text: &[u8], origin: Origin) {
        let mut statements = Statements::new(text, self.isa.facts().comment);
        while let Some((offset, statement)) = statements.next() {
            if self.macros.is_leaving() || self.error_count > MOST_ERRORS {
                break;
            }
            let span = match origin {
                Origin::File(start) => Span(start.0 + offset as u32),
                Origin::Within(span) => span,
            };
            self.scope.span = span;
            self.macros.count_statement();
            let outcome = match (self.isa.facts().dialect, origin) {
                (Some(dialect), Origin::File(_))
                    if dialect.has_margin_labels && dialect::is_in_margin(text, offset) =>
                {
                    self.margin_statement(statement, &mut statements)
                }
                _ => self.statement(statement, &mut statements),
            };
            let explain = |message: String| match origin {
                Origin::File(_) => message,
                Origin::Within(_) => format!("{message}, in '{:.200}'", show(statement.trim_ascii())),
            };
            while let Some(warning) = self.scope.warnings.pop() {
                self.host.report(Diagnostic::warning(Warning::Other, span, explain(warning)));
            }
            if let Err(message) = outcome {
                self.error(span, explain(message));
            }
        }
    }

    /// statement = (label ":")* (name "=" expression | directive | macro arguments | instruction)?
    fn statement(&mut self, text: &[u8], rest: &mut Statements) -> Outcome {
        let skipping = self.macros.is_skipping();
        self.output.mark(&mut self.scope);
        let mut parser = Parser::new(text, &mut self.scope);
        let word = loop {
            match parser.first_word() {
                Some(word) if !parser.eat(b':') => break word,
                Some(_) if skipping => {}
                Some(label) => parser.scope.define_label(&label)?,
                None if skipping || parser.peek().is_none() => return Ok(()),
                None => return Err(parser.expected("an instruction")),
            }
        };
        if !skipping && parser.eat(b'=') {
            parser.eat(b'=');
            let value = parser.expression()?;
            parser.end()?;
            return if *word == *b"." {
                self.output.origin(&mut parser, value, 0)
            } else {
                parser.scope.equate(&word, value)
            };
        }
        let lower = &*if word.iter().any(u8::is_ascii_uppercase) { word.to_ascii_lowercase().into() } else { word };
        let operands = parser.rest();
        if self.control(lower, operands, rest)? {
            return Ok(());
        }
        if let Some(dialect) = self.isa.facts().dialect {
            self.align_item(dialect, lower)?;
        }
        let (stream, references) = (self.output.sections.current, self.output.code().reference_count());
        let start = self.output.code().position();
        let outcome = self.operation(lower, operands);
        let Stream { code, spans, .. } = &mut self.output.streams[stream];
        let end = code.position();
        let open_count = code.reference_count() - references + (end.gaps - start.gaps) as usize;
        if open_count > 0 {
            spans.push((end, self.scope.span));
        }
        if end.offset > MOST_BYTES {
            return Err(self.give_up(TOO_MANY_BYTES));
        }
        self.macros.count_output((end.offset - start.offset) as usize, open_count);
        outcome.and_then(|()| self.check_expansion())
    }

    /// A directive or an instruction.
    fn operation(&mut self, name: &[u8], operands: &[u8]) -> Outcome {
        if self.marks_source && name.first() != Some(&b'.') {
            self.output.mark_statement(self.scope.span);
        }
        let parser = &mut Parser::new(operands, &mut self.scope);
        if name.first() != Some(&b'.') {
            self.isa.assemble(name, parser, self.output.code())?;
        } else if let Some(name) = name.strip_prefix(b".cfi_") {
            self.output.frame_directive(name, parser, &self.isa)?;
        } else if !(self.isa.data_directive(name, parser, self.output.code())?
            || self.output.data_directive(name, parser, &self.isa, self.host)?
            || directives::symbol_directive(name, parser)?
            || self.output.section_directive(name, parser)?
            || self.output.line_directive(name, parser)?
            || self.isa.directive(name, parser)?)
        {
            return Err(format!("unknown directive '{}'", show(name)));
        }
        parser.end()
    }
}

impl Output {
    fn code(&mut self) -> &mut Code {
        &mut self.streams[self.sections.current].code
    }

    /// Tells the scope what `.` now means.
    fn mark(&mut self, scope: &mut Scope) {
        scope.here = (self.sections.current as u32, self.code().position());
        scope.section = self.streams[self.sections.current].section;
    }
}
