//! A scratch folder in which both our tools and GNU's can be run.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use asm::Isa;
use base::{Diagnostic, Span};
use link::{Argument, Linked, Object};

pub struct Project {
    folder: tempfile::TempDir,
}

impl link::Host for Project {
    fn read(&self, path: &str) -> io::Result<&[u8]> {
        Ok(std::fs::read(self.path(path))?.leak())
    }

    fn supply(&self, _: &[&str]) -> Vec<(String, Object<'static>)> {
        Vec::new()
    }
}

pub(crate) struct Collector<'p>(pub &'p Project, pub Vec<Diagnostic>);

impl asm::Host for Collector<'_> {
    fn report(&mut self, diagnostic: Diagnostic) {
        self.1.push(diagnostic);
    }

    fn read(&mut self, path: &str) -> io::Result<Vec<u8>> {
        std::fs::read(self.0.path(path))
    }
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Project {
        let project = Project { folder: tempfile::tempdir().unwrap() };
        files.iter().for_each(|(name, text)| std::fs::write(project.path(name), text).unwrap());
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs a shell command, and returns its output if it succeeds.
    pub fn attempt(&self, command: &str) -> Result<String, String> {
        let output = Command::new("sh").args(["-c", command]).current_dir(&self.folder).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        if output.status.success() {
            Ok(stdout)
        } else {
            Err(format!("{command}: {}\n{stdout}{stderr}", output.status))
        }
    }

    pub fn run(&self, command: &str) -> String {
        self.attempt(command).unwrap_or_else(|failure| panic!("{failure}"))
    }

    /// Assembles a file with our assembler, and returns what that had to say.
    pub fn assemble(&self, isa: impl Isa, source: &str, output: &str) -> Vec<Diagnostic> {
        let (text, mut host) = (std::fs::read(self.path(source)).unwrap(), Collector(self, Vec::new()));
        if let Some(object) = asm::assemble(isa, &text, Span(1), &mut host) {
            object.write(std::fs::File::create(self.path(output)).unwrap()).unwrap();
        }
        host.1
    }

    /// Whether our assembler makes an object of the text.
    pub fn accepts(&self, isa: impl Isa, text: &str) -> bool {
        asm::assemble(isa, text.as_bytes(), Span(1), &mut Collector(self, Vec::new())).is_some()
    }

    /// Runs our linker on GNU ld's arguments, and writes its output.
    pub fn link(&self, isa: impl Isa, arguments: &str) -> Linked {
        let words = arguments.split_whitespace().map(|word| Argument::Word(word.into()));
        let command = link::Command::parse(words.collect()).unwrap();
        let output = self.path(command.options.output_path.as_ref().unwrap());
        let linked = link::link(isa.facts().machine, command, self);
        if let Some(image) = &linked.image {
            // A child of another test may have inherited a file that was open for writing, which could then not be run.
            std::fs::write(self.path("image"), image).unwrap();
            self.run(&format!("cp image {}", output.display()));
            std::fs::set_permissions(output, PermissionsExt::from_mode(0o755)).unwrap();
        }
        linked
    }
}
