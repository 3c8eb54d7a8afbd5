//! Instructions in plain words.
//!
//! This works on text, so that it serves hand-written code and other compilers' as well as ours. A target finds the
//! row of its table and puts the operands into words. Common instructions have a sentence with gaps for those; the
//! rest get the list of what they read and write.

use crate::{Isa, Role};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    /// From the instruction's row.
    pub meaning: String,
    /// What it does with these operands; empty if there is no more to say.
    pub effect: String,
}

impl Explanation {
    /// `sentence` has `{0}` for the first operand, and so on. It is used only if it names just those that there are.
    pub fn new(meaning: &str, sentence: Option<&str>, operands: &[(String, Role)]) -> Explanation {
        let fits = |sentence: &&str| (0..10).all(|at| sentence.contains(&format!("{{{at}}}")) == (at < operands.len()));
        let effect = sentence.filter(fits).map_or_else(|| by_roles(operands), |sentence| filled(sentence, operands));
        Explanation { meaning: capitalised(meaning) + ".", effect }
    }

    /// For a row whose own explanation has the gaps.
    pub fn of_row<'a>(sentence: &str, operands: impl Iterator<Item = &'a str>) -> Explanation {
        let operands = operands.chain(std::iter::repeat("…")).take(10);
        let operands: Vec<_> = operands.map(|operand| (operand.into(), Role::Use)).collect();
        Explanation { meaning: filled(sentence, &operands) + ".", effect: String::new() }
    }

    /// Adds a sentence to the effect.
    pub fn and(mut self, sentence: &str) -> Explanation {
        self.effect = [&self.effect, sentence].join(" ").trim().into();
        self
    }
}

fn filled(sentence: &str, operands: &[(String, Role)]) -> String {
    let mut parts = sentence.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| text + &operands[usize::from(part.as_bytes()[0] - b'0')].0 + &part[2..])
}

fn by_roles(operands: &[(String, Role)]) -> String {
    let clause = |verb: &str, roles: &[Role]| {
        let named: Vec<_> = operands.iter().filter(|it| roles.contains(&it.1)).map(|it| it.0.as_str()).collect();
        (!named.is_empty()).then(|| format!("{verb} {}.", named.join(" and ")))
    };
    let clauses = [
        clause("Reads", &[Role::Use]),
        clause("Changes", &[Role::UseDef]),
        clause("Writes", &[Role::Def, Role::EarlyDef]),
    ];
    clauses.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// An operand that is a number or a symbol.
pub fn constant(text: &str) -> String {
    let is_number = text.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit());
    format!("the {} {text}", if is_number { "number" } else { "address of" })
}

/// The sum that gives an address, with its signs spaced out.
pub fn sum<'a>(terms: impl IntoIterator<Item = &'a str>) -> String {
    let terms: Vec<_> = terms.into_iter().map(str::trim).filter(|term| !term.is_empty()).collect();
    let spaced = terms.join("+").replace(' ', "").replace("+-", "-").replace('+', " + ").replace('-', " − ");
    spaced.replace('*', " × ").trim().into()
}

/// An operand in memory.
pub fn memory(bytes: Option<u8>, address: &str) -> String {
    match bytes {
        Some(1) => format!("the byte at address {address}"),
        Some(bytes) => format!("the {bytes} bytes at address {address}"),
        None => format!("the memory at address {address}"),
    }
}

/// Explains the instruction in a line of assembly or of disassembly.
pub fn line(isa: impl Isa, line: &str) -> Option<Explanation> {
    let code = line.split(isa.facts().comment as char).next()?.trim();
    let is_label = |(word, _): &(&str, &str)| !word.contains(char::is_whitespace);
    let code = code.split_once(':').filter(is_label).map_or(code, |(_, rest)| rest.trim());
    let (mnemonic, rest) = code.split_once(char::is_whitespace).unwrap_or((code, ""));
    let mut depth = 0;
    let is_separator = |character| {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        character == ',' && depth == 0
    };
    let operands: Vec<_> = rest.split(is_separator).map(str::trim).filter(|operand| !operand.is_empty()).collect();
    isa.explain(&mnemonic.to_ascii_lowercase(), &operands)
}
