//! Samples of instructions are encoded directly, and printed. GNU as and our own assembler must make the same bytes
//! of that text.

use std::fmt::Write;

use asm::{Batch, Encoder, Isa, Item, Listing, Options};
use base::Span;
use base::symbol::{Globals, SymbolInfo};
use link::Object;
use link::model::Place;

use crate::project::Collector;
use crate::{Judge, Project};

/// The bytes between each named symbol of the code and the next.
fn pieces(object: &Object) -> Vec<Vec<u8>> {
    let code = object.sections[0].contents.flatten();
    let labels =
        object.symbols.iter().filter(|it| it.place == Place::Section(0) && object.name(it).starts_with(b"sample"));
    let mut bounds: Vec<usize> = labels.map(|symbol| symbol.value as usize).chain([code.len()]).collect();
    bounds.sort_unstable();
    bounds.windows(2).map(|pair| code[pair[0]..pair[1]].to_vec()).collect()
}

impl<T: Isa> Judge<T> {
    /// The bytes of each sample.
    pub fn encoded(&self, project: &Project, samples: &[T::Inst]) -> Vec<Vec<u8>> {
        let (mut globals, mut batch, mut encoder) = (Globals::default(), Batch::default(), Encoder::default());
        for (index, &inst) in samples.iter().enumerate() {
            let symbol = globals.symbols.add(format_args!("sample{index}"), SymbolInfo::default());
            let mut listing = Listing { symbol, items: vec![Item::Inst(inst, Span::NONE)], ..Listing::default() };
            encoder.encode(&self.isa, &mut listing, &mut batch);
        }
        let host = &mut Collector(project, Vec::new());
        pieces(&asm::build(self.isa, &globals, vec![batch], &Options::default(), host).unwrap())
    }

    /// Returns the bytes of each sample.
    pub fn agrees_on(&self, samples: &[T::Inst]) -> Vec<Vec<u8>> {
        let mut text = format!("{}\n", self.isa.syntax_directive());
        let preamble = text.lines().count();
        for (index, inst) in samples.iter().enumerate() {
            write!(text, "sample{index}:").unwrap();
            self.isa.print(inst, &|_, _| unreachable!("the samples have no anchors"), &mut text);
        }
        let project = Project::new(&[("in.s", &text)]);
        project.run(&format!("{} --no-warn in.s -o gnu.o", self.assembler));
        let said = project.assemble(self.isa, "in.s", "ours.o");
        assert!(said.is_empty(), "{said:?}");
        let read = |name| std::fs::read(project.path(name)).unwrap();
        let [expected, parsed] =
            ["gnu.o", "ours.o"].map(|name| pieces(&Object::read(&read(name), self.isa.facts().machine).unwrap()));
        for (way, ours) in [("encoded", self.encoded(&project, samples)), ("parsed", parsed)] {
            assert_eq!([expected.len(), ours.len()], [samples.len(); 2]);
            let rows =
                text.lines().skip(preamble).zip(expected.iter().zip(ours)).filter(|(_, (gnu, ours))| *gnu != ours);
            let show = |(line, (gnu, ours))| format!("{line}: {ours:02x?}, but GNU has {gnu:02x?}\n");
            let differences = rows.map(show).take(30).collect::<String>();
            assert!(differences.is_empty(), "{way}:\n{differences}");
        }
        expected
    }
}
