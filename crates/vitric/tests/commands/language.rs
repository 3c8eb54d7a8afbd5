//! What the files in `tests/` cannot show of the front end: the tree, the limits, and what is not emitted.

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
fn input_past_a_limit_is_refused() {
    let many = |part: &str| part.repeat(100_000);
    let cases = [
        (format!("int a = {}", many("(")), "nested more than 2048 levels"),
        (format!("void f(void) {}", many("{")), "nested more than 2048 levels"),
        (many("struct {"), "nested more than 2048 levels"),
        (format!("int {}p;", many("*")), "nested more than 2048 levels"),
        (format!("void f(_Complex double z) {{ z = z{}; }}", many("+z")), "more than 8192 levels"),
        ("char a[1L << 40] = {[0 ... 1L << 39] = 1};".into(), "at most 67108864 elements"),
    ];
    for (source, limit) in &cases {
        let refusal = Project::new(&[("a.c", source)]).try_run("vitric -c a.c");
        assert!(refusal.status == Some(1) && refusal.stderr.contains(limit), "{limit}: {}", refusal.stderr);
    }
}

#[test]
fn an_unused_inline_function_emits_nothing() {
    let header = "static inline const char *unused(void) { static int calls; calls++; return \"unused text\"; }\n\
        static inline int used(void) { return 1; }\nstatic const int unused_table[] = {1, 2};\n";
    let project = Project::new(&[("a.h", header), ("a.c", "#include \"a.h\"\nint f(void) { return used(); }\n")]);
    let assembly = project.run("vitric -S -o - a.c");
    assert!(assembly.contains("\nused:") && !assembly.contains("unused") && !assembly.contains("calls"), "{assembly}");
}
