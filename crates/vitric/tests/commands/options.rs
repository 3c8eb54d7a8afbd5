//! Options that build systems rely on.

use crate::{HELLO, Project};

#[test]
fn macros_and_folders_come_from_the_command_line() {
    let files = [
        ("a.c", "#include \"q.h\"\n#include <s.h>\nA B C F(1) G"),
        ("q/q.h", "q"),
        ("s/s.h", "s"),
        ("g.h", "#define G g"),
    ];
    let flags = "-DA -D B=b -DC -UC '-DF(x)=x+x' -iquote q -isystem s -include g.h";
    assert_eq!(Project::new(&files).run(&format!("vitric -E -P {flags} a.c")), "q\ns\n1 b C 1+1 g\n");
}

#[test]
fn response_files_nest_and_quote() {
    let project = Project::new(&[
        ("outer", "-E -P\r\n@inner"),
        ("inner", "'-DA=1 2' -DB=\\\"x\\\""),
        ("loop", "@loop"),
        ("a.c", "A B"),
    ]);
    assert_eq!(project.run("vitric @outer a.c"), "1 2 \"x\"\n");
    project.refuses("vitric @loop", "name itself");
}

#[test]
fn make_rules_match_gcc() {
    let source = "#include <stdio.h>\n#include \"a b$#.h\"\n#include \"sub/c.h\"\n";
    let project = Project::new(&[("a.c", source), ("a b$#.h", ""), ("sub/c.h", "#include \"d.h\""), ("sub/d.h", "")]);
    for script in [
        "CC -MM -MP a.c",
        "CC -MM -MT 'x y' -MQ '$z' a.c",
        "CC -MMD -c a.c -o sub/o.o; cat sub/o.d",
        "CC -c -Wp,-MMD,k a.c; cat k",
    ] {
        let [ours, theirs] =
            ["vitric", "gcc"].map(|compiler| project.run(&script.replace("CC", compiler)).replace("\n\n", "\n"));
        assert_eq!(ours, theirs, "{script}");
    }
    assert!(project.run("vitric -M a.c").contains("/usr/include/stdio.h"));
}

#[test]
fn unknown_options_are_errors_and_harmless_ones_are_not() {
    let project = Project::new(&[("a.c", HELLO)]);
    project.run("vitric -c a.c -g -pipe -flto=auto -march=native -fno-plt -Wcast-align -Wformat=2 -Wno-such -fstack-protector-strong");
    for option in ["-fno-such", "-Wsuch", "-Werror=such", "-mavx2", "--such", "-fshort-wchar", "-fpack-struct"] {
        project.refuses(&format!("vitric -c a.c {option}"), &format!("unrecognized command-line option '{option}'"));
    }
    project.refuses("vitric -c a.c -fsanitize=address", "valgrind");
    project.refuses("vitric -c a.c -std=c98", "invalid value");
    project.refuses("vitric a.c -o", "missing argument to '-o'");
    project.refuses("vitric", "no input files");
    project.refuses("vitric -c b.c", "b.c: No such file or directory");
}

#[test]
fn the_warning_options_decide_the_severity() {
    let project = Project::new(&[("a.c", "#if UNKNOWN\n#endif\n#warning hello\nint x;\n")]);
    let severities = |flags: &str| {
        let stderr = project.try_run(&format!("vitric -fsyntax-only {flags} a.c")).stderr;
        let lines = stderr.lines().filter(|line| line.starts_with("a.c"));
        lines.map(|line| line.split(": ").nth(1).unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(severities(""), "warning");
    assert_eq!(severities("-Wundef -Wno-cpp"), "warning");
    assert_eq!(severities("-Werror=undef"), "error warning");
    assert_eq!(severities("-Wundef -Wno-error=undef -Werror"), "warning error");
    assert_eq!(severities("-Wundef -Werror -w"), "");
}

#[test]
fn questions_are_answered() {
    let project = Project::new(&[]);
    assert!(project.run("vitric --version").starts_with("vitric 0."));
    assert!(project.run("vitric --help").contains("vitric run"));
    assert_eq!(project.run("vitric -dumpmachine"), "x86_64-linux-gnu\n");
    assert!(project.run("vitric -print-file-name=libc.so").ends_with("/libc.so\n"));
    assert!(project.run("vitric -E -v -x c /dev/null 2>&1").contains(" /usr/include\nEnd of search list."));
}
