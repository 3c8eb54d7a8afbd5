//! The `__atomic` and `__sync` builtins. Each works on the bits of its object, as an unsigned integer.

use base::Span;

use super::Call;
use crate::Result;
use crate::check::Checker;
use crate::tree::{AtomicOp, BinaryOp, Expr, ExprKind, Intrinsic, MemoryOrder, Relation, UnaryOp};
use crate::types::{Class, Qualifiers, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Load,
    Store,
    /// Gives the old value.
    Modify(AtomicOp),
    /// Gives the new value.
    ModifyAndFetch(AtomicOp),
    CompareExchange,
    CompareAndSwap {
        gives_old: bool,
    },
    TestAndSet,
    Clear,
    ThreadFence,
    SignalFence,
    IsLockFree,
}

/// How the values and the order are passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Values directly, then the order.
    Direct,
    /// Values and the result through pointers, then the order.
    Indirect,
    /// Values directly; the order is fixed.
    Legacy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AtomicBuiltin(Action, Style);

impl AtomicBuiltin {
    pub fn named(name: &str) -> Option<AtomicBuiltin> {
        use AtomicOp::*;
        let ops = [("add", Add), ("sub", Subtract), ("and", And), ("or", Or), ("xor", Xor), ("nand", Nand)];
        let op_named = |word: Option<&str>| ops.iter().find(|row| Some(row.0) == word).map(|row| row.1);
        let arithmetic = |name: &str, before: &str, after: &str| {
            op_named(name.strip_prefix(before))
                .map(Action::Modify)
                .or(op_named(name.strip_suffix(after)).map(Action::ModifyAndFetch))
        };
        let sized = ["_n", "_1", "_2", "_4", "_8"].iter().find_map(|suffix| name.strip_suffix(suffix));
        if let Some(name) = sized.unwrap_or(name).strip_prefix("__sync_") {
            let action = match name {
                "bool_compare_and_swap" => Action::CompareAndSwap { gives_old: false },
                "val_compare_and_swap" => Action::CompareAndSwap { gives_old: true },
                "lock_test_and_set" => Action::Modify(Exchange),
                "lock_release" => Action::Clear,
                "synchronize" => Action::ThreadFence,
                _ => arithmetic(name, "fetch_and_", "_and_fetch")?,
            };
            return Some(AtomicBuiltin(action, Style::Legacy));
        }
        let style = if sized.is_some() { Style::Direct } else { Style::Indirect };
        Some(match sized.unwrap_or(name).strip_prefix("__atomic_")? {
            "load" => AtomicBuiltin(Action::Load, style),
            "store" => AtomicBuiltin(Action::Store, style),
            "exchange" => AtomicBuiltin(Action::Modify(Exchange), style),
            "compare_exchange" => AtomicBuiltin(Action::CompareExchange, style),
            "test_and_set" => AtomicBuiltin(Action::TestAndSet, Style::Direct),
            "clear" => AtomicBuiltin(Action::Clear, Style::Direct),
            "thread_fence" => AtomicBuiltin(Action::ThreadFence, Style::Direct),
            "signal_fence" => AtomicBuiltin(Action::SignalFence, Style::Direct),
            "is_lock_free" | "always_lock_free" => AtomicBuiltin(Action::IsLockFree, Style::Direct),
            name => AtomicBuiltin(arithmetic(name, "fetch_", "_fetch")?, Style::Direct),
        })
    }

    /// How many arguments come before the order, and how many there are in all.
    fn counts(self) -> (usize, usize) {
        let AtomicBuiltin(action, style) = self;
        let result = usize::from(style == Style::Indirect);
        let leading = match action {
            Action::ThreadFence | Action::SignalFence => 0,
            Action::TestAndSet | Action::Clear => 1,
            Action::Load => 1 + result,
            Action::Store => 2,
            Action::IsLockFree => return (2, 2),
            Action::Modify(_) | Action::ModifyAndFetch(_) => 2 + result,
            Action::CompareAndSwap { .. } => 3,
            Action::CompareExchange => return (4, 6),
        };
        (leading, leading + usize::from(style != Style::Legacy))
    }
}

/// The object of one atomic operation.
#[derive(Clone, Copy)]
struct Object {
    address: Expr,
    ty: Type,
    /// The unsigned integer type of its size.
    word: Type,
    order: MemoryOrder,
    style: Style,
}

