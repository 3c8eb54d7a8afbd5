//! What we know of the C library: the prototypes behind `__builtin_` names and behind functions used without their
//! header, and which header declares a name that is missing.
//!
//! A function is written `name:signature`. The signature has a letter for the result and for each parameter, then
//! `.` for further arguments, `!` if it never returns, and `%` or `$` if its last fixed parameter is a `printf` or
//! `scanf` format. See [`Checker::type_for_letter`].

use base::layout::FloatFormat;
use base::{Name, Span};

use crate::check::Checker;
use crate::tree::{Expr, ExprKind};
use crate::types::{Qualifiers, Type};
use crate::unit::{Entity, Format, FormatStyle, Traits};

/// Functions with `r` or `x` in their signature also come with the suffixes `f` and `l`.
const FUNCTIONS: &[(&str, &str)] = &[
    (
        "string.h",
        "memcpy:ppPz memmove:ppPz memset:ppiz memcmp:iPPz memchr:pPiz mempcpy:ppPz strlen:zS strnlen:zSz \
         strcpy:ssS strncpy:ssSz stpcpy:ssS stpncpy:ssSz strcat:ssS strncat:ssSz strcmp:iSS strncmp:iSSz \
         strcoll:iSS strxfrm:zsSz strchr:sSi strrchr:sSi strstr:sSS strspn:zSS strcspn:zSS strpbrk:sSS strtok:ssS \
         strdup:sS strndup:sSz strerror:si",
    ),
    (
        "stdio.h",
        "printf:iS.% fprintf:ipS.% sprintf:isS.% snprintf:iszS.% vprintf:iSa vfprintf:ipSa vsprintf:isSa \
         vsnprintf:iszSa scanf:iS.$ fscanf:ipS.$ sscanf:iSS.$ vscanf:iSa vfscanf:ipSa vsscanf:iSSa puts:iS \
         putchar:ii getchar:i fputs:iSp fputc:iip putc:iip fgets:ssip fgetc:ip getc:ip ungetc:iip fopen:pSS \
         freopen:pSSp fclose:ip fflush:ip fread:zpzzp fwrite:zPzzp fseek:ipli ftell:lp rewind:vp feof:ip ferror:ip \
         clearerr:vp perror:vS remove:iS rename:iSS tmpfile:p tmpnam:ss setbuf:vps setvbuf:ipsiz",
    ),
    (
        "stdlib.h",
        "malloc:pz calloc:pzz realloc:ppz aligned_alloc:pzz free:vp abort:v! exit:vi! _Exit:vi! quick_exit:vi! \
         atexit:ih abs:ii labs:ll llabs:qq atoi:iS atol:lS atoll:qS atof:dS strtol:lSwi strtoul:LSwi strtoll:qSwi \
         strtoull:QSwi strtod:dSw strtof:fSw strtold:eSw rand:i srand:vu getenv:sS system:iS qsort:vpzzc \
         bsearch:pPPzzc mblen:iSz",
    ),
    (
        "ctype.h",
        "isalnum:ii isalpha:ii isblank:ii iscntrl:ii isdigit:ii isgraph:ii islower:ii isprint:ii ispunct:ii \
         isspace:ii isupper:ii isxdigit:ii tolower:ii toupper:ii",
    ),
    (
        "math.h",
        "acos:rr acosh:rr asin:rr asinh:rr atan:rr atan2:rrr atanh:rr cbrt:rr ceil:rr copysign:rrr cos:rr cosh:rr \
         erf:rr erfc:rr exp:rr exp2:rr exp10:rr expm1:rr fabs:rr fdim:rrr floor:rr fma:rrrr fmax:rrr fmin:rrr \
         fmod:rrr frexp:rrn hypot:rrr ilogb:ir ldexp:rri lgamma:rr llrint:qr llround:qr log:rr log10:rr log1p:rr \
         log2:rr logb:rr lrint:lr lround:lr modf:rrR nan:rS nearbyint:rr nextafter:rrr nexttoward:rre pow:rrr \
         remainder:rrr remquo:rrrn rint:rr round:rr scalbln:rrl scalbn:rri sin:rr sincos:vrRR sinh:rr sqrt:rr \
         tan:rr tanh:rr tgamma:rr trunc:rr",
    ),
    (
        "complex.h",
        "cabs:rx cacos:xx cacosh:xx carg:rx casin:xx casinh:xx catan:xx catanh:xx ccos:xx ccosh:xx cexp:xx \
         cimag:rx clog:xx conj:xx cpow:xxx cproj:xx creal:rx csin:xx csinh:xx csqrt:xx ctan:xx ctanh:xx",
    ),
    ("time.h", "time:lp clock:l difftime:dll mktime:lp ctime:sP asctime:sP localtime:pP gmtime:pP strftime:zszSP"),
    ("strings.h", "bcmp:iPPz bcopy:vPpz bzero:vpz index:sSi rindex:sSi strcasecmp:iSS strncasecmp:iSSz"),
    ("alloca.h", "alloca:pz"),
    ("signal.h", "raise:ii"),
    ("inttypes.h", "imaxabs:qq"),
    (
        "",
        "_exit:vi! __clear_cache:vpp __memcpy_chk:ppPzz __memmove_chk:ppPzz __mempcpy_chk:ppPzz __memset_chk:ppizz \
         __strcpy_chk:ssSz __stpcpy_chk:ssSz __strncpy_chk:ssSzz __stpncpy_chk:ssSzz __strcat_chk:ssSz \
         __strncat_chk:ssSzz __printf_chk:iiS. __fprintf_chk:ipiS. __sprintf_chk:isizS. __snprintf_chk:iszizS. \
         __vprintf_chk:iiSa __vfprintf_chk:ipiSa __vsprintf_chk:isizSa __vsnprintf_chk:iszizSa",
    ),
];

