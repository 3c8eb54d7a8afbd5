//! The text form of a function.
//!
//! Values and blocks keep their numbers, so that the texts before and after a pass differ only where it worked.

use std::fmt::{Display, Formatter, Result, from_fn};

use base::Symbols;

use crate::{Access, AliasClass, Argument, CallFlags, Function, Inst, List, Pass, Transfer, Ty, Value, Wrap};

pub(crate) const CALL_FLAGS: [(CallFlags, &str); 8] = [
    (CallFlags::VARIADIC, "variadic"),
    (CallFlags::RETURNS_TWICE, "returns_twice"),
    (CallFlags::NO_WRITES, "no_writes"),
    (CallFlags::NO_READS, "no_reads"),
    (CallFlags::COLD, "cold"),
    (CallFlags::ALLOCATES, "allocates"),
    (CallFlags::BUILTIN, "builtin"),
    (CallFlags::TAIL, "tail"),
];

pub fn print<'a>(function: &'a Function, symbols: &'a Symbols) -> impl Display + 'a {
    Printer { function, symbols }
}

struct Printer<'a> {
    function: &'a Function,
    symbols: &'a Symbols,
}

impl Display for Printer<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let function = self.function;
        self.heading(out)?;
        let mut used = vec![false; function.slots.len()];
        for value in function.all_insts() {
            function.for_each_operand(value, |operand| {
                if let Inst::Slot(slot) = function[function.resolve(operand)] {
                    used[slot.as_u32() as usize] = true;
                }
            });
        }
        for ((slot, data), _) in function.slots.iter().zip(used).filter(|&(_, used)| used) {
            writeln!(out, "    {slot} = size {} align {}", data.size, data.align)?;
        }
        for &block in &function.layout {
            write!(out, "{block}:")?;
            if let Some(symbol) = function.blocks[block].symbol.expand() {
                write!(out, " @{}", self.symbols.name(symbol))?;
            }
            writeln!(out)?;
            for value in function.insts(block) {
                match function.ty(value) {
                    Ty::Void if !matches!(function[value], Inst::Asm(_)) => write!(out, "    ")?,
                    ty => write!(out, "    {value}: {} = ", ty.name())?,
                }
                self.inst(out, value)?;
                writeln!(out)?;
            }
        }
        writeln!(out, "}}")
    }
}

fn separated<T: Display>(items: impl Iterator<Item = T> + Clone) -> impl Display {
    from_fn(move |out| {
        items
            .clone()
            .enumerate()
            .try_for_each(|(index, item)| write!(out, "{}{item}", if index > 0 { ", " } else { "" }))
    })
}

/// The word after a space, or nothing.
fn word(present: bool, word: &str) -> impl Display {
    from_fn(move |out| if present && !word.is_empty() { write!(out, " {word}") } else { Ok(()) })
}

fn signed_offset(offset: i64) -> impl Display {
    from_fn(move |out| if offset == 0 { Ok(()) } else { write!(out, "{offset:+}") })
}

fn passing(pass: Pass) -> impl Display {
    from_fn(move |out| match pass {
        Pass::Direct => Ok(()),
        Pass::Pieces { count, align_log2 } => write!(out, " pieces {count} align {}", 1u32 << align_log2),
        Pass::Copy { size, align_log2 } => write!(out, " copy {size} align {}", 1u32 << align_log2),
        Pass::ResultAddress { size } => write!(out, " result {size}"),
    })
}

/// Natural alignment goes without saying.
fn accessed(access: Access, ty: Ty) -> impl Display {
    from_fn(move |out| {
        if access.align() < ty.bytes() {
            write!(out, " align {}", access.align())?;
        }
        if access.class() == AliasClass::FINAL {
            write!(out, " final")?;
        } else if access.class() != AliasClass::ANY {
            write!(out, " class {}.{}", access.class().0 >> 12, access.class().0 & 0xfff)?;
        }
        write!(out, "{}{}", word(access.is_volatile(), "volatile"), word(true, access.order().name()))
    })
}

fn transferred(how: Transfer) -> impl Display {
    let (volatile, overlap) = (word(how.volatile, "volatile"), word(how.may_overlap, "overlap"));
    from_fn(move |out| write!(out, " align {}{volatile}{overlap}", 1u32 << how.align_log2))
}

