//! `asm` statements: constraints choose each operand's place, and after allocation the template is filled in.

use std::ops::{Range, RangeInclusive};

use asm::{Anchor, Label, Piece, Reg, Role};
use ir::{Asm, AsmOperand, AsmOperandKind, Inst, Ty, Value};

use super::Selector;
use crate::machine::AsmStatement;
use crate::{Class, Operation, Options, Target, Units};

/// What one letter of a constraint allows.
#[derive(Clone, Debug)]
pub enum Constraint {
    Class(Class),
    Fixed(Reg),
    Number(RangeInclusive<i64>),
}

/// What a whole constraint allows. Of several alternatives, the first counts.
#[derive(Default)]
struct Allowed {
    class: Option<Class>,
    fixed: Option<Reg>,
    numbers: Vec<RangeInclusive<i64>>,
    symbols: bool,
    memory: bool,
    /// `p`: the value is an address, to be printed as one.
    address: bool,
    same_as: Option<usize>,
    is_early: bool,
}

impl Allowed {
    fn parse<T: Target>(constraint: &str) -> Result<Allowed, String> {
        let mut allowed = Allowed { is_early: constraint.contains('&'), ..Allowed::default() };
        let letters = constraint.split(',').next().unwrap_or_default().trim_start_matches(['=', '+', '&', '%']);
        if let Some(name) = letters.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            allowed.fixed = Some(register::<T>(name)?);
            return Ok(allowed);
        }
        allowed.same_as = letters.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().ok();
        for letter in letters.chars() {
            allowed.class = allowed.class.or("rgX".contains(letter).then_some(Class::Int));
            allowed.numbers.extend("ingX".contains(letter).then_some(i64::MIN..=i64::MAX));
            allowed.symbols |= "isX".contains(letter);
            allowed.memory |= "moVgX<>".contains(letter);
            allowed.address |= letter == 'p';
            match T::constraint(letter) {
                Some(Constraint::Class(class)) => allowed.class = allowed.class.or(Some(class)),
                Some(Constraint::Fixed(reg)) => allowed.fixed = allowed.fixed.or(Some(reg)),
                Some(Constraint::Number(range)) => allowed.numbers.push(range),
                None if "rginsmoVXp<>&%?!* 0123456789".contains(letter) => {}
                None => return Err(format!("the asm constraint '{letter}' is not supported")),
            }
        }
        Ok(allowed)
    }

    fn takes_register(&self) -> bool {
        self.class.is_some() || self.fixed.is_some() || self.same_as.is_some()
    }
}

fn register<T: Target>(name: &str) -> Result<Reg, String> {
    let [integers, floats] = T::REGISTERS.bank_units;
    let exists = |&reg: &Reg| T::REGISTERS.units_of(reg) & !(integers | floats) == 0;
    T::register_named(name.trim_start_matches('%'))
        .filter(exists)
        .ok_or_else(|| format!("unknown register name '{name}' in asm"))
}

fn clobbered<T: Target>(asm: &Asm) -> Result<Units, String> {
    let mut names =
        asm.clobbers.iter().filter(|name| !["cc", "memory", "flags", "fpsr", "dirflag"].contains(&name.as_str()));
    names.try_fold(0, |units, name| Ok(units | T::REGISTERS.units_of(register::<T>(name)?)))
}

/// Whether a constraint allows nothing but memory.
pub fn needs_memory<T: Target>(constraint: &str) -> bool {
    Allowed::parse::<T>(constraint).is_ok_and(|allowed| allowed.memory && !allowed.takes_register())
}

