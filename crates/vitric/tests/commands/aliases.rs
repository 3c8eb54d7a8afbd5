//! vitric under other names.

use crate::{HELLO, Project};

#[test]
fn links_are_made_and_nothing_is_overwritten() {
    let project = Project::new(&[("lab/scc", "a student's own")]);
    assert_eq!(
        project.run("vitric aliases lab larc; vitric aliases lab larc ulm; ls lab | xargs"),
        "asm scc sim ulm ulmas ulmcc ulmld ulmranlib\n"
    );
    project.refuses("vitric aliases lab gnu scc", "lab/scc exists already");
    assert_eq!(project.run("cat lab/scc; test ! -e lab/cc"), "a student's own");
    project.refuses("vitric aliases lab mips", "there is no set 'mips'");
    assert!(project.run("lab/ulmas --help").starts_with("usage: ulmas"));
}

#[test]
fn the_gnu_names_do_each_stage() {
    let project = Project::new(&[("hello.c", HELLO)]);
    let stages = "vitric aliases tools gnu; tools/cpp hello.c hello.i; tools/cc1 hello.i; tools/as -o hello.o hello.s
        tools/ar rc libhello.a hello.o; tools/ranlib libhello.a; tools/ld -r -o joined.o hello.o
        tools/cc -L. -lhello; ./a.out; echo __STDC__ | tools/cpp -P";
    assert_eq!(project.run(stages), "hello\n1\n");
}
