//! The types of values.

use base::layout::FloatFormat;
use base::named_enum;

named_enum! {
    /// Integers have no sign: operations say how they read them.
    pub enum Ty {
        Void = "void",
        I8 = "i8", I16 = "i16", I32 = "i32", I64 = "i64", I128 = "i128",
        F32 = "f32", F64 = "f64", F80 = "f80", F128 = "f128",
        I8x16 = "i8x16", I16x8 = "i16x8", I32x4 = "i32x4", I64x2 = "i64x2", F32x4 = "f32x4", F64x2 = "f64x2",
    }
}

impl Ty {
    /// The integer type of 1, 2, 4, 8 or 16 bytes.
    #[inline]
    pub fn int(bytes: u32) -> Ty {
        const BY_LOG: &[Ty; 5] = &[Ty::I8, Ty::I16, Ty::I32, Ty::I64, Ty::I128];
        BY_LOG[bytes.trailing_zeros() as usize]
    }

    pub fn float(format: FloatFormat) -> Ty {
        match format {
            FloatFormat::Single => Ty::F32,
            FloatFormat::Double => Ty::F64,
            FloatFormat::X87 => Ty::F80,
            FloatFormat::Quad => Ty::F128,
        }
    }

    /// How many bytes a load or store touches.
    #[inline]
    pub fn bytes(self) -> u32 {
        const BYTES: [u8; 16] = [0, 1, 2, 4, 8, 16, 4, 8, 10, 16, 16, 16, 16, 16, 16, 16];
        BYTES[self as usize].into()
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.bytes() * 8
    }

    #[inline]
    pub fn is_int(self) -> bool {
        (Ty::I8..=Ty::I128).contains(&self)
    }

    /// An integer type whose constants all fit an `i64`.
    #[inline]
    pub fn is_narrow_int(self) -> bool {
        (Ty::I8..=Ty::I64).contains(&self)
    }

    #[inline]
    pub fn is_float(self) -> bool {
        (Ty::F32..=Ty::F128).contains(&self)
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        self >= Ty::I8x16
    }

    /// A vector's element type; any other type itself.
    pub fn lane(self) -> Ty {
        match self {
            Ty::I8x16 => Ty::I8,
            Ty::I16x8 => Ty::I16,
            Ty::I32x4 => Ty::I32,
            Ty::I64x2 => Ty::I64,
            Ty::F32x4 => Ty::F32,
            Ty::F64x2 => Ty::F64,
            scalar => scalar,
        }
    }

    /// The vector of this scalar type, which must have one.
    pub fn vector(self) -> Ty {
        *Ty::ALL[Ty::I8x16 as usize..].iter().find(|vector| vector.lane() == self).expect("the type fits a lane")
    }

    /// Wraps `value` to this integer type and extends its sign: the form in which constants are kept.
    #[inline]
    pub fn signed(self, value: i64) -> i64 {
        let unused = 64u32.saturating_sub(self.bits());
        value << unused >> unused
    }

    /// Reads a constant of this type, at most 64 bits wide, as unsigned.
    #[inline]
    pub fn unsigned(self, value: i64) -> u64 {
        value as u64 & self.mask()
    }

    /// All of the type's bits, up to 64.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> 64u32.saturating_sub(self.bits())
    }

    /// The least signed value of a type at most 64 bits wide.
    pub fn signed_min(self) -> i64 {
        -1 << (self.bits() - 1)
    }
}
