//! Moving through a run, forwards and backwards.
//!
//! Going back to where something held is a search: each stretch between two checkpoints is run forwards again, the
//! latest first, and the last state in it that fits is the answer.

use debuginfo::FileId;

use crate::Session;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Instruction,
    /// A call counts as one instruction.
    OverInstruction,
    /// Into the functions that have lines, and through the others.
    Line,
    OverLine,
    /// To the return from the current function, or backwards to its call.
    Out,
    /// To a breakpoint, a watchpoint or an end.
    Continue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forwards,
    Backwards,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    Arrived,
    /// The number of a breakpoint or watchpoint.
    Point(usize),
    /// [`sim::Process::stop`] says how.
    Ended,
    /// The history goes no further back.
    Earliest,
    Interrupted,
}

/// What a motion needs to know of a state.
#[derive(Clone, Copy)]
struct Mark {
    step: u64,
    depth: usize,
    /// The line that a statement starts here on.
    line: Option<(FileId, u32)>,
    point: Option<usize>,
}

/// How many steps forwards are taken between asking whether to go on.
const PATIENCE: u64 = 1 << 12;

impl Motion {
    fn is_by_line(self) -> bool {
        matches!(self, Motion::Line | Motion::OverLine)
    }

    /// Whether a motion that started at this depth may end in a state.
    fn admits(self, depth: usize, mark: &Mark) -> bool {
        match self {
            Motion::Instruction => true,
            Motion::OverInstruction => mark.depth <= depth,
            Motion::Line => mark.line.is_some(),
            Motion::OverLine => mark.line.is_some() && mark.depth <= depth,
            Motion::Out => mark.depth < depth,
            Motion::Continue => false,
        }
    }
}

impl Session {
    fn mark(&self, motion: Motion) -> Mark {
        let (process, here) = (&self.process, self.process.program_counter());
        let row = motion.is_by_line().then(|| self.info.lines().row_at(here)).flatten();
        let is_past_prologue =
            || self.info.function_at(here).is_none_or(|it| here >= self.info.after_prologue(it.entry));
        let start = row.filter(|row| row.start == here && row.is_statement && is_past_prologue());
        let line = start.map(|row| (row.position.file, row.position.line));
        Mark { step: process.steps(), depth: process.calls().len(), line, point: self.breakpoint_here() }
    }

    /// Moves, asking `is_interrupted` now and then. Breakpoints and watchpoints end any motion early.
    pub fn go(&mut self, motion: Motion, direction: Direction, is_interrupted: &mut dyn FnMut() -> bool) -> Pause {
        let motion = match motion {
            Motion::Line if self.info.lines().rows().is_empty() => Motion::Instruction,
            Motion::OverLine if self.info.lines().rows().is_empty() => Motion::OverInstruction,
            _ => motion,
        };
        self.remember_registers();
        self.update_watches(true);
        match direction {
            Direction::Forwards => self.go_forwards(motion, is_interrupted),
            Direction::Backwards => self.go_backwards(motion, is_interrupted),
        }
    }

    /// Runs to the start of `main`, or else to the first line that there is source for.
    pub fn start(&mut self, is_interrupted: &mut dyn FnMut() -> bool) -> Pause {
        let Ok(number) = self.break_at("main").map(|point| point.number) else {
            let is_there = self.info.lines().rows().is_empty() || self.mark(Motion::Line).line.is_some();
            return if is_there { Pause::Arrived } else { self.go(Motion::Line, Direction::Forwards, is_interrupted) };
        };
        let pause = match self.breakpoint_here() {
            Some(_) => Pause::Arrived,
            None => self.go(Motion::Continue, Direction::Forwards, is_interrupted),
        };
        self.delete_point(number);
        self.last_point -= 1;
        self.remember_registers();
        if pause == Pause::Point(number) { Pause::Arrived } else { pause }
    }

    /// Goes to the state after so many instructions, or as near as it can.
    pub fn go_to(&mut self, step: u64) {
        self.remember_registers();
        self.process.go_to(step);
    }

    fn go_forwards(&mut self, motion: Motion, is_interrupted: &mut dyn FnMut() -> bool) -> Pause {
        let (depth, row) = (self.process.calls().len(), self.info.lines().row_at(self.process.program_counter()));
        let line = row.map(|row| (row.position.file, row.position.line));
        // A function without source has nothing to step over, so its callbacks count.
        let motion = if line.is_none() && motion == Motion::OverLine { Motion::Line } else { motion };
        let mut has_returned = false;
        loop {
            if self.process.run(1).is_some() {
                return Pause::Ended;
            }
            let mark = self.mark(motion);
            has_returned |= mark.depth < depth;
            if let Some(number) = self.update_watches(false).or(mark.point) {
                return Pause::Point(number);
            }
            let is_elsewhere = !motion.is_by_line() || has_returned || (mark.depth, mark.line) != (depth, line);
            if motion.admits(depth, &mark) && is_elsewhere {
                return Pause::Arrived;
            }
            if mark.step.is_multiple_of(PATIENCE) && is_interrupted() {
                return Pause::Interrupted;
            }
        }
    }

    /// The states from one step up to another where a motion might end. A watchpoint marks the state before the change.
    fn marks_between(&mut self, steps: std::ops::Range<u64>, motion: Motion, depth: usize) -> Vec<Mark> {
        self.process.go_to(steps.start);
        self.update_watches(true);
        let mut marks = Vec::new();
        while self.process.steps() < steps.end && self.process.stop().is_none() {
            let mut mark = self.mark(motion);
            self.process.run(1);
            mark.point = self.update_watches(false).or(mark.point);
            if mark.point.is_some() || motion.admits(depth, &mark) {
                marks.push(mark);
            }
        }
        marks
    }

    fn go_backwards(&mut self, motion: Motion, is_interrupted: &mut dyn FnMut() -> bool) -> Pause {
        let (depth, mut end) = (self.process.calls().len(), self.process.steps());
        // The earliest start found so far of the line to end on, which may have several statements.
        let mut found: Option<Mark> = None;
        // A point before that start counts only if the line turns out to begin earlier still.
        let mut hit = None;
        let mut starts = self.process.checkpoints();
        starts.retain(|&start| start < end);
        if motion == Motion::Instruction && !starts.is_empty() {
            starts = vec![end - 1];
        }
        let mut pause = Pause::Earliest;
        'search: while let Some(start) = starts.pop() {
            for mark in self.marks_between(start..end, motion, depth).into_iter().rev() {
                hit = hit.or(mark.point.map(|number| (mark.step, number)));
                match found {
                    Some(later) if !motion.admits(later.depth, &mark) => continue,
                    Some(later) if (mark.depth, mark.line) != (later.depth, later.line) => break 'search,
                    _ if let Some((step, number)) = hit => {
                        self.process.go_to(step);
                        return Pause::Point(number);
                    }
                    _ => found = Some(mark),
                }
                if !motion.is_by_line() {
                    break 'search;
                }
            }
            end = start;
            if is_interrupted() {
                pause = Pause::Interrupted;
                break;
            }
        }
        self.process.go_to(found.map_or(end, |mark| mark.step));
        if found.is_some() { Pause::Arrived } else { pause }
    }
}
