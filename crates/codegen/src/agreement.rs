//! Whether a call and a definition that were compiled from different prototypes can work together.
//!
//! Each prototype is made into an empty function and legalised, so the places compared are the very ones that
//! generated code uses.

use asm::Reg;
use base::{Span, Symbol};
use ir::prototype::{Carrier, Item, Prototype};
use ir::{Builder, Cfg, Function, Param, Pass, Ty};

use crate::select::{parameter_places, result_places};
use crate::{Options, Target, legalise};

/// Prototypes beyond these limits are not compared.
const MOST_PARAMETERS: usize = 256;
const LARGEST_AGGREGATE: u32 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Space {
    /// One unit of the target's registers.
    Register(u32),
    Stack,
    /// Where the target keeps a result that no register can hold.
    OtherResult,
    /// The memory that the caller provides for the result.
    ResultMemory,
}

/// Some bytes that one side writes for the other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub space: Space,
    pub start: i64,
    pub size: u32,
}

impl Place {
    pub fn in_register<T: Target>(reg: Reg, size: u32) -> impl Iterator<Item = Place> {
        let units = T::REGISTERS.units_of(reg);
        let place = move |unit| Place { space: Space::Register(unit), start: 0, size: size / units.count_ones() };
        (0..u64::BITS).filter(move |unit| units >> unit & 1 != 0).map(place)
    }

    fn is_covered_by(self, written: &[Place]) -> bool {
        let next = |&reached: &i64| {
            let holds =
                |it: &&Place| it.space == self.space && (it.start..it.start + i64::from(it.size)).contains(&reached);
            written.iter().find(holds).map(|it| it.start + i64::from(it.size))
        };
        std::iter::successors(Some(self.start), next).any(|reached| reached >= self.start + i64::from(self.size))
    }
}

/// What would be read without having been written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disagreement {
    /// Counted from 1.
    Parameter(usize),
    /// The definition stores its result at an address that the caller does not pass.
    ResultAddress,
    Result,
}

pub fn disagreement<T: Target>(defined: &Prototype, called: &Prototype) -> Option<Disagreement> {
    if !is_within_limits(defined) || !is_within_limits(called) {
        return None;
    }
    let caller = legalised::<T>(called, called.parameters.len());
    let written = parameter_places::<T>(&caller);
    let callee = legalised::<T>(defined, 0);
    let gives_address =
        |function: &Function| function.params.first().is_some_and(|it| matches!(it.pass, Pass::ResultAddress { .. }));
    if gives_address(&callee) && !gives_address(&caller) && !T::CONVENTION.has_call_block {
        return Some(Disagreement::ResultAddress);
    }
    // What a variadic call passes beyond its named arguments is not known.
    let checked = if called.is_variadic { called.parameters.len() } else { usize::MAX };
    let mut earlier = parameter_places::<T>(&callee).len();
    for (number, parameter) in (1..).zip(&defined.parameters).take(checked) {
        let places = parameter_places::<T>(&legalised::<T>(defined, number));
        let own = &places[std::mem::replace(&mut earlier, places.len())..];
        if parameter.is_used && !own.iter().all(|place| place.is_covered_by(&written)) {
            return Some(Disagreement::Parameter(number));
        }
    }
    let given = result_places::<T>(&callee);
    let is_given = result_places::<T>(&caller).iter().all(|place| place.is_covered_by(&given));
    (called.result.is_used && !is_given).then_some(Disagreement::Result)
}

fn is_within_limits(prototype: &Prototype) -> bool {
    let is_huge =
        |item: &Item| matches!(item.carrier, Carrier::Memory { size, align } if size.max(align) > LARGEST_AGGREGATE);
    prototype.parameters.len() <= MOST_PARAMETERS
        && !prototype.parameters.iter().chain([&prototype.result]).any(is_huge)
}

/// A function with the prototype's result and its first `count` parameters.
fn legalised<T: Target>(prototype: &Prototype, count: usize) -> Function {
    let (options, mut builder) = (Options::default(), Builder::default());
    let pointer = T::capabilities(&options).word;
    builder.start(Symbol::from_u32(0), Span::NONE, pointer);
    builder.function.attributes.is_variadic = prototype.is_variadic;
    let mut params: Vec<(Ty, Pass)> = Vec::new();
    match prototype.result.carrier {
        Carrier::Nothing => {}
        Carrier::Scalar(ty) => builder.function.results.push(ty),
        Carrier::Pieces { ref types, .. } => builder.function.results.extend(types),
        Carrier::Memory { size, .. } => params.push((pointer, Pass::ResultAddress { size })),
    }
    for Item { carrier, .. } in &prototype.parameters[..count] {
        match *carrier {
            Carrier::Nothing => {}
            Carrier::Scalar(ty) => params.push((ty, Pass::Direct)),
            Carrier::Pieces { ref types, align } => {
                let mut pass = Pass::Pieces { count: types.len() as u8, align_log2: align.ilog2() as u8 };
                params.extend(types.iter().map(|&ty| (ty, std::mem::replace(&mut pass, Pass::Direct))));
            }
            Carrier::Memory { size, align } => {
                params.push((pointer, Pass::Copy { size, align_log2: align.ilog2() as u8 }))
            }
        }
    }
    params.into_iter().for_each(|(ty, pass)| _ = builder.param(Param { ty, pass, is_restrict: false }));
    let results: Vec<_> =
        builder.function.results.clone().into_iter().map(|ty| builder.function.undefined(ty)).collect();
    builder.ret(&results);
    legalise::run::<T>(&mut builder.function, &options, &mut Cfg::default());
    builder.function
}
