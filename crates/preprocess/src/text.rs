//! Files as people save them, and text in and out of string literals.

use memchr::memmem;

/// Appends `text` as the inside of a string literal.
pub fn escape(text: &[u8], literal: &mut Vec<u8>) {
    for &byte in text {
        match byte {
            b'"' | b'\\' => literal.extend([b'\\', byte]),
            b'\n' => literal.extend(b"\\n"),
            _ => literal.push(byte),
        }
    }
}

pub fn quote(text: &[u8]) -> Vec<u8> {
    let mut literal = vec![b'"'];
    escape(text, &mut literal);
    literal.push(b'"');
    literal
}

/// The inside of a string literal, with `\"` and `\\` undone (C17 6.10.9).
pub fn destringize(literal: &[u8]) -> Vec<u8> {
    let open = literal.iter().position(|&byte| byte == b'"').unwrap_or(0);
    let mut bytes = literal[open + 1..literal.len() - 1].iter().copied().peekable();
    let mut text = Vec::new();
    while let Some(byte) = bytes.next() {
        text.push(bytes.next_if(|next| byte == b'\\' && matches!(next, b'"' | b'\\')).unwrap_or(byte));
    }
    text
}

pub fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

pub fn is_utf16(text: &[u8]) -> bool {
    matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..])
}

/// Translation phase 1, for the rare file that it changes: lines that end in a bare carriage return, and trigraphs.
pub fn normalize(text: &[u8], trigraphs: bool) -> Option<Vec<u8>> {
    let first_break = memchr::memchr2(b'\n', b'\r', text).map(|at| &text[at..]);
    let has_bare_returns = first_break.is_some_and(|rest| rest[0] == b'\r' && !rest.contains(&b'\n'));
    if !has_bare_returns && (!trigraphs || memmem::find(text, b"??").is_none()) {
        return None;
    }
    let (mut normal, mut rest) = (Vec::with_capacity(text.len()), text);
    while let [first, ..] = *rest {
        let (byte, len) = match *rest {
            [b'?', b'?', third, ..] if trigraphs && let Some(byte) = trigraph(third) => (byte, 3),
            [b'\r', ..] if has_bare_returns => (b'\n', 1),
            _ => (first, 1),
        };
        normal.push(byte);
        rest = &rest[len..];
    }
    Some(normal)
}

fn trigraph(third: u8) -> Option<u8> {
    b"=(/)'<!>-".iter().position(|&byte| byte == third).map(|index| b"#[\\]^{|}~"[index])
}
