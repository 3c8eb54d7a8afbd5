//! Decides whether two accesses may touch the same memory.
//!
//! They cannot if they are at different constant offsets from one address, in different objects, or of types that C
//! keeps apart. A variable, a `restrict` parameter or fresh memory whose address goes nowhere but into accesses is
//! private: no other pointer, and no callee, can reach it.

use base::Symbol;
use cranelift_entity::EntityRef;
use ir::{AliasClass, AsmOperandKind, BinaryOp, Call, CallFlags, Function, Inst, Intrinsic, Pass, Value};

use crate::pipeline::Context;

/// What an address points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    Slot(Value),
    Global(Symbol),
    /// The result of an allocation, or a `restrict` parameter.
    Fresh(Value),
    /// Something that existed before the call.
    Param,
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub object: Object,
    /// The address, less constant offsets. For a global, any of its addresses, with `offset` from the symbol.
    pub base: Value,
    pub offset: i64,
    pub size: u64,
    pub class: AliasClass,
}

#[inline]
fn origin(function: &Function, mut address: Value) -> Value {
    address = function.resolve(address);
    while let Inst::Binary(BinaryOp::Offset, _, base, _) = function[address] {
        address = function.resolve(base);
    }
    address
}

impl Location {
    #[inline]
    pub fn at(function: &Function, address: Value, offset: i32, size: u64) -> Location {
        let (mut base, mut offset) = (function.resolve(address), i64::from(offset));
        while let Inst::Binary(BinaryOp::Offset, _, inner, step) = function[base]
            && let Some(step) = function.as_int(step)
        {
            (base, offset) = (function.resolve(inner), offset.wrapping_add(step));
        }
        if let Inst::Global { offset: start, .. } = function[base] {
            offset = offset.wrapping_add(start);
        }
        let origin = origin(function, base);
        let object = match function[origin] {
            Inst::Slot(_) => Object::Slot(origin),
            Inst::Global { symbol, .. } => Object::Global(symbol),
            Inst::Param(index) if function.params[index as usize].is_restrict => Object::Fresh(origin),
            Inst::Param(_) => Object::Param,
            Inst::Call(call) if call.flags.has(CallFlags::ALLOCATES) => Object::Fresh(origin),
            _ => Object::Unknown,
        };
        Location { object, base, offset, size, class: AliasClass::ANY }
    }

    /// What a load or store touches.
    #[inline]
    pub fn of(function: &Function, value: Value) -> Option<Location> {
        let (address, offset, ty, access) = match function[value] {
            Inst::Load { address, offset, access } => (address, offset, function.ty(value), access),
            Inst::Store { address, offset, value, access } => (address, offset, function.ty(value), access),
            _ => return None,
        };
        Some(Location { class: access.class(), ..Location::at(function, address, offset, ty.bytes().into()) })
    }

    pub fn of_block(function: &Function, address: Value, size: Value) -> Location {
        let size = function.as_int(function.resolve(size)).map_or(u64::MAX, |size| size as u64);
        Location::at(function, address, 0, size)
    }

    /// How far `other` starts after this, if that is constant.
    #[inline]
    pub fn distance_to(&self, other: &Location, function: &Function) -> Option<i64> {
        let is_global = |base| matches!(function[base], Inst::Global { .. });
        let is_same =
            self.base == other.base || self.object == other.object && is_global(self.base) && is_global(other.base);
        is_same.then(|| other.offset.wrapping_sub(self.offset))
    }

    pub fn covers(&self, other: &Location, function: &Function) -> bool {
        let fits = |distance: i64| {
            u64::try_from(distance).is_ok_and(|distance| distance.saturating_add(other.size) <= self.size)
        };
        self.size != u64::MAX && self.distance_to(other, function).is_some_and(fits)
    }
}

pub struct Aliases<'a> {
    context: &'a Context<'a>,
    /// By value, for the origins of addresses.
    escapes: Vec<bool>,
}

