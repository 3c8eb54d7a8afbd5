//! `#embed` (C23 6.10.4). The bytes stay where they were read, behind one token.

use base::Span;

use crate::include::HeaderName;
use crate::{Preprocessor, Token, TokenKind, builtin};

struct Request {
    name: HeaderName,
    limit: u64,
    prefix: Vec<Token>,
    suffix: Vec<Token>,
    if_empty: Vec<Token>,
    unknown_parameter: Option<Token>,
}

impl<'a> Preprocessor<'a> {
    /// The bytes that a [`TokenKind::Embed`] stands for.
    pub fn embedded(&self, token: Token) -> &'a [u8] {
        self.embeds[token.value as usize]
    }

    pub(crate) fn embed_directive(&mut self, directive: Span) {
        if !self.dialect.is_c23 {
            self.extension(directive, "#embed is a C23 feature");
        }
        let request = self.embed_request("#embed", TokenKind::Newline);
        self.end_directive();
        let Some(request) = request else { return };
        if let Some(parameter) = request.unknown_parameter {
            return self.context.error(parameter.span, format!("unknown embed parameter {}", self.quoted(parameter)));
        }
        let Some(bytes) = self.resource(&request) else { return self.report_missing(&request.name) };
        let mut tokens = if bytes.is_empty() {
            request.if_empty
        } else {
            self.embeds.push(bytes);
            let token = Token::new(TokenKind::Embed, directive, self.embeds.len() as u32 - 1);
            [request.prefix, vec![token], request.suffix].concat()
        };
        if let Some(first) = tokens.first_mut() {
            first.flags |= Token::LINE_START | Token::SPACED;
        }
        self.expander.pending.push_all(&tokens);
    }

    /// The value of `__has_embed`, read from after its opening parenthesis to after the closing one.
    pub(crate) fn has_embed(&mut self) -> Option<u32> {
        let request = self.embed_request("__has_embed", TokenKind::RightParen)?;
        let bytes = self.resource(&request).filter(|_| request.unknown_parameter.is_none());
        Some(bytes.map_or(0, |bytes| if bytes.is_empty() { 2 } else { 1 }))
    }

    fn resource(&mut self, request: &Request) -> Option<&'a [u8]> {
        let found = self.find(&request.name, false)?;
        let bytes = self.includes.file(found).text;
        Some(&bytes[..request.limit.min(bytes.len() as u64) as usize])
    }

    /// header-name (name ("::" name)? ("(" balanced-tokens ")")?)*
    fn embed_request(&mut self, user: &str, end: TokenKind) -> Option<Request> {
        let name = self.header_name(user)?;
        let (prefix, suffix, if_empty) = Default::default();
        let mut request = Request { name, limit: u64::MAX, prefix, suffix, if_empty, unknown_parameter: None };
        loop {
            let parameter = self.next_expanded();
            match parameter.kind {
                kind if kind == end => return Some(request),
                TokenKind::ColonColon if request.unknown_parameter.is_some() => continue,
                TokenKind::LeftParen if request.unknown_parameter.is_some() => {
                    self.expander.pending.push(parameter);
                    self.balanced_tokens()?;
                    continue;
                }
                kind if !kind.is_word() => return self.unexpected(parameter, "an embed parameter"),
                _ => {}
            }
            match builtin::without_underscores(&self.spelling(parameter)) {
                "limit" => request.limit = self.embed_limit(parameter)?,
                "prefix" => request.prefix = self.balanced_tokens()?,
                "suffix" => request.suffix = self.balanced_tokens()?,
                "if_empty" => request.if_empty = self.balanced_tokens()?,
                _ => request.unknown_parameter = request.unknown_parameter.or(Some(parameter)),
            }
        }
    }

    fn embed_limit(&mut self, parameter: Token) -> Option<u64> {
        self.expect(TokenKind::LeftParen)?;
        let limit = self.evaluate_until(TokenKind::RightParen)?;
        if limit.is_negative() {
            self.context.error(parameter.span, "the limit of #embed is negative");
            return None;
        }
        Some(limit.bits)
    }

    fn balanced_tokens(&mut self) -> Option<Vec<Token>> {
        self.expect(TokenKind::LeftParen)?;
        let (mut tokens, mut depth) = (Vec::new(), 0);
        loop {
            let token = self.next_expanded();
            match token.kind {
                TokenKind::RightParen if depth == 0 => return Some(tokens),
                TokenKind::RightParen => depth -= 1,
                TokenKind::LeftParen => depth += 1,
                _ if token.is_end() => return self.unexpected(token, "')'"),
                _ => {}
            }
            tokens.push(Token { flags: token.flags | Token::PAINTED, ..token });
        }
    }
}
