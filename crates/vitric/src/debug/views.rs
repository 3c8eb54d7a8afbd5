//! What the debugger's commands print.

use std::fmt::Write as _;

use toolchain::debugger::{Evaluated, Limits, PointKind, Session, Value};
use toolchain::running;
use toolchain::sim::{Group, Rights};

use super::Result;
use crate::runner::{self, trace};

const MOST_INSTRUCTIONS: usize = 400;
const MOST_UNITS: u64 = 4096;

/// The frame's line, with so many before and after it.
pub fn source(session: &Session, frame: usize, around: u32) -> Option<String> {
    let source = session.frame(frame).locations.swap_remove(0).source?;
    let file = runner::read_source(&source)?;
    let show = |number| {
        let marker = if around > 0 && number == source.line { '>' } else { ' ' };
        Some(format!("{marker}{number:5}  {}\n", String::from_utf8_lossy(running::line_of(&file, number)?)))
    };
    Some((source.line.saturating_sub(around)..=source.line.saturating_add(around)).filter_map(show).collect())
}

pub fn frame(session: &Session, number: usize) -> String {
    let (frame, limits) = (session.frame(number), Limits { depth: 1, elements: 20, nodes: 8 });
    let parameters: Vec<_> =
        session.parameters(number, limits).iter().map(|it| format!("{} = {it}", it.name)).collect();
    let mut text = String::new();
    for (index, location) in frame.locations.iter().enumerate() {
        let given = if index == 0 && !parameters.is_empty() {
            format!(", with {}", parameters.join(", "))
        } else {
            String::new()
        };
        _ = writeln!(text, "#{number} {location}{given}");
    }
    text
}

pub fn backtrace(session: &Session, most: usize) -> String {
    let count = session.user_frame_count();
    let rest = if count > most { format!("({} more)", count - most) } else { String::new() };
    (0..count.min(most)).map(|number| frame(session, number)).chain([rest]).collect()
}

pub fn variables(values: Vec<Value>) -> String {
    if values.is_empty() {
        "(none)".into()
    } else {
        values.iter().map(|value| format!("{} = {value}\n", value.name)).collect()
    }
}

pub fn print(session: &Session, frame: usize, text: &str) -> Result {
    let Some(expression) = text.strip_prefix("/x").map(str::trim) else {
        return Ok(format!("{text} = {}", session.evaluate(text, frame)?));
    };
    match session.evaluate(expression, frame)? {
        Evaluated::Value(Value { bits: Some(bits), .. }) => Ok(format!("{expression} = {bits:#x}")),
        Evaluated::Value(_) => Err("only a number or a pointer can be printed in hexadecimal".into()),
        other => Ok(format!("{expression} = {:#x}", other.address()?)),
    }
}

pub fn registers(session: &Session, shows_all: bool) -> String {
    let process = &session.process;
    let mut text = format!("{:9} {}\n", "pc", process.describe(process.program_counter()));
    for it in
        session.registers().filter(|it| shows_all || matches!(it.register.group, Group::General | Group::Flags(_)))
    {
        let (digits, marker) =
            (usize::from(it.register.bits).div_ceil(4), if it.has_changed { "  (changed)" } else { "" });
        _ = writeln!(text, "{:9} 0x{:0digits$x}  {}{marker}", it.register.name, it.value, it.meaning());
    }
    text
}

/// `x/8w ADDRESS`. gdb's `x` for hexadecimal may be given, and is all there is.
pub fn memory(session: &Session, frame: usize, text: &str) -> Result {
    let (format, expression) =
        text.strip_prefix('/').map_or(("", text), |text| text.split_once(' ').unwrap_or((text, "")));
    let (count, letters) = format.split_at(format.find(|it: char| !it.is_ascii_digit()).unwrap_or(format.len()));
    let (process, start) = (&session.process, session.evaluate(expression, frame)?.address()?);
    let unit = u64::from(process.facts().unit);
    let read = |address, size| {
        process.read_number(address, size as usize).ok_or_else(|| format!("there is no memory at {address:#x}"))
    };
    let size = match letters.trim_matches('x') {
        "" => process.facts().pointer_size.into(),
        "b" => unit,
        "h" => 2,
        "w" => 4,
        "g" => 8,
        "s" => {
            let codes = (0..MOST_UNITS).map(|offset| read(start.wrapping_add(offset), unit).map(|code| code as u8));
            let bytes = codes.take_while(|code| *code != Ok(0)).collect::<Result<Vec<_>>>()?;
            return Ok(format!("{}: {:?}", process.describe(start), String::from_utf8_lossy(&bytes)));
        }
        other => return Err(format!("'{other}' is not a size; the sizes are b, h, w and g, or s for a string")),
    };
    let mut text = String::new();
    for index in 0..count.parse().unwrap_or(16 / size).min(MOST_UNITS) {
        let address = start.wrapping_add(index * size / unit);
        if (index * size).is_multiple_of(16) {
            _ = write!(text, "\n{}:", process.describe(address));
        }
        _ = write!(text, " 0x{:01$x}", read(address, size)?, 2 * size as usize);
    }
    Ok(text.trim_start().into())
}

pub fn disassembly(session: &Session, frame: usize, place: &str) -> Result {
    let (process, here) = (&session.process, session.frame(frame).address);
    let asked = if place.is_empty() { here } else { session.evaluate(place, frame)?.address()? };
    let symbol = process.image().symbol_at(asked);
    let next = |&address: &u64| process.disassemble(address).map(|(_, next)| next);
    let addresses = std::iter::successors(Some(symbol.map_or(asked, |symbol| symbol.address)), next);
    let is_within =
        |&address: &u64| process.image().symbol_at(address).map(|it| it.address) == symbol.map(|it| it.address);
    let line =
        |address| format!("{} {}\n", if address == here { "=>" } else { "  " }, trace::instruction(session, address));
    Ok(addresses.take_while(is_within).take(if symbol.is_some() { MOST_INSTRUCTIONS } else { 16 }).map(line).collect())
}

pub fn points(session: &Session) -> String {
    let kind = |kind: &PointKind| if let PointKind::Break(_) = kind { "break" } else { "watch" };
    let lines: String =
        session.points().iter().map(|it| format!("{} {} {}\n", it.number, kind(&it.kind), it.description)).collect();
    if lines.is_empty() { "(none)".into() } else { lines }
}

pub fn map(session: &Session) -> String {
    let mut text = String::new();
    for area in session.process.areas() {
        let rights = [(Rights::READ, 'r'), (Rights::WRITE, 'w'), (Rights::EXECUTE, 'x')];
        let rights =
            String::from_iter(rights.map(|(right, letter)| if area.rights.contains(right) { letter } else { '-' }));
        _ = writeln!(text, "{:#18x} {:10} {rights} {}", area.address, area.size, area.name);
    }
    text
}

pub fn heap(session: &Session) -> String {
    let mut text = String::new();
    for block in session.process.blocks().take(MOST_INSTRUCTIONS) {
        let origin =
            session.trail(&block.allocated).first().map(|location| format!(", from {location}")).unwrap_or_default();
        _ = writeln!(text, "{:#x}: {} bytes{origin}", block.address, block.size);
    }
    text + &format!("{} in all", session.process.blocks().count())
}
