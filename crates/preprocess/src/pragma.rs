//! `#pragma` and `_Pragma`. The preprocessor carries out its own, and turns the parser's into values.

use base::diagnostic::{Class, DiagnosticPragma};
use base::symbol::Visibility;
use base::warning::Setting;
use base::{Diagnostic, Name, Span, Warning};

use crate::builtin::Builtin;
use crate::lexer::Lexer;
use crate::{Preprocessor, Token, TokenKind, text};

/// A pragma that takes effect where the parser meets it, which may be between any two tokens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pragma {
    /// The largest alignment of members from here on. Pushes and pops are already resolved.
    Pack(Option<u32>),
    /// The visibility of declarations from here on; `None` restores the command line's.
    Visibility(Option<Visibility>),
    Weak {
        name: Name,
        alias_of: Option<Name>,
    },
    RedefineExtname {
        old: Name,
        new: Name,
    },
    /// To be passed to `Diagnostics::apply`.
    Diagnostic(DiagnosticPragma),
}

#[derive(Default)]
pub struct Pragmas {
    for_parser: Vec<Pragma>,
    pushed_macros: Vec<(Name, u32)>,
    pack: Option<u32>,
    /// Each with its label, which may be empty.
    pushed_packs: Vec<(String, Option<u32>)>,
    visibilities: Vec<Visibility>,
}

struct Malformed;

impl Preprocessor<'_> {
    /// What a [`TokenKind::Pragma`] asks for.
    pub fn pragma(&self, token: Token) -> &Pragma {
        &self.pragmas.for_parser[token.value as usize]
    }

    pub(crate) fn pragma_directive(&mut self, directive: Span) {
        let tokens = self.rest_of_directive();
        self.end_directive();
        self.run_pragma(directive, &tokens);
    }

    /// "_Pragma" "(" string-literal ")"
    ///
    /// In an argument it waits for the rescan, so that it takes effect where the argument ends up.
    pub(crate) fn pragma_operator(&mut self, name: Token) -> bool {
        if self.expander.depth > 0 || self.lexer.in_directive {
            return false;
        }
        let literal = self.nested(name, |this| {
            this.expect(TokenKind::LeftParen)?;
            let literal = this.expect(TokenKind::StringLiteral)?;
            this.expect(TokenKind::RightParen).map(|_| literal)
        });
        if let Some(literal) = literal {
            let line = text::destringize(self.context.names.bytes(literal.name()));
            let mut lexer = Lexer::within_directive(&line, Span::NONE, self.dialect);
            let tokens = std::iter::repeat_with(|| Token { span: name.span, ..lexer.next(&mut self.context) });
            let tokens: Vec<Token> = tokens.take_while(|token| !token.is_end()).collect();
            self.run_pragma(name.span, &tokens);
        }
        true
    }

    fn run_pragma(&mut self, span: Span, tokens: &[Token]) {
        let spellings: Vec<String> = tokens.iter().map(|&token| self.spelling(token)).collect();
        let words: Vec<&str> = spellings.iter().map(String::as_str).collect();
        if self.run_own_pragma(span, tokens, &words) {
            return;
        }
        let value = if self.events.is_some() {
            let line = self.spell_all(tokens);
            self.context.names.intern(line).as_u32()
        } else {
            match self.parse_pragma(span, tokens, &words) {
                Ok(Some(pragma)) => self.pragmas.for_parser.push(pragma),
                Ok(None) => return,
                Err(Malformed) => {
                    let message = format!("malformed '#pragma {}' is ignored", words.join(" "));
                    return self.context.report(Diagnostic::warning(Warning::Pragmas, span, message));
                }
            }
            self.pragmas.for_parser.len() as u32 - 1
        };
        self.expander.pending.push(Token::new(TokenKind::Pragma, span, value));
    }

    /// Says whether the pragma was one for the preprocessor.
    fn run_own_pragma(&mut self, span: Span, tokens: &[Token], words: &[&str]) -> bool {
        match *words {
            ["once"] => self.includes.mark_once(),
            ["push_macro", "(", literal, ")"] => {
                let name = self.context.names.intern(unquote(literal));
                self.pragmas.pushed_macros.push((name, self.context.names[name].macro_id));
            }
            ["pop_macro", "(", literal, ")"] => {
                let name = self.context.names.intern(unquote(literal));
                if let Some(index) = self.pragmas.pushed_macros.iter().rposition(|pushed| pushed.0 == name) {
                    self.context.names[name].macro_id = self.pragmas.pushed_macros.remove(index).1;
                }
            }
            ["GCC", "poison", ..] => {
                for token in tokens[2..].iter().filter(|token| token.kind.is_word()) {
                    self.context.names[token.name()].macro_id = Builtin::Poisoned.macro_id();
                }
            }
            ["GCC", "system_header"] if self.includes.depth() > 0 => {
                let line = self.context.sources.locate(self.lexer.span()).map_or(0, |location| location.line);
                self.renumber(line + 1, None, Some(true));
            }
            ["GCC", "warning", literal] => {
                self.context.report(Diagnostic::warning(Warning::Other, span, unquote(literal)))
            }
            ["GCC", "error", literal] => self.context.error(span, unquote(literal)),
            _ => return false,
        }
        true
    }

    fn parse_pragma(&mut self, span: Span, tokens: &[Token], words: &[&str]) -> Result<Option<Pragma>, Malformed> {
        let name =
            |index: usize| Some(tokens[index]).filter(|token| token.kind.is_word()).map(Token::name).ok_or(Malformed);
        Ok(Some(match *words {
            ["pack", "(", ref arguments @ .., ")"] => Pragma::Pack(self.pragmas.pack(arguments)?),
            ["weak", _] => Pragma::Weak { name: name(1)?, alias_of: None },
            ["weak", _, "=", _] => Pragma::Weak { name: name(1)?, alias_of: Some(name(3)?) },
            ["redefine_extname", _, _] => Pragma::RedefineExtname { old: name(1)?, new: name(2)? },
            ["GCC", "visibility", ref request @ ..] => Pragma::Visibility(self.pragmas.visibility(request)?),
            ["GCC", "diagnostic", ref request @ ..] => Pragma::Diagnostic(diagnostic_pragma(request)?),
            ["pack" | "weak" | "redefine_extname" | "push_macro" | "pop_macro", ..] => return Err(Malformed),
            _ => {
                self.ignore_pragma(span, words);
                return Ok(None);
            }
        }))
    }

    fn ignore_pragma(&mut self, span: Span, words: &[&str]) {
        self.context.report(match *words {
            ["message", ref rest @ ..] => {
                let message: String =
                    rest.iter().filter(|word| !matches!(**word, "(" | ")")).map(|word| unquote(word)).collect();
                Diagnostic::new(Class::Note, span, format!("#pragma message: {message}"))
            }
            ["scalar_storage_order", ..] => Diagnostic::error(span, "#pragma scalar_storage_order is not supported"),
            // Hints, which change no program's meaning.
            [] | ["STDC", ..] => return,
            [
                "GCC",
                "optimize" | "target" | "push_options" | "pop_options" | "reset_options" | "unroll" | "ivdep",
                ..,
            ] => return,
            _ => Diagnostic::warning(Warning::UnknownPragmas, span, format!("ignoring '#pragma {}'", words.join(" "))),
        });
    }
}

