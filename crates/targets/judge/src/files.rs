//! GNU as and our assembler are given the same text, and their objects must say the same.

use asm::Isa;
use base::Span;
use link::fixup::Target;
use link::model::{Binding, Place, Symbol};
use link::{Fixup, Machine, Object};

use crate::{Judge, Project};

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
    let is_table = |name: &[u8]| {
        [".eh_frame", ".debug", ".comment", ".note", ".ARM.attributes", ".gnu.attributes"]
            .iter()
            .any(|it| name.starts_with(it.as_bytes()))
    };
    for section in object.sections.iter().filter(|section| section.size() > 0 && !is_table(&section.name)) {
        let name = section.name.escape_ascii();
        lines.push(format!("{name} {:?} {:?} {} {}", section.kind, section.flags, section.align, section.size()));
        let mut bytes = section.contents.flatten().into_owned();
        for relocation in section.relocations.iter() {
            let symbol = &object.symbols[relocation.symbol as usize];
            let target = match symbol.is_global() {
                true => format!("{}{:+}", object.name(symbol).escape_ascii(), relocation.addend),
                false => place(symbol, relocation.addend),
            };
            let Fixup { target: counts_to, base, field, .. } = *machine.fixup(relocation.kind).unwrap();
            // A call to a local symbol needs no stub, so the two kinds are the same.
            let counts_to = if counts_to == Target::Callee && !symbol.is_global() { Target::Symbol } else { counts_to };
            lines.push(format!("{name} at {:x}: {target} {counts_to:?} {base:?} {field:?}", relocation.offset));
            if !machine.explicit_addends {
                field.patch(&mut bytes[relocation.offset as usize..], 0, machine.big_endian).unwrap();
            }
        }
        lines.extend(bytes.chunks(16).enumerate().map(|(row, bytes)| format!("{name} {row:4x}0 {bytes:02x?}")));
    }
    for symbol in object.symbols.iter().filter(|symbol| symbol.binding != Binding::Temporary) {
        let Symbol { binding, kind, visibility, size, .. } = symbol;
        let name = object.name(symbol).escape_ascii().to_string();
        if !name.starts_with(".L") && !name.starts_with('$') && name != "_GLOBAL_OFFSET_TABLE_" {
            lines.push(format!("{name} {binding:?} {kind:?} {visibility:?} {size} {}", place(symbol, 0)));
        }
    }
    lines.sort();
    lines
}

/// The unwind rules and source lines by address, as readelf decodes them.
fn tables(project: &Project, object: &str) -> String {
    let frames = format!(
        "readelf --debug-dump=frames-interp {object} | grep -E '^[0-9a-f]{{8,16}} [^0-9]|pc=' | sed 's/.*pc=//'"
    );
    let lines = format!(
        "readelf --debug-dump=decodedline {object} | awk '$3 ~ /^0/ && $2 != \"-\" {{ print $1, $2, $3 }}' | sort"
    );
    project.run(&format!("{frames}; {lines}"))
}

impl<T: Isa> Judge<T> {
    /// Leaves the two objects as `gnu.o` and `ours.o`.
    pub fn agrees(&self, project: &Project, source: &str) {
        project.run(&format!("{} {source} -o gnu.o", self.assembler));
        let said = project.assemble(self.isa, source, "ours.o");
        assert!(said.is_empty(), "{said:?}");
        let machine = self.isa.facts().machine;
        let [gnu, ours] = ["gnu.o", "ours.o"].map(|name| meaning(&std::fs::read(project.path(name)).unwrap(), machine));
        let only = |these: &[String], those: &[String]| {
            these.iter().filter(|it| those.binary_search(it).is_err()).take(20).cloned().collect::<Vec<_>>()
        };
        assert!(gnu == ours, "only GNU's: {:#?}\nonly ours: {:#?}", only(&gnu, &ours), only(&ours, &gnu));
        assert_eq!(tables(project, "gnu.o"), tables(project, "ours.o"));
    }

    /// Each line must be refused at its place, with a message that has its phrase.
    pub fn refuses(&self, cases: &[(&str, &str)]) {
        for (line, phrase) in cases {
            let project = Project::new(&[("in.s", &format!("start: nop\n{line}\n"))]);
            let said = project.assemble(self.isa, "in.s", "out.o");
            assert!(
                said.first().is_some_and(|it| it.message.contains(phrase) && it.span > Span(11)),
                "{line}: {said:?}"
            );
            assert!(!project.path("out.o").exists());
        }
    }

    /// Assembles every line of `input` after `preamble`, with each character in turn replaced by something awkward.
    pub fn survives_typos(&self, input: &str, preamble: &str) {
        let project = Project::new(&[]);
        let (mut accepted, mut refused) = (0, 0);
        for line in input.lines().map(str::trim) {
            for position in 0..=line.len() {
                for typo in ["", "-", "\"", "'", "\\", "(", ",", ".", "@", "[", " 0x7fffffffffffffff", "-(1<<63)", "\0"]
                {
                    let typed = [&line[..position], typo, line.get(position + 1..).unwrap_or("")].concat();
                    let text = format!("{preamble}\ntable: start: code: nop\n{typed}\ncode_end: table_end:");
                    *if project.accepts(self.isa, &text) { &mut accepted } else { &mut refused } += 1;
                }
            }
        }
        assert!(accepted > 500 && refused > 500);
    }
}
