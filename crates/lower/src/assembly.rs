//! `asm` statements: evaluates the operands, numbers those that have names, and stores the results.

use base::Name;
use front::tree::{self, ExprKind, NodeFlags};
use front::types::{Class, Type};
use ir::{AsmOperand, AsmOperandKind, Case, Inst, Ty, Value};

use crate::function::Lowerer;
use crate::place::{Place, Scalar};

/// Where an output goes.
#[derive(Clone, Copy)]
enum Destination {
    Scalar(Scalar),
    Block(Place),
}

impl Lowerer<'_, '_> {
    #[inline(never)]
    pub fn asm(&mut self, source: &tree::Asm) {
        let span = self.scratch.builder.span;
        if let Err(fault) = self.try_asm(source) {
            self.context.error(span, fault);
        }
    }

    fn try_asm(&mut self, source: &tree::Asm) -> Result<(), String> {
        let span = self.scratch.builder.span;
        let template = if source.extended { self.numbered_template(source)? } else { source.template.clone() };
        let mut asm = ir::Asm {
            template,
            is_basic: !source.extended,
            is_volatile: source.volatile,
            operands: Vec::new(),
            clobbers: source.clobbers.clone(),
        };
        let mut destinations = Vec::new();
        for (number, operand) in source.outputs.iter().chain(&source.inputs).enumerate() {
            let (lowered, destination) = self.asm_operand(source, operand, number < source.outputs.len())?;
            destinations.extend(destination.map(|destination| (number as u32, lowered.ty, destination)));
            asm.operands.push(lowered);
        }
        self.abi.prepare_asm(&mut asm, source.labels.len())?;
        self.at(span);
        let index = self.builder().function.asms.len() as u32;
        self.builder().function.asms.push(asm);
        if !source.labels.is_empty() {
            self.asm_goto(index, source);
            return if destinations.is_empty() {
                Ok(())
            } else {
                Err("vitric does not support register outputs of 'asm goto'".into())
            };
        }
        let statement = self.builder().push(Inst::Asm(index), Ty::Void);
        let results: Vec<Value> = destinations
            .iter()
            .map(|&(number, ty, _)| self.builder().push(Inst::Result(statement, number), ty))
            .collect();
        for ((_, _, destination), value) in destinations.into_iter().zip(results) {
            match destination {
                Destination::Scalar(scalar) => self.store(scalar, value),
                Destination::Block(place) => self.builder().store(place.address, place.offset(), value, place.access()),
            }
        }
        Ok(())
    }

    fn asm_goto(&mut self, asm: u32, source: &tree::Asm) {
        let mut targets: Vec<Case> = source.labels.iter().map(|&label| Case::to(self.label_block(label))).collect();
        let next = self.new_block();
        targets.push(Case::to(next));
        let targets = self.builder().function.list(targets);
        self.builder().terminate(Inst::AsmGoto { asm, targets });
        self.builder().enter(next);
    }

    /// The type of the register that can hold a value, or `Void`.
    fn operand_ty(&self, ty: Type) -> Ty {
        match self.types.size(ty) {
            _ if self.is_register_type(ty) => self.ty(ty),
            _ if self.types.is(ty, Class::ARRAY | Class::VOID) => Ty::Void,
            size @ (1 | 2 | 4 | 8) => Ty::int(size as u32),
            _ => self.vector_ty(ty).unwrap_or(Ty::Void),
        }
    }

