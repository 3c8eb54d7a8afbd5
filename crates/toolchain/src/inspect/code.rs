//! The IR, as blocks and as the changes that the passes make.

use base::{Sources, Symbols};
use ir::Module;
use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use super::{Inspection, Line, Origin};
use crate::{Cores, Options, optimise};

#[derive(Debug, Serialize)]
pub struct Function {
    pub name: String,
    /// Its signature and frame slots.
    pub heading: Vec<Line>,
    pub blocks: Vec<Block>,
}

#[derive(Debug, Serialize)]
pub struct Block {
    pub name: String,
    pub lines: Vec<Line>,
    /// After a branch, the one for "true" comes first.
    pub successors: Vec<String>,
}

/// What one pass did to one function.
#[derive(Debug, Serialize)]
pub struct Pass {
    pub name: &'static str,
    pub function: String,
    /// The whole function, with the old lines and the new.
    pub changes: Vec<Change>,
    pub done: Vec<Line>,
    pub missed: Vec<Line>,
}

#[derive(Debug, Serialize)]
pub struct Change {
    /// `+`, `-` or a space.
    pub mark: char,
    pub text: String,
}

fn function(function: &ir::Function, symbols: &Symbols, sources: &Sources) -> Function {
    let text = ir::print(function, symbols).to_string();
    let mut lines = text.lines().peekable();
    let line = |text: &str, span| Line { text: text.into(), origin: Origin::of(span, sources) };
    let mut heading = Vec::from_iter(lines.next().map(|text| line(text, function.span)));
    while let Some(slot) = lines.next_if(|text| text.starts_with(' ')) {
        heading.push(line(slot, base::Span::NONE));
    }
    let block = |&block: &ir::Block| Block {
        name: block.to_string(),
        lines: function
            .insts(block)
            .zip(lines.by_ref().skip(1))
            .map(|(value, text)| line(text.trim(), function.source_span(value)))
            .collect(),
        successors: function.successors(block).map(|successor| successor.to_string()).collect(),
    };
    Function {
        name: symbols.name(function.symbol).into(),
        heading,
        blocks: function.layout.iter().map(block).collect(),
    }
}

pub(super) fn ir(module: Module, sources: &Sources, options: &Options, cores: &Cores) -> Inspection {
    let functions = |module: &Module| {
        let written = module.functions.iter().filter(|it| !sources.is_system(it.span));
        written.map(|it| function(it, &module.globals.symbols, sources)).collect()
    };
    let lowered = functions(&module);
    let optimised =
        (options.language.optimization > 0).then(|| optimise::whole(module, options.for_optimiser(), cores));
    Inspection::Ir { lowered, optimised: optimised.map(|(module, _)| functions(&module)) }
}

pub(super) fn passes(module: Module, sources: &Sources, options: &Options, cores: &Cores) -> Vec<Pass> {
    if options.language.optimization == 0 {
        return Vec::new();
    }
    let recording = opt::Options { record: true, remarks: true, ..options.for_optimiser() };
    let pass = |step: opt::Step| {
        let remarks = |is_missed| {
            let chosen = step.remarks.iter().filter(|remark| remark.is_missed == is_missed);
            chosen.map(|remark| Line { text: remark.text.clone(), origin: Origin::of(remark.span, sources) }).collect()
        };
        let change = |change: similar::Change<&str>| Change {
            mark: match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            },
            text: change.value().trim_end().into(),
        };
        let changes = TextDiff::from_lines(&step.before, &step.after).iter_all_changes().map(change).collect();
        Pass { name: step.pass, changes, done: remarks(false), missed: remarks(true), function: step.function }
    };
    optimise::whole(module, recording, cores).1.steps.into_iter().map(pass).collect()
}
