//! Checks the rewrites on bytes, for every value of their variables.
//!
//! A pattern is in postfix form. `x` and `y` are bytes and `w` is twice as wide. Capitals range over the binary
//! operations (`B`), unary ones (`U`), predicates (`P`), extensions (`E`) and edge constants (`C`). `?` selects, `dup`
//! repeats the top, and `assume` makes what follows depend on a condition. Other words are operations or numbers.

use base::{Span, Symbol};
use cranelift_entity::EntityRef;
use ir::{BinaryOp, Builder, Function, Hint, Inst, Param, Pass, Predicate, Ty, UnaryOp, Value, Wrap};

use crate::graph::Needs;
use crate::pipeline::Context;
use crate::{Options, Unit, fold};

fn choices(word: &'static str) -> Vec<&'static str> {
    let all = match word {
        "B" => {
            "add add! offset sub sub! mul mul! sdiv sdiv! udiv srem urem and or xor shl shl! ushr sshr sshr! rotl rotr"
        }
        "U" => "neg not popcount bswap",
        "P" => "eq ne slt sge sle sgt ult uge ule ugt",
        "E" => "zext sext",
        "C" => "0 1 2 3 4 7 15 64 127 -128 -127 -16 -2 -1",
        _ => word,
    };
    all.split(['|', ' ']).collect()
}

fn build(words: &[&str]) -> Function {
    let mut builder = Builder::default();
    builder.start(Symbol::from_u32(0), Span::NONE, Ty::I8);
    let [x, y, w] =
        [Ty::I8, Ty::I8, Ty::I16].map(|ty| builder.param(Param { ty, pass: Pass::Direct, is_restrict: false }));
    let mut stack: Vec<Value> = Vec::new();
    for &word in words {
        let top = stack.last().map_or(Ty::I8, |&top| builder.function.ty(top));
        let mut pop = || stack.pop().unwrap();
        let value = match word {
            "x" => x,
            "y" => y,
            "w" => w,
            "dup" => stack[stack.len() - 1],
            "assume" => {
                let [holds, fails] = [(); 2].map(|()| builder.new_block());
                builder.branch(pop(), holds, fails, Hint::None);
                builder.enter(fails);
                builder.terminate(Inst::Unreachable);
                builder.enter(holds);
                continue;
            }
            "?" => {
                let (no, yes, test) = (pop(), pop(), pop());
                builder.push(Inst::Select(test, yes, no), top)
            }
            "trunc" => builder.unary(UnaryOp::Truncate, Ty::I8, pop()),
            "zext" | "sext" => builder.unary(UnaryOp::from_name(word).unwrap(), Ty::int(2 * top.bytes()), pop()),
            _ if let Some(op) = UnaryOp::from_name(word) => builder.unary(op, top, pop()),
            _ if let Ok(number) = word.parse() => builder.int(top, number),
            _ if let Some(predicate) = Predicate::from_name(word) => {
                let (right, left) = (pop(), pop());
                builder.compare(predicate, Ty::I8, left, right)
            }
            _ => {
                let wrap = if word.ends_with('!') { Wrap::Never } else { Wrap::Around };
                let (op, mut right, left) = (BinaryOp::from_name(word.trim_end_matches('!')).unwrap(), pop(), pop());
                if let Some(count) = builder.function.as_int(right).filter(|_| op.is_shift()) {
                    right = builder.int(Ty::I32, count);
                }
                builder.push(Inst::Binary(op, wrap, left, right), builder.function.ty(left))
            }
        };
        stack.push(value);
    }
    // Some rules are only for values as wide as an address.
    builder.function.pointer = builder.function.ty(stack[0]);
    builder.ret(&stack);
    builder.function
}

/// Whether an operation that promises not to overflow or lose a remainder does so.
fn breaks_promise(op: BinaryOp, ty: Ty, left: u128, right: u128) -> bool {
    let (left, right) = (ty.signed(left as i64), ty.signed(right as i64));
    let overflows = |exact: i64| ty.signed(exact) != exact;
    match op {
        BinaryOp::Add => overflows(left + right),
        BinaryOp::Sub => overflows(left - right),
        BinaryOp::Mul => overflows(left * right),
        BinaryOp::ShiftLeft => overflows(left << right),
        BinaryOp::SignedDiv => left % right != 0,
        BinaryOp::SignedShiftRight => left >> right << right != left,
        _ => false,
    }
}

/// The result for `w`, whose halves are `x` and `y`. `None` where it is undefined.
fn evaluate(function: &Function, w: u128, values: &mut Vec<Option<u128>>) -> Option<u128> {
    values.resize(function.value_count(), None);
    let mut at = function.first(function.entry())?;
    loop {
        let bits_of = |value: Value| function.constant_bits(value).or_else(|| values[value.index()]);
        let (inst, ty) = (function[at], function.ty(at));
        values[at.index()] = match inst {
            Inst::Param(index) => Some([w & 255, w >> 8, w][index as usize]),
            Inst::Return(results) => return bits_of(function[results][0].value),
            Inst::Unreachable => return None,
            Inst::Jump(to) | Inst::Branch { then: to, .. } => {
                let next = if inst == Inst::Jump(to) { to } else { fold::destination(function, inst, bits_of)? };
                at = function.first(next)?;
                continue;
            }
            _ => fold::instruction(function, inst, ty, bits_of).filter(|_| match inst {
                Inst::Binary(op, Wrap::Never, left, right) => {
                    bits_of(left).zip(bits_of(right)).is_some_and(|(left, right)| !breaks_promise(op, ty, left, right))
                }
                _ => true,
            }),
        };
        at = function.next(at)?;
    }
}

fn assert_refines(before: &Function, after: &Function, words: &[&str]) {
    let inputs = if words.contains(&"y") || words.contains(&"w") { 1 << 16 } else { 1 << 8 };
    let mut values = Vec::new();
    for input in 0..inputs {
        if let Some(expected) = evaluate(before, input, &mut values) {
            assert_eq!(evaluate(after, input, &mut values), Some(expected), "{words:?} for {input:#x}");
        }
    }
}

fn result(function: &Function) -> Option<Value> {
    function.all_insts().find_map(|value| match function[value] {
        Inst::Return(results) => Some(function[results][0].value),
        _ => None,
    })
}

/// Tries every instance of each pattern whose last operation is rewritten. Shorter patterns cover the others.
fn check(patterns: &[&'static str]) {
    let options = Options { level: 2, ..Options::default() };
    let unit = Unit::new(ir::Module::default(), options.clone());
    let mut context =
        Context { unit: &unit, options: &options, position: 0, graph: Default::default(), journal: Default::default() };
    for pattern in patterns {
        let choices: Vec<Vec<&str>> = pattern.split(' ').map(choices).collect();
        let mut rewritten = 0;
        for mut number in 0..choices.iter().map(Vec::len).product() {
            let mut digit = |base: usize| {
                let rest = number / base;
                std::mem::replace(&mut number, rest) % base
            };
            let words: Vec<&str> = choices.iter().map(|words| words[digit(words.len())]).collect();
            let (before, mut after) = (build(&words), build(&words));
            context.graph.forget();
            context.graph.provide(&mut after, Needs::Dominators);
            super::run(&mut after, &mut context);
            if result(&after) != result(&before) {
                assert_refines(&before, &after, &words);
                rewritten += 1;
            }
        }
        assert!(rewritten > 0, "no rule applies to '{pattern}'");
    }
}

#[test]
fn operations_with_constants() {
    check(&["x C B", "C x B", "x C B C B", "C x sub|sub! C add|add!|sub", "x E C B", "x C P C xor|and|or"]);
}

#[test]
fn operations_on_variables() {
    check(&[
        "x x B",
        "x y B x B",
        "y x B x B",
        "x x y B B",
        "x y x B B",
        "x y U B",
        "x U y B",
        "x 1 y shl B",
        "x 3 offset y offset",
        "x y 3 add offset",
        "x y offset x 5 y mul offset sub",
        "x 127 and y 1 ushr sdiv|srem",
        "x 15|-16 and y 4 shl|ushr or 15|-16 and",
        "x 15 and y 4 shl or 3|4 ushr",
        "x C shl x 1|4|5|6|7|8 ushr or|xor|add",
        "x C ushr x 1|4|5|6|7|8 shl or|xor|add",
        "x y shl x 8 y sub ushr or|xor|add",
        "x y 7 and ushr x y neg 7 and shl or|xor|add",
    ]);
}

#[test]
fn conversions() {
    check(&[
        "x U U",
        "x E E",
        "x E trunc",
        "x E E trunc",
        "w trunc E",
        "w 127|255|511 and trunc E",
        "w 255|511|-1 and trunc",
        "w 8 shl x E or trunc",
        "x y sub|sub! neg",
        "x C B E",
    ]);
}

#[test]
fn comparisons_and_selects() {
    check(&[
        "x x P",
        "x C P",
        "C x P",
        "x C B C P",
        "x E C P",
        "x E 128|255|256|-129 P",
        "x E y E P",
        "x y P 0|1 eq|ne",
        "x y xor|sub 0 eq|ne",
        "x C C ?",
        "x 2|-1 7|0 ? C P",
        "x C P x 1 add x ?",
        "x C P x x 1 add ?",
        "x 0 eq|ne E x y ?",
        "w 1|255|256 and trunc x y ?",
    ]);
}

#[test]
fn what_a_condition_implies() {
    check(&["x C P assume x C P", "x y P assume x y P", "x y P assume y x P", "x C P assume x 3|4 sdiv|srem"]);
}

#[test]
fn division_by_each_constant() {
    for divisor in (-128..128).filter(|divisor| !(-1..=1).contains(divisor)) {
        for (name, word) in
            choices("sdiv|sdiv!|udiv|srem|urem").into_iter().flat_map(|it| [(it, Ty::I8), (it, Ty::I16)])
        {
            let words = ["x", &divisor.to_string(), name];
            let (before, mut after) = (build(&words), build(&words));
            let division = result(&after).unwrap();
            let Inst::Binary(op, wrap, dividend, _) = after[division] else { unreachable!() };
            after.pointer = word;
            let quotient = super::divide::without_dividing(&mut after.before(division), op, wrap, dividend, divisor);
            after.replace(division, quotient);
            after.resolve_all();
            assert_refines(&before, &after, &words);
        }
    }
}
