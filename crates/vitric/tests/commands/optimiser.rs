//! What the optimiser makes of whole programs, the options that steer it, and the ways to watch it.

use crate::Project;
use crate::lab::listing;

const FOLD_LOOP: &str = include_str!("../../../../tests/run/courses/fold-loop.c");
const SHAPES: &str = include_str!("../../../../tests/run/courses/optimised-shapes.c");

#[test]
fn a_loop_that_only_counts_becomes_its_result() {
    for level in ["-O1", "-O2", "-Os"] {
        let code = listing(FOLD_LOOP, level);
        assert!(code.contains("$800") && !code.contains(" j") && !code.contains("mul"), "{level}:\n{code}");
    }
}

#[test]
fn the_shapes_of_the_sparc_course() {
    let (functions, _) = SHAPES.split_once("int main").unwrap();
    insta::assert_snapshot!(listing(functions, "-O2 --target=sparc"));
}

#[test]
fn a_short_loop_walks_a_pointer() {
    let source = "int a[10]; void triple(void) { for (int i = 0; i < 10; i++) a[i] *= 3; }";
    insta::assert_snapshot!(listing(source, "-O1"));
}

#[test]
fn each_option_turns_off_what_it_names() {
    let rows = [
        ("-fno-omit-frame-pointer", "%rbp", "int g(void); int f(void) { return g() + 1; }"),
        ("-fno-inline", "call", "static int g(int n) { return n + 1; } int f(int n) { return 2 * g(n); }"),
        ("-fno-builtin", "strlen", "unsigned long strlen(const char *); int f(void) { return strlen(\"abc\"); }"),
        ("-ffreestanding", "abs", "int abs(int); int f(int n) { return abs(n); }"),
        ("-fwrapv", "sub", "long f(int n) { return (long)(n + 1) - n; }"),
        ("-fno-strict-aliasing", "(%rdi), %eax", "int f(int *a, float *b) { *a = 1; *b = 0; return *a; }"),
        ("-fno-unroll-loops", "cmp", "void f(int *a) { for (int i = 0; i < 4; i++) a[i] += i; }"),
        ("-fno-tree-vectorize", "addl", "void f(int *a) { for (int i = 0; i < 64; i++) a[i] += 3; }"),
        ("-fno-if-conversion", "  j", "int f(int a, int b) { if (a < b) a = b; return a; }"),
        ("-fno-optimize-sibling-calls", "call", "int g(void); int f(void) { return g(); }"),
        ("-fdisable-pass=divide", "div", "int f(int n) { return n / 7; }"),
        ("-fpass-limit=0", "div", "int f(int n) { return n / 7; }"),
    ];
    for (option, sign, source) in rows {
        let [on, off] = ["", option].map(|option| listing(source, &format!("-O2 {option}")));
        assert!(
            !on.contains(sign) && off.contains(sign),
            "{option}: '{sign}' must be only in the second:\n{on}\n{off}"
        );
    }
}

#[test]
fn remarks_say_what_was_done_and_what_was_not() {
    let source = "static int unused(void) { return 1; }
__attribute__((noinline)) int apart(int n) { return n * n; }
static int twice(int n) { return n + n; }
int main(void) {
    int total = 0;
    for (int i = 0; i < 100; i++) total += twice(4);
    return apart(total);
}
";
    insta::assert_snapshot!(Project::new(&[("a.c", source)]).run("vitric -O2 -fopt-info -c a.c 2>&1"));
}

#[test]
fn stages_are_shown() {
    let project =
        Project::new(&[("a.c", "int f(int n) { int m = n * 1; return m + 0; }\nint g(void) { return 2; }\n")]);
    let shown =
        project.run("vitric show tokens a.c | sed 5q; vitric show ir a.c; vitric show passes -O1 --function f a.c");
    insta::assert_snapshot!(shown);
}

#[test]
fn a_frame_past_the_limit_is_refused() {
    let project = Project::new(&[("a.c", "void g(char *); void f(void) { char big[3000000000]; g(big); }")]);
    project.refuses("vitric -c a.c", "1 GiB");
    project.refuses("vitric -O2 -c a.c", "1 GiB");
}

#[test]
fn a_long_chain_of_tests_is_compiled() {
    let source = format!("int main(int count, char **words) {{ return count{}; }}", " == 0".repeat(100_001));
    Project::new(&[("a.c", &source)]).run("for level in 0 2; do vitric run -O$level a.c; done");
}

#[test]
fn wide_joins_and_crowds_of_live_values_stay_right() {
    let lines = |count: usize, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let source = format!(
        "int printf(const char *, ...);\n__attribute__((noinline)) unsigned mix(unsigned x) {{ return x * 31 + 7; }}\n\
         unsigned wide(unsigned x) {{ unsigned a = 1; for (;;) switch (x) {{\n{}default: return a; }} }}\n\
         unsigned crowded(unsigned x) {{\n{}for (int i = 0; i < 3; i++) {{\n{}}}\n{}return x; }}\n\
         int main(int count, char **words) {{ printf(\"%u %u\\n\", wide(count), crowded(count)); }}\n",
        lines(1500, |n| format!("case {n}: a = a * 3 + {n}; x += a % 9 + 1; break;\n")),
        lines(1500, |n| format!("unsigned v{n} = mix(x + {n});\n")),
        lines(1500, |n| format!("if (v{n} & 4) v{n} = mix(v{});\n", (n * 7 + 1) % 1500)),
        lines(1500, |n| format!("x = x * 3 + v{n};\n")),
    );
    let printed = Project::new(&[("a.c", &source)]).run("for level in 0 1 2; do vitric run -O$level a.c; done | uniq");
    assert_eq!(printed.lines().count(), 1, "{printed}");
}
