//! A stage's result as text, for people to read.

use std::fmt::Write;

use base::Context;
use base::symbol::Symbols;
use ir::{Function, Module};
use preprocess::{Preprocessor, TokenKind};
use similar::TextDiff;

use crate::{Cores, Options, optimise};

base::named_enum! {
    pub enum View {
        Tokens = "tokens",
        Tree = "tree",
        /// As it goes to the code generator.
        Ir = "ir",
        /// What each pass changed.
        Passes = "passes",
    }
}

/// The tokens of the main file after preprocessing, one to a line.
pub(crate) fn tokens(source: &mut Preprocessor) -> String {
    let (mut text, mut batch) = (String::new(), Vec::new());
    loop {
        source.fill(&mut batch);
        for token in batch.drain(..) {
            let kind = match token.kind {
                TokenKind::Eof => return text,
                TokenKind::Identifier => "identifier",
                TokenKind::SmallInt | TokenKind::Number => "number",
                TokenKind::CharLiteral => "character",
                TokenKind::StringLiteral => "string",
                TokenKind::Pragma => "pragma",
                kind if kind.is_word() => "keyword",
                _ => "punctuator",
            };
            let (sources, names) = (&source.context.sources, &source.context.names);
            let site = sources.call_site(token.span);
            if let Some(place) = sources.locate(site).filter(|_| is_in_main_file(&source.context, site)) {
                let origin = sources.expansion(token.span).map(|from| format!("    (from {})", names.text(from.name)));
                _ = writeln!(
                    text,
                    "{:>4}  {kind:11}{}{}",
                    place.line,
                    source.spelling(token),
                    origin.unwrap_or_default()
                );
            }
        }
    }
}

fn is_in_main_file(context: &Context, span: base::Span) -> bool {
    context.sources.file(span).is_some_and(|(file, _)| file.included_from == base::Span::NONE)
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
    let unit = optimise::simplify(module, recording, cores, &mut base::Timings::default());
    let functions = cores.map(&unit.needed(), |&needed| optimise::finish(&unit, needed));
    let (globals, journal) = unit.into_parts();
    let mut text = if view == View::Ir { print(&functions, &globals.symbols) } else { String::new() };
    for step in journal.steps.iter().filter(|step| is_chosen(&step.function)) {
        let diff = TextDiff::from_lines(&step.before, &step.after);
        _ = writeln!(text, "=== {}: {} (pass {})\n{}", step.function, step.pass, step.number, diff.unified_diff());
    }
    Ok((text, journal))
}
