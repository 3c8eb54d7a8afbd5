//! GNU as and our assembler are given the same text, and their objects must say the same.

use base::Span;
use link::model::{Binding, Place, Symbol};
use link::{Machine, Object, elf};
use vitric_x86::Mode;
use vitric_x86::machine::X86_64;

use crate::project::Project;

/// What an object means, as sorted lines: the order of its tables and its private symbols do not count.
fn meaning(bytes: &[u8], machine: &'static Machine) -> Vec<String> {
    let object = Object::read(bytes, machine).unwrap();
    let place = |symbol: &Symbol, addend: i64| match symbol.place {
        Place::Section(section) => {
            format!("{}+{}", object.sections[section as usize].name.escape_ascii(), symbol.value as i64 + addend)
        }
        other => format!("{other:?} {}", symbol.value as i64 + addend),
    };
    let mut lines = Vec::new();
    // These tables have many right encodings; `tables` compares them.
    let is_table =
        |name: &[u8]| [".eh_frame", ".debug", ".comment", ".note"].iter().any(|it| name.starts_with(it.as_bytes()));
    for section in object.sections.iter().filter(|section| section.size() > 0 && !is_table(&section.name)) {
        let name = section.name.escape_ascii();
        lines.push(format!("{name} {:?} {:?} {} {}", section.kind, section.flags, section.align, section.size()));
        lines.extend(
            section
                .contents
                .flatten()
                .chunks(16)
                .enumerate()
                .map(|(row, bytes)| format!("{name} {row:4x}0 {bytes:02x?}")),
        );
        for relocation in section.relocations.iter() {
            let symbol = &object.symbols[relocation.symbol as usize];
            let target = match symbol.is_global() {
                true => format!("{}{:+}", object.name(symbol).escape_ascii(), relocation.addend),
                false => place(symbol, relocation.addend),
            };
            // A call to a local symbol needs no stub, so the two kinds are the same.
            let kind = if symbol.is_global() || relocation.kind != elf::R_X86_64_PLT32 {
                relocation.kind
            } else {
                elf::R_X86_64_PC32
            };
            lines.push(format!("{name} at {:x}: {} {target}", relocation.offset, machine.fixup(kind).unwrap().name));
        }
    }
    for symbol in object.symbols.iter().filter(|symbol| symbol.binding != Binding::Temporary) {
        let Symbol { binding, kind, visibility, size, .. } = symbol;
        let name = object.name(symbol).escape_ascii().to_string();
        if !name.starts_with(".L") && name != "_GLOBAL_OFFSET_TABLE_" {
            lines.push(format!("{name} {binding:?} {kind:?} {visibility:?} {size} {}", place(symbol, 0)));
        }
    }
    lines.sort();
    lines
}

/// The unwind rules and source lines by address, as readelf decodes them.
fn tables(project: &Project, object: &str) -> String {
    let frames =
        format!("readelf --debug-dump=frames-interp {object} | grep -E '^[0-9a-f]{{16}} |pc=' | sed 's/.*pc=//'");
    let lines = format!(
        "readelf --debug-dump=decodedline {object} | awk '$3 ~ /^0/ && $2 != \"-\" {{ print $1, $2, $3 }}' | sort"
    );
    project.run(&format!("{frames}; {lines}"))
}

fn agrees(project: &Project, source: &str) {
    project.run(&format!("as {source} -o gnu.o"));
    let said = project.assemble(Mode::Bits64, source, "ours.o");
    assert!(said.is_empty(), "{said:?}");
    let [gnu, ours] = ["gnu.o", "ours.o"].map(|name| meaning(&std::fs::read(project.path(name)).unwrap(), &X86_64));
    let only = |these: &[String], those: &[String]| {
        these.iter().filter(|it| !those.contains(it)).take(20).cloned().collect::<Vec<_>>()
    };
    assert!(gnu == ours, "only GNU's: {:#?}\nonly ours: {:#?}", only(&gnu, &ours), only(&ours, &gnu));
    assert_eq!(tables(project, "gnu.o"), tables(project, "ours.o"));
}

#[test]
fn directives() {
    agrees(&Project::new(&[("in.s", include_str!("inputs/directives.s"))]), "in.s");
}

#[test]
fn macros() {
    agrees(&Project::new(&[("in.s", include_str!("inputs/macros.s")), ("included.s", "\tleave\n")]), "in.s");
}

#[test]
fn instructions() {
    agrees(&Project::new(&[("in.s", include_str!("inputs/instructions.s"))]), "in.s");
}

#[test]
fn what_gcc_prints() {
    let project = Project::new(&[("in.c", include_str!("inputs/program.c"))]);
    for flags in
        ["-O0 -fno-pie", "-O3 -fPIC -g", "-O2 -masm=intel -fPIC", "-Os -masm=intel -fno-pie -fstack-protector-all"]
    {
        project.run(&format!("gcc -S {flags} in.c"));
        agrees(&project, "in.s");
    }
}

#[test]
fn a_file_as_an_editor_may_save_it() {
    let project = Project::new(&[("clean.s", "a: nop # b\n.long 1\n"), ("saved.s", "\u{feff}a:\tnop # b\r\n.long 1")]);
    assert!(project.assemble(Mode::Bits64, "clean.s", "clean.o").is_empty());
    assert!(project.assemble(Mode::Bits64, "saved.s", "saved.o").is_empty());
    project.run("cmp clean.o saved.o");
}

/// Each branch grows only after the next has, which would take a pass for each.
#[test]
fn a_long_chain_of_branches_settles() {
    let chain: String = (0..20_000).map(|n| format!("jmp .L{}\n.L{n}: .skip 125\n", n + 1)).collect();
    let project = Project::new(&[("in.s", &(chain + ".skip 200\n.L20000:"))]);
    assert!(project.assemble(Mode::Bits64, "in.s", "ours.o").is_empty());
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
        (".macro m; m; m; .endm; m", "nested too deeply"),
    ];
    for (line, phrase) in cases {
        let project = Project::new(&[("in.s", &format!("start: nop\n{line}\n"))]);
        let said = project.assemble(Mode::Bits64, "in.s", "out.o");
        assert!(said.first().is_some_and(|it| it.message.contains(phrase) && it.span > Span(11)), "{line}: {said:?}");
        assert!(!project.path("out.o").exists());
    }
}

/// Every statement of the inputs, with each character in turn replaced by something awkward.
#[test]
fn a_typing_mistake_is_never_a_crash() {
    let project = Project::new(&[]);
    let inputs =
        [include_str!("inputs/directives.s"), include_str!("inputs/macros.s"), include_str!("inputs/instructions.s")];
    let (mut accepted, mut refused) = (0, 0);
    for line in inputs.iter().flat_map(|text| text.lines()).map(str::trim) {
        for position in 0..=line.len() {
            for typo in ["", "-", "\"", "'", "\\", "(", ",", ".", "@", "[", " 0x7fffffffffffffff", "-(1<<63)", "\0"] {
                let typed = [&line[..position], typo, line.get(position + 1..).unwrap_or("")].concat();
                for syntax in ["", ".intel_syntax noprefix"] {
                    let text = format!("{syntax}\ntable: start: code: nop\n{typed}\ncode_end: table_end:");
                    *if project.accepts(&text) { &mut accepted } else { &mut refused } += 1;
                }
            }
        }
    }
    assert!(accepted > 1000 && refused > 1000);
}