impl Pragmas {
    /// (alignment | "push" ("," label)? ("," alignment)? | "pop" ("," label)?)?
    fn pack(&mut self, arguments: &[&str]) -> Result<Option<u32>, Malformed> {
        let alignment = |word: &str| match word.parse::<u32>() {
            Ok(0) => Ok(None),
            Ok(bytes @ (1 | 2 | 4 | 8 | 16)) => Ok(Some(bytes)),
            _ => Err(Malformed),
        };
        let is_label = |word: &str| !word.starts_with(|first: char| first.is_ascii_digit());
        let (pushed_label, pack) = match *arguments {
            [] => (None, None),
            ["push"] => (Some(""), self.pack),
            ["push", ",", label] if is_label(label) => (Some(label), self.pack),
            ["push", ",", bytes] => (Some(""), alignment(bytes)?),
            ["push", ",", label, ",", bytes] => (Some(label), alignment(bytes)?),
            ["pop"] => (None, self.pushed_packs.pop().ok_or(Malformed)?.1),
            ["pop", ",", label] => {
                let index = self.pushed_packs.iter().rposition(|pushed| pushed.0 == label).ok_or(Malformed)?;
                (None, self.pushed_packs.split_off(index)[0].1)
            }
            [bytes] => (None, alignment(bytes)?),
            _ => return Err(Malformed),
        };
        self.pushed_packs.extend(pushed_label.map(|label| (label.into(), self.pack)));
        self.pack = pack;
        Ok(pack)
    }

    fn visibility(&mut self, request: &[&str]) -> Result<Option<Visibility>, Malformed> {
        match *request {
            ["push", "(", "default", ")"] => self.visibilities.push(Visibility::Default),
            ["push", "(", "protected", ")"] => self.visibilities.push(Visibility::Protected),
            ["push", "(", "hidden" | "internal", ")"] => self.visibilities.push(Visibility::Hidden),
            ["pop"] => _ = self.visibilities.pop().ok_or(Malformed)?,
            _ => return Err(Malformed),
        }
        Ok(self.visibilities.last().copied())
    }
}

fn diagnostic_pragma(request: &[&str]) -> Result<DiagnosticPragma, Malformed> {
    let (setting, option) = match *request {
        ["push"] => return Ok(DiagnosticPragma::Push),
        ["pop"] => return Ok(DiagnosticPragma::Pop),
        ["ignored", option] => (Setting::Off, option),
        ["warning", option] => (Setting::OnlyWarning, option),
        ["error", option] => (Setting::Error, option),
        _ => return Err(Malformed),
    };
    Ok(DiagnosticPragma::Set(unquote(option).strip_prefix("-W").ok_or(Malformed)?.into(), setting))
}

fn unquote(word: &str) -> &str {
    word.strip_prefix('"').and_then(|inside| inside.strip_suffix('"')).unwrap_or(word)
}