/// Refuses whatever selection or allocation could not do.
pub fn check_asm<T: Target>(asm: &Asm, label_count: usize) -> Result<(), String> {
    let clobbers = clobbered::<T>(asm)?;
    let (mut fixed, mut wanted) = ([0; 2], [[0; 2]; 2]);
    for (index, operand) in asm.operands.iter().enumerate() {
        let allowed = Allowed::parse::<T>(&operand.constraint)?;
        let is_output = operand.kind == AsmOperandKind::Output;
        let sides = [!is_output || allowed.is_early || operand.value.is_some(), is_output];
        if operand.kind == AsmOperandKind::Memory {
            wanted[0][Class::Int as usize] += 1;
            continue;
        }
        if T::class_of(operand.ty).is_none()
            || operand.ty.is_int() && operand.ty.bytes() > T::CONVENTION.word
            || operand.ty == Ty::Void
        {
            return Err(format!("asm operand {index} does not fit a register"));
        }
        let is_tied = |output| {
            !is_output && asm.operands.get(output).is_some_and(|it: &AsmOperand| it.kind == AsmOperandKind::Output)
        };
        if allowed.same_as.is_some_and(|output| !is_tied(output)) || is_output && !allowed.takes_register() {
            return Err(format!("impossible constraint '{}' in asm", operand.constraint));
        }
        for side in (0..2).filter(|&side| sides[side]) {
            match (allowed.fixed.map(|reg| T::REGISTERS.units_of(reg)), allowed.class) {
                (Some(units), _) if units & (clobbers | fixed[side]) != 0 => {
                    return Err(format!("asm operand {index} needs a register that is already taken"));
                }
                (Some(units), _) => fixed[side] |= units,
                (None, Some(class)) if allowed.numbers.is_empty() => wanted[side][class as usize] += 1,
                _ => {}
            }
        }
    }
    for (side, class) in [(0, Class::Int), (0, Class::Float), (1, Class::Int), (1, Class::Float)] {
        let taken = clobbers | fixed[side] | T::REGISTERS.units_of(T::REGISTERS.frame_pointer);
        let free = T::REGISTERS.bank(class).iter().filter(|&&reg| T::REGISTERS.units_of(reg) & taken == 0);
        if wanted[side][class as usize] > free.count() {
            return Err("asm needs more registers than there are".into());
        }
    }
    scan_template(asm, false, |part| match part {
        Part::Operand(_, number) if number >= asm.operands.len() + label_count => {
            Err(format!("operand number {number} is out of range in asm"))
        }
        Part::Operand(Some(letter), _) if letter != 'l' && !T::ASM_MODIFIERS.contains(letter) => {
            Err(format!("the asm operand modifier '%{letter}' is not supported"))
        }
        _ => Ok(()),
    })
}

enum Part<'a> {
    Text(&'a str),
    Operand(Option<char>, usize),
    Unique,
}

/// Takes a template apart, keeping one side of each `{first|second}` syntax choice.
fn scan_template(asm: &Asm, second: bool, mut take: impl FnMut(Part) -> Result<(), String>) -> Result<(), String> {
    let mut rest = asm.template.as_str();
    let mut choice: Option<usize> = None;
    while let Some(position) = rest.find(['%', '{', '|', '}']).filter(|_| !asm.is_basic) {
        let (text, mark, after) = (&rest[..position], &rest[position..=position], &rest[position + 1..]);
        let is_shown = choice.is_none_or(|side| side == usize::from(second));
        let mut show = |part| if is_shown { take(part) } else { Ok(()) };
        show(Part::Text(text))?;
        rest = after;
        match (mark, choice, after.chars().next()) {
            ("{", None, _) => choice = Some(0),
            ("|", Some(side), _) => choice = Some(side + 1),
            ("}", Some(_), _) => choice = None,
            ("%", _, Some(escaped @ ('%' | '{' | '|' | '}' | '='))) => {
                show(if escaped == '=' { Part::Unique } else { Part::Text(&after[..1]) })?;
                rest = &after[1..];
            }
            ("%", _, next) => {
                let modifier = next.filter(char::is_ascii_alphabetic);
                let number = &after[usize::from(modifier.is_some())..];
                rest = number.trim_start_matches(|digit: char| digit.is_ascii_digit());
                let missing = "operand number missing after '%' in asm; a register is written with '%%'";
                show(Part::Operand(modifier, number[..number.len() - rest.len()].parse().map_err(|_| missing)?))?;
            }
            _ => show(Part::Text(mark))?,
        }
    }
    take(Part::Text(rest))
}

pub fn expand_template<T: Target>(asm: &Asm, operands: &[T::Inst], labels: &[Label], options: &Options) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let scanned = scan_template(asm, options.alternate_syntax, |part| {
        match part {
            Part::Text("") => {}
            Part::Text(text) => pieces.push(Piece::Text(text.into())),
            Part::Unique => pieces.push(Piece::Unique),
            Part::Operand(modifier, number) => match operands.get(number) {
                Some(carrier) => T::write_asm_operand(carrier, modifier, options, &mut pieces),
                None => pieces.push(Piece::Name(Anchor::label(labels[number - operands.len()]))),
            },
        }
        Ok(())
    });
    scanned.expect("the template was checked when it was lowered");
    pieces
}

