//! `.file` and `.loc`, and the line table that they describe (DWARF 5, 6.2).

use std::collections::BTreeMap;

use gimli::constants as dwarf;
use link::fixup::{Base, store};
use link::model::{Relocation, Section};

use super::parser::show;
use super::scope::Scope;
use super::{Outcome, Output, Parser, Value};
use crate::code::Position;
use crate::leb::{push_fixed, push_signed, push_unsigned};

const MOST_FILES: i64 = 1 << 20;
/// A special opcode advances the line by `LINE_BASE` or by up to `LINE_RANGE - 1` more.
const LINE_BASE: i8 = -5;
const LINE_RANGE: u8 = 14;
/// How many operands each standard opcode takes.
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const FIRST_SPECIAL: u8 = OPERAND_COUNTS.len() as u8 + 1;

#[derive(Clone, Copy)]
struct Row {
    position: Position,
    file: u32,
    line: u32,
    column: u32,
    is_statement: bool,
    ends_prologue: bool,
}

#[derive(Default)]
pub(super) struct Lines {
    directory: Option<Vec<u8>>,
    files: BTreeMap<u32, Vec<u8>>,
    /// By stream.
    rows: BTreeMap<usize, Vec<Row>>,
    statements_are_off: bool,
}

impl Output {
    /// Returns whether `name` is one of these directives.
    pub(super) fn line_directive(&mut self, name: &[u8], parser: &mut Parser) -> Outcome<bool> {
        match name {
            b".file" if parser.peek() == Some(b'"') => {
                let name = parser.expect_name()?;
                parser.scope.builder.name_source(&name);
            }
            b".file" => self.lines.add_file(parser)?,
            b".loc" => self.add_row(parser)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// row = file line column? (option value?)*
    fn add_row(&mut self, parser: &mut Parser) -> Outcome {
        let (file, line) = (parser.constant()? as u32, parser.constant()? as u32);
        if !self.lines.files.contains_key(&file) {
            return Err(format!("no '.file' has the number {file}"));
        }
        let column =
            if parser.peek().is_some_and(|byte| byte.is_ascii_digit()) { parser.constant()? as u32 } else { 0 };
        let mut ends_prologue = false;
        while let Some(option) = parser.word() {
            match option {
                b"is_stmt" => self.lines.statements_are_off = parser.constant()? == 0,
                b"prologue_end" => ends_prologue = true,
                b"basic_block" | b"epilogue_begin" => {}
                b"isa" | b"discriminator" => _ = parser.constant()?,
                // Views tell apart rows at one address; zero for all is coarser but true.
                b"view" => match parser.word() {
                    Some(name) => parser.scope.equate(name, Value::number(0))?,
                    None => _ = parser.constant()?,
                },
                _ => return Err(format!("unknown option '{}'", show(option))),
            }
        }
        let (position, is_statement) = (self.code().position(), !self.lines.statements_are_off);
        let row = Row { position, file, line, column, is_statement, ends_prologue };
        self.lines.rows.entry(self.sections.current).or_default().push(row);
        Ok(())
    }

    /// Appends the table to `.debug_line`, once the streams are laid out.
    pub(super) fn write_lines(&self, scope: &mut Scope) {
        let builder = &mut *scope.builder;
        let is_awaited =
            builder.find_section(b".debug_line").is_some_and(|it| builder.object.sections[it as usize].size() == 0);
        if self.lines.rows.is_empty() && (self.lines.files.is_empty() || !is_awaited) {
            return;
        }
        let machine = builder.machine();
        let home = builder.section(Section::named(&b".debug_line"[..]), None);
        let (start, kind) = (builder.open(home, 1).1, builder.data_kind(machine.word_size, Base::Zero));
        let mut out = self.lines.header(machine);
        for (&stream, rows) in &self.lines.rows {
            let (section, code) = (self.streams[stream].section, &self.streams[stream].code);
            out.extend_from_slice(&[0, 1 + machine.word_size, dwarf::DW_LNE_set_address.0]);
            let (offset, symbol) = (start + out.len() as u64, builder.start_of(section));
            builder.relocate_later(
                home,
                Relocation { offset, kind: kind.expect("every target has this"), symbol, addend: 0 },
            );
            push_fixed(&mut out, 0, machine.word_size.into(), machine.big_endian);
            let (mut last, mut reached) = (Row { file: 1, line: 1, column: 0, is_statement: true, ..rows[0] }, 0);
            for &row in rows {
                push_row(&mut out, last, row, code.address(row.position) - reached);
                (last, reached) = (row, code.address(row.position));
            }
            out.push(dwarf::DW_LNS_advance_pc.0);
            push_unsigned(&mut out, code.address(code.position()) - reached);
            out.extend_from_slice(&[0, 1, dwarf::DW_LNE_end_sequence.0]);
        }
        let length = out.len() as u64 - 4;
        store(&mut out[..4], length, machine.big_endian);
        builder.object.sections[home as usize].contents.attach(out);
    }
}

impl Lines {
    /// file = number directory? name ("md5" number)?
    fn add_file(&mut self, parser: &mut Parser) -> Outcome {
        let number = parser.constant()?;
        if !(0..MOST_FILES).contains(&number) {
            return Err(format!("{number} is not a possible number for a file"));
        }
        let mut path = parser.expect_name()?.into_owned();
        if parser.peek() == Some(b'"') {
            let name = parser.expect_name()?;
            if number == 0 {
                self.directory = Some(path.clone());
            }
            path = if number == 0 || name.starts_with(b"/") {
                name.into_owned()
            } else {
                [&path, &b"/"[..], &name].concat()
            };
        }
        self.files.insert(number as u32, path);
        parser.discard_rest();
        Ok(())
    }

    /// The header, with the length of the whole table still to be filled in.
    fn header(&self, machine: &link::Machine) -> Vec<u8> {
        let mut fields = vec![1, 1, 1, LINE_BASE as u8, LINE_RANGE, FIRST_SPECIAL];
        fields.extend_from_slice(&OPERAND_COUNTS);
        let path_format = [1, dwarf::DW_LNCT_path.0 as u8, dwarf::DW_FORM_string.0 as u8];
        fields.extend(path_format.iter().chain(&[1]).chain(self.directory.as_deref().unwrap_or(b".")).chain(&[0]));
        fields.extend_from_slice(&path_format);
        let (&last, any_path) = self.files.last_key_value().expect("a table has a file");
        push_unsigned(&mut fields, u64::from(last) + 1);
        for number in 0..=last {
            fields.extend(self.files.get(&number).or(self.files.get(&1)).unwrap_or(any_path).iter().chain(&[0]));
        }
        let mut out = vec![0; 4];
        push_fixed(&mut out, 5, 2, machine.big_endian);
        out.extend_from_slice(&[machine.word_size, 0]);
        push_fixed(&mut out, fields.len() as u64, 4, machine.big_endian);
        [out, fields].concat()
    }
}

/// Appends the instructions that lead from `last` to `row`, which lies `distance` bytes further.
fn push_row(out: &mut Vec<u8>, last: Row, row: Row, mut distance: u64) {
    for (opcode, old, new) in
        [(dwarf::DW_LNS_set_file, last.file, row.file), (dwarf::DW_LNS_set_column, last.column, row.column)]
    {
        if old != new {
            out.push(opcode.0);
            push_unsigned(out, new.into());
        }
    }
    out.extend((row.is_statement != last.is_statement).then_some(dwarf::DW_LNS_negate_stmt.0));
    out.extend(row.ends_prologue.then_some(dwarf::DW_LNS_set_prologue_end.0));
    let mut lines = i64::from(row.line) - i64::from(last.line);
    if !(0..LINE_RANGE.into()).contains(&(lines - i64::from(LINE_BASE))) {
        out.push(dwarf::DW_LNS_advance_line.0);
        push_signed(out, std::mem::take(&mut lines));
    }
    let special = (lines - i64::from(LINE_BASE)) as u8 + FIRST_SPECIAL;
    if distance > u64::from((u8::MAX - special) / LINE_RANGE) {
        out.push(dwarf::DW_LNS_advance_pc.0);
        push_unsigned(out, std::mem::take(&mut distance));
    }
    out.push(special + distance as u8 * LINE_RANGE);
}
