//! Values that live in memory: structures, unions, arrays, complex numbers and vectors.

use front::image::Image;
use front::tree::{self, Expr, ExprKind, InitializerId, Node, NodeFlags, Store};
use front::types::{Class, Type};
use ir::{Inst, Order, Reach, Transfer, Ty, UnaryOp, Value};

use crate::function::Lowerer;
use crate::place::{Place, Scalar};
use crate::scalar::operation;

/// With more gaps than this between an initialiser's values, the whole object is cleared first.
const MAX_GAPS: usize = 4;

impl Lowerer<'_, '_> {
    /// Where the value of an expression that is no lvalue can be found.
    #[inline(never)]
    pub fn materialize(&mut self, expr: Expr) -> Place {
        let node = self.node(expr);
        match node.kind {
            _ if node.is(Class::REAL | Class::POINTER) => {}
            ExprKind::Comma(left, right) => {
                self.effects(left);
                return self.contents(right);
            }
            ExprKind::Convert(operand) => return self.contents(operand),
            ExprKind::Assign(target, value) => {
                let (from, to) = (self.contents(value), self.place(target));
                self.at(node.span);
                self.assign_block(to, self.node(target).ty, from, self.node(value).ty);
                return if self.node(target).ty.is_atomic() { from } else { to };
            }
            ExprKind::Call(..) => return self.call(expr, None, true).place(),
            ExprKind::Intrinsic(_, arguments) => return self.next_argument(self.body.arguments[arguments][0], node.ty),
            _ => {}
        }
        let place = self.temporary(node.ty);
        self.evaluate_into(place, node.ty, expr);
        place
    }

    /// Where the value of any expression can be read, with plain loads.
    pub fn contents(&mut self, expr: Expr) -> Place {
        let (node, place) = (self.node(expr), self.place(expr));
        if !node.ty.is_atomic() {
            return place;
        }
        let (word, copy) = (self.atomic_word(node.ty), self.temporary(node.ty));
        let bits =
            self.builder().load(word, place.address, place.offset(), place.access().with_order(Order::Sequential));
        self.builder().store(copy.address, 0, bits, copy.access());
        copy
    }

    fn assign_block(&mut self, to: Place, ty: Type, from: Place, source: Type) {
        if !ty.is_atomic() {
            return self.copy(to, from, self.types.size(ty), ty.is_volatile() || source.is_volatile());
        }
        let word = self.atomic_word(ty);
        let bits = self.builder().load(word, from.address, from.offset(), from.access());
        self.builder().store(to.address, to.offset(), bits, to.access().with_order(Order::Sequential));
    }

    /// Evaluates an expression of any type as the first value of an object of type `ty`.
    #[inline]
    pub fn evaluate_into(&mut self, place: Place, ty: Type, expr: Expr) {
        if self.node(expr).is(Class::REAL | Class::POINTER) {
            let value = self.value(expr);
            return self.initialize_scalar(place, ty, value);
        }
        self.build_into(place, ty, expr);
    }

    #[inline(never)]
    fn build_into(&mut self, place: Place, ty: Type, expr: Expr) {
        let node = self.node(expr);
        match node.kind {
            ExprKind::Call(..) if place.align() >= self.types.align(node.ty) => _ = self.call(expr, Some(place), true),
            ExprKind::Conditional(condition, then, otherwise) => {
                self.choose(condition, |lowerer, holds| {
                    lowerer.build_into(place, ty, if holds { then } else { otherwise })
                });
            }
            ExprKind::Statements(list) => {
                self.statement_expression(list, |lowerer, last| lowerer.build_into(place, ty, last))
            }
            ExprKind::Pair(real, imaginary) => {
                let part = self.types.inner(node.ty);
                for (value, offset) in [(self.value(real), 0), (self.value(imaginary), self.types.size(part))] {
                    let place = self.displace(place, offset as i64);
                    self.initialize_scalar(place, part, value);
                }
            }
            ExprKind::CompoundLiteral(_, initializer) if !node.has(NodeFlags::LVALUE) => {
                self.initialize(place, node.ty, initializer)
            }
            ExprKind::Reinterpret(operand) => self.evaluate_into(place, ty, operand),
            ExprKind::Splat(_) | ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Compare(..) => {
                self.vector_operation(place, node)
            }
            _ => {
                let from = self.contents(expr);
                self.copy(place, from, self.types.size(node.ty), ty.is_volatile() || node.ty.is_volatile());
            }
        }
    }

    pub fn copy(&mut self, to: Place, from: Place, size: u64, volatile: bool) {
        if size > 0 {
            let (how, pointer) =
                (Transfer { volatile, ..Transfer::aligned(to.align().min(from.align())) }, self.pointer);
            let (to, from, size) =
                (self.address_of(to), self.address_of(from), self.builder().int(pointer, size as i64));
            self.builder().push(Inst::Copy { to, from, size, how }, Ty::Void);
        }
    }

    fn clear(&mut self, object: Place, range: std::ops::Range<u64>) {
        if !range.is_empty() {
            let (place, pointer) = (self.displace(object, range.start as i64), self.pointer);
            let (to, size) = (self.address_of(place), self.builder().int(pointer, (range.end - range.start) as i64));
            let byte = self.builder().int(Ty::I8, 0);
            self.builder().push(Inst::Fill { to, byte, size, how: Transfer::aligned(place.align()) }, Ty::Void);
        }
    }

