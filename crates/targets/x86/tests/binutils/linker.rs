//! Each scenario is linked by GNU ld and by us from the same arguments, and both results must behave as stated.

use judge::Project;

use crate::{I386, JUDGE};

const LIBRARIES: &str = "/usr/lib/x86_64-linux-gnu";

/// Adds the start-up files and libraries that a compiler driver would.
fn complete(project: &Project, arguments: &str) -> String {
    let has = |option| arguments.split(' ').any(|word| word == option);
    let common = format!("-L. -L{LIBRARIES} --eh-frame-hdr");
    if has("-r") || has("-nostdlib") {
        return arguments.into();
    } else if has("-shared") {
        return format!("{common} {arguments} -lc");
    }
    let (start, rest) = match (has("-static"), has("-pie")) {
        (true, is_pie) => {
            let gcc = project.run("dirname $(gcc -print-libgcc-file-name)");
            let rest = format!("-L{} --start-group -lgcc -lgcc_eh -lc --end-group --no-dynamic-linker", gcc.trim());
            (if is_pie { "rcrt1.o" } else { "crt1.o" }, rest)
        }
        (false, is_pie) => (if is_pie { "Scrt1.o" } else { "crt1.o" }, "-lc -I /lib64/ld-linux-x86-64.so.2".into()),
    };
    format!("{common} {LIBRARIES}/{start} {LIBRARIES}/crti.o {arguments} {rest} {LIBRARIES}/crtn.o")
}

fn link(project: &Project, arguments: &str) -> link::Linked {
    project.link(JUDGE.isa, &complete(project, arguments))
}

/// After `links`, by either linker, `check` must print `expected`.
fn both(project: &Project, links: &[&str], check: &str, expected: &str) {
    for arguments in links {
        project.run(&format!("ld {}", complete(project, arguments).replace('$', "\\$")));
    }
    assert_eq!(project.run(check), expected, "with GNU ld");
    for arguments in links {
        let linked = link(project, arguments);
        assert!(linked.diagnostics.is_empty(), "{arguments}: {:?}", linked.diagnostics);
        let output = arguments.split(' ').skip_while(|&word| word != "-o").nth(1).unwrap();
        assert_eq!(project.run(&format!("readelf -aW {output} 2>&1 >/dev/null")), "", "{arguments}");
    }
    assert_eq!(project.run(check), expected, "after {links:?}");
}

/// The link must fail with both linkers. Returns all that we say.
fn refused(project: &Project, arguments: &str) -> String {
    assert!(project.attempt(&format!("ld {}", complete(project, arguments))).is_err(), "GNU ld accepts {arguments}");
    let linked = link(project, arguments);
    assert!(linked.image.is_none());
    format!("{:?}", linked.diagnostics)
}

/// Compiler flags, and the linker flags that go with them.
const PROGRAMS: [(&str, &str); 6] = [
    ("-fPIE", "-pie"),
    ("-fPIC -fno-plt", "-pie -z now"),
    ("-fno-pie", "-no-pie"),
    ("-fno-pie", "-static"),
    ("-fPIC", "-static -pie"),
    ("-fPIC -mtls-dialect=gnu2 -ffunction-sections -fdata-sections", "-pie --gc-sections"),
];

fn in_every_kind_of_program(files: &[(&str, &str)], expected: &str) {
    let project = Project::new(files);
    let objects = files.iter().map(|(name, _)| name.replace(".c", ".o")).collect::<Vec<_>>().join(" ");
    for (compile, kind) in PROGRAMS {
        project.run(&format!("gcc -O1 -g -c {compile} *.c"));
        both(&project, &[&format!("{kind} -o program {objects}")], "./program", expected);
    }
}

#[test]
fn library_variables_and_functions_have_one_address() {
    let source = r#"
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        extern char **environ;
        int (*const table[])(const char *) = { puts };
        extern int absent(void) __attribute__((weak));
        int main(void) {
            int (*volatile direct)(const char *) = puts;
            clearenv(), setenv("ONLY", "one", 1);
            fprintf(stdout, "%s %d %d %s\n", environ[0], table[0] == direct, absent ? absent() : 7, realpath("/.", 0));
        }"#;
    in_every_kind_of_program(&[("main.c", source)], "ONLY=one 1 7 /\n");
}