impl Printer<'_> {
    fn heading(&self, out: &mut Formatter) -> Result {
        let function = self.function;
        let params = function.params.iter().map(|param| {
            from_fn(|out| {
                write!(out, "{}{}{}", param.ty.name(), passing(param.pass), word(param.is_restrict, "restrict"))
            })
        });
        write!(out, "function @{}({})", self.symbols.name(function.symbol), separated(params))?;
        if !function.results.is_empty() {
            write!(out, " -> {}", separated(function.results.iter().map(|ty| ty.name())))?;
        }
        let inlining = function.attributes.inlining.name();
        writeln!(out, "{}{} {{", word(function.attributes.is_variadic, "variadic"), word(true, inlining))
    }

    fn operand(&self, value: Value) -> impl Display {
        let function = self.function;
        let value = function.resolve(value);
        let ty = function.ty(value).name();
        from_fn(move |out| match function[value] {
            Inst::Undefined => write!(out, "{ty} undefined"),
            Inst::Const(bits) if function.ty(value) == Ty::F32 => write!(out, "{ty} {:?}", f32::from_bits(bits as u32)),
            Inst::Const(bits) if function.ty(value) == Ty::F64 => write!(out, "{ty} {:?}", f64::from_bits(bits as u64)),
            Inst::Const(number) => write!(out, "{ty} {number}"),
            Inst::WideConst(_) => write!(out, "{ty} {:#x}", function.constant_bits(value).unwrap_or_default()),
            Inst::Global { symbol, offset, .. } => {
                write!(out, "@{}{}", self.symbols.name(symbol), signed_offset(offset))
            }
            Inst::Slot(slot) => write!(out, "{slot}"),
            _ => write!(out, "{value}"),
        })
    }

    fn place(&self, address: Value, offset: i32) -> impl Display {
        from_fn(move |out| match offset {
            0 => write!(out, "[{}]", self.operand(address)),
            _ => write!(out, "[{}, {offset}]", self.operand(address)),
        })
    }

    fn arguments(&self, list: List<Argument>) -> impl Display {
        separated(
            self.function[list].iter().map(|argument| {
                from_fn(|out| write!(out, "{}{}", self.operand(argument.value), passing(argument.pass)))
            }),
        )
    }

    fn asm(&self, out: &mut Formatter, index: u32) -> Result {
        let asm = &self.function.asms[index as usize];
        write!(out, "asm{} {:?}", word(asm.is_volatile, "volatile"), asm.template)?;
        for operand in &asm.operands {
            write!(out, ", {:?}", operand.constraint)?;
            operand.value.iter().try_for_each(|&value| write!(out, " {}", self.operand(value)))?;
        }
        asm.clobbers.iter().try_for_each(|clobber| write!(out, ", clobber {clobber:?}"))
    }

    fn inst(&self, out: &mut Formatter, value: Value) -> Result {
        let function = self.function;
        let of = |operand| self.operand(operand);
        let blocks = |list: List<crate::Case>| separated(function[list].iter().map(|case| case.block));
        match function[value] {
            Inst::Param(index) => write!(out, "param {index}"),
            Inst::Phi(list) => {
                let entry =
                    |&crate::Incoming { block, value }| from_fn(move |out| write!(out, "{block}: {}", of(value)));
                write!(out, "phi {}", separated(function[list].iter().map(entry)))
            }
            Inst::Result(source, index) => write!(out, "result {}, {index}", of(source)),
            Inst::Unary(op, operand) => write!(out, "{} {}", op.name(), of(operand)),
            Inst::Binary(op, wrap, left, right) => {
                write!(out, "{}{} {}, {}", op.name(), word(wrap == Wrap::Never, "exact"), of(left), of(right))
            }
            Inst::Compare(predicate, left, right) => write!(out, "{} {}, {}", predicate.name(), of(left), of(right)),
            Inst::Select(test, yes, no) => write!(out, "select {}, {}, {}", of(test), of(yes), of(no)),
            Inst::ThreadLocal { symbol, .. } => write!(out, "thread_local @{}", self.symbols.name(symbol)),
            Inst::Load { address, offset, access } => {
                write!(out, "load {}{}", self.place(address, offset), accessed(access, function.ty(value)))
            }
            Inst::Store { address, offset, value, access } => {
                write!(
                    out,
                    "store {}, {}{}",
                    self.place(address, offset),
                    of(value),
                    accessed(access, function.ty(value))
                )
            }
            Inst::Copy { to, from, size, how } => {
                write!(out, "copy {}, {}, {}{}", of(to), of(from), of(size), transferred(how))
            }
            Inst::Fill { to, byte, size, how } => {
                write!(out, "fill {}, {}, {}{}", of(to), of(byte), of(size), transferred(how))
            }
            Inst::Atomic { op, address, value, order } => {
                write!(out, "atomic {} {}, {} {}", op.name(), of(address), of(value), order.name())
            }
            Inst::CompareSwap { address, expected, new, order } => {
                write!(out, "compare_swap {}, {}, {} {}", of(address), of(expected), of(new), order.name())
            }
            Inst::Fence(order) => write!(out, "fence {}", order.name()),
            Inst::Alloca { size, align_log2 } => write!(out, "alloca {} align {}", of(size), 1u32 << align_log2),
            Inst::Intrinsic(intrinsic, operand) => write!(out, "{} {}", intrinsic.name(), of(operand)),
            Inst::Call(call) => {
                write!(out, "call {}({})", of(call.callee), self.arguments(call.arguments))?;
                (0..call.further_results).try_for_each(|_| write!(out, " also {}", call.further_type.name()))?;
                CALL_FLAGS.iter().try_for_each(|&(flag, name)| write!(out, "{}", word(call.flags.has(flag), name)))
            }
            Inst::Asm(asm) => self.asm(out, asm),
            Inst::Jump(to) => write!(out, "jump {to}"),
            Inst::Branch { condition, then, otherwise, hint } => {
                write!(out, "branch {}, {then}, {otherwise}{}", of(condition), word(true, hint.name()))
            }
            Inst::Switch { value, cases } => {
                let (default, cases) = function[cases].split_last().expect("a switch has a default");
                write!(out, "switch {}", of(value))?;
                for case in cases {
                    match case.low == case.high {
                        true => write!(out, ", {}: {}", case.low, case.block)?,
                        false => write!(out, ", {} to {}: {}", case.low, case.high, case.block)?,
                    }
                }
                write!(out, ", default: {}", default.block)
            }
            Inst::IndirectJump { address, targets } => {
                write!(out, "indirect_jump {}, {}", of(address), blocks(targets))
            }
            Inst::AsmGoto { asm, targets } => {
                self.asm(out, asm)?;
                write!(out, " goto {}", blocks(targets))
            }
            Inst::Return(results) if results.is_empty() => write!(out, "return"),
            Inst::Return(results) => write!(out, "return {}", self.arguments(results)),
            Inst::Unreachable => write!(out, "unreachable"),
            Inst::Undefined
            | Inst::Const(_)
            | Inst::WideConst(_)
            | Inst::Global { .. }
            | Inst::Slot(_)
            | Inst::Forward(_) => {
                write!(out, "{}", of(value))
            }
        }
    }
}
