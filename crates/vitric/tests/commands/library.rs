//! The built-in C library and the other targets, as the command line offers them.

use crate::support::targets;
use crate::{HELLO, Project};

/// The options that choose a target with the built-in library, and the command that runs `a.out`.
fn configurations() -> impl Iterator<Item = (String, String)> {
    targets().map(|it| (format!("--libc=builtin --target={}", it.name), format!("{} ./a.out", it.runner)))
}

#[test]
fn each_stage_runs_alone_and_feeds_the_next() {
    let project = Project::new(&[("f0.c", HELLO)]);
    for target in targets() {
        let (option, runner) = (format!("--target={}", target.name), target.runner);
        let script = format!(
            "vitric {option} -E f0.c -o f1.c; vitric cc1 {option} -O1 f1.c -o f2.s; vitric as {option} f2.s -o f3.o
             vitric ld -o f4.exe f3.o -lc; {runner} ./f4.exe"
        );
        assert_eq!(project.run(&script), "hello\n", "{option}");
    }
}

#[test]
fn a_program_may_replace_a_function_or_the_start_up_code() {
    let own_puts = "int putchar(int), fputs(); extern void *stdout; int write = 3;
                    int puts(const char *text) { return putchar('!'); }
                    int main(void) { fputs(\"a\", stdout); puts(\"b\"); return write != 3; }";
    let own_start = "int puts(const char *); void exit(int); void _start(void) { puts(\"own\"); exit(0); }";
    let project = Project::new(&[("puts.c", own_puts), ("start.c", own_start)]);
    for (options, run) in configurations() {
        let script = format!("vitric {options} -w puts.c; {run}; vitric {options} start.c; {run}");
        assert_eq!(project.run(&script), "a!own\n", "{options}");
    }
}

#[test]
fn mathematics_is_within_one_unit_in_the_last_place() {
    let project = Project::new(&[("accuracy.c", include_str!("inputs/accuracy.c"))]);
    let errors =
        project.run("gcc -DJUDGE accuracy.c -lm -o judge; vitric --libc=builtin accuracy.c; ./a.out | ./judge");
    assert_eq!(errors.lines().count(), 28);
    for line in errors.lines() {
        assert!(line.split(' ').skip(1).take(2).all(|error| error.parse::<f64>().unwrap() < 1.0), "{line}");
    }
}

#[test]
fn every_header_is_clean_in_every_standard() {
    let folder = crate::support::repository().join("runtime/libc/include");
    let project = Project::new(&[]);
    project.run(&format!("cd '{}'; ls *.h sys/*.h | sed 's/.*/#include <&>/' > \"$OLDPWD/all.c\"", folder.display()));
    for (options, _) in configurations() {
        let check = format!("vitric {options} -std=$standard -Wall -Wextra -pedantic -Werror -fsyntax-only all.c");
        project.run(&format!("for standard in c89 gnu89 c99 c17 gnu17 c23; do {check}; done"));
    }
    assert_eq!(project.run("vitric --target=arm -M all.c"), "all.o: all.c\n");
}

#[test]
fn a_system_without_headers_gets_the_built_in_library_and_a_note() {
    let built = Project::new(&[("a.c", HELLO)]).try_run("vitric --sysroot=empty a.c; ./a.out");
    assert!(built.stderr.contains("no C headers") && built.stderr.lines().count() == 1, "{}", built.stderr);
    assert_eq!(built.success(), "hello\n");
}

#[test]
fn what_a_target_cannot_do_is_refused() {
    let project = Project::new(&[("a.c", HELLO)]);
    assert_eq!(project.run("vitric -m32 a.c -lm -lc; qemu-i386 a.out"), "hello\n");
    project.refuses("vitric -fPIC --target=arm -c a.c", "'-fPIC' is not supported for arm");
    project.refuses("vitric --target=sparc -shared a.c", "only static programs");
    project.refuses("vitric --libc=builtin -pie a.c", "only static programs");
    project.refuses("vitric -m32 --libc=system a.c", "only the built-in C library");
    project.refuses("vitric --target=arm -m64 a.c", "does not go with the target");
    project.refuses("vitric --target=arm -nostdlib -e main a.c", "puts");
}
