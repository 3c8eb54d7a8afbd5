//! No failure leaves a part of an output, or damages an earlier one.

use crate::{HELLO, Project};

/// Each way to write a file: a command that writes `$o`, and one of the files that it reads.
const WRITERS: [(&str, &str); 17] = [
    ("vitric -c a.c -o $o", "a.c"),
    ("vitric -S a.c -o $o", "a.h"),
    ("vitric -E a.c -o $o", "a.h"),
    ("vitric -E - -o $o < a.c", "a.c"),
    ("vitric cpp a.c $o", "a.c"),
    ("vitric -M a.c -o $o", "a.c"),
    ("vitric -fsyntax-only -MD -MF $o a.c", "a.h"),
    ("vitric @flags -o $o", "flags"),
    ("vitric a.c -L. -lb -o $o", "libb.a"),
    ("vitric b.o -shared -Wl,--version-script=versions -o $o", "versions"),
    ("vitric b.o -shared -Wl,-Map=$o -o /dev/null", "b.o"),
    ("vitric as b.s -o $o", "data"),
    ("vitric ld -r b.o -o $o", "b.o"),
    ("vitric ulmcc u.c -o $o", "u.c"),
    ("vitric ulmas u.s -o $o", "u.s"),
    ("vitric ulmld u.o -o $o", "u.o"),
    ("vitric asm l.s -o $o", "l.s"),
];

/// Every output here is longer than the 512 bytes of `ulimit -f 1`.
fn inputs() -> Project {
    let project = Project::new(&[
        ("a.c", &format!("#include \"a.h\"\n{HELLO}")),
        ("a.h", &format!("char text[] = \"{:600}\";\n", "")),
        ("flags", "-c a.c"),
        ("versions", "{ local: *; };"),
        ("b.s", ".globl b\nb: .incbin \"data\"\n"),
        ("data", "data"),
        ("u.c", &format!("char text[] = \"{:600}\";\n", "")),
        ("u.s", ".globl _start\n_start: .space 600\n"),
        ("l.s", &".word 1\n".repeat(600)),
    ]);
    project.run("vitric -c b.s; vitric ar r libb.a b.o; vitric ulmas u.s -o u.o; echo earlier > out");
    project
}

/// The names and contents of all files.
fn state(project: &Project) -> String {
    project.run("ls -A; cksum *")
}

#[test]
fn a_failed_compilation_keeps_the_earlier_output() {
    let project =
        Project::new(&[("a.c", "int x = ;\n#error"), ("b.c", "int main() { void f(); f(); }"), ("a.o", "earlier")]);
    let before = state(&project);
    for options in ["-c -MD a.c", "a.c", "-E a.c -o a.o", "-S a.c -o a.o", "b.c -o a.o -Wl,-Map=map", "ar r a.o b.c"] {
        project.refuses(&format!("vitric {options}"), "error");
        assert_eq!(state(&project), before, "{options}");
    }
    project.refuses("vitric -c b.c -o no/such.o", "cannot write no/such.o: No such file or directory");
}

#[test]
fn a_failed_write_keeps_the_earlier_output() {
    let project = inputs();
    project.run("ln -s absent dangling; vitric ar r ulm.a u.o");
    let state = || project.run("ls -A; cksum out *.a");
    let archivers = ["vitric ar r libb.a a.h", "vitric ranlib libb.a", "vitric ulmranlib ulm.a", "vitric ar x libb.a"];
    let before = state();
    for command in WRITERS.map(|writer| writer.0).into_iter().chain(archivers) {
        for output in ["out", "new", "dangling"] {
            project.refuses(&format!("o={output}; trap '' XFSZ; ulimit -f 1; {command}"), "File too large");
            let killed = project.try_run(&format!("o={output}; ulimit -c 0; ulimit -f 1; {command}"));
            assert!(killed.status != Some(0) && state() == before, "{command}");
        }
    }
    for (command, _) in WRITERS {
        project.refuses(&format!("o=/dev/full; {command}"), "No space left on device");
        project.run(&format!("o=/dev/null; {command}; test -c /dev/null"));
    }
    for command in ["-E a.c", "ar t libb.a", "objdump -h b.o", "--version"] {
        project.refuses(&format!("vitric {command} > /dev/full"), "No space left on device");
    }
}

/// The signal is sent once the nameless file is among the open ones. On a busy machine that may be too late.
#[test]
fn a_signal_leaves_the_earlier_output_or_a_whole_new_one() {
    let project = Project::new(&[("a.s", ".data; .space 1 << 30")]);
    let whole = project.run("vitric -c a.s; ls -A; stat -c %s a.o");
    for signal in ["INT", "TERM", "KILL"] {
        project.write("a.o", "earlier");
        let watcher = format!("until ls -l /proc/$$/fd | grep -q deleted; do kill -0 $$; done; kill -{signal} $$");
        let outcome = project.try_run(&format!("({watcher}) & exec vitric -c a.s"));
        let left = project.run("ls -A; stat -c %s a.o");
        assert!(left == whole || outcome.status != Some(0) && left == "a.o\na.s\n7\n", "{signal}: {left}");
    }
}

#[test]
fn an_input_is_never_overwritten() {
    let project = inputs();
    for (command, input) in WRITERS {
        project.run(&format!("ln -sf {input} soft; ln -f {input} hard"));
        let before = state(&project);
        for output in [input, &format!("$PWD/./{input}"), "soft", "hard"] {
            project.refuses(&format!("o={output}; {command}"), "same as output file");
        }
        assert_eq!(state(&project), before, "{command}");
    }
    project.refuses("vitric ar r libb.a ./libb.a", "same as output file");
    project.refuses("vitric ar r outer.a libb.a; mv outer.a libb.a; vitric ar x libb.a", "same as output file");
}

#[test]
fn holes_read_back_as_zeros() {
    let project =
        Project::new(&[("a.c", "char a[1 << 20] = {[5] = 1, [1 << 19] = 2}; int main() { return a[1 << 19] - 2; }")]);
    project.run("vitric -c a.c; vitric -c a.c -o - | cmp - a.o; vitric a.o; vitric a.o -o - | cmp - a.out; ./a.out");
    project.run("head -c 65536 /dev/zero > z; vitric ar r z.a z; mv z zeros; vitric ar x z.a; cmp z zeros");
}

#[test]
fn devices_pipes_and_links_are_written_through() {
    let project = Project::new(&[("a.c", HELLO), ("real", "")]);
    project.run("vitric a.c -o /dev/null; test -c /dev/null");
    assert!(project.run("vitric -S a.c -o /dev/stdout").contains("main:"));
    assert_eq!(project.run("ln -s real link; vitric a.c -o link; test -L link; ./real"), "hello\n");
    assert_eq!(project.run("ln -s new dangling; vitric a.c -o dangling; test -L dangling; ./new"), "hello\n");
    for command in ["-E a.c", "-S a.c -o -", "objdump -d real"] {
        assert_eq!(project.try_run(&format!("vitric {command} | true")).stderr, "");
    }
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
