//! Leaf procedures, delay slots and the order of instructions around loads.
//!
//! The instruction after a branch, call or return runs before the transfer takes effect. Unoptimised code puts a
//! `nop` there. Optimised code takes an independent instruction from above if it can; else a branch takes a copy of
//! its target's first instruction, and annuls it when not taken.

use asm::{Anchor, AnchorKind, Item, Label, Listing, Reg, Role};
use base::Span;
use codegen::{Options, Target};

use super::{CALL_SITE, INTEGERS, SystemV};
use crate::inst::*;
use crate::table::Op;

/// How far an instruction is moved.
const REACH: usize = 4;

pub fn run(listing: &mut Listing<Inst>, options: &Options) {
    let fills = options.optimise && !options.leaves_delay_slots;
    if options.optimise {
        drop_window(&mut listing.items);
        separate_loads_from_uses(&mut listing.items);
    }
    add_delay_slots(&mut listing.items, fills);
    if fills {
        fill_from_targets(listing);
    }
}

pub fn second_source(inst: &Inst) -> Option<Reg> {
    if let Operand::Reg(reg) = inst.operand { Some(reg) } else { None }
}

fn is_call(inst: &Inst) -> bool {
    inst.op == Op::Call || inst.op == Op::Jmpl && inst.rd == CALL_SITE[0]
}

fn is_transfer(inst: &Inst) -> bool {
    matches!(inst.op, Op::Branch | Op::FloatBranch | Op::Call | Op::Jmpl)
}

/// A function that calls nothing and has no frame can work in its caller's window, if nine registers are enough.
fn drop_window(items: &mut Vec<Item<Inst>>) {
    let mut used = 0u32;
    for item in items.iter_mut() {
        match item {
            Item::Inst(inst, _) if inst.op == Op::Save => {}
            Item::Inst(inst, _) if is_call(inst) || SystemV::uses_frame(inst) => return,
            Item::Inst(inst, _) => SystemV::registers(inst, |reg, _| used |= 1u32.checked_shl(reg.0).unwrap_or(0)),
            Item::Inline(..) => return,
            _ => {}
        }
    }
    let is_used = |reg: &Reg| used >> reg.0 & 1 != 0;
    let mut renamed: [Reg; 32] =
        std::array::from_fn(|number| Reg(if number >= 24 { number - 16 } else { number } as u32));
    let (temporaries, inputs) = INTEGERS.split_at(17);
    let mut free =
        temporaries[..9].iter().filter(|reg| !inputs.iter().any(|input| is_used(input) && input.0 - 16 == reg.0));
    for reg in temporaries.iter().filter(|reg| is_used(reg)) {
        let Some(&new) = free.next() else { return };
        renamed[reg.0 as usize] = new;
    }
    items.retain_mut(|item| match item {
        Item::Inst(inst, _) => {
            SystemV::registers(inst, |reg, _| *reg = renamed.get(reg.0 as usize).copied().unwrap_or(*reg));
            inst.op != Op::Save
        }
        _ => !matches!(item, Item::Cfi(_)),
    });
}

/// What an instruction reads and writes: registers by number, with both halves of a floating pair, and three more bits.
#[derive(Clone, Copy)]
struct Effects {
    reads: u128,
    writes: u128,
}

const FLAGS: u128 = 1 << 64;
const MEMORY: u128 = 1 << 65;
const Y: u128 = 1 << 66;

impl Effects {
    fn of(inst: &Inst) -> Effects {
        use Op::*;
        let bits = |reg: Reg| if reg.0 >= 32 { 3 << (reg.0 & !1) } else { 1 << reg.0 & !1 };
        // Accesses keep their order, since some may be volatile.
        let (reads, writes) = match inst.op {
            Addcc | Subcc | Andcc | Orcc | Subxcc | Fcmps | Fcmpd | Fcmpes | Fcmped => (FLAGS, FLAGS),
            Addx | Subx | Branch | FloatBranch => (FLAGS, 0),
            Umul | Smul | Udiv | Sdiv | Rdy | Wry => (Y, Y),
            Ld | Ldub | Lduh | Ldsb | Ldsh | St | Stb | Sth | Ldf | Lddf | Stf | Stdf | Ldstub => (MEMORY, MEMORY),
            Call => (0, bits(CALL_SITE[0])),
            _ => (0, 0),
        };
        let (read, written) = if inst.role() == Role::Use { (bits(inst.rd), 0) } else { (0, bits(inst.rd)) };
        Effects { reads: reads | read | bits(inst.rs1) | second_source(inst).map_or(0, bits), writes: writes | written }
    }

    fn conflict(self, other: Effects) -> bool {
        self.writes & (other.reads | other.writes) | self.reads & other.writes != 0
    }
}

/// An instruction that others may move past.
fn ordinary(item: &Item<Inst>) -> Option<Inst> {
    let Item::Inst(inst, _) = *item else { return None };
    let is_fixed = is_transfer(&inst)
        || inst.is_delayed
        || inst == Inst::NOP
        || matches!(inst.op, Op::Save | Op::Restore | Op::Trap | Op::Unimp | Op::Wry);
    (!is_fixed).then_some(inst)
}

