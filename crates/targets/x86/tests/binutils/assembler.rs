//! GNU as and our assembler are given the same text, and their objects must say the same.

use judge::Project;

use crate::JUDGE;

#[test]
fn directives() {
    JUDGE.agrees(&Project::new(&[("in.s", include_str!("inputs/directives.s"))]), "in.s");
}

#[test]
fn macros() {
    JUDGE.agrees(&Project::new(&[("in.s", include_str!("inputs/macros.s")), ("included.s", "\tleave\n")]), "in.s");
}

#[test]
fn instructions() {
    JUDGE.agrees(&Project::new(&[("in.s", include_str!("inputs/instructions.s"))]), "in.s");
}

#[test]
fn what_gcc_prints() {
    let project = Project::new(&[("in.c", include_str!("inputs/program.c"))]);
    for flags in
        ["-O0 -fno-pie", "-O3 -fPIC -g", "-O2 -masm=intel -fPIC", "-Os -masm=intel -fno-pie -fstack-protector-all"]
    {
        project.run(&format!("gcc -S {flags} in.c"));
        JUDGE.agrees(&project, "in.s");
    }
}

/// Each branch grows only after the next has, which would take a pass for each.
#[test]
fn a_long_chain_of_branches_settles() {
    let chain: String = (0..20_000).map(|n| format!("jmp .L{}\n.L{n}: .skip 125\n", n + 1)).collect();
    let project = Project::new(&[("in.s", &(chain + ".skip 200\n.L20000:"))]);
    assert!(project.assemble(JUDGE.isa, "in.s", "ours.o").is_empty());
    assert_eq!(project.run("size -A ours.o | awk '/text/ { print $2 }'"), format!("{}\n", 20_000 * 130 + 200));
}

#[test]
fn mistakes_are_refused_at_their_line() {
    let cases = [
        ("mvo %eax, %ebx", "unknown instruction 'mvo'"),
        ("vpxor %ymm0, %ymm0, %ymm0", "AVX is not supported"),
        ("movl %eax, %rbx", "does not take such operands"),
        ("mov (%rax), (%rbx)", "does not take such operands"),
        ("mov %ah, %sil", "ah, bh, ch and dh"),
        ("movb $300, %al", "too large"),
        ("addq $0x80000000, %rax", "does not take such operands"),
        ("mov (%rax,%rbx,3), %eax", "scale"),
        ("mov (%rax,%rsp), %eax", "cannot form an address"),
        ("push %eax", "does not take such operands"),
        ("lock add %eax, %ebx", "'lock' needs"),
        ("jmp 1b", "no label '1:'"),
        ("jmp .Lnowhere", "'.Lnowhere' is never defined"),
        ("loop far; .skip 200; far:", "too far away"),
        ("start:", "'start' is already defined"),
        (".long start * 2", "needs a number"),
        (".long 1 / 0", "division by zero"),
        (".set a, b; .set b, a; .long a", "in terms of itself"),
        (".ascii \"open", "no closing quote"),
        (".balign 3", "power of two"),
        (".org 0", "backwards"),
        (".if 1", "no '.endif'"),
        (".macro m", "no '.endm'"),
        (".rept 1 << 40; nop; .endr", "too much text"),
        (".cfi_startproc", "no '.cfi_endproc'"),
        (".include \"absent.s\"", "cannot read 'absent.s'"),
        (".unheard_of", "unknown directive"),
        (".macro m; m; m; .endm; m", "nested more than 100 deep"),
    ];
    JUDGE.refuses(&cases);
}

#[test]
fn a_typing_mistake_is_never_a_crash() {
    let inputs =
        [include_str!("inputs/directives.s"), include_str!("inputs/macros.s"), include_str!("inputs/instructions.s")];
    for syntax in ["", ".intel_syntax noprefix"] {
        JUDGE.survives_typos(&inputs.concat(), syntax);
    }
}
