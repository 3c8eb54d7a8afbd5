//! Archives and the helper routines. The linker's own tests are with the target.

use crate::Project;

const FILES: [(&str, &str); 4] = [
    (
        "main.c",
        "int printf(const char *, ...), one(void), two(void); int main(void) { printf(\"%d\\n\", one() + two()); }",
    ),
    ("a/util.c", "int one(void) { return 1; }"),
    ("b/util.c", "int two(void) { return 2; }"),
    ("a_rather_long_name.c", "int unused;"),
];

#[test]
fn archives_are_the_same_as_gnu_ar_makes() {
    let project = Project::new(&FILES);
    project.run("for file in a/util b/util a_rather_long_name; do gcc -c $file.c -o $file.o; done");
    let steps =
        ["rcs LIB a/util.o b/util.o", "q LIB a_rather_long_name.o", "-r -u LIB a/util.o", "d LIB a_rather_long_name.o"];
    for step in steps {
        project.run(&format!(
            "vitric ar {}; ar {} 2>/dev/null",
            step.replace("LIB", "ours.a"),
            step.replace("LIB", "gnu.a")
        ));
        let [ours, gnu] =
            ["ours.a", "gnu.a"].map(|it| project.run(&format!("ar t {it}; ar p {it} | cksum; nm -s {it}")));
        assert_eq!(ours, gnu, "{step}");
    }
    assert_eq!(project.run("gcc main.c ours.a && ./a.out && vitric run main.c gnu.a"), "3\n3\n");
    assert_eq!(project.run("vitric ar t gnu.a && vitric ar x gnu.a && cmp util.o b/util.o"), "util.o\nutil.o\n");
}

#[test]
fn a_failed_change_leaves_the_archive() {
    let project = Project::new(&FILES);
    project.run("vitric ar rc lib.a main.c && cp lib.a before.a");
    project.refuses("vitric ar r lib.a a/util.c absent.o", "absent.o: No such file");
    project.refuses("vitric ar d lib.a main.c absent.o", "has no 'absent.o'");
    project.refuses("vitric ar rb main.c lib.a a/util.c", "not a supported key");
    project.refuses("vitric ar r main.c a/util.c", "main.c: this is not an archive");
    project.run("cmp lib.a before.a && grep -q printf main.c");
}

#[test]
fn helper_routines_agree_with_libgcc() {
    let project = Project::new(&[("helpers.c", include_str!("inputs/helpers.c"))]);
    let expected = project.run("gcc -c helpers.c && gcc helpers.o -lm && ./a.out");
    assert!(expected.lines().count() > 100);
    assert_eq!(project.run("vitric helpers.o -lm && ./a.out"), expected);
}

#[test]
fn a_program_may_replace_one_helper() {
    let source = "__int128 __divti3(__int128 a, __int128 b) { return 7; }
                  int main(void) { volatile __int128 a = 100, b = 9; return a / b * 10 + a % b != 71; }";
    Project::new(&[("main.c", source)]).run("vitric run main.c");
}

#[test]
fn a_magnitude_needs_no_library() {
    let source =
        "#include <math.h>\nint main(int n, char **words) { return fabs(-n) + fabsf(-2 * n) + fabsl(4 * n) != 7; }";
    Project::new(&[("a.c", source)]).run("vitric a.c && ./a.out");
}
