//! The subjects that the linker reads.

use std::io;
use std::sync::LazyLock;

use link::model::{Binding, Place, Section, Symbol};
use link::{Argument, Command, Contents, Object};
use toolchain::{Kind, Product, Target, archive, text_files};

use crate::translating::{options_for, translate};
use crate::{Choices, seeds};

struct Host<'a> {
    target: Target,
    files: &'a [(&'a str, &'a [u8])],
}

impl link::Host for Host<'_> {
    fn read(&self, path: &str) -> io::Result<&[u8]> {
        self.files.iter().find(|file| file.0 == path).map(|file| file.1).ok_or(io::ErrorKind::NotFound.into())
    }

    /// Defines every name, so that the link goes on to its later steps.
    fn supply(&self, names: &[&str]) -> Vec<(String, Object<'static>)> {
        let mut object = Object::new(self.target.machine());
        let text = object.add_section(Section { contents: Contents::new(&[0; 8]), ..Section::named(b".text") });
        for name in names {
            let name = object.add_name(name.as_bytes());
            object.add_symbol(Symbol {
                name,
                binding: Binding::Weak,
                place: Place::Section(text),
                ..Symbol::default()
            });
        }
        vec![("supplied".into(), object)]
    }
}

/// `None` if the link fails.
pub fn link(target: Target, arguments: &str, files: &[(&str, &[u8])]) -> Option<Vec<u8>> {
    let arguments = arguments.split_whitespace().map(|word| Argument::Word(word.into())).collect();
    let command = Command::parse(arguments).expect("the options are known");
    let linked = link::link(target.machine(), command, &Host { target, files });
    linked.map.map(|map| map.to_string());
    linked.image
}

pub fn script(mut choices: Choices, file: &[u8]) {
    static OBJECT: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let source = b"int one(void) { return 1; } int two = 2; __asm__(\".symver one, old@V1\");";
        let output = translate(source, Kind::C, Product::Object, &options_for(Target::X86_64, false));
        seeds::bytes_of(&output.expect("the source is right"))
    });
    let arguments = choices.pick(&["a.o input", "-shared a.o --version-script input", "-pie a.o --dynamic-list input"]);
    link(Target::X86_64, arguments, &[("input", file), ("a.o", &OBJECT)]);
}

pub fn text_file(target: Target, mut choices: Choices, file: &[u8]) {
    let arguments = choices.pick(&["--oformat=text -u main input", "--whole-archive input input", "-r input"]);
    link(target, arguments, &[("input", file)]);
    text_files::needs_link(file, text_files::target_of(file).unwrap_or(target));
    _ = text_files::image("input", file, target);
    rewrite_archive(file);
    dump(file);
}

pub fn elf(mut choices: Choices, file: &[u8]) {
    let target = choices.pick(&Target::ALL);
    let options = choices.pick(&[
        "-static",
        "-pie --build-id --eh-frame-hdr",
        "-shared --whole-archive",
        "-r --whole-archive",
        "--gc-sections -Map map",
        "--allow-multiple-definition --strip-debug input",
    ]);
    link(target, &format!("{options} -u main input"), &[("input", file)]);
    rewrite_archive(file);
    if choices.pick(&[false, false, true]) {
        dump(file);
    }
}

fn rewrite_archive(file: &[u8]) {
    if let Ok(mut members) = archive::read(file) {
        _ = text_files::index_archive(&mut members);
        _ = archive::write(&members);
    }
}

fn dump(file: &[u8]) {
    let parts = dump::Parts { sections: true, symbols: true, relocations: true, code: true };
    _ = dump::show("input", file, parts, &toolchain::disassemblers(), &mut io::sink());
}
