//! Tokens, and the one table of punctuators and keywords.

use base::{Language, Name, Names, Span, Standard};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub(crate) flags: u8,
    pub span: Span,
    /// A [`Name`] for identifiers, keywords and literals; see [`TokenKind`] for the rest.
    pub value: u32,
}

const _: () = assert!(size_of::<Token>() == 12);

impl Token {
    /// White space comes before it.
    pub(crate) const SPACED: u8 = 1;
    /// It is the first of its line.
    pub(crate) const LINE_START: u8 = 2;
    /// It named a macro inside that macro's own expansion, and is never replaced (C17 6.10.3.4p2).
    pub(crate) const PAINTED: u8 = 4;
    /// In a macro's body: `##` follows.
    pub(crate) const PASTES: u8 = 8;
    /// In a macro's body: `#` comes before.
    pub(crate) const STRINGIZED: u8 = 16;
    /// A punctuator spelled as a digraph.
    pub(crate) const DIGRAPH: u8 = 32;

    pub const fn new(kind: TokenKind, span: Span, value: u32) -> Token {
        Token { kind, flags: 0, span, value }
    }

    /// The identifier or keyword, or the literal's spelling with its prefix, quotes and suffix.
    #[inline]
    pub fn name(self) -> Name {
        Name::from_u32(self.value)
    }

