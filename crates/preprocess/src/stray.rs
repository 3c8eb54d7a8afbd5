//! Naming characters that C has no use for. Most arrive by pasting from a handout or a web page.

use base::{Diagnostic, Span};

use crate::scan::first_character;
use crate::{Preprocessor, Token, TokenKind};

impl Preprocessor<'_> {
    /// Reports the token. If it was meant to open a literal, gives one in its place, which spares further errors.
    #[cold]
    pub(crate) fn refuse_stray(&mut self, token: Token) -> Option<Token> {
        const LONGEST_QUOTATION: usize = 500;
        let spelling = self.context.names.bytes(token.name());
        let (diagnostic, opener) = (diagnose(spelling, token.span), first_character(spelling));
        self.context.report(diagnostic);
        let (kind, stand_in, closer) = match opener.filter(|_| self.expander.pending.is_empty())? {
            '\u{201c}' => (TokenKind::StringLiteral, "\"\"", "\u{201d}"),
            '\u{2018}' => (TokenKind::CharLiteral, "' '", "\u{2019}"),
            _ => return None,
        };
        let rest = self.lexer.rest();
        let line = rest[..rest.len().min(LONGEST_QUOTATION)].split(|&byte| byte == b'\n').next()?;
        self.lexer.advance(memchr::memmem::find(line, closer.as_bytes())? + closer.len());
        Some(Token::new(kind, token.span, self.context.names.intern(stand_in).as_u32()))
    }
}

pub fn diagnose(spelling: &[u8], span: Span) -> Diagnostic {
    if let Some(quote) = spelling.iter().find(|byte| b"\"'".contains(byte)) {
        return Diagnostic::error(span, format!("missing terminating {} character", char::from(*quote)));
    }
    let Some(character) = first_character(spelling) else {
        return Diagnostic::error(span, format!("stray byte 0x{:02x} in program", spelling[0]))
            .help("outside comments and literals, a source file must be UTF-8");
    };
    let code = u32::from(character);
    let Some((name, plain)) = look_alike(character) else {
        return Diagnostic::error(
            span,
            match character.is_ascii_graphic() {
                true => format!("stray '{character}' in program"),
                false => format!("stray '{}' (U+{code:04X}) in program", character.escape_debug()),
            },
        );
    };
    let diagnostic = Diagnostic::error(span, format!("stray {name} (U+{code:04X}) in program"));
    diagnostic.help(match plain {
        "" => "delete it; it is invisible, so retype the text around it".into(),
        " " => "replace it with an ordinary space".into(),
        _ => format!("replace it with a plain {plain}; word processors and PDFs often change these"),
    })
}

/// What the character is called, and what was meant.
fn look_alike(character: char) -> Option<(&'static str, &'static str)> {
    Some(match character {
        '\u{201c}'..='\u{201f}' | '\u{2033}' | '«' | '»' => ("curly quote", "\""),
        '\u{2018}'..='\u{201b}' | '\u{2032}' => ("curly quote", "'"),
        '\u{a0}' | '\u{202f}' | '\u{2007}' => ("non-breaking space", " "),
        '\u{2000}'..='\u{200a}' | '\u{205f}' | '\u{3000}' => ("typographic space", " "),
        '\u{200b}' | '\u{2060}' | '\u{feff}' => ("zero-width space", ""),
        '\u{ad}' => ("soft hyphen", ""),
        '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => ("direction mark", ""),
        '\u{2010}'..='\u{2015}' => ("typographic dash", "-"),
        '\u{2212}' => ("minus sign", "-"),
        '×' | '\u{2217}' => ("multiplication sign", "*"),
        '…' => ("ellipsis", "..."),
        '≤' => ("less-or-equal sign", "<="),
        '≥' => ("greater-or-equal sign", ">="),
        '≠' => ("not-equal sign", "!="),
        '\u{ff1b}' => ("full-width semicolon", ";"),
        '\u{ff0c}' => ("full-width comma", ","),
        '\u{ff08}' => ("full-width parenthesis", "("),
        '\u{ff09}' => ("full-width parenthesis", ")"),
        _ => return None,
    })
}
