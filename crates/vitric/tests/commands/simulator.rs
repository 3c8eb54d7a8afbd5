//! `vitric run` in the simulators: faults, checks, limits and reports.

use serde_json::{Value, json};

use crate::support::targets;
use crate::{HELLO, Project};

const HEADERS: &str = "#include <errno.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n";

/// Runs `a.c`, whose text starts on line 5, and gives the status, the report and the messages.
fn run(options: &str, text: &str) -> (i32, Value, String) {
    let project = Project::new(&[("a.c", &format!("{HEADERS}{text}")), ("secret", "x")]);
    let outcome = project.try_run(&format!("vitric run -w --report=report {options} a.c"));
    let report = serde_json::from_slice(&std::fs::read(project.path("report")).unwrap()).unwrap();
    (outcome.status.unwrap(), report, outcome.stderr)
}

/// On every target, the program must end with this status and kind, on this line.
#[track_caller]
fn ends(options: &str, text: &str, status: i32, kind: &str, line: u32) {
    for target in targets() {
        let (actual, report, stderr) = run(&format!("--target={} {options}", target.name), text);
        assert_eq!((actual, report["kind"].as_str()), (status, Some(kind)), "{}: {stderr}", target.name);
        assert!(stderr.starts_with(&format!("a.c:{line}:")), "{}: {stderr}", target.name);
    }
}

#[test]
fn c_assembly_and_executables_run_with_arguments_and_input() {
    let echo = "#include <stdio.h>\nint main(int count, char **words) { printf(\"%s%c\\n\", words[1], getchar()); return count; }";
    let project = Project::new(&[("a.c", echo), ("input", "y")]);
    for name in targets().map(|target| target.name) {
        project
            .run(&format!("vitric --target={name} --libc=builtin -S a.c; vitric --target={name} --libc=builtin a.s"));
        for program in [&format!("--target={name} a.c"), &format!("--target={name} a.s"), "a.out"] {
            assert_eq!(project.run(&format!("vitric run --sim {program} -- x < input || echo $?")), "xy\n2\n");
        }
    }
    assert_eq!(project.run("vitric run --input input a.c -- z || true"), "zy\n");
    project.refuses("vitric a.c; vitric run --sim a.out", "linked dynamically");
    project.refuses("vitric run --sim --libc=system a.c", "built-in C library");
    project.refuses("vitric run --max-steps=many a.c", "invalid value 'many'");
    project.refuses("vitric run --report a.c a.c", "same as the report");
    assert_eq!(project.run("cat a.c"), echo);
}

#[test]
fn faults_name_their_line() {
    ends("", "int main(void) {\n int *p = 0;\n return p[1];\n}", 139, "null-pointer", 7);
    ends("", "int main(void) {\n int zero = 0;\n return 7 / zero;\n}", 136, "division-by-zero", 7);
    ends("", "long long zero;\nint main(void) { return 7 % zero; }", 136, "division-by-zero", 6);
    ends(
        "",
        "int down(int n) { return down(n + 1) + 1; }\nint main(void) { return down(0); }",
        139,
        "stack-overflow",
        5,
    );
    ends("", "int main(void) {\n char *text = \"abc\";\n *text = 0;\n}", 139, "protected-memory", 7);
    ends("", "int main(void) {\n abort();\n}", 134, "abort", 6);
    let (status, report, _) =
        run("--target=sparc", "int main(void) { int a[2] = {0}; return *(int *)((char *)a + 1); }");
    assert_eq!((status, &report["kind"]), (138, &json!("misaligned")));
}

#[test]
fn a_fault_shows_the_source_and_the_calls() {
    let text = "struct node { struct node *next; };\nint length(struct node *list) {\n    return 1 + length(list->next);\n}\n\
        int main(void) {\n    struct node last = {0};\n    return length(&last);\n}";
    insta::assert_snapshot!(run("--target=arm", text).2);
}

#[test]
fn unwritten_memory_is_caught_where_it_decides() {
    let catches = |text, line| ends("--check", text, 125, "unwritten-memory", line);
    catches("int main(void) {\n int n, copy = n;\n if (copy == 42) puts(\"yes\");\n}", 7);
    catches("int main(void) {\n int *p = malloc(8), same = p[1] == 3; return same ? puts(\"yes\") : 0;\n}", 6);
    catches("int table[4];\nint main(void) {\n unsigned i;\n return table[i & 3];\n}", 8);
    catches("int main(void) {\n double x;\n if (x * 2 == 1.5) puts(\"yes\");\n}", 7);
    catches(
        "void set(void) { int n = 1; }\nvoid get(void) { int n;\n while (n) break; }\nint main(void) { set(); get(); }",
        7,
    );
    catches(
        "struct { unsigned a : 1, b : 1; } *s;\nint main(void) {\n s = malloc(4), s->a = 1;\n if (s->a)\n  if (s->b) puts(\"b\");\n}",
        9,
    );
}

