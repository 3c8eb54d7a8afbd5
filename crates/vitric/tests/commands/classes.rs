//! `-fclasses` and `vitric show layout`, beside g++.

use std::fmt::Write;

use crate::Project;

const FIELDS: [&str; 10] = [
    "char @",
    "short @",
    "int @",
    "long @",
    "double @",
    "long double @",
    "char @[3]",
    "unsigned @ : 3",
    "unsigned char @ : 5",
    "long @ : 35",
];

/// A family of classes with arbitrary fields and methods, and a `main` that prints their layouts and results.
fn family(is_cpp: bool) -> String {
    let mut state = 1u32;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as usize % limit
    };
    let (mut classes, mut main) = (String::new(), String::new());
    let [star, dot, public, method] =
        if is_cpp { ["*", "->", "public:", "public: virtual"] } else { ["", ".", "public", "public"] };
    for class in 0..60 {
        let base = (class % 10 > 0).then(|| class - 1 - below(class % 10));
        let extends = base.map(|base| format!("{} C{base}", if is_cpp { ": public" } else { "extends" }));
        writeln!(classes, "class C{class} {} {{", extends.unwrap_or_default()).unwrap();
        writeln!(
            main,
            "{{ C{class} {star}o = new C{class}(); printf(\"\\n%d: %d %d\", (int)sizeof *o, o{dot}m0(1), o{dot}m2(2));"
        )
        .unwrap();
        for field in 0..below(4) {
            let (name, declaration) = (format!("f{class}_{field}"), FIELDS[below(FIELDS.len())]);
            writeln!(classes, "{public} {};", declaration.replace('@', &name)).unwrap();
            match declaration.contains(':') {
                true => writeln!(main, "o{dot}{name} = -1; bytes(o, sizeof *o); o{dot}{name} = 0;"),
                false => writeln!(main, "printf(\" %d\", (int)((char *)&o{dot}{name} - (char *)o));"),
            }
            .unwrap();
        }
        writeln!(classes, "{method} int m3(int n) {{ return n + {class}; }}").unwrap();
        for number in (0..3).filter(|_| base.is_none() || below(2) == 0) {
            let inherited = base.map(|base| if is_cpp { format!("C{base}::") } else { "super.".into() });
            let inherited = inherited.map_or("0".into(), |prefix| format!("{prefix}m{number}(n)"));
            writeln!(
                classes,
                "{method} int m{number}(int n) {{ return ({inherited} + 3 * m{}(n + {class})) % 9973; }}",
                number + 1
            )
            .unwrap();
        }
        writeln!(classes, "{public} C{class}() {{ printf(\" (%d)\", m1(0)); }} }};").unwrap();
        main += "}\n";
    }
    // With a constructor, C++ does not fill an object with zeros unless its allocator does.
    let zeros = if is_cpp { "void *operator new(size_t size) { return calloc(1, size); }" } else { "" };
    let bytes = "void bytes(void *o, size_t n) { while (n-- > sizeof o) printf(\"%02x\", ((unsigned char *)o)[n]); }";
    format!("#include <stdio.h>\n#include <stdlib.h>\n{zeros}\n{bytes}\n{classes}int main() {{\n{main}}}\n")
}

#[test]
fn layouts_and_results_are_those_of_cpp() {
    let project = Project::new(&[("a.c", &family(false)), ("a.cc", &family(true))]);
    let expected = project.run("g++ -w -fno-lifetime-dse a.cc && ./a.out");
    assert_eq!(expected.lines().count(), 61);
    for level in ["-O0", "-O2"] {
        assert_eq!(project.run(&format!("vitric -w -fclasses -fchecking {level} a.c && ./a.out")), expected);
    }
}

const COUNTERS: &str = "int puts(const char *);
class Counter {
    private int count;
    public int step() { return 1; }
    public int advance() { return count += step(); }
}
class Fast extends Counter {
    public char flag;
    public int step() { return 10; }
    public int twice() { advance(); return advance(); }
}
static int drive(Counter counter) { return counter.advance(); }
int known(void) { Fast fast = new Fast(); puts(\"a call that could do anything\"); return drive(fast) + fast.twice(); }
int unknown(Counter counter) { return counter.advance() + 1; }
int main(void) { return known() != 40; }
";

#[test]
fn calls_on_an_object_of_a_known_class_are_inlined() {
    let project = Project::new(&[("a.c", COUNTERS)]);
    let calls = |function| {
        project.run(&format!(
            "vitric -fclasses -O2 -S a.c -o - | sed -n '/^{function}:/,/endproc/p' | grep -w call | cut -f3"
        ))
    };
    assert_eq!(calls("known").replace("@PLT", ""), "calloc\nputs\n");
    assert!(calls("unknown").starts_with('*'));
    project.run("vitric -fclasses -O2 a.c && ./a.out");
}

#[test]
fn a_class_in_a_header_serves_several_files() {
    let header = "class A { public int x; public int f() { return x; } }\nA make(void);\n";
    let maker =
        "#include \"a.h\"\nclass B extends A { public int f() { return 7; } }\nA make(void) { return new B(); }";
    let user = "#include \"a.h\"\nint main(void) { return make().f() + new A().f() - 7; }";
    Project::new(&[("a.h", header), ("a.c", maker), ("b.c", user)]).run("vitric -fclasses a.c b.c && ./a.out");
}

#[test]
fn a_definition_without_the_flag_names_it() {
    let project = Project::new(&[("a.c", COUNTERS), ("b.c", "void f(void) { class A { int x; } }")]);
    project.refuses("vitric a.c", "a.c:2:1: fatal error: classes are not part of C; compile with -fclasses");
    project.refuses("vitric -fclasses b.c", "only at file scope");
}

#[test]
fn gdb_stops_in_a_method_and_prints_this() {
    let project = Project::new(&[("a.c", COUNTERS)]);
    let commands = "-ex 'break Fast.step' -ex run -ex continue -ex 'print *this' -ex backtrace";
    let output = project.run(&format!("vitric -g -fclasses a.c && gdb -nx -batch {commands} ./a.out"));
    for part in ["<Fast.vtable>, count = 10, flag = 0", "in Counter.advance (this=", "in Fast.twice (this="] {
        assert!(output.contains(part), "no '{part}' in:\n{output}");
    }
}

#[test]
fn layouts_are_drawn_for_each_target() {
    let records = "#include <stdio.h>
        struct loose { char tag; double value; short count; unsigned ready : 1, level : 10; char text[]; };
        typedef union { int whole; char bytes[6]; } either;\n";
    let project = Project::new(&[("a.c", &[records, COUNTERS].concat())]);
    insta::assert_snapshot!(
        project.run("vitric show layout -fclasses a.c; vitric show layout -fclasses a.c --target=i386 | sed 9q")
    );
}