#[test]
fn constructors_run_by_priority() {
    let first = r#"
        #include <stdio.h>
        __attribute__((constructor)) static void plain(void) { puts("plain"); }
        __attribute__((constructor(300))) static void late(void) { puts("300"); }
        __attribute__((destructor)) static void last(void) { puts("end"); }
        int main(void) { puts("main"); }"#;
    let second =
        r#"int puts(const char *); __attribute__((constructor(200))) static void early(void) { puts("200"); }"#;
    in_every_kind_of_program(&[("a.c", first), ("b.c", second)], "200\n300\nplain\nmain\nend\n");
}

const THREADS_MAIN: &str = r#"
    #include <pthread.h>
    #include <stdio.h>
    extern __thread int counter;
    static __thread _Alignas(64) char own[3] = "ab";
    static __thread long zero;
    int bump(void);
    static void *work(void *step) {
        counter += (long)step, own[0]++, zero++;
        int bumped = bump();
        printf("%d %d %s %ld %d\n", bumped, counter, own, zero, (int)((long)own % 64));
        return 0;
    }
    int main(void) {
        pthread_t thread;
        work((void *)1), pthread_create(&thread, 0, work, (void *)2), pthread_join(thread, 0);
    }"#;
const THREADS_OTHER: &str = "
    __thread int counter = 40;
    static __thread int first = 100, second;
    int bump(void) { return ++counter + first++ + ++second; }";
const THREADS_OUTPUT: &str = "143 42 bb 1 0\n144 43 bb 1 0\n";

#[test]
fn thread_local_variables_in_programs() {
    in_every_kind_of_program(&[("main.c", THREADS_MAIN), ("other.c", THREADS_OTHER)], THREADS_OUTPUT);
}

#[test]
fn thread_local_variables_in_libraries() {
    let project = Project::new(&[("main.c", THREADS_MAIN), ("other.c", THREADS_OTHER)]);
    for model in ["", "-fno-plt", "-mtls-dialect=gnu2", "-ftls-model=initial-exec"] {
        project.run(&format!("gcc -O1 -c -fPIC {model} main.c other.c"));
        let links = ["-shared -o libother.so other.o", "-pie -o program main.o -lother -rpath $ORIGIN"];
        both(&project, &links, "./program", THREADS_OUTPUT);
    }
}

#[test]
fn indirect_functions() {
    let source = r#"
        #include <stdio.h>
        static int chosen(void) { return 5; }
        static int (*resolve(void))(void) { return chosen; }
        int outer(void) __attribute__((ifunc("resolve")));
        static int inner(void) __attribute__((ifunc("resolve")));
        int (*volatile stored)(void) = outer;
        int main(void) { printf("%d\n", outer() + inner() + stored()); }"#;
    in_every_kind_of_program(&[("main.c", source)], "15\n");
}

#[test]
fn common_weak_and_section_symbols() {
    let first = r#"
        #include <stdio.h>
        __attribute__((common)) char shared[4];
        __attribute__((weak)) int choice = 1;
        static const int one __attribute__((section("list"), used)) = 1;
        extern const int __start_list[], __stop_list[];
        extern char etext, end;
        void fill(void);
        int main(void) {
            fill();
            printf("%d %d %d %d\n", shared[3], choice, (int)(__stop_list - __start_list),
                   &etext < shared && shared < &end);
        }"#;
    let second = r#"
        __attribute__((common)) char shared[4096];
        int choice = 2;
        static const int two __attribute__((section("list"), used)) = 2;
        void fill(void) { __builtin_memset(shared, 9, sizeof shared); }"#;
    in_every_kind_of_program(&[("a.c", first), ("b.c", second)], "9 2 2 1\n");
}

#[test]
fn the_unwinder_finds_every_function() {
    let source = r#"
        #include <execinfo.h>
        #include <stdio.h>
        int unused(int n) { return n + 1; }
        __attribute__((noinline)) int depth(int n) {
            void *frames[32];
            return n ? depth(n - 1) + 100 : backtrace(frames, 32);
        }
        int main(void) { printf("%d\n", depth(5) - depth(0)); }"#;
    in_every_kind_of_program(&[("main.c", source)], "505\n");
}

