//! The first corpus: the project's tests and examples, and what vitric makes of them.

use std::fs;

use regex_lite::Regex;
use toolchain::archive::{self, Member};
use toolchain::{Kind, Output, Product, Target, text_files};

use crate::Subject;
use crate::linking::link;
use crate::translating::{options_for, translate};

/// The fuzzer gets further with many short inputs than with a few long ones.
const PART_LINES: usize = 24;

fn files(pattern: &str) -> Vec<Vec<u8>> {
    let root = glob::Pattern::escape(env!("CARGO_MANIFEST_DIR"));
    let paths = ["tests", "examples", "crates"].into_iter().flat_map(|folder| {
        glob::glob(&format!("{root}/../{folder}/**/{pattern}")).expect("the pattern is well formed").flatten()
    });
    paths.filter_map(|path| fs::read(path).ok()).collect()
}

/// The strings in the tests that are written in Rust, among which are small files of every kind.
fn strings() -> Vec<Vec<u8>> {
    let literal = Regex::new(r#"(?s)"((?:\\.|[^"\\])*)""#).expect("the pattern is well formed");
    let mut strings = Vec::new();
    for file in files("tests/**/*.rs") {
        let text = String::from_utf8_lossy(&file).replace("'\"'", "");
        for found in literal.captures_iter(&text).filter(|found| found[1].contains([';', '(', '\\'])) {
            let escapes = [("\\\n", ""), ("\\n", "\n"), ("\\t", "\t"), ("\\\"", "\""), ("\\\\", "\\")];
            strings.push(escapes.iter().fold(found[1].to_owned(), |text, (old, new)| text.replace(old, new)).into());
        }
    }
    strings
}

/// Each file, and its parts, which end at empty lines where they can.
fn with_parts(files: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    let mut parts = Vec::new();
    for file in &files {
        let text = String::from_utf8_lossy(file);
        for paragraph in text.split("\n\n") {
            let lines: Vec<_> = paragraph.split_inclusive('\n').collect();
            parts.extend(lines.chunks(PART_LINES).map(|lines| lines.concat().into_bytes()));
        }
    }
    [files, parts].concat()
}

pub fn bytes_of(output: &Output) -> Vec<u8> {
    let mut bytes = Vec::new();
    output.write_to(&mut bytes).map_or(Vec::new(), |()| bytes)
}

/// What the short sources become on a target.
fn translated(target: Target, is_second_syntax: bool, product: Product) -> Vec<Vec<u8>> {
    let mut options = options_for(target, is_second_syntax);
    let sources = [(Kind::C, "*.c"), (Kind::Assembly, "*.s")];
    let sources = sources.into_iter().flat_map(|(kind, pattern)| files(pattern).into_iter().map(move |it| (kind, it)));
    let outputs = sources.filter(|source| source.1.len() < 2000).enumerate().filter_map(|(number, (kind, source))| {
        options.language.debug = if number % 4 == 0 { base::DebugLevel::Full } else { base::DebugLevel::None };
        translate(&source, kind, product, &options)
    });
    outputs.map(|output| bytes_of(&output)).collect()
}

/// Objects, and archives and linked files that are made of them.
fn linked(target: Target, arguments: &str) -> Vec<Vec<u8>> {
    let objects = translated(target, false, Product::Object);
    let archives = objects.chunks(2).filter_map(|pair| {
        let member = |(name, bytes): (&str, &Vec<u8>)| Member { name: name.into(), bytes: bytes.clone().into() };
        let mut members = ["a.o", "a_member_with_a_long_name.o"].into_iter().zip(pair).map(member).collect();
        text_files::index_archive(&mut members).ok()?;
        archive::write(&members).ok()
    });
    let images = objects.iter().filter_map(|object| link(target, arguments, &[("input", object)]));
    archives.chain(images).chain(objects.clone()).collect()
}

impl Subject {
    /// Inputs, each with the byte that chooses its options.
    pub(crate) fn seeds(self) -> Vec<Vec<u8>> {
        let texts = match self {
            Subject::C => with_parts(files("*.[ch]")),
            Subject::SimpleC => files("larc/*.c"),
            Subject::Assembly(target, is_second_syntax) => {
                with_parts([files("*.s"), translated(target, is_second_syntax, Product::Assembly)].concat())
            }
            Subject::Ir => with_parts(files("*.ir")),
            Subject::Script => Vec::new(),
            Subject::TextFiles(target) => linked(target, "--oformat=text input"),
            Subject::Elf => return elf_seeds(),
        };
        let all = texts.into_iter().chain(strings()).zip((0..=u8::MAX).cycle());
        all.map(|(text, choices)| [vec![choices], text].concat()).collect()
    }
}

fn elf_seeds() -> Vec<Vec<u8>> {
    let (count, mut seeds) = (Target::ALL.len(), Vec::new());
    for (index, &target) in Target::ALL.iter().enumerate().filter(|(_, target)| !target.is_bare()) {
        let choices = (index as u8..=u8::MAX).step_by(count).cycle();
        let files = linked(target, "-shared -z norelro --strip-all input");
        seeds.extend(files.into_iter().zip(choices).map(|(file, choices)| [vec![choices], file].concat()));
    }
    seeds
}
