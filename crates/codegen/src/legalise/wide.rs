//! Splits integers of two words into their halves. In memory and in calls the halves are in the target's order.

use cranelift_entity::EntityRef;
use ir::{
    Access, Argument, BinaryOp, Cfg, Editor, Function, Incoming, Inst, List, Param, Pass, Predicate, Ty, UnaryOp, Value,
};

use super::memory::{scratch_access, spilled};

#[derive(Clone, Copy)]
struct Halves {
    low: Value,
    high: Value,
}

struct Splitter {
    word: Ty,
    wide: Ty,
    big_endian: bool,
    halves: Vec<Option<Halves>>,
}

pub fn split(function: &mut Function, cfg: &Cfg, word: Ty, big_endian: bool) {
    let wide = Ty::int(word.bytes() * 2);
    let mut splitter = Splitter { word, wide, big_endian, halves: vec![None; function.value_count()] };
    function.layout.retain(|&block| cfg.is_reachable(block));
    function.results =
        function.results.iter().flat_map(|&ty| if ty == wide { vec![word; 2] } else { vec![ty] }).collect();
    let values: Vec<Value> = cfg.order.iter().flat_map(|&block| function.insts(block)).collect();
    let params = std::mem::take(&mut function.params);
    function.params = params.iter().flat_map(|&param| splitter.split_param(param)).collect();
    let mut phis = Vec::new();
    for value in values {
        function.resolve_operands(value);
        match function[value] {
            Inst::Param(index) => splitter.param(function, value, &params[..index as usize]),
            Inst::Phi(_) => {
                function.retain_incoming(value, |entry| cfg.is_reachable(entry.block));
                if let (Inst::Phi(list), true) = (function[value], function.ty(value) == wide) {
                    let [low, high] = [(); 2].map(|()| function.insert(value, Inst::Phi(List::EMPTY), word));
                    splitter.define(function, value, Halves { low, high });
                    phis.push((Halves { low, high }, list));
                }
            }
            _ => splitter.instruction(function, value),
        }
    }
    for (phi, list) in phis {
        for index in 0..list.len() {
            let Incoming { block, value } = function[list][index];
            let halves = splitter.of(function, value);
            function.add_incoming(phi.low, block, halves.low);
            function.add_incoming(phi.high, block, halves.high);
        }
    }
    function.resolve_all();
}

impl Splitter {
    fn of(&self, function: &mut Function, value: Value) -> Halves {
        if let Some(bits) = function.constant_bits(value) {
            let [low, high] = [bits, bits >> self.word.bits()].map(|half| function.constant(self.word, half));
            return Halves { low, high };
        }
        let known = self.halves.get(value.index()).copied().flatten();
        known.unwrap_or_else(|| Halves { low: function.undefined(self.word), high: function.undefined(self.word) })
    }

    fn define(&mut self, function: &mut Function, value: Value, halves: Halves) {
        self.halves[value.index()] = Some(halves);
        function.unlink(value);
    }

    /// Turns a low and a high half into a first and a second, or back.
    fn reordered<T>(&self, [one, other]: [T; 2]) -> [T; 2] {
        if self.big_endian { [other, one] } else { [one, other] }
    }

    fn first_piece(&self) -> Pass {
        Pass::Pieces { count: 2, align_log2: self.wide.bytes().ilog2() as u8 }
    }

    fn split_param(&self, param: Param) -> Vec<Param> {
        let half = |pass| Param { ty: self.word, pass, is_restrict: false };
        if param.ty == self.wide { vec![half(self.first_piece()), half(Pass::Direct)] } else { vec![param] }
    }

    fn param(&mut self, function: &mut Function, value: Value, earlier: &[Param]) {
        let index = (earlier.len() + earlier.iter().filter(|param| param.ty == self.wide).count()) as u32;
        function[value] = Inst::Param(index);
        if function.ty(value) == self.wide {
            let [low, high] =
                self.reordered([index, index + 1].map(|index| function.insert(value, Inst::Param(index), self.word)));
            self.define(function, value, Halves { low, high });
        }
    }

