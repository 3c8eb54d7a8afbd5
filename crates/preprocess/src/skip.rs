//! Passing over text without making tokens of it, sixteen bytes at a time: comments, the rest of a directive and
//! inactive groups. Most of a typical translation unit goes through here and nowhere else.

use wide::u8x16;

#[inline(always)]
fn matches_any<const N: usize>(block: &[u8; 16], set: [u8; N]) -> u32 {
    let block = u8x16::from(*block);
    set.iter().fold(u8x16::splat(0), |found, &byte| found | block.simd_eq(u8x16::splat(byte))).to_bitmask()
}

/// The first position from `pos` on that holds a byte of `set`, or else the end of the text.
#[inline(always)]
pub fn find<const N: usize>(text: &[u8], mut pos: usize, set: [u8; N]) -> usize {
    while let Some(blocks) = text.get(pos..).and_then(<[u8]>::first_chunk::<32>) {
        let blocks = blocks.as_chunks().0;
        let found = matches_any(&blocks[0], set) | matches_any(&blocks[1], set) << 16;
        if found != 0 {
            return pos + found.trailing_zeros() as usize;
        }
        pos += 32;
    }
    (pos..text.len()).find(|&at| set.contains(&text[at])).unwrap_or(text.len())
}

/// How many spaces and tabs the block starts with.
#[inline(always)]
pub fn leading_blanks(block: &[u8; 16]) -> usize {
    matches_any(block, [b' ', b'\t']).trailing_ones() as usize
}

/// How many ASCII letters, digits and underscores the block starts with.
#[inline(always)]
pub fn leading_word(block: &[u8; 16]) -> usize {
    let within = |bytes: u8x16, first: u8, last: u8| {
        let offset = bytes - u8x16::splat(first);
        offset.min(u8x16::splat(last - first)).simd_eq(offset)
    };
    let bytes = u8x16::from(*block);
    let letters = within(bytes | u8x16::splat(0x20), b'a', b'z');
    (letters | within(bytes, b'0', b'9') | bytes.simd_eq(u8x16::splat(b'_'))).to_bitmask().trailing_ones() as usize
}

/// White space within a line. A carriage return is only ever the first half of a line ending.
pub const fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | 0x0b | 0x0c | 0)
}

/// Passes any splices at `pos`: a backslash and a newline, with blanks between them as gcc allows.
#[inline]
pub fn splices(text: &[u8], mut pos: usize) -> usize {
    while text.get(pos) == Some(&b'\\') {
        let end = pos + 1 + text[pos + 1..].iter().take_while(|&&byte| is_blank(byte)).count();
        if text.get(end) != Some(&b'\n') {
            break;
        }
        pos = end + 1;
    }
    pos
}

/// The backslash of the splice that the newline at `newline` ends, if it ends one.
#[inline]
fn splice_start(text: &[u8], newline: usize) -> Option<usize> {
    text[..newline].iter().rposition(|&byte| !is_blank(byte)).filter(|&at| text[at] == b'\\')
}

/// Goes back from `pos` over any splices that end there.
fn splices_backwards(text: &[u8], mut pos: usize) -> usize {
    while pos > 0
        && text[pos - 1] == b'\n'
        && let Some(start) = splice_start(text, pos - 1)
    {
        pos = start;
    }
    pos
}

/// The position after the `*/` of a comment whose text starts at `start`.
#[inline]
pub fn block_comment(text: &[u8], start: usize) -> Option<usize> {
    let mut pos = start;
    loop {
        let slash = pos + memchr::memchr(b'/', text.get(pos..)?)?;
        let before = splices_backwards(text, slash);
        if before > start && text[before - 1] == b'*' {
            return Some(slash + 1);
        }
        pos = slash + 1;
    }
}

/// The position of the newline that ends a `//` comment.
#[inline]
pub fn line_comment(text: &[u8], mut pos: usize) -> usize {
    loop {
        pos = find(text, pos, [b'\n']);
        if pos == text.len() || splice_start(text, pos).is_none() {
            return pos;
        }
        pos += 1;
    }
}

/// Passes a literal that opens at `open`. One that is not closed takes the rest of its line.
fn quoted(text: &[u8], open: usize) -> usize {
    let is_digit_separator = text[open] == b'\'' && {
        let word =
            text[..open].iter().rev().take(80).take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'\'');
        word.last().is_some_and(u8::is_ascii_digit)
    };
    let mut pos = open + 1;
    if is_digit_separator {
        return pos;
    }
    loop {
        pos = find(text, pos, [text[open], b'\\', b'\n']);
        match text.get(pos) {
            None | Some(b'\n') => return pos,
            Some(b'\\') if splices(text, pos) > pos => pos = splices(text, pos),
            Some(b'\\') => {
                pos = splices(text, pos + 1);
                pos += usize::from(text.get(pos).is_some_and(|&byte| byte != b'\n'));
            }
            Some(_) => return pos + 1,
        }
    }
}

/// Passes the comment that the slash at `slash` opens, or else just the slash. `Err` is an unclosed comment.
#[inline]
fn comment_or_slash(text: &[u8], slash: usize) -> Result<usize, usize> {
    let next = splices(text, slash + 1);
    match text.get(next) {
        Some(b'*') => block_comment(text, next + 1).ok_or(slash),
        Some(b'/') => Ok(line_comment(text, next + 1)),
        _ => Ok(slash + 1),
    }
}

/// The position of the newline that ends the logical line. `Err` is the position of an unclosed comment.
#[inline]
pub fn rest_of_line(text: &[u8], mut pos: usize) -> Result<usize, usize> {
    loop {
        pos = find(text, pos, [b'\n', b'/', b'"', b'\'']);
        pos = match text.get(pos) {
            None => return Ok(pos),
            Some(b'\n') if splice_start(text, pos).is_none() => return Ok(pos),
            Some(b'\n') => pos + 1,
            Some(b'/') => comment_or_slash(text, pos)?,
            Some(_) => quoted(text, pos),
        };
    }
}

/// The position of the next `#` or `%:` that starts a line, or else the end of the text. `pos` is at the end of a
/// line. `Err` is the position of an unclosed comment.
pub fn to_directive(text: &[u8], mut pos: usize) -> Result<usize, usize> {
    // The end of the last comment that had nothing but blanks and comments before it on its line.
    let mut leading_comment_end = 0;
    loop {
        pos = find(text, pos, [b'#', b'%', b'/', b'"', b'\'']);
        pos = match text.get(pos) {
            None => return Ok(pos),
            Some(b'/') => {
                let end = comment_or_slash(text, pos)?;
                let may_precede_directive = end > pos + 1 && text.get(end) != Some(&b'\n');
                if may_precede_directive && starts_line(text, pos, leading_comment_end) {
                    leading_comment_end = end;
                }
                end
            }
            Some(b'"' | b'\'') => quoted(text, pos),
            Some(b'%') if text.get(splices(text, pos + 1)) != Some(&b':') => pos + 1,
            Some(_) if starts_line(text, pos, leading_comment_end) => return Ok(pos),
            Some(_) => pos + 1,
        };
    }
}

#[inline]
fn starts_line(text: &[u8], mut pos: usize, leading_comment_end: usize) -> bool {
    while pos != leading_comment_end {
        pos = match text[pos - 1] {
            b'\n' => match splice_start(text, pos - 1) {
                Some(backslash) => backslash,
                None => return true,
            },
            byte if is_blank(byte) => pos - 1,
            _ => return false,
        };
    }
    true
}