/// Macros, types and objects, and functions that need more of their header than a prototype.
const OTHER_NAMES: &[(&str, &str)] = &[
    ("stddef.h", "NULL size_t ptrdiff_t wchar_t offsetof max_align_t"),
    ("stdbool.h", "bool true false"),
    ("stdio.h", "FILE stdin stdout stderr EOF SEEK_SET SEEK_CUR SEEK_END BUFSIZ getline"),
    ("stdlib.h", "EXIT_SUCCESS EXIT_FAILURE RAND_MAX div div_t"),
    (
        "stdint.h",
        "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t intmax_t uintmax_t \
         SIZE_MAX INT32_MAX INT32_MIN INT64_MAX INT64_MIN UINT32_MAX UINT64_MAX",
    ),
    ("limits.h", "CHAR_BIT CHAR_MAX CHAR_MIN INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX LLONG_MAX PATH_MAX"),
    ("float.h", "FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON"),
    ("math.h", "M_PI M_E INFINITY NAN HUGE_VAL isnan isinf isfinite"),
    ("stdarg.h", "va_list va_start va_arg va_end va_copy"),
    ("assert.h", "assert static_assert"),
    ("errno.h", "errno EINVAL ENOMEM ENOENT ERANGE EDOM"),
    ("time.h", "time_t clock_t CLOCKS_PER_SEC"),
    ("setjmp.h", "jmp_buf setjmp longjmp"),
    ("signal.h", "signal SIGINT SIGTERM sig_atomic_t"),
    ("unistd.h", "ssize_t pid_t read write close fork pipe sleep usleep getpid execvp unlink _exit"),
];

#[derive(Clone, Copy)]
pub struct Row {
    /// Empty for a function that only builtins name.
    pub header: &'static str,
    signature: &'static str,
    /// What `r` stands for.
    real: Type,
}

impl Row {
    pub fn format(self) -> Option<Format> {
        let style = match self.signature.bytes().last()? {
            b'%' => FormatStyle::Printf,
            b'$' => FormatStyle::Scanf,
            _ => return None,
        };
        let first = self.signature.bytes().filter(u8::is_ascii_alphabetic).count() as u16;
        Some(Format { style, string: first - 1, first })
    }
}

pub fn find(name: &str) -> Option<Row> {
    FUNCTIONS.iter().find_map(|&(header, functions)| {
        functions.split(' ').find_map(|function| {
            let (known, signature) = function.split_once(':')?;
            let real = match name.strip_prefix(known)? {
                "" => Type::DOUBLE,
                "f" if signature.contains(['r', 'x']) => Type::FLOAT,
                "l" if signature.contains(['r', 'x']) => Type::LDOUBLE,
                _ => return None,
            };
            Some(Row { header, signature, real })
        })
    })
}