    fn arguments(&self, function: &mut Function, list: List<Argument>, first: Pass) -> List<Argument> {
        let mut split = Vec::new();
        for index in 0..list.len() {
            let argument = function[list][index];
            if function.ty(argument.value) == self.wide {
                let Halves { low, high } = self.of(function, argument.value);
                let [value, second] = self.reordered([low, high]);
                split.extend([Argument { value, pass: first }, Argument::direct(second)]);
            } else {
                split.push(argument);
            }
        }
        function.list(split)
    }

    fn instruction(&mut self, function: &mut Function, value: Value) {
        let (inst, ty) = (function[value], function.ty(value));
        if let Inst::Call(mut call) = inst {
            call.arguments = self.arguments(function, call.arguments, self.first_piece());
            if ty == self.wide {
                (call.further_results, call.further_type) = (1, self.word);
                let first = function.insert(value, Inst::Call(call), self.word);
                let [low, high] = self.reordered([first, function.insert(value, Inst::Result(first, 1), self.word)]);
                return self.define(function, value, Halves { low, high });
            }
            function[value] = Inst::Call(call);
        } else if ty == self.wide {
            let halves = self.compute(&mut function.before(value), inst);
            self.define(function, value, halves);
        } else {
            self.consume(function, value);
        }
    }

    /// Rewrites an instruction whose result is narrow, if it has a wide operand.
    fn consume(&mut self, function: &mut Function, value: Value) {
        let (inst, ty) = (function[value], function.ty(value));
        let editor = &mut function.before(value);
        let is_wide = |operand| editor.ty(operand) == self.wide;
        let narrow = match inst {
            Inst::Unary(UnaryOp::Truncate, operand) if is_wide(operand) => {
                let low = self.of(editor.function, operand).low;
                editor.resize(low, ty, UnaryOp::ZeroExtend)
            }
            Inst::Unary(UnaryOp::Bitcast, operand) if is_wide(operand) => {
                let slot = editor.slot(self.wide.bytes().into(), 8);
                self.store(editor, slot, 0, operand, scratch_access());
                editor.load(ty, slot, 0, scratch_access())
            }
            Inst::Compare(predicate, left, right) if is_wide(left) => self.compare(editor, predicate, ty, left, right),
            Inst::Store { address, offset, value: stored, access } if is_wide(stored) => {
                self.store(editor, address, offset, stored, access);
                return function.unlink(value);
            }
            Inst::Binary(op, wrap, left, count) if is_wide(count) => {
                let count = self.of(editor.function, count).low;
                editor.push(Inst::Binary(op, wrap, left, count), ty)
            }
            Inst::Select(test, yes, no) if is_wide(test) => {
                let test = self.any_bit(editor, test);
                editor.select(test, yes, no)
            }
            Inst::Branch { condition, then, otherwise, hint } if is_wide(condition) => {
                let condition = self.any_bit(editor, condition);
                return function[value] = Inst::Branch { condition, then, otherwise, hint };
            }
            Inst::Return(results) => {
                return function[value] = Inst::Return(self.arguments(function, results, Pass::Direct));
            }
            _ => return,
        };
        function.replace(value, narrow);
    }

    /// A narrow value that is zero only if `value` is.
    fn any_bit(&self, editor: &mut Editor, value: Value) -> Value {
        if editor.ty(value) != self.wide {
            return value;
        }
        let Halves { low, high } = self.of(editor.function, value);
        combined(editor, BinaryOp::Or, low, high)
    }

    fn store(&self, editor: &mut Editor, address: Value, offset: i32, value: Value, access: Access) {
        let Halves { low, high } = self.of(editor.function, value);
        for (half, at) in self.reordered([low, high]).into_iter().zip([0, self.word.bytes()]) {
            editor.store(address, offset + at as i32, half, access.shifted(at));
        }
    }

