//! Functions, the blocks and inlined calls in them, and the variables that each declares.

use std::ops::Range;

use crate::expression::Context;
use crate::{DebugInfo, Expression, FileId, Frame, Place, Position, TypeId, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Parameter,
    Local,
    /// Declared `static` in a function.
    StaticLocal,
    /// Declared `static` outside functions.
    Static,
    Global,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: TypeId,
    pub storage: Storage,
    pub declared: Option<Position>,
    /// Where it is while the program runs in each range.
    pub(crate) locations: Vec<(Range<u64>, Expression)>,
    pub(crate) unit: usize,
}

#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub entry: u64,
    /// The end of the code that starts at `entry`.
    pub end: u64,
    pub result: TypeId,
    pub declared: Option<Position>,
    pub(crate) frame_base: Option<Expression>,
    /// The function's own scope, then those in it, each after the one around it.
    pub(crate) scopes: Vec<Scope>,
    pub(crate) unit: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Scope {
    pub ranges: Vec<Range<u64>>,
    pub variables: Vec<Variable>,
    /// The name of the function that was inlined here, and the place of the call.
    pub inlined: Option<(String, Option<Position>)>,
}

pub(crate) struct Program {
    pub types: Types,
    pub functions: Vec<Function>,
    /// Indices into `functions`, by address.
    pub ranges: Vec<(Range<u64>, usize)>,
    pub globals: Vec<Variable>,
}

/// A call as the source sees it. One frame of the machine holds several where functions were inlined.
#[derive(Clone, Copy, Debug)]
pub struct SourceFrame<'a> {
    pub function: Option<&'a str>,
    pub position: Option<Position>,
    pub is_inlined: bool,
}

impl Function {
    /// The outermost comes first.
    fn scopes_at(&self, address: u64) -> impl DoubleEndedIterator<Item = &Scope> {
        self.scopes.iter().filter(move |scope| scope.ranges.iter().any(|range| range.contains(&address)))
    }
}

impl DebugInfo {
    pub fn functions(&self) -> &[Function] {
        &self.program().functions
    }

    pub fn function_at(&self, address: u64) -> Option<&Function> {
        let Program { ranges, functions, .. } = self.program();
        let before = &ranges[..ranges.partition_point(|(range, _)| range.start <= address)];
        before.last().filter(|(range, _)| range.contains(&address)).map(|&(_, index)| &functions[index])
    }

    /// From the debug data, or else the symbol table.
    pub fn function_name(&self, address: u64) -> Option<&str> {
        self.function_at(address).map(|it| &*it.name).or_else(|| self.symbol_at(address).map(|it| &*it.name))
    }

    /// The innermost comes first. There is always at least one.
    pub fn source_frames(&self, address: u64) -> Vec<SourceFrame<'_>> {
        let mut position = self.lines().row_at(address).map(|row| row.position);
        let scopes = self.function_at(address).into_iter().flat_map(|function| function.scopes_at(address).rev());
        let mut frames = Vec::new();
        for (name, call) in scopes.filter_map(|scope| scope.inlined.as_ref()) {
            frames.push(SourceFrame { function: Some(name), position, is_inlined: true });
            position = *call;
        }
        frames.push(SourceFrame { function: self.function_name(address), position, is_inlined: false });
        frames
    }

    /// Where the function that starts at `entry` has its frame and its parameters in place.
    pub fn after_prologue(&self, entry: u64) -> u64 {
        let Some(function) = self.function_at(entry).filter(|function| function.entry == entry) else { return entry };
        let rows = self.lines().rows_between(entry, function.end);
        rows.iter().find(|row| row.ends_prologue).or(rows.get(1)).map_or(entry, |row| row.start)
    }

    /// Where to stop for the functions called `name`.
    pub fn function_breakpoints(&self, name: &str) -> Vec<u64> {
        let described = self.functions().iter().filter(|it| it.name == name).map(|it| it.entry);
        let listed = self.symbols.iter().filter(|it| it.name == name).map(|it| it.address);
        let mut addresses: Vec<_> = described.chain(listed).map(|entry| self.after_prologue(entry)).collect();
        addresses.sort_unstable();
        addresses.dedup();
        addresses
    }

    /// The first line with code from `line` on, and where it starts in each function that holds a copy of it.
    pub fn line_breakpoints(&self, file: FileId, line: u32) -> Option<(u32, Vec<u64>)> {
        let rows = self.lines().rows().iter().filter(|row| row.is_statement && row.position.file == file);
        let line = rows.clone().map(|row| row.position.line).filter(|&other| other >= line).min()?;
        let mut starts: Vec<u64> = rows.filter(|row| row.position.line == line).map(|row| row.start).collect();
        starts.dedup_by_key(|&mut start| {
            let scopes = self.function_at(start).map(|function| function.scopes_at(start));
            scopes?
                .enumerate()
                .filter(|(depth, scope)| *depth == 0 || scope.inlined.is_some())
                .last()
                .map(|(_, it)| &raw const *it)
        });
        Some((line, starts.into_iter().map(|start| self.after_prologue(start)).collect()))
    }

    /// The parameters and locals in scope, in the order of their declarations, so that the last of a name hides the
    /// others. In an inlined call they are those of the function that was inlined.
    pub fn locals(&self, address: u64) -> Vec<&Variable> {
        let mut variables = Vec::new();
        for scope in self.function_at(address).into_iter().flat_map(|function| function.scopes_at(address)) {
            if scope.inlined.is_some() {
                variables.clear();
            }
            variables.extend(&scope.variables);
        }
        variables
    }

    /// The variables declared outside functions, in all units.
    pub fn globals(&self) -> &[Variable] {
        &self.program().globals
    }

    /// What `name` means at `address`; failing that, another unit's variable.
    pub fn variable(&self, name: &str, address: u64) -> Option<&Variable> {
        let unit = self.function_at(address).map(|function| function.unit);
        let distance = |variable: &&Variable| (Some(variable.unit) != unit, variable.storage != Storage::Global);
        let local = self.locals(address).into_iter().rfind(|variable| variable.name == name);
        local.or_else(|| self.globals().iter().filter(|variable| variable.name == name).min_by_key(distance))
    }

    pub fn place(&self, variable: &Variable, frame: Frame) -> Place {
        let location = variable.locations.iter().find(|(range, _)| range.contains(&frame.address));
        location.and_then(|(_, it)| self.evaluate(&it.0, frame, Context::Variable)).unwrap_or(Place::Unavailable)
    }
}