    fn asm_operand(
        &mut self,
        source: &tree::Asm,
        operand: &tree::AsmOperand,
        is_output: bool,
    ) -> Result<(AsmOperand, Option<Destination>), String> {
        let (expr, node) = (operand.value, self.node(operand.value));
        let (constraint, ty) = (self.constraint(source, operand)?, self.operand_ty(node.ty));
        let tied = constraint.parse().ok().and_then(|output: usize| source.outputs.get(output));
        if ty == Ty::Void || self.abi.asm_needs_memory(tied.map_or(&constraint, |output| &output.constraint)) {
            if node.has(NodeFlags::BIT_FIELD) || ty == Ty::Void && !constraint.contains(['m', 'o', 'g', 'X']) {
                return Err(format!("the operand does not suit the constraint \"{constraint}\""));
            }
            let place = self.place(expr);
            return Ok((
                AsmOperand { constraint, kind: AsmOperandKind::Memory, ty, value: Some(self.address_of(place)) },
                None,
            ));
        }
        let is_scalar = self.is_register_type(node.ty);
        let destination = match (is_scalar, is_output) {
            (true, false) => None,
            (true, true) => Some(Destination::Scalar(self.scalar(expr))),
            (false, _) => Some(Destination::Block(self.place(expr))),
        };
        let value = (!is_output || constraint.contains('+')).then(|| match destination {
            None => self.value(expr),
            Some(Destination::Scalar(scalar)) => self.load(scalar),
            Some(Destination::Block(place)) => self.builder().load(ty, place.address, place.offset(), place.access()),
        });
        let needs_constant = constraint.chars().all(|letter| "insIJKLMNOP".contains(letter));
        if needs_constant
            && self.module.language.optimization == 0
            && value.is_some_and(|value| !self.builder().function[value].is_floating())
        {
            return Err(format!("the constraint \"{constraint}\" needs a constant"));
        }
        let kind = if is_output { AsmOperandKind::Output } else { AsmOperandKind::Input };
        Ok((AsmOperand { constraint, kind, ty, value }, destination.filter(|_| is_output)))
    }

    fn constraint(&self, source: &tree::Asm, operand: &tree::AsmOperand) -> Result<String, String> {
        let written = &operand.constraint;
        if let Some(name) = written.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            return self.operand_number(source, name).map(|number| number.to_string());
        }
        let register = match self.node(operand.value).kind {
            ExprKind::Local(local) => self.body.locals[local].register,
            _ => Name::EMPTY,
        };
        if register == Name::EMPTY
            || self.abi.asm_needs_memory(written)
            || written.contains(|letter: char| letter.is_ascii_digit())
        {
            return Ok(written.clone());
        }
        let modifiers: String = written.chars().filter(|letter| "=+&".contains(*letter)).collect();
        Ok(format!("{modifiers}{{{}}}", self.context.names.text(register).trim_start_matches('%')))
    }

    fn operand_number(&self, source: &tree::Asm, wanted: &str) -> Result<usize, String> {
        let operands = source.outputs.iter().chain(&source.inputs).map(|operand| operand.name);
        let mut names = operands.chain(source.labels.iter().map(|&label| Some(self.body.labels[label].name)));
        let position = names.position(|name| name.is_some_and(|name| self.context.names.text(name) == wanted));
        position.ok_or_else(|| format!("undefined named operand '{wanted}'"))
    }

    /// Replaces `%[name]` with a number. GNU C counts a `+` operand twice when it numbers labels; the IR does not.
    fn numbered_template(&self, source: &tree::Asm) -> Result<String, String> {
        let doubled = source.outputs.iter().filter(|operand| operand.constraint.contains('+')).count();
        let (mut template, mut rest) = (String::new(), &*source.template);
        while let Some(percent) = rest.find('%') {
            let modifier =
                rest[percent + 1..].bytes().next().filter(|&byte| byte == b'%' || byte.is_ascii_alphabetic());
            let (head, tail) = rest.split_at(percent + 1 + usize::from(modifier.is_some()));
            template.push_str(head);
            rest = tail;
            let digits = tail.bytes().take_while(u8::is_ascii_digit).count();
            if let Some((name, after)) =
                tail.strip_prefix('[').and_then(|tail| tail.split_once(']')).filter(|_| modifier != Some(b'%'))
            {
                template.push_str(&self.operand_number(source, name)?.to_string());
                rest = after;
            } else if let (Some(b'l'), Ok(number)) = (modifier, tail[..digits].parse::<usize>()) {
                template.push_str(&number.saturating_sub(doubled).to_string());
                rest = &tail[digits..];
            }
        }
        Ok(template + rest)
    }
}
