//! From a statement to a typed instruction: mnemonics with their suffixes, pseudo-instructions and directives.
//!
//! Unified syntax is read, and so is the older order of suffixes (`ldreqb`, `addnes`). The rows that share a mnemonic
//! are tried in turn.

mod operands;

use std::sync::LazyLock;

use asm::{Code, NameIndex, Parser};

use self::operands::{condition_named, core_register, operands, shift_amount, shift_named};
pub(crate) use self::operands::{register, register_named};
use crate::encode::encode;
use crate::inst::{Address, Cond, Inst, Operand, PC, Shift, modified_immediate};
use crate::machine::opposite;
use crate::table::{Op, ROWS};

type Outcome<T = ()> = Result<T, String>;

const THUMB: &str = "Thumb code is not supported; use ARM state ('.arm', or -marm with gcc)";

/// Other names for rows, and pseudo-instructions with the rows that they become.
#[rustfmt::skip]
const SYNONYMS: &[(&str, Op)] = &[
    ("lsl", Op::Mov), ("asl", Op::Mov), ("lsr", Op::Mov), ("asr", Op::Mov), ("ror", Op::Mov), ("rrx", Op::Mov),
    ("neg", Op::Rsb), ("cpy", Op::Mov), ("swi", Op::Svc), ("fmstat", Op::Vmrs),
    ("ldmia", Op::Ldm), ("ldmfd", Op::Ldm), ("ldmed", Op::Ldmib), ("ldmfa", Op::Ldmda), ("ldmea", Op::Ldmdb),
    ("stmia", Op::Stm), ("stmea", Op::Stm), ("stmfa", Op::Stmib), ("stmed", Op::Stmda), ("stmfd", Op::Stmdb),
    ("vldmia", Op::VldmS), ("vldmia", Op::VldmD), ("vstmia", Op::VstmS), ("vstmia", Op::VstmD),
    ("vmov", Op::VmovS), ("vmov", Op::VmovD), ("vmov.f32", Op::VmovToCore), ("vmov.f32", Op::VmovFromCore),
    ("vmov.f64", Op::VmovToPair), ("vmov.f64", Op::VmovFromPair),
];

static MNEMONICS: LazyLock<NameIndex<Op>> =
    LazyLock::new(|| ROWS.iter().map(|row| (row.mnemonic, row.op)).chain(SYNONYMS.iter().copied()).collect());

/// A mnemonic taken apart.
pub(crate) struct Mnemonic {
    pub name: &'static str,
    pub ops: &'static [Op],
    pub cond: Cond,
    pub sets_flags: bool,
}

impl Mnemonic {
    /// mnemonic = name ("s"? condition? | condition "s") ("." type)*
    pub fn read(word: &[u8]) -> Option<Mnemonic> {
        let (stem, types) = word.split_at(word.iter().position(|&byte| byte == b'.').unwrap_or(word.len()));
        // A size says nothing that the registers do not.
        let is_transfer = [b"vld", b"vst", b"vpu", b"vpo"].iter().any(|start| stem.starts_with(*start));
        let types = if is_transfer || matches!(types, b".w" | b".32" | b".64") { &[] } else { types };
        let find = |head: &[u8], tail: &[u8], cond| {
            let flagged = || match tail {
                [] => MNEMONICS.find([head.strip_suffix(b"s")?, types]),
                _ => MNEMONICS.find([head, tail.strip_suffix(b"s")?, types]),
            };
            let plain = MNEMONICS.find([head, tail, types]);
            let (name, ops) = plain.or_else(|| flagged().filter(|(_, ops)| ops[0].row().may_set_flags))?;
            Some(Mnemonic { name, ops, cond, sets_flags: plain.is_none() })
        };
        let mut places = (1..stem.len().saturating_sub(1)).rev().filter(|&at| at >= 3 || at + 2 == stem.len());
        find(stem, &[], Cond::Always)
            .or_else(|| places.find_map(|at| find(&stem[..at], &stem[at + 2..], condition_named(&stem[at..at + 2])?)))
    }
}

pub(crate) fn instruction(word: &[u8], parser: &mut Parser, code: &mut Code) -> Outcome {
    if parser.peek() == Some(b'.') && parser.eat_word(".req") {
        let reg = register(parser).ok_or_else(|| parser.expected("a register"))?;
        parser.name_register(word, Some(reg));
        return Ok(());
    }
    let Some(Mnemonic { name, ops, cond, sets_flags }) = Mnemonic::read(word) else { return unknown(word, parser) };
    let inst = match name {
        "lsl" | "asl" | "lsr" | "asr" | "ror" | "rrx" => shift(name, parser)?,
        "neg" => negation(parser)?,
        "fmstat" => Inst::new(Op::Vmrs, &[], Operand::None),
        "ldr" if parser.rest().contains(&b'=') => parser.first_of(&[true, false], |parser, &is_literal| {
            if is_literal { literal_load(parser) } else { operands(Op::Ldr, parser) }
        })?,
        _ => parser.first_of(ops, |parser, &op| operands(op, parser))?,
    };
    encode(&fitted(Inst { cond, sets_flags, ..inst }), code)
}

