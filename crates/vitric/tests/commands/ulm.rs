//! The ULM's tools, against the words and results that the course's own give.

use crate::Project;

const HELLO: &str = "extern void puts(char *text);\n\nint main() {\n    puts(\"hello, world!\\n\");\n}\n";
const PUTS: &str = "extern void putchar(char);\nvoid puts(char *text) {\n    while (*text) putchar(*text++);\n}\n";

/// Has the hand-written files, and the tools under their own names.
fn course(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.run(&format!("cp {}/tests/commands/inputs/ulm/*.s .; vitric aliases bin ulm", env!("CARGO_MANIFEST_DIR")));
    project
}

const ASSEMBLE_ALL: &str = "for f in *.c; do ulmcc $f; done; for f in *.s; do ulmas -o ${f%.s}.o $f; done";

/// The words of a file's text segment.
fn text_of(project: &Project, name: &str) -> Vec<String> {
    let file = project.run(&format!("cat {name}"));
    let lines = file.lines().take_while(|line| !["#DATA", "#BSS", "#SYMTAB"].iter().any(|it| line.starts_with(it)));
    let bytes = |line: &str| Some(line.split('#').next()?.split_once(':')?.1.replace(' ', ""));
    lines.filter_map(bytes).collect()
}

fn known_text(name: &str) -> Vec<&'static str> {
    let block =
        include_str!("inputs/ulm/texts.txt").split("\n\n").find_map(|it| it.strip_prefix(name)?.strip_prefix(':'));
    block.unwrap().split_whitespace().collect()
}

fn status(project: &Project, script: &str) -> (String, Option<i32>) {
    let outcome = project.try_run(script);
    (outcome.stdout, outcome.status)
}

#[test]
fn each_instruction_has_its_word_and_is_read_back() {
    let project = course(&[]);
    project.run("ulmas words.s");
    let words: Vec<_> =
        include_str!("inputs/ulm/words.s").lines().skip(1).map(|line| &line[line.len() - 8..]).collect();
    assert_eq!(text_of(&project, "a.out"), words);
    project.run("sed -n 's/^0x.*#//p' a.out > again.s; ulmas -o again.o again.s");
    assert_eq!(text_of(&project, "again.o"), words);
}

/// Loads any value, a word at a time.
fn load(value: i128, register: u8) -> String {
    let value = value as u64;
    format!(" ldzwq @w3({value}), %{register}\n")
        + &[2, 1, 0].map(|word| format!(" shldwq @w{word}({value}), %{register}\n")).concat()
}

#[test]
fn operations_give_their_results_and_flags() {
    const MIN: i128 = i64::MIN as i128;
    const MAX: i128 = i64::MAX as i128;
    let rows: [(&str, i128, i128, &[i128], &str); 20] = [
        ("addq", 1, -1, &[0], "je jb jle"),
        ("addq", 1, MAX, &[MIN], "jg ja"),
        ("subq", 1, 0, &[-1], "jb jl jle"),
        ("subq", 1, MIN, &[MAX], "jl jle ja"),
        ("subq", -1, 1, &[2], "jb jg"),
        ("mulq", -1, -1, &[1, -2], "jb jg"),
        ("imulq", -3, 7, &[-21], "jg ja"),
        ("divq", 10, 5, &[0x1999_9999_9999_999a, 0, 1], "jg ja"),
        ("idivq", 2, -7, &[-3, -1], "jg ja"),
        ("idivq", -2, 7, &[-3, 1], "jg ja"),
        ("shlq", 1, MIN + 1, &[2], "jb jg"),
        ("sarq", 4, -256, &[-16], "jg ja"),
        ("andq", 0xf0, 0x0f, &[0], "je jle"),
        ("orq", MIN, 1, &[MIN + 1], "jg ja"),
        // Our choices, where the course's simulator misbehaves.
        ("addq", MIN, MIN, &[0], "je jb jl jle"),
        ("subq", MIN, 0, &[MIN], "jb jg"),
        ("idivq", 2, MIN, &[MIN / 2, 0], "jg ja"),
        ("idivq", -1, MIN, &[MIN, 0], "jg ja"),
        ("shlq", 64, -1, &[-1], "jg ja"),
        ("adcq", -1, 1, &[0], "je jb jle"),
    ];
    let project = course(&[]);
    for (op, a, b, results, taken) in rows {
        let mut source = [load(a, 4), load(b, 5), load(1, 6), format!(" {op} %4, %5, %8\n")].concat();
        for jump in ["je", "jb", "jl", "jg", "jle", "ja"] {
            source += &format!(" {jump} 8\n jmp {}\n", 8 + 4 * jump.len());
            source.extend(jump.chars().chain([' ']).map(|letter| format!(" putc '{letter}'\n")));
        }
        for (register, &result) in (8..).zip(results) {
            source += &format!("{} subq %4, %{register}, %0\n je 8\n halt {register}\n", load(result, 4));
        }
        project.write("one.s", source + " halt 0");
        assert_eq!(project.run("ulmas one.s; ulm a.out").trim(), taken, "{op} {a}, {b}");
    }
}