impl Checker<'_, '_> {
    /// The unsigned integer through which an object of this size is accessed atomically, if there is one.
    pub fn atomic_word(&self, size: u64) -> Option<Type> {
        self.types().integer_of_size(size, false).filter(|_| size <= 8)
    }

    pub(super) fn atomic_builtin(&mut self, builtin: AtomicBuiltin, call: Call) -> Result<Expr> {
        let (AtomicBuiltin(action, style), span) = (builtin, call.span);
        let (leading, all) = builtin.counts();
        if call.arguments.len() < all || call.arguments.len() > all && style != Style::Legacy {
            return Err(self.error(span, ("{} takes {} arguments", call.name, all)));
        }
        // An order that is not constant, like any that is unknown, is taken to be the strongest.
        let order = match call.arguments.get(leading).and_then(|&order| self.body.integer(order)) {
            _ if style == Style::Legacy && action == Action::Clear => MemoryOrder::Release,
            _ if style == Style::Legacy => MemoryOrder::Sequential,
            Some(0) if action != Action::CompareExchange || self.body.integer(call.arguments[5]) == Some(0) => {
                MemoryOrder::Relaxed
            }
            Some(1 | 2) if action != Action::Store => MemoryOrder::Acquire,
            Some(3) if !matches!(action, Action::Load | Action::CompareExchange) => MemoryOrder::Release,
            Some(4) if !matches!(action, Action::Load | Action::Store) => MemoryOrder::AcquireRelease,
            _ => MemoryOrder::Sequential,
        };
        let result = match action {
            Action::ThreadFence if order != MemoryOrder::Relaxed => {
                self.intrinsic(Intrinsic::Fence(order), &[], Type::VOID, span)
            }
            Action::ThreadFence | Action::SignalFence => self.intrinsic(Intrinsic::SignalFence, &[], Type::VOID, span),
            Action::IsLockFree => {
                let size = self.integer_constant(call.arguments[0], "the size of an atomic object")?;
                return Ok(self.int(self.atomic_word(size as u64).is_some().into(), Type::BOOL, span));
            }
            _ => {
                let is_flag = action == Action::TestAndSet || action == Action::Clear && style != Style::Legacy;
                let object = self.atomic_object(call, is_flag, order, style)?;
                self.atomic_access(action, object, call)?
            }
        };
        let unused = if action == Action::CompareExchange { leading - 1 } else { leading };
        self.after_arguments(&call.arguments[unused..all], result)
    }

    fn atomic_object(&mut self, call: Call, is_flag: bool, order: MemoryOrder, style: Style) -> Result<Object> {
        let address = self.generic_argument(call, 0, Class::POINTER)?;
        let classes = if style == Style::Indirect { Class::COMPLETE } else { Class::INTEGER | Class::POINTER };
        let ty = if is_flag { Some(Type::UCHAR) } else { self.pointee(address, classes) };
        let ty = ty.ok_or_else(|| self.wrong_argument(call, 0))?.unqualified();
        let size = self.types().size(ty);
        let word = self
            .atomic_word(size)
            .ok_or_else(|| self.unsupported(call.span, ("atomic operations on objects of {} bytes", size)))?;
        Ok(Object { address, ty, word, order, style })
    }

    /// The bits that an argument points to, as an lvalue.
    fn pointed_word(&mut self, object: Object, call: Call, index: usize, setup: &mut Option<Expr>) -> Result<Expr> {
        let pointer = self.generic_argument(call, index, Class::POINTER)?;
        let target = self.types().inner(self[pointer].ty);
        if !self.types().is(target, Class::VOID) && self.types().size(target) != self.types().size(object.ty) {
            return Err(self.wrong_argument(call, index));
        }
        let loose = self.unit.types.variant(object.word, Some(self.types().align(object.ty)), true);
        let pointer = self.save(pointer, setup);
        Ok(self.lvalue(ExprKind::Deref(pointer), loose.with(target.qualifiers() & Qualifiers::VOLATILE), call.span))
    }

    /// The bits of a value argument.
    fn atomic_operand(&mut self, object: Object, call: Call, index: usize, setup: &mut Option<Expr>) -> Result<Expr> {
        if object.style == Style::Indirect {
            return self.pointed_word(object, call, index, setup);
        }
        let value = self.generic_argument(call, index, Class::REAL | Class::POINTER)?;
        let value = self.convert(value, object.ty);
        Ok(self.convert(value, object.word))
    }