fn unknown(word: &[u8], parser: &mut Parser) -> Outcome {
    match word {
        // In ARM state each instruction carries its own condition, so an if-then block needs no code.
        [b'i', b't', rest @ ..] if rest.len() <= 3 && rest.iter().all(|letter| b"te".contains(letter)) => {
            parser.word().and_then(condition_named).map(|_| ()).ok_or_else(|| "expected a condition".into())
        }
        b"cbz" | b"cbnz" | b"tbb" | b"tbh" | b"orn" | b"addw" | b"subw" | [.., b'.', b'n'] => {
            Err(format!("'{}' is a Thumb instruction; {THUMB}", word.escape_ascii()))
        }
        _ => Err(format!("unknown instruction '{}'", word.escape_ascii())),
    }
}

/// Chooses another instruction for a number that this one cannot hold.
fn fitted(inst: Inst) -> Inst {
    let Operand::Number(number) = inst.operand else { return inst };
    match opposite(inst.op, number).filter(|_| modified_immediate(number as u32).is_none()) {
        Some((op, other)) if modified_immediate(other as u32).is_some() => {
            Inst { op, operand: Operand::Number(other), ..inst }
        }
        Some(_) if inst.op == Op::Mov && !inst.sets_flags && (0..0x1_0000).contains(&number) => {
            Inst { op: Op::Movw, ..inst }
        }
        _ => inst,
    }
}

/// shift = register ("," register)? "," (register | number) | register "," register
fn shift(name: &str, parser: &mut Parser) -> Outcome<Inst> {
    let result = core_register(parser)?;
    parser.expect(b',')?;
    let operand = match shift_named(name.as_bytes()) {
        Some(shift) => {
            let source = parser.attempt(|parser| register(parser).filter(|_| parser.eat(b',')));
            shift_amount(parser, source.unwrap_or(result), shift)?
        }
        None => Operand::Shifted(core_register(parser)?, Shift::Ror, 0),
    };
    Ok(Inst::new(Op::Mov, &[result], operand))
}

fn negation(parser: &mut Parser) -> Outcome<Inst> {
    let result = core_register(parser)?;
    parser.expect(b',')?;
    Ok(Inst::new(Op::Rsb, &[result, core_register(parser)?], Operand::Number(0)))
}

/// `ldr register, =value`: a move if one will do, or else a load from the next literal pool.
fn literal_load(parser: &mut Parser) -> Outcome<Inst> {
    let result = core_register(parser)?;
    parser.expect(b',')?;
    parser.expect(b'=')?;
    parser.eat(b'#');
    let (anchor, number) = parser.word_value()?;
    let fits = |number: i32| modified_immediate(number as u32).is_some();
    if !anchor.is_some() && result != PC && (fits(number) || fits(!number)) {
        return Ok(Inst::new(Op::Mov, &[result], Operand::Number(number)));
    }
    let address = Address { anchor: parser.literal(anchor, number), ..Address::at(asm::Reg::NONE, 0) };
    Ok(Inst::new(Op::Ldr, &[result], Operand::Address(address)))
}

/// Returns whether `name` is one of ARM's own directives.
pub(crate) fn directive(name: &[u8], parser: &mut Parser) -> Outcome<bool> {
    match name {
        b".arm" => {}
        b".code" if parser.constant()? == 32 => {}
        b".code" | b".thumb" | b".thumb_func" | b".force_thumb" | b".thumb_set" => return Err(THUMB.into()),
        // Every object is marked for the one machine and ABI, and both syntaxes are always read.
        b".syntax" | b".cpu" | b".fpu" | b".arch_extension" | b".eabi_attribute" | b".func" | b".endfunc" => {
            parser.discard_rest();
        }
        b".unreq" => {
            let name = parser.word().ok_or("expected a name")?;
            parser.name_register(name, None);
        }
        b".fnstart" | b".fnend" | b".cantunwind" | b".save" | b".vsave" | b".pad" | b".setfp" | b".personality" => {
            return Err("ARM's exception tables are not supported; describe frames with the '.cfi_' directives".into());
        }
        _ => return Ok(false),
    }
    Ok(true)
}
