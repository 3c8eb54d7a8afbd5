//! The predefined macros, as gcc 12 has them, written out as a system header so that only those used are read.

use std::fmt::Write;

use base::layout::FloatFormat;
use base::{DataLayout, Language, Standard};

use crate::{Definition, Options};

const CONSTANT: &str = concat!(
    "#define __STDC__ 1\n#define __GNUC__ 12\n#define __GNUC_MINOR__ 2\n#define __GNUC_PATCHLEVEL__ 0\n",
    "#define __vitric__ 1\n#define __VERSION__ \"12.2.0 (vitric ",
    env!("CARGO_PKG_VERSION"),
    ")\"\n",
    "#define __GNUC_EXECUTION_CHARSET_NAME \"UTF-8\"\n#define __CHAR_BIT__ 8\n",
    "#define __ORDER_LITTLE_ENDIAN__ 1234\n#define __ORDER_BIG_ENDIAN__ 4321\n#define __ORDER_PDP_ENDIAN__ 3412\n",
    "#define __FLOAT_WORD_ORDER__ __BYTE_ORDER__\n",
    "#define __ATOMIC_RELAXED 0\n#define __ATOMIC_CONSUME 1\n#define __ATOMIC_ACQUIRE 2\n",
    "#define __ATOMIC_RELEASE 3\n#define __ATOMIC_ACQ_REL 4\n#define __ATOMIC_SEQ_CST 5\n",
    "#define __GCC_ATOMIC_TEST_AND_SET_TRUEVAL 1\n",
    "#define __STDC_EMBED_NOT_FOUND__ 0\n#define __STDC_EMBED_FOUND__ 1\n#define __STDC_EMBED_EMPTY__ 2\n",
    "#define __USER_LABEL_PREFIX__\n#define __REGISTER_PREFIX__\n#define __PRAGMA_REDEFINE_EXTNAME 1\n",
    "#define __FLT_RADIX__ 2\n#define __FLT_EVAL_METHOD__ 0\n#define __FLT_EVAL_METHOD_TS_18661_3__ 0\n",
    "#define __DECIMAL_DIG__ __LDBL_DECIMAL_DIG__\n#define __FINITE_MATH_ONLY__ 0\n",
    "#define __GCC_IEC_559 2\n#define __GCC_IEC_559_COMPLEX 2\n#define __SIZEOF_FLOAT__ 4\n",
    "#define __WINT_MIN__ 0U\n#define __SIG_ATOMIC_MIN__ (-__SIG_ATOMIC_MAX__ - 1)\n",
);

#[derive(Clone, Copy)]
struct Integer {
    bytes: u8,
    /// The signed type's name and then the unsigned one's.
    names: [&'static str; 2],
    suffix: &'static str,
}

const FLOAT_COUNTS: [&str; 7] = ["MANT_DIG", "DIG", "DECIMAL_DIG", "MIN_EXP", "MAX_EXP", "MIN_10_EXP", "MAX_10_EXP"];
const FLOAT_VALUES: [&str; 5] = ["MAX", "MIN", "EPSILON", "DENORM_MIN", "NORM_MAX"];

/// The values of `FLOAT_COUNTS`, and of `FLOAT_VALUES` without the last, which repeats the first.
fn float_facts(format: FloatFormat) -> ([&'static str; 7], [&'static str; 4]) {
    match format {
        FloatFormat::Single => (
            ["24", "6", "9", "(-125)", "128", "(-37)", "38"],
            [
                "3.40282346638528859811704183484516925e+38",
                "1.17549435082228750796873653722224568e-38",
                "1.19209289550781250000000000000000000e-7",
                "1.40129846432481707092372958328991613e-45",
            ],
        ),
        FloatFormat::Double => (
            ["53", "15", "17", "(-1021)", "1024", "(-307)", "308"],
            [
                "1.79769313486231570814527423731704357e+308",
                "2.22507385850720138309023271733240406e-308",
                "2.22044604925031308084726333618164062e-16",
                "4.94065645841246544176568792868221372e-324",
            ],
        ),
        FloatFormat::X87 => (
            ["64", "18", "21", "(-16381)", "16384", "(-4931)", "4932"],
            [
                "1.18973149535723176502126385303097021e+4932",
                "3.36210314311209350626267781732175260e-4932",
                "1.08420217248550443400745280086994171e-19",
                "3.64519953188247460252840593361941982e-4951",
            ],
        ),
        FloatFormat::Quad => (
            ["113", "33", "36", "(-16381)", "16384", "(-4931)", "4932"],
            [
                "1.18973149535723176508575932662800702e+4932",
                "3.36210314311209350626267781732175260e-4932",
                "1.92592994438723585305597794258492732e-34",
                "6.47517511943802511092443895822764655e-4966",
            ],
        ),
    }
}

struct Writer(String);

impl Writer {
    /// Joins the pieces by hand: `format!` would take longer than reading the result does.
    #[inline]
    fn define(&mut self, name: &[&str], value: &[&str]) {
        self.0.push_str("#define ");
        self.0.extend(name.iter().copied());
        self.0.push(' ');
        self.0.extend(value.iter().copied());
        self.0.push('\n');
    }

