//! The operands of one row, slot by slot.

use asm::{Parser, Reg};

use super::Outcome;
use crate::inst::{Address, Cond, Indexing, Inst, Operand, Shift, double, r, single};
use crate::print::{CONDITIONS, DOMAINS, SHIFTS, float_constant};
use crate::table::{Bank, Op, Slot};

fn position(names: &[&str], word: &[u8]) -> Option<usize> {
    names.iter().position(|name| name.as_bytes().eq_ignore_ascii_case(word))
}

pub(super) fn condition_named(word: &[u8]) -> Option<Cond> {
    position(&CONDITIONS, word).or_else(|| Some(position(&["hs", "lo"], word)? + 2)).map(|index| Cond::ALL[index])
}

pub(super) fn shift_named(word: &[u8]) -> Option<Shift> {
    position(&SHIFTS, word).or_else(|| position(&["asl"], word)).map(|index| Shift::ALL[index])
}

pub(crate) fn register_named(word: &[u8]) -> Option<Reg> {
    let Some(number) = asm::register_number(&word[1..]) else {
        let name = <[u8; 2]>::try_from(word).ok()?.map(|letter| letter.to_ascii_lowercase());
        let index = [b"sb", b"sl", b"fp", b"ip", b"sp", b"lr", b"pc"].iter().position(|&known| *known == name)?;
        return Some(r(9 + index as u32));
    };
    match (word[0].to_ascii_lowercase(), number) {
        (b'r', 0..16) => Some(r(number)),
        (b's', 0..32) => Some(single(number)),
        (b'd', 0..16) => Some(double(number)),
        (b'a', 1..=4) => Some(r(number - 1)),
        (b'v', 1..=8) => Some(r(number + 3)),
        _ => None,
    }
}

pub(crate) fn register(parser: &mut Parser) -> Option<Reg> {
    parser.attempt(|parser| {
        parser.eat(b'%');
        let word = parser.word()?;
        register_named(word).or_else(|| parser.named_register(word))
    })
}

fn register_in(bank: Bank, parser: &mut Parser) -> Outcome<Reg> {
    let found = parser.attempt(|parser| register(parser).filter(|&reg| bank.number_of(reg).is_some()));
    let wanted = ["a register from r0 to r15", "a register from s0 to s31", "a register from d0 to d15"];
    found.ok_or_else(|| parser.expected(wanted[bank as usize]))
}

pub(super) fn core_register(parser: &mut Parser) -> Outcome<Reg> {
    register_in(Bank::Core, parser)
}

/// Skips the mark before a number, which is optional.
fn skip_mark(parser: &mut Parser) {
    _ = parser.eat(b'#') || parser.eat(b'$');
}

fn number(parser: &mut Parser) -> Outcome<i32> {
    skip_mark(parser);
    match parser.word_value()? {
        (anchor, _) if anchor.is_some() => Err("this value must be a number that is known at this point".into()),
        (_, number) => Ok(number),
    }
}

fn small_number(parser: &mut Parser) -> Outcome<u8> {
    let number = number(parser)?;
    u8::try_from(number).map_err(|_| format!("the number {number} is out of range"))
}

fn value(parser: &mut Parser) -> Outcome<Operand> {
    skip_mark(parser);
    let (anchor, number) = parser.word_value()?;
    Ok(if anchor.is_some() { Operand::Symbol(anchor, number) } else { Operand::Number(number) })
}

pub(super) fn operands(op: Op, parser: &mut Parser) -> Outcome<Inst> {
    let slots = op.row().slots;
    // `add r0, r1` stands for `add r0, r0, r1`, and `mul r0, r1` for `mul r0, r1, r0`.
    match slots {
        [Slot::Reg(..), Slot::Reg(..), Slot::Flexible | Slot::Reg(..)] if op.row().mnemonic != "vmov" => {
            let omitted = if op == Op::Mul { 2 } else { 1 };
            parser.first_of(&[None, Some(omitted)], |parser, &omitted| slots_of(op, omitted, parser))
        }
        _ => slots_of(op, None, parser),
    }
}

