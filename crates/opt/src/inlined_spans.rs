//! For debug data: gives the instructions of an inlined body spans that tell which call they came from.

use base::Span;
use base::debug::{InlinedCall, Inlining};
use ir::Function;

/// The copy of `callee` for the call at `span` is the blocks of the layout from `first` on.
pub fn mark(function: &mut Function, first: usize, callee: &Function, span: Span) {
    let mut inlining = std::mem::take(&mut function.inlining);
    let (span, parent) = inlining.origin(span);
    let outer = inlining.calls.len() as u32;
    inlining.calls.push(InlinedCall { callee: callee.symbol, span, parent });
    let mut copies = vec![None; callee.inlining.calls.len()];
    let mut last = (Span::NONE, Span::NONE);
    for index in first..function.layout.len() {
        let mut cursor = function.cursor(function.layout[index]);
        while let Some(value) = cursor.next(function) {
            if function.span(value) != last.0 {
                let (source, call) = callee.inlining.origin(function.span(value));
                let call = copy_call(&mut inlining, &callee.inlining, &mut copies, call, outer);
                last = (function.span(value), inlining.span_in(source, call));
            }
            function.set_span(value, last.1);
        }
    }
    function.inlining = inlining;
}

/// The caller's index for one of the callee's calls. Only those that have code left are copied, or the table could
/// double with each level of inlining.
fn copy_call(to: &mut Inlining, from: &Inlining, copies: &mut [Option<u32>], mut call: Option<u32>, outer: u32) -> u32 {
    let mut missing = Vec::new();
    while let Some(index) = call.filter(|&index| copies[index as usize].is_none()) {
        missing.push(index as usize);
        call = from.calls[index as usize].parent;
    }
    let known = call.and_then(|index| copies[index as usize]).unwrap_or(outer);
    missing.into_iter().rfold(known, |parent, index| {
        to.calls.push(InlinedCall { parent: Some(parent), ..from.calls[index] });
        *copies[index].insert(to.calls.len() as u32 - 1)
    })
}
