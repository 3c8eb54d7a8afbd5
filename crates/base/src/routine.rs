//! Library functions that the compiler may call, or knows the meaning of.
//!
//! Every unit's symbol table starts with them, so that a later stage can name one without access to the table.

use crate::Symbol;

/// Declares a fieldless enum together with the one spelling of each variant.
#[macro_export]
macro_rules! named_enum {
    ($(#[$doc:meta])* pub enum $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant,)*];

            pub const fn name(self) -> &'static str {
                match self { $($name::$variant => $text,)* }
            }

            pub fn from_name(name: &str) -> Option<$name> {
                match name { $($text => Some($name::$variant),)* _ => None }
            }
        }
    };
}

named_enum! {
    pub enum Routine {
        Memcpy = "memcpy", Memmove = "memmove", Memset = "memset", Memcmp = "memcmp",
        Strlen = "strlen", Strcmp = "strcmp", Strncmp = "strncmp", Strcpy = "strcpy",
        Abs = "abs", Labs = "labs", Llabs = "llabs",
        Fabs = "fabs", Fabsf = "fabsf", Sqrt = "sqrt", Sqrtf = "sqrtf", Sqrtl = "sqrtl",
        Malloc = "malloc", Calloc = "calloc",
        TlsGetAddr = "__tls_get_addr", StackCheckFail = "__stack_chk_fail",
        SignedDiv128 = "__divti3", UnsignedDiv128 = "__udivti3",
        SignedRem128 = "__modti3", UnsignedRem128 = "__umodti3",
        SingleToSigned128 = "__fixsfti", DoubleToSigned128 = "__fixdfti",
        X87ToSigned128 = "__fixxfti", QuadToSigned128 = "__fixtfti",
        SingleToUnsigned128 = "__fixunssfti", DoubleToUnsigned128 = "__fixunsdfti",
        X87ToUnsigned128 = "__fixunsxfti", QuadToUnsigned128 = "__fixunstfti",
        Signed128ToSingle = "__floattisf", Signed128ToDouble = "__floattidf",
        Signed128ToX87 = "__floattixf", Signed128ToQuad = "__floattitf",
        Unsigned128ToSingle = "__floatuntisf", Unsigned128ToDouble = "__floatuntidf",
        Unsigned128ToX87 = "__floatuntixf", Unsigned128ToQuad = "__floatuntitf",
        QuadAdd = "__addtf3", QuadSub = "__subtf3", QuadMul = "__multf3", QuadDiv = "__divtf3",
        QuadEq = "__eqtf2", QuadLt = "__lttf2", QuadLe = "__letf2", QuadUnordered = "__unordtf2",
        SingleToQuad = "__extendsftf2", DoubleToQuad = "__extenddftf2", X87ToQuad = "__extendxftf2",
        QuadToSingle = "__trunctfsf2", QuadToDouble = "__trunctfdf2", QuadToX87 = "__trunctfxf2",
        QuadToSigned64 = "__fixtfdi", QuadToUnsigned64 = "__fixunstfdi",
        Signed64ToQuad = "__floatditf", Unsigned64ToQuad = "__floatunditf",
    }
}

impl Routine {
    pub fn symbol(self) -> Symbol {
        Symbol::from_u32(self as u32)
    }

    pub fn of(symbol: Symbol) -> Option<Routine> {
        Routine::ALL.get(symbol.as_u32() as usize).copied()
    }
}
