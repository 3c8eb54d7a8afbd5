//! From sources to running programs, alone and together with gcc.

use crate::support::repository;
use crate::{HELLO, Project};

const TWO_FILES: [(&str, &str); 2] = [
    ("a.c", "#include <stdio.h>\ndouble half(int);\nint main(void) { printf(\"%g\\n\", half(5)); }\n"),
    ("b.c", "double half(int n) { return n / 2.0; }\n"),
];

#[test]
fn programs_are_built_in_one_step_or_several() {
    let project = Project::new(&TWO_FILES);
    for script in [
        "vitric a.c b.c",
        "vitric -fno-pie -no-pie a.c b.c",
        "vitric -static a.c b.c",
        "vitric -fPIC -shared b.c -o libb.so; vitric a.c -L. -lb -Wl,-rpath,.",
        "vitric -c a.c b.c; vitric a.o b.o",
        "vitric -S a.c b.c; vitric a.s b.s",
        "vitric -S -masm=intel a.c b.c; vitric a.s b.s",
        "vitric -S -masm=intel -fverbose-asm a.c b.c; gcc a.s b.s",
        "vitric cc1 b.c; vitric as b.s -o b.o; vitric a.c b.o",
        "vitric -c b.c; ar rc libb.a b.o; vitric a.c -L. -lb",
        "vitric -c a.c; gcc a.o b.c",
        "gcc -c a.c; vitric a.o b.c",
        "vitric -x c - -x none b.c < a.c",
    ] {
        assert_eq!(project.run(&format!("rm -f a.out *.[osa] *.so; {script}; ./a.out")), "2.5\n", "{script}");
    }
}

#[test]
fn no_other_program_is_needed() {
    assert_eq!(Project::new(&[("a.c", HELLO)]).run("env -i \"$(command -v vitric)\" a.c; ./a.out"), "hello\n");
}

#[test]
fn run_passes_on_arguments_input_and_status_and_leaves_no_file() {
    let source =
        "#include <stdio.h>\nint main(int n, char **v) { printf(\"%s %s %c\", v[1], v[2], getchar()); return n; }\n";
    let project = Project::new(&[("a.c", source)]);
    let outcome = project.try_run("echo z | vitric run -O1 a.c -- -o 'two words'");
    assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(3), "-o two words z"));
    assert_eq!(project.run("ls"), "a.c\n");
    project.refuses("vitric run a.c -o a", "writes no file");
}

#[test]
fn assembly_may_use_the_preprocessor_and_be_linked_alone() {
    let source = "#define EXIT 60\n.globl _start\n_start:\n    mov $EXIT, %eax\n    mov $STATUS, %edi\n    syscall\n";
    let outcome = Project::new(&[("a.S", source)]).try_run("vitric -c -DSTATUS=7 a.S; vitric ld a.o -o a; ./a");
    assert_eq!(outcome.status, Some(7), "{}", outcome.stderr);
}

#[test]
fn an_undefined_symbol_names_its_user_and_its_library() {
    let project = Project::new(&[("a.c", "#include <math.h>\nint main(int n, char **v) { return cbrt(n); }\n")]);
    for part in ["cbrt", "main", "-lm"] {
        project.refuses("vitric a.c", part);
    }
}

#[test]
fn the_output_is_the_same_for_any_number_of_threads() {
    let function = |n| format!("int f{n}(int x) {{ while (x > {n}) x = x / 3 + puts(\"{n}\") * {n}.5; return x; }}\n");
    let source: String = (0..3000).map(function).collect();
    let project = Project::new(&[("a.c", &format!("int puts(const char *);\n{source}"))]);
    for flags in ["-c", "-S", "-c -O2"] {
        project.run(&format!("for n in 1 2 5; do vitric {flags} -fthreads=$n a.c -o $n; done; cmp 1 2; cmp 1 5"));
    }
}

#[test]
fn a_parallel_make_gets_its_tokens_back() {
    let [a, b] = TWO_FILES;
    let project = Project::new(&[a, b, ("Makefile", "all: one two\none two:\n\t+vitric a.c b.c -o $@\n")]);
    let outcome = project.try_run("make -s -j3; ./one; ./two");
    assert_eq!((outcome.stdout.as_str(), outcome.stderr.as_str()), ("2.5\n2.5\n", ""));
}

#[test]
fn ccache_and_compiling_elsewhere_give_the_same_program() {
    let project = Project::new(&TWO_FILES);
    project.run("vitric -g -O2 -c a.c b.c; vitric a.o b.o -o direct");
    let cached = "export CCACHE_DIR=$PWD/cache; for i in 1 2; do rm a.o; ccache vitric -g -O2 -MD -c a.c; done";
    assert_eq!(project.run(&format!("{cached}; ccache --print-stats | grep -c 'cache_hit\\s1$'")), "1\n");
    project.run("vitric -E b.c -o sent.i; vitric -g -O2 -c sent.i -o b.o; vitric a.o b.o; cmp a.out direct");
}

#[test]
fn the_time_report_lists_the_stages() {
    let report = Project::new(&[("a.c", HELLO)]).run("vitric -ftime-report a.c 2>&1");
    for stage in ["preprocess", "parse", "encode", "link", "total"] {
        assert!(report.contains(stage), "{report}");
    }
}

#[test]
fn the_examples_run() {
    let run = |arguments: &str| {
        Project::new(&[]).run(&format!("cd '{}'; vitric run -Wall -Werror {arguments}", repository().display()))
    };
    assert_eq!(run("examples/hello.c"), "Hello, world!\n");
    assert_eq!(run("examples/series.c"), "15\n");
    assert_eq!(run("examples/roots.c -lm -- 2 81"), "1.41421\n9\n");
}
