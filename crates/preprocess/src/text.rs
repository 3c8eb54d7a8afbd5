//! Trigraphs, and text in and out of string literals.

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

/// `None` if the text has no trigraph.
pub fn replace_trigraphs(text: &[u8]) -> Option<Vec<u8>> {
    memmem::find(text, b"??")?;
    let (mut replaced, mut rest) = (Vec::with_capacity(text.len()), text);
    while let [first, ..] = *rest {
        let (byte, len) = match *rest {
            [b'?', b'?', third, ..] if let Some(byte) = trigraph(third) => (byte, 3),
            _ => (first, 1),
        };
        replaced.push(byte);
        rest = &rest[len..];
    }
    Some(replaced)
}

fn trigraph(third: u8) -> Option<u8> {
    b"=(/)'<!>-".iter().position(|&byte| byte == third).map(|index| b"#[\\]^{|}~"[index])
}