/// One that may itself be moved. A floating comparison must keep its distance from its branch.
fn movable(item: &Item<Inst>) -> Option<Inst> {
    ordinary(item).filter(|inst| !matches!(inst.op, Op::Fcmps | Op::Fcmpd | Op::Fcmpes | Op::Fcmped))
}

/// A loaded value arrives a cycle late, so something that does not need it is put in between.
fn separate_loads_from_uses(items: &mut [Item<Inst>]) {
    for index in 0..items.len().saturating_sub(2) {
        let (Some(load), Some(user)) = (ordinary(&items[index]), ordinary(&items[index + 1])) else { continue };
        let loaded = Effects::of(&load).writes & !MEMORY;
        if Effects::of(&load).writes & MEMORY == 0 || Effects::of(&user).reads & loaded == 0 {
            continue;
        }
        let mut passed = Effects::of(&user);
        for later in index + 2..items.len().min(index + 2 + REACH) {
            let Some(effects) = movable(&items[later]).map(|inst| Effects::of(&inst)) else { break };
            if !effects.conflict(passed) && effects.reads & loaded == 0 {
                items[index + 1..=later].rotate_right(1);
                break;
            }
            passed = Effects { reads: passed.reads | effects.reads, writes: passed.writes | effects.writes };
        }
    }
}

/// Takes from the end of `before` an instruction that can just as well run after `transfer`.
fn take_independent(before: &mut Vec<Item<Inst>>, transfer: &Inst) -> Option<Item<Inst>> {
    let mut passed = Effects::of(transfer);
    for index in (before.len().saturating_sub(REACH)..before.len()).rev() {
        let effects = Effects::of(&movable(&before[index])?);
        if !effects.conflict(passed) {
            return Some(before.remove(index));
        }
        passed = Effects { reads: passed.reads | effects.reads, writes: passed.writes | effects.writes };
    }
    None
}

/// `restore` also adds, and writes the sum in the caller's window, so it can compute the result.
fn restore(before: &mut Vec<Item<Inst>>, fills: bool) -> Inst {
    let is_sum = |inst: &Inst| inst.rd == input(0) && (inst.op == Op::Add || inst.op == Op::Or && inst.rs1 == ZERO);
    match before.last().and_then(ordinary).filter(|inst| fills && is_sum(inst)) {
        Some(sum) => {
            before.pop();
            Inst { op: Op::Restore, rd: output(0), ..sum }
        }
        None => Inst::new(Op::Restore, ZERO, Operand::Reg(ZERO), ZERO),
    }
}

fn delayed(inst: Inst, span: Span) -> Item<Inst> {
    Item::Inst(Inst { is_delayed: true, ..inst }, span)
}

fn add_delay_slots(items: &mut Vec<Item<Inst>>, fills: bool) {
    let mut after_call = None;
    for item in std::mem::replace(items, Vec::with_capacity(items.len() * 5 / 4)) {
        match item {
            Item::Inst(Inst { op: Op::Unimp, .. }, _) => after_call = Some(item),
            Item::Inst(transfer, span) if is_transfer(&transfer) && !transfer.annuls => {
                let slot = match fills
                    .then(|| (transfer.rs1 != CALL_SITE[1]).then(|| take_independent(items, &transfer)))
                    .flatten()
                    .flatten()
                {
                    _ if transfer.rs1 == CALL_SITE[1] => delayed(restore(items, fills), span),
                    Some(Item::Inst(inst, span)) => delayed(inst, span),
                    _ => delayed(Inst::NOP, span),
                };
                items.extend([item, slot]);
                items.extend(after_call.take_if(|_| is_call(&transfer)));
            }
            _ => items.push(item),
        }
    }
}

fn fill_from_targets(listing: &mut Listing<Inst>) {
    // For each label, the first instruction after it.
    let mut first = vec![0; listing.label_count as usize];
    let mut next = listing.items.len();
    for (index, item) in listing.items.iter().enumerate().rev() {
        match item {
            Item::Label(label) => first[label.as_u32() as usize] = next,
            Item::Inst(..) | Item::Inline(..) => next = index,
            _ => {}
        }
    }
    let mut labels_after: Vec<Option<Label>> = vec![None; listing.items.len()];
    for index in 1..listing.items.len() {
        let (Item::Inst(branch, span), Item::Inst(slot, _)) = (listing.items[index - 1], listing.items[index]) else {
            continue;
        };
        let Operand::Value(_, anchor, _) = branch.operand else { continue };
        let (AnchorKind::Label(target), true) =
            (anchor.kind(), is_transfer(&branch) && slot == Inst { is_delayed: true, ..Inst::NOP })
        else {
            continue;
        };
        let start = first[target.as_u32() as usize];
        if let Some(copy) = listing.items.get(start).and_then(movable) {
            let beyond = *labels_after[start].get_or_insert_with(|| listing.new_label());
            let operand = Operand::Value(Part::Whole, Anchor::label(beyond), 0);
            listing.items[index - 1] =
                Item::Inst(Inst { annuls: branch.cond != Cond::ALWAYS, operand, ..branch }, span);
            listing.items[index] = delayed(copy, span);
        }
    }
    let labelled = listing
        .items
        .iter()
        .zip(labels_after)
        .flat_map(|(&item, label)| std::iter::once(item).chain(label.map(Item::Label)));
    listing.items = labelled.collect();
}
