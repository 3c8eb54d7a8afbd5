//! Input past a limit of `docs/limits.md` is refused by name, within 1 GB of address space and 10 s of processor time.

use crate::Project;

const CAPS: &str = "ulimit -v 1000000; ulimit -t 10";
const MILLION: usize = 1_000_000;

/// Each case is the text of `file`, and a part of the message.
#[track_caller]
fn refused(command: &str, file: &str, cases: &[(impl AsRef<str>, &str)]) {
    for (text, message) in cases {
        let project = Project::new(&[(file, text.as_ref())]);
        let outcome = project.try_run(&format!("{CAPS}; {command} {file} -o out"));
        let is_refused = outcome.status == Some(1) && outcome.stderr.contains(message);
        assert!(is_refused, "{:.80}: {:?}, no '{message}' in:\n{:.600}", text.as_ref(), outcome.status, outcome.stderr);
        assert_eq!(project.run("ls"), format!("{file}\n"));
    }
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inner, &close.repeat(depth)].concat()
}

/// Definitions by which `M40` stands for 2 to the 40 copies of `body`.
fn doubling(body: &str) -> String {
    (0..40).fold(format!("#define M0 {body}\n"), |text, n| format!("{text}#define M{} M{n} M{n}\n", n + 1))
}

/// Every way to nest C, with `@` for the place of the nest: the whole, what opens a level, the middle, what closes one.
const NESTS: [[&str; 4]; 21] = [
    ["int f(int x) { return @; }", "(", "x", ")"],
    ["int f(int x) { return @; }", "(char)", "x", ""],
    ["int f(int x) { return @; }", "!", "x", ""],
    ["int f(int x) { return @; }", "sizeof ", "x", ""],
    ["int f(int x) { return @; }", "x ? 1 : ", "x", ""],
    ["int f(int x) { return @; }", "x = ", "x", ""],
    ["int f(int x) { return @; }", "f(", "x", ")"],
    ["int f(int x) { return @; }", "({", "x", ";})"],
    ["int f(int x) { return @; }", "(int){", "x", "}"],
    ["int f(int x) { return @; }", "_Generic(x, default: ", "x", ")"],
    ["int f(int *x) { return @; }", "x[", "0", "]"],
    ["void f(int x) { @ }", "{", "", "}"],
    ["void f(int x) { @ }", "if (x) ", ";", ""],
    ["void f(int x) { @ }", "do ", ";", "while (x);"],
    ["int @;", "*", "p", ""],
    ["int @;", "(", "p", ")"],
    ["int @;", "", "a", "[1]"],
    ["int f@;", "(int (*)", "(void)", ")"],
    ["@", "struct {", "int x;", "} m;"],
    ["@ x;", "typeof(", "int", ")"],
    ["int x = @;", "{", "1", "}"],
];

#[test]
fn nesting_in_c() {
    let source = |[whole, open, inner, close]: [&str; 4], depth| whole.replace('@', &nested(open, inner, close, depth));
    refused("vitric -c", "a.c", &NESTS.map(|nest| (source(nest, MILLION), "nested more than 2048 levels")));
    for nest in NESTS {
        // A level in the text may be up to three in the grammar.
        Project::new(&[("a.c", &source(nest, 680))]).run(&format!("{CAPS}; vitric -c -g -Wall a.c; vitric -c -O2 a.c"));
    }
}

#[test]
fn sizes_in_c() {
    let typedefs = (0..40).map(|n| format!("typedef void (*t{})(t{n}, t{n});", n + 1)).collect::<String>();
    let tall = format!("void f(_Complex double z) {{ z = z{}; }}", "+z".repeat(100_000));
    refused(
        "vitric -c",
        "a.c",
        &[
            (&*tall, "more than 8192 levels"),
            (&format!("typedef int t0; {typedefs}"), "at most 65534 function types"),
            (&format!("{}char *s = M19;", doubling(&format!("\"{:1000}\"", ""))), "at most 256 MiB"),
            ("char a[1L << 40] = {[0 ... 1L << 39] = 1};", "at most 67108864 elements"),
            ("char a[1L << 40][1] = {[1L << 39] = {1}, [0 ... 1L << 39] = {}};", "at most 67108864 elements"),
            ("char *a[] = {[0 ... 1 << 25] = \"\"};", "at most 1048576 elements"),
            ("void f(int x) { char a[] = {[0 ... 1 << 25] = x}; }", "at most 1048576 elements"),
            ("void f(void) { char a[1L << 40] = {1}; }", "1 GiB or more of local variables"),
            ("char a[1L << 40] = {1};", "must stay below 4 GiB"),
            ("char a[1L << 62], b[1L << 62], c[1L << 62], d[1L << 62];", "with 'a', the variables do not fit"),
        ],
    );
    refused("vitric -c -m32", "a.c", &[("char a[~0u / 2], b[~0u / 2], c[9];", "with 'c', the variables do not fit")]);
    refused("vitric -c --target=ulm", "a.c", &[("char a[1 << 30] = {1};", "must stay below 64 MiB")]);
}

