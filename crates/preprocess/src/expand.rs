//! Macro replacement (C17 6.10.3).
//!
//! Tokens that wait to be read again lie on one stack, `pending`, in front of the lexer. Expanding a macro
//! pushes a [`TokenKind::EndOfMacro`] and then the replacement; the macro is active until that marker is popped, and
//! its name met in the meantime is painted so that it is never replaced. An argument is expanded on the same stack
//! above a [`TokenKind::Eof`]. Arguments live on stacks too, so nothing is allocated for an expansion.

use std::ops::Range;

use base::{Diagnostic, Span};

use crate::macros::{ACTIVE, Form, Macro};
use crate::pending::Pending;
use crate::{Preprocessor, Token, TokenKind, limits, scan};

/// The flags that describe a token's place, which the first token of a replacement takes over.
const PLACE: u8 = Token::SPACED | Token::LINE_START;

#[derive(Clone)]
struct Argument {
    /// In `Expander::argument_tokens`.
    written: Range<usize>,
    /// `None` until it is needed, unless there is no macro in it.
    expanded: Option<Range<usize>>,
}

#[derive(Default)]
pub struct Expander {
    pub pending: Pending,
    /// The replacements that are being put together, innermost last.
    built: Vec<Token>,
    arguments: Vec<Argument>,
    argument_tokens: Vec<Token>,
    /// How many arguments are being expanded, one inside the other.
    pub depth: u32,
    /// The tokens and pasted bytes that the outermost use of a macro has cost so far.
    work: usize,
    spelling: Vec<u8>,
}

/// One use of a macro, while its replacement is built.
struct Call {
    name: Token,
    definition: Macro,
    first_argument: usize,
    /// The variable arguments were left out, comma and all.
    omits_variadic: bool,
    /// The range that stands for this expansion, if `Sources` remembers it.
    range: Option<Span>,
    /// In `Expander::built`; there is none before it.
    first_placemarker: usize,
}

impl Call {
    #[inline]
    fn relocate(&self, span: Span) -> Span {
        self.range.map_or(self.name.span, |range| Span(range.0 + (span.0 - self.definition.span.0)))
    }
}

/// Most runs are too short to repay a call to `memcpy`.
#[inline(always)]
pub fn append(tokens: &mut Vec<Token>, run: &[Token]) {
    match *run {
        [] => {}
        [only] => tokens.push(only),
        _ => tokens.extend_from_slice(run),
    }
}

