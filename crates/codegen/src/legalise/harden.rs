//! The stack protector, and probes for memory that is taken from the stack while the function runs.

use base::Routine;
use ir::{
    Access, BinaryOp, Block, CallFlags, Editor, Function, Hint, Incoming, Inst, Intrinsic, Predicate, Reach, Slot, Ty,
    Value,
};

use crate::{Capabilities, PROBE_INTERVAL, Protector};

/// gcc's default for the least buffer that `-fstack-protector` guards.
const LEAST_BUFFER: u64 = 8;

/// Whether a stray access could leave one of the function's variables: its address is used for more than a plain
/// load or store.
fn is_at_risk(function: &Function, least_size: u64) -> bool {
    let is_large = |function: &Function, value| matches!(function[value], Inst::Slot(slot) if function.slots[slot].size >= least_size);
    function.all_insts().any(|value| match function[value] {
        Inst::Alloca { .. } => true,
        Inst::Load { .. } => false,
        Inst::Store { value: stored, .. } => is_large(function, stored),
        _ => {
            let mut is_exposed = false;
            function.for_each_operand(value, |operand| is_exposed |= is_large(function, operand));
            is_exposed
        }
    })
}

/// Puts a secret word above the variables, and checks it before each return. Gives its slot.
pub fn protect(function: &mut Function, protector: Protector, can: &Capabilities) -> Option<Slot> {
    let is_wanted = match protector {
        _ if function.attributes.is_unprotected => false,
        Protector::None => false,
        Protector::Buffers => is_at_risk(function, LEAST_BUFFER),
        Protector::Strong => is_at_risk(function, 0),
        Protector::All => true,
    };
    if !is_wanted {
        return None;
    }
    let (word, span) = (function.pointer, function.span);
    let (slot, access) =
        (function.new_slot(word.bytes().into(), word.bytes(), span), Access::aligned(word.bytes()).with_volatile(true));
    let secret = |editor: &mut Editor| {
        let global = editor.function.global(Routine::StackGuard.symbol(), Reach::Data, 0);
        let none = editor.int(Ty::I32, 0);
        if can.has_guard_in_thread {
            editor.push(Inst::Intrinsic(Intrinsic::StackGuard, none), word)
        } else {
            editor.load(word, global, 0, access)
        }
    };
    let (guard, start) = (function.slots[slot].address, function.body_start(function.entry()));
    let mut editor = function.before(start);
    let value = secret(&mut editor);
    editor.store(guard, 0, value, access);

    let failed = function.new_block();
    for block in std::mem::take(&mut function.layout) {
        function.layout.push(block);
        let exit = function.terminator(block);
        if !matches!(function[exit], Inst::Return(_)) {
            continue;
        }
        let mut cursor = function.cursor(block);
        while let Some(value) = cursor.next(function) {
            if let Inst::Call(call) = &mut function[value] {
                call.flags = call.flags.without(CallFlags::TAIL);
            }
        }
        let mut editor = function.before(exit);
        let (kept, expected) = (editor.load(word, guard, 0, access), secret(&mut editor));
        let condition = editor.compare(Predicate::Ne, Ty::I32, kept, expected);
        let rest = function.split_block(exit);
        function.push(
            block,
            Inst::Branch { condition, then: failed, otherwise: rest, hint: Hint::Unlikely },
            Ty::Void,
            function.span(exit),
        );
        function.layout.push(rest);
    }
    let end = function.push(failed, Inst::Unreachable, Ty::Void, span);
    function.before(end).call_routine(Routine::StackCheckFailed, &[], Ty::Void);
    function.layout.push(failed);
    Some(slot)
}

/// Makes each `alloca` go down a page at a time and touch each, so that it cannot step over the stack's guard page.
pub fn probe_allocas(function: &mut Function) {
    let allocas: Vec<Value> =
        function.all_insts().filter(|&value| matches!(function[value], Inst::Alloca { .. })).collect();
    let touch = |editor: &mut Editor, address| editor.load(Ty::I8, address, 0, Access::aligned(1).with_volatile(true));
    for alloca in allocas {
        let (Inst::Alloca { size, align_log2 }, Some(before)) = (function[alloca], function.block_of(alloca)) else {
            continue;
        };
        let (word, span, after) = (function.pointer, function.span(alloca), function.split_block(alloca));
        let [test, body] = [(); 2].map(|()| function.new_block());
        let jump = |function: &mut Function, from: Block| function.push(from, Inst::Jump(test), Ty::Void, span);
        let (left, page) =
            (function.push(test, Inst::Phi(ir::List::EMPTY), word, span), function.int(word, PROBE_INTERVAL.into()));
        let condition = function.push(test, Inst::Compare(Predicate::UnsignedGt, left, page), Ty::I32, span);
        function.push(
            test,
            Inst::Branch { condition, then: body, otherwise: after, hint: Hint::Unlikely },
            Ty::Void,
            span,
        );
        jump(function, before);
        let repeat = jump(function, body);
        let mut editor = function.before(repeat);
        let lowest = editor.push(Inst::Alloca { size: page, align_log2: 0 }, word);
        touch(&mut editor, lowest);
        let less = editor.binary(BinaryOp::Sub, left, page);
        function[left] =
            Inst::Phi(function.list([Incoming { block: before, value: size }, Incoming { block: body, value: less }]));
        function[alloca] = Inst::Alloca { size: left, align_log2 };
        let next = function.next(alloca).expect("a block ends with a terminator");
        touch(&mut function.before(next), alloca);
        let place = function.layout.iter().position(|&block| block == before).map_or(0, |place| place + 1);
        function.layout.splice(place..place, [test, body, after]);
    }
}
