//! Changes that keep most of an input's shape: a token of text, or a field of a binary file. Such an input gets past the
//! first checks far more often than one with bytes put in or taken out.

use fastrand::Rng;

use crate::Subject;

/// Numbers at the edges of the usual widths.
const EDGES: &str = "0 1 -1 2 3 7 8 31 32 63 64 127 128 255 256 4096 32768 65535 65536 0x7fffffff 0x80000000 \
    0xffffffff 0x100000000 0x7fffffffffffffff 0x8000000000000000 0xffffffffffffffff 1e999 0.5";

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl Subject {
    /// Changes the input at the start of `buffer`, and gives its new size. `None` leaves this turn to libFuzzer.
    pub fn mutate(self, buffer: &mut [u8], size: usize, most: usize, seed: u32) -> Option<usize> {
        let mut random = Rng::with_seed(seed.into());
        match self {
            _ if size < 8 => None,
            Subject::Elf => {
                (random.u8(..8) > 0).then(|| change_field(&mut buffer[1..size], &mut random)).map(|()| size)
            }
            _ => random.bool().then(|| change_tokens(buffer, size, most, random))?,
        }
    }
}

/// Most of a linked file is padding, so a word is chosen that has something in it or just before it.
fn change_field(file: &mut [u8], random: &mut Rng) {
    let mut places = std::iter::repeat_with(|| random.usize(..file.len() / 4) * 4).take(20);
    let at = places.find(|&at| file[at.saturating_sub(8)..at + 4].iter().any(|&byte| byte != 0)).unwrap_or(0);
    let field = &mut file[at..at + 4];
    match random.u8(..4) {
        0 => field[random.usize(..4)] ^= 1 << random.u8(..8),
        1 => field[random.usize(..4)] = random.u8(..48),
        2 => field.fill(if random.bool() { 0 } else { u8::MAX }),
        _ => field.copy_from_slice(&i32::MAX.to_le_bytes()),
    }
}

fn change_tokens(buffer: &mut [u8], size: usize, most: usize, mut random: Rng) -> Option<usize> {
    let mut tokens: Vec<_> = buffer[1..size].chunk_by(|&left, &right| is_in_word(left) && is_in_word(right)).collect();
    let matching = |random: &mut Rng, is_wanted: fn(&u8) -> bool| {
        (0..20).map(|_| random.usize(..tokens.len())).find(|&index| is_wanted(&tokens[index][0]))
    };
    match random.u8(..5) {
        0 => {
            let number = matching(&mut random, u8::is_ascii_digit)?;
            tokens[number] = random.choice(EDGES.split(' ').collect::<Vec<_>>())?.as_bytes();
        }
        1 | 2 => {
            let mut word = || matching(&mut random, |&first| is_in_word(first));
            let (old, new) = (word()?, word()?);
            tokens[old] = tokens[new];
        }
        operation => {
            let mut stretch = || {
                let start = random.usize(..tokens.len());
                start..tokens.len().min(start + random.usize(1..12))
            };
            let (old, new) = (stretch(), stretch());
            let copied = if operation == 3 { tokens[new].to_vec() } else { Vec::new() };
            tokens.splice(if operation == 3 { old.start..old.start } else { old }, copied);
        }
    }
    let text = tokens.concat();
    buffer.get_mut(..most)?.get_mut(1..=text.len())?.copy_from_slice(&text);
    Some(1 + text.len())
}