    /// Runs the initialiser in braces of an automatic object.
    #[inline(never)]
    pub fn initialize(&mut self, object: Place, ty: Type, id: InitializerId) {
        let initializer = &self.body.initializers[id];
        let stores = &self.body.stores[initializer.stores];
        match &initializer.image {
            Some(image) => self.copy_image(object, ty, image),
            None => self.clear_gaps(object, self.types.size(ty), stores),
        }
        for &Store { offset, bits, value } in stores {
            let place = self.displace(object, offset as i64);
            let part = self.node(value).ty.unqualified().with(ty.qualifiers() & front::types::Qualifiers::VOLATILE);
            if self.node(value).is(Class::VOID) {
                self.effects(value);
            } else if bits.is_some() {
                let value = self.value(value);
                self.store(Scalar { place, ty: part, access: place.access(), bits }, value);
            } else {
                self.evaluate_into(place, part, value);
            }
        }
    }

    fn copy_image(&mut self, object: Place, ty: Type, image: &Image) {
        let mut done = 0;
        for run in &image.runs {
            self.clear(object, done..run.offset);
            let symbol = self.module.template(self.types, ty, run);
            let from = Place::new(self.builder().function.global(symbol, Reach::Local, 0), self.types.align(ty));
            let to = self.displace(object, run.offset as i64);
            self.copy(to, from, run.bytes.len() as u64, ty.is_volatile());
            done = run.offset + run.bytes.len() as u64;
        }
        self.clear(object, done..self.types.size(ty));
    }

    /// Clears at least what the stores will not set whole.
    fn clear_gaps(&mut self, object: Place, size: u64, stores: &[Store]) {
        let (mut gaps, mut done) = (smallvec::SmallVec::<[_; MAX_GAPS]>::new(), 0);
        for store in stores.iter().filter(|store| store.bits.is_none() && !self.node(store.value).is(Class::VOID)) {
            gaps.extend(Some(done..store.offset).filter(|gap| !gap.is_empty()));
            if store.offset < done || gaps.len() == MAX_GAPS {
                return self.clear(object, 0..size);
            }
            done = store.offset + self.types.size(self.node(store.value).ty);
        }
        gaps.into_iter().chain(std::iter::once(done..size)).for_each(|gap| self.clear(object, gap));
    }

    /// The IR type that holds a whole vector, if there is one.
    pub fn vector_ty(&self, ty: Type) -> Option<Ty> {
        let is_whole = self.types.is(ty, Class::VECTOR) && self.context.layout.has_vector_registers;
        let lane = is_whole.then(|| self.ty(self.types.inner(ty)))?;
        Ty::ALL.iter().copied().find(|vector| {
            vector.is_vector() && vector.lane() == lane && u64::from(vector.bytes()) == self.types.size(ty)
        })
    }

    fn vector_operation(&mut self, result: Place, node: &Node) {
        let (first, second) = match node.kind {
            ExprKind::Binary(_, left, right) | ExprKind::Compare(_, left, right) => (left, Some(right)),
            ExprKind::Splat(operand) | ExprKind::Unary(_, operand) => (operand, None),
            _ => unreachable!("{node:?} is no operation on vectors"),
        };
        let element = self.types.inner(if self.node(first).is(Class::VECTOR) { self.node(first).ty } else { node.ty });
        let (lane, step) = (self.ty(element), self.types.size(element));
        let splat = matches!(node.kind, ExprKind::Splat(_)).then(|| self.value(first));
        let (first, second) =
            (if splat.is_some() { result } else { self.contents(first) }, second.map(|second| self.contents(second)));
        self.at(node.span);
        if let (ExprKind::Binary(op, ..), Some(second), Some(vector)) = (node.kind, second, self.vector_ty(node.ty))
            && is_native(op, lane)
        {
            let [left, right] =
                [first, second].map(|place| self.builder().load(vector, place.address, place.offset(), place.access()));
            let value = self.scratch.builder.binary(operation(op, self.types.class(element)).0, left, right);
            return self.initialize_scalar(result, element, value);
        }
        for offset in (0..self.types.size(node.ty)).step_by(step as usize) {
            let mut load = |place| {
                let place = self.displace(place, offset as i64);
                self.builder().load(lane, place.address, place.offset(), place.access())
            };
            let (left, right) = (splat.unwrap_or_else(|| load(first)), second.map(&mut load));
            let (value, place) =
                (self.lane_operation(node, element, left, right), self.displace(result, offset as i64));
            self.initialize_scalar(place, element, value);
        }
    }

    fn lane_operation(&mut self, node: &Node, element: Type, left: Value, right: Option<Value>) -> Value {
        match (node.kind, right) {
            (ExprKind::Unary(op, _), _) => self.unary(op, left, element),
            (ExprKind::Binary(op, ..), Some(right)) if self.types.is(element, Class::FLOAT) => {
                self.arithmetic(op, left, right, element)
            }
            (ExprKind::Binary(op, ..), Some(right)) => {
                self.narrow_arithmetic(operation(op, self.types.class(element)).0, left, right, element)
            }
            (ExprKind::Compare(relation, ..), Some(right)) => {
                let ty = self.ty(self.types.inner(node.ty));
                let truth = self.compare(relation, left, right, self.types.class(element), ty);
                self.builder().unary(UnaryOp::Neg, ty, truth)
            }
            _ => left,
        }
    }
}

/// The operations on whole vectors that every target with vectors has.
fn is_native(op: tree::BinaryOp, lane: Ty) -> bool {
    use tree::BinaryOp::*;
    lane.is_float() || matches!(op, Add | Subtract | And | Or | Xor)
}
