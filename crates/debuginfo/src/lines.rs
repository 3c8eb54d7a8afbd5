//! The line tables of all units (DWARF 5, 6.2) as one list of rows in address order.

use std::path::{Path, PathBuf};

use gimli::{ColumnType, FileEntry, LineProgramHeader, UnitRef};
use rustc_hash::FxHashMap;

use crate::Reader;

/// An index into [`Lines::files`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A place in the source. Lines and columns count from 1; a column of 0 is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
}

/// The instructions in `start..end` come from `position`.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub start: u64,
    pub end: u64,
    pub position: Position,
    /// A step may stop at `start`.
    pub is_statement: bool,
    pub ends_prologue: bool,
}

#[derive(Default)]
pub struct Lines {
    rows: Vec<Row>,
    /// Each file as it was named to the compiler, and its full path.
    files: Vec<(PathBuf, PathBuf)>,
    by_path: FxHashMap<PathBuf, FileId>,
    /// By a table's offset and a file's number in it.
    numbers: FxHashMap<(usize, u64), FileId>,
}

impl Lines {
    pub(crate) fn read(dwarf: &gimli::Dwarf<Reader>, lowest_address: u64) -> Lines {
        let mut lines = Lines::default();
        crate::units(dwarf).for_each(|unit| lines.read_unit(unit.unit_ref(dwarf), lowest_address));
        lines.rows.sort_by_key(|row| row.start);
        lines
    }

    fn read_unit(&mut self, unit: UnitRef<Reader>, lowest_address: u64) {
        let Some(program) = unit.line_program.clone() else { return };
        let table = program.header().offset().0;
        for number in 0..=program.header().file_names().len() as u64 {
            if let Some(entry) = program.header().file(number) {
                let file = self.add_file(unit, program.header(), entry);
                self.numbers.insert((table, number), file);
            }
        }
        let mut rows = program.rows();
        let mut open: Option<Row> = None;
        let mut is_dropped = false;
        while let Ok(Some((_, row))) = rows.next_row() {
            let start = row.address();
            if is_dropped || start < lowest_address {
                is_dropped = !row.end_sequence();
                continue;
            }
            let (mut is_statement, mut ends_prologue) = (row.is_stmt(), row.prologue_end());
            match open.take() {
                Some(previous) if previous.start < start => self.rows.push(Row { end: start, ..previous }),
                Some(empty) => {
                    is_statement |= empty.is_statement;
                    ends_prologue |= empty.ends_prologue;
                }
                None => {}
            }
            if let (false, Some(line), Some(file)) =
                (row.end_sequence(), row.line(), self.file(table, row.file_index()))
            {
                let column = if let ColumnType::Column(column) = row.column() { column.get() as u32 } else { 0 };
                let position = Position { file, line: line.get() as u32, column };
                open = Some(Row { start, end: start, position, is_statement, ends_prologue });
            }
        }
    }

    fn add_file<'a>(
        &mut self,
        unit: UnitRef<Reader<'a>>,
        header: &LineProgramHeader<Reader<'a>>,
        entry: &FileEntry<Reader<'a>>,
    ) -> FileId {
        let path = |text: Option<Reader>| PathBuf::from(&*text.map(|text| text.to_string_lossy()).unwrap_or_default());
        let folder = entry.directory(header).filter(|_| entry.directory_index() != 0);
        let folder = path(folder.and_then(|folder| unit.attr_string(folder).ok()));
        let name = folder.join(path(unit.attr_string(entry.path_name()).ok()));
        let full = path(unit.comp_dir).join(&name);
        *self.by_path.entry(full.clone()).or_insert_with(|| {
            self.files.push((name, full));
            FileId(self.files.len() as u32 - 1)
        })
    }

    pub(crate) fn file(&self, table: usize, number: u64) -> Option<FileId> {
        self.numbers.get(&(table, number)).copied()
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        (0..self.files.len() as u32).map(FileId)
    }

    /// The file as it was named to the compiler.
    pub fn name(&self, file: FileId) -> &Path {
        &self.files[file.0 as usize].0
    }

    /// The file's name, joined to the folder that the compiler ran in.
    pub fn path(&self, file: FileId) -> &Path {
        &self.files[file.0 as usize].1
    }

    /// The files whose paths end in `name`.
    pub fn files_named(&self, name: &Path) -> impl Iterator<Item = FileId> {
        self.files().filter(move |&file| self.name(file) == name || self.path(file).ends_with(name))
    }

    pub fn row_at(&self, address: u64) -> Option<&Row> {
        self.rows[..self.rows.partition_point(|row| row.start <= address)].last().filter(|row| address < row.end)
    }

    /// The rows that start in `start..end`.
    pub fn rows_between(&self, start: u64, end: u64) -> &[Row] {
        let rest = &self.rows[self.rows.partition_point(|row| row.start < start)..];
        &rest[..rest.partition_point(|row| row.start < end)]
    }
}
