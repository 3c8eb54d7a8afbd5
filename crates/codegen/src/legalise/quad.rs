//! Keeps `f128` values in memory, on a target that has no registers for them. Each becomes the address of its own
//! copy; it is passed as an aggregate is, and returned through an address.

use ir::{Access, Argument, BinaryOp, Cfg, Editor, Function, Inst, List, Param, Pass, Ty, UnaryOp, Value};
use rustc_hash::FxHashMap;

use super::memory::scratch_access;

const BY_COPY: Pass = Pass::Copy { size: 16, align_log2: 3 };
const RESULT: Pass = Pass::ResultAddress { size: 16 };

/// Only big-endian targets lack these registers, so the sign is in the first word.
pub fn to_memory(function: &mut Function, cfg: &Cfg) {
    function.layout.retain(|&block| cfg.is_reachable(block));
    let result = (function.results == [Ty::F128]).then(|| add_result_address(function));
    let mut homes = Homes(FxHashMap::default());
    for value in cfg.order.iter().flat_map(|&block| function.insts(block)).collect::<Vec<_>>() {
        let (inst, is_quad, pointer) = (function[value], function.ty(value) == Ty::F128, function.pointer);
        let editor = &mut function.before(value);
        match inst {
            Inst::Param(index) if is_quad => {
                function.params[index as usize] = Param { ty: pointer, pass: BY_COPY, is_restrict: false };
                function.set_ty(value, pointer);
                homes.0.insert(value, value);
            }
            Inst::Call(mut call) => {
                let mut arguments =
                    Vec::from_iter(is_quad.then(|| Argument { value: homes.make(editor, value), pass: RESULT }));
                for index in 0..call.arguments.len() {
                    let argument = editor.function[call.arguments][index];
                    let home = homes.of(editor, argument.value);
                    arguments.push(home.map_or(argument, |value| Argument { value, pass: BY_COPY }));
                }
                call.arguments = function.list(arguments);
                function[value] = Inst::Call(call);
                function.set_ty(value, if is_quad { Ty::Void } else { function.ty(value) });
            }
            Inst::Return(results) if let Some(result) = result => {
                let returned = editor.function[results][0].value;
                let home = homes.of(editor, returned).expect("the result is an f128");
                copy(editor, (result, 0, scratch_access()), (home, 0, scratch_access()));
                function[value] = Inst::Return(List::EMPTY);
            }
            Inst::Store { address, offset, value: stored, access } if let Some(home) = homes.of(editor, stored) => {
                copy(editor, (address, offset, access), (home, 0, scratch_access()));
                function.unlink(value);
            }
            _ if is_quad => {
                homes.compute(editor, value, inst);
                function.unlink(value);
            }
            _ => {}
        }
    }
}

fn add_result_address(function: &mut Function) -> Value {
    function.results.clear();
    let (entry, pointer) = (function.entry(), function.pointer);
    for value in function.insts(entry).take(function.params.len()).collect::<Vec<_>>() {
        if let Inst::Param(index) = &mut function[value] {
            *index += 1;
        }
    }
    function.params.insert(0, Param { ty: pointer, pass: RESULT, is_restrict: false });
    let address = function.create(Inst::Param(0), pointer, function.span);
    function.place_first(address, entry);
    address
}

fn copy(editor: &mut Editor, to: (Value, i32, Access), from: (Value, i32, Access)) {
    let ty = Ty::int(to.2.align().min(from.2.align()).min(4));
    for offset in (0..16).step_by(ty.bytes() as usize) {
        let piece = editor.load(ty, from.0, from.1 + offset, from.2.shifted(offset as u32));
        editor.store(to.0, to.1 + offset, piece, to.2.shifted(offset as u32));
    }
}

struct Homes(FxHashMap<Value, Value>);

impl Homes {
    fn make(&mut self, editor: &mut Editor, value: Value) -> Value {
        let home = editor.slot(16, 8);
        self.0.insert(value, home);
        home
    }

    /// `None` for a value of another type.
    fn of(&mut self, editor: &mut Editor, value: Value) -> Option<Value> {
        if editor.ty(value) != Ty::F128 || self.0.contains_key(&value) {
            return self.0.get(&value).copied();
        }
        let (home, bits) = (editor.slot(16, 8), editor.function.constant_bits(value).unwrap_or(0));
        for index in 0..4 {
            let word = editor.function.constant(Ty::I32, bits >> (96 - 32 * index));
            editor.store(home, 4 * index, word, Access::aligned(4));
        }
        Some(home)
    }

    fn compute(&mut self, editor: &mut Editor, value: Value, inst: Inst) {
        let home = self.make(editor, value);
        match inst {
            Inst::Load { address, offset, access } => {
                copy(editor, (home, 0, scratch_access()), (address, offset, access))
            }
            Inst::Unary(op, operand) if let Some(source) = self.of(editor, operand) => {
                copy(editor, (home, 0, scratch_access()), (source, 0, scratch_access()));
                let first = editor.load(Ty::I32, home, 0, scratch_access());
                let changed = match op {
                    UnaryOp::FloatNeg => editor.binary_int(BinaryOp::Xor, first, i32::MIN.into()),
                    UnaryOp::FloatAbs => editor.binary_int(BinaryOp::And, first, i32::MAX.into()),
                    _ => first,
                };
                editor.store(home, 0, changed, scratch_access());
            }
            _ => unreachable!("{inst:?} of f128 has been expanded"),
        }
    }
}
