//! Names whose replacement is computed: `__LINE__` and its kin, `_Pragma` and the `__has_` operators.

use base::Span;

use crate::{Feature, Preprocessor, Token, TokenKind, scan, text};

macro_rules! builtins {
    ($($(#[$doc:meta])* $variant:ident $($name:literal)*,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Builtin { $($(#[$doc])* $variant,)* }

        impl Builtin {
            pub const ALL: &[Builtin] = &[$(Builtin::$variant,)*];
            pub const NAMES: &[(&str, Builtin)] = &[$($(($name, Builtin::$variant),)*)*];
        }
    };
}

builtins! {
    /// Any name that `#pragma GCC poison` has listed.
    Poisoned,
    /// Not macros, but an error outside a variadic one.
    VariadicName "__VA_ARGS__" "__VA_OPT__",
    Line "__LINE__",
    File "__FILE__",
    FileName "__FILE_NAME__",
    BaseFile "__BASE_FILE__",
    IncludeLevel "__INCLUDE_LEVEL__",
    Counter "__COUNTER__",
    Date "__DATE__",
    Time "__TIME__",
    Timestamp "__TIMESTAMP__",
    Pragma "_Pragma",
    HasInclude "__has_include",
    HasIncludeNext "__has_include_next",
    HasEmbed "__has_embed",
    HasFunction "__has_builtin",
    HasAttribute "__has_attribute" "__has_cpp_attribute",
    HasCAttribute "__has_c_attribute",
}

impl Builtin {
    /// Up to here, `defined` says no.
    pub const LAST_UNDEFINED: Builtin = Builtin::VariadicName;

    pub const fn macro_id(self) -> u32 {
        self as u32 + 1
    }
}

/// `__name__` means `name` in attributes and embed parameters.
pub fn without_underscores(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

impl Preprocessor<'_> {
    #[inline(never)]
    pub(crate) fn expand_builtin(&mut self, builtin: Builtin, name: Token) -> bool {
        let spelling = match builtin {
            Builtin::Poisoned | Builtin::VariadicName => return self.refuse_name(builtin, name),
            Builtin::Pragma => return self.pragma_operator(name),
            Builtin::File | Builtin::FileName | Builtin::BaseFile => {
                text::quote(self.file_name(builtin, name.span).as_bytes())
            }
            Builtin::Date | Builtin::Time | Builtin::Timestamp => text::quote(self.date(builtin).as_bytes()),
            Builtin::Line => digits(self.context.sources.locate(name.span).map_or(0, |location| location.line)),
            Builtin::IncludeLevel => digits(self.includes.depth() as u32),
            Builtin::Counter => {
                self.counter += 1;
                digits(self.counter - 1)
            }
            Builtin::HasInclude
            | Builtin::HasIncludeNext
            | Builtin::HasEmbed
            | Builtin::HasFunction
            | Builtin::HasAttribute
            | Builtin::HasCAttribute => digits(self.nested(name, |this| this.has(builtin)).unwrap_or(0)),
        };
        let token = scan::scan(&spelling, self.dialect).intern(&spelling, name.span, &mut self.context.names);
        self.expander.pending.push(Token { flags: name.flags, ..token });
        true
    }

    /// Reports a name that may not be used, once, when it is outside any argument.
    fn refuse_name(&mut self, builtin: Builtin, name: Token) -> bool {
        match builtin {
            _ if self.expander.depth > 0 => {}
            // A macro defined before the poisoning may still use the name.
            _ if name.span.is_from_macro() => {}
            Builtin::Poisoned => {
                self.context.error(name.span, format!("attempt to use poisoned {}", self.quoted(name)))
            }
            _ => self.check_variadic_name(name),
        }
        false
    }

    fn file_name(&self, builtin: Builtin, span: Span) -> String {
        let path = match builtin {
            Builtin::BaseFile => self.main.path,
            _ => self.context.sources.locate(span).map_or("", |location| location.path),
        };
        if builtin == Builtin::FileName {
            return path.rsplit('/').next().unwrap_or(path).into();
        }
        base::source::with_prefix_mapped(path, &self.options.prefix_map)
    }

    fn date(&mut self, builtin: Builtin) -> String {
        const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
        const WEEKDAYS: [&str; 7] = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"];
        let time = match builtin {
            Builtin::Timestamp => self.files.local_time(Some(self.includes.current_file().modified)),
            _ => *self.start_time.get_or_insert_with(|| self.files.local_time(None)),
        };
        let (days, seconds) = (time.max(0) / 86_400, time.max(0) % 86_400);
        let (year, month, day) = calendar_date(days);
        let clock = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        match builtin {
            Builtin::Date => format!("{} {day:2} {year}", MONTHS[month]),
            Builtin::Time => clock,
            _ => format!("{} {} {day:2} {clock} {year}", WEEKDAYS[days as usize % 7], MONTHS[month]),
        }
    }

    /// Reads the operand of a `__has_` operator and answers it.
    fn has(&mut self, operator: Builtin) -> Option<u32> {
        self.expect(TokenKind::LeftParen)?;
        let answer = match operator {
            Builtin::HasEmbed => return self.has_embed(),
            Builtin::HasInclude | Builtin::HasIncludeNext => {
                let name = self.header_name("__has_include")?;
                self.find(&name, operator == Builtin::HasIncludeNext).is_some().into()
            }
            Builtin::HasFunction => {
                let name = self.expect_word()?;
                (self.has_feature)(Feature::Builtin(&name), &self.context.language)
            }
            _ => self.has_attribute(operator)?,
        };
        self.expect(TokenKind::RightParen).map(|_| answer)
    }

    /// name | vendor "::" name
    fn has_attribute(&mut self, operator: Builtin) -> Option<u32> {
        let first = self.expect_word()?;
        let after = self.next_expanded();
        let (has_feature, language) = (self.has_feature, self.context.language);
        let gnu = |name: &str| has_feature(Feature::GnuAttribute(without_underscores(name)), &language);
        if after.kind == TokenKind::ColonColon {
            let name = self.expect_word()?;
            return Some(if without_underscores(&first) == "gnu" { gnu(&name) } else { 0 });
        }
        self.expander.pending.push(after);
        let standard = has_feature(Feature::StandardAttribute(without_underscores(&first)), &language);
        Some(if standard == 0 && operator == Builtin::HasAttribute { gnu(&first) } else { standard })
    }

    fn expect_word(&mut self) -> Option<String> {
        let token = self.next_expanded();
        if token.kind.is_word() { Some(self.spelling(token)) } else { self.unexpected(token, "an identifier") }
    }
}

fn digits(number: u32) -> Vec<u8> {
    number.to_string().into_bytes()
}

/// The year, the month counted from 0 and the day, this many days after 1 January 1970.
fn calendar_date(mut days: i64) -> (i64, usize, i64) {
    const DAYS_IN_400_YEARS: i64 = 146_097;
    let (mut year, mut month) = (1970 + days / DAYS_IN_400_YEARS * 400, 0);
    days %= DAYS_IN_400_YEARS;
    loop {
        let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = [31, 28 + i64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if days < length {
            return (year, month, days + 1);
        }
        days -= length;
        (year, month) = if month == 11 { (year + 1, 0) } else { (year, month + 1) };
    }
}