#[test]
fn archives_give_only_what_is_needed() {
    let project = Project::new(&[
        ("main.c", "int puts(const char *), ping(int); int main(void) { puts(ping(3) ? \"odd\" : \"even\"); }"),
        ("ping.c", "int pong(int); int ping(int n) { return pong(n); }"),
        ("pong.c", "int last(int); int pong(int n) { return last(n); }"),
        ("last.c", "int last(int n) { return n % 2; }"),
        ("extra.c", "int puts(const char *); __attribute__((constructor)) void extra(void) { puts(\"extra\"); }"),
    ]);
    project.run("gcc -c *.c && ar rcs liba.a ping.o last.o extra.o && ar rcsT libb.a pong.o");
    both(&project, &["-pie -o program main.o --start-group -la -lb --end-group"], "./program", "odd\n");
    both(
        &project,
        &["-pie -o program main.o --whole-archive liba.a --no-whole-archive libb.a"],
        "./program",
        "extra\nodd\n",
    );
    both(&project, &["-pie -o program -u extra main.o -la -lb -la"], "./program", "extra\nodd\n");
    both(&project, &["-r -o joined.o main.o ping.o pong.o", "-pie -o program joined.o -la"], "./program", "odd\n");
    assert!(link(&project, "-pie -o program -lb -la main.o").image.is_some(), "a library may come first");
}

#[test]
fn shared_libraries_export_and_interpose() {
    let project = Project::new(&[
        (
            "main.c",
            r#"int printf(const char *, ...), call(void); extern int value; int hook(void) { return 2; }
                      int main(void) { value = 10; printf("%d\n", call()); }"#,
        ),
        ("library.c", "int value = 1; int hook(void) { return 1; } int call(void) { return hook() + value; }"),
    ]);
    project.run("gcc -c -fPIC library.c && gcc -c -fno-pie main.c");
    let program = "-no-pie -o program main.o -lthing --as-needed -lm -rpath $ORIGIN";
    let check = "cp libthing.so libthing.so.1 && ./program && readelf -d program | grep -o 'lib[a-z]*\\.so[.0-9]*'";
    let needed = "libthing.so.1\nlibc.so.6\n";
    both(
        &project,
        &["-shared -soname libthing.so.1 -o libthing.so library.o", program],
        check,
        &format!("12\n{needed}"),
    );
    let bound = "-shared -Bsymbolic-functions --hash-style=both -h libthing.so.1 -o libthing.so library.o";
    both(&project, &[bound, program], check, &format!("11\n{needed}"));
}

#[test]
fn versions_are_defined_and_chosen() {
    let project = Project::new(&[
        (
            "library.c",
            r#"int old(void) { return 1; } int new(void) { return 2; } int api_more(void) { return 3; } int secret;
                         __asm__(".symver old, get@ONE; .symver new, get@@TWO");"#,
        ),
        ("versions", "# comment\nONE { global: get; local: *; };\nTWO { global: get; extern \"C\" { api_*; }; } ONE;"),
        (
            "main.c",
            r#"int printf(const char *, ...), get(void), first(void); __asm__(".symver first, get@ONE");
                      int main(void) { printf("%d %d\n", first(), get()); }"#,
        ),
    ]);
    project.run("gcc -c -fPIC *.c");
    let links = ["-shared --version-script versions -o libv.so library.o", "-pie -o program main.o -lv -rpath $ORIGIN"];
    let check = "./program && nm -D --defined-only libv.so | grep -v ' A ' | cut -c20- | LC_ALL=C sort";
    both(&project, &links, check, "1 2\napi_more@@TWO\nget@@TWO\nget@ONE\n");
}

#[test]
fn plugins_see_exported_names() {
    let project = Project::new(&[
        (
            "main.c",
            r#"#include <dlfcn.h>
                      int printf(const char *, ...), offered = 6;
                      int main(void) { void *it = dlopen("./plugin.so", RTLD_LAZY);
                                       printf("%d\n", it ? ((int (*)(void))dlsym(it, "run"))() : -1); }"#,
        ),
        ("plugin.c", "extern int offered; int never(void); int run(void) { return offered ? offered : never(); }"),
        ("list", "{ offered; };"),
    ]);
    project.run("gcc -c -fPIC *.c");
    for (option, expected) in [("-E", "6\n"), ("--dynamic-list=list", "6\n"), ("-s", "-1\n")] {
        both(
            &project,
            &["-shared -o plugin.so plugin.o", &format!("-pie {option} -o program main.o")],
            "./program",
            expected,
        );
    }
    assert!(refused(&project, "-shared -z defs -o plugin.so plugin.o").contains("undefined reference to 'never'"));
}

