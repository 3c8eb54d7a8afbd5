//! Inlines calls whose callee is small for what it saves, and tells the other calls what their callees do.

use base::Symbol;
use ir::{Block, Call, CallFlags, Function, Incoming, Inlining, Inst, Intrinsic, Pass, Transfer, Ty, Value};
use smallvec::SmallVec;

use crate::copy::Copier;
use crate::pipeline::{Change, Context};
use crate::summary::{self, Summary};
use crate::unit::Simplified;

/// A caller this large takes in nothing more that would grow it.
const LARGEST_CALLER: u32 = 12_000;
const LARGEST_CALLED_ONCE: u32 = 1_500;
const LARGEST_FRAME: u64 = 512;
/// How much more a call may grow where calls cost a dozen instructions and every live register.
const COSTLY_CALL: u32 = 50;

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    let direct = |function: &Function, value: Value| match function[value] {
        Inst::Call(call) => Some((value, function.direct_callee(call.callee)?, false)),
        _ => None,
    };
    let mut calls: Vec<_> = function.all_insts().filter_map(|value| direct(function, value)).collect();
    calls.retain(|&(_, symbol, _)| context.unit.defines_function(symbol));
    if calls.is_empty() {
        return Change::None;
    }
    let returns_twice = |value| matches!(function[value], Inst::Call(call) if call.flags.has(CallFlags::RETURNS_TWICE));
    let mut size: u32 = function
        .all_insts()
        .map(|value| if returns_twice(value) { LARGEST_CALLER } else { summary::size_of(function, value) })
        .sum();
    if context.options.level > 1 {
        context.graph.estimate_frequencies(function);
    }
    let mut change = Change::None;
    // From the last, so that splitting a block moves only what is left of it.
    while let Some((value, symbol, is_exposed)) = calls.pop() {
        let (Inst::Call(call), name) = (function[value], context.unit.globals.symbols.name(symbol)) else { continue };
        let Some(callee) = context.earlier(symbol) else {
            context.missed(function.span(value), || format!("call to '{name}' not inlined: it is recursive"));
            continue;
        };
        match refusal(function, context, value, call, callee, size, is_exposed) {
            Some(reason) => {
                context.missed(function.span(value), || format!("call to '{name}' not inlined: {reason}"));
                if context.unit.is_final(symbol) && !callee.function.attributes.only_for_inlining {
                    change = change.max(annotate(function, value, call, &callee.summary));
                }
            }
            None => {
                context.remark(function.span(value), || format!("call to '{name}' inlined"));
                size += callee.summary.size;
                let first = function.layout.len();
                inline(function, value, call, &callee.function);
                if context.options.tracks_inlining {
                    crate::inlined_spans::mark(function, first + 1, &callee.function, function.span(value));
                }
                change = Change::Graph;
                if callee.summary.calls > 0 && !is_exposed {
                    let passed: SmallVec<[Symbol; 4]> =
                        function[call.arguments].iter().filter_map(|it| function.direct_callee(it.value)).collect();
                    // A function passed as an argument may now be called directly.
                    let copied = function.layout[first + 1..].iter().flat_map(|&block| function.insts(block));
                    let exposed = copied
                        .filter_map(|value| direct(function, value))
                        .filter(|(_, symbol, _)| passed.contains(symbol));
                    calls.extend(
                        exposed
                            .map(|(value, symbol, _)| (value, symbol, true))
                            .filter(|it| context.unit.defines_function(it.1)),
                    );
                }
            }
        }
    }
    function.resolve_all();
    change
}

/// Why not to inline a call, if there is a reason.
fn refusal(
    function: &Function,
    context: &Context,
    value: Value,
    call: Call,
    callee: &Simplified,
    caller_size: u32,
    is_exposed: bool,
) -> Option<&'static str> {
    let (Simplified { function: body, summary, .. }, options) = (callee, context.options);
    let (arguments, attributes) = (&function[call.arguments], body.attributes);
    let results =
        std::iter::once(function.ty(value)).chain(std::iter::repeat_n(call.further_type, call.further_results.into()));
    let agrees = |(argument, param): (&ir::Argument, &ir::Param)| {
        (function.ty(argument.value), argument.pass) == (param.ty, param.pass)
    };
    let matches = (arguments.len() == body.params.len()
        || attributes.is_variadic && arguments.len() > body.params.len())
        && arguments.iter().zip(&body.params).all(agrees)
        && (function.ty(value) == Ty::Void || results.eq(body.results.iter().copied()));
    let usage = context.unit.usage(body.symbol);
    let is_called_once = usage.calls == 1 && !usage.is_addressed && !context.unit.is_exposed(body.symbol);
    let is_constant = |argument: &ir::Argument| {
        matches!(function[function.resolve(argument.value)], Inst::Const(_) | Inst::Global { .. })
    };
    let savings: u32 = arguments
        .iter()
        .zip(summary.savings)
        .filter(|(argument, _)| is_constant(argument))
        .map(|(_, saving)| u32::from(saving))
        .sum();
    let growth = summary.size.saturating_sub(summary::size_of(function, value) + 1 + savings.min(summary.size * 2 / 3));
    let frequency = function.block_of(value).map_or(1.0, |block| function.blocks[block].frequency);
    let is_cold = frequency < 0.02 && !is_exposed || attributes.is_cold || function.attributes.is_cold;
    let allowed = match (attributes.inlining, options.level) {
        (Inlining::Suggested, 1) => 12,
        _ if options.for_size || is_cold || options.level == 1 => 0,
        (Inlining::Suggested, _) => 60,
        (_, 2) if summary.calls == 0 => 26,
        (_, 2) => 14,
        _ => 40,
    };
    let allowed = if frequency > 4.0 { allowed * 2 } else { allowed };
    let allowed = if options.has_costly_calls && allowed > 0 { allowed + COSTLY_CALL } else { allowed };
    Some(match () {
        _ if !matches => "its arguments do not match the definition",
        _ if summary.obstacle.is_some() => return summary.obstacle,
        _ if attributes.inlining == Inlining::Always => return None,
        _ if attributes.inlining == Inlining::Never => "it is marked noinline",
        _ if options.no_inline => "inlining is turned off",
        _ if !context.unit.is_final(body.symbol) && attributes.inlining != Inlining::Suggested => {
            "another definition may replace it"
        }
        _ if summary.frame_size > LARGEST_FRAME => "its frame is too large",
        _ if growth == 0 => return None,
        _ if caller_size > LARGEST_CALLER => "the caller is already very large",
        _ if growth <= allowed || is_called_once && summary.size <= LARGEST_CALLED_ONCE && !attributes.is_cold => {
            return None;
        }
        _ if is_cold => "the call is unlikely to run",
        _ => "it is too large for what inlining would save",
    })
}

