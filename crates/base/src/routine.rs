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
        Fabs = "fabs", Fabsf = "fabsf", Sqrt = "sqrt", Sqrtf = "sqrtf",
        Malloc = "malloc", Calloc = "calloc",
        MemcpyChecked = "__memcpy_chk", MemmoveChecked = "__memmove_chk", MemsetChecked = "__memset_chk",
        StrcpyChecked = "__strcpy_chk", StackCheckFailed = "__stack_chk_fail",
        /// A variable.
        StackGuard = "__stack_chk_guard",
        TlsGetAddr = "__tls_get_addr",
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
        Signed64ToQuad = "__floatditf", Unsigned64ToQuad = "__floatunditf", QuadSqrt = "sqrtf128",
        SingleAdd = "__addsf3", SingleSub = "__subsf3", SingleMul = "__mulsf3", SingleDiv = "__divsf3",
        DoubleAdd = "__adddf3", DoubleSub = "__subdf3", DoubleMul = "__muldf3", DoubleDiv = "__divdf3",
        SingleEq = "__eqsf2", SingleLt = "__ltsf2", SingleLe = "__lesf2", SingleUnordered = "__unordsf2",
        DoubleEq = "__eqdf2", DoubleLt = "__ltdf2", DoubleLe = "__ledf2", DoubleUnordered = "__unorddf2",
        SingleToDouble = "__extendsfdf2", DoubleToSingle = "__truncdfsf2", SingleRoot = "__rootf", DoubleRoot = "__root",
        SignedDiv32 = "__divsi3", UnsignedDiv32 = "__udivsi3",
        SignedDiv64 = "__divdi3", UnsignedDiv64 = "__udivdi3", SignedRem64 = "__moddi3", UnsignedRem64 = "__umoddi3",
        SingleToSigned64 = "__fixsfdi", DoubleToSigned64 = "__fixdfdi",
        SingleToUnsigned64 = "__fixunssfdi", DoubleToUnsigned64 = "__fixunsdfdi",
        Signed64ToSingle = "__floatdisf", Signed64ToDouble = "__floatdidf",
        Unsigned64ToSingle = "__floatundisf", Unsigned64ToDouble = "__floatundidf",
        /// Each of these three is followed by its forms for 2, 4 and 8 bytes.
        Exchange1 = "__sync_lock_test_and_set_1", Exchange2 = "__sync_lock_test_and_set_2",
        Exchange4 = "__sync_lock_test_and_set_4", Exchange8 = "__sync_lock_test_and_set_8",
        FetchAdd1 = "__sync_fetch_and_add_1", FetchAdd2 = "__sync_fetch_and_add_2",
        FetchAdd4 = "__sync_fetch_and_add_4", FetchAdd8 = "__sync_fetch_and_add_8",
        CompareSwap1 = "__sync_val_compare_and_swap_1", CompareSwap2 = "__sync_val_compare_and_swap_2",
        CompareSwap4 = "__sync_val_compare_and_swap_4", CompareSwap8 = "__sync_val_compare_and_swap_8",
        /// What some ABIs have in place of the above.
        EabiSignedDiv32 = "__aeabi_idiv", EabiUnsignedDiv32 = "__aeabi_uidiv",
        EabiSignedDiv64 = "__aeabi_ldivmod", EabiUnsignedDiv64 = "__aeabi_uldivmod",
        EabiSingleToSigned64 = "__aeabi_f2lz", EabiDoubleToSigned64 = "__aeabi_d2lz",
        EabiSingleToUnsigned64 = "__aeabi_f2ulz", EabiDoubleToUnsigned64 = "__aeabi_d2ulz",
        EabiSigned64ToSingle = "__aeabi_l2f", EabiSigned64ToDouble = "__aeabi_l2d",
        EabiUnsigned64ToSingle = "__aeabi_ul2f", EabiUnsigned64ToDouble = "__aeabi_ul2d",
        QAdd = "_Q_add", QSub = "_Q_sub", QMul = "_Q_mul", QDiv = "_Q_div", QuadOrder = "_Q_cmp", QSqrt = "_Q_sqrt",
        QFromSingle = "_Q_stoq", QFromDouble = "_Q_dtoq", QToSingle = "_Q_qtos", QToDouble = "_Q_qtod",
        QFromSigned64 = "_Q_lltoq", QFromUnsigned64 = "_Q_ulltoq", QToSigned64 = "_Q_qtoll", QToUnsigned64 = "_Q_qtoull",
        /// These have a convention of their own, which the target knows.
        QuickAdd = "__quick_add", QuickSub = "__quick_subtract", QuickMul = "__quick_multiply", QuickDiv = "__quick_divide",
        QuickEq = "__quick_equal", QuickOrder = "__quick_order", QuickToSigned64 = "__quick_to_long",
        QuickFromSigned64 = "__quick_from_long",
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
