//! What is fuzzed. Each subject gives bytes to the library, in memory, and must get a result or a refusal.
//!
//! An input's first byte chooses the options, and the rest is the file.

mod findings;
mod linking;
mod mutate;
mod seeds;
mod translating;

use std::{env, fs};

use toolchain::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    C,
    SimpleC,
    /// With `true`, in the target's second syntax.
    Assembly(Target, bool),
    Ir,
    /// Linker scripts and version scripts.
    Script,
    /// A teaching machine's own objects, archives and programs.
    TextFiles(Target),
    /// ELF objects, archives and shared libraries.
    Elf,
}

const SUBJECTS: [(&str, Subject); 15] = [
    ("c", Subject::C),
    ("simple-c", Subject::SimpleC),
    ("x86-64", Subject::Assembly(Target::X86_64, false)),
    ("intel", Subject::Assembly(Target::X86_64, true)),
    ("i386", Subject::Assembly(Target::I386, false)),
    ("arm", Subject::Assembly(Target::Arm, false)),
    ("sparc", Subject::Assembly(Target::Sparc, false)),
    ("ulm", Subject::Assembly(Target::Ulm, false)),
    ("larc", Subject::Assembly(Target::Larc, false)),
    ("larcsim", Subject::Assembly(Target::Larc, true)),
    ("ir", Subject::Ir),
    ("script", Subject::Script),
    ("ulm-files", Subject::TextFiles(Target::Ulm)),
    ("larc-files", Subject::TextFiles(Target::Larc)),
    ("elf", Subject::Elf),
];

impl Subject {
    /// The subject that the environment names, with its seeds written if they are asked for.
    pub fn prepare() -> Subject {
        let name = env::var("SUBJECT").unwrap_or_default();
        let &(_, subject) = SUBJECTS.iter().find(|row| row.0 == name).expect("SUBJECT names what to fuzz");
        if let Ok(folder) = env::var("SEEDS") {
            let write = |(number, seed)| fs::write(format!("{folder}/{number}"), seed);
            subject.seeds().into_iter().enumerate().try_for_each(write).expect("SEEDS names a folder");
        }
        findings::catch_panics();
        subject
    }

    fn run(self, input: &[u8]) {
        let Some((&choices, file)) = input.split_first() else { return };
        let choices = Choices(choices);
        match self {
            Subject::C => translating::c(choices, file),
            Subject::SimpleC => translating::simple_c(choices, file),
            Subject::Assembly(target, is_second_syntax) => translating::assembly(target, is_second_syntax, file),
            Subject::Ir => translating::ir(file),
            Subject::Script => linking::script(choices, file),
            Subject::TextFiles(target) => linking::text_file(target, choices, file),
            Subject::Elf => linking::elf(choices, file),
        }
    }
}

/// What is left of an input's first byte.
#[derive(Clone, Copy)]
struct Choices(u8);

impl Choices {
    fn pick<T: Copy>(&mut self, alternatives: &[T]) -> T {
        let count = alternatives.len() as u8;
        let chosen = alternatives[usize::from(self.0 % count)];
        self.0 /= count;
        chosen
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_subject_takes_its_seeds_and_their_mutants() {
        for (name, subject) in super::SUBJECTS {
            let seeds = subject.seeds();
            assert!(seeds.len() > 10, "{name} has only {} seeds", seeds.len());
            for (number, seed) in (0..).zip(seeds.iter().step_by(seeds.len() / 10)) {
                subject.run(seed);
                let mut buffer = [&seed[..], &[0; 100]].concat();
                let size = subject.mutate(&mut buffer, seed.len(), seed.len() + 100, number).unwrap_or(seed.len() / 2);
                subject.run(&buffer[..size]);
            }
        }
    }
}