#[test]
fn what_only_looks_vast_is_quick() {
    let unions = (0..60).map(|n| format!("union u{} {{ union u{n} a, b; }};", n + 1)).collect::<String>();
    let source = format!(
        "union u0 {{ int x; }}; {unions} union u60 f(union u60 u) {{ return f(u); }}\n\
        struct {{}} none[1L << 40] = {{[0 ... 1L << 39] = {{}}}}; char sparse[1 << 30] = {{[1 << 29] = 7}};\n\
        {}int g(void) {{ M16 }}",
        doubling("'ab';")
    );
    let project = Project::new(&[("a.c", &source)]);
    let outcome = project.try_run(&format!("{CAPS}; vitric -c -g a.c; test $(du -k a.o | cut -f1) -lt 1000"));
    assert!(outcome.status == Some(0) && outcome.stderr.ends_with("only the first 10000 warnings are shown\n"));

    let typedefs = (0..14).map(|n| format!("typedef void (*t{})(t{n}, t{n});", n + 1)).collect::<String>();
    let functions = (0..5000).map(|n| format!("int f{n}(void) {{ return {n}; }}")).collect::<String>();
    project.write("a.c", format!("typedef int t0; {typedefs} t14 vast; {functions}"));
    project.run(&format!("{CAPS}; ulimit -f 20000; vitric show tree a.c > tree; vitric -S -fverbose-asm a.c"));
}

#[test]
fn the_preprocessor() {
    let call = |name: &str, inner, depth| nested(&format!("{name}("), inner, ")", depth);
    let (too_large, too_deep) = ("expansion of a macro exceeds", "nested more than 1000 deep");
    let long = format!("\"{:1000}\"", "");
    refused(
        "vitric -E",
        "a.c",
        &[
            ("#include __FILE__\n".into(), "nested more than 200 deep"),
            ("#include __FILE__\n".repeat(2), "nested more than 200 deep"),
            ("#include \"/dev/zero\"\n".into(), "at most 256 MiB"),
            (doubling("") + "M40", too_large),
            (doubling("__FILE__") + "M40", too_large),
            (doubling(&long) + "M40", too_large),
            (format!("#define D(x) x x\n{}", call("D", "x", 40)), too_large),
            (format!("#define J(x) x##x\n#define D(x) J(x)\n{}", call("D", "x", 40)), too_large),
            (format!("{}#define S(x) #x\n#define T(x) S(x)\nT(M20)", doubling(&long)), too_large),
            (format!("#define F(x) x\n{}", call("F", "x", 2000)), too_deep),
            (format!("#if {}\n#endif", call("", "x", MILLION)), too_deep),
            (format!("#if {}1\n#endif", "!".repeat(MILLION)), too_deep),
            (format!("#if {}\n#endif", call("__has_builtin", "x", 100_000)), too_deep),
        ],
    );
    let branching = format!("#if __INCLUDE_LEVEL__ < 100\n{}#endif\n", "#include __FILE__\n".repeat(2));
    refused("vitric -c", "a.c", &[(branching, "1048576 inclusions")]);
}

#[test]
fn the_assembler() {
    let (too_much, too_deep) = ("too much text", "nested more than 100 deep");
    refused(
        "vitric -c",
        "a.s",
        &[
            (".space 1 << 62", "not a possible size"),
            (".space 1 << 45", "must stay below 4 GiB"),
            (".org 1 << 45", "must stay below 4 GiB"),
            (".bss; .rept 1 << 20; .space 1 << 45; .endr", "do not fit in the address space"),
            (".bss; .rept 1 << 19; .space later; .endr; later = 1 << 45", "do not fit in the address space"),
            (".fill 1 << 40, 8, 1", "more than 1 GiB"),
            (".rept 50; .space 1 << 29, 1; .endr", "more than 1 GiB"),
            (".rept 1000; nop; .p2align 24; .endr", "more than 1 GiB"),
            (".align 1 << 40", "up to 2 to the 24"),
            (".rept 1 << 40; nop; .endr", too_much),
            (".rept 1000000; .space 4096; .endr", too_much),
            (".rept 10000; .rept 10000; 1: jmp 1b; .endr; .endr", too_much),
            (&format!(".macro m a; m {}; .endm; m x", "\\a".repeat(10_000)), too_much),
            (".macro m; m; m; .endm; m", too_deep),
            (".include \"a.s\"; .include \"a.s\"", too_deep),
            (&format!(".long {}", "(".repeat(MILLION)), "nested more than 200 deep"),
            (&format!(".long {}", "-".repeat(MILLION)), "nested more than 200 deep"),
            (&format!(".long {}a", "a + ".repeat(MILLION)), "more than 2000 steps"),
        ],
    );
    refused("vitric -c -m32", "a.s", &[(".bss; .space 1 << 32", "does not fit in the address space")]);
    for target in ["arm", "sparc", "ulm", "larc"] {
        let cases = [(".space 1 << 45", "error"), (".rept 1 << 40\n.word 0\n.endr", too_much)];
        refused(&format!("vitric -c --target={target}"), "a.s", &cases);
    }
}

#[test]
fn the_linker_and_response_files() {
    refused(
        "vitric ld",
        "a",
        &[("INPUT(a a)", "in a circle"), (&format!("INPUT({}", "AS_NEEDED(".repeat(MILLION)), "ends too soon")],
    );
    let huge = ".section .zeros, \"a\", @nobits; .space 1 << 40; .text; .globl _start; _start:";
    refused("vitric -nostdlib -static", "a.s", &[(huge, "must stay below 4 GiB")]);
    Project::new(&[("a", "@a @a")]).refuses(&format!("{CAPS}; vitric @a"), "more than 2000 response files");
}
