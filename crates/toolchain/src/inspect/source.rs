//! The front end's stages: preprocessed text, tokens and the tree.

use base::{Sources, Span};
use preprocess::{Preprocessor, TokenKind};
use serde::Serialize;

use super::{Line, Origin};
use crate::assemble::line_marker;

/// The outermost macro that a token came from is the one that the reader wrote, but the innermost spelled it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Expansion {
    /// The innermost macro.
    pub name: String,
    /// The macros that led to it, outermost first.
    pub through: Vec<String>,
    /// The line of its definition that has the token.
    pub definition: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Token {
    pub kind: &'static str,
    pub text: String,
    pub origin: Origin,
    pub expansion: Option<Expansion>,
    #[serde(skip)]
    pub is_in_main_file: bool,
}

/// Text that has one history.
#[derive(Debug, Serialize)]
pub struct Piece {
    pub text: String,
    pub expansion: Option<Expansion>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PreprocessedLine {
    pub pieces: Vec<Piece>,
    pub origin: Origin,
    pub is_system: bool,
}

/// The tokens after preprocessing, less those of system headers.
pub fn tokens(source: &mut Preprocessor) -> Vec<Token> {
    let (mut tokens, mut batch) = (Vec::new(), Vec::new());
    loop {
        source.fill(&mut batch);
        for token in batch.drain(..) {
            let kind = match token.kind {
                TokenKind::Eof => return tokens,
                TokenKind::Identifier => "identifier",
                TokenKind::SmallInt | TokenKind::Number => "number",
                TokenKind::CharLiteral => "character",
                TokenKind::StringLiteral => "string",
                TokenKind::Pragma => "pragma",
                kind if kind.is_word() => "keyword",
                _ => "punctuator",
            };
            let sources = &source.context.sources;
            let site = sources.call_site(token.span);
            let is_in_main_file = sources.file(site).is_some_and(|(file, _)| file.included_from == Span::NONE);
            if let Some(origin) = Origin::of(site, sources).filter(|_| is_in_main_file || !sources.is_system(site)) {
                let text = source.spelling(token);
                let expansion =
                    expansion(token.span, sources, &source.context.names).or_else(|| stand_in(site, &text, sources));
                tokens.push(Token { kind, text, origin, expansion, is_in_main_file });
            }
        }
    }
}

fn expansion(span: Span, sources: &Sources, names: &base::Names) -> Option<Expansion> {
    const MOST_NAMED: usize = 8;
    const LONGEST_DEFINITION: usize = 200;
    let chain = std::iter::successors(sources.expansion(span), |inner| sources.expansion(inner.call));
    let mut through: Vec<String> = chain.take(MOST_NAMED).map(|it| names.text(it.name).into()).collect();
    through.reverse();
    let (name, line) = (through.pop()?, sources.line_text(sources.spelling(span)).0);
    let definition = String::from_utf8_lossy(&line[..line.len().min(LONGEST_DEFINITION)]).trim().into();
    Some(Expansion { name, through, definition })
}

/// The preprocessor does not record every macro that is a single token, but then another word is written in its place.
fn stand_in(site: Span, text: &str, sources: &Sources) -> Option<Expansion> {
    let (line, start) = sources.line_text(site);
    let written = String::from_utf8_lossy(&line[start..][..preprocess::token_len(&line[start..])]);
    let is_name = written.chars().all(|character| character.is_alphanumeric() || character == '_');
    (is_name && !text.starts_with(&*written)).then(|| Expansion {
        name: written.into(),
        through: Vec::new(),
        definition: String::new(),
    })
}

/// Takes the output of `-E` apart, and finds in it the tokens that came from macros.
pub(super) fn preprocessed(text: &str, path: &str, tokens: Vec<Token>) -> Vec<PreprocessedLine> {
    let (mut origin, mut is_system) = (Origin { file: path.into(), line: 1 }, false);
    let (mut lines, mut tokens) = (Vec::new(), tokens.into_iter().filter(|token| token.kind != "pragma").peekable());
    for mut rest in text.lines() {
        if let Some((line, file, flags)) = line_marker(rest) {
            (origin, is_system) = (Origin { file: file.into(), line }, flags.contains('3'));
            continue;
        }
        let mut pieces: Vec<Piece> = Vec::new();
        while let Some(token) = tokens.next_if(|token| !is_system && rest.trim_start().starts_with(&token.text)) {
            let (space, after) = rest.split_at(rest.len() - rest.trim_start().len());
            match pieces.last_mut() {
                Some(last) if last.expansion == token.expansion => last.text.extend([space, &token.text]),
                _ => pieces.extend([
                    Piece { text: space.into(), expansion: None },
                    Piece { text: token.text.clone(), expansion: token.expansion },
                ]),
            }
            rest = &after[token.text.len()..];
        }
        pieces.push(Piece { text: rest.into(), expansion: None });
        pieces.retain(|piece| !piece.text.is_empty());
        lines.push(PreprocessedLine { pieces, origin: origin.clone(), is_system });
        origin.line = origin.line.wrapping_add(1);
    }
    lines
}

pub(super) fn tree(source: &mut Preprocessor) -> Vec<Line> {
    let nodes = front::show::nodes(source);
    let line = |node: front::show::Node| Line {
        text: "  ".repeat(node.depth) + &node.label,
        origin: Origin::of(node.span, &source.context.sources),
    };
    nodes.into_iter().map(line).collect()
}
