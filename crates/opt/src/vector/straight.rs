//! Makes one vector store of stores to neighbouring places, where their values are worked out alike.
//!
//! The whole group, with the loads that feed it, moves down to its last store.

use cranelift_entity::EntityRef;
use ir::{Access, Function, Inst, Ty, Value};
use rustc_hash::FxHashMap;

use super::expression::{Builder, Bundle, Leaves};
use super::lanes::{Lanes, cost};
use crate::alias::{Aliases, Location};
use crate::pipeline::{Change, Context};

/// How many instructions an access may move past.
const REACH: usize = 150;
/// A vector load waits for any recent stores to its parts to finish, which a small gain does not make up for.
const LOAD_RISK: u32 = 2;

#[derive(Clone, Copy)]
struct Store {
    address: Value,
    offset: i32,
    ty: Ty,
    position: usize,
    inst: Value,
    value: Value,
}

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    if !context.options.has_vectors {
        return Change::None;
    }
    let (mut analyses, mut stores, mut remarks) = (None, Vec::new(), Vec::new());
    for &block in &context.graph.cfg.order {
        stores.clear();
        stores.extend(function.insts(block).enumerate().filter_map(|(position, inst)| match function[inst] {
            Inst::Store { address, offset, value, access } if access.is_plain() && function.ty(value).bytes() <= 8 => {
                Some(Store { address, offset, ty: function.ty(value), position, inst, value })
            }
            _ => None,
        }));
        stores.sort_by_key(|store| (store.address, store.offset));
        let mut remaining = &stores[..];
        while let Some(first) = remaining.first() {
            let joined = [16, 8, 4, 2].into_iter().filter_map(|count| remaining.get(..count)).find(|group| {
                if !is_promising(function, group) {
                    return false;
                }
                let (aliases, uses) = analyses
                    .get_or_insert_with(|| (Aliases::new(function, context), crate::graph::count_uses(function)));
                Group { stores: group, aliases }.join(function, uses).is_some()
            });
            remarks.extend(joined.map(|group| (function.span(first.inst), group.len())));
            remaining = &remaining[joined.map_or(1, <[Store]>::len)..];
        }
    }
    remarks
        .iter()
        .for_each(|&(span, count)| context.remark(span, || format!("{count} stores made at once, as a vector")));
    Change::Instructions.when(!remarks.is_empty())
}

fn is_promising(function: &Function, group: &[Store]) -> bool {
    let (first, size) = (group[0], group[0].ty.bytes());
    let kind = |store: &Store| std::mem::discriminant(&function[store.value]);
    let follows = |(index, store): (i64, &Store)| {
        (store.address, store.ty, kind(store)) == (first.address, first.ty, kind(&first))
            && i64::from(store.offset) == i64::from(first.offset) + index * i64::from(size)
    };
    (4..=16).contains(&(group.len() as u32 * size)) && (0..).zip(group).all(follows)
}

struct Group<'a> {
    stores: &'a [Store],
    aliases: &'a Aliases<'a>,
}

