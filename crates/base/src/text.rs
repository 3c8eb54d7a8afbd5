//! Text files as people save them. Every reader of text starts here.
//!
//! What is left is bytes, so a comment or string may be in any encoding that extends ASCII. A carriage return before
//! a line feed stays too, since each reader takes it for space.

use std::borrow::Cow;
use std::fmt;

/// The refusal of a file in that encoding.
#[derive(Debug)]
pub struct Utf16;

impl fmt::Display for Utf16 {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("the file is encoded as UTF-16; save it as UTF-8")
    }
}

impl Utf16 {
    pub fn in_file(self, path: &str) -> String {
        format!("{path}: {self}")
    }
}

pub fn without_byte_order_mark(file: &[u8]) -> &[u8] {
    file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file)
}

/// The text without a byte order mark, and with line feeds if its lines end in bare carriage returns.
pub fn plain(file: &[u8]) -> Result<Cow<'_, [u8]>, Utf16> {
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..] = file {
        return Err(Utf16);
    }
    let text = without_byte_order_mark(file);
    Ok(match memchr::memchr(b'\n', text) {
        None if text.contains(&b'\r') => text.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect(),
        _ => text.into(),
    })
}
