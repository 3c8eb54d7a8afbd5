//! Assembly source to an object.

use std::io;
use std::path::Path;

use base::{Context, Diagnostic, Sources, Span, Stage};
use preprocess::Files;

use crate::{Options, Output};
use targets::{ForMachine, Machine};

/// The assembler's link to the world.
pub struct Host<'c, 'a> {
    pub context: &'c mut Context<'a>,
    pub files: &'a dyn Files,
    pub options: &'c Options,
    /// The main file.
    pub path: &'c str,
}

impl asm::Host for Host<'_, '_> {
    fn report(&mut self, diagnostic: Diagnostic) {
        self.context.report(diagnostic);
    }

    fn read(&mut self, path: &str) -> io::Result<Vec<u8>> {
        let in_folders = self.options.preprocess.include_dirs.iter().map(|folder| Path::new(folder).join(path));
        let mut candidates = std::iter::once(path.into()).chain(in_folders);
        let found = candidates.find_map(|candidate| self.files.read(&candidate.to_string_lossy()).transpose());
        Ok(found.ok_or_else(|| io::Error::other("No such file or directory"))??.text.to_vec())
    }

    fn debugging(&self) -> Option<asm::Debugging<'_>> {
        self.options.for_debug_data(self.context, self.path)
    }
}

pub struct Assemble<'c, 'a> {
    pub context: &'c mut Context<'a>,
    pub files: &'a dyn Files,
    pub path: &'a str,
    pub text: &'a [u8],
    pub options: &'c Options,
}

impl ForMachine for Assemble<'_, '_> {
    type Output = Option<Output>;

    fn run<M: Machine>(self, machine: M::Isa) -> Option<Output> {
        let Assemble { context, files, path, text, options } = self;
        context.timings.switch(Some(Stage::Assemble));
        let Some(start) = context.sources.add_file(path, text, Span::NONE, false) else {
            context.error(Span::NONE, format!("{path} exceeds 2 GiB"));
            return None;
        };
        follow_line_markers(&mut context.sources, text, start);
        asm::assemble(machine, text, start, &mut Host { context, files, options, path }).map(Output::Object)
    }
}

/// Makes diagnostics name the places that the preprocessor's `# LINE "FILE"` comments give.
fn follow_line_markers(sources: &mut Sources, text: &[u8], start: Span) {
    for offset in memchr::memchr_iter(b'#', text).filter(|&offset| offset == 0 || text[offset - 1] == b'\n') {
        let line = text[offset..].split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        let next_line = Span(start.0 + (offset + line.len()) as u32);
        if let Some((number, path, _)) = str::from_utf8(line).ok().and_then(line_marker) {
            sources.add_line_marker(next_line, number, Some(path), None);
        }
    }
}

/// The line number, path and flags of `# LINE "FILE" FLAGS`.
pub fn line_marker(line: &str) -> Option<(u32, &str, &str)> {
    let (number, rest) = line.strip_prefix("# ")?.split_once(" \"")?;
    let (path, flags) = rest.rsplit_once('"')?;
    Some((number.parse().ok()?, path, flags))
}