impl Group<'_> {
    fn last(&self) -> Value {
        self.stores.iter().max_by_key(|store| store.position).expect("a group has stores").inst
    }

    /// Whether an access can move down to the last store. The group's own stores will follow all its loads.
    fn can_move(&self, function: &Function, access: Value) -> bool {
        let (Some(location), last) = (Location::of(function, access), self.last()) else { return false };
        let is_store = matches!(function[access], Inst::Store { .. });
        let is_harmless = |&other: &Value| {
            self.stores.iter().any(|store| store.inst == other)
                || !(self.aliases.may_write(function, other, &location)
                    || is_store && self.aliases.may_read(function, other, &location))
        };
        let passed = std::iter::successors(function.next(access), |&value| function.next(value));
        access == last || passed.take(REACH).take_while(is_harmless).any(|value| value == last)
    }

    fn join(&self, function: &mut Function, uses: &[u32]) -> Option<()> {
        self.stores.iter().all(|store| self.can_move(function, store.inst)).then_some(())?;
        let (last, Store { address, offset, .. }) = (self.last(), self.stores[0]);
        let (start, access) = (function.previous(last), merged_access(function, self.stores.iter().map(|it| it.inst))?);
        let mut builder = Builder::new(Lanes { editor: function.before(last), count: self.stores.len() as u32 }, self);
        let vector = builder.whole(&self.stores.iter().map(|store| store.value).collect());
        vector.inspect(|&vector| builder.lanes.store(vector, address, offset, access));
        let built = std::iter::successors(function.previous(last), |&value| function.previous(value));
        let built: Vec<Value> = built.take_while(|&value| Some(value) != start).collect();
        let pays = vector.is_some() && self.saving(function, &built, uses) > price(function, &built);
        match pays {
            true => self.stores.iter().for_each(|store| function.unlink(store.inst)),
            false => built.iter().for_each(|&value| function.unlink(value)),
        }
        pays.then_some(())
    }

    /// The cost of the stores, and of whatever only they use.
    fn saving(&self, function: &Function, built: &[Value], uses: &[u32]) -> u32 {
        let mut lost: FxHashMap<Value, i64> = FxHashMap::default();
        built.iter().for_each(|&value| function.for_each_operand(value, |it| *lost.entry(it).or_default() -= 1));
        let (mut dead, mut saving): (Vec<Value>, u32) = (self.stores.iter().map(|store| store.inst).collect(), 0);
        while let Some(value) = dead.pop() {
            saving += cost(function, value);
            function.for_each_operand(value, |operand| {
                let lost = lost.entry(operand).or_default();
                *lost += 1;
                let is_unused = uses.get(operand.index()).is_some_and(|&all| i64::from(all) == *lost);
                dead.extend((is_unused && function.block_of(operand).is_some()).then_some(operand));
            });
        }
        saving
    }
}

fn price(function: &Function, built: &[Value]) -> u32 {
    let price = |&value: &Value| {
        let mut constants = 0;
        function.for_each_operand(value, |it| {
            constants += u32::from(function[it].is_floating() && function.ty(it) > Ty::I64)
        });
        cost(function, value) + constants + if let Inst::Load { .. } = function[value] { LOAD_RISK } else { 0 }
    };
    built.iter().map(price).sum()
}

/// The alignment of the first, and a class that covers all.
fn merged_access(function: &Function, accesses: impl Iterator<Item = Value>) -> Option<Access> {
    let how = accesses.filter_map(|value| match function[value] {
        Inst::Load { access, .. } | Inst::Store { access, .. } => Some(access),
        _ => None,
    });
    how.reduce(|all, next| all.with_class(all.class().merged(next.class())))
}

impl Leaves for Group<'_> {
    fn uniform(&self, _: &mut Builder<Self>, bundle: &Bundle) -> Option<Value> {
        bundle.iter().all(|&value| value == bundle[0]).then_some(bundle[0])
    }

    fn uniform_place(&self, builder: &Builder<Self>) -> Value {
        builder.lanes.editor.before
    }

    fn leaf(&self, builder: &mut Builder<Self>, bundle: &Bundle, lane: Ty) -> Option<Value> {
        let (function, ty) = (builder.function(), builder.function().ty(bundle[0]));
        if let Some(bits) = bundle.iter().map(|&value| function.constant_bits(value)).collect::<Option<Vec<u128>>>() {
            return Some(builder.lanes.constant(lane, |index| bits[index as usize] as u64));
        }
        let Inst::Load { address, offset, .. } = function[bundle[0]] else { return None };
        let follows = |(index, &load): (i64, &Value)| {
            matches!(function[load], Inst::Load { address: same, offset: next, access }
                if access.is_plain() && same == address && i64::from(next) == i64::from(offset) + index * i64::from(ty.bytes()))
                && self.can_move(function, load)
        };
        let access = merged_access(function, bundle.iter().copied())?;
        (builder.lanes.fits(ty) && (0..).zip(bundle).all(follows))
            .then(|| builder.lanes.load(ty, address, offset, access))
    }
}