    fn number(&mut self, name: &[&str], value: u32) {
        self.define(name, &[itoa::Buffer::new().format(value)]);
    }

    fn flag(&mut self, name: &str, is_defined: bool) {
        if is_defined {
            self.define(&[name], &["1"]);
        }
    }

    fn language(&mut self, language: &Language, is_assembly: bool) {
        self.number(&["__STDC_HOSTED__"], language.hosted.into());
        let version = match language.standard {
            Standard::C89 => None,
            Standard::C99 => Some("199901L"),
            Standard::C11 => Some("201112L"),
            Standard::C17 => Some("201710L"),
            Standard::C23 => Some("202311L"),
        };
        if let Some(version) = version.filter(|_| !is_assembly) {
            self.define(&["__STDC_VERSION__"], &[version]);
        }
        let has_unicode = crate::scan::Dialect::new(language, is_assembly).unicode_literals;
        let gnu_inline = language.gnu89_inline || language.standard == Standard::C89;
        self.flag("__ASSEMBLER__", is_assembly);
        self.flag("__STRICT_ANSI__", !language.gnu);
        self.flag("__STDC_UTF_16__", has_unicode);
        self.flag("__STDC_UTF_32__", has_unicode);
        self.flag(if gnu_inline { "__GNUC_GNU_INLINE__" } else { "__GNUC_STDC_INLINE__" }, true);
        self.flag(if language.optimization > 0 { "__OPTIMIZE__" } else { "__NO_INLINE__" }, true);
    }

    fn layout(&mut self, layout: &DataLayout) {
        let is_lp64 = layout.long.size == 8 && layout.pointer.size == 8;
        self.flag("_LP64", is_lp64);
        self.flag("__LP64__", is_lp64);
        self.flag("__CHAR_UNSIGNED__", !layout.char_is_signed);
        self.define(&["__BYTE_ORDER__"], &["__ORDER_", if layout.big_endian { "BIG" } else { "LITTLE" }, "_ENDIAN__"]);
        self.define(&["__WCHAR_MIN__"], &[if layout.wchar_is_signed { "(-__WCHAR_MAX__ - 1)" } else { "0U" }]);
        self.number(&["__BIGGEST_ALIGNMENT__"], layout.max_align.into());
        let sizes = [
            ("SHORT", layout.short),
            ("INT", layout.int),
            ("LONG", layout.long),
            ("LONG_LONG", layout.long_long),
            ("POINTER", layout.pointer),
            ("SIZE_T", layout.pointer),
            ("PTRDIFF_T", layout.pointer),
            ("WCHAR_T", layout.int),
            ("WINT_T", layout.int),
            ("DOUBLE", layout.double),
            ("LONG_DOUBLE", layout.long_double),
        ];
        for (name, scalar) in sizes.into_iter().chain(layout.int128.map(|scalar| ("INT128", scalar))) {
            self.number(&["__SIZEOF_", name, "__"], scalar.size.into());
        }
        for name in ["BOOL", "CHAR", "CHAR16_T", "CHAR32_T", "WCHAR_T", "SHORT", "INT", "LONG", "LLONG", "POINTER"] {
            self.define(&["__GCC_ATOMIC_", name, "_LOCK_FREE"], &["2"]);
        }
    }

    fn integers(&mut self, layout: &DataLayout) {
        let basic = [
            ("SCHAR", Integer { bytes: 1, names: ["signed char", "unsigned char"], suffix: "" }),
            ("SHRT", Integer { bytes: layout.short.size, names: ["short int", "short unsigned int"], suffix: "" }),
            ("INT", Integer { bytes: layout.int.size, names: ["int", "unsigned int"], suffix: "" }),
            ("LONG", Integer { bytes: layout.long.size, names: ["long int", "long unsigned int"], suffix: "L" }),
            ("LONG_LONG", Integer { bytes: 8, names: ["long long int", "long long unsigned int"], suffix: "LL" }),
        ];
        for (name, integer) in basic {
            self.limits(["", name, ""], integer, false);
        }
        let of_size =
            |bytes: u8| basic.iter().map(|row| row.1).find(|integer| integer.bytes >= bytes).unwrap_or(basic[4].1);
        let (int, word) = (basic[2].1, of_size(layout.pointer.size));
        for (sign, is_unsigned) in [("", false), ("U", true)] {
            for (bits, bytes) in [("8", 1), ("16", 2), ("32", 4), ("64", 8), ("MAX", 8)] {
                let integer = of_size(bytes);
                self.typedef([sign, "INT", bits], integer, is_unsigned);
                let sign_suffix = if is_unsigned && bytes >= 4 { "U" } else { "" };
                let paste = if sign_suffix.is_empty() && integer.suffix.is_empty() { "c" } else { "c ## " };
                self.define(&["__", sign, "INT", bits, "_C(c)"], &[paste, sign_suffix, integer.suffix]);
                if bits != "MAX" {
                    self.typedef([sign, "INT_LEAST", bits], integer, is_unsigned);
                    let fast = if bytes == 1 { integer } else { of_size(bytes.max(word.bytes)) };
                    self.typedef([sign, "INT_FAST", bits], fast, is_unsigned);
                }
            }
            self.typedef([sign, "INTPTR", ""], word, is_unsigned);
        }
        self.typedef(["", "SIZE", ""], word, true);
        self.typedef(["", "PTRDIFF", ""], word, false);
        self.typedef(["", "WCHAR", ""], int, !layout.wchar_is_signed);
        self.typedef(["", "WINT", ""], int, true);
        self.typedef(["", "SIG_ATOMIC", ""], int, false);
        self.define(&["__CHAR16_TYPE__"], &[of_size(2).names[1]]);
        self.define(&["__CHAR32_TYPE__"], &[of_size(4).names[1]]);
    }

