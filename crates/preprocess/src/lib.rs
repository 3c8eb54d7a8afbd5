//! The C preprocessor: translation phases 1 to 4, with gcc's behaviour where the standard leaves a choice.
//!
//! [`Preprocessor::fill`] hands the parser batches of tokens, and [`Preprocessor::print`] is `-E`. The common token
//! goes from the lexer's loop straight into the batch; only a macro's name or a `#` leaves that loop.

mod builtin;
mod conditional;
mod directive;
mod embed;
mod expand;
mod expression;
mod files;
mod headers;
mod include;
mod lexer;
mod limits;
pub mod literal;
mod macros;
mod pending;
mod pragma;
mod predefined;
mod print;
mod scan;
mod skip;
mod stray;
mod text;
mod token;

use base::{Context, Diagnostic, Language, Name, Span, Stage, Warning};

pub use files::{File, Files};
pub use headers::FOLDER as EMBEDDED_FOLDER;
pub use include::Dependency;
use lexer::Lexer;
pub use pragma::Pragma;
use scan::Dialect;
pub use token::{Token, TokenKind};

/// The question of a `__has_` operator that only the parser can answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature<'n> {
    Builtin(&'n str),
    /// `__has_attribute`, or `__has_c_attribute` with the `gnu::` prefix. Surrounding `__` are removed.
    GnuAttribute(&'n str),
    /// `__has_c_attribute` without a prefix. Surrounding `__` are removed.
    StandardAttribute(&'n str),
}

/// Answers with 0 for no, and otherwise 1 or a standard attribute's date.
pub type HasFeature = fn(Feature, &Language) -> u32;

#[derive(Clone, Debug)]
pub enum Definition {
    /// `-D`: `NAME`, `NAME=BODY` or `NAME(PARAMETERS)=BODY`.
    Define(String),
    /// `-U`.
    Undefine(String),
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `-C`.
    pub keeps_comments: bool,
    /// `-iquote`.
    pub quote_dirs: Vec<String>,
    /// `-I`.
    pub include_dirs: Vec<String>,
    /// `-isystem`: searched before the embedded headers.
    pub system_dirs: Vec<String>,
    /// The C library's folders and `-idirafter`: searched after the embedded headers.
    pub late_dirs: Vec<String>,
    /// `-nostdinc`: leaves out the embedded headers.
    pub no_standard_includes: bool,
    /// Predefined macros that the data layout and the language do not imply.
    pub target_macros: Vec<(&'static str, &'static str)>,
    pub definitions: Vec<Definition>,
    /// A system header that is read first if it exists, such as glibc's `stdc-predef.h`.
    pub library_prelude: Option<String>,
    /// `-imacros`.
    pub macro_files: Vec<String>,
    /// `-include`.
    pub forced_includes: Vec<String>,
    /// `-fmacro-prefix-map`: old and new prefixes for `__FILE__`.
    pub prefix_map: Vec<(String, String)>,
    /// `-trigraphs`, which the ISO modes before C23 imply.
    pub trigraphs: bool,
    /// The input is assembly, which need not follow C's lexical rules.
    pub is_assembly: bool,
    /// The input is the output of `-E`, so no macro is predefined.
    pub is_preprocessed: bool,
    pub list_dependencies: bool,
    /// `-MG`.
    pub allow_missing_headers: bool,
}

/// Names that the preprocessor looks for.
struct Words {
    defined: Name,
    va_args: Name,
    va_opt: Name,
}

pub struct Preprocessor<'a> {
    pub context: Context<'a>,
    lexer: Lexer<'a>,
    expander: expand::Expander,
    macros: macros::Macros,
    includes: include::Includes<'a>,
    conditionals: Vec<conditional::Conditional>,
    pragmas: pragma::Pragmas,
    embeds: Vec<&'a [u8]>,
    /// `Some` while printing.
    events: Option<Vec<print::Event>>,
    counter: u32,
    start_time: Option<i64>,
    main: File<'a>,
    /// [`Span::NONE`] until the first token is asked for.
    main_start: Span,
    words: Words,
    dialect: Dialect,
    files: &'a dyn Files,
    options: &'a Options,
    has_feature: HasFeature,
}

impl<'a> Preprocessor<'a> {
    pub fn new(
        mut context: Context<'a>,
        main: File<'a>,
        files: &'a dyn Files,
        options: &'a Options,
        has_feature: HasFeature,
    ) -> Self {
        let names = &mut context.names;
        for (spelling, kind, _) in token::KEYWORDS.iter().filter(|keyword| keyword.2.holds(&context.language)) {
            let name = names.intern(spelling);
            names[name].keyword = *kind as u8;
        }
        for (spelling, builtin) in builtin::Builtin::NAMES {
            let name = names.intern(spelling);
            names[name].macro_id = builtin.macro_id();
        }
        let [defined, va_args, va_opt] = ["defined", "__VA_ARGS__", "__VA_OPT__"].map(|word| names.intern(word));
        Preprocessor {
            lexer: Lexer::default(),
            expander: expand::Expander::default(),
            macros: macros::Macros::new(),
            includes: include::Includes::new(options),
            conditionals: Vec::new(),
            pragmas: pragma::Pragmas::default(),
            embeds: Vec::new(),
            events: None,
            counter: 0,
            start_time: None,
            main,
            main_start: Span::NONE,
            words: Words { defined, va_args, va_opt },
            dialect: Dialect::new(&context.language, options.is_assembly),
            context,
            files,
            options,
            has_feature,
        }
    }

    /// Defines the predefined macros and enters the main file.
    #[cold]
    fn start(&mut self) {
        if !self.options.is_preprocessed {
            let built_in = predefined::built_in(&self.context.language, &self.context.layout, self.options);
            self.read_definitions("<built-in>", &built_in, true);
            self.read_definitions("<command-line>", &predefined::command_line(&self.options.definitions), false);
            self.options.macro_files.iter().for_each(|path| self.read_macro_file(path));
        }
        self.enter_top_level(self.main, false);
        self.main_start = self.context.sources.files().last().map_or(Span::NONE, |main| main.start);
        if !self.options.is_preprocessed {
            self.enter_prelude();
        }
    }

    fn read_definitions(&mut self, path: &'a str, text: &str, is_system: bool) {
        let text = self.files.keep(text.as_bytes());
        self.enter_top_level(File { path, text, identity: (0, 0), modified: 0 }, is_system);
        while self.next_written().kind != TokenKind::Eof {}
    }

    /// Appends the next batch of tokens: at least one, and usually a few hundred. The last of the translation unit
    /// is [`TokenKind::Eof`], and every later call appends another.
    pub fn fill(&mut self, tokens: &mut Vec<Token>) {
        let (outer, before) = (self.context.timings.switch(Some(Stage::Preprocess)), tokens.len());
        self.read_batch(tokens);
        self.context.timings.tokens += (tokens.len() - before) as u64;
        self.context.timings.switch(outer);
    }

    fn read_batch(&mut self, tokens: &mut Vec<Token>) {
        const BATCH: usize = 512;
        if self.main_start == Span::NONE {
            self.start();
        }
        let (first, limit) = (tokens.len(), tokens.len() + BATCH);
        tokens.reserve(BATCH);
        while tokens.len() < limit {
            expand::append(tokens, self.expander.pending.pop_inert(&self.context.names, |_| true));
            let mut token = match self.pop_pending() {
                _ if self.context.diagnostics.is_stopped() => {
                    return tokens.push(Token::new(TokenKind::Eof, Span::NONE, 0));
                }
                Some(token) => token,
                None => match self.lexer.run(&mut self.context, tokens, |_, len| len < limit) {
                    hash if hash.opens_directive() => {
                        // The parser catches up first, so that diagnostics come in the order of the source.
                        if tokens.len() > first {
                            return self.lexer.unread(hash);
                        }
                        self.directive(hash);
                        continue;
                    }
                    token => token,
                },
            };
            match token.kind {
                TokenKind::Eof if self.leave_file() => {}
                TokenKind::Eof => return tokens.push(token),
                TokenKind::Stray if tokens.len() > first => return self.expander.pending.push(token),
                TokenKind::Stray => tokens.extend(self.refuse_stray(token)),
                _ => {
                    if !self.expand(&mut token) {
                        tokens.push(token);
                    }
                }
            }
        }
    }

    /// The files read so far other than the main one, if [`Options::list_dependencies`] asked for them.
    pub fn dependencies(&self) -> &[Dependency] {
        &self.includes.dependencies
    }

    pub fn files(&self) -> &'a dyn Files {
        self.files
    }

    /// A token as it was written, for messages.
    pub fn spelling(&self, token: Token) -> String {
        String::from_utf8_lossy(&self.spell_all(&[token])).into_owned()
    }

    fn quoted(&self, token: Token) -> String {
        if token.is_end() { token.kind.text().into() } else { format!("'{}'", self.spelling(token)) }
    }

    fn spell_all(&self, tokens: &[Token]) -> Vec<u8> {
        let mut text = Vec::new();
        for token in tokens {
            text.extend((token.has(Token::SPACED) && !text.is_empty()).then_some(b' '));
            token.spell(&self.context.names, &mut text);
        }
        text
    }

    /// The spelling of a string literal without a prefix.
    fn plain_string(&self, token: Token) -> Option<&[u8]> {
        (token.kind == TokenKind::StringLiteral)
            .then(|| self.context.names.bytes(token.name()))
            .filter(|text| text[0] == b'"')
    }

    #[inline]
    fn lex(&mut self) -> Token {
        self.lexer.next(&mut self.context)
    }

    fn expect(&mut self, kind: TokenKind) -> Option<Token> {
        let token = self.next_expanded();
        match kind {
            _ if token.kind == kind => Some(token),
            _ if kind.is_punctuator() => self.unexpected(token, &format!("'{}'", kind.text())),
            _ => self.unexpected(token, kind.text()),
        }
    }

    /// Reports the token and puts it back.
    #[cold]
    fn unexpected<T>(&mut self, token: Token, expected: &str) -> Option<T> {
        self.expander.pending.push(token);
        self.context.error(token.span, format!("expected {expected}, found {}", self.quoted(token)));
        None
    }

    /// Invalid C that is only a warning by default.
    #[cold]
    fn pedantic(&mut self, span: Span, message: impl Into<String>) {
        self.context.report(Diagnostic::pedantic(Warning::Other, span, message));
    }

    /// Something beyond ISO C, mentioned only under `-pedantic`.
    fn extension(&mut self, span: Span, message: &str) {
        if self.context.warns(Warning::Pedantic) {
            self.context.report(Diagnostic::pedantic(Warning::Pedantic, span, message));
        }
    }
}

/// The length of the token that `text` starts with, for underlining it.
pub fn token_len(text: &[u8]) -> usize {
    if text.is_empty() { 0 } else { scan::scan(text, Dialect::new(&Language::default(), false)).len }
}