#[test]
fn one_file_runs_without_linking() {
    let project = course(&[]);
    assert_eq!(status(&project, "ulmas table.s; ulm a.out"), ("A\n".into(), Some(43)));
    assert_eq!(text_of(&project, "a.out"), known_text("table"));
    assert!(project.run("cat a.out").contains("0x000000000000002C: 01 41 FE D4 00 08 00 0E"));
    assert_eq!(status(&project, "vitric run --target=ulm table.s"), ("A\n".into(), Some(43)));
    let as_saved = r#"printf '\357\273\277%s' "$(sed 's/  */\t/g; s/$/\r/' $f)" > saved.$f"#;
    let script = format!(
        "for f in table.s a.out; do {as_saved}; done; ulmas -o again saved.table.s; cmp again a.out; ulm saved.a.out"
    );
    assert_eq!(status(&project, &script), ("A\n".into(), Some(43)));
}

#[test]
fn two_files_link_with_data_and_zeros() {
    let project = course(&[]);
    project.run("ulmas -o a.o caller.s; ulmas -o b.o triangle.s; ulmld a.o b.o");
    assert_eq!(text_of(&project, "a.out"), known_text("triangle"));
    assert_eq!(status(&project, "./a.out"), (String::new(), Some(55)));
    let object = project.run("cat a.o");
    for line in [
        "0x0000000000000008: 56 00 38 04",
        "#DATA 8\n0x0000000000000030: 01",
        "0x0000000000000038: 00 00 00 00 00 00 00 0A\n#BSS 8 8\n#SYMTAB\n",
        "T _start               0x0000000000000000\n",
        "d arg                  0x0000000000000008\n",
        "U tri                  0x0000000000000000\n",
        "b out                  0x0000000000000000\n",
        "text 0x0000000000000020  8 16 absolute [bss]+0\n",
        "text 0x0000000000000014  8 16 absolute tri\n",
        "text 0x0000000000000008  8 16 absolute [data]+8\n",
    ] {
        assert!(object.replace("# arg:\n", "").contains(line), "no {line:?} in\n{object}");
    }
    project.run("sed 's/ 8 16 / 1 2 /' a.o > bytes.o; sed 's/absolute tri/absolute @w0(tri + 0)/' a.o > later.o");
    for object in ["bytes.o", "later.o"] {
        project.run(&format!("ulmld {object} b.o"));
        assert_eq!(text_of(&project, "a.out"), known_text("triangle"));
    }
    assert_eq!(status(&project, "echo .text | ulmas caller.s - triangle.s; ulm a.out"), (String::new(), Some(55)));
    project.refuses("ulmas caller.s triangle.s", "triangle.s:3:1: error: '.bss' holds only zeros");
    project.refuses("ulm a.o", "'tri' is undefined");
    project.refuses("ulmld -o none a.o || { test ! -e none; exit 1; }", "undefined reference to 'tri'");
    project.refuses("ulmld a.o b.o b.o", "multiple definition of 'tri'");
    project.refuses("ulmld a.o caller.s", "caller.s:2:9: expected a hexadecimal digit");
}

