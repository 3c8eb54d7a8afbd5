//! The program as the linker leaves it, and as the loader lays it out.

use debugger::Session;
use serde::Serialize;
use sim::Rights;
use toolchain::MappedSection;
use toolchain::inspect::Origin;

use super::program::{self, Run};
use super::{Address, Bench};
use crate::message::Answer;

const MOST_INSTRUCTIONS: usize = 50_000;

#[derive(Serialize)]
pub struct Image {
    entry: Address,
    sections: Vec<Section>,
    /// The project's own.
    code: Vec<Instruction>,
}

#[derive(Serialize)]
struct Section {
    name: String,
    address: Address,
    size: u64,
    inputs: Vec<Input>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    file: String,
    is_own: bool,
    address: Address,
    size: u64,
    symbols: Vec<String>,
}

#[derive(Serialize)]
pub struct Instruction {
    label: Option<String>,
    pub address: Address,
    bytes: Vec<u8>,
    text: String,
    origin: Option<Origin>,
}

#[derive(Serialize)]
pub struct Area {
    name: &'static str,
    start: Address,
    end: Address,
    size: u64,
    rights: Vec<&'static str>,
    /// The project's own functions and variables.
    symbols: Vec<(Address, String)>,
}

/// The instructions from an address up to another, or to the first that cannot be read.
pub fn disassembly(session: &Session, mut address: u64, end: u64) -> impl Iterator<Item = Instruction> {
    let process = &session.process;
    std::iter::from_fn(move || {
        let (text, next) = process.disassemble(address).filter(|_| address < end)?;
        let mut bytes = vec![0; next.wrapping_sub(address) as usize * usize::from(process.facts().unit)];
        process.read(address, &mut bytes)?;
        let label = process.image().symbol_at(address).filter(|it| it.address == address).map(|it| it.name.clone());
        let origin = program::origin(&session.locations(address)[0]);
        Some(Instruction { label, address: Address(std::mem::replace(&mut address, next)), bytes, text, origin })
    })
}

/// A teaching machine loads code and data as one piece, which the linker's map can take apart.
fn split_off_data(area: sim::Area, sections: &[MappedSection]) -> Vec<sim::Area> {
    let end = area.address.wrapping_add(area.size);
    let data =
        sections.iter().find(|it| it.name == ".data" && it.size > 0 && (area.address + 1..end).contains(&it.address));
    match data.filter(|_| area.name == "text") {
        Some(&MappedSection { address, .. }) => vec![
            sim::Area { size: address - area.address, ..area },
            sim::Area { name: "data", address, size: end - address, ..area },
        ],
        None => vec![area],
    }
}

impl Bench {
    pub fn image(&self) -> Result<Answer<Image>, String> {
        let mut reports = Vec::new();
        let linked = match self.build(&mut reports)? {
            Ok((linked, _)) => linked,
            Err(obstacle) => return Ok(obstacle.answer(reports)),
        };
        let session = program::load(&linked, &Run::default(), false)?.session;
        let (mut sections, mut code) = (Vec::new(), Vec::new());
        let mapped = linked.map.into_iter().flat_map(|(_, map)| map.sections);
        for section in mapped.filter(|it| it.size > 0 && !it.name.starts_with(".debug") && !it.inputs.is_empty()) {
            let mut inputs = Vec::new();
            for input in section.inputs {
                let is_own = self.project.file(&input.file).is_ok();
                if is_own && section.name == ".text" {
                    let end = input.address + input.size / u64::from(session.process.facts().unit);
                    code.extend(disassembly(&session, input.address, end).take(MOST_INSTRUCTIONS));
                }
                let symbols = input.symbols.into_iter().map(|(_, name)| name).collect();
                inputs.push(Input {
                    file: input.file,
                    is_own,
                    address: Address(input.address),
                    size: input.size,
                    symbols,
                });
            }
            sections.push(Section {
                name: section.name,
                address: Address(section.address),
                size: section.size,
                inputs,
            });
        }
        Ok(Answer::new(Some(Image { entry: Address(session.process.image().entry), sections, code }), &reports))
    }

    /// The memory map as the program ends, so that it has the addresses which the program printed.
    pub fn memory_map(&self, run: &Run) -> Result<Answer<Vec<Area>>, String> {
        let mut reports = Vec::new();
        let (linked, names) = match self.build(&mut reports)? {
            Ok(built) => built,
            Err(obstacle) => return Ok(obstacle.answer(reports)),
        };
        let mut process = program::load(&linked, run, false)?.session.process;
        process.run(u64::MAX);
        let area = |area: sim::Area| {
            let rights = [(Rights::READ, "read"), (Rights::WRITE, "write"), (Rights::EXECUTE, "run")];
            let is_here =
                |it: &&sim::Symbol| it.address.wrapping_sub(area.address) < area.size && names.contains(&it.name);
            Area {
                // Unless the check stands in for it, `malloc` takes its memory as mappings.
                name: if area.name == "mapping" && !run.check { "heap" } else { area.name },
                start: Address(area.address),
                end: Address(area.address.wrapping_add(area.size)),
                size: area.size * u64::from(process.facts().unit),
                rights: rights.into_iter().filter(|it| area.rights.contains(it.0)).map(|it| it.1).collect(),
                symbols: process
                    .image()
                    .symbols
                    .iter()
                    .filter(is_here)
                    .map(|it| (Address(it.address), it.name.clone()))
                    .collect(),
            }
        };
        let sections = linked.map.as_ref().map_or(&[][..], |(_, map)| &map.sections);
        let mut areas = process.areas();
        areas.dedup_by(|next, area| {
            let adjoins = (next.name, next.rights, next.address)
                == (area.name, area.rights, area.address.wrapping_add(area.size));
            area.size += if adjoins { next.size } else { 0 };
            adjoins
        });
        let areas = areas.into_iter().flat_map(|whole| split_off_data(whole, sections));
        Ok(Answer::new(Some(areas.map(area).collect()), &reports))
    }
}
