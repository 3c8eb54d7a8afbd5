//! `-g`, as gdb, LLVM and binutils read it.

use crate::Project;
use crate::support::targets;

const VARIABLES: &str = include_str!("inputs/variables.c");

const INLINED: &str = "volatile int sink;
static inline void inner(int n) {
    sink = n;
    __builtin_trap();
}
static inline void outer(int n) {
    if (n > 0)
        inner(n + 1);
}
int main(int count, char **words) {
    outer(count);
    return 0;
}
";

/// What gdb prints for the commands, with every address as `@`.
fn gdb(project: &Project, commands: &[&str]) -> String {
    project.write("commands", commands.join("\n"));
    let output = project.run("gdb -nx -batch -iex 'set auto-load off' -x commands ./a.out");
    regex_lite::Regex::new("0x[0-9a-f]+").unwrap().replace_all(&output, "@").into_owned()
}

#[track_caller]
fn assert_in_order(mut text: &str, parts: &[&str]) {
    for part in parts {
        text = text.split_once(part).unwrap_or_else(|| panic!("no '{part}' in:\n{text}")).1;
    }
}

#[test]
fn gdb_prints_every_kind_of_variable_as_it_does_for_gcc() {
    let project = Project::new(&[("a.c", VARIABLES)]);
    let printed = "letter point block rows *grid calls total flags both nested aligned function extended \
        complex_number truth *list->next squares sizeof(squares) global greeting per_thread GREEN (count)3";
    let mut commands: Vec<_> = ["break 38", "break 40", "run", "print total", "continue"].map(String::from).into();
    commands.extend(printed.split(' ').map(|name| format!("print {name}")));
    commands.extend(["whatis list", "ptype struct node", "whatis function", "whatis greeting"].map(String::from));
    let commands: Vec<&str> = commands.iter().map(String::as_str).collect();
    let builds = ["gcc -g a.c", "vitric -g a.c", "vitric -g -S a.c && vitric a.s", "vitric -g -S a.c && gcc a.s"];
    let [expected, ours @ ..] = builds.map(|build| {
        project.run(build);
        gdb(&project, &commands)
    });
    assert_in_order(&expected, &["$1 = 0.25", "= {0, 1, 4}", "type = Node *"]);
    ours.iter().for_each(|output| assert_eq!(*output, expected));
}

#[test]
fn gdb_steps_through_the_lines_that_it_does_for_gcc() {
    let source = "static int square(int n) {\n  int result = n * n;\n  return result;\n}\nint main(void) {\n  \
        int sum = 0;\n  for (int i = 0; i < 2; i++) {\n    if (i)\n      sum += square(i);\n    else\n      sum--;\n  }\n  \
        while (sum < 1)\n    sum++;\n  return sum - 1;\n}\n";
    let project = Project::new(&[("a.c", source)]);
    let commands: Vec<_> =
        ["break main", "run"].into_iter().chain(["step"; 9]).chain(["finish"]).chain(["next"; 6]).collect();
    let [expected, ours] = ["gcc", "vitric"].map(|compiler| {
        project.run(&format!("{compiler} -g a.c"));
        let output = gdb(&project, &commands);
        output
            .lines()
            .filter_map(|line| line.split_once('\t'))
            .map(|(number, _)| number.replace("@", ""))
            .collect::<Vec<_>>()
    });
    assert!(expected.len() > 15);
    assert_eq!(ours, expected);
}

#[test]
fn a_breakpoint_on_a_function_sees_its_parameters() {
    let project = Project::new(&[("a.c", VARIABLES)]);
    project.run("vitric -g a.c");
    let output = gdb(&project, &["break look", "run", "print *grid", "backtrace"]);
    assert_in_order(&output, &["look (letter=97 'a',", "rows=2", "a.c:21", "$1 = {1, 2}", "in main () at a.c:47"]);
}

#[test]
fn optimised_code_has_inlined_frames() {
    let project = Project::new(&[("a.c", INLINED)]);
    for build in ["vitric -O2 -g a.c", "vitric -O2 -g1 a.c", "vitric -O2 -g -S a.c && gcc a.s"] {
        project.run(build);
        let frames = ["#0 ", "inner (", "a.c:4", "#1 ", "outer (", "a.c:8", "#2 ", "main (", "a.c:11"];
        assert_in_order(&gdb(&project, &["run", "backtrace"]), &frames);
    }
}

#[test]
fn it_is_valid_on_every_target_whoever_assembles_and_links_it() {
    let project = Project::new(&[("a.c", VARIABLES), ("b.c", &INLINED.replace("main", "unused"))]);
    for target in targets().filter(|target| !target.judge.is_empty()) {
        for level in ["-O0", "-O2"] {
            let (vitric, gcc) = (format!("vitric --target={} -g {level}", target.name), target.judge.join(" "));
            let builds = [
                format!("{vitric} a.c b.c"),
                format!("{vitric} -S a.c b.c && {vitric} a.s b.s"),
                format!("{vitric} -S a.c b.c && {gcc} -c a.s b.s && {vitric} a.o b.o"),
                format!("{vitric} -c a.c b.c && {vitric} -r a.o b.o -o both.o && {vitric} both.o"),
                format!("{vitric} -ffunction-sections a.c b.c"),
            ];
            for build in builds {
                let checks = "llvm-dwarfdump --verify --quiet a.out && readelf -w a.out 2>&1 >/dev/null";
                assert_eq!(project.run(&format!("{build} && {checks}")), "", "{build}");
                let line = project.run("llvm-addr2line -se a.out 0x$(nm a.out | sed -n 's/ T main$//p')");
                assert_eq!(line, "a.c:43\n", "{build}");
            }
        }
    }
}