    fn load(&self, editor: &mut Editor, address: Value, offset: i32, access: Access) -> Halves {
        let half = |at: u32| editor.load(self.word, address, offset + at as i32, access.shifted(at));
        let [low, high] = self.reordered([0, self.word.bytes()].map(half));
        Halves { low, high }
    }

    fn compare(&self, editor: &mut Editor, predicate: Predicate, ty: Ty, left: Value, right: Value) -> Value {
        let (left, right) = (self.of(editor.function, left), self.of(editor.function, right));
        if predicate.is_equality() {
            let Halves { low, high } = pairwise(editor, BinaryOp::Xor, left, right);
            let difference = combined(editor, BinaryOp::Or, low, high);
            return editor.compare_int(predicate, ty, difference, 0);
        }
        let by_low = editor.compare(predicate.unsigned(), ty, left.low, right.low);
        let by_high = editor.compare(predicate, ty, left.high, right.high);
        let is_tied = editor.compare(Predicate::Eq, ty, left.high, right.high);
        editor.select(is_tied, by_low, by_high)
    }

    /// The halves of an instruction whose result is wide.
    fn compute(&self, editor: &mut Editor, inst: Inst) -> Halves {
        let zero = editor.int(self.word, 0);
        match inst {
            Inst::Load { address, offset, access } => self.load(editor, address, offset, access),
            Inst::Unary(op, operand) => self.unary(editor, op, operand),
            Inst::Binary(op, _, left, count) if op.is_shift() => {
                let count = if editor.ty(count) == self.wide { self.of(editor.function, count).low } else { count };
                let left = self.of(editor.function, left);
                self.shift(editor, op, left, count)
            }
            Inst::Binary(op, _, left, right) => {
                let (left, right) = (self.of(editor.function, left), self.of(editor.function, right));
                self.binary(editor, op, left, right)
            }
            Inst::Compare(predicate, left, right) if editor.ty(left) == self.wide => {
                Halves { low: self.compare(editor, predicate, self.word, left, right), high: zero }
            }
            Inst::Compare(..) => Halves { low: editor.push(inst, self.word), high: zero },
            Inst::Select(test, yes, no) => {
                let (yes, no) = (self.of(editor.function, yes), self.of(editor.function, no));
                let test = self.any_bit(editor, test);
                choose(editor, test, yes, no)
            }
            _ => unreachable!("lowering makes no {inst:?} of two words"),
        }
    }

    fn unary(&self, editor: &mut Editor, op: UnaryOp, operand: Value) -> Halves {
        let (word, zero) = (self.word, editor.int(self.word, 0));
        let halves = self.of(editor.function, operand);
        match op {
            UnaryOp::Bitcast if editor.function[operand].is_floating() || editor.ty(operand) == self.wide => halves,
            UnaryOp::ZeroExtend => Halves { low: editor.resize(operand, word, op), high: zero },
            UnaryOp::SignExtend => {
                let low = editor.resize(operand, word, op);
                Halves { low, high: editor.binary_int(BinaryOp::SignedShiftRight, low, (word.bits() - 1).into()) }
            }
            UnaryOp::Neg => self.binary(editor, BinaryOp::Sub, Halves { low: zero, high: zero }, halves),
            UnaryOp::Not => {
                Halves { low: editor.unary(op, word, halves.low), high: editor.unary(op, word, halves.high) }
            }
            _ => {
                let slot = spilled(editor, operand);
                self.load(editor, slot, 0, scratch_access())
            }
        }
    }