#[test]
fn misuse_of_the_heap_is_caught() {
    let catches = |body: &str, kind| {
        ends("--check", &format!("int main(void) {{\n char *p = calloc(10, 1);\n{body}\n}}"), 125, kind, 7)
    };
    catches("p[10] = 1;", "heap-overflow");
    catches("return p[-1];", "heap-overflow");
    catches("free(p); return *p;", "use-after-free");
    catches("realloc(p, 20); *p = 1;", "use-after-free");
    catches("free(p); free(p);", "double-free");
    catches("free(p + 1);", "invalid-free");
    insta::assert_snapshot!(
        run("--check --target=arm", "int main(void) {\n int *p = malloc(8);\n free(p);\n p[1] = 1;\n}").2
    );
}

#[test]
fn lost_blocks_are_listed_and_reachable_ones_are_not() {
    let text = "void **kept;\nint main(void) {\n kept = malloc(8), *kept = malloc(1);\n for (int i = 0; i < 3; i++) { char *p = malloc(10); }\n return 3;\n}";
    for (target, level) in targets().flat_map(|target| [(target.name, "-O0"), (target.name, "-O2 -fno-builtin")]) {
        let (status, report, stderr) = run(&format!("--check --target={target} {level}"), text);
        assert_eq!(
            (status, &report["outcome"], report["leaks"].as_array().unwrap().len()),
            (3, &json!("exit"), 1),
            "{stderr}"
        );
        assert!(stderr.starts_with("a.c:8:") && stderr.contains("30 bytes in 3 blocks"), "{target} {level}: {stderr}");
    }
}

#[test]
fn a_breach_of_the_calling_convention_is_caught() {
    let bodies = [
        ("x86_64", "not %rbx; ret", "with rbx changed"),
        ("x86_64", "pop %rax; push %rax; push %rax; ret", "stack pointer changed by -8"),
        ("i386", "not %esi; ret", "with esi changed"),
        ("i386", "incl (%esp); ret", "not to its caller"),
        ("arm", "mvn r4, r4; bx lr", "with r4 changed"),
        ("arm", "push {r0}; bx lr", "stack pointer changed by -4"),
        ("sparc", "retl; not %l3", "with %l3 changed"),
        ("sparc", "retl; sub %sp, 8, %sp", "stack pointer changed by -8"),
    ];
    for (target, body, message) in bodies {
        let project = Project::new(&[
            ("a.c", "void f(void);\nint main(void) { f(); }"),
            ("f.s", &format!(".globl f\nf: {body}\n")),
        ]);
        let outcome = project.try_run(&format!("vitric run --check --target={target} a.c f.s"));
        assert_eq!(outcome.status, Some(125), "{body}: {}", outcome.stderr);
        assert!(outcome.stderr.starts_with("f.s:2:") && outcome.stderr.contains(message), "{body}: {}", outcome.stderr);
    }
}

#[test]
fn limits_stop_a_runaway() {
    ends("--max-steps 100K", "int main(void) { for (;;) {} }", 124, "steps", 5);
    ends("--max-memory=2M", "int main(void) { for (;;) *(char *)malloc(1 << 20) = 1; }", 124, "memory", 5);
    ends("--max-output=10", "int main(void) { for (;;) write(1, \"abc\", 3); }", 124, "output", 5);
    let project = Project::new(&[("a.c", HELLO)]);
    assert_eq!(project.run("vitric run --max-output=3 a.c 2> /dev/null || true"), "hel");
    assert_eq!(project.run("vitric run --max-output=6 a.c"), "hello\n");
}

#[test]
fn a_sandbox_has_no_files_and_no_environment() {
    let text = "int main(void) {\n sleep(1000);\n return !!fopen(\"secret\", \"r\") + !!fopen(\"new\", \"w\") + !remove(\"secret\") + !!getenv(\"PATH\");\n}";
    assert_eq!(run("--sandbox", text).0, 0);
    assert_eq!(run("--sim", &text.replace("1000", "0")).0, 4);
}

#[test]
fn other_calls_fail_with_enosys() {
    for target in targets() {
        assert_eq!(
            run(
                &format!("--target={}", target.name),
                "int main(void) { return fork() < 0 && errno == ENOSYS ? 7 : 0; }"
            )
            .0,
            7
        );
    }
}

#[test]
fn a_report_tells_a_compile_error_from_an_exit() {
    let (status, report, _) = run("", "int main(void) { return n; }");
    assert_eq!(
        (status, &report["outcome"], &report["diagnostics"][0]["line"]),
        (1, &json!("compile-error"), &json!(5))
    );
    assert_eq!(run("", "int f(void); int main(void) { return f(); }").1["outcome"], "compile-error");
    let (status, report, _) = run("", "int main(void) { return 1; }");
    assert_eq!((status, &report["outcome"], &report["status"]), (1, &json!("exit"), &json!(1)));
}

#[test]
fn a_trace_and_counts_follow_each_instruction() {
    let text = ".global _start\n_start: save %sp, -96, %sp\nst %sp, [%fp - 4]\nld [%fp - 4], %o0\nsubcc %o0, %sp, %o0\nbe,a 1f\nnop\n\
        1: .rept 7\nsave %sp, -96, %sp\n.endr\nmov 1, %g1\nta 0x10\n";
    let project = Project::new(&[("a.s", text)]);
    insta::assert_snapshot!(project.run("vitric run --target=sparc --sandbox --trace --stats a.s 2>&1"));
}
