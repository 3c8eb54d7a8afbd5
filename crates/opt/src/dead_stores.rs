//! Removes stores that nothing can read: to a private variable that is never loaded, or overwritten or out of
//! scope before the next read.

use cranelift_entity::EntityRef;
use ir::{Function, Inst, Value};
use smallvec::SmallVec;

use crate::alias::{Aliases, Location, Object};
use crate::pipeline::{Change, Context};

/// How many overwritten places are kept in mind.
const REMEMBERED: usize = 12;

fn written(function: &Function, value: Value) -> Option<Location> {
    match function[value] {
        Inst::Store { access, .. } if access.is_plain() => Location::of(function, value),
        Inst::Copy { to, size, how, .. } | Inst::Fill { to, size, how, .. } if !how.volatile => {
            Some(Location::of_block(function, to, size))
        }
        _ => None,
    }
}

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    let aliases = Aliases::new(function, context);
    let mut is_read = vec![false; function.value_count()];
    for value in function.all_insts().take_while(|_| !function.slots.is_empty()) {
        if let Inst::Load { address, .. } | Inst::Copy { from: address, .. } = function[value]
            && let Object::Slot(slot) = Location::at(function, address, 0, 1).object
        {
            is_read[slot.index()] = true;
        }
    }
    let mut dead = Vec::new();
    for &block in &function.layout {
        let mut overwritten: SmallVec<[Location; REMEMBERED]> = SmallVec::new();
        // Nothing between here and a return reads memory.
        let mut is_leaving = matches!(function[function.terminator(block)], Inst::Return(_));
        for value in std::iter::successors(function.last(block), |&value| function.previous(value)) {
            let (inst, location) = (function[value], written(function, value));
            if let Some(location) = location {
                let is_unread = matches!(location.object, Object::Slot(slot) if is_leaving || !is_read[slot.index()] && aliases.is_private(location.object));
                if is_unread || overwritten.iter().any(|later| later.covers(&location, function)) {
                    dead.push(value);
                    continue;
                }
            }
            // Seen from an earlier store, the place has whatever type that store gives it.
            overwritten.extend(
                location
                    .filter(|_| overwritten.len() < REMEMBERED)
                    .map(|it| Location { class: ir::AliasClass::ANY, ..it }),
            );
            if matches!(inst, Inst::Load { .. }) || inst.has_effect() && !matches!(inst, Inst::Return(_)) {
                is_leaving &= matches!(inst, Inst::Store { .. } | Inst::Fill { .. });
                overwritten.retain(|later| !aliases.may_read(function, value, later));
            }
        }
    }
    dead.iter().for_each(|&store| function.unlink(store));
    Change::Instructions.when(!dead.is_empty())
}
