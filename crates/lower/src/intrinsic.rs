//! The builtins that the tree could not spell out.

use front::tree::{AtomicOp, Expr, Intrinsic, MemoryOrder, Node};
use front::types::Class;
use ir::{Access, BinaryOp, Hint, Incoming, Inst, Order, Predicate, Ty, UnaryOp, Value};

use crate::function::Lowerer;

fn order_of(order: MemoryOrder) -> Order {
    match order {
        MemoryOrder::Relaxed => Order::Relaxed,
        MemoryOrder::Acquire => Order::Acquire,
        MemoryOrder::Release => Order::Release,
        MemoryOrder::AcquireRelease => Order::AcquireRelease,
        MemoryOrder::Sequential => Order::Sequential,
    }
}

impl Lowerer<'_, '_> {
    /// Gives a value unless the node's type is `void`.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Expr], node: &Node) -> Option<Value> {
        let ty = if node.is(Class::VOID) { Ty::Void } else { self.ty(node.ty) };
        if intrinsic == Intrinsic::VaArg {
            let place = self.next_argument(arguments[0], node.ty);
            let value = self.builder().load(ty, place.address, 0, place.access());
            return Some(self.normalize(value, node.ty));
        }
        let values: smallvec::SmallVec<[Value; 3]> = arguments.iter().map(|&argument| self.value(argument)).collect();
        self.at(node.span);
        let (first, builder) = (values.first().copied(), &mut self.scratch.builder);
        let value = match intrinsic {
            Intrinsic::Expect | Intrinsic::VaArg => values[0],
            Intrinsic::VaStart => builder.intrinsic(ir::Intrinsic::VaStart, ty, first),
            Intrinsic::IsConstant => builder.intrinsic(ir::Intrinsic::IsConstant, ty, first),
            Intrinsic::ObjectSize => builder.intrinsic(ir::Intrinsic::ObjectSize, ty, first),
            Intrinsic::ArgumentPack => builder.intrinsic(ir::Intrinsic::ArgumentPack, ty, first),
            Intrinsic::ArgumentCount => builder.intrinsic(ir::Intrinsic::ArgumentCount, ty, first),
            Intrinsic::Prefetch => builder.intrinsic(ir::Intrinsic::Prefetch, ty, first),
            Intrinsic::FrameAddress => builder.intrinsic(ir::Intrinsic::FrameAddress, ty, first),
            Intrinsic::ReturnAddress => builder.intrinsic(ir::Intrinsic::ReturnAddress, ty, first),
            Intrinsic::LeadingZeros => builder.unary(UnaryOp::LeadingZeros, ty, values[0]),
            Intrinsic::TrailingZeros => builder.unary(UnaryOp::TrailingZeros, ty, values[0]),
            Intrinsic::PopCount => builder.unary(UnaryOp::CountOnes, ty, values[0]),
            Intrinsic::SwapBytes => builder.unary(UnaryOp::SwapBytes, ty, values[0]),
            Intrinsic::Magnitude => builder.unary(UnaryOp::FloatAbs, ty, values[0]),
            Intrinsic::SignBit => self.sign_bit(values[0], ty),
            Intrinsic::Alloca => {
                let align_log2 = builder.function.as_int(values[1]).map_or(0, |align| align.trailing_zeros() as u8);
                builder.push(Inst::Alloca { size: values[0], align_log2 }, ty)
            }
            Intrinsic::Unreachable | Intrinsic::Trap => {
                if intrinsic == Intrinsic::Trap {
                    builder.intrinsic(ir::Intrinsic::Trap, ty, None);
                }
                builder.terminate(Inst::Unreachable);
                return None;
            }
            Intrinsic::Fence(order) => builder.push(Inst::Fence(order_of(order)), ty),
            Intrinsic::SignalFence => builder.push(Inst::Fence(Order::Relaxed), ty),
            Intrinsic::AtomicLoad(order) => {
                builder.load(ty, values[0], 0, Access::aligned(ty.bytes()).with_order(order_of(order)))
            }
            Intrinsic::AtomicStore(order) => {
                let access = Access::aligned(builder.function.ty(values[1]).bytes()).with_order(order_of(order));
                builder.store(values[0], 0, values[1], access);
                return None;
            }
            Intrinsic::StoreFinally => {
                let access = Access::aligned(self.pointer.bytes()).with_class(ir::AliasClass::FINAL);
                builder.store(values[0], 0, values[1], access);
                return None;
            }
            Intrinsic::AtomicCompareExchange(order) => builder.push(
                Inst::CompareSwap { address: values[0], expected: values[1], new: values[2], order: order_of(order) },
                ty,
            ),
            Intrinsic::AtomicModify(op, order) => self.atomic_modify(op, values[0], values[1], order_of(order)),
        };
        (ty != Ty::Void).then_some(value)
    }

    fn sign_bit(&mut self, number: Value, result: Ty) -> Value {
        let ty = self.ty_of(number);
        let top = if ty.bytes() <= 8 {
            self.bitcast(number, Ty::int(ty.bytes()))
        } else {
            let (slot, top_byte) =
                (self.builder().slot(16, 16), if self.types.layout.big_endian { 0 } else { ty.bytes() - 1 });
            self.builder().store(slot, 0, number, Access::aligned(16));
            self.builder().load(Ty::I8, slot, top_byte as i32, Access::aligned(1))
        };
        let zero = self.scratch.builder.int(self.ty_of(top), 0);
        self.builder().compare(Predicate::SignedLt, result, top, zero)
    }

    fn atomic_modify(&mut self, op: AtomicOp, address: Value, operand: Value, order: Order) -> Value {
        let ty = self.ty_of(operand);
        let (op, value) = match op {
            AtomicOp::Exchange => (ir::AtomicOp::Exchange, operand),
            AtomicOp::Add => (ir::AtomicOp::Add, operand),
            AtomicOp::Subtract => (ir::AtomicOp::Add, self.builder().unary(UnaryOp::Neg, ty, operand)),
            AtomicOp::And | AtomicOp::Or | AtomicOp::Xor | AtomicOp::Nand => {
                let binary = match op {
                    AtomicOp::Or => BinaryOp::Or,
                    AtomicOp::Xor => BinaryOp::Xor,
                    _ => BinaryOp::And,
                };
                let compute = |lowerer: &mut Self, old| {
                    let new = lowerer.builder().binary(binary, old, operand);
                    if op == AtomicOp::Nand { lowerer.builder().unary(UnaryOp::Not, ty, new) } else { new }
                };
                return self.compare_swap_loop(address, ty, order, compute).0;
            }
        };
        self.builder().push(Inst::Atomic { op, address, value, order }, ty)
    }

    /// Replaces the integer at `address` with what `compute` makes of it, trying until no other thread came between.
    /// Gives the old and the new value.
    pub fn compare_swap_loop(
        &mut self,
        address: Value,
        ty: Ty,
        order: Order,
        compute: impl FnOnce(&mut Self, Value) -> Value,
    ) -> (Value, Value) {
        let first = self.builder().load(ty, address, 0, Access::aligned(ty.bytes()).with_order(Order::Relaxed));
        let (entry, retry, done) = (self.builder().block(), self.new_block(), self.new_block());
        self.builder().enter(retry);
        let expected = self.builder().phi(ty, &[Incoming { block: entry, value: first }]);
        let new = compute(self, expected);
        let builder = self.builder();
        let (found, end) = (builder.push(Inst::CompareSwap { address, expected, new, order }, ty), builder.block());
        builder.function.add_incoming(expected, end, found);
        let succeeded = builder.compare(Predicate::Eq, Ty::I32, found, expected);
        builder.branch(succeeded, done, retry, Hint::Likely);
        builder.enter(done);
        (expected, new)
    }
}
