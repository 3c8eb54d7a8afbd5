//! C to an object or to assembly text.

use asm::{Isa, SourceLine};
use base::diagnostic::Class;
use base::symbol::Globals;
use base::{Context, Diagnostic, Span};
use opt::Journal;
use preprocess::Preprocessor;

use crate::assemble::Host;
use crate::generate::{self, Finished, Generated, Settings};
use crate::{Cores, Options, Output, Product, Stage, View, activity, inspect, optimise, runtime, show};
use targets::{ForMachine, Machine};

/// In `-fverbose-asm`. A generated line may hold a whole program, and is quoted for each of its functions.
const LONGEST_QUOTED_LINE: usize = 1000;

pub struct Compile<'c, 'a> {
    pub source: &'c mut Preprocessor<'a>,
    pub path: &'a str,
    pub product: Product,
    pub options: &'c Options,
    pub cores: &'c Cores,
}

impl ForMachine for Compile<'_, '_> {
    type Output = Option<Output>;

    fn run<M: Machine>(self, machine: M::Isa) -> Option<Output> {
        let Compile { source, path, product, options, cores } = self;
        if product == Product::Nothing {
            read::<M>(source, &mut |function, _| function);
            return Some(Output::Text(Vec::new()));
        }
        if let Product::Shown(view) = product {
            return shown::<M>(source, view, options, cores).map(|text| Output::Text(text.into_bytes()));
        }
        let is_inspected = product == Product::Inspected(inspect::Stage::Assembly);
        if let (Product::Inspected(stage), false) = (product, is_inspected) {
            return inspect::before_assembly::<M>(machine, source, stage, options, cores).map(Output::from);
        }
        let is_for_printing = is_inspected || product == Product::Assembly;
        let settings = Settings::<M> { machine, options: options.for_codegen(), is_for_printing, timed: options.timed };
        let Finished { outcome: (globals, journal), code, timings } = match options.language.optimization {
            0 => generate::run(settings, cores, |sink| {
                (read::<M>(source, &mut |function, symbols| sink.send(function, symbols)), Journal::default())
            }),
            _ => {
                let mut module = read_whole::<M>(source)?;
                options.only_functions.iter().for_each(|names| runtime::keep_only(names, &mut module));
                optimise::compile(module, options, settings, cores)
            }
        };
        let (files, context) = (source.files(), &mut source.context);
        report_remarks(context, journal, options);
        context.timings.add(&timings);
        if context.diagnostics.has_errors() {
            return None;
        }
        activity::set("assembling", path);
        context.timings.switch(Some(Stage::Assemble));
        if is_for_printing {
            let printed = print::<M>(machine, &globals, code, path, options, context);
            return Some(match is_inspected {
                true => inspect::assembly(&printed, machine.facts(), &context.sources).into(),
                false => Output::Text(printed.text.into_bytes()),
            });
        }
        let batches = code.into_iter().map(|generated| generated.encoded).collect();
        asm::build(
            machine,
            &globals,
            batches,
            &options.for_assembler(path),
            &mut Host { context, files, options, path },
        )
        .map(Output::Object)
    }
}

/// Runs the front end, which gives each function to `sink` as soon as it is lowered.
fn read<M: Machine>(source: &mut Preprocessor, sink: lower::Sink) -> Globals {
    source.context.timings.switch(Some(Stage::Parse));
    if source.context.language.simple.is_some() {
        return read_simple(&mut source.context, sink);
    }
    let globals = lower::translate(source, M::ABI, sink);
    source.context.timings.switch(None);
    globals
}

/// Reads the file that was last added to the sources.
fn read_simple(context: &mut Context, sink: lower::Sink) -> Globals {
    let (text, start) = context.sources.files().last().map(|main| (main.text, main.start)).unwrap_or_default();
    let Some((function, globals)) = simple::translate(text, start, context) else { return Globals::default() };
    sink(function, &globals.symbols);
    globals
}

/// Keeps the whole unit's IR, so that one function can be improved with knowledge of the others.
pub(crate) fn read_whole<M: Machine>(source: &mut Preprocessor) -> Option<ir::Module> {
    let mut functions = Vec::new();
    let globals = read::<M>(source, &mut |function, _| {
        // A copy takes just the room that it needs, and the buffers can be used again.
        functions.push(function.clone());
        function
    });
    (!source.context.diagnostics.has_errors()).then_some(ir::Module { functions, globals })
}

fn report_remarks(context: &mut Context, journal: Journal, options: &Options) {
    let wanted = &options.optimiser;
    let mut remarks = journal.remarks;
    remarks.retain(|remark| if remark.is_missed { wanted.tells_missed } else { wanted.tells_done });
    remarks.sort_by_key(|remark| context.sources.call_site(remark.span));
    remarks.dedup_by(|next, remark| (next.span, &next.text) == (remark.span, &remark.text));
    for remark in remarks {
        context.report(Diagnostic::new(Class::Note, context.sources.call_site(remark.span), remark.text));
    }
}

fn shown<M: Machine>(source: &mut Preprocessor, view: View, options: &Options, cores: &Cores) -> Option<String> {
    let shown = match view {
        View::Tokens => return Some(show::tokens(source)),
        View::Tree => return Some(front::show::tree(source)),
        View::Layout => return Some(show::layouts(source)),
        View::Ir | View::Passes => show::ir(read_whole::<M>(source)?, view, options, cores),
    };
    let (text, journal) = shown.map_err(|reason| source.context.report(Diagnostic::error(Span::NONE, reason))).ok()?;
    report_remarks(&mut source.context, journal, options);
    Some(text)
}

fn print<M: Machine>(
    machine: M::Isa,
    globals: &Globals,
    code: Vec<Generated<M::Inst>>,
    path: &str,
    options: &Options,
    context: &Context,
) -> asm::Printed {
    let listings: Vec<_> = code.into_iter().flat_map(|generated| generated.listings).collect();
    let line_of = |span: Span| {
        let location = context.sources.locate(span)?;
        let (text, _) = context.sources.line_text(span);
        Some(SourceLine {
            path: location.path,
            number: location.line,
            text: &text[..text.len().min(LONGEST_QUOTED_LINE)],
        })
    };
    let line_of = options.code.verbose_assembly.then_some(&line_of as _);
    asm::print(
        machine,
        globals,
        &listings,
        &options.for_assembler(path),
        line_of,
        options.for_debug_data(context, path),
    )
}
