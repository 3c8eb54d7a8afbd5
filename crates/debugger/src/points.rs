//! Breakpoints and watchpoints.

use std::path::Path;

use debuginfo::TypeId;
use sim::{Call, Purpose};

use crate::{Evaluated, Session};

/// Watching more would make every step slow.
const LARGEST_WATCH: u64 = 1 << 16;

#[derive(Clone, Debug)]
pub struct Point {
    /// From 1, and never used twice.
    pub number: usize,
    /// The place or the expression.
    pub description: String,
    pub kind: PointKind,
}

#[derive(Clone, Debug)]
pub enum PointKind {
    Break(Vec<u64>),
    Watch {
        address: u64,
        ty: TypeId,
        /// As last seen.
        bytes: Vec<u8>,
        /// For a place on the stack: the depth of the call that owns it, and that call.
        owner: Option<(usize, Call)>,
    },
}

impl Session {
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    fn add_point(&mut self, description: String, kind: PointKind) -> &Point {
        self.last_point += 1;
        self.points.push_mut(Point { number: self.last_point, description, kind })
    }

    /// Says whether there was one of that number.
    pub fn delete_point(&mut self, number: usize) -> bool {
        self.points.extract_if(.., |point| point.number == number).count() > 0
    }

    pub fn delete_points(&mut self) {
        self.points.clear();
    }

    /// Stops at the first line with code from `line` on.
    pub fn break_at_line(&mut self, file: &Path, line: u32) -> Result<&Point, String> {
        let mut files = self.info.lines().files_named(file).peekable();
        files.peek().ok_or_else(|| format!("the program has no file named {}", file.display()))?;
        let found = files.filter_map(|file| self.info.line_breakpoints(file, line)).min();
        let (line, addresses) = found.ok_or_else(|| format!("{} has no code from line {line} on", file.display()))?;
        Ok(self.add_point(format!("{}:{line}", file.display()), PointKind::Break(addresses)))
    }

    /// Takes `LINE`, `FILE:LINE`, a function or label, or `*ADDRESS`.
    pub fn break_at(&mut self, place: &str) -> Result<&Point, String> {
        let (file, line) = place.rsplit_once(':').map_or((None, place), |(file, line)| (Some(file), line));
        if let Ok(line) = line.parse() {
            let in_main = || self.locations(*self.info.function_breakpoints("main").first()?).pop()?.source;
            let current = || self.location().source.or_else(in_main).map(|source| source.file);
            let file = file.map(String::from).or_else(current).ok_or("say which file, as in FILE:LINE")?;
            return self.break_at_line(Path::new(&file), line);
        }
        let mut addresses = match place.strip_prefix('*') {
            Some(expression) => vec![self.evaluate(expression, 0)?.address()?],
            None => self.info.function_breakpoints(place),
        };
        if addresses.is_empty() {
            addresses
                .push(self.process.image().address_of(place).ok_or_else(|| format!("nothing is named '{place}'"))?);
        }
        let description = self.locations(addresses[0])[0].to_string();
        Ok(self.add_point(description, PointKind::Break(addresses)))
    }

    /// Stops when what an expression names changes. A local variable is watched until its function returns.
    pub fn watch(&mut self, expression: &str, frame: usize) -> Result<&Point, String> {
        let Evaluated::Value(crate::Value { address: Some(address), ty, size: size @ 1..=LARGEST_WATCH, .. }) =
            self.evaluate(expression, frame)?
        else {
            return Err(format!("only up to {LARGEST_WATCH} bytes of memory can be watched"));
        };
        let (calls, mut bytes) = (self.process.calls(), vec![0; size as usize]);
        self.process.read(address, &mut bytes).ok_or_else(|| format!("there is no memory at {address:#x}"))?;
        let holder = self.frames(usize::MAX).into_iter().find(|frame| address.wrapping_sub(frame.bottom) < frame.size);
        let owner =
            holder.and_then(|frame| calls.len().checked_sub(frame.number + 1)).map(|depth| (depth, calls[depth]));
        Ok(self.add_point(expression.into(), PointKind::Watch { address, ty, bytes, owner }))
    }

    /// Empty for a breakpoint.
    pub fn watched_value(&self, point: &Point) -> String {
        let PointKind::Watch { address, ty, .. } = point.kind else { return String::new() };
        self.value_at("", address, ty, 0, Default::default()).to_string()
    }

    pub(crate) fn breakpoint_here(&self) -> Option<usize> {
        let here = self.process.program_counter();
        let is_here = |point: &&Point| matches!(&point.kind, PointKind::Break(addresses) if addresses.contains(&here));
        self.points.iter().find(is_here).map(|point| point.number)
    }

    /// Brings the watched bytes up to date, and gives a watchpoint whose bytes the last step changed.
    pub(crate) fn update_watches(&mut self, has_jumped: bool) -> Option<usize> {
        let (process, mut changed) = (&self.process, None);
        for Point { number, kind, .. } in &mut self.points {
            let PointKind::Watch { address, bytes, owner, .. } = kind else { continue };
            let start = address.wrapping_mul(process.facts().unit.into());
            let mut writes = process.accesses().iter().filter(|access| access.purpose == Purpose::Write);
            let overlaps = |it: &sim::Access| {
                it.address.wrapping_sub(start) < bytes.len() as u64 || start.wrapping_sub(it.address) < it.size as u64
            };
            if has_jumped || writes.any(overlaps) {
                let old = bytes.clone();
                process.read(*address, bytes);
                let is_alive = owner.is_none_or(|(depth, call)| process.calls().get(depth) == Some(&call));
                changed = changed.or((old != *bytes && is_alive && !has_jumped).then_some(*number));
            }
        }
        changed
    }
}
