//! `-S` says the same as `-c`: the program works when GNU as, or our own assembler, reads the text back.

use crate::Project;

const EXPECTED: &str = "early\n7 3 1.50 b \"quoted\"\\\t\u{e9} 5 9 4 12 0 41\n";

#[test]
fn printed_assembly_assembles_and_runs() {
    let project = Project::new(&[("in.c", include_str!("inputs/everything.c"))]);
    assert_eq!(project.run("vitric run in.c"), EXPECTED);
    for flags in ["", "-fno-pie", "-fPIC -ffunction-sections -fdata-sections -fcommon -fverbose-asm"] {
        let mode = if flags == "-fno-pie" { "-no-pie" } else { "-pie" };
        assert_eq!(project.run(&format!("vitric -c {flags} in.c && gcc {mode} in.o && ./a.out")), EXPECTED, "{flags}");
        for (syntax, assembler) in [("att", "as"), ("intel", "as"), ("att", "vitric as"), ("intel", "vitric as")] {
            let build =
                format!("vitric -S -masm={syntax} {flags} in.c && {assembler} in.s -o in.o 2>&1 && gcc {mode} in.o");
            assert_eq!(project.run(&format!("{build} && ./a.out")), EXPECTED, "{build}");
        }
    }
}

#[test]
fn a_mistake_in_inline_assembly_is_shown_at_its_statement() {
    let project = Project::new(&[("in.c", "void f(void) {\n    __asm__(\"nop; mvo %eax, %ebx\");\n}\n")]);
    project.refuses("vitric -c in.c", "in.c:2:5: error: unknown instruction 'mvo', in 'mvo %eax, %ebx'");
}
