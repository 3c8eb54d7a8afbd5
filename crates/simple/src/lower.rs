//! Statements to one IR function, and a static word for each variable.

use base::debug::{Declared, Encoding, Location, Type, TypeId, Variable};
use base::symbol::{Data, Globals, Linkage, Run, SymbolInfo, SymbolKind};
use base::{Context, Diagnostic, Span, Symbol};
use ir::{Access, Asm, AsmOperand, AsmOperandKind, Builder, Inst, Reach, Ty, Value};
use rustc_hash::FxHashMap;

use crate::parse::{Formula, Operand, Statement, Token};

const WORD: Ty = Ty::I16;

/// The system calls, and the registers for their number and arguments.
const HALT: i64 = 0;
const PRINT_STRING: i64 = 1;
const PRINT_INTEGER: i64 = 2;
const CALL_REGISTERS: [&str; 3] = ["{$v0}", "{$a0}", "{$a1}"];

struct Lowerer<'t, 'c, 'a> {
    context: &'c mut Context<'a>,
    builder: Builder,
    globals: Globals,
    /// Every variable's type, for a debugger.
    int: TypeId,
    variables: FxHashMap<&'t [u8], Symbol>,
}

pub fn program(statements: &[Statement], context: &mut Context) -> (ir::Function, Globals) {
    let (builder, mut globals, variables) = (Builder::default(), Globals::default(), FxHashMap::default());
    let int = globals.description.types.push(Type::Base {
        name: "int".into(),
        size: WORD.bytes().into(),
        encoding: Encoding::Signed,
    });
    let mut lowerer = Lowerer { context, builder, globals, int, variables };
    let span = statements.first().map_or(Span::NONE, |first| first.variable.span);
    let start = lowerer.symbol(&unused_name("_start", statements), SymbolKind::Function, span);
    let newline = lowerer.symbol(&unused_name("_newline", statements), SymbolKind::Object, Span::NONE);
    lowerer.builder.start(start, span, WORD);
    statements.iter().for_each(|statement| lowerer.statement(statement, newline));
    lowerer.builder.span = Span::NONE;
    lowerer.system_call(HALT, &[]);
    lowerer.builder.terminate(Inst::Unreachable);
    lowerer.define(newline, &[b'\n'.into(), 0]);
    (lowerer.builder.function, lowerer.globals)
}

/// A label of the compiler's own must not be a variable's name.
fn unused_name(wanted: &str, statements: &[Statement]) -> String {
    let similar =
        statements.iter().map(|statement| statement.variable.text).filter(|name| name.starts_with(wanted.as_bytes()));
    format!("{wanted:_<0$}", similar.map(|name| name.len() + 1).max().unwrap_or(0))
}

impl<'t> Lowerer<'t, '_, '_> {
    fn symbol(&mut self, name: &str, kind: SymbolKind, span: Span) -> Symbol {
        self.globals.symbols.add(name, SymbolInfo { kind, linkage: Linkage::Internal, span, ..SymbolInfo::default() })
    }

    fn define(&mut self, symbol: Symbol, words: &[u16]) {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
        let (size, runs, addresses) = (bytes.len() as u64, vec![Run { offset: 0, bytes }], Vec::new());
        let (align, element_size) = (WORD.bytes(), WORD.bytes() as u8);
        self.globals.data.push(Data {
            symbol,
            size,
            align,
            read_only: false,
            element_size,
            is_literal: false,
            runs,
            addresses,
        });
    }

    fn address(&mut self, symbol: Symbol) -> Value {
        self.builder.function.global(symbol, Reach::Local, 0)
    }

    /// The variable's address. It gets its word when it is first named.
    fn variable(&mut self, name: Token<'t>) -> Value {
        let symbol = self.variables.get(name.text).copied().unwrap_or_else(|| {
            let symbol = self.symbol(&name.spelling(), SymbolKind::Object, name.span);
            self.define(symbol, &[0]);
            let (declared, location) =
                (Declared { name: self.context.names.intern(name.text), span: name.span }, Location::Static(symbol));
            self.globals.description.globals.push(Variable {
                declared,
                ty: Some(self.int),
                location,
                is_parameter: false,
            });
            self.variables.insert(name.text, symbol);
            symbol
        });
        self.address(symbol)
    }

    fn value(&mut self, operand: Operand<'t>) -> Value {
        let name = match operand {
            Operand::Number(number) => return self.builder.int(WORD, number.into()),
            Operand::Variable(name) => name,
        };
        if !self.variables.contains_key(name.text) {
            self.context
                .report(Diagnostic::error(name.span, format!("'{}' is used before it is assigned", name.spelling())));
        }
        let address = self.variable(name);
        self.builder.load(WORD, address, 0, Access::aligned(WORD.bytes()))
    }

    fn statement(&mut self, Statement { variable, assigned }: &Statement<'t>, newline: Symbol) {
        self.builder.span = variable.span;
        let value = match *assigned {
            None => {
                let (number, text, length) =
                    (self.value(Operand::Variable(*variable)), self.address(newline), self.builder.int(WORD, 1));
                self.system_call(PRINT_INTEGER, &[number]);
                return self.system_call(PRINT_STRING, &[text, length]);
            }
            Some(Formula::Faulty) => self.builder.int(WORD, 0),
            Some(Formula::Operand(operand)) => self.value(operand),
            Some(Formula::Unary(op, operand)) => {
                let operand = self.value(operand);
                self.builder.unary(op, WORD, operand)
            }
            Some(Formula::Binary(op, left, right)) => {
                let (left, right) = (self.value(left), self.value(right));
                self.builder.binary(op, left, right)
            }
        };
        let address = self.variable(*variable);
        self.builder.store(address, 0, value, Access::aligned(WORD.bytes()));
    }

    fn system_call(&mut self, number: i64, arguments: &[Value]) {
        let values = [self.builder.int(WORD, number)].into_iter().chain(arguments.iter().copied());
        let input = |(value, register): (Value, &str)| AsmOperand {
            constraint: register.into(),
            kind: AsmOperandKind::Input,
            ty: WORD,
            value: Some(value),
        };
        let (operands, clobbers) = (values.zip(CALL_REGISTERS).map(input).collect(), vec!["memory".into()]);
        let asms = &mut self.builder.function.asms;
        asms.push(Asm { template: "syscall".into(), is_basic: false, is_volatile: true, operands, clobbers });
        let statement = Inst::Asm(asms.len() as u32 - 1);
        self.builder.push(statement, Ty::Void);
    }
}
