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

#[test]
fn cross_targets_link_with_glibc_and_with_what_gcc_compiles() {
    let main = r#"#include <errno.h>
        #include <math.h>
        #include <pthread.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        int onwards(int), shared(int);
        _Thread_local int own = 5;
        int back(int n) { return n + own; }
        int ahead(int n) { return onwards(n + 1); }
        void *work(void *given) { own++; pthread_exit(strdup(given)); }
        int main(int count, char **words) {
            pthread_t thread;
            void *copy;
            pthread_create(&thread, NULL, work, "copied"), pthread_join(thread, &copy);
            size_t (*volatile length)(const char *) = strlen;
            fprintf(stdout, "%s %zu %d %.3f %lld\n", (char *)copy, length(copy), ahead(count), sin(count), 123456789012LL / -count);
            return !(strtol("99999999999", NULL, 10) && errno == ERANGE);
        }"#;
    // On ARM this is Thumb code, with jumps to ARM code and to the library.
    let other = "#include <stdlib.h>\nint back(int); static __thread int kept = 1; int onwards(int n) { return n > 9 ? rand() : back(n * kept++); }";
    let project = Project::new(&[("main.c", main), ("other.c", other)]);
    for (target, triple) in [("i386", "i686-linux-gnu"), ("arm", "arm-linux-gnueabihf")] {
        for (theirs, ours) in
            [("-fno-pie -fno-plt", "-O0"), ("-fPIC", "-O2 -fstack-protector-all"), ("-fno-pie", "-O2 -static")]
        {
            project.run(&format!("{triple}-gcc -O2 {theirs} -c other.c; vitric --target={target} --sysroot=/usr/{triple} {ours} main.c other.o -lm"));
            assert_eq!(
                project.run(&format!("qemu-{target} -L /usr/{triple} -E LD_LIBRARY_PATH=/lib a.out")),
                "copied 6 7 0.841 -123456789012\n",
                "{target} {ours}"
            );
            assert_eq!(project.run("readelf -d a.out").contains("libc.so.6"), !ours.contains("static"));
        }
    }
}