impl Preprocessor<'_> {
    /// The next token, not expanded. Directives on the way are carried out.
    #[inline]
    pub(crate) fn next_written(&mut self) -> Token {
        loop {
            if let Some(token) = self.pop_pending() {
                return token;
            }
            let token = self.lex();
            if !token.opens_directive() {
                return token;
            }
            self.directive(token);
        }
    }

    #[inline]
    pub(crate) fn pop_pending(&mut self) -> Option<Token> {
        loop {
            let token = self.expander.pending.pop()?;
            if token.kind != TokenKind::EndOfMacro {
                return Some(token);
            }
            self.context.names[token.name()].macro_flags &= !ACTIVE;
        }
    }

    /// The next token after all macro replacement.
    #[inline]
    pub(crate) fn next_expanded(&mut self) -> Token {
        let mut place = 0;
        loop {
            let mut token = self.next_written();
            token.flags |= place;
            if !self.expand(&mut token) {
                return token;
            }
            // It matters if the replacement is empty.
            place = token.flags & PLACE;
        }
    }

    /// If the token starts a use of a macro, reads the rest of the use and makes the replacement pending.
    #[inline]
    pub(crate) fn expand(&mut self, token: &mut Token) -> bool {
        self.is_replaceable(token) && self.replace(*token)
    }

    #[inline]
    fn is_replaceable(&self, token: &mut Token) -> bool {
        if !token.kind.is_word() {
            return false;
        }
        let slot = &self.context.names[token.name()];
        if slot.macro_id == 0 {
            return false;
        }
        if slot.macro_flags & ACTIVE != 0 {
            token.flags |= Token::PAINTED;
        }
        !token.has(Token::PAINTED)
    }

    fn replace(&mut self, name: Token) -> bool {
        if self.expander.pending.is_empty() {
            self.expander.work = 0;
        }
        if !self.spend(name, 1) {
            return false;
        }
        let definition = self.definition(name.name());
        match (definition.form, &self.macros.tokens[definition.body()]) {
            (Form::Builtin(builtin), _) => {
                return self.spend(name, limits::BUILTIN_SIZE) && self.expand_builtin(builtin, name);
            }
            (Form::Object, []) => return true,
            // A plain constant needs no marker, and its use is the better place for a diagnostic.
            (Form::Object, &[only]) if !only.kind.is_word() || self.context.names[only.name()].macro_id == 0 => {
                self.expander.pending.push(Token { span: name.span, flags: only.flags | name.flags & PLACE, ..only });
                return true;
            }
            (Form::Object, _) => {}
            (Form::Function | Form::Variadic, _) => {
                if !self.take_left_paren() {
                    return false;
                }
            }
        }
        let (first_argument, first_token) = (self.expander.arguments.len(), self.expander.argument_tokens.len());
        let mut call = Call {
            name,
            definition,
            first_argument,
            omits_variadic: false,
            range: None,
            first_placemarker: usize::MAX,
        };
        let is_valid =
            definition.form == Form::Object || (self.collect_arguments(name) && self.count_arguments(&mut call));
        if is_valid {
            self.push_replacement(&mut call);
        }
        self.expander.arguments.truncate(first_argument);
        self.expander.argument_tokens.truncate(first_token);
        is_valid
    }

    /// Counts work against the limit, and says whether to go on.
    #[inline]
    fn spend(&mut self, name: Token, work: usize) -> bool {
        self.expander.work += work;
        if self.expander.work > limits::EXPANSION_SIZE {
            self.give_up(name, format!("the expansion of a macro exceeds {} tokens", limits::EXPANSION_SIZE));
        }
        !self.context.diagnostics.is_stopped()
    }

    #[cold]
    pub(crate) fn give_up(&mut self, name: Token, message: String) {
        self.context.report(Diagnostic::fatal(self.context.sources.call_site(name.span), message));
    }

    /// Consumes the next token if it is `(`. A directive is not looked past.
    fn take_left_paren(&mut self) -> bool {
        if let Some(token) = self.pop_pending() {
            if token.kind != TokenKind::LeftParen {
                self.expander.pending.push(token);
            }
            return token.kind == TokenKind::LeftParen;
        }
        if self.lexer.rest().first() != Some(&b'(') {
            self.lexer.skip_white_space(&mut self.context);
        }
        let found = self.lexer.rest().first() == Some(&b'(');
        if found {
            self.lexer.advance(1);
        }
        found
    }

    /// Reads up to the closing parenthesis, and says whether there was one.
    fn collect_arguments(&mut self, name: Token) -> bool {
        let mut start = self.expander.argument_tokens.len();
        let (mut depth, mut has_macro) = (0, false);
        loop {
            let Expander { pending, argument_tokens, .. } = &mut self.expander;
            let mut is_inside = |kind| {
                let is_end = depth == 0 && matches!(kind, TokenKind::Comma | TokenKind::RightParen);
                depth += i32::from(kind == TokenKind::LeftParen) - i32::from(kind == TokenKind::RightParen && !is_end);
                !is_end
            };
            append(argument_tokens, pending.pop_inert(&self.context.names, &mut is_inside));
            let mut token = match self.pop_pending() {
                Some(token) => token,
                None => match self
                    .lexer
                    .run(&mut self.context, &mut self.expander.argument_tokens, |kind, _| is_inside(kind))
                {
                    hash if hash.opens_directive() => {
                        self.directive(hash);
                        continue;
                    }
                    token => token,
                },
            };
            match token.kind {
                TokenKind::Comma | TokenKind::RightParen if depth == 0 => {
                    let written = start..self.expander.argument_tokens.len();
                    (start, self.expander.work) = (written.end + 1, self.expander.work + written.len());
                    let expanded = (!std::mem::take(&mut has_macro)).then(|| written.clone());
                    self.expander.arguments.push(Argument { written, expanded });
                    if token.kind == TokenKind::RightParen {
                        return true;
                    }
                }
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen => depth -= 1,
                TokenKind::Newline | TokenKind::Eof => {
                    self.expander.pending.push(token);
                    let message = format!("unterminated argument list invoking macro '{}'", self.spelling(name));
                    self.context.report(Diagnostic::error(name.span, message).help("a closing ')' is missing"));
                    return false;
                }
                _ => has_macro |= self.is_replaceable(&mut token),
            }
            self.expander.argument_tokens.push(token);
        }
    }

    /// Leaves exactly one argument for each parameter, or reports that it cannot.
    fn count_arguments(&mut self, call: &mut Call) -> bool {
        let arguments = &mut self.expander.arguments;
        let (given, wanted) = (arguments.len() - call.first_argument, call.definition.parameter_count as usize);
        let is_blank = given == 1 && arguments[call.first_argument].written.is_empty();
        if call.definition.form == Form::Variadic && given + 1 >= wanted {
            call.omits_variadic = given < wanted || (wanted == 1 && is_blank && self.context.language.gnu);
            if given > wanted {
                let rest = &arguments[call.first_argument + wanted - 1..];
                let written = rest[0].written.start..rest[rest.len() - 1].written.end;
                let expanded = rest.iter().all(|argument| argument.expanded.is_some()).then(|| written.clone());
                arguments[call.first_argument + wanted - 1] = Argument { written, expanded };
            } else if given < wanted {
                arguments.push(Argument { written: 0..0, expanded: Some(0..0) });
                if !self.dialect.is_c23 && !self.context.sources.is_system(call.definition.span) {
                    self.extension(
                        call.name.span,
                        "ISO C99 requires at least one argument for the '...' in a variadic macro",
                    );
                }
            }
            return true;
        }
        if given == wanted || (wanted == 0 && is_blank) {
            return true;
        }
        let name = self.spelling(call.name);
        let message = if given < wanted {
            format!("macro '{name}' requires {wanted} arguments, but only {given} given")
        } else {
            format!("macro '{name}' passed {given} arguments, but takes just {wanted}")
        };
        let note = format!("macro '{name}' defined here");
        self.context.report(Diagnostic::error(call.name.span, message).note(call.definition.span, note));
        false
    }

    fn push_replacement(&mut self, call: &mut Call) {
        let Call { name, definition, .. } = *call;
        call.range = self.context.sources.add_expansion(name.name(), name.span, definition.span, definition.extent);
        let start = self.expander.built.len();
        self.substitute(call, definition.body());
        if call.first_placemarker < self.expander.built.len() {
            self.remove_placemarkers(call.first_placemarker.max(start));
        }
        let Expander { pending, built, work, .. } = &mut self.expander;
        built.push(Token::new(TokenKind::EndOfMacro, name.span, name.value));
        built[start].flags = built[start].flags & !PLACE | name.flags & PLACE;
        pending.push_all(&built[start..]);
        *work += built.len() - start;
        built.truncate(start);
        self.context.names[name.name()].macro_flags |= ACTIVE;
    }

    /// Removes those from `start` on, handing their spacing to the token that follows.
    fn remove_placemarkers(&mut self, start: usize) {
        let built = &mut self.expander.built;
        let (mut kept, mut spacing) = (start, 0);
        for index in start..built.len() {
            let token = built[index];
            spacing |= token.flags & Token::SPACED;
            if token.kind != TokenKind::Placemarker {
                built[kept] = Token { flags: token.flags | std::mem::take(&mut spacing), ..token };
                kept += 1;
            }
        }
        built.truncate(kept);
    }

    /// Appends the replacement for part of a body to `built`, in reading order.
    fn substitute(&mut self, call: &mut Call, body: Range<usize>) {
        let (mut index, mut pastes_left) = (body.start, false);
        loop {
            if !pastes_left {
                index += self.copy_literally(call, index..body.end);
            }
            let Some(mut token) = self.macros.tokens[..body.end].get(index).copied() else { return };
            let start = self.expander.built.len();
            index += 1;
            if matches!(token.kind, TokenKind::Parameter | TokenKind::VaOpt) {
                if pastes_left && self.is_gnu_comma(call, token) {
                    pastes_left = false;
                    if call.omits_variadic {
                        self.expander.built[start - 1].kind = TokenKind::Placemarker;
                    }
                    self.push_argument(call, token.value, true);
                    token.flags =
                        token.flags & !PLACE | self.expander.built.get(start).map_or(0, |first| first.flags & PLACE);
                } else if token.kind == TokenKind::Parameter {
                    self.push_argument(call, token.value, pastes_left || token.has(Token::PASTES | Token::STRINGIZED));
                } else {
                    let contents = index..index + token.value as usize;
                    index = contents.end;
                    if !self.expanded_argument(call, call.definition.parameter_count - 1).is_empty() {
                        self.substitute(call, contents);
                    }
                }
                self.finish_operand(call, token, start);
            } else {
                let flags = token.flags & !Token::PASTES;
                self.expander.built.push(Token { flags, span: call.relocate(token.span), ..token });
            }
            if pastes_left {
                self.paste(call, start);
            }
            pastes_left = token.has(Token::PASTES);
        }
    }

    /// Copies the leading tokens that are neither parameters nor pasted, and counts them.
    #[inline]
    fn copy_literally(&mut self, call: &Call, body: Range<usize>) -> usize {
        let body = &self.macros.tokens[body];
        let len =
            body.iter().take_while(|token| token.kind < TokenKind::Parameter && !token.has(Token::PASTES)).count();
        self.expander.built.extend(body[..len].iter().map(|&token| Token { span: call.relocate(token.span), ..token }));
        len
    }

    /// In `, ## __VA_ARGS__` nothing is pasted, and the comma goes if the arguments were left out.
    fn is_gnu_comma(&self, call: &Call, token: Token) -> bool {
        call.definition.form == Form::Variadic
            && token.kind == TokenKind::Parameter
            && token.value + 1 == call.definition.parameter_count
            && !token.has(Token::STRINGIZED)
            && self.expander.built.last().is_some_and(|left| left.kind == TokenKind::Comma)
    }

    #[inline(always)]
    fn push_argument(&mut self, call: &Call, parameter: u32, as_written: bool) {
        let range = match as_written {
            true => self.expander.arguments[call.first_argument + parameter as usize].written.clone(),
            false => self.expanded_argument(call, parameter),
        };
        if self.spend(call.name, range.len()) {
            append(&mut self.expander.built, &self.expander.argument_tokens[range]);
        }
    }

    /// Makes what replaced `token`, from `start` on, at least one token, in the place of `token`.
    #[inline(always)]
    fn finish_operand(&mut self, call: &mut Call, token: Token, start: usize) {
        if token.has(Token::STRINGIZED) {
            self.remove_placemarkers(start);
            self.stringize(call, start, call.relocate(token.span));
        } else if self.expander.built.len() == start {
            self.expander.built.push(Token::new(TokenKind::Placemarker, call.name.span, 0));
            // Pasting may move it one place to the left.
            call.first_placemarker = call.first_placemarker.min(start.saturating_sub(1));
        }
        let first = &mut self.expander.built[start];
        first.flags = first.flags & !PLACE | token.flags & PLACE;
    }

    #[inline(always)]
    fn expanded_argument(&mut self, call: &Call, parameter: u32) -> Range<usize> {
        let index = call.first_argument + parameter as usize;
        match self.expander.arguments[index].clone() {
            Argument { expanded: Some(expanded), .. } => expanded,
            Argument { written, .. } => {
                let expanded = self.nested(call.name, |this| Some(this.expand_alone(written))).unwrap_or(0..0);
                self.expander.arguments[index].expanded = Some(expanded.clone());
                expanded
            }
        }
    }

    /// Expands an argument as if it were the rest of the file (C17 6.10.3.1).
    #[inline(never)]
    fn expand_alone(&mut self, written: Range<usize>) -> Range<usize> {
        let Expander { pending, argument_tokens, .. } = &mut self.expander;
        let last = argument_tokens[written.end - 1].span;
        pending.push(Token::new(TokenKind::Eof, last, 0));
        pending.push_all(&argument_tokens[written]);
        let start = argument_tokens.len();
        loop {
            let Expander { pending, argument_tokens, .. } = &mut self.expander;
            append(argument_tokens, pending.pop_inert(&self.context.names, |_| true));
            let token = self.next_expanded();
            if token.kind == TokenKind::Eof {
                return start..self.expander.argument_tokens.len();
            }
            self.expander.argument_tokens.push(token);
        }
    }

    /// Reads an operand of `name`, which recurses, unless too many are open already.
    #[inline]
    pub(crate) fn nested<T>(&mut self, name: Token, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.expander.depth == limits::MACRO_NESTING {
            self.give_up(name, format!("macro arguments are nested more than {} deep", limits::MACRO_NESTING));
            return None;
        }
        self.expander.depth += 1;
        let result = read(self);
        self.expander.depth -= 1;
        result
    }

    /// Replaces the built tokens from `start` on with a string literal that spells them (C17 6.10.3.2).
    #[inline(never)]
    fn stringize(&mut self, call: &Call, start: usize, span: Span) {
        let Expander { built, spelling, .. } = &mut self.expander;
        spelling.clear();
        spelling.push(b'"');
        for (index, token) in built.drain(start..).enumerate() {
            if spelling.len() > limits::EXPANSION_SIZE {
                break;
            } else if index > 0 && token.has(Token::SPACED) {
                spelling.push(b' ');
            }
            if matches!(token.kind, TokenKind::StringLiteral | TokenKind::CharLiteral) {
                crate::text::escape(self.context.names.bytes(token.name()), spelling);
            } else {
                token.spell(&self.context.names, spelling);
            }
        }
        // A last stray backslash would swallow the closing quote.
        if spelling.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            spelling.pop();
        }
        spelling.push(b'"');
        built.push(Token::new(TokenKind::StringLiteral, span, self.context.names.intern(&*spelling).as_u32()));
        self.spend(call.name, self.expander.spelling.len());
    }

    /// Joins the built token at `right_index` to the one before it (C17 6.10.3.3).
    #[inline(never)]
    fn paste(&mut self, call: &Call, right_index: usize) {
        let (left, right) = (self.expander.built[right_index - 1], self.expander.built[right_index]);
        let joined = match (left.kind, right.kind) {
            (TokenKind::Placemarker, _) => Some(right),
            (_, TokenKind::Placemarker) => Some(left),
            _ => self.join(call, left, right),
        };
        if let Some(joined) = joined {
            self.expander.built[right_index - 1] =
                Token { flags: joined.flags & !PLACE | left.flags & PLACE, ..joined };
            self.expander.built.remove(right_index);
        } else if self.dialect.is_assembly {
            self.expander.built[right_index].flags &= !Token::SPACED;
        } else {
            let (left_text, right_text) = (self.quoted(left), self.quoted(right));
            let message = format!("pasting {left_text} and {right_text} does not give a valid preprocessing token");
            self.context.error(left.span, message);
        }
    }

    fn join(&mut self, call: &Call, left: Token, right: Token) -> Option<Token> {
        let spelling = &mut self.expander.spelling;
        spelling.clear();
        left.spell(&self.context.names, spelling);
        right.spell(&self.context.names, spelling);
        let lexeme = match left.kind.is_word() && (right.kind.is_word() || right.kind == TokenKind::SmallInt) {
            true => scan::Lexeme { kind: TokenKind::Identifier, len: spelling.len() },
            false => scan::scan(spelling, self.dialect),
        };
        let is_token = lexeme.len == spelling.len() && lexeme.kind != TokenKind::Stray;
        let token = is_token.then(|| lexeme.intern(spelling, left.span, &mut self.context.names))?;
        self.spend(call.name, lexeme.len).then_some(token)
    }
}
