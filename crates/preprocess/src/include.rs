//! Finding and entering files (C17 6.10.2).
//!
//! No path is asked for twice, found or not, and a file whose guard is defined is not entered again.

use base::{Diagnostic, Name, Span, Standard};
use rustc_hash::FxHashMap;

use crate::lexer::Lexer;
use crate::print::Event;
use crate::{File, Options, Preprocessor, TokenKind, headers, limits, text};

#[derive(Clone, Copy)]
struct Folder<'a> {
    path: &'a str,
    is_system: bool,
}

struct Header<'a> {
    file: File<'a>,
    /// The text to lex, once the file has been entered.
    source: Option<&'a [u8]>,
    guard: Option<Name>,
}

/// A file that the translation unit depends on.
#[derive(Clone, Debug)]
pub struct Dependency {
    pub path: String,
    pub is_system: bool,
}

#[derive(Clone, Copy)]
pub struct Found {
    header: usize,
    /// Where `#include_next` goes on from, if the file was found by searching.
    next_folder: Option<usize>,
    is_system: bool,
}

/// The name of a file as a directive gives it.
pub struct HeaderName {
    pub path: String,
    pub is_angled: bool,
    pub span: Span,
}

/// The file being read, or one that includes it.
#[derive(Clone, Copy, Default)]
pub struct OpenFile {
    header: usize,
    next_folder: Option<usize>,
    pub is_system: bool,
    pub first_token: Span,
    /// How many conditionals were open when it was entered.
    pub outer_conditionals: usize,
}

#[derive(Default)]
pub struct Includes<'a> {
    pub current: OpenFile,
    outer: Vec<(OpenFile, Lexer<'a>)>,
    folders: Vec<Folder<'a>>,
    first_angled_folder: usize,
    headers: Vec<Header<'a>>,
    by_path: FxHashMap<Box<str>, Option<usize>>,
    /// The identities of the files that said `#pragma once`.
    once: rustc_hash::FxHashSet<(u64, u64)>,
    /// Files to read before the main one, last first, and whether each may be missing.
    preludes: Vec<(HeaderName, bool)>,
    pub dependencies: Vec<Dependency>,
}

impl<'a> Includes<'a> {
    pub fn new(options: &'a Options) -> Includes<'a> {
        let folders = |paths: &'a [String], is_system| {
            paths.iter().map(move |path| Folder { path: trim_slashes(path), is_system })
        };
        let embedded = (!options.no_standard_includes).then_some(Folder { path: headers::FOLDER, is_system: true });
        let system: Vec<_> =
            folders(&options.system_dirs, true).chain(embedded).chain(folders(&options.late_dirs, true)).collect();
        // As in gcc, a system folder keeps its place and status even if `-I` names it too.
        let user =
            folders(&options.include_dirs, false).filter(|user| system.iter().all(|folder| folder.path != user.path));
        let mut all: Vec<_> = folders(&options.quote_dirs, false).collect();
        let first_angled_folder = all.len();
        for folder in user.chain(system.iter().copied()) {
            if all[first_angled_folder..].iter().all(|earlier| earlier.path != folder.path) {
                all.push(folder);
            }
        }
        let prelude =
            |path: &String, is_angled| (HeaderName { path: path.clone(), is_angled, span: Span::NONE }, is_angled);
        let forced = options.forced_includes.iter().rev().map(|path| prelude(path, false));
        let preludes = forced.chain(options.library_prelude.iter().map(|path| prelude(path, true))).collect();
        let (headers, by_path) =
            (Vec::with_capacity(128), FxHashMap::with_capacity_and_hasher(256, Default::default()));
        Includes { folders: all, first_angled_folder, preludes, headers, by_path, ..Includes::default() }
    }

    pub fn depth(&self) -> usize {
        self.outer.len()
    }

    pub fn file(&self, found: Found) -> File<'a> {
        self.headers[found.header].file
    }

    pub fn current_file(&self) -> File<'a> {
        self.headers[self.current.header].file
    }

    pub fn set_guard(&mut self, guard: Name) {
        self.headers[self.current.header].guard = Some(guard);
    }

    pub fn mark_once(&mut self) {
        self.once.insert(self.current_file().identity);
    }

    fn add(&mut self, file: File<'a>) -> usize {
        self.headers.push(Header { file, source: None, guard: None });
        self.headers.len() - 1
    }
}

fn trim_slashes(path: &str) -> &str {
    Some(path.trim_end_matches('/')).filter(|trimmed| !trimmed.is_empty()).unwrap_or(path)
}

impl<'a> Preprocessor<'a> {
    /// Starts on a file that no other includes.
    pub(crate) fn enter_top_level(&mut self, file: File<'a>, is_system: bool) {
        let header = self.includes.add(file);
        self.enter(Found { header, next_folder: None, is_system }, Span::NONE);
    }