#[test]
fn functions_that_the_linker_drops_confuse_nothing() {
    let unused = format!("int unused(volatile int n) {{\n{}return n; }}\n", "n += n * 3;\n".repeat(2000));
    let project = Project::new(&[("a.c", INLINED), ("unused.c", &unused)]);
    project.run("vitric -g -ffunction-sections -Wl,--gc-sections unused.c a.c");
    assert_in_order(&gdb(&project, &["run", "backtrace"]), &["inner (n=2) at a.c:4", "outer (n=1) at a.c:8", "a.c:11"]);
    let info = debuginfo::DebugInfo::from_elf(&std::fs::read(project.path("a.out")).unwrap(), base::DataLayout::LP64);
    assert!(info.lines().rows().iter().all(|row| info.lines().name(row.position.file).ends_with("a.c")));
    assert_eq!(info.functions().len(), 3);
}

#[test]
fn lines_do_not_change_the_code_and_threads_change_nothing() {
    let many: String = (0..400)
        .map(|number| {
            INLINED
                .replace("inner", &format!("inner{number}"))
                .replace("outer", &format!("outer{number}"))
                .replace("main", &format!("entry{number}"))
        })
        .collect();
    let project = Project::new(&[("a.c", &many)]);
    for level in ["-O0", "-O2"] {
        let code = |option| project.run(&format!("vitric {level} {option} -c a.c && objdump -dr a.o"));
        assert_eq!(code("-g1"), code("-g -g0"));
        assert!(!project.run("readelf -S a.o").contains("debug"));
        project.run(&format!(
            "vitric {level} -g -c a.c -fthreads=1 -o one.o; vitric {level} -g -c a.c -fthreads=4; cmp a.o one.o"
        ));
    }
}

#[test]
fn hand_written_assembly_has_its_own_lines() {
    let source = "\t.globl main\nmain:\n\tmovl $1, %eax\n\n\tsubl $ONE, %eax\n\tret\n\t.section .note.GNU-stack\n";
    let project = Project::new(&[
        ("a.s", &source.replace("ONE", "1")),
        ("a.S", &format!("#define ONE 1\n{}", source.replace("ONE", "(ONE)"))),
    ]);
    for (file, lines) in [("a.s", ["a.s:3", "5\t\tsubl", "6\t\tret"]), ("a.S", ["a.S:4", "6\t\tsubl", "7\t\tret"])] {
        project.run(&format!("vitric -g {file}"));
        assert_in_order(&gdb(&project, &["break main", "run", "step", "step"]), &lines);
    }
}

#[test]
fn paths_are_mapped_and_stripping_leaves_nothing() {
    let project = Project::new(&[("a.c", INLINED)]);
    for option in ["-fdebug-prefix-map", "-ffile-prefix-map"] {
        let strings = project.run(&format!("vitric -g {option}=$(pwd -P)=/source -c $(pwd -P)/a.c && strings a.o"));
        assert!(
            strings.contains("/source/a.c")
                && !strings.contains(project.path("").to_str().unwrap().trim_end_matches('/'))
        );
    }
    assert!(!project.run("vitric -g -s a.c && readelf -S a.out").contains("debug"));
    project.refuses("vitric -gibberish a.c", "unrecognized command-line option '-gibberish'");
}

/// Memory as the program's file gives it.
struct Unstarted(Vec<(u64, Vec<u8>)>);

impl debuginfo::State for Unstarted {
    fn register(&self, _: u16) -> Option<u64> {
        None
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> bool {
        let found =
            self.0.iter().find_map(|(start, all)| all.get(address.checked_sub(*start)? as usize..)?.get(..bytes.len()));
        found.map(|found| bytes.copy_from_slice(found)).is_some()
    }
}

#[test]
fn our_reader_understands_our_data_and_gccs() {
    let project = Project::new(&[("a.c", VARIABLES)]);
    for compiler in ["vitric", "gcc"] {
        project.run(&format!("{compiler} -g -fno-pie -no-pie a.c && objcopy -O binary a.out memory"));
        let first = project.run("objdump -h a.out | awk '$1 == 0 { print $4 }'");
        let memory = (u64::from_str_radix(first.trim(), 16).unwrap(), std::fs::read(project.path("memory")).unwrap());
        let image = std::fs::read(project.path("a.out")).unwrap();
        let info = debuginfo::DebugInfo::from_elf(&image, base::DataLayout::LP64);
        let file = info.lines().files_named("a.c".as_ref()).next().unwrap();
        let (line, addresses) = info.line_breakpoints(file, 38).unwrap();
        let [source] = info.source_frames(addresses[0])[..] else { panic!("nothing is inlined") };
        assert_eq!((line, source.function, source.position.unwrap().line), (38, Some("look"), 38));
        let frame = debuginfo::Frame { address: addresses[0], state: &Unstarted(vec![memory]) };
        let shown = ["total", "function", "calls", "last", "greeting"].map(|name| {
            let variable = info.variable(name, frame.address).unwrap();
            format!(
                "{} = {}",
                info.types().declaration(variable.ty, name),
                info.value(variable, frame, Default::default())
            )
        });
        let expected = [
            "double total = <not available>",
            "int (*function)(int) = <not available>",
            "short calls = 40",
            "Node last = {value = 2, next = NULL}",
            "const char greeting[6] = \"hello\"",
        ];
        assert_eq!(shown.map(|text| text.replace("short int", "short").replace("const const", "const")), expected);
        (0..image.len()).step_by(97).for_each(|at| {
            let mut damaged = image.clone();
            damaged[at] ^= 0xa5;
            let info = debuginfo::DebugInfo::from_elf(&damaged, base::DataLayout::LP64);
            assert!(!info.source_frames(frame.address).is_empty());
            info.globals().iter().for_each(|variable| _ = info.value(variable, frame, Default::default()));
        });
    }
}
