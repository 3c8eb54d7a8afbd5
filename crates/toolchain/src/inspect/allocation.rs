//! Live ranges, drawn against the finished instructions.

use asm::Isa;
use base::Sources;
use codegen::{Generator, Home};
use ir::Module;
use serde::Serialize;
use targets::Machine;

use super::listing::{LineKind, assembly_lines, lines_with_spans};
use super::{Line, Origin};
use crate::{Cores, Options, optimise};

/// One function's code, and where its values live meanwhile.
#[derive(Debug, Serialize)]
pub struct Allocation {
    pub name: String,
    pub lines: Vec<Line>,
    pub parts: Vec<Part>,
}

/// A value stays in one place over these half lines: line `n` reads in `2n` and writes in `2n + 1`.
#[derive(Debug, Serialize)]
pub struct Part {
    /// Counts the function's values from 1.
    pub value: usize,
    /// Where the value is made.
    pub origin: Option<Origin>,
    /// `None` if it is spilled.
    pub register: Option<String>,
    pub start: usize,
    pub end: usize,
}

pub(super) fn of<M: Machine>(
    machine: M::Isa,
    module: Module,
    sources: &Sources,
    options: &Options,
    cores: &Cores,
) -> Vec<Allocation> {
    if options.language.optimization == 0 {
        return Vec::new();
    }
    let (Module { mut functions, globals }, _) = optimise::whole(module, options.for_optimiser(), cores);
    let mut generator = Generator::<M>::new(options.for_codegen());
    generator.record_allocation();
    let listings: Vec<_> = functions.iter_mut().map(|function| generator.generate(function).clone()).collect();
    let record = generator.into_allocation();
    let printed = asm::print(machine, &globals, &listings, &options.for_assembler(""), None, None);
    let (texts, spans): (Vec<_>, Vec<_>) = lines_with_spans(&printed).unzip();
    let lines = assembly_lines(texts.into_iter().map(|text| (text, None)), machine.facts().comment as char);

    let mut allocations: Vec<(Allocation, Vec<Option<usize>>)> = Vec::new();
    let mut names = listings.iter().map(|listing| globals.symbols.name(listing.symbol));
    for (line, span) in lines.into_iter().zip(spans) {
        let node = span.and_then(|span| record.node_of(span));
        if let (LineKind::Label, Some(_), None) = (line.kind, span, node) {
            let name = names.next().unwrap_or_default().into();
            allocations.push((Allocation { name, lines: Vec::new(), parts: Vec::new() }, Vec::new()));
        }
        let is_code = matches!(line.kind, LineKind::Label | LineKind::Instruction) && !line.is_noise;
        if let Some((allocation, nodes)) = allocations.last_mut().filter(|_| is_code) {
            let origin = node.map(|node| record.spans[node]).or(span).and_then(|span| Origin::of(span, sources));
            allocation.lines.push(Line { text: line.text, origin });
            nodes.push(node);
        }
    }
    let finish = |(mut allocation, mut nodes): (Allocation, Vec<Option<usize>>)| {
        // Labels after the last instruction belong to data.
        while allocation.lines.pop_if(|line| line.text.ends_with(':')).is_some() {
            nodes.pop();
        }
        Allocation { parts: parts(&record, &nodes, sources), ..allocation }
    };
    allocations.into_iter().map(finish).collect()
}

/// The ranges that are live at the nodes of a function's lines.
fn parts(record: &codegen::Allocation, nodes: &[Option<usize>], sources: &Sources) -> Vec<Part> {
    // Each slot with its half line. A line without a node, such as a label, neither starts nor ends a part.
    let numbered = nodes.iter().enumerate().filter_map(|(line, node)| Some((line, (*node)?)));
    let halves: Vec<_> =
        numbered.flat_map(|(line, node)| [0, 1].map(|half| (2 * node + half, 2 * line + half))).collect();
    let mut by_slot: Vec<_> = halves.iter().enumerate().map(|(index, half)| (half.0, index)).collect();
    by_slot.sort_unstable();
    let mut ranges: Vec<_> = record.ranges.iter().collect();
    ranges.sort_by_key(|range| range.definition);
    let mut parts: Vec<Part> = Vec::new();
    for range in ranges {
        let mut covered: Vec<(usize, &Home)> = Vec::new();
        for (slots, home) in range.parts.iter().filter(|part| part.1 != Home::Nowhere) {
            let from = by_slot.partition_point(|entry| entry.0 < slots.start);
            covered.extend(by_slot[from..].iter().take_while(|entry| entry.0 < slots.end).map(|entry| (entry.1, home)));
        }
        covered.sort_by_key(|entry| entry.0);
        let value = parts.last().map_or(1, |last| last.value + 1);
        for run in covered.chunk_by(|before, after| before.0 + 1 == after.0 && before.1 == after.1) {
            parts.push(Part {
                value,
                origin: Origin::of(record.spans[range.definition], sources),
                register: if let Home::Register(name) = run[0].1 { Some(name.clone()) } else { None },
                start: halves[run[0].0].1,
                end: halves[run[run.len() - 1].0].1 + 1,
            });
        }
    }
    parts
}
