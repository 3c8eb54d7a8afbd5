//! From a statement to a typed instruction. The rows and synthetic instructions that share a mnemonic are tried in
//! turn.

use std::sync::LazyLock;

use asm::{Anchor, Code, NameIndex, Parser, Reg, Value};
use link::elf;

use crate::encode::encode;
use crate::inst::{Cond, FP, Inst, Operand, Part, SP, ZERO, float};
use crate::print::PARTS;
use crate::table::{Bank, OTHER_SYNTHETICS, Op, ROWS, SHOWN_SYNTHETICS, Slot};

type Outcome<T = ()> = Result<T, String>;

/// An instruction before its operands are read, and their slots.
pub(crate) type Form = (Inst, &'static [Slot]);

const LATER_VERSION: &str = "V8+ and V9 code is not supported; use V8 (-mcpu=v8 with gcc)";
const LATER_MNEMONICS: &str = "ldx stx ldsw lduw stw ldq stq mulx sdivx udivx sllx srlx srax cas casa casx membar \
    flushw popc return prefetch addc subc setx signx fmovd fnegd fabsd fxtos fxtod fstox fdtox brz brnz brlz brlez \
    brgz brgez mova movn move movne movl movle movg movge movlu movleu movgu movgeu movcc movcs movpos movneg movrz \
    movrnz movrlz movrlez movrgz movrgez";

static FORMS: LazyLock<NameIndex<Form>> = LazyLock::new(|| {
    let rows = ROWS.iter().filter(|row| row.op.conditions().is_none()).map(|row| (row.mnemonic, form_of(row.op)));
    let synthetics = SHOWN_SYNTHETICS.iter().chain(OTHER_SYNTHETICS).map(|it| (it.mnemonic, (it.template, it.slots)));
    rows.chain(synthetics).collect()
});

fn form_of(op: Op) -> Form {
    (Inst::new(op, ZERO, Operand::Reg(ZERO), ZERO), op.row().slots)
}

fn conditional_form(word: &[u8]) -> Option<Form> {
    [Op::Branch, Op::FloatBranch, Op::Trap].into_iter().find_map(|op| {
        let (name, conditions) = (word.strip_prefix(op.row().mnemonic.as_bytes())?, op.conditions()?);
        let mut all = conditions.names.into_iter().zip(0..).chain(conditions.synonyms.iter().copied());
        let (cond, (inst, slots)) = (Cond(all.find(|it| it.0.as_bytes() == name)?.1), form_of(op));
        Some((Inst { cond, ..inst }, slots))
    })
}

/// Every form that a mnemonic may stand for.
pub(crate) fn forms_named(word: &[u8]) -> Vec<Form> {
    FORMS.find([word]).map_or_else(|| Vec::from_iter(conditional_form(word)), |(_, forms)| forms.to_vec())
}

pub(crate) fn instruction(word: &[u8], parser: &mut Parser, code: &mut Code) -> Outcome {
    let read = |parser: &mut Parser, form: &Form| operands(*form, parser);
    let (inst, marked) = match (word, FORMS.find([word])) {
        (b"set", _) => return set(parser, code),
        (b"neg", _) if !parser.rest().contains(&b',') => {
            let reg = register_in(Bank::Integer, parser)?;
            (Inst::new(Op::Sub, ZERO, Operand::Reg(reg), reg), None)
        }
        (_, Some((_, forms))) => parser.first_of(forms, read)?,
        (_, None) => read(parser, &conditional_form(word).ok_or_else(|| unknown(word))?)?,
    };
    if let Some((anchor, addend)) = marked {
        code.refer(0, elf::R_SPARC_TLS_IE_LD, anchor, addend);
    }
    encode(&inst, code)
}

fn unknown(word: &[u8]) -> String {
    if LATER_MNEMONICS.split(' ').any(|name| name.as_bytes() == word) {
        format!("'{}' is a V9 instruction; {LATER_VERSION}", word.escape_ascii())
    } else {
        format!("unknown instruction '{}'", word.escape_ascii())
    }
}

/// `set value, register`, in one instruction if the value is known to allow that.
fn set(parser: &mut Parser, code: &mut Code) -> Outcome {
    let (anchor, number) = parser.word_value()?;
    parser.expect(b',')?;
    let rd = register_in(Bank::Integer, parser)?;
    if !anchor.is_some() && (-4096..4096).contains(&number) {
        return encode(&Inst::new(Op::Or, ZERO, Operand::number(number), rd), code);
    }
    encode(&Inst::new(Op::Sethi, ZERO, Operand::Value(Part::High, anchor, number), rd), code)?;
    if anchor.is_some() || number % 1024 != 0 {
        encode(&Inst::new(Op::Or, rd, Operand::Value(Part::Low, anchor, number), rd), code)?;
    }
    Ok(())
}

/// Returns the instruction, and the thread-local variable whose offset it is marked as loading.
fn operands((mut inst, slots): Form, parser: &mut Parser) -> Outcome<(Inst, Option<(Anchor, i32)>)> {
    if inst.op.may_annul() {
        inst.annuls = parser.attempt(|parser| (parser.eat(b',') && parser.eat_word("a")).then_some(())).is_some();
        if matches!(parser.peek(), Some(b',' | b'%')) {
            return Err(format!("only V9 branches have predictions and a choice of flags; {LATER_VERSION}"));
        }
    }
    for (index, &slot) in slots.iter().enumerate() {
        if index > 0 {
            parser.expect(b',')?;
        }
        operand(slot, &mut inst, parser)?;
    }
    let is_call = inst.op == Op::Call || (inst.op, slots) == (Op::Jmpl, &[Slot::Sum]);
    if is_call && parser.eat(b',') {
        // The number of arguments in registers, which nothing needs.
        parser.constant()?;
    }
    let is_marked = |parser: &mut Parser| (parser.eat(b',') && special(parser, "tie_ld")).then_some(());
    let marked = (inst.op == Op::Ld && parser.attempt(is_marked).is_some()).then(|| parser.word_value());
    Ok((inst, marked.transpose()?))
}

fn operand(slot: Slot, inst: &mut Inst, parser: &mut Parser) -> Outcome {
    match slot {
        Slot::Rs1(bank) => inst.rs1 = register_in(bank, parser)?,
        Slot::Rs2(bank) => inst.operand = Operand::Reg(register_in(bank, parser)?),
        Slot::Rd(bank, _) => inst.rd = register_in(bank, parser)?,
        Slot::Updated => (inst.rs1, inst.rd) = register_in(Bank::Integer, parser).map(|reg| (reg, reg))?,
        Slot::Source | Slot::Count | Slot::Constant => match (register(parser), slot) {
            (Some(reg), Slot::Source | Slot::Count) => inst.operand = Operand::Reg(reg),
            (Some(_), _) => return Err("expected a value rather than a register".into()),
            (None, _) => inst.operand = sum(parser, 0)?.1,
        },
        Slot::Sum => (inst.rs1, inst.operand) = sum(parser, 2)?,
        Slot::Memory => {
            parser.expect(b'[')?;
            (inst.rs1, inst.operand) = sum(parser, 2)?;
            parser.expect(b']')?;
        }
        Slot::Target(_) => inst.operand = parser.place().map(|it| Operand::Value(Part::Whole, it.0, it.1))?,
        Slot::Text(text) if special(parser, text) => {}
        Slot::Text(text) => return Err(parser.expected(&format!("'%{text}'"))),
    }
    Ok(())
}

/// Reads `%name` if it is next.
fn special(parser: &mut Parser, name: &str) -> bool {
    parser.attempt(|parser| (parser.eat(b'%') && parser.eat_word(name)).then_some(())).is_some()
}

pub(crate) fn register(parser: &mut Parser) -> Option<Reg> {
    parser.attempt(|parser| {
        register_named(parser.eat(b'%').then(|| parser.take_while(|byte| byte.is_ascii_alphanumeric()))?)
    })
}

pub(crate) fn register_named(word: &[u8]) -> Option<Reg> {
    let number = |digits, count| asm::register_number(digits).filter(|&number| number < count);
    match word {
        b"sp" => Some(SP),
        b"fp" => Some(FP),
        [b'f', digits @ ..] => number(digits, 32).map(float),
        [b'r', digits @ ..] | digits @ [b'0'..=b'9', ..] => number(digits, 32).map(Reg),
        [letter, digits @ ..] => Some(Reg(8 * b"goli".iter().position(|it| it == letter)? as u32 + number(digits, 8)?)),
        [] => None,
    }
}

fn register_in(bank: Bank, parser: &mut Parser) -> Outcome<Reg> {
    let found = parser.attempt(|parser| register(parser).filter(|&reg| bank.number_of(reg).is_some()));
    found.ok_or_else(|| parser.expected(if bank.first() == 0 { "an integer register" } else { "a floating register" }))
}

/// sum = term (("+" | "-") term)*, where a term is a register, `%part(value)` or a value
///
/// Returns the first register and the rest. A part is taken of all the values together.
fn sum(parser: &mut Parser, most_registers: usize) -> Outcome<(Reg, Operand)> {
    let (mut registers, mut count, mut part, mut total, mut subtracts) = ([ZERO; 2], 0, Part::Whole, None, false);
    loop {
        if let Some(reg) = register(parser) {
            if subtracts || count == most_registers {
                return Err("a register cannot be used here".into());
            }
            registers[count] = reg;
            count += 1;
        } else {
            let value = term(parser, &mut part, total.is_none() && !subtracts)?;
            total = Some(parser.add(total.unwrap_or(Value::number(0)), value, subtracts)?);
        }
        subtracts = parser.eat(b'-');
        if !subtracts && !parser.eat(b'+') {
            break;
        }
    }
    match total {
        None => Ok((registers[0], Operand::Reg(registers[1]))),
        Some(_) if count == 2 => Err("an address has two registers, or one and a number".into()),
        Some(total) => parser.to_word(total).map(|it| (registers[0], Operand::Value(part, it.0, it.1))),
    }
}

fn term(parser: &mut Parser, part: &mut Part, is_first: bool) -> Outcome<Value> {
    if parser.peek() != Some(b'%') {
        return parser.summand();
    }
    let found = PARTS.iter().find(|it| is_first && special(parser, it.0));
    *part = found.ok_or_else(|| parser.expected("a register or a value"))?.1;
    parser.expect(b'(')?;
    let value = parser.expression()?;
    parser.expect(b')').map(|()| value)
}

/// Returns whether `name` is one of SPARC's own directives. They only inform Sun's tools.
pub(crate) fn directive(name: &[u8], parser: &mut Parser) -> bool {
    let is_known = matches!(name, b".proc" | b".register" | b".empty" | b".optim");
    if is_known {
        parser.discard_rest();
    }
    is_known
}
