//! When vitric itself cannot go on, it says so once, names the function, and leaves no output.

use crate::Project;

#[track_caller]
fn ends_with_one_message(project: &Project, script: &str, status: i32, start: &str) {
    project.write("a.o", "earlier");
    let outcome = project.try_run(&format!("export RUST_BACKTRACE=1; {script}"));
    let mut lines = outcome.stderr.lines();
    assert!(lines.next().is_some_and(|first| first.starts_with(start)), "{script}: {}", outcome.stderr);
    let asks_for_report: Vec<_> = lines.map(|line| line.contains("please report it")).collect();
    assert_eq!((outcome.status, asks_for_report), (Some(status), Vec::from_iter((status == 4).then_some(true))));
    assert_eq!(project.run("ls; cat a.o"), "a.c\na.o\nearlier");
}

/// Only a build with assertions can be told to fail.
#[test]
#[cfg_attr(not(debug_assertions), ignore)]
fn an_internal_error_names_the_function_on_any_thread() {
    let function = |number| format!("int f{number}(int x) {{ {} return x; }}\n", "x = x * x + 1;".repeat(100));
    let project = Project::new(&[("a.c", &(0..100).map(function).collect::<String>())]);
    for doing in ["compiling", "lowering", "optimising", "generating code for"] {
        for options in ["-O0 -fthreads=4", "-O2 -fthreads=1", "-O2 -fthreads=4"] {
            if doing != "optimising" || options.starts_with("-O2") {
                let script = format!("VITRIC_FAIL_WHILE='{doing}' vitric -c {options} a.c");
                let start = format!("vitric: error: internal compiler error while {doing} 'f");
                ends_with_one_message(&project, &script, 4, &start);
            }
        }
    }
}

#[test]
fn a_stack_that_is_too_small_is_an_internal_error() {
    let project = Project::new(&[("a.c", &format!("void deep(void) {}{}", "{".repeat(2000), "}".repeat(2000)))]);
    let start = "vitric: error: internal compiler error while compiling 'deep': the stack overflowed";
    ends_with_one_message(&project, "ulimit -s 100; vitric -c a.c", 4, start);
}

#[test]
fn running_out_of_memory_is_a_plain_error() {
    let project = Project::new(&[("a.c", "asm(\".space 1000000000, 1\");")]);
    ends_with_one_message(&project, "ulimit -v 300000; vitric -c a.c", 1, "vitric: error: out of memory");
}
