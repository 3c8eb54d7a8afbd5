//! Answers the linker's question about two prototypes, with the target's calling convention.

use codegen::Disagreement;
use ir::prototype::Prototype;
use targets::{ForMachine, Machine};

use crate::Target;

struct Compare(Prototype, Prototype);

impl ForMachine for Compare {
    type Output = Option<Disagreement>;

    fn run<M: Machine>(self, _: M::Isa) -> Option<Disagreement> {
        codegen::disagreement::<M>(&self.0, &self.1)
    }
}

/// See [`link::Host::disagreement`].
pub fn disagreement(target: Target, defined: &str, called: &str) -> Option<String> {
    let compare = Compare(Prototype::parse(defined)?, Prototype::parse(called)?);
    Some(match targets::dispatch(target, false, compare)? {
        Disagreement::Parameter(number) => {
            format!("it would read argument {number} from a place that the caller does not write")
        }
        Disagreement::ResultAddress => "it would store its result at an address that the caller does not pass".into(),
        Disagreement::Result => "the caller would read the result from a place that it does not write".into(),
    })
}
