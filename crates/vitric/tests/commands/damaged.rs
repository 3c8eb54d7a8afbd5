//! The kinds of damage to objects that once crashed a tool. `cargo xtask fuzz` looks for more.

use crate::Project;

/// Assembles `a.o`, and sets four bytes to all ones, counting from the place of the only copy of `mark`.
fn damaged(source: &str, mark: u64, distance: isize) -> Project {
    let project = Project::new(&[("a.s", source)]);
    project.run("vitric -c a.s");
    let mut object = std::fs::read(project.path("a.o")).unwrap();
    let place = object.windows(8).position(|bytes| bytes == mark.to_le_bytes()).unwrap();
    object[place.wrapping_add_signed(distance)..][..4].fill(0xff);
    project.write("a.o", object);
    project
}

#[test]
fn a_name_outside_its_table() {
    let project = damaged(".globl a; a = 0x5678", 0x5678, -8);
    for command in ["ar r a.a a.o", "ld a.o"] {
        project.refuses(&format!("vitric {command}"), "the file is damaged");
    }
}

#[test]
fn a_field_outside_its_section() {
    let project = damaged(".data; .space 0x1234; .quad .", 0x1234, 0);
    project.write("ulm.o", "#TEXT 4\n0x0: 09 07 00 00\n#SYMTAB\n#FIXUPS\ntext 0x48 0 64 absolute [text]+0\n");
    for options in ["", "-r"] {
        project.refuses(&format!("vitric ld {options} a.o"), "a relocation");
        project.refuses(&format!("vitric ulmld {options} ulm.o"), "ulm.o:5:1: this field lies outside");
    }
}

#[test]
fn a_size_that_the_file_only_claims() {
    let source = ".section .eh_frame, \"a\", @nobits; .space 1 << 40";
    let project = Project::new(&[("a.s", source), ("ulm.o", "#TEXT 4\n0x0: 00\n0xF0000000: 00\n")]);
    project.refuses("ulimit -v 1000000; vitric -shared a.s", "must stay below 4 GiB");
    project.refuses("ulimit -v 1000000; vitric ulmld ulm.o", "must stay below 64 MiB");
}