#[test]
fn compiled_c_links_with_hand_written_assembly() {
    let wrong = HELLO.replace("void", "int");
    let files = [
        ("empty.c", "int main() {\n}\n"),
        ("answer.c", "int main() { return 42; }"),
        ("hello.c", HELLO),
        ("hello2.c", &wrong),
        ("by_c.c", PUTS),
    ];
    let project = course(&files);
    project.run(ASSEMBLE_ALL);
    assert_eq!(project.run("ulmld -o empty empty.o crt0.o; ulm empty"), "");
    assert_eq!(text_of(&project, "empty"), known_text("empty"));
    assert_eq!(status(&project, "ulmld -o answer answer.o crt0.o; ulm answer").1, Some(42));
    assert_eq!(text_of(&project, "answer")[8], "56002A04");
    assert_eq!(project.run("ulmld -o hello hello.o puts.o crt0.o; ulm hello"), "hello, world!\n");
    assert_eq!(text_of(&project, "hello"), known_text("by hand"));
    assert_eq!(project.run("ulmld -o hello hello.o putchar.o by_c.o crt0.o; ulm --check hello"), "hello, world!\n");
    // The course's compiler makes other code for this `puts`, and its program must run too.
    project.write("theirs", known_text("compiled").join("\n") + "\n68656C6C6F2C20776F726C64210A00");
    assert_eq!(project.run("ulm theirs"), "hello, world!\n");

    assert_eq!(project.run("ulmld -o hello2 hello2.o puts.o crt0.o; ulm hello2"), "V");
    assert!(project.try_run("ulm --check hello2").stderr.contains("never written"));
    assert!(!["V", "hello, world!\n"].contains(&&*project.run("ulm --random-memory=1 hello2")));
    insta::assert_snapshot!(project.run("cat hello.s by_c.s; diff hello.s hello2.s || true"));
}

#[test]
fn an_inlined_putchar_is_one_instruction() {
    let inline = "static inline void putchar(char c) { __asm__ volatile(\"putc %0\" : : \"r\"(c)); }";
    let project = course(&[("hello.c", HELLO), ("by_c.c", &PUTS.replace("extern void putchar(char);", inline))]);
    let assembly = project.run(&format!("{ASSEMBLE_ALL}; ulmcc -O1 by_c.c; grep -v '#' by_c.s"));
    assert!(assembly.matches("putc ").count() == 1 && !assembly.contains("putchar"), "{assembly}");
    assert_eq!(project.run("ulmas -o by_c.o by_c.s; ulmld hello.o by_c.o crt0.o; ulm a.out"), "hello, world!\n");
}