/// The standard header that declares a name.
pub fn header_of(name: &str) -> Option<&'static str> {
    let other = OTHER_NAMES.iter().find(|(_, names)| names.split(' ').any(|known| known == name));
    other.map(|row| row.0).or_else(|| find(name).map(|row| row.header)).filter(|header| !header.is_empty())
}

impl Checker<'_, '_> {
    fn type_for_letter(&mut self, letter: u8, real: Type) -> Type {
        let constant = |ty: Type| ty.with(Qualifiers::CONST);
        let target = match letter {
            b'v' => return Type::VOID,
            b'i' => return Type::INT,
            b'u' => return Type::UINT,
            b'l' => return Type::LONG,
            b'L' => return Type::ULONG,
            b'q' => return Type::LLONG,
            b'Q' => return Type::ULLONG,
            b'z' => return self.types().size_t,
            b'f' => return Type::FLOAT,
            b'd' => return Type::DOUBLE,
            b'e' => return Type::LDOUBLE,
            b'r' => return real,
            b'x' => return self.unit.types.complex_of(real),
            b'a' => return self.adjust_parameter(self.known.va_list),
            b'p' => Type::VOID,
            b'P' => constant(Type::VOID),
            b's' => Type::CHAR,
            b'S' => constant(Type::CHAR),
            b'n' => Type::INT,
            b'R' => real,
            b'w' => self.unit.types.pointer_to(Type::CHAR),
            b'h' => self.unit.types.prototype(Type::VOID, &[], false),
            _ => {
                let element = self.unit.types.pointer_to(constant(Type::VOID));
                self.unit.types.prototype(Type::INT, &[element, element], false)
            }
        };
        self.unit.types.pointer_to(target)
    }

    pub fn new_library_function(&mut self, row: Row, name: Name, span: Span) -> Entity {
        let letters = row.signature.bytes().filter(u8::is_ascii_alphabetic);
        let types: Vec<Type> = letters.map(|letter| self.type_for_letter(letter, row.real)).collect();
        let ty = self.unit.types.prototype(types[0], &types[1..], row.signature.contains('.'));
        let returns = if row.signature.contains('!') { Traits::NO_RETURN } else { Traits::empty() };
        let entity = self.new_entity(name, ty, Traits::IMPLICIT | returns, span);
        if let Some(format) = row.format() {
            self.unit.details_mut(entity).format = Some(format);
        }
        entity
    }

    /// The library function that a `__builtin_` name stands for.
    pub fn library_builtin(&mut self, builtin: Name, span: Span) -> Expr {
        let entity = self.library_entities.get(&builtin).copied().unwrap_or_else(|| {
            let text = self.text(builtin).trim_start_matches("__builtin_").to_owned();
            let (row, name) = (find(&text).expect("only known functions are builtins"), self.intern(&text));
            let entity = self.new_library_function(row, name, span);
            self.library_entities.insert(builtin, entity);
            entity
        });
        self.reference(entity, span)
    }

    /// The letter by which the runtime's helpers are named for a floating type.
    pub fn mode_letter(&self, ty: Type) -> char {
        match self.types().float_format(ty) {
            FloatFormat::Single => 's',
            FloatFormat::Double => 'd',
            FloatFormat::X87 => 'x',
            FloatFormat::Quad => 't',
        }
    }

    /// Calls a helper of the runtime whose parameters have the types of the `arguments`.
    pub fn call_routine(&mut self, name: &str, result: Type, arguments: &[Expr], span: Span) -> Expr {
        let name = self.intern(name);
        let parameters: Vec<Type> = arguments.iter().map(|&argument| self[argument].ty.unqualified()).collect();
        let ty = self.unit.types.prototype(result, &parameters, false);
        let entity = self.new_entity(name, ty, Traits::IMPLICIT, span);
        let (function, pointer) = (self.reference(entity, span), self.unit.types.pointer_to(ty));
        let (callee, arguments) = (self.build_address(function, pointer, span), self.body.arguments.add(arguments));
        self.node(ExprKind::Call(callee, arguments), result, span)
    }
}