#[test]
fn garbage_is_dropped_and_names_are_redirected() {
    let source = r#"
        int printf(const char *, ...), missing(void), __real_atoi(const char *), atoi(const char *), other(void);
        int unused(void) { return missing(); }
        int __wrap_atoi(const char *text) { return __real_atoi(text) + 1; }
        int four(void) { return 4; }
        int main(void) { printf("%d %d\n", atoi("7"), other()); }"#;
    let project = Project::new(&[("main.c", source)]);
    project.run("gcc -c -g -ffunction-sections main.c");
    let arguments = "-pie --gc-sections --wrap=atoi --defsym other=four --build-id -o program main.o";
    both(
        &project,
        &[arguments],
        "./program && ! nm program | grep unused && readelf -n program | grep -c 'Build ID'",
        "8 4\n1\n",
    );
    let map = link(&project, &format!("{arguments} -Map map")).map.unwrap().to_string();
    assert!(map.contains("main.o:(.text.main)") && !map.contains("unused"), "{map}");
}

#[test]
fn programs_are_hardened_and_can_be_stripped_and_debugged() {
    let project = Project::new(&[("main.c", "int puts(const char *);\nint main(void) { puts(\"hi\"); }")]);
    project.run("gcc -c -g main.c");
    let check = "readelf -lW program | awk '/GNU_STACK/ { print $7 } /GNU_RELRO/ { print $1 }'
                 addr2line -se program $(nm program | awk '$3 == \"main\" { print $1 }') && strip program && ./program";
    both(&project, &["-pie -z relro -o program main.o"], check, "RW\nGNU_RELRO\nmain.c:2\nhi\n");
}

#[test]
fn mistakes_are_explained() {
    let project = Project::new(&[
        ("root.c", "double sqrt(double); double root(double x) { return sqrt(x); } int count = 1;"),
        ("main.c", "int count = 2; int *where(void) { return &count; } int main(void) {}"),
        ("local.c", "extern __thread int count; int get(void) { return count; }"),
    ]);
    project.run("gcc -c -fno-pie *.c && head -c 200 main.o > short.o");
    let cases = [
        (
            "-o program root.o",
            &["reference to 'sqrt'", "function 'root' of root.o", "add -lm", "needs a function 'main'"][..],
        ),
        ("-o program root.o main.o -lm", &["multiple definition of 'count'", "root.o and again in main.o"]),
        ("-pie -o program main.o", &["function 'where' of main.o", "-fPIE"]),
        ("-shared -o program main.o", &["-fPIC"]),
        ("-o program main.o local.o", &["thread-local in one file"]),
        ("-o program main.o -lnothing", &["cannot find -lnothing"]),
        ("-o program short.o", &["short.o: the file is damaged"]),
        ("-o program main.c", &["main.c: this is not an object"]),
    ];
    for (arguments, phrases) in cases {
        let said = refused(&project, arguments);
        assert!(phrases.iter().all(|phrase| said.contains(phrase)), "{arguments}: {said}");
    }
}

#[test]
fn a_damaged_object_is_never_a_crash() {
    let project = Project::new(&[("main.c", "__thread int n; const char *s = \"x\"; void _start(void) { n += *s; }")]);
    project.run("gcc -c -O1 -fPIE main.c");
    let sound = std::fs::read(project.path("main.o")).unwrap();
    let (mut failures, machine) = (0, &vitric_x86::machine::X86_64);
    for (position, byte) in (0..sound.len()).flat_map(|position| [(position, 0xff), (position, 3)]) {
        let mut bytes = sound.clone();
        bytes[position] = byte;
        let Ok(object) = link::Object::read(&bytes, machine) else { continue };
        let words = ["-pie", "--gc-sections"].map(|word| link::Argument::Word(word.into()));
        let arguments = words.into_iter().chain([link::Argument::Object("main.o".into(), Box::new(object))]);
        failures += usize::from(
            link::link(machine, link::Command::parse(arguments.collect()).unwrap(), &project).image.is_none(),
        );
    }
    assert!(failures > 0);
}

#[test]
fn i386_objects_with_implicit_addends() {
    let source = r#"
        static const char text[] = "..linked\n";
        const char *pointer = text + 2;
        void _start(void) {
            __asm__ volatile("int $0x80" :: "a"(4), "b"(1), "c"(pointer), "d"(7) : "memory");
            __asm__ volatile("int $0x80" :: "a"(1), "b"(0));
        }"#;
    let project = Project::new(&[("start.c", source)]);
    project.run("gcc -m32 -fno-pie -S start.c");
    assert!(project.assemble(I386, "start.s", "start.o").is_empty());
    assert!(project.link(I386, "-o program start.o").diagnostics.is_empty());
    assert_eq!(
        project.run("ld -m elf_i386 -o judge start.o && qemu-i386 judge && qemu-i386 program"),
        "linked\nlinked\n"
    );
}