    fn binary(&self, editor: &mut Editor, op: BinaryOp, left: Halves, right: Halves) -> Halves {
        match op {
            BinaryOp::Add | BinaryOp::Sub => {
                let Halves { low, high } = pairwise(editor, op, left, right);
                let smaller = if op == BinaryOp::Add { low } else { left.low };
                let carry = editor.compare(Predicate::UnsignedLt, self.word, smaller, right.low);
                Halves { low, high: editor.binary(op, high, carry) }
            }
            BinaryOp::Mul => {
                let is_extended = |number: Halves| {
                    matches!(editor.function[number.high], Inst::Binary(BinaryOp::SignedShiftRight, _, low, count)
                    if low == number.low && editor.function.as_int(count) == Some((self.word.bits() - 1).into()))
                };
                if is_extended(left) && is_extended(right) {
                    let high = editor.binary(BinaryOp::SignedMulHigh, left.low, right.low);
                    return Halves { low: editor.binary(op, left.low, right.low), high };
                }
                let mut high = editor.binary(BinaryOp::UnsignedMulHigh, left.low, right.low);
                for (upper, lower) in [(left.high, right.low), (right.high, left.low)] {
                    if editor.function.as_int(upper) != Some(0) {
                        let cross = editor.binary(op, lower, upper);
                        high = editor.binary(BinaryOp::Add, high, cross);
                    }
                }
                Halves { low: editor.binary(op, left.low, right.low), high }
            }
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => pairwise(editor, op, left, right),
            _ => unreachable!("no stage makes {op:?} of two words"),
        }
    }

    fn shift(&self, editor: &mut Editor, op: BinaryOp, value: Halves, count: Value) -> Halves {
        use BinaryOp::*;
        let bits = i64::from(self.word.bits());
        let constant = editor.function.as_int(count);
        let within = match constant {
            Some(count) => editor.int(Ty::I32, count & (bits - 1)),
            None => editor.binary_int(And, count, bits - 1),
        };
        // Bits leave `source` and enter `sink`.
        let (source, sink) = if op == ShiftLeft { (value.low, value.high) } else { (value.high, value.low) };
        let (along, against) = if op == ShiftLeft { (op, UnsignedShiftRight) } else { (UnsignedShiftRight, ShiftLeft) };
        let moved = combined(editor, op, source, within);
        let emptied = match op {
            SignedShiftRight => editor.binary_int(op, source, bits - 1),
            _ => editor.int(self.word, 0),
        };
        // Two steps, since the count may be 0.
        let (nudged, rest) = (editor.binary_int(against, source, 1), editor.binary_int(Xor, within, bits - 1));
        let crossing = match constant {
            Some(count) if count & (bits - 1) != 0 => {
                let count = editor.int(Ty::I32, -count & (bits - 1));
                combined(editor, against, source, count)
            }
            _ => editor.binary(against, nudged, rest),
        };
        let kept = combined(editor, along, sink, within);
        let merged = combined(editor, Or, kept, crossing);
        let order = |source, sink| {
            if op == ShiftLeft { Halves { low: source, high: sink } } else { Halves { low: sink, high: source } }
        };
        let (short, long) = (order(moved, merged), order(emptied, moved));
        match constant {
            Some(count) => {
                if count & bits == 0 {
                    short
                } else {
                    long
                }
            }
            None => {
                let is_long = editor.binary_int(And, count, bits);
                choose(editor, is_long, long, short)
            }
        }
    }
}

fn pairwise(editor: &mut Editor, op: BinaryOp, left: Halves, right: Halves) -> Halves {
    Halves { low: combined(editor, op, left.low, right.low), high: combined(editor, op, left.high, right.high) }
}

/// One half is often a constant that makes the operation needless, and no simplification comes after this.
fn combined(editor: &mut Editor, op: BinaryOp, left: Value, right: Value) -> Value {
    match (op, editor.function.as_int(left), editor.function.as_int(right)) {
        (BinaryOp::And, Some(0), _) | (BinaryOp::And, _, Some(-1)) => left,
        (BinaryOp::And, _, Some(0)) | (BinaryOp::Add | BinaryOp::Or | BinaryOp::Xor, Some(0), _) => right,
        (_, _, Some(0)) => left,
        (_, Some(0), _) if op.is_shift() => left,
        _ => editor.binary(op, left, right),
    }
}

fn choose(editor: &mut Editor, test: Value, yes: Halves, no: Halves) -> Halves {
    Halves { low: editor.select(test, yes.low, no.low), high: editor.select(test, yes.high, no.high) }
}
