//! Larc's tools. The programs in `inputs/larc` have in their comments the words that the simulator larcsim gives.

use crate::Project;

fn course(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project
        .run(&format!("cp {}/tests/commands/inputs/larc/*.s .; vitric aliases . larc scc", env!("CARGO_MANIFEST_DIR")));
    project
}

/// The memory that comments such as `# 0008: 004C 0061` and `# 0006: 0000 x 200` describe.
fn words_in_comments(source: &str) -> Vec<String> {
    let mut runs: Vec<_> = source.lines().filter_map(|line| line.rsplit_once("# ")?.1.split_once(": ")).collect();
    runs.sort();
    let words = |(_, run): (&str, &str)| match run.split_once(" x ") {
        Some((word, count)) => vec![format!("0x{word}"); count.parse().unwrap()],
        None => run.split(' ').map(|word| format!("0x{word}")).collect(),
    };
    runs.into_iter().flat_map(words).collect()
}

#[test]
fn programs_have_their_words_output_and_steps() {
    let project = course(&[]);
    for (name, input, output, steps) in [
        ("string", "", "Larc!\n", 8),
        ("squares", "10", "385", 60),
        ("fibonacci", "", "55", 2920),
        ("extended", "", "6\n992\n1007\n800\n", 87),
        ("far", "", "32767", 13),
        ("line", "abcdefg", "abcd", 10),
    ] {
        let words = project.run(&format!("./asm {name}.s; cat {name}.out"));
        assert_eq!(Vec::from_iter(words.lines()), words_in_comments(&project.run(&format!("cat {name}.s"))), "{name}");
        let run = project.try_run(&format!("echo {input} | ./sim --stats {name}.out"));
        assert_eq!((run.status, &*run.stdout, &*run.stderr), (Some(0), output, &*format!("instructions: {steps}\n")));
        assert_eq!(project.run(&format!("echo {input} | vitric run --target=larc --check {name}.s")), output);
    }
}

/// What a piece of code leaves in `$a0`.
fn result_of(project: &Project, code: &str) -> String {
    project.write("one.s", code.replace("; ", "\n") + "\nli $v0 2\nsyscall\nli $v0 0\nsyscall");
    project.run("./asm one.s; printf 'abc\\r\\n -12 ' | ./sim one.out")
}

#[test]
fn single_operations_give_their_results() {
    let project = course(&[]);
    for (op, left, right, result) in [
        ("mul", 0x7f00, 0x7f, 0x100),
        ("srl", 0xfff9, 2, 0x3ffe),
        ("slt", 0x8000, 0x7f, 1),
        ("sra", 0xffec, 2, -5),
        ("sltu", 2, 0xffec, 1),
        ("div", -7, 2, -3),
        ("rem", -7, 2, -1),
        ("div", 0x8000, 0xffff, -0x8000),
        ("sll", 2, 17, 4),
    ] {
        assert_eq!(
            result_of(&project, &format!("li $4 {left}; li $5 {right}; {op} $2 $4 $5")),
            result.to_string(),
            "{op}"
        );
    }
    for (code, result) in [
        (".word 0x83C8; mov $2, $3", "-56"),
        ("li $2 200", "200"),
        ("li $4 3; jalr $4 $4; li $4 9; move $2 $4", "2"),
        ("li $4 77; sw $4 -1($0); li $5 0xFFFF; lw $2 ($5)", "77"),
        ("li $2 0xFFF9", "-7"),
        ("li $1 3; li $2 100; li $3 10; syscall; move $2 $3", "3"),
        ("li $1 3; li $2 100; li $3 1; syscall; li $1 4; syscall; move $2 $1", "-12"),
        ("LI $T0 'a'; push $t0; neg $t0 $t0; push $t0; pop $a0; pop $t1; not $a0 $a0; addi $a0 $a0 0b11", "99"),
        (
            "b go; table: .word 5 go; .space 20; .word 010; go: la $4 table; lw $2 22($4); lw $5 $4 1; add $2 $2 $5",
            "34",
        ),
        ("bl add; j end; add: lwa $2 n; ret; n: .word -3; end: nop", "-3"),
    ] {
        assert_eq!(result_of(&project, code), result, "{code}");
    }
}

#[test]
fn each_branch_tests_what_its_name_says() {
    let project = course(&[]);
    for (condition, by_order) in
        [("eq", 0b010), ("ne", 0b101), ("lt", 0b100), ("ge", 0b011), ("gt", 0b001), ("le", 0b110)]
    {
        for branch in [format!("b{condition} $4 0"), format!("b{condition}z $4")] {
            let case = |(left, bit)| {
                format!("li $4 {left}; add $2 $2 {bit}; {branch} on{bit}; sub $2 $2 {bit}; on{bit}: nop; ")
            };
            assert_eq!(
                result_of(&project, &[(-300, 4), (0, 2), (300, 1)].map(case).concat()),
                by_order.to_string(),
                "{branch}"
            );
        }
    }
}

