//! Each stage's result as data, for people to look at.
//!
//! A [`Project`] is a set of files in memory. They go through the one real pipeline, which can reach nothing else
//! but the built-in headers, so a project may come from a stranger.

mod allocation;
mod code;
mod layout;
mod listing;
mod machine;
mod object;
mod project;
mod source;

use base::{Sources, Span};
use preprocess::Preprocessor;
use serde::{Deserialize, Serialize};
use targets::Machine;

pub use self::allocation::{Allocation, Part};
pub use self::code::{Block, Change, Function, Pass};
pub(crate) use self::layout::layouts;
pub use self::layout::{Layout, Region, RegionKind};
pub(crate) use self::listing::assembly;
pub use self::listing::{AssemblyLine, LineKind, assembly_lines};
pub use self::machine::{Explanation, comment_mark, explain, explain_register, has_intel_syntax};
pub use self::object::{Object, Relocation, Row, Section, Symbol, defined_names};
pub use self::project::Project;
pub(crate) use self::source::tokens;
pub use self::source::{Expansion, Piece, PreprocessedLine, Token};
use crate::compile::read_whole;
use crate::{Cores, Options, Output};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stage {
    Preprocessed,
    Tokens,
    Tree,
    Layout,
    Ir,
    Passes,
    Allocation,
    Assembly,
    Object,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Inspection {
    Preprocessed(Vec<PreprocessedLine>),
    Tokens(Vec<Token>),
    /// A node to a line, indented by two spaces for each level.
    Tree(Vec<Line>),
    Layout(Vec<Layout>),
    /// At `-O0` nothing is optimised.
    Ir {
        lowered: Vec<Function>,
        optimised: Option<Vec<Function>>,
    },
    Passes(Vec<Pass>),
    /// Empty at `-O0`, where no value outlives its statement.
    Allocation(Vec<Allocation>),
    Assembly(Vec<AssemblyLine>),
    Object(Object),
}

impl From<Inspection> for Output {
    fn from(inspection: Inspection) -> Output {
        Output::Inspected(Box::new(inspection))
    }
}

/// A line of source, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub file: String,
    pub line: u32,
}

impl Origin {
    fn of(span: Span, sources: &Sources) -> Option<Origin> {
        sources.locate(span).map(|location| Origin { file: location.path.into(), line: location.line })
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Line {
    pub text: String,
    pub origin: Option<Origin>,
}

/// The stages that stop short of the finished assembly.
pub(crate) fn before_assembly<M: Machine>(
    machine: M::Isa,
    source: &mut Preprocessor,
    stage: Stage,
    options: &Options,
    cores: &Cores,
) -> Option<Inspection> {
    Some(match stage {
        Stage::Tokens => Inspection::Tokens(tokens(source)),
        Stage::Tree => Inspection::Tree(source::tree(source)),
        Stage::Layout => Inspection::Layout(layouts(source)),
        Stage::Ir => code::ir(read_whole::<M>(source)?, &source.context.sources, options, cores),
        Stage::Passes => {
            Inspection::Passes(code::passes(read_whole::<M>(source)?, &source.context.sources, options, cores))
        }
        Stage::Allocation => {
            let module = read_whole::<M>(source)?;
            Inspection::Allocation(allocation::of::<M>(machine, module, &source.context.sources, options, cores))
        }
        Stage::Preprocessed | Stage::Assembly | Stage::Object => unreachable!("these come from the usual products"),
    })
}