    #[inline]
    pub(crate) fn has(self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    /// For a token straight from the lexer.
    #[inline]
    pub(crate) fn opens_directive(self) -> bool {
        self.kind == TokenKind::Hash && self.has(Token::LINE_START)
    }

    /// Whether the line ends here, in a directive, or else the file or the macro argument.
    #[inline]
    pub(crate) fn is_end(self) -> bool {
        matches!(self.kind, TokenKind::Newline | TokenKind::Eof)
    }

    /// Appends the token as it was written.
    pub(crate) fn spell(self, names: &Names, text: &mut Vec<u8>) {
        use TokenKind::*;
        match self.kind {
            SmallInt => text.extend_from_slice(itoa::Buffer::new().format(self.value).as_bytes()),
            Number | CharLiteral | StringLiteral | Stray => text.extend_from_slice(names.bytes(self.name())),
            kind if kind.is_word() => text.extend_from_slice(names.bytes(self.name())),
            kind => {
                let digraph = DIGRAPHS.iter().find(|digraph| self.has(Token::DIGRAPH) && digraph.1 == kind);
                text.extend_from_slice(digraph.map_or(kind.text(), |digraph| digraph.0).as_bytes());
            }
        }
    }
}

/// When a spelling is a keyword.
#[derive(Clone, Copy)]
pub(crate) enum Since {
    Always,
    C99,
    C99OrGnu,
    Gnu,
    C23,
    C23OrGnu,
}

impl Since {
    pub(crate) fn holds(self, language: &Language) -> bool {
        match self {
            Since::Always => true,
            Since::C99 => language.standard >= Standard::C99,
            Since::C99OrGnu => language.standard >= Standard::C99 || language.gnu,
            Since::Gnu => language.gnu,
            Since::C23 => language.standard >= Standard::C23,
            Since::C23OrGnu => language.standard >= Standard::C23 || language.gnu,
        }
    }
}

macro_rules! token_kinds {
    (
        others { $($(#[$doc:meta])* $other:ident $description:literal,)* }
        punctuators { $($punctuator:ident $symbol:literal,)* }
        keywords { $($keyword:ident $first:literal $(if $first_since:ident)? $(| $more:literal $(if $since:ident)?)*,)* }
    ) => {
        /// Identifiers and keywords come first, so that one comparison finds whatever could name a macro.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum TokenKind { Identifier, $($keyword,)* $($punctuator,)* $($(#[$doc])* $other,)* }

        impl TokenKind {
            pub const COUNT: usize = [0, $(Self::$keyword as u8,)* $(Self::$punctuator as u8,)* $(Self::$other as u8,)*].len();
            const WORDS: &[TokenKind] = &[Self::Identifier, $(Self::$keyword,)*];

            /// The usual spelling of a punctuator or keyword; for other kinds, a description.
            pub const fn text(self) -> &'static str {
                match self {
                    Self::Identifier => "identifier",
                    $(Self::$keyword => $first,)*
                    $(Self::$punctuator => $symbol,)*
                    $(Self::$other => $description,)*
                }
            }

            #[inline]
            pub(crate) fn of_punctuator(symbol: &[u8]) -> Option<TokenKind> {
                $(if symbol == $symbol.as_bytes() { return Some(Self::$punctuator); })*
                None
            }

            pub const fn is_punctuator(self) -> bool {
                matches!(self, $(Self::$punctuator)|*)
            }
        }

        pub(crate) const PUNCTUATORS: &[(&str, TokenKind)] = &[$(($symbol, TokenKind::$punctuator),)*];

        pub(crate) const KEYWORDS: &[(&str, TokenKind, Since)] = &[$(
            ($first, TokenKind::$keyword, [$(Since::$first_since,)? Since::Always][0]),
            $(($more, TokenKind::$keyword, [$(Since::$since,)? Since::Always][0]),)*
        )*];
    };
}

token_kinds! {
    others {
        /// A decimal constant without a suffix, below 10^9, as most are. `value` is the number itself.
        SmallInt "number",
        /// Any other preprocessing number.
        Number "number",
        CharLiteral "character constant",
        StringLiteral "string literal",
        /// The bytes of `#embed`, at least one, standing for a list of `int`s separated by commas.
        /// See `Preprocessor::embedded`.
        Embed "#embed",
        /// See `Preprocessor::pragma`.
        Pragma "#pragma",
        Eof "end of file",
        /// A character that C has no use for. Like the kinds below, it never reaches the parser.
        Stray "stray character",
        /// The end of a directive.
        Newline "end of line",
        /// In a macro's body; `value` counts from 0.
        Parameter "macro parameter",
        /// In a macro's body; `value` is the number of tokens that it covers.
        VaOpt "__VA_OPT__",
        /// An empty argument beside `##` (C17 6.10.3.3p2).
        Placemarker "",
        /// Follows the expansion of the macro that `value` names.
        EndOfMacro "",
    }
    punctuators {
        LeftParen "(", RightParen ")", LeftBracket "[", RightBracket "]", LeftBrace "{", RightBrace "}",
        Semicolon ";", Comma ",", Question "?", Colon ":", ColonColon "::", Dot ".", Ellipsis "...", Arrow "->",
        PlusPlus "++", MinusMinus "--", Tilde "~", Bang "!",
        Star "*", Slash "/", Percent "%", Plus "+", Minus "-", ShiftLeft "<<", ShiftRight ">>",
        Less "<", Greater ">", LessEqual "<=", GreaterEqual ">=", EqualEqual "==", BangEqual "!=",
        Amp "&", Caret "^", Pipe "|", AmpAmp "&&", PipePipe "||",
        Equal "=", StarEqual "*=", SlashEqual "/=", PercentEqual "%=", PlusEqual "+=", MinusEqual "-=",
        ShiftLeftEqual "<<=", ShiftRightEqual ">>=", AmpEqual "&=", CaretEqual "^=", PipeEqual "|=",
        Hash "#", HashHash "##",
    }
    keywords {
        // From `Typedef` to `Attribute`, each can start a declaration; from `Const` on, a type name.
        Typedef "typedef",
        Extern "extern",
        Static "static",
        Auto "auto",
        Register "register",
        ThreadLocal "_Thread_local" | "__thread" | "thread_local" if C23,
        Constexpr "constexpr" if C23,
        Inline "inline" if C99OrGnu | "__inline" | "__inline__",
        Noreturn "_Noreturn",
        AutoType "__auto_type",
        Const "const" | "__const" | "__const__",
        Volatile "volatile" | "__volatile" | "__volatile__",
        Restrict "restrict" if C99 | "__restrict" | "__restrict__",
        Atomic "_Atomic",
        Void "void",
        Bool "_Bool" | "bool" if C23,
        Char "char",
        Short "short",
        Int "int",
        Long "long",
        Float "float",
        Double "double",
        Signed "signed" | "__signed" | "__signed__",
        Unsigned "unsigned",
        Complex "_Complex" | "__complex" | "__complex__",
        Imaginary "_Imaginary",
        Int128 "__int128" | "__int128__",
        BitInt "_BitInt",
        Float16 "_Float16",
        Float32 "_Float32",
        Float64 "_Float64",
        Float128 "_Float128",
        Float32x "_Float32x",
        Float64x "_Float64x",
        Decimal "_Decimal32" | "_Decimal64" | "_Decimal128",
        Struct "struct",
        Union "union",
        Enum "enum",
        Typeof "typeof" if C23OrGnu | "__typeof" | "__typeof__",
        TypeofUnqual "typeof_unqual" if C23 | "__typeof_unqual" | "__typeof_unqual__",
        Alignas "_Alignas" | "alignas" if C23,
        Attribute "__attribute__" | "__attribute",
        StaticAssert "_Static_assert" | "static_assert" if C23,
        Extension "__extension__",
        Label "__label__",
        Asm "asm" if Gnu | "__asm" | "__asm__",
        Break "break",
        Case "case",
        Continue "continue",
        Default "default",
        Do "do",
        Else "else",
        For "for",
        Goto "goto",
        If "if",
        Return "return",
        Switch "switch",
        While "while",
        Sizeof "sizeof",
        Alignof "_Alignof" | "alignof" if C23,
        GnuAlignof "__alignof__" | "__alignof",
        Generic "_Generic",
        Real "__real__" | "__real",
        Imag "__imag__" | "__imag",
        FunctionName "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__",
        True "true" if C23,
        False "false" if C23,
        Nullptr "nullptr" if C23,
    }
}

pub(crate) const DIGRAPHS: &[(&str, TokenKind)] = &[
    ("<:", TokenKind::LeftBracket),
    (":>", TokenKind::RightBracket),
    ("<%", TokenKind::LeftBrace),
    ("%>", TokenKind::RightBrace),
    ("%:", TokenKind::Hash),
    ("%:%:", TokenKind::HashHash),
];

impl TokenKind {
    /// An identifier or a keyword.
    #[inline]
    pub const fn is_word(self) -> bool {
        (self as usize) < Self::WORDS.len()
    }

    /// The kind of a word, from its slot's `keyword`.
    #[inline]
    pub(crate) fn of_word(keyword: u8) -> TokenKind {
        Self::WORDS.get(keyword as usize).copied().unwrap_or(Self::Identifier)
    }
}