/// The slot with the index `omitted` is not written, and repeats the first register.
fn slots_of(op: Op, omitted: Option<usize>, parser: &mut Parser) -> Outcome<Inst> {
    let (mut inst, mut count) = (Inst::new(op, &[], Operand::None), 0);
    for (index, &slot) in op.row().slots.iter().enumerate() {
        let is_optional = matches!(slot, Slot::Rotation | Slot::Partner(_)) || matches!(op, Op::Bkpt | Op::Udf);
        let reg = match slot {
            _ if omitted == Some(index) => Some(inst.regs[0]),
            _ if is_optional && parser.peek().is_none() => None,
            Slot::Partner(_) => {
                let written = parser.attempt(|parser| parser.eat(b',').then(|| register(parser))?);
                written.or(Some(Reg(inst.regs[count - 1].0 + 1)))
            }
            _ if index > 0 && !parser.eat(b',') => return Err(parser.expected("','")),
            Slot::Reg(bank, ..) => Some(register_in(bank, parser)?),
            Slot::Base => Some(core_register(parser)?).inspect(|_| inst.writes_back = parser.eat(b'!')),
            Slot::Again if register(parser) == Some(inst.regs[0]) => None,
            Slot::Again => return Err("the first two registers must be the same".into()),
            Slot::Text(text) => keyword(text, parser).map(|()| None)?,
            _ => operand(slot, parser).map(|operand| inst.operand = operand).map(|()| None)?,
        };
        if let Some(reg) = reg {
            inst.regs[count] = reg;
            count += 1;
        }
    }
    Ok(inst)
}

fn keyword(text: &str, parser: &mut Parser) -> Outcome {
    let found = parser.attempt(|parser| {
        skip_mark(parser);
        let word = parser.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let older = [("APSR", "cpsr"), ("APSR_nzcvq", "cpsr_f")].into_iter().find(|names| names.0 == text);
        position(&[text, older.map_or(text, |names| names.1)], word)
    });
    found.map(|_| ()).ok_or_else(|| parser.expected(&format!("'{text}'")))
}

fn operand(slot: Slot, parser: &mut Parser) -> Outcome<Operand> {
    Ok(match slot {
        Slot::Flexible => match register(parser) {
            Some(reg) => shifted(parser, reg)?,
            None => value(parser)?,
        },
        Slot::Memory(_) => Operand::Address(address(parser)?),
        Slot::Target | Slot::Nearby => {
            let (anchor, offset) = parser.place()?;
            Operand::Symbol(anchor, offset)
        }
        Slot::Half { is_upper } => half(parser, is_upper)?,
        Slot::List(bank) => Operand::List(list(parser, bank)?),
        Slot::Bits { .. } => {
            let lowest = small_number(parser)?;
            parser.expect(b',')?;
            Operand::Field(lowest, small_number(parser)?)
        }
        Slot::Rotation => keyword("ror", parser).and_then(|()| number(parser)).map(Operand::Number)?,
        Slot::Float => {
            let wanted = float(parser)?;
            let bits = (0..=u8::MAX).find(|&bits| float_constant(bits) == wanted);
            Operand::Number(bits.ok_or_else(|| format!("{wanted} is not one of the constants that 'vmov' has"))?.into())
        }
        Slot::Zero if float(parser)? == 0.0 => Operand::Number(0),
        Slot::Zero => return Err("the only number to compare with is zero".into()),
        Slot::Domain if parser.peek().is_none() => Operand::Number(DOMAINS[0].1),
        Slot::Domain => match DOMAINS.iter().find(|domain| parser.eat_word(domain.0)) {
            Some(domain) => Operand::Number(domain.1),
            None => Operand::Number(number(parser)?),
        },
        _ => Operand::Number(number(parser)?),
    })
}

