//! How diagnostics look.

use crate::Project;

fn stderr(files: &[(&str, &str)], flags: &str) -> String {
    Project::new(files).try_run(&format!("vitric -c a.c {flags}")).stderr
}

#[test]
fn the_include_and_macro_chains_are_shown() {
    let header = "#define INNER(x) (x + missing)\n#define OUTER INNER(1)\nint f(void) {\n\treturn OUTER;\n}\n";
    insta::assert_snapshot!(stderr(
        &[("a.c", "\n#include \"b.h\"\n"), ("b.h", "#include \"c.h\"\n"), ("c.h", header)],
        ""
    ));
}

#[test]
fn a_beginners_slips_are_named() {
    let source = "int main(void) {\n    int count = 1\n    return\u{a0}cuont;\n}\nchar *text = \u{201c}hi\u{201d};\n#inclde <stdio.h>\n#include <stdoi.h>\n";
    insta::assert_snapshot!(stderr(&[("a.c", source)], ""));
}

#[test]
fn colour_comes_only_when_asked_for_or_on_a_terminal() {
    let files = [("a.c", "#error \x1b[2J\n")];
    assert!(!stderr(&files, "").contains('\x1b'));
    assert!(stderr(&files, "-fdiagnostics-color=always").contains("\x1b[31m"));
}

#[test]
fn the_number_of_errors_is_limited() {
    let messages = stderr(&[("a.c", &"#error again\n".repeat(10))], "-fmax-errors=3");
    assert_eq!(messages.matches("error: #error again").count(), 3);
}
