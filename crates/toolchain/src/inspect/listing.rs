//! Assembly text sorted into what a reader wants and what only the assembler needs.
//!
//! Instructions are wanted, with the labels that name functions and variables, the labels that anything wanted
//! mentions, and the data under those. This reads text, so that it serves other compilers' output too.

use base::{Sources, Span};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Inspection, Origin};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum LineKind {
    Instruction,
    Label,
    Data,
    Directive,
    /// Or a blank line.
    Comment,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AssemblyLine {
    pub text: String,
    pub kind: LineKind,
    pub origin: Option<Origin>,
    /// A directive, an unused label or its data, or a comment of the compiler's.
    pub is_noise: bool,
}

const DATA_DIRECTIVES: &str = "ascii asciz string byte half hword short value word int long quad xword 2byte 4byte 8byte \
    uahalf uaword float single double zero space skip fill incbin";

fn kind_of(text: &str, comment: char) -> LineKind {
    let word = text.split_whitespace().next().unwrap_or_default();
    match word.strip_prefix('.') {
        _ if word.is_empty() || word.starts_with([comment, '#']) || word.starts_with("//") => LineKind::Comment,
        _ if word.ends_with(':') => LineKind::Label,
        Some(name) if DATA_DIRECTIVES.split(' ').any(|known| known == name) => LineKind::Data,
        Some(_) => LineKind::Directive,
        None => LineKind::Instruction,
    }
}

/// Whether what follows a line no longer belongs to the label above it.
fn ends_data(text: &str, kind: LineKind) -> bool {
    let changes_section = [".section", ".text", ".data", ".bss"].iter().any(|name| text.trim_start().starts_with(name));
    changes_section || matches!(kind, LineKind::Label | LineKind::Instruction)
}

/// The names in a line, outside strings.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let code = text.split('"').next().unwrap_or_default();
    code.split(|character: char| !character.is_alphanumeric() && !"._".contains(character)).filter(|it| !it.is_empty())
}

pub fn assembly_lines<'a>(lines: impl Iterator<Item = (&'a str, Option<Origin>)>, comment: char) -> Vec<AssemblyLine> {
    let (texts, origins): (Vec<&str>, Vec<_>) = lines.unzip();
    let kinds: Vec<_> = texts.iter().map(|text| kind_of(text, comment)).collect();
    let (mut unmentioned, mut work) = (FxHashMap::default(), Vec::new());
    for (index, (text, kind)) in texts.iter().zip(&kinds).enumerate() {
        match (kind, text.trim().split_once(':')) {
            (LineKind::Label, Some((name, _))) if name.starts_with(".L") && origins[index].is_none() => {
                unmentioned.insert(name, index);
            }
            (LineKind::Label | LineKind::Instruction, _) => work.push(index),
            (LineKind::Comment, _) if origins[index].is_some() => work.push(index),
            _ => {}
        }
    }
    let mut is_wanted = vec![false; texts.len()];
    while let Some(index) = work.pop() {
        is_wanted[index] = true;
        work.extend(names(texts[index]).filter_map(|name| unmentioned.remove(name)));
        if kinds[index] == LineKind::Label {
            let under = (index + 1..texts.len()).take_while(|&at| !ends_data(texts[at], kinds[at]));
            work.extend(under.filter(|&at| kinds[at] == LineKind::Data));
        }
    }
    let line = |(index, origin): (usize, Option<Origin>)| AssemblyLine {
        text: texts[index].into(),
        kind: kinds[index],
        origin: origin.filter(|_| is_wanted[index]),
        is_noise: !is_wanted[index],
    };
    origins.into_iter().enumerate().map(line).collect()
}

pub(super) fn lines_with_spans(printed: &asm::Printed) -> impl Iterator<Item = (&str, Option<Span>)> {
    let (mut origins, mut offset) = (printed.origins.iter().peekable(), 0);
    printed.text.split_inclusive('\n').map(move |line| {
        while origins.next_if(|(bytes, _)| bytes.end <= offset).is_some() {}
        let span = origins.peek().filter(|(bytes, _)| bytes.start <= offset).map(|origin| origin.1);
        offset += line.len();
        (line.trim_end(), span)
    })
}

pub fn assembly(printed: &asm::Printed, facts: &asm::Facts, sources: &Sources) -> Inspection {
    let lines = lines_with_spans(printed).map(|(text, span)| (text, span.and_then(|span| Origin::of(span, sources))));
    Inspection::Assembly(assembly_lines(lines, facts.comment as char))
}
