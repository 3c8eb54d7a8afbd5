//! A stage's result as text, for people to read.

use std::fmt::Write;

use base::symbol::Symbols;
use ir::{Function, Module};
use preprocess::Preprocessor;
use similar::TextDiff;

use crate::{Cores, Options, inspect, optimise};

base::named_enum! {
    pub enum View {
        Tokens = "tokens",
        Tree = "tree",
        /// Of each structure, union and class.
        Layout = "layout",
        /// As it goes to the code generator.
        Ir = "ir",
        /// What each pass changed.
        Passes = "passes",
    }
}

/// The tokens of the main file after preprocessing, one to a line.
pub(crate) fn tokens(source: &mut Preprocessor) -> String {
    let mut text = String::new();
    for token in inspect::tokens(source).into_iter().filter(|token| token.is_in_main_file) {
        let origin = token.expansion.map(|from| format!("    (from {})", from.name)).unwrap_or_default();
        _ = writeln!(text, "{:>4}  {:11}{}{origin}", token.origin.line, token.kind, token.text);
    }
    text
}

pub(crate) fn layouts(source: &mut Preprocessor) -> String {
    inspect::layouts(source).iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

/// The IR, or the passes' changes to it. The error says why there is nothing to show.
pub(crate) fn ir(
    module: Module,
    view: View,
    options: &Options,
    cores: &Cores,
) -> Result<(String, opt::Journal), String> {
    let is_chosen = |name: &str| options.shown_function.as_deref().is_none_or(|chosen| chosen == name);
    let symbols = &module.globals.symbols;
    if let (Some(name), false) =
        (&options.shown_function, module.functions.iter().any(|it| is_chosen(symbols.name(it.symbol))))
    {
        return Err(format!("there is no function '{name}' to show"));
    }
    let print = |functions: &[Function], symbols: &Symbols| {
        let chosen = functions.iter().filter(|function| is_chosen(symbols.name(function.symbol)));
        chosen.map(|function| ir::print(function, symbols).to_string()).collect::<Vec<_>>().join("\n")
    };
    if options.language.optimization == 0 {
        let text = (view == View::Ir).then(|| (print(&module.functions, symbols), opt::Journal::default()));
        return text.ok_or_else(|| "no pass runs at -O0; add -O1 or -O2".into());
    }
    let recording = opt::Options { record: view == View::Passes, ..options.for_optimiser() };
    let (Module { functions, globals }, journal) = optimise::whole(module, recording, cores);
    let mut text = if view == View::Ir { print(&functions, &globals.symbols) } else { String::new() };
    for step in journal.steps.iter().filter(|step| is_chosen(&step.function) && step.before != step.after) {
        let diff = TextDiff::from_lines(&step.before, &step.after);
        _ = writeln!(text, "=== {}: {} (pass {})\n{}", step.function, step.pass, step.number, diff.unified_diff());
    }
    Ok((text, journal))
}