#[test]
fn the_firmware_reads_and_writes_blocks() {
    let source = "long transfer(int descriptor, char *buffer, long count, long service) {
            long result;
            __asm__ volatile(\"trap %1, %2, %0\" : \"=r\"(result) : \"r\"(service), \"r\"(&descriptor) : \"memory\");
            return result;
        }
        int main() {
            char line[20];
            __asm__(\"putc '>'\");
            return transfer(1, line, transfer(0, line, sizeof line, 0), 1) - transfer(7, line, 1, 1);
        }";
    let project =
        course(&[("echo.c", source), ("unknown.s", " ldzwq 9, %4\n trap %4, %0, %0"), ("end.s", " getc %4\n halt %4")]);
    assert_eq!(
        status(&project, &format!("{ASSEMBLE_ALL}; ulmld echo.o crt0.o; echo four | ulm a.out")),
        (">four\n".into(), Some(6))
    );
    project.refuses("ulm unknown.o", "no service 9");
    assert_eq!(status(&project, "ulm end.o < /dev/null").1, Some(255));
}

#[test]
fn a_library_with_an_index_gives_only_what_is_needed() {
    let project = course(&[("hello.c", HELLO), ("by_c.c", PUTS), ("spare.c", "int spare;")]);
    project.run(&format!("{ASSEMBLE_ALL}; mkdir lib; ar rc lib/libc.a crt0.o putchar.o by_c.o spare.o"));
    assert_eq!(project.run("ulmld hello.o -Llib -lc; ulm a.out; grep -c '^B spare' a.out"), "hello, world!\n1\n");
    assert!(
        project
            .run("ulmranlib lib/libc.a; ulmranlib lib/libc.a; ar p lib/libc.a __SYMTAB_INDEX")
            .starts_with("T _start                      crt0.o\n")
    );
    let origins = project
        .run("ULM_LIBRARY_PATH=none:lib ulmld hello.o '-(' -l c '-)'; grep '^# from' a.out | head -5; ulm a.out");
    let members = ["crt0.o", "by_c.o", "putchar.o"].map(|member| format!("# from: lib/libc.a({member})\n")).concat();
    assert_eq!(origins, format!("# from: <start>\n# from: hello.o\n{members}hello, world!\n"));
    assert!(project.run("vitric objdump -dr lib/libc.a").contains("R_ULM_UNSIGNED16\tputchar"));
}

#[test]
fn the_linker_adds_helpers_but_no_library() {
    let sums = "struct big { long all[40]; } a = {{3}}, b;\nint main() { volatile double x = 1.5; b = a; return x * b.all[0] * 2; }";
    let project = course(&[("sums.c", sums), ("hello.c", HELLO)]);
    assert_eq!(status(&project, &format!("{ASSEMBLE_ALL}; ulmld sums.o crt0.o; ulm a.out")).1, Some(9));
    project.refuses("ulmld hello.o crt0.o", "undefined reference to 'puts'");
    project.refuses("ulmld sums.o", "undefined reference to '_start'");
}

#[test]
fn a_large_program_needs_the_large_model() {
    let project = course(&[("large.c", "char filler[70000] = {1};\nint last;\nint main() { return last + 7; }")]);
    project.refuses(&format!("{ASSEMBLE_ALL}; ulmld large.o crt0.o"), "-mcmodel=large");
    assert_eq!(
        status(&project, "ulmcc -mcmodel=large large.c; ulmas -o large.o large.s; ulmld large.o crt0.o; ulm a.out").1,
        Some(7)
    );
    assert_eq!(
        status(&project, "vitric --target=ulm -c large.c; vitric --target=ulm large.o; vitric run a.out").1,
        Some(7)
    );
}

#[test]
fn the_assembly_language_has_the_courses_rules() {
    let source = "\t.equ R, 5\nhalt\tldzwq late, %R+1 # a label may be named like an instruction\n\t.equ late, 1\n\t.equ late, 2\n\
        \t.byte 1\nodd\tjz skip\n\t.long (0 - 8) / 0x100000000\n.L1\t.word .L1 - halt, '\\a'\n.data\n\t.equ skip, 8\n";
    let project = course(&[("rules.s", source)]);
    project.run("ulmas rules.s");
    assert_eq!(text_of(&project, "a.out").concat(), "560002060100000042000002FFFFFFFF00100007");
    for (line, message) in [
        (" addq -1, %2, %2", "bad.s:2:2: error: 'addq' needs a number from 0 to 255"),
        (" ldswq 0xFFFF, %4", "from -32768 to 32767"),
        (" jz 6", "a multiple of 4"),
        (" movq 8(%1, %2), %4", "expected ')'"),
        (" halt %256", "no register %256"),
        (" .byte 256", "does not fit"),
        ("halt %4", "'halt' is a label"),
    ] {
        project.write("bad.s", format!(" nop\n{line}\n"));
        project.refuses("ulmas table.s bad.s", message);
    }
}

#[test]
fn faults_stop_the_machine_with_their_place() {
    let project = course(&[]);
    for (program, message) in [
        ("FF000000 00000000", "0x4"),
        ("18010004", "misaligned"),
        ("35000004", "division by zero"),
        ("320000FF", "after %255"),
        ("FF000000\nFF00 00G0", "p:2:8: expected a hexadecimal digit"),
    ] {
        project.write("p", program);
        project.refuses("ulm p", message);
    }
}

#[test]
fn a_program_file_can_be_debugged() {
    let project =
        course(&[("twice.c", "int twice(int n) {\n    return 2 * n;\n}\nint main() {\n    return twice(21);\n}\n")]);
    project.run("ulmcc -g twice.c; ulmas -o twice.o twice.s; ulmas -o crt0.o crt0.s; ulmld twice.o crt0.o");
    for input in ["a.out", "--target=ulm twice.c"] {
        let session = project.run(&format!("printf 'b twice\\nc\\np n\\nbt\\n' | vitric debug {input}"));
        assert!(session.contains("21") && session.contains("twice.c:2") && session.contains("twice.c:5"), "{session}");
    }
}
