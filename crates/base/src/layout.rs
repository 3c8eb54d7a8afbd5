//! What a target says about C's basic types. Nothing here comes from the host.

/// The size and alignment of a scalar type, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub size: u8,
    pub align: u8,
}

impl Scalar {
    pub const fn natural(size: u8) -> Scalar {
        Scalar { size, align: size }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatFormat {
    Single,
    Double,
    X87,
    Quad,
}

/// The C type behind `va_list`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VaList {
    /// A pointer that walks the arguments.
    Pointer,
    /// An array of one structure: `gp_offset`, `fp_offset`, `overflow_arg_area` and `reg_save_area`.
    RegisterSaveArea,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataLayout {
    pub big_endian: bool,
    pub char_is_signed: bool,
    pub wchar_is_signed: bool,
    pub short: Scalar,
    pub int: Scalar,
    pub long: Scalar,
    pub long_long: Scalar,
    /// `None` where the target has no `__int128`.
    pub int128: Option<Scalar>,
    pub pointer: Scalar,
    pub double: Scalar,
    pub long_double: Scalar,
    pub long_double_format: FloatFormat,
    /// Whether `_Float128` is offered.
    pub has_float128: bool,
    /// Whether it is good for declarations alone, which glibc's headers for i386 need.
    pub only_declares_float128: bool,
    /// What a bare `aligned` attribute, `alloca` and `max_align_t` give.
    pub max_align: u8,
    /// The least alignment of an array variable that is at least this large.
    pub large_array_align: u8,
    pub va_list: VaList,
    /// Whether a bit-field without a name counts towards its record's alignment.
    pub unnamed_bit_fields_align: bool,
    /// 16-byte vectors can be worked on whole.
    pub has_vector_registers: bool,
    /// Arguments travel in memory and no register survives a call, so inlining saves more.
    pub has_costly_calls: bool,
    /// An integer narrower than `int` is passed and returned as an `int`.
    pub widens_arguments: bool,
    /// Without them, a thread-local variable is an ordinary one.
    pub has_threads: bool,
}

impl DataLayout {
    /// The System V layout for 64-bit little-endian machines with x87 `long double`.
    pub const LP64: DataLayout = DataLayout {
        big_endian: false,
        char_is_signed: true,
        wchar_is_signed: true,
        short: Scalar::natural(2),
        int: Scalar::natural(4),
        long: Scalar::natural(8),
        long_long: Scalar::natural(8),
        int128: Some(Scalar::natural(16)),
        pointer: Scalar::natural(8),
        double: Scalar::natural(8),
        long_double: Scalar::natural(16),
        long_double_format: FloatFormat::X87,
        has_float128: true,
        only_declares_float128: false,
        max_align: 16,
        large_array_align: 16,
        va_list: VaList::RegisterSaveArea,
        unnamed_bit_fields_align: false,
        has_vector_registers: true,
        has_costly_calls: false,
        widens_arguments: true,
        has_threads: true,
    };

    /// 32-bit, little-endian and naturally aligned, with nothing wider than `double`.
    pub const ILP32: DataLayout = DataLayout {
        long: Scalar::natural(4),
        int128: None,
        pointer: Scalar::natural(4),
        long_double: Scalar::natural(8),
        long_double_format: FloatFormat::Double,
        has_float128: false,
        max_align: 8,
        large_array_align: 4,
        va_list: VaList::Pointer,
        has_vector_registers: false,
        ..DataLayout::LP64
    };
}
