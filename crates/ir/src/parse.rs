//! Reads the text form that [`print`](crate::print) writes, less `asm` statements. `;` starts a comment.
//!
//! Blocks and values may have any numbers. A symbol whose name starts with `static_` has internal linkage.

use base::symbol::{Linkage, SymbolInfo, SymbolKind};
use base::{Span, Symbol, Symbols};
use rustc_hash::FxHashMap;

use crate::print::CALL_FLAGS;
use crate::*;

type Parsed<T> = Result<T, String>;

/// The error names the line.
pub fn parse(text: &str) -> Parsed<Module> {
    let mut parser = Parser::default();
    for (index, line) in text.lines().enumerate() {
        let code = line.split(';').next().unwrap_or_default();
        parser.words = words(code);
        parser.words.reverse();
        parser.line().map_err(|fault| format!("line {}: {fault}", index + 1))?;
    }
    if parser.is_in_function { Err("the last function has no closing '}'".into()) } else { Ok(parser.module) }
}

/// Commas and colons only separate.
fn words(line: &str) -> Vec<&str> {
    const BRACKETS: [char; 7] = ['(', ')', '[', ']', '{', '}', '='];
    let chunks = line.split([' ', '\t', ',', ':']).flat_map(|chunk| chunk.split_inclusive(BRACKETS));
    let parts = chunks.flat_map(|chunk| <[&str; 2]>::from(chunk.split_at(chunk.trim_end_matches(BRACKETS).len())));
    parts.filter(|word| !word.is_empty()).collect()
}

