//! C to an object or to assembly text.

use asm::SourceLine;
use base::symbol::Globals;
use base::{Context, Span};
use ir::Function;
use preprocess::Preprocessor;

use crate::assemble::Host;
use crate::generate::{self, Finished, Generated, Settings, Sink};
use crate::target::{ForMachine, Machine};
use crate::{Cores, Options, Output, Product, Stage, activity};

pub struct Compile<'c, 'a> {
    pub source: &'c mut Preprocessor<'a>,
    pub path: &'a str,
    pub product: Product,
    pub options: &'c Options,
    pub cores: &'c Cores,
}

impl ForMachine for Compile<'_, '_> {
    type Output = Option<Output>;

    fn run<M: Machine>(self, machine: M) -> Option<Output> {
        let Compile { source, path, product, options, cores } = self;
        if product == Product::Nothing {
            read::<M>(source, &mut |function, _| function);
            return Some(Output::Text(Vec::new()));
        }
        let is_for_printing = product == Product::Assembly;
        let settings = Settings { machine, options: options.for_codegen(), is_for_printing, timed: options.timed };
        let Finished { outcome: globals, code, timings } =
            generate::run(settings, cores, |sink| match options.language.optimization {
                0 => read::<M>(source, &mut |function, symbols| sink.send(function, symbols)),
                _ => optimise::<M>(source, sink),
            });
        let context = &mut source.context;
        context.timings.add(&timings);
        if context.diagnostics.has_errors() {
            return None;
        }
        activity::set("assembling", path);
        context.timings.switch(Some(Stage::Assemble));
        if is_for_printing {
            return Some(print(machine, &globals, code, path, options, context));
        }
        let batches = code.into_iter().map(|generated| generated.encoded).collect();
        asm::build(machine, &globals, batches, &options.for_assembler(path), &mut Host { context, options })
            .map(Output::Object)
    }
}

/// Runs the front end, which gives each function to `sink` as soon as it is lowered.
fn read<M: Machine>(source: &mut Preprocessor, sink: lower::Sink) -> Globals {
    source.context.timings.switch(Some(Stage::Parse));
    let globals = lower::translate(source, M::ABI, &mut |function, symbols| {
        let symbol = function.symbol;
        let spare = sink(function, symbols);
        activity::set("compiling what follows", symbols.name(symbol));
        spare
    });
    source.context.timings.switch(None);
    globals
}

/// Keeps the whole unit's IR, so that one function can be improved with knowledge of the others.
fn optimise<M: Machine>(source: &mut Preprocessor, sink: &mut dyn Sink) -> Globals {
    let mut functions = Vec::new();
    let globals = read::<M>(source, &mut |function, _| {
        functions.push(function);
        Function::default()
    });
    let module = ir::Module { functions, globals };
    if !source.context.diagnostics.has_errors() {
        for function in module.functions.into_iter().filter(|function| !function.attributes.only_for_inlining) {
            sink.send(function, &module.globals.symbols);
        }
    }
    module.globals
}

fn print<M: Machine>(
    machine: M,
    globals: &Globals,
    code: Vec<Generated<M::Inst>>,
    path: &str,
    options: &Options,
    context: &Context,
) -> Output {
    let listings: Vec<_> = code.into_iter().flat_map(|generated| generated.listings).collect();
    let line_of = |span: Span| {
        let location = context.sources.locate(span)?;
        Some(SourceLine { path: location.path, number: location.line, text: context.sources.line_text(span).0 })
    };
    let line_of = options.code.verbose_assembly.then_some(&line_of as _);
    Output::Text(asm::print(machine, globals, &listings, &options.for_assembler(path), line_of).into_bytes())
}