fn float(parser: &mut Parser) -> Outcome<f64> {
    let read = |parser: &mut Parser| {
        skip_mark(parser);
        let word = parser.take_while(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
        str::from_utf8(word).ok()?.parse().ok()
    };
    parser.attempt(read).ok_or_else(|| parser.expected("a floating number"))
}

/// half = "#"? (":lower16:" | ":upper16:")? value
fn half(parser: &mut Parser, is_upper: bool) -> Outcome<Operand> {
    skip_mark(parser);
    if !parser.eat(b':') {
        return number(parser).map(Operand::Number);
    }
    keyword(if is_upper { "upper16" } else { "lower16" }, parser)?;
    parser.expect(b':')?;
    let (anchor, offset) = parser.word_value()?;
    if anchor.is_some() && i16::try_from(offset).is_err() {
        return Err(format!("the offset {offset} must be from -32768 to 32767"));
    }
    Ok(Operand::Symbol(anchor, offset))
}

/// shifted = register ("," (shift amount | "rrx"))?
fn shifted(parser: &mut Parser, reg: Reg) -> Outcome<Operand> {
    if !parser.eat(b',') {
        return Ok(Operand::Shifted(reg, Shift::Lsl, 0));
    }
    if parser.eat_word("rrx") {
        return Ok(Operand::Shifted(reg, Shift::Ror, 0));
    }
    let shift = parser.attempt(|parser| shift_named(parser.word()?)).ok_or_else(|| parser.expected("a shift"))?;
    shift_amount(parser, reg, shift)
}

pub(super) fn shift_amount(parser: &mut Parser, reg: Reg, shift: Shift) -> Outcome<Operand> {
    if let Some(count) = register(parser) {
        return Ok(Operand::ShiftedBy(reg, shift, count));
    }
    let amount = small_number(parser)?;
    Ok(Operand::Shifted(reg, if amount == 0 { Shift::Lsl } else { shift }, amount))
}

/// address = label | "[" register ("," offset)? "]" "!"? | "[" register "]" "," offset
fn address(parser: &mut Parser) -> Outcome<Address> {
    if !parser.eat(b'[') {
        if register(parser).is_some() {
            return Err("an address in a register needs brackets around it".into());
        }
        let (anchor, offset) = parser.place()?;
        return Ok(Address { anchor, ..Address::at(Reg::NONE, offset) });
    }
    let mut address = Address::at(core_register(parser)?, 0);
    let is_inside = parser.eat(b',');
    if is_inside {
        address = with_offset(parser, address)?;
    }
    parser.expect(b']')?;
    if parser.eat(b'!') {
        address.indexing = Indexing::Before;
    } else if !is_inside && parser.eat(b',') {
        address = Address { indexing: Indexing::After, ..with_offset(parser, address)? };
    }
    Ok(address)
}

/// offset = ("+" | "-")? shifted | value
fn with_offset(parser: &mut Parser, address: Address) -> Outcome<Address> {
    let signed_index = |parser: &mut Parser| Some((!parser.eat(b'+') && parser.eat(b'-'), register(parser)?));
    if let Some((subtracts, index)) = parser.attempt(signed_index) {
        let Operand::Shifted(_, shift, amount) = shifted(parser, index)? else {
            return Err("an index can be shifted only by a number".into());
        };
        return Ok(Address { index, subtracts, shift, amount, ..address });
    }
    skip_mark(parser);
    let is_negative = parser.peek() == Some(b'-');
    let (anchor, offset) = parser.word_value()?;
    Ok(Address { anchor, offset, subtracts: is_negative && offset == 0 && !anchor.is_some(), ..address })
}

/// list = "{" register ("-" register)? ("," register ("-" register)?)* "}"
fn list(parser: &mut Parser, bank: Bank) -> Outcome<u32> {
    parser.expect(b'{')?;
    let mut list = 0;
    loop {
        let first = register_in(bank, parser)?;
        let last = if parser.eat(b'-') { register_in(bank, parser)? } else { first };
        if last < first {
            return Err("a range of registers must go upwards".into());
        }
        list = (first.0..=last.0).fold(list, |list, number| list | 1 << (number - bank.first()));
        if !parser.eat(b',') {
            return parser.expect(b'}').map(|()| list);
        }
    }
}
