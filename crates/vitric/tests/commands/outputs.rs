//! No failure leaves a part of an output, or damages an earlier one.

use crate::{HELLO, Project};

#[test]
fn a_failed_compilation_keeps_the_earlier_output() {
    let project = Project::new(&[("a.c", "int x = ;"), ("a.o", "earlier")]);
    project.refuses("vitric -c a.c", "error");
    project.refuses("vitric a.c", "error");
    assert_eq!(project.run("ls; cat a.o"), "a.c\na.o\nearlier");
}

#[test]
fn a_failed_write_keeps_the_earlier_output() {
    let project = Project::new(&[("a.c", HELLO), ("a.i", "earlier")]);
    project.refuses("trap '' XFSZ; ulimit -f 1; vitric -E a.c -o a.i", "cannot write a.i");
    assert_ne!(project.try_run("ulimit -c 0; ulimit -f 1; vitric -E a.c -o a.i").status, Some(0));
    assert_eq!(project.run("ls; cat a.i"), "a.c\na.i\nearlier");
    project.refuses("vitric -E a.c -o /dev/full", "No space left on device");
    project.refuses("vitric -c a.c -o no/such.o", "cannot write no/such.o: No such file or directory");
}

#[test]
fn an_input_is_never_overwritten() {
    let project = Project::new(&[("a.c", HELLO)]);
    project.refuses("vitric a.c -o ./a.c", "same as output file");
    project.refuses("ln -s a.c link; vitric -c a.c -o link", "same as output file");
    assert_eq!(project.run("cat a.c"), HELLO);
}

#[test]
fn devices_pipes_and_links_are_written_through() {
    let project = Project::new(&[("a.c", HELLO), ("real", "")]);
    project.run("vitric a.c -o /dev/null; test -c /dev/null");
    assert!(project.run("vitric -S a.c -o /dev/stdout").contains("main:"));
    assert_eq!(project.run("ln -s real link; vitric a.c -o link; test -L link; ./real"), "hello\n");
    assert_eq!(project.try_run("vitric -E a.c | true").stderr, "");
}

#[test]
fn saved_stages_have_gccs_names_and_build_the_same_program() {
    let project = Project::new(&[("a.c", crate::HELLO), ("b.S", "#define NAME b\nNAME:\n")]);
    for options in ["-c a.c", "-c ../x/a.c -o sub/c.o", "a.c b.S -o sub/program", "-S a.c"] {
        let files = |compiler| {
            project.run(&format!(
                "rm -rf x; mkdir -p x/sub; cp a.c b.S x; cd x; {compiler} -save-temps {options}; find . | sort"
            ))
        };
        assert_eq!(files("gcc"), files("vitric"), "{options}");
    }
    assert_eq!(
        project.run("vitric -save-temps a.c; for stage in i s o; do vitric run a-a.$stage; done"),
        "hello\n".repeat(3)
    );
}
