//! What the files in `tests/` cannot show of the front end: the tree, long chains, and what is not emitted.

use crate::Project;

#[test]
fn the_tree_shows_types_conversions_and_folding() {
    let source = "struct point { int x; char y; };\nstatic long total;\n\nvoid add(struct point *p, int n) {\n    \
        for (int i = 0; i < n; i++)\n        if (p[i].y)\n            total += p[i].x * (2 + 3);\n}\n";
    insta::assert_snapshot!(Project::new(&[("a.c", source)]).run("vitric show tree a.c"));
}

#[test]
fn long_chains_are_not_nesting() {
    let arms: Vec<String> = (0..5000).map(|n| format!("if (n == {n}) sum += {n};")).collect();
    let [terms, tests, steps] = [" + n", " && n", ", sum++"].map(|part| part.repeat(20_000));
    let source = format!(
        "int printf(const char *, ...);\nint main(void) {{ int n = 4999, sum = 0{terms};\n{}\nif (n{tests}) sum{steps};\n\
         printf(\"%d\", sum); }}",
        arms.join("\nelse ")
    );
    assert_eq!(Project::new(&[("a.c", &source)]).run("vitric run a.c"), (20_001 * 4999 + 20_000).to_string());
}

#[test]
fn an_unused_inline_function_emits_nothing() {
    let header = "static inline const char *unused(void) { static int calls; calls++; return \"unused text\"; }\n\
        static inline int used(void) { return 1; }\nstatic const int unused_table[] = {1, 2};\n";
    let project = Project::new(&[("a.h", header), ("a.c", "#include \"a.h\"\nint f(void) { return used(); }\n")]);
    let assembly = project.run("vitric -S -o - a.c");
    assert!(assembly.contains("\nused:") && !assembly.contains("unused") && !assembly.contains("calls"), "{assembly}");
}

#[test]
fn forwarded_arguments_need_the_optimiser() {
    let source = "int printf(const char *, ...);\n\
        extern inline __attribute__((gnu_inline, always_inline)) int say(const char *format, ...) {\n\
        return printf(format, __builtin_va_arg_pack()); }\nint main(void) { say(\"%d\", 42); }\n";
    let project = Project::new(&[("a.c", source)]);
    assert_eq!(project.run("vitric run -O1 a.c"), "42");
    project.refuses("vitric a.c", "a.c:4:18: error: 'say' uses '__builtin_va_arg_pack'");
}
