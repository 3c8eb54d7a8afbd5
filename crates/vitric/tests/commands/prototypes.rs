//! The linker's check that calls agree with definitions.

use crate::Project;

const TYPES: &str = "struct pair { int x, y; }; struct large { long parts[9]; };\n";
const REFUSAL: &str = "'f' is called with the wrong prototype: ";

/// A declaration, a statement that calls it, and the definition.
type Case = (&'static str, &'static str, &'static str);

const WRONG_EVERYWHERE: [(Case, &str); 7] = [
    (("int f(int)", "return f(1)", "int f(int a, int b) { return a + b; }"), "it would read argument 2"),
    (("int f(int)", "return f(1)", "int f(double a) { return a; }"), "it would read argument 1"),
    (("int f(int)", "return f(1)", "int f(long long a) { return a; }"), "it would read argument 1"),
    (("int f(void)", "return f()", "int f(a) char *a; { return *a; }"), "it would read argument 1"),
    (("int f(void)", "return f()", "void f(void) {}"), "the caller would read the result"),
    (("double f(void)", "return f()", "int f(void) { return 0; }"), "the caller would read the result"),
    (("struct large f(void)", "return f().parts[8]", "int f(void) { return 0; }"), "the caller would read the result"),
];

const HARMLESS_EVERYWHERE: [Case; 12] = [
    ("int f(int, int)", "return f(0, 1)", "int f(int a) { return a; }"),
    ("int f(int)", "return f(0)", "int f(int a, int unused) { return a; }"),
    ("unsigned f(unsigned, void *)", "return f(0, 0)", "int f(int a, char *b) { return a + !!b; }"),
    ("int f(void)", "f()", "void f(void) {}"),
    ("int f(int, ...)", "return f(0, 0)", "int f(int a, int b) { return a + b; }"),
    (
        "int f(struct pair)",
        "return f((struct pair){0})",
        "struct other { int a[2]; }; int f(struct other o) { return o.a[1]; }",
    ),
    ("int f()", "return f(0)", "int f(int a, int b) { return a + b; }"),
    ("char f(void)", "return f()", "double f(int a) { return a; }"),
    ("int f(void)", "return ((int (*)(int))f)(0)", "int f(int a) { return a; }"),
    ("int f(void)", "return f()", "__attribute__((weak)) int f(int a) { return a; }"),
    ("__attribute__((weak)) int f(void)", "return f()", "int f(int a) { return a; }"),
    ("int f(void)", "int (*volatile pointer)(void) = f", "int f(int a) { return a; }"),
];

fn targets() -> impl Iterator<Item = &'static str> {
    crate::support::targets().map(|target| target.name).chain(["ulm"])
}

fn project((declaration, call, definition): Case) -> Project {
    let caller = format!("{TYPES}{declaration};\nint main(void) {{ {call}; }}\n");
    Project::new(&[("a.c", &caller), ("b.c", &format!("{TYPES}\n{definition}\n"))])
}

#[test]
fn reading_what_was_not_written_is_refused_on_every_target() {
    for (case, message) in WRONG_EVERYWHERE {
        let project = project(case);
        for target in targets() {
            project.refuses(&format!("vitric --target={target} a.c b.c"), &[REFUSAL, message].concat());
        }
    }
}

#[test]
fn differences_that_do_no_harm_and_the_exemptions_link() {
    for project in HARMLESS_EVERYWHERE.map(project) {
        targets().for_each(|target| _ = project.run(&format!("vitric --target={target} a.c b.c")));
    }
}

#[test]
fn the_verdict_follows_each_convention() {
    let cases: [(Case, &[&str]); 4] = [
        (("void f(int)", "f(1)", "void f(char *a) { *a = 0; }"), &["x86_64", "ulm"]),
        (("void f(int)", "f(1)", "float g; void f(float a) { g = a; }"), &["x86_64", "arm"]),
        (("int f(char *)", "f(0)", "void f(char *a) { *a = 0; }"), &["ulm"]),
        (
            ("void f(void)", "f()", "struct large f(void) { return (struct large){0}; }"),
            &["x86_64", "i386", "arm", "sparc"],
        ),
    ];
    for (case, refusing) in cases {
        let project = project(case);
        for target in targets() {
            let stderr = project.try_run(&format!("vitric --target={target} a.c b.c")).stderr;
            assert_eq!(stderr.contains(REFUSAL), refusing.contains(&target), "{case:?} on {target}: {stderr}");
        }
    }
}

#[test]
fn both_declarations_are_shown() {
    let project = project(("int f(const char *)", "return f(\"\")", "int f(const char *text, ...) { return *text; }"));
    project.write("b.c", "long f(const char *text,\n       unsigned long size) { return text[size]; }\n");
    insta::assert_snapshot!(project.try_run("vitric a.c b.c").stderr);
}

#[test]
fn the_record_survives_text_archives_and_partial_links() {
    let project = project(WRONG_EVERYWHERE[0].0);
    for target in targets() {
        let vitric = format!("vitric --target={target}");
        for build in [
            format!("{vitric} -O2 -S a.c b.c && {vitric} a.s b.s"),
            format!("{vitric} -c a.c b.c && rm -f libb.a && vitric ar rcs libb.a b.o && {vitric} a.o -L. -lb"),
            format!("{vitric} -c a.c b.c && {vitric} -r a.o b.o -o both.o && {vitric} both.o"),
        ] {
            project.refuses(&build, REFUSAL);
        }
    }
    project.refuses("vitric -S a.c b.c && gcc -c a.s b.s && ld -r a.o b.o -o both.o && vitric both.o", REFUSAL);
}

#[test]
fn a_call_that_is_optimised_away_is_not_recorded() {
    let project = Project::new(&[("a.c", "int f(int); int main(void) { int never = 0; return never ? f(1) : 0; }")]);
    let record = |level| project.run(&format!("vitric {level} -c a.c && strings a.o && vitric {level} -S a.c -o -"));
    assert_eq!(
        [record("-O0"), record("-O2")].map(|text| text.matches("uses f i32(i32,) int f(int) at a.c:1").count()),
        [2, 0]
    );
}

#[test]
fn it_can_be_turned_off_and_leaves_nothing_in_a_program() {
    let project = project(WRONG_EVERYWHERE[0].0);
    project.run("vitric -c a.c b.c");
    for link in ["vitric -fno-check-prototypes a.o b.o", "vitric -Wl,--no-check-prototypes a.o b.o", "gcc a.o b.o"] {
        assert!(!project.run(&format!("{link} && readelf -SW a.out")).contains("prototypes"));
    }
    project.run("vitric -fno-check-prototypes -c a.c && vitric a.o b.o");
    project.write("c.c", "void main(void) {}");
    project.run("vitric -w --libc=builtin c.c");
}

#[test]
fn stored_records_keep_their_meaning() {
    let project = project(("int f(int)", "", "int f(int a, struct pair b) { return a + b.y; }"));
    let link_with = |version, shape| {
        let record = format!(".string \"version {version}\"\n.string \"uses f {shape} the caller's text\"");
        project.write("old.s", format!(".section .vitric.prototypes,\"e\"\n{record}\n.section .note.GNU-stack\n"));
        project.try_run("vitric a.c b.c old.s")
    };
    assert!(link_with(1, "i32(i32,m72@8,)").stderr.contains("old.s declares it as: the caller's text"));
    for (version, shape) in [(1, "_f64(i32,i64+@4,...)"), (2, "i32()"), (1, "i32(damaged"), (1, "i32(m4294967295@1,)")]
    {
        link_with(version, shape).success();
    }
}