#[derive(Default)]
struct Parser<'a> {
    module: Module,
    symbols: FxHashMap<&'a str, Symbol>,
    function: Function,
    is_in_function: bool,
    block: Option<Block>,
    blocks: FxHashMap<&'a str, Block>,
    /// Each name has a stand-in from its first mention, which its definition replaces.
    values: FxHashMap<&'a str, (Value, bool)>,
    /// What is left of the line, last first.
    words: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    fn word(&mut self) -> Parsed<&'a str> {
        self.words.pop().ok_or_else(|| "the line ends too soon".into())
    }

    fn take(&mut self, word: &str) -> bool {
        self.words.pop_if(|next| *next == word).is_some()
    }

    fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.take(word) { Ok(()) } else { Err(format!("expected '{word}'")) }
    }

    fn named<T>(&mut self, from_name: fn(&str) -> Option<T>) -> Option<T> {
        from_name(self.words.last()?).inspect(|_| _ = self.words.pop())
    }

    fn ty(&mut self) -> Parsed<Ty> {
        self.named(Ty::from_name).ok_or_else(|| "expected a type".into())
    }

    fn number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        self.word().and_then(|word| word.parse().map_err(|_| format!("'{word}' is not a number that fits here")))
    }

    /// `align N`, as a logarithm.
    fn alignment(&mut self) -> Parsed<u8> {
        self.expect("align")?;
        let align = Some(self.number::<u32>()?).filter(|align| align.is_power_of_two());
        align.map(|align| align.ilog2() as u8).ok_or_else(|| "an alignment is a power of two".into())
    }

    /// Whatever `item` reads, until `end` or the end of the line.
    fn list<T>(&mut self, end: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        std::iter::from_fn(|| (!self.take(end) && !self.words.is_empty()).then(|| item(self))).collect()
    }

    fn symbol(&mut self, word: &'a str) -> Parsed<Symbol> {
        let name = word.strip_prefix('@').ok_or("expected a symbol")?;
        let linkage = if name.starts_with("static_") { Linkage::Internal } else { Linkage::External };
        let symbols: &mut Symbols = &mut self.module.globals.symbols;
        Ok(*self
            .symbols
            .entry(name)
            .or_insert_with(|| symbols.add(name, SymbolInfo { linkage, ..SymbolInfo::default() })))
    }

    fn label(&mut self) -> Parsed<Block> {
        let name = self.word()?;
        Ok(*self.blocks.entry(name).or_insert_with(|| self.function.new_block()))
    }

    fn define(&mut self, name: &'a str, value: Value) -> Parsed<()> {
        match self.values.insert(name, (value, true)) {
            Some((_, true)) => return Err(format!("'{name}' is defined twice")),
            Some((stand_in, false)) => self.function.replace(stand_in, value),
            None => {}
        }
        Ok(())
    }

    fn value(&mut self) -> Parsed<Value> {
        if let Some(ty) = self.named(Ty::from_name).filter(|&ty| ty != Ty::Void) {
            let bits = match (ty, self.words.last().and_then(|word| word.strip_prefix("0x"))) {
                _ if self.take("undefined") => return Ok(self.function.undefined(ty)),
                (_, Some(digits)) => {
                    self.word().and(u128::from_str_radix(digits, 16).map_err(|fault| fault.to_string()))?
                }
                (Ty::F32, _) => self.number::<f32>()?.to_bits().into(),
                (Ty::F64, _) => self.number::<f64>()?.to_bits().into(),
                _ => self.number::<i128>()? as u128,
            };
            return Ok(self.function.constant(ty, bits));
        }
        let word = self.word()?;
        if word.starts_with('@') {
            let (name, offset) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
            let symbol = self.symbol(name)?;
            return Ok(self.function.global(symbol, Reach::Data, offset.parse().unwrap_or(0)));
        }
        Ok(self
            .values
            .entry(word)
            .or_insert_with(|| (self.function.create(Inst::Undefined, Ty::Void, Span::NONE), false))
            .0)
    }

    fn line(&mut self) -> Parsed<()> {
        match self.words[..] {
            [] => {}
            _ if !self.is_in_function => self.heading()?,
            ["}"] => self.end_function()?,
            [.., "size", "=", _] => {
                let name = self.word()?;
                self.words.truncate(self.words.len() - 2);
                let (size, align_log2) = (self.number()?, self.alignment()?);
                let slot = self.function.new_slot(size, 1 << align_log2, Span::NONE);
                self.define(name, self.function.slots[slot].address)?;
            }
            [.., name] if name.strip_prefix('b').is_some_and(|number| number.parse::<u32>().is_ok()) => {
                let block = self.label()?;
                self.function.layout.push(block);
                self.block = Some(block);
                self.function.blocks[block].symbol = self.words.pop().map(|word| self.symbol(word)).transpose()?.into();
            }
            [.., "=", _, _] => {
                let (name, ty) = (self.word()?, self.ty()?);
                let value = self.expect("=").and_then(|()| self.push(ty))?;
                self.define(name, value)?;
            }
            _ => _ = self.push(Ty::Void)?,
        }
        self.words.pop().map_or(Ok(()), |word| Err(format!("unexpected '{word}'")))
    }

    fn heading(&mut self) -> Parsed<()> {
        let symbol = self.expect("function").and_then(|()| self.word()).and_then(|word| self.symbol(word))?;
        self.module.globals.symbols[symbol].kind = SymbolKind::Function;
        self.is_in_function = true;
        self.function.reset(symbol, Span::NONE, Ty::I64);
        self.expect("(")?;
        self.function.params = self
            .list(")", |this| Ok(Param { ty: this.ty()?, pass: this.pass()?, is_restrict: this.take("restrict") }))?;
        if self.take("->") {
            self.function.results = std::iter::from_fn(|| self.named(Ty::from_name)).collect();
        }
        self.function.attributes.is_variadic = self.take("variadic");
        self.function.attributes.inlining = self.named(Inlining::from_name).unwrap_or(Inlining::Default);
        self.expect("{")
    }

    fn end_function(&mut self) -> Parsed<()> {
        self.expect("}")?;
        self.block.take().ok_or("a function needs a block")?;
        if let Some(name) = self.values.drain().filter(|(_, (_, is_defined))| !is_defined).map(|(name, _)| name).min() {
            return Err(format!("'{name}' is never defined"));
        }
        self.is_in_function = false;
        self.blocks.clear();
        self.function.resolve_all();
        self.module.functions.push(std::mem::take(&mut self.function));
        Ok(())
    }

    fn pass(&mut self) -> Parsed<Pass> {
        Ok(match () {
            _ if self.take("pieces") => Pass::Pieces { count: self.number()?, align_log2: self.alignment()? },
            _ if self.take("copy") => Pass::Copy { size: self.number()?, align_log2: self.alignment()? },
            _ if self.take("result") => Pass::ResultAddress { size: self.number()? },
            _ => Pass::Direct,
        })
    }

    fn arguments(&mut self) -> Parsed<List<Argument>> {
        let arguments = self.list(")", |this| Ok(Argument { value: this.value()?, pass: this.pass()? }))?;
        Ok(self.function.list(arguments))
    }

    fn place(&mut self) -> Parsed<(Value, i32)> {
        let address = self.expect("[").and_then(|()| self.value())?;
        Ok((address, self.list("]", Self::number)?.pop().unwrap_or(0)))
    }

    fn access(&mut self) -> Parsed<Access> {
        let mut access = Access::aligned(if self.words.last() == Some(&"align") { 1 << self.alignment()? } else { 16 });
        if self.take("final") {
            access = access.with_class(AliasClass::FINAL);
        } else if self.take("class") {
            let class = self
                .word()?
                .split_once('.')
                .and_then(|(scalar, member)| Some((scalar.parse().ok()?, member.parse().ok()?)));
            let (scalar, member) = class.filter(|&(scalar, _)| scalar < 16).ok_or("expected a class such as 3.1")?;
            access = access.with_class(AliasClass::new(scalar, member));
        }
        Ok(access.with_volatile(self.take("volatile")).with_order(self.order()))
    }

    fn order(&mut self) -> Order {
        self.named(Order::from_name).unwrap_or(Order::NotAtomic)
    }

    fn transfer(&mut self) -> Parsed<Transfer> {
        Ok(Transfer {
            align_log2: self.alignment()?,
            volatile: self.take("volatile"),
            may_overlap: self.take("overlap"),
        })
    }

    fn case(&mut self) -> Parsed<Case> {
        let low = if self.take("default") { 0 } else { self.number()? };
        Ok(Case { low, high: if self.take("to") { self.number()? } else { low }, block: self.label()? })
    }

    fn push(&mut self, ty: Ty) -> Parsed<Value> {
        let (block, inst) = (self.block.ok_or("an instruction needs a block")?, self.instruction()?);
        Ok(self.function.push(block, inst, ty, Span::NONE))
    }

    fn instruction(&mut self) -> Parsed<Inst> {
        Ok(match self.word()? {
            name if let Some(op) = UnaryOp::from_name(name) => Inst::Unary(op, self.value()?),
            name if let Some(op) = BinaryOp::from_name(name) => Inst::Binary(
                op,
                if self.take("exact") { Wrap::Never } else { Wrap::Around },
                self.value()?,
                self.value()?,
            ),
            name if let Some(predicate) = Predicate::from_name(name) => {
                Inst::Compare(predicate, self.value()?, self.value()?)
            }
            name if let Some(intrinsic) = Intrinsic::from_name(name) => Inst::Intrinsic(intrinsic, self.value()?),
            "param" => Inst::Param(
                Some(self.number()?)
                    .filter(|&index| (index as usize) < self.function.params.len())
                    .ok_or("no such parameter")?,
            ),
            "phi" => {
                let entries = self.list("", |this| Ok(Incoming { block: this.label()?, value: this.value()? }))?;
                Inst::Phi(self.function.list(entries))
            }
            "result" => Inst::Result(self.value()?, self.number()?),
            "select" => Inst::Select(self.value()?, self.value()?, self.value()?),
            "thread_local" => {
                Inst::ThreadLocal { symbol: self.word().and_then(|word| self.symbol(word))?, reach: Reach::Data }
            }
            "load" => {
                self.place().and_then(|(address, offset)| Ok(Inst::Load { address, offset, access: self.access()? }))?
            }
            "store" => self.place().and_then(|(address, offset)| {
                Ok(Inst::Store { address, offset, value: self.value()?, access: self.access()? })
            })?,
            "copy" => Inst::Copy { to: self.value()?, from: self.value()?, size: self.value()?, how: self.transfer()? },
            "fill" => Inst::Fill { to: self.value()?, byte: self.value()?, size: self.value()?, how: self.transfer()? },
            "atomic" => {
                let op = self.named(AtomicOp::from_name).ok_or("expected an atomic operation")?;
                Inst::Atomic { op, address: self.value()?, value: self.value()?, order: self.order() }
            }
            "compare_swap" => Inst::CompareSwap {
                address: self.value()?,
                expected: self.value()?,
                new: self.value()?,
                order: self.order(),
            },
            "fence" => Inst::Fence(self.order()),
            "alloca" => Inst::Alloca { size: self.value()?, align_log2: self.alignment()? },
            "call" => {
                let (callee, arguments) = (self.value()?, self.expect("(").and_then(|()| self.arguments())?);
                let further: Vec<Ty> =
                    std::iter::from_fn(|| self.take("also").then(|| self.ty())).collect::<Parsed<_>>()?;
                let flags = CALL_FLAGS
                    .iter()
                    .filter(|(_, name)| self.take(name))
                    .fold(CallFlags::NONE, |all, &(flag, _)| all | flag);
                let (further_results, further_type) =
                    (further.len() as u8, further.first().copied().unwrap_or(Ty::Void));
                Inst::Call(Call { further_results, further_type, flags, callee, arguments })
            }
            "jump" => Inst::Jump(self.label()?),
            "branch" => Inst::Branch {
                condition: self.value()?,
                then: self.label()?,
                otherwise: self.label()?,
                hint: self.named(Hint::from_name).unwrap_or(Hint::None),
            },
            "switch" => {
                let (value, cases) = (self.value()?, self.list("", Self::case)?);
                Inst::Switch {
                    value,
                    cases: Some(self.function.list(cases))
                        .filter(|cases| !cases.is_empty())
                        .ok_or("a switch needs a default")?,
                }
            }
            "indirect_jump" => {
                let (address, targets) = (self.value()?, self.list("", |this| this.label().map(Case::to))?);
                Inst::IndirectJump { address, targets: self.function.list(targets) }
            }
            "return" => Inst::Return(self.arguments()?),
            "unreachable" => Inst::Unreachable,
            other => return Err(format!("unknown instruction '{other}'")),
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_line_out_of_place_is_refused() {
        for text in
            ["b0:\n", "s0 = size 4 align 4\n", "function @f() {\nb0:\nfunction @g() {\nreturn\n}", "function @f() {"]
        {
            assert!(super::parse(text).is_err(), "{text}");
        }
    }
}