    /// Enters the next of the files that come before the main one, if any is left.
    pub(crate) fn enter_prelude(&mut self) {
        while self.includes.outer.is_empty()
            && let Some((name, is_optional)) = self.includes.preludes.pop()
        {
            match self.find_prelude(&name) {
                Some(found) => self.include(found, Span::NONE),
                None if is_optional => {}
                None => self.report_missing(&name),
            }
        }
    }

    /// A name in quotes is looked for in the working directory first.
    fn find_prelude(&mut self, name: &HeaderName) -> Option<Found> {
        let found = if name.is_angled { None } else { self.probe("", &name.path, Span::NONE, false) };
        let found = found.map(|header| Found { header, next_folder: None, is_system: false });
        found.or_else(|| self.search(name, self.includes.first_angled_folder * usize::from(name.is_angled)))
    }

    /// `-imacros`: reads a file for its directives alone.
    pub(crate) fn read_macro_file(&mut self, path: &str) {
        let name = HeaderName { path: path.into(), is_angled: false, span: Span::NONE };
        let Some(found) = self.find_prelude(&name) else { return self.report_missing(&name) };
        let set_aside = (std::mem::take(&mut self.includes.preludes), self.events.take());
        self.enter(found, Span::NONE);
        while !self.context.diagnostics.is_stopped()
            && (self.next_expanded().kind != TokenKind::Eof || self.leave_file())
        {}
        (self.includes.preludes, self.events) = set_aside;
    }

    pub(crate) fn include_directive(&mut self, directive: Span, is_next: bool) {
        if is_next {
            self.extension(directive, "#include_next is a GCC extension");
        }
        let name = self.header_name("#include");
        if name.is_some() {
            self.expect_end("include");
        }
        self.end_directive();
        let Some(name) = name else { return };
        match self.find(&name, is_next) {
            Some(found) => self.include(found, self.context.sources.call_site(name.span)),
            None => self.report_missing(&name),
        }
    }

    /// header-name = "<" characters ">" | '"' characters '"', or macros that expand to one of those
    pub(crate) fn header_name(&mut self, user: &str) -> Option<HeaderName> {
        let name = self.written_header_name().or_else(|| self.computed_header_name(user))?;
        if name.path.is_empty() {
            self.context.error(name.span, format!("empty filename in {user}"));
            return None;
        }
        Some(name)
    }

