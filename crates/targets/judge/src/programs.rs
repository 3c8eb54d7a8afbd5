//! For a target that runs under an emulator: whole programs, made partly by our tools and partly by GNU's.

use asm::Isa;

use crate::{Judge, Project};

const PROGRAM: &str = include_str!("program.c");

pub struct CrossCompiler {
    /// gcc, with the options for code that we take.
    pub gcc: &'static str,
    /// Runs programs that are linked with gcc's libraries.
    pub emulator: &'static str,
}

impl<T: Isa> Judge<T> {
    /// gcc's assembly must give GNU's object, which must work with gcc's linker and C library.
    pub fn takes_what_gcc_prints(&self, CrossCompiler { gcc, emulator }: &CrossCompiler) {
        let project = Project::new(&[("in.c", PROGRAM)]);
        let expected = project.run("gcc in.c -lm -o native && ./native");
        for flags in ["-O0", "-O2 -g", "-Os"] {
            project.run(&format!("{gcc} -S {flags} in.c"));
            self.agrees(&project, "in.s");
            let output = project.run(&format!("{gcc} -static -Wl,--fatal-warnings ours.o -lm && {emulator} a.out"));
            assert_eq!(output, expected);
        }
    }

    /// Links `start`, which sets the thread pointer, calls `main` and exits, with code of gcc's. Returns the project,
    /// where that code is `main.o`.
    pub fn links_statically(&self, CrossCompiler { gcc, emulator }: &CrossCompiler, start: &str) -> Project {
        let main = "__thread int first, second; extern __thread int far; extern int twice(int), (*pointer)(int);
            int main(void) { first = 3; second = 4; far = 5; return pointer(first * second) + twice(far) + first; }";
        let other = "__thread int padding[700], far; int twice(int n) { return 2 * n; } int (*pointer)(int) = twice;";
        let project = Project::new(&[("start.s", start), ("main.c", main), ("other.c", other)]);
        project.run(&format!("{gcc} -O1 -c main.c other.c"));
        assert!(project.assemble(self.isa, "start.s", "start.o").is_empty());
        let said = project.link(self.isa, "-o program start.o other.o main.o").diagnostics;
        assert!(said.is_empty(), "{said:?}");
        assert_eq!(project.run(&format!("{emulator} program; echo $?")), "37\n");
        assert_eq!(project.run("readelf -a program 2>&1 >/dev/null"), "");
        project
    }
}
