//! Restates calls, parameters and returns for a convention that passes floating values in integer registers, or
//! that does not simply copy large aggregates to the stack.

use ir::{Access, Argument, CallFlags, Editor, Function, Inst, Param, Pass, Transfer, Ty, Value};

use super::Expander;
use crate::{Aggregates, Capabilities, Convention, FloatsInWords, Options};

fn as_words(ty: Ty) -> Ty {
    if matches!(ty, Ty::F32 | Ty::F64) { Ty::int(ty.bytes()) } else { ty }
}

struct Adapter<'a> {
    function: &'a mut Function,
    convention: &'a Convention,
    can: &'a Capabilities,
    options: &'a Options,
}

pub fn adapt(function: &mut Function, convention: &Convention, can: &Capabilities, options: &Options) {
    let values: Vec<Value> =
        function.all_insts().filter(|&value| matches!(function[value], Inst::Call(_) | Inst::Return(_))).collect();
    let mut adapter = Adapter { function, convention, can, options };
    let is_variadic = adapter.function.attributes.is_variadic;
    let returns_words = adapter.returns_words(is_variadic, adapter.function.results.len());
    for value in values {
        match adapter.function[value] {
            Inst::Call(call) => adapter.call(value, call),
            Inst::Return(results) if returns_words => {
                let result = adapter.function[results][0].value;
                let ty = as_words(adapter.function.ty(result));
                adapter.function[results][0].value = adapter.function.before(value).bitcast(result, ty);
            }
            _ => {}
        }
    }
    if returns_words {
        adapter.function.results[0] = as_words(adapter.function.results[0]);
    }
    adapter.parameters(is_variadic);
    function.resolve_all();
}

impl Adapter<'_> {
    fn passes_words(&self, is_variadic: bool) -> bool {
        self.convention.floats_in_words == FloatsInWords::InArguments || self.returns_words(is_variadic, 1)
    }

    fn returns_words(&self, is_variadic: bool, results: usize) -> bool {
        self.convention.floats_in_words == FloatsInWords::WhenVariadic && is_variadic && results == 1
    }

    /// How many bytes at the start of a split aggregate may travel in registers.
    fn head_size(&self) -> u32 {
        self.convention.arguments[0].len() as u32 * self.convention.word
    }

    fn copy(&mut self, before: Value, to: Value, from: Value, size: u32, align: u32) {
        let mut editor = self.function.before(before);
        let copy = Inst::Copy { to, from, size: editor.int(self.can.word, size.into()), how: Transfer::aligned(align) };
        Expander { editor, can: self.can, convention: self.convention }.block_transfer(copy, self.options);
    }

    fn call(&mut self, value: Value, mut call: ir::Call) {
        let (is_variadic, word, head) = (call.flags.has(CallFlags::VARIADIC), self.can.word, self.head_size());
        let mut arguments = Vec::new();
        for index in 0..call.arguments.len() {
            let Argument { value: argument, pass } = self.function[call.arguments][index];
            let passes_words = self.passes_words(is_variadic);
            let mut editor = self.function.before(value);
            match (pass, self.convention.aggregates) {
                (Pass::Copy { size, align_log2 }, Aggregates::ByReference) => {
                    let copy = editor.slot(size.into(), 1 << align_log2);
                    self.copy(value, copy, argument, size, 1 << align_log2);
                    arguments.push(Argument::direct(copy));
                    call.flags = call.flags.without(CallFlags::TAIL);
                }
                (Pass::Copy { size, align_log2 }, Aggregates::Split) => {
                    for offset in (0..head).step_by(word.bytes() as usize) {
                        let value = editor.load(
                            word,
                            argument,
                            offset as i32,
                            Access::aligned(1 << align_log2).shifted(offset),
                        );
                        let first = Pass::Pieces { count: (head / word.bytes()) as u8, align_log2 };
                        arguments.push(Argument { value, pass: if offset == 0 { first } else { Pass::Direct } });
                    }
                    let rest = editor.binary_int(ir::BinaryOp::Offset, argument, head.into());
                    arguments.push(Argument { value: rest, pass: Pass::Copy { size: size - head, align_log2: 0 } });
                }
                _ if passes_words => {
                    arguments.push(Argument { value: editor.bitcast(argument, as_words(editor.ty(argument))), pass })
                }
                _ => arguments.push(Argument { value: argument, pass }),
            }
        }
        call.arguments = self.function.list(arguments);
        self.function[value] = Inst::Call(call);
        let ty = self.function.ty(value);
        if self.returns_words(is_variadic, 1 + usize::from(call.further_results)) && as_words(ty) != ty {
            let mut editor = self.function.before(value);
            let words = editor.push(Inst::Call(call), as_words(ty));
            let result = editor.bitcast(words, ty);
            self.function.replace(value, result);
        }
    }

    fn parameters(&mut self, is_variadic: bool) {
        let (word, head, passes_words) = (self.can.word, self.head_size(), self.passes_words(is_variadic));
        let (old, start) = (std::mem::take(&mut self.function.params), self.function.body_start(self.function.entry()));
        let values: Vec<Value> = self.function.insts(self.function.entry()).take(old.len()).collect();
        let add = |editor: &mut Editor, before: Value, ty: Ty, pass: Pass| {
            editor.function.params.push(Param { ty, pass, is_restrict: false });
            editor.function.insert(before, Inst::Param(editor.function.params.len() as u32 - 1), ty)
        };
        for (value, Param { ty, pass, .. }) in values.into_iter().zip(old) {
            let editor = &mut self.function.before(start);
            let received = match (pass, self.convention.aggregates) {
                (Pass::Copy { .. }, Aggregates::ByReference) => add(editor, value, ty, Pass::Direct),
                (Pass::Copy { size, align_log2 }, Aggregates::Split) => {
                    let whole = editor.slot(size.into(), word.bytes().max(1 << align_log2));
                    for offset in (0..head).step_by(word.bytes() as usize) {
                        let first = Pass::Pieces { count: (head / word.bytes()) as u8, align_log2 };
                        let piece = add(editor, value, word, if offset == 0 { first } else { Pass::Direct });
                        editor.store(whole, offset as i32, piece, Access::aligned(word.bytes()));
                    }
                    let rest = add(editor, value, ty, Pass::Copy { size: size - head, align_log2: 0 });
                    let tail = editor.binary_int(ir::BinaryOp::Offset, whole, head.into());
                    self.copy(start, tail, rest, size - head, word.bytes());
                    whole
                }
                _ => {
                    let received = add(editor, value, if passes_words { as_words(ty) } else { ty }, pass);
                    editor.bitcast(received, ty)
                }
            };
            self.function.replace(value, received);
        }
    }
}
