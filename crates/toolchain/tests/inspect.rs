//! The stages as data.

use vitric_toolchain::inspect::{self, AssemblyLine, Inspection, LineKind, Project, Stage};
use vitric_toolchain::{Code, Cores, Kind, Libc, Options, Relocation, Source, Target};

const VARIED: &str = r#"
#include "shape.h"
int table[8];
double mean(struct shape *shape, unsigned char count) { return (shape->width + (double)shape->height) / count; }
long pick(int n, long long wide) {
    switch (n) { case 0: return table[n] % 7; case 1: return wide >> n; case 2: return -n; case 3: return ~n; case 4: return "ab"[n & 1]; }
    return n < 9 ? n * wide : pick(n - 1, wide ^ 5);
}
"#;

fn options(target: Target, level: u8, intel_syntax: bool) -> Options {
    let code = Code { intel_syntax, relocation: Relocation::Fixed, ..Code::default() };
    let mut options = Options { target, libc: Libc::Builtin, code, ..Options::default() };
    options.language.optimization = level;
    options
}

fn inspected(text: &str, stage: Stage, options: &Options) -> Inspection {
    let files = [("a.c", text), ("shape.h", "struct shape { short width; float height; };")];
    let project = Project::new(files.map(|(name, text)| (name.into(), text)));
    let (inspection, reports) =
        project.inspect(&Source { path: "a.c".into(), kind: Kind::C }, stage, options, &Cores::new(Some(1)));
    inspection.unwrap_or_else(|| panic!("{reports:?}"))
}

fn assembly(text: &str, options: &Options) -> Vec<AssemblyLine> {
    let Inspection::Assembly(lines) = inspected(text, Stage::Assembly, options) else { unreachable!() };
    lines
}

fn full_c_targets() -> impl Iterator<Item = Target> {
    Target::ALL.into_iter().filter(|target| !target.facts().takes_simple_c)
}

#[test]
fn every_instruction_that_is_generated_has_an_explanation() {
    for (target, (level, is_intel)) in
        full_c_targets().flat_map(|it| [(0, false), (2, false), (2, true)].map(|how| (it, how)))
    {
        let options = options(target, level, is_intel && inspect::has_intel_syntax(target));
        for line in assembly(VARIED, &options).iter().filter(|line| line.kind == LineKind::Instruction) {
            assert!(inspect::explain(&line.text, &options).is_some(), "{target:?}: {}", line.text);
        }
    }
}

#[test]
fn explanations_name_the_operands() {
    let cases = [
        (
            Target::X86_64,
            false,
            "movzbl 1(%rdi,%rsi,4), %eax",
            "Copies the byte at address %rdi + %rsi × 4 + 1 into %eax,",
        ),
        (Target::X86_64, true, "sub rsp, 16", "Subtracts the number 16 from rsp."),
        (Target::X86_64, true, "mov edi, OFFSET FLAT:.LC0", "Copies the address of .LC0 into edi."),
        (Target::I386, false, "again: jae .L3 # why", "Continues at .L3 if the last comparison found “above or equal”"),
        (Target::Arm, false, "rsb r0, r1, r2, lsl #3", "Subtracts r1 from r2 shifted left by 3,"),
        (Target::Arm, false, "ldrne r0, [sp], #4", "Loads the memory at address sp"),
        (Target::Sparc, false, "st %i0, [%fp-4]", "Stores %i0 into the memory at address %fp − 4."),
        (Target::Sparc, false, "bl,a .L3", "Continues at .L3, if the last comparison found “less”."),
    ];
    for (target, is_intel, line, start) in cases {
        let effect = inspect::explain(line, &options(target, 0, is_intel)).unwrap().effect;
        assert!(effect.starts_with(start), "{line}: {effect}");
    }
}

#[test]
fn only_code_and_the_data_that_it_uses_are_wanted() {
    let lines = assembly("char *name(void) {\n    return \"glass\";\n}\n", &options(Target::X86_64, 2, false));
    let wanted = lines.iter().filter(|line| !line.is_noise);
    let shown: Vec<_> =
        wanted.map(|it| (it.text.split_whitespace().next().unwrap(), it.origin.as_ref().map(|it| it.line))).collect();
    assert_eq!(shown, [(".LC0:", None), (".string", None), ("name:", Some(1)), ("movl", Some(2)), ("ret", Some(2))]);
}

#[test]
fn the_recorded_allocation_is_that_of_the_real_code() {
    for options in full_c_targets().map(|target| options(target, 2, false)) {
        let Inspection::Allocation(functions) = inspected(VARIED, Stage::Allocation, &options) else { unreachable!() };
        let drawn = functions.iter().flat_map(|function| &function.lines).map(|line| &line.text);
        let real = assembly(VARIED, &options);
        let real = real.iter().filter(|line| line.kind == LineKind::Instruction).map(|line| &line.text);
        assert_eq!(Vec::from_iter(drawn.filter(|text| !text.ends_with(':'))), Vec::from_iter(real));
        for parts in functions.iter().map(|function| &function.parts) {
            assert!(!parts.is_empty());
            for (first, second) in parts.iter().flat_map(|first| parts.iter().map(move |second| (first, second))) {
                let collides =
                    first.register.is_some() && first.register == second.register && first.value != second.value;
                assert!(!collides || first.end <= second.start || second.end <= first.start, "{first:?} {second:?}");
            }
        }
    }
}