#[test]
fn simple_c_is_compiled_assembled_and_run() {
    let source = "total = 250 * 4 ;\ntotal ;\nadd = total / -7 ;\nadd ;\n\n_newline = total % 7 ;\n_newline ;\n\
        abs = - add ;\nabs = ~ abs ;\nabs ;\nB = total & 255 ;\nB = B | 5 ;\nB = 30000 - B ;\nB = B + B ;\nB ;\n";
    let printed = "1000\n-142\n6\n-143\n-6010\n";
    let terse = format!("\u{feff}{}", source.trim_end().replace(" ;", "\t;").replace(' ', "").replace('\n', "\r\n"));
    let project = course(&[("test.c", source), ("terse.c", &terse), ("small.c", "x = 3 ;\ny = x * 300 ;\ny ;\n")]);
    assert_eq!(project.run("./scc --strict test.c > test.s; ./asm test.s; ./sim test.out"), printed);
    assert_eq!(project.run("vitric run -O2 --target=larc --check terse.c"), printed);
    assert_eq!(
        project
            .run("vitric --target=larc -c test.c; vitric --target=larc test.o; cmp a.out test.out; vitric run a.out"),
        printed
    );
    project.refuses("./scc --strict terse.c", "terse.c:1:");
    insta::assert_snapshot!(
        project.run("./scc small.c | tee small.s; ./asm small.s; vitric objdump -d small.out | head -14")
    );
    let session = project.run("printf 'b 3\\nc\\np y\\n' | vitric debug --target=larc small.c");
    assert!(session.contains("small.c:3") && session.contains("900"), "{session}");
}

#[test]
fn faults_in_simple_c_have_their_place() {
    let project = course(&[]);
    for (line, message) in [
        ("b = a + c ;", "2:9: error: 'c' is used before it is assigned"),
        ("b = b ;", "2:5: error: 'b' is used before"),
        ("b ;", "2:1: error: 'b' is used before"),
        ("b = 65536 ;", "2:5: error: the constant 65536 does not fit in 16 bits"),
        ("b = -32769 ;", "does not fit in 16 bits"),
        ("b = a", "2:6: error: expected one of"),
        ("b = a + 1 + 1 ;", "at most one operator"),
        ("b = a ^ 1 ;", "before '^'"),
        ("b = 1x ;", "2:5: error: expected a variable or a decimal integer"),
        ("a ; a ;", "2:5: error: expected the end of the line"),
        ("3 ;", "expected a variable"),
        ("int main(void) { return 0; }", "Larc takes only simple C"),
        ("#include <stdio.h>", "Larc takes only simple C"),
    ] {
        project.write("bad.c", format!("a = 1 ;\n{line}\n"));
        let outcome = project.try_run("./scc bad.c");
        let is_reported = outcome.stderr.contains(message) && outcome.stderr.contains('^');
        assert!(is_reported && outcome.stdout.is_empty() && outcome.status == Some(1), "{line}: {outcome:?}");
    }
}

#[test]
fn faults_in_assembly_and_at_run_time_are_named() {
    let project =
        course(&[("words.out", "# by hand\r\n1000000100000000\r\n\r\n 0xf000 # halt"), ("bad.out", "0x8100\n0xF00\n")]);
    assert_eq!(project.run("./sim words.out"), "");
    project.refuses("./sim bad.out", "bad.out:2:1: expected 16 binary digits");
    project.refuses(": > empty.out; ./sim empty.out", "no instructions");
    project.refuses("./asm words.out", "must end in '.s'");
    for (code, message) in [
        ("add $12 $1 $1", "one.s:2:1: error: $12 is kept for the assembler"),
        ("beqz $1 nowhere", "one.s:2:1: error: the label 'nowhere' is never defined"),
        ("li $1 65536", "expected a number from -32768 to 65535"),
        (".data\nnop", "among the data"),
        ("x: nop\nx: nop", "already defined"),
        (".space 65536", "at most 65536"),
        ("div $1 $1 $0", "division by zero"),
        ("li $1 9\nsyscall", "no system call 9"),
        ("li $1 4\nsyscall", "the input line 'ten' is not an integer"),
    ] {
        project.write("one.s", format!("nop\n{code}\n"));
        project.refuses("./asm one.s; echo ten | ./sim one.out", message);
    }
}

#[test]
fn the_larcsim_dialect_is_read_on_request() {
    let source = "li $1 1  # print\nLI $2 20\nli $3 200\nsyscall\nli $14 41\nlw $2 $14 0xF\nli $1 2\nsyscall\nli $1 0\nsyscall\n\
        @40\n-5\n@20\n'# # a character\n\"a # b \\n \n";
    let project = course(&[("sample.s", source)]);
    assert_eq!(
        project.run("./asm --larcsim sample.s; ./sim sample.out; ./sim --larcsim sample.s"),
        "#a # b \n -5".repeat(2)
    );
    project.refuses("./asm sample.s", "$14 is kept");
    project.refuses("./asm --larcsim fibonacci.s", "fibonacci.s:3:9: error: expected a basic instruction, not 'jal'");
}
