//! The optimiser.
//!
//! [`pipeline`] lists the passes. The early ones run on each function after its callees, so that what is inlined
//! has been simplified already; the late ones run only on the functions that are left. [`Unit`] hands out that work
//! to any number of threads, with the same result.

mod alias;
mod clean;
mod copy;
mod dead_stores;
mod devirtualise;
mod duplicate;
mod fold;
mod funnel;
mod graph;
mod idioms;
mod inline;
mod inlined_spans;
mod loops;
mod merge_tests;
mod pipeline;
mod promote;
mod select;
mod simplify;
mod sink;
mod ssa;
mod summary;
mod tail_calls;
mod thread;
mod unit;
mod vector;

use base::Span;

pub use pipeline::pass_names;
pub use unit::{Needed, Unit};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// 1 to 3.
    pub level: u8,
    pub for_size: bool,
    pub big_endian: bool,
    pub has_vectors: bool,
    pub has_costly_calls: bool,
    /// The unit may make objects with tables of methods.
    pub has_classes: bool,
    /// Another module may replace what this one defines with default visibility.
    pub interposable: bool,
    /// Inline only what is marked `always_inline`.
    pub no_inline: bool,
    /// The names of passes to leave out.
    pub disabled: Vec<String>,
    /// Run only this many passes in all, counting over the unit's functions in turn.
    pub limit: Option<usize>,
    /// Verify the IR after each pass, and panic on a fault.
    pub check: bool,
    pub remarks: bool,
    /// Keep track of which inlined call each instruction is in.
    pub tracks_inlining: bool,
    /// Record the text of each function around every pass that changes it or remarks on it.
    pub record: bool,
}

/// Something done, or left undone, in plain words.
#[derive(Clone, Debug)]
pub struct Remark {
    pub span: Span,
    pub text: String,
    pub is_missed: bool,
}

/// What one pass did to one function.
#[derive(Clone, Debug)]
pub struct Step {
    /// The least [`Options::limit`] with which it runs.
    pub number: usize,
    pub pass: &'static str,
    pub function: String,
    pub before: String,
    pub after: String,
    pub remarks: Vec<Remark>,
}

/// What the options asked to be told, in an order that does not depend on the threads.
#[derive(Debug, Default)]
pub struct Journal {
    pub remarks: Vec<Remark>,
    pub steps: Vec<Step>,
}

impl Journal {
    fn placed_in_source(mut self, function: &ir::Function) -> Journal {
        let of_steps = self.steps.iter_mut().flat_map(|step| &mut step.remarks);
        self.remarks
            .iter_mut()
            .chain(of_steps)
            .for_each(|remark| remark.span = function.inlining.origin(remark.span).0);
        self
    }
}
