//! The subjects that are source text.

use std::io;

use base::warning::Setting;
use base::{DebugLevel, Spacing, Standard};
use toolchain::inspect::Project;
use toolchain::{Cores, Kind, Libc, Options, Output, Product, Source, Target, View};

use crate::Choices;

const C_TARGETS: [Target; 5] = [Target::X86_64, Target::I386, Target::Arm, Target::Sparc, Target::Ulm];

pub fn options_for(target: Target, is_second_syntax: bool) -> Options {
    let mut options = Options { target, libc: Libc::Builtin, ..Options::default() };
    options.code.intel_syntax = is_second_syntax;
    options
}

/// `None` if the file has a fault.
pub fn translate(file: &[u8], kind: Kind, product: Product, options: &Options) -> Option<Output> {
    let source = Source { path: "input".into(), kind };
    let project = Project::new([(source.path.clone(), file)]);
    project.translate(&source, product, options, &Cores::new(Some(1))).output
}

fn translate_and_write(file: &[u8], kind: Kind, product: Product, options: &Options) {
    // Megabytes of zeros would take the time of thousands of inputs.
    let is_short = |object: &link::Object| object.sections.iter().all(|section| section.size() < 1 << 16);
    if let Some(Output::Object(object)) = translate(file, kind, product, options)
        && is_short(&object)
    {
        _ = object.write(io::sink());
    }
}

pub fn c(mut choices: Choices, file: &[u8]) {
    let mut options = options_for(choices.pick(&C_TARGETS), false);
    let language = &mut options.language;
    (language.standard, language.gnu, language.classes) = choices.pick(&[
        (Standard::C17, true, false),
        (Standard::C23, true, false),
        (Standard::C17, true, true),
        (Standard::C89, false, false),
    ]);
    let product;
    (product, language.debug) = choices.pick(&[
        (Product::Object, DebugLevel::None),
        (Product::Object, DebugLevel::Full),
        (Product::Assembly, DebugLevel::None),
        (Product::Preprocessed { line_markers: true }, DebugLevel::None),
        (Product::Shown(View::Tree), DebugLevel::None),
        (Product::Shown(View::Layout), DebugLevel::None),
    ]);
    for group in choices.pick::<&[&str]>(&[&[], &["all", "extra", "pedantic", "shadow", "conversion"]]) {
        options.warnings.set(group, Setting::On);
    }
    translate_and_write(file, Kind::C, product, &options);
}

pub fn simple_c(mut choices: Choices, file: &[u8]) {
    let mut options = options_for(Target::Larc, false);
    options.language.simple = Some(choices.pick(&[Spacing::Optional, Spacing::Required]));
    options.code.verbose_assembly = true;
    translate_and_write(file, Kind::C, choices.pick(&[Product::Object, Product::Assembly]), &options);
}

pub fn assembly(target: Target, is_second_syntax: bool, file: &[u8]) {
    translate_and_write(file, Kind::Assembly, Product::Object, &options_for(target, is_second_syntax));
}

pub fn ir(file: &[u8]) {
    let Ok(module) = ir::parse(&String::from_utf8_lossy(file)) else { return };
    for function in module.functions.iter().filter(|function| ir::verify(function).is_ok()) {
        ir::print(function, &module.globals.symbols).to_string();
    }
}