    fn typedef(&mut self, name @ [sign, stem, bits]: [&str; 3], integer: Integer, is_unsigned: bool) {
        self.define(&["__", sign, stem, bits, "_TYPE__"], &[integer.names[usize::from(is_unsigned)]]);
        self.limits(name, integer, is_unsigned);
    }

    fn limits(&mut self, [sign, stem, bits]: [&str; 3], integer: Integer, is_unsigned: bool) {
        let (first, sign_suffix) = match is_unsigned {
            true => ("0xf", if integer.bytes >= 4 { "U" } else { "" }),
            false => ("0x7", ""),
        };
        let digits = &"fffffffffffffff"[..usize::from(integer.bytes) * 2 - 1];
        self.define(&["__", sign, stem, bits, "_MAX__"], &[first, digits, sign_suffix, integer.suffix]);
        if sign.is_empty() {
            self.number(&["__", stem, bits, "_WIDTH__"], u32::from(integer.bytes) * 8);
        }
    }

    fn floats(&mut self, layout: &DataLayout) {
        let double = if layout.double.size == 8 { FloatFormat::Double } else { FloatFormat::Single };
        let types = [
            ("FLT", FloatFormat::Single, "F"),
            ("DBL", double, ""),
            ("LDBL", layout.long_double_format, "L"),
            ("FLT32", FloatFormat::Single, "F32"),
            ("FLT64", FloatFormat::Double, "F64"),
            ("FLT32X", FloatFormat::Double, "F32x"),
            ("FLT64X", layout.long_double_format, "F64x"),
            ("FLT128", FloatFormat::Quad, "F128"),
        ];
        let has_wide_types = layout.long_double_format != FloatFormat::Double;
        for &(name, format, suffix) in
            &types[..types.len() - usize::from(!has_wide_types) - usize::from(!layout.has_float128)]
        {
            let (counts, values) = float_facts(format);
            for (fact, count) in FLOAT_COUNTS.into_iter().zip(counts) {
                self.define(&["__", name, "_", fact, "__"], &[count]);
            }
            for (fact, value) in FLOAT_VALUES.into_iter().zip(values.into_iter().cycle()) {
                self.define(&["__", name, "_", fact, "__"], &[value, suffix]);
            }
            for fact in ["DENORM", "INFINITY", "QUIET_NAN"] {
                self.define(&["__", name, "_HAS_", fact, "__"], &["1"]);
            }
        }
    }
}

/// The text of `<built-in>`.
pub fn built_in(language: &Language, layout: &DataLayout, options: &Options) -> String {
    let mut writer = Writer(String::with_capacity(16 * 1024));
    writer.0.push_str(CONSTANT);
    writer.language(language, options.is_assembly);
    writer.layout(layout);
    writer.integers(layout);
    writer.floats(layout);
    for (name, value) in &options.target_macros {
        // The ISO modes leave unreserved names such as `linux` to the program.
        if language.gnu || name.starts_with('_') {
            writer.define(&[name], &[value]);
        }
    }
    writer.0
}

/// The text of `<command-line>`. As in gcc, a definition ends at its first newline.
pub fn command_line(definitions: &[Definition]) -> String {
    let mut text = String::new();
    for definition in definitions {
        let (Definition::Define(line) | Definition::Undefine(line)) = definition;
        let line = line.lines().next().unwrap_or("");
        let (name, value) = line.split_once('=').unwrap_or((line, "1"));
        // The comment keeps a last backslash from joining two lines.
        _ = match definition {
            Definition::Define(_) if value.trim_end().ends_with('\\') => writeln!(text, "#define {name} {value}/**/"),
            Definition::Define(_) => writeln!(text, "#define {name} {value}"),
            Definition::Undefine(_) => writeln!(text, "#undef {line}"),
        };
    }
    text
}
