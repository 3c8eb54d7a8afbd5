//! Machine-code files: one word on each line, loaded from address 0.

use link::bare::{Line, empty_program, lines};
use link::{Contents, Malformed, Object};

use crate::machine::{LARC, WORDS};

/// Each line that is more than a comment, with its word.
fn words(text: &[u8]) -> impl Iterator<Item = (Line<'_>, &[u8])> {
    lines(text).map(|line| (line, line.before_comment().trim_ascii())).filter(|(_, word)| !word.is_empty())
}

fn value(word: &[u8]) -> Option<u16> {
    let (digits, radix) = match word {
        [b'0', b'x' | b'X', digits @ ..] if digits.len() == 4 => (digits, 16),
        digits if digits.len() == 16 => (digits, 2),
        _ => return None,
    };
    digits.iter().try_fold(0, |value, &digit| Some(value * radix + char::from(digit).to_digit(radix.into())? as u16))
}

pub fn recognises(text: &[u8]) -> bool {
    words(text).next().is_some_and(|(_, word)| value(word).is_some())
}

pub fn read(text: &[u8]) -> Result<Object<'static>, Malformed> {
    let mut bytes = Vec::new();
    for (count, (line, word)) in words(text).enumerate() {
        let value =
            value(word).ok_or_else(|| line.fault(word, "expected 16 binary digits, or 0x and 4 hexadecimal ones"))?;
        if count == WORDS {
            return Err(line.fault(word, format!("the memory has only {WORDS} words")));
        }
        bytes.extend(value.to_be_bytes());
    }
    if bytes.is_empty() {
        return Err(Malformed("there are no instructions in this file".into()));
    }
    let mut program = empty_program(&LARC);
    program.sections[0].contents = Contents::new(bytes);
    Ok(program)
}

pub fn write(program: &Object) -> Result<String, Malformed> {
    let bytes = program.sections[..3].iter().map(|segment| segment.contents.flatten()).collect::<Vec<_>>().concat();
    Ok(bytes.chunks(2).map(|word| format!("0x{:04X}\n", link::fixup::load(word, true))).collect())
}
