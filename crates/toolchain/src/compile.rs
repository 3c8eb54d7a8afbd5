//! C to an object or to assembly text.

use asm::SourceLine;
use base::symbol::Globals;
use base::{Context, Span};
use preprocess::Preprocessor;

use crate::assemble::Host;
use crate::generate::{self, Generated, Settings, Sink};
use crate::target::{ForMachine, Machine};
use crate::{Cores, Options, Output, Product, Stage, Timings, activity};

pub struct Compile<'c, 'a> {
    pub preprocessor: Preprocessor<'a>,
    pub path: &'a str,
    pub product: Product,
    pub options: &'c Options,
    pub cores: &'c Cores,
    pub timings: &'c mut Timings,
}

impl<'a> ForMachine for Compile<'_, 'a> {
    type Output = (Preprocessor<'a>, Option<Output>);

    fn run<M: Machine>(self, machine: M) -> Self::Output {
        let Compile { preprocessor, path, product, options, cores, timings } = self;
        let is_for_printing = product == Product::Assembly;
        let settings = Settings { machine, options: options.for_codegen(), is_for_printing, timed: options.timed };
        let ((mut preprocessor, globals), code) =
            generate::run(settings, cores, timings, |sink, timings| read_unit(preprocessor, sink, timings));
        activity::set("assembling", path);
        let context = &mut preprocessor.context;
        let output = timings.time(Stage::Assemble, || match product {
            _ if context.diagnostics.has_errors() => None,
            Product::Nothing => Some(Output::Text(Vec::new())),
            Product::Assembly => Some(print(machine, &globals, code, path, options, context)),
            _ => {
                let batches = code.into_iter().map(|generated| generated.encoded).collect();
                let host = &mut Host { context, options };
                asm::build(machine, &globals, batches, &options.for_assembler(path), host).map(Output::Object)
            }
        });
        (preprocessor, output)
    }
}

fn read_unit<'a>(
    preprocessor: Preprocessor<'a>,
    sink: &mut dyn Sink,
    timings: &mut Timings,
) -> (Preprocessor<'a>, Globals) {
    (preprocessor, Globals::default())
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