impl<T: Target> Selector<'_, T> {
    pub(super) fn select_asm(&mut self, value: Value, source: u32, labels: Range<usize>) {
        let asm = &self.function.asms[source as usize];
        let checked = "the statement was checked when it was lowered";
        let allowed: Vec<Allowed> =
            asm.operands.iter().map(|it| Allowed::parse::<T>(&it.constraint).expect(checked)).collect();
        // Fixed registers are loaded last and read first, to leave the allocator the most room.
        let (mut operands, mut loads, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        let mut places = vec![Reg::NONE; asm.operands.len()];
        for (index, (operand, allowed)) in asm.operands.iter().zip(&allowed).enumerate() {
            if let Some(carrier) = self.asm_operand_in_place(operand, allowed) {
                operands.push((carrier, None));
                continue;
            }
            let reg = match (allowed.same_as, allowed.fixed) {
                (Some(output), _) => places[output],
                (_, Some(fixed)) => fixed,
                _ => self.temporary(self.asm_register_type(operand.ty, allowed)),
            };
            places[index] = reg;
            loads.extend(operand.value.map(|input| (reg, input)));
            let role = match operand.kind {
                AsmOperandKind::Output if operand.value.is_some() => Role::UseDef,
                AsmOperandKind::Output if allowed.is_early => Role::EarlyDef,
                AsmOperandKind::Output => Role::Def,
                _ => Role::Use,
            };
            if let Some(output) = allowed.same_as {
                operands[output].1 = Some(Role::UseDef);
            } else if role != Role::Use {
                outputs.extend(self.wanted_result(value, index as u32).map(|result| (result, reg)));
            }
            let carrier = T::asm_register(reg, operand.ty);
            self.note_restrictions(&carrier);
            operands.push((carrier, Some(role)));
        }
        loads.sort_by_key(|&(reg, _)| reg.is_physical());
        outputs.sort_by_key(|&(_, reg)| !reg.is_physical());
        loads.into_iter().for_each(|(reg, input)| self.move_across(reg, input));
        let clobbers = clobbered::<T>(asm).expect(checked);
        // No input may sit in a clobbered register.
        let spoiled =
            T::REGISTERS.banks.into_iter().flatten().filter(|&&reg| T::REGISTERS.units_of(reg) & clobbers != 0);
        spoiled.for_each(|&reg| self.push(Operation::Undefined(reg)));
        self.push_with(Operation::Asm(self.machine.asms.len() as u32), clobbers, clobbers);
        self.machine.asms.push(AsmStatement { source, operands, labels });
        // The statement may push onto the stack, where a leaf would keep its variables, or spoil the return address.
        let names_link_register =
            asm.clobbers.iter().any(|name| register::<T>(name).is_ok_and(|reg| T::REGISTERS.units_of(reg) == 0));
        self.machine.slots.makes_calls |=
            names_link_register || asm.template.contains("push") || asm.template.contains("call");
        for (result, reg) in outputs {
            let to = self.result(result);
            self.copy(to, reg, self.function.ty(result));
        }
    }

    /// The carrier of an operand that needs no register of its own.
    fn asm_operand_in_place(&mut self, operand: &AsmOperand, allowed: &Allowed) -> Option<T::Inst> {
        let value = operand.value?;
        match (operand.kind, self.function[value]) {
            (AsmOperandKind::Memory, _) => Some(T::asm_memory(self, value, operand.ty)),
            (AsmOperandKind::Output, _) => None,
            _ if allowed.address => Some(T::asm_memory(self, value, Ty::Void)),
            (_, Inst::Const(number))
                if !allowed.takes_register() || allowed.numbers.iter().any(|range| range.contains(&number)) =>
            {
                let fits_instruction = i32::try_from(number).is_ok() || !allowed.takes_register();
                fits_instruction.then(|| T::asm_constant(Anchor::NONE, number))
            }
            (_, Inst::Global { symbol, offset, .. }) if allowed.symbols && !allowed.takes_register() => {
                Some(T::asm_constant(Anchor::symbol(symbol), offset))
            }
            _ => None,
        }
    }

    /// A type of the operand's size in the bank that the constraint asks for.
    fn asm_register_type(&self, ty: Ty, allowed: &Allowed) -> Ty {
        match allowed.class.unwrap_or(Class::Int) {
            class if Some(class) == T::class_of(ty) => ty,
            Class::Int => Ty::int(ty.bytes().min(self.function.pointer.bytes())),
            Class::Float => {
                if ty.bytes() <= 4 {
                    Ty::F32
                } else {
                    Ty::F64
                }
            }
        }
    }

    /// Like [`Selector::move_into`], where the register may be of the other class.
    fn move_across(&mut self, to: Reg, value: Value) {
        let from = self.reg(value);
        self.copy(to, from, self.function.ty(value));
    }
}