fn annotate(function: &mut Function, value: Value, mut call: Call, summary: &Summary) -> Change {
    if summary.never_returns {
        call.flags = call.flags | CallFlags::COLD;
    } else if !summary.writes && summary.always_returns {
        call.flags =
            call.flags | CallFlags::NO_WRITES | if summary.reads { CallFlags::NONE } else { CallFlags::NO_READS };
    }
    Change::Instructions.when(std::mem::replace(&mut function[value], Inst::Call(call)) != Inst::Call(call))
}

fn inline(function: &mut Function, value: Value, call: Call, callee: &Function) {
    let block = function.block_of(value).expect("a call is in a block");
    let mut arguments: SmallVec<[Value; 8]> = SmallVec::new();
    for index in 0..callee.params.len() {
        let ir::Argument { value: argument, pass } = function[call.arguments][index];
        arguments.push(function.resolve(argument));
        if let Pass::Copy { size, align_log2 } = pass {
            let mut editor = function.before(value);
            let (to, size) = (editor.slot(size.into(), 1 << align_log2), editor.int(callee.pointer, size.into()));
            editor.push(Inst::Copy { to, from: argument, size, how: Transfer::aligned(1) }, Ty::Void);
            arguments[index] = to;
        }
    }
    let rest = function.split_block(value);
    function.layout.push(rest);
    let first = function.layout.len();
    Copier::copy(callee, &callee.layout, function, &arguments);
    if callee.attributes.is_variadic {
        let unnamed = function[call.arguments][callee.params.len()..].to_vec();
        forward_arguments(function, first, &unnamed);
    }
    function.push(block, Inst::Jump(function.layout[first]), Ty::Void, function.span(value));
    let mut returns: SmallVec<[(Block, ir::List<ir::Argument>); 4]> = SmallVec::new();
    for index in first..function.layout.len() {
        let (block, terminator) = (function.layout[index], function.terminator(function.layout[index]));
        function.blocks[block].frequency = function.blocks[rest].frequency;
        if let Inst::Return(results) = function[terminator] {
            returns.push((block, results));
            function[terminator] = Inst::Jump(rest);
        }
    }
    let further = function.insts(rest).skip(1).map_while(|result| match function[result] {
        Inst::Result(_, index) => Some((result, index as usize)),
        _ => None,
    });
    let results: SmallVec<[(Value, usize); 2]> =
        further.chain((function.ty(value) != Ty::Void).then_some((value, 0))).collect();
    function.unlink(value);
    for (result, index) in results {
        let entries: SmallVec<[Incoming; 4]> =
            returns.iter().map(|&(block, list)| Incoming { block, value: function[list][index].value }).collect();
        match entries[..] {
            [only] => function.replace(result, only.value),
            _ => {
                function[result] = Inst::Phi(function.list(entries));
                function.place_first(result, rest);
            }
        }
    }
}

/// Gives `__builtin_va_arg_pack` and its length their meaning, in the blocks from `first` on.
fn forward_arguments(function: &mut Function, first: usize, unnamed: &[ir::Argument]) {
    let is_pack = |function: &Function, argument: &ir::Argument| {
        matches!(function[function.resolve(argument.value)], Inst::Intrinsic(Intrinsic::ArgumentPack, _))
    };
    // The caller may be passing on its own.
    let is_open = unnamed.last().is_some_and(|last| is_pack(function, last));
    let copied: Vec<Value> = function.layout[first..].iter().flat_map(|&block| function.insts(block)).collect();
    for &value in copied.iter().rev() {
        let (ty, count) = (function.ty(value), unnamed.len() as i64 - i64::from(is_open));
        match function[value] {
            Inst::Call(call)
                if let Some((last, named)) = function[call.arguments].split_last()
                    && is_pack(function, last) =>
            {
                let arguments = function.list([named, unnamed].concat());
                function[value] = Inst::Call(Call { arguments, ..call });
            }
            inst @ Inst::Intrinsic(Intrinsic::ArgumentCount, _) if is_open => {
                let (rest, count) = (function.insert(value, inst, ty), function.int(ty, count));
                function[value] = Inst::Binary(ir::BinaryOp::Add, ir::Wrap::Never, rest, count);
            }
            Inst::Intrinsic(Intrinsic::ArgumentPack | Intrinsic::ArgumentCount, _) => {
                let count = function.int(ty, count);
                function.replace(value, count);
            }
            _ => {}
        }
    }
}
