//! DWARF's variable-length integers.

use gimli::leb128::write::Leb128;

#[inline]
pub(crate) fn push_unsigned(out: &mut Vec<u8>, value: u64) {
    match value {
        ..0x80 => out.push(value as u8),
        _ => out.extend_from_slice(Leb128::unsigned(value).bytes()),
    }
}

pub(crate) fn push_signed(out: &mut Vec<u8>, value: i64) {
    out.extend_from_slice(Leb128::signed(value).bytes());
}

/// Appends `value` in at least `size` bytes.
pub(crate) fn push_padded(out: &mut Vec<u8>, value: i64, signed: bool, size: usize) {
    let end = out.len() + size;
    if signed {
        push_signed(out, value)
    } else {
        push_unsigned(out, value as u64)
    }
    while out.len() < end {
        *out.last_mut().expect("a number has a byte") |= 0x80;
        out.push(if signed && value < 0 { 0x7f } else { 0 });
    }
}

/// Appends an integer of a fixed size.
#[inline]
pub(crate) fn push_fixed(out: &mut Vec<u8>, value: u64, size: usize, big_endian: bool) {
    let mut bytes = [0; 8];
    link::fixup::store(&mut bytes[..size], value, big_endian);
    out.extend_from_slice(&bytes[..size]);
}