impl<'a> Aliases<'a> {
    pub fn new(function: &Function, context: &'a Context) -> Aliases<'a> {
        let mut escapes = vec![false; function.value_count()];
        let has_private = !function.slots.is_empty() || function.params.iter().any(|param| param.is_restrict);
        if !has_private {
            return Aliases { context, escapes: Vec::new() };
        }
        for value in function.all_insts() {
            let mut escape = |operand: Value| escapes[origin(function, operand).index()] = true;
            match function[value] {
                Inst::Load { .. } | Inst::Compare(..) => {}
                Inst::Store { value: operand, .. }
                | Inst::Binary(BinaryOp::Offset, _, _, operand)
                | Inst::Copy { size: operand, .. }
                | Inst::Fill { size: operand, .. } => escape(operand),
                Inst::Call(call) if call.flags.has(CallFlags::RETURNS_TWICE) => {
                    return Aliases { context, escapes: Vec::new() };
                }
                _ => function.for_each_operand(value, escape),
            }
        }
        Aliases { context, escapes }
    }

    pub fn is_private(&self, object: Object) -> bool {
        matches!(object, Object::Slot(origin) | Object::Fresh(origin) if self.escapes.get(origin.index()) == Some(&false))
    }

    #[inline]
    pub fn may_overlap(&self, function: &Function, first: &Location, second: &Location) -> bool {
        use Object::*;
        if let Some(distance) = first.distance_to(second, function) {
            return if distance >= 0 { (distance as u64) < first.size } else { distance.unsigned_abs() < second.size };
        }
        if !first.class.may_alias(second.class) {
            return false;
        }
        match (first.object, second.object) {
            (one, other) if one == other => true,
            (known, Unknown) | (Unknown, known) => !self.is_private(known),
            (Global(one), Global(other)) => self.may_be_alias(one) || self.may_be_alias(other),
            (Global(_), Param) | (Param, Global(_)) => true,
            _ => false,
        }
    }

    /// Whether a symbol may be a second name for another's memory, as a linker script's often are.
    fn may_be_alias(&self, symbol: Symbol) -> bool {
        let info = &self.context.unit.globals.symbols[symbol];
        info.alias_of.is_some() || info.linkage == base::symbol::Linkage::Weak
    }

    /// Whether `value`, if run, may change `location`.
    #[inline]
    pub fn may_write(&self, function: &Function, value: Value, location: &Location) -> bool {
        let overlaps = |written: Location| self.may_overlap(function, &written, location);
        let is_shared = || !self.is_private(location.object);
        match function[value] {
            Inst::Store { access, .. } => {
                Location::of(function, value).is_some_and(overlaps)
                    || access.order() != ir::Order::NotAtomic && is_shared()
            }
            Inst::Load { access, .. } => access.order() != ir::Order::NotAtomic && is_shared(),
            Inst::Copy { to, size, .. } | Inst::Fill { to, size, .. } => {
                overlaps(Location::of_block(function, to, size))
            }
            Inst::Call(call) => is_shared() && self.context.call_writes(function, call),
            _ => touches_unknown_memory(function, value) && is_shared(),
        }
    }

    /// Whether `value`, if run, may depend on `location`.
    pub fn may_read(&self, function: &Function, value: Value, location: &Location) -> bool {
        let overlaps = |read: Location| self.may_overlap(function, &read, location);
        let is_shared = || !self.is_private(location.object);
        match function[value] {
            Inst::Load { access, .. } => {
                Location::of(function, value).is_some_and(overlaps) || !access.is_plain() && is_shared()
            }
            Inst::Store { access, .. } => access.order() != ir::Order::NotAtomic && is_shared(),
            Inst::Copy { from, size, .. } => overlaps(Location::of_block(function, from, size)),
            Inst::Call(call) => {
                let copies =
                    || function[call.arguments].iter().any(|argument| matches!(argument.pass, Pass::Copy { .. }));
                is_shared() && (!call.flags.has(CallFlags::NO_READS) || copies())
            }
            _ => touches_unknown_memory(function, value) && is_shared(),
        }
    }
}

/// For instructions other than loads, stores, block transfers and calls.
#[inline]
fn touches_unknown_memory(function: &Function, value: Value) -> bool {
    match function[value] {
        Inst::Atomic { .. } | Inst::CompareSwap { .. } | Inst::Fence(_) => true,
        Inst::Intrinsic(intrinsic, _) => {
            matches!(intrinsic, Intrinsic::VaStart | Intrinsic::StackRestore | Intrinsic::Trap)
        }
        Inst::Asm(asm) | Inst::AsmGoto { asm, .. } => {
            let asm = &function.asms[asm as usize];
            asm.is_basic
                || asm.clobbers.iter().any(|clobber| clobber == "memory")
                || asm.operands.iter().any(|operand| operand.kind == AsmOperandKind::Memory)
        }
        _ => false,
    }
}

impl Context<'_> {
    /// Whether a call may change memory that the caller can see.
    pub fn call_writes(&self, function: &Function, call: Call) -> bool {
        let returns_in_memory = function[call.arguments]
            .first()
            .is_some_and(|argument| matches!(argument.pass, Pass::ResultAddress { .. }));
        let callee = || self.earlier(function.direct_callee(call.callee).filter(|&symbol| self.unit.is_final(symbol))?);
        returns_in_memory
            || !call.flags.has(CallFlags::NO_WRITES)
                && callee().is_none_or(|it| it.summary.writes || it.function.attributes.only_for_inlining)
    }
}
