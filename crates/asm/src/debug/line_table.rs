//! Encodes a line table (DWARF 5, 6.2).

use gimli::constants as dwarf;
use link::Machine;

use super::part::{Field, Kind, Part, Point, VERSION, Value};
use crate::leb::{push_signed, push_unsigned};

/// A special opcode advances the line by `LINE_BASE` or by up to `LINE_RANGE - 1` more.
const LINE_BASE: i8 = -5;
const LINE_RANGE: u8 = 14;
/// How many operands each standard opcode takes.
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const FIRST_SPECIAL: u8 = OPERAND_COUNTS.len() as u8 + 1;

#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub is_statement: bool,
    pub ends_prologue: bool,
}

const FIRST_ROW: Row = Row { file: 1, line: 1, column: 0, is_statement: true, ends_prologue: false };

/// Takes sequences of rows, each in the order of their offsets.
pub(crate) trait RowSink {
    fn start(&mut self, point: Point);
    fn row(&mut self, offset: u32, row: Row);
    fn end(&mut self, offset: u32);
}

pub(crate) struct LineTable {
    program: Part,
    last: Row,
    reached: u32,
}

impl RowSink for LineTable {
    fn start(&mut self, point: Point) {
        let program = &mut self.program;
        program.bytes.extend_from_slice(&[0, 1 + program.machine.word_size, dwarf::DW_LNE_set_address.0]);
        program.word(Value::Address(point));
        (self.last, self.reached) = (FIRST_ROW, point.offset);
    }

    #[inline]
    fn row(&mut self, offset: u32, row: Row) {
        let (mut distance, last) = (self.advance_to(offset), std::mem::replace(&mut self.last, row));
        let out = &mut self.program.bytes;
        let mut set = |opcode: gimli::DwLns, old: u32, new: u32| {
            if old != new {
                out.push(opcode.0);
                push_unsigned(out, new.into());
            }
        };
        set(dwarf::DW_LNS_set_file, last.file, row.file);
        set(dwarf::DW_LNS_set_column, last.column, row.column);
        if row.is_statement != last.is_statement {
            out.push(dwarf::DW_LNS_negate_stmt.0);
        }
        if row.ends_prologue {
            out.push(dwarf::DW_LNS_set_prologue_end.0);
        }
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

    fn end(&mut self, offset: u32) {
        let (distance, out) = (self.advance_to(offset), &mut self.program.bytes);
        out.push(dwarf::DW_LNS_advance_pc.0);
        push_unsigned(out, distance);
        out.extend_from_slice(&[0, 1, dwarf::DW_LNE_end_sequence.0]);
    }
}

impl LineTable {
    pub fn new(machine: &'static Machine) -> LineTable {
        LineTable { program: Part::new(Kind::Lines, machine), last: FIRST_ROW, reached: 0 }
    }

    #[inline]
    fn advance_to(&mut self, offset: u32) -> u64 {
        let bytes = u64::from(offset - std::mem::replace(&mut self.reached, offset));
        bytes >> self.program.machine.address_unit().trailing_zeros()
    }

    /// Puts the header before the rows. Files count from 0, and a relative name starts in `folder`.
    pub fn finish(self, folder: &[u8], files: &[&[u8]]) -> Part {
        let Part { machine, bytes, fields, .. } = self.program;
        let mut table = Part::with_header(Kind::Lines, machine, VERSION);
        table.bytes.extend_from_slice(&[machine.word_size, 0]);
        table.number(0, 4);
        let rest = table.size();
        table.bytes.extend_from_slice(&[1, 1, 1, LINE_BASE as u8, LINE_RANGE, FIRST_SPECIAL]);
        table.bytes.extend_from_slice(&OPERAND_COUNTS);
        let [path, string] = [dwarf::DW_LNCT_path.0 as u8, dwarf::DW_FORM_string.0 as u8];
        table.bytes.extend_from_slice(&[1, path, string, 1]);
        table.string(folder);
        let [index, byte] = [dwarf::DW_LNCT_directory_index.0 as u8, dwarf::DW_FORM_udata.0 as u8];
        table.bytes.extend_from_slice(&[2, path, string, index, byte]);
        push_unsigned(&mut table.bytes, files.len() as u64);
        for file in files {
            table.string(file);
            table.bytes.push(0);
        }
        let start = table.size();
        table.patch(rest - 4, start - rest);
        table.bytes.extend_from_slice(&bytes);
        table.fields.extend(fields.into_iter().map(|field| Field { offset: start + field.offset, ..field }));
        table.close()
    }
}
