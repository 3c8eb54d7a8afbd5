//! The order of the passes, and the loop that runs them.

use base::Span;
use ir::Function;

use crate::graph::{Graph, Needs};
use crate::{Journal, Options, Remark, Step, Unit};
use crate::{
    clean, dead_stores, devirtualise, idioms, inline, loops, merge_tests, promote, select, simplify, sink, tail_calls,
    thread, vector,
};

/// What a pass changed, and so which analyses still hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    None,
    Instructions,
    Graph,
}

impl Change {
    pub fn when(self, happened: bool) -> Change {
        if happened { self } else { Change::None }
    }
}

pub type Run = fn(&mut Function, &mut Context) -> Change;

pub struct Pass {
    name: &'static str,
    run: Run,
    needs: Needs,
    level: u8,
    /// Only tidies up: it is skipped unless some other kind of pass has changed the function since it last ran.
    follows_up: bool,
}

const fn pass(name: &'static str, run: Run, needs: Needs) -> Pass {
    Pass { name, run, needs, level: 1, follows_up: false }
}

impl Pass {
    const fn at_level(self, level: u8) -> Pass {
        Pass { level, ..self }
    }

    const fn following_up(self) -> Pass {
        Pass { follows_up: true, ..self }
    }
}

const PROMOTE: Pass = pass("promote", promote::run, Needs::Cfg);
const SIMPLIFY: Pass = pass("simplify", simplify::run, Needs::Dominators).following_up();
const CLEAN: Pass = pass("clean", clean::run, Needs::Cfg).following_up();
const THREAD: Pass = pass("thread", thread::run, Needs::Cfg);

pub const EARLY: &[Pass] = &[
    PROMOTE,
    SIMPLIFY,
    CLEAN,
    pass("inline", inline::run, Needs::Cfg),
    PROMOTE,
    SIMPLIFY,
    CLEAN,
    pass("devirtualise", devirtualise::run, Needs::Cfg).at_level(2),
    THREAD.at_level(2),
    PROMOTE,
    SIMPLIFY,
    CLEAN,
    pass("idioms", idioms::run, Needs::Cfg).at_level(2),
];

pub const LATE: &[Pass] = &[
    pass("settle", simplify::bounds::settle_sizes, Needs::Cfg),
    SIMPLIFY,
    pass("settle", simplify::settle_constant_tests, Needs::Cfg),
    THREAD,
    pass("merge-tests", merge_tests::run, Needs::Cfg).at_level(2),
    pass("rotate", loops::rotate::run, Needs::Loops),
    SIMPLIFY,
    CLEAN,
    pass("unroll", loops::unroll::run, Needs::Preheaders).at_level(2),
    SIMPLIFY.at_level(2),
    CLEAN.at_level(2),
    pass("hoist", loops::hoist::run, Needs::Preheaders),
    PROMOTE,
    pass("dead-stores", dead_stores::run, Needs::Cfg),
    pass("delete-loops", loops::delete::run, Needs::Preheaders),
    pass("widen", loops::widen::run, Needs::Preheaders),
    SIMPLIFY,
    CLEAN,
    pass("select", select::run, Needs::Cfg),
    CLEAN.at_level(2),
    pass("vectorise", vector::loops::run, Needs::Preheaders).at_level(2),
    pass("pack", vector::straight::run, Needs::Cfg).at_level(2),
    pass("reduce", loops::reduce::run, Needs::Preheaders),
    pass("divide", simplify::divide::run, Needs::Cfg),
    pass("split-returns", tail_calls::split_returns, Needs::Cfg).at_level(2),
    SIMPLIFY,
    CLEAN,
    pass("tail-calls", tail_calls::mark, Needs::Cfg).at_level(2),
    pass("sink", sink::run, Needs::Preheaders),
];

/// Each name once, in order of first use.
pub fn pass_names() -> Vec<&'static str> {
    let mut names = Vec::new();
    for pass in EARLY.iter().chain(LATE) {
        if !names.contains(&pass.name) {
            names.push(pass.name);
        }
    }
    names
}

/// What a pass has besides its function.
pub struct Context<'a> {
    pub unit: &'a Unit,
    pub options: &'a Options,
    /// The function's place in the unit's order. Only those before it are finished.
    pub position: usize,
    pub graph: Graph,
    pub journal: Journal,
}

impl Context<'_> {
    pub fn remark(&mut self, span: Span, text: impl FnOnce() -> String) {
        self.note(span, false, text);
    }

    pub fn missed(&mut self, span: Span, text: impl FnOnce() -> String) {
        self.note(span, true, text);
    }

    fn note(&mut self, span: Span, is_missed: bool, text: impl FnOnce() -> String) {
        if self.options.remarks {
            self.journal.remarks.push(Remark { span, text: text(), is_missed });
        }
    }

    /// `first` is the number of the first pass, and `is_tidy` says that the follow-ups have nothing to do yet.
    pub fn run(&mut self, function: &mut Function, passes: &[Pass], first: usize, is_tidy: bool) {
        self.graph.forget();
        let mut tidied: Vec<&str> = if is_tidy { vec![SIMPLIFY.name, CLEAN.name] } else { Vec::new() };
        for (number, pass) in (first..).zip(passes) {
            let is_off = self.options.disabled.iter().any(|name| name == pass.name)
                || self.options.limit.is_some_and(|limit| number > limit);
            if is_off || pass.level > self.options.level || tidied.contains(&pass.name) {
                continue;
            }
            let change = self.run_one(function, pass, number);
            if pass.follows_up {
                tidied.push(pass.name);
            } else if change != Change::None {
                tidied.clear();
            }
            if pass.name == SIMPLIFY.name {
                tidied.retain(|&name| name != CLEAN.name);
            }
        }
        self.graph.provide(function, Needs::Cfg);
    }

    pub fn run_one(&mut self, function: &mut Function, pass: &Pass, number: usize) -> Change {
        let symbols = &self.unit.globals.symbols;
        let before = self.options.record.then(|| ir::print(function, symbols).to_string());
        self.graph.provide(function, pass.needs);
        let earlier_remarks = self.journal.remarks.len();
        let change = (pass.run)(function, self);
        if change == Change::Graph {
            self.graph.forget();
        }
        if let Some(Err(fault)) = self.options.check.then(|| ir::verify(function)) {
            panic!("invalid IR after pass {number}, {}: {fault}", pass.name);
        }
        if let Some(before) = before {
            self.graph.provide(function, Needs::Cfg);
            let (after, name) = (ir::print(function, symbols).to_string(), symbols.name(function.symbol).into());
            let remarks = self.journal.remarks[earlier_remarks..].to_vec();
            self.journal.steps.extend((after != before || !remarks.is_empty()).then_some(Step {
                number,
                pass: pass.name,
                function: name,
                before,
                after,
                remarks,
            }));
        }
        change
    }
}