    /// Returns the bits as the object's type, or stores them through argument `index`.
    fn atomic_result(
        &mut self,
        object: Object,
        bits: Expr,
        call: Call,
        index: usize,
        setup: &mut Option<Expr>,
    ) -> Result<Expr> {
        if object.style != Style::Indirect {
            let result = self.convert(bits, object.ty);
            self[result].flags |= crate::tree::NodeFlags::CAST;
            return Ok(result);
        }
        let target = self.pointed_word(object, call, index, setup)?;
        let assignment = self.node(ExprKind::Assign(target, bits), object.word, call.span);
        Ok(self.convert(assignment, Type::VOID))
    }

    fn atomic_access(&mut self, action: Action, object: Object, call: Call) -> Result<Expr> {
        let (Object { address, word, order, .. }, span, setup) = (object, call.span, &mut None);
        let result = match action {
            Action::Load => {
                let old = self.intrinsic(Intrinsic::AtomicLoad(order), &[address], word, span);
                self.atomic_result(object, old, call, 1, setup)?
            }
            Action::Store | Action::Clear => {
                let new = if action == Action::Store {
                    self.atomic_operand(object, call, 1, setup)?
                } else {
                    self.int(0, word, span)
                };
                self.intrinsic(Intrinsic::AtomicStore(order), &[address, new], Type::VOID, span)
            }
            Action::TestAndSet => {
                let set = self.int(1, word, span);
                let old =
                    self.intrinsic(Intrinsic::AtomicModify(AtomicOp::Exchange, order), &[address, set], word, span);
                self.convert(old, Type::BOOL)
            }
            Action::Modify(op) | Action::ModifyAndFetch(op) => {
                let mut operand = self.atomic_operand(object, call, 1, setup)?;
                if action != Action::Modify(op) {
                    operand = self.save(operand, setup);
                }
                let old = self.intrinsic(Intrinsic::AtomicModify(op, order), &[address, operand], word, span);
                let result = if action == Action::Modify(op) { old } else { self.replay(op, old, operand, span) };
                self.atomic_result(object, result, call, 2, setup)?
            }
            _ => self.compare_exchange(action, object, call, setup)?,
        };
        Ok(self.after(*setup, result))
    }

    /// The value that an operation left in the object.
    fn replay(&mut self, op: AtomicOp, old: Expr, operand: Expr, span: Span) -> Expr {
        let binary = match op {
            AtomicOp::Exchange => return operand,
            AtomicOp::Add => BinaryOp::Add,
            AtomicOp::Subtract => BinaryOp::Subtract,
            AtomicOp::And | AtomicOp::Nand => BinaryOp::And,
            AtomicOp::Or => BinaryOp::Or,
            AtomicOp::Xor => BinaryOp::Xor,
        };
        let (old, operand) = (self.promote(old), self.promote(operand));
        let new = self.build_binary(binary, old, operand, span);
        if op == AtomicOp::Nand { self.build_unary(UnaryOp::Complement, new, span) } else { new }
    }

    fn compare_exchange(
        &mut self,
        action: Action,
        object: Object,
        call: Call,
        setup: &mut Option<Expr>,
    ) -> Result<Expr> {
        let (Object { address, word, order, .. }, span) = (object, call.span);
        let given = match action {
            Action::CompareExchange => self.pointed_word(object, call, 1, setup)?,
            _ => self.atomic_operand(object, call, 1, setup)?,
        };
        let new = self.atomic_operand(object, call, 2, setup)?;
        let (address, new, expected) = (self.save(address, setup), self.save(new, setup), self.save(given, setup));
        let old = self.intrinsic(Intrinsic::AtomicCompareExchange(order), &[address, expected, new], word, span);
        if action == (Action::CompareAndSwap { gives_old: true }) {
            return self.atomic_result(object, old, call, 0, setup);
        }
        let old = self.save(old, setup);
        let mut succeeded = self.build_compare(Relation::Equal, old, expected, span);
        if action == Action::CompareExchange {
            let [no, yes] = [0, 1].map(|truth| self.int(truth, Type::INT, span));
            let report = self.node(ExprKind::Assign(given, old), word, span);
            let failure = self.after(Some(report), no);
            succeeded = self.build_conditional(succeeded, yes, failure, Type::INT, span);
        }
        Ok(self.convert(succeeded, Type::BOOL))
    }
}