    fn written_header_name(&mut self) -> Option<HeaderName> {
        if !self.expander.pending.is_empty() {
            return None;
        }
        self.lexer.skip_white_space(&mut self.context);
        let (rest, span) = (self.lexer.rest(), self.lexer.span());
        let close = match rest.first()? {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let end = 1 + memchr::memchr2(close, b'\n', &rest[1..]).filter(|&at| rest[1 + at] == close)?;
        self.lexer.advance(end + 1);
        Some(HeaderName { path: String::from_utf8_lossy(&rest[1..end]).into_owned(), is_angled: close == b'>', span })
    }

    fn computed_header_name(&mut self, user: &str) -> Option<HeaderName> {
        let first = self.next_expanded();
        let path = if let Some(literal) = self.plain_string(first) {
            literal[1..literal.len() - 1].to_vec()
        } else if first.kind == TokenKind::Less {
            let mut tokens = Vec::new();
            loop {
                match self.next_expanded() {
                    token if token.kind == TokenKind::Greater => break self.spell_all(&tokens),
                    token if token.is_end() => {
                        self.expander.pending.push(token);
                        self.context.error(first.span, "missing terminating > character");
                        return None;
                    }
                    token => tokens.push(token),
                }
            }
        } else {
            self.expander.pending.push(first);
            self.context.error(first.span, format!("{user} expects \"FILENAME\" or <FILENAME>"));
            return None;
        };
        let path = String::from_utf8_lossy(&path).into_owned();
        Some(HeaderName { path, is_angled: first.kind == TokenKind::Less, span: first.span })
    }

    pub(crate) fn find(&mut self, name: &HeaderName, is_next: bool) -> Option<Found> {
        let current = self.includes.current;
        if name.path.starts_with('/') {
            let header = self.probe("", &name.path, name.span, false)?;
            return Some(Found { header, next_folder: None, is_system: current.is_system });
        }
        let first_folder = match current.next_folder {
            Some(next) if is_next => next,
            _ if name.is_angled => self.includes.first_angled_folder,
            _ => {
                let own = self.includes.current_file().path;
                let beside = trim_slashes(&own[..own.rfind('/').map_or(0, |slash| slash + 1)]);
                if let Some(header) = self.probe(beside, &name.path, name.span, current.is_system) {
                    return Some(Found { header, next_folder: Some(0), is_system: current.is_system });
                }
                0
            }
        };
        self.search(name, first_folder)
    }

    fn search(&mut self, name: &HeaderName, first_folder: usize) -> Option<Found> {
        (first_folder..self.includes.folders.len()).find_map(|index| {
            let folder = self.includes.folders[index];
            let is_system = folder.is_system || self.includes.current.is_system;
            let header = self.probe(folder.path, &name.path, name.span, is_system)?;
            Some(Found { header, next_folder: Some(index + 1), is_system })
        })
    }

    fn probe(&mut self, folder: &str, name: &str, span: Span, is_system: bool) -> Option<usize> {
        let embedded = if folder == headers::FOLDER { Some(headers::find(name)?) } else { None };
        let path = [folder, if folder.is_empty() || folder == "/" { "" } else { "/" }, name].concat();
        if let Some(&known) = self.includes.by_path.get(path.as_str()) {
            return known;
        }
        let file = embedded.or_else(|| {
            let file = self.files.read(&path);
            file.map_err(|error| self.context.report(Diagnostic::fatal(span, format!("{path}: {error}")))).ok()?
        });
        if file.is_some() && embedded.is_none() && self.options.list_dependencies {
            self.includes.dependencies.push(Dependency { path: path.clone(), is_system });
        }
        let header = file.map(|file| self.includes.add(file));
        self.includes.by_path.insert(path.into(), header);
        header
    }

    pub(crate) fn report_missing(&mut self, name: &HeaderName) {
        if self.options.allow_missing_headers {
            return self.includes.dependencies.push(Dependency { path: name.path.clone(), is_system: name.is_angled });
        }
        let diagnostic = Diagnostic::fatal(name.span, format!("{}: No such file or directory", name.path));
        let quoted = HeaderName { path: name.path.clone(), is_angled: false, span: name.span };
        let help = if name.is_angled && self.find(&quoted, false).is_some() {
            Some(format!("for a file beside this one, write \"{}\" in quotes", name.path))
        } else {
            headers::advice(&name.path)
        };
        self.context.report(Diagnostic { help, ..diagnostic });
    }

    fn include(&mut self, found: Found, directive: Span) {
        let Header { file, guard, .. } = self.includes.headers[found.header];
        if guard.is_some_and(|guard| self.is_defined(guard)) || self.includes.once.contains(&file.identity) {
            return;
        }
        if self.includes.depth() == limits::INCLUDE_DEPTH {
            let message = format!("#include nested more than {} deep", limits::INCLUDE_DEPTH);
            let help = "a header that includes itself, even through others, needs an include guard";
            return self.context.report(Diagnostic::fatal(directive, message).help(help));
        }
        self.includes.outer.push((self.includes.current, self.lexer));
        self.enter(found, directive);
        self.record(Event::Enter { directive, start: self.includes.current.first_token });
    }

    fn enter(&mut self, Found { header, next_folder, is_system }: Found, directive: Span) {
        let Header { file, source, .. } = self.includes.headers[header];
        let source = source.unwrap_or_else(|| self.source_text(file, directive));
        self.includes.headers[header].source = Some(source);
        let sources = &mut self.context.sources;
        let has_room = sources.files().len() < limits::INCLUSIONS;
        let start = has_room.then(|| sources.add_file(file.path, source, directive, is_system)).flatten();
        self.lexer = start.map_or_else(Lexer::default, |start| Lexer::new(source, start, self.dialect));
        if start.is_none() {
            let message = format!("the translation unit exceeds 2 GiB or {} inclusions", limits::INCLUSIONS);
            self.context.report(Diagnostic::fatal(directive, message));
        }
        if !self.options.keeps_comments {
            self.lexer.skip_white_space(&mut self.context);
        }
        let (first_token, outer_conditionals) = (self.lexer.span(), self.conditionals.len());
        self.includes.current = OpenFile { header, next_folder, is_system, first_token, outer_conditionals };
    }

    fn source_text(&mut self, file: File<'a>, directive: Span) -> &'a [u8] {
        let source = file.plain_text(self.files).unwrap_or_else(|fault| {
            self.context.report(Diagnostic::fatal(directive, fault.in_file(file.path)));
            &[]
        });
        let language = self.context.language;
        let trigraphs = self.options.trigraphs || (!language.gnu && language.standard < Standard::C23);
        trigraphs.then(|| text::replace_trigraphs(source)).flatten().map_or(source, |text| self.files.keep(&text))
    }

    /// At the end of a file, goes back to the one that included it. Says whether there was one.
    pub(crate) fn leave_file(&mut self) -> bool {
        self.close_file_conditionals();
        let Some(outer) = self.includes.outer.pop() else { return false };
        (self.includes.current, self.lexer) = outer;
        let is_after_directive = self.lexer.span() != self.includes.current.first_token;
        self.record(Event::Return(if is_after_directive { self.lexer.next_line() } else { self.lexer.span() }));
        self.enter_prelude();
        true
    }
}
