//! The shapes of `-O0` code that courses explain line by line.

use crate::Project;

/// The labels, instructions and strings, as Compiler Explorer shows them.
pub fn listing(source: &str, flags: &str) -> String {
    let assembly = Project::new(&[("a.c", source)]).run(&format!("vitric -S -O0 -fno-pie {flags} a.c -o -"));
    let is_shown = |line: &&str| {
        !line.is_empty() && (!line.starts_with('.') || line.ends_with(':') || line.starts_with(".string"))
    };
    let indent = |line: &str| format!("{}{}\n", if line.ends_with(':') { "" } else { "  " }, line.replace('\t', " "));
    assembly.lines().map(str::trim).filter(is_shown).map(indent).collect()
}

const LOOP: &str = r#"#include <stdio.h>
int main() {
    int sum = 0;
    for (int i = 1; i <= 5; i++) {
        sum += i;
    }
    printf("%d\n", sum);
    return 0;
}
"#;

#[test]
fn the_frame_pointer_prologue() {
    insta::assert_snapshot!(listing("int main() { return 0; }", ""));
}

#[test]
fn slots_in_order_of_declaration() {
    insta::assert_snapshot!(listing("int main() { int a = 5; int b = 5; int sum = a + b; return 0; }", ""));
}

#[test]
fn a_folded_sum_and_a_string() {
    let source = "#include <stdio.h>\nint main() { int sum = 5 + 5; printf(\"%d = 5 + 5\", sum); return 0; }";
    insta::assert_snapshot!(listing(source, ""));
}

#[test]
fn a_loop_is_tested_at_the_bottom() {
    insta::assert_snapshot!(listing(LOOP, "-masm=intel"));
}

#[test]
fn each_line_stands_above_its_instructions() {
    insta::assert_snapshot!(listing(LOOP, "-fverbose-asm"));
}
