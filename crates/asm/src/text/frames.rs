//! The `.cfi_` directives.

use std::mem;

use base::Span;
use gimli::constants::DW_EH_PE_omit;

use super::parser::show;
use super::scope::Scope;
use super::{Outcome, Output, Parser};
use crate::code::Position;
use crate::frame::{Common, Frame, Pointer, push_advance, push_rule};
use crate::{Cfi, Facts, Isa};

#[derive(Default)]
pub(super) struct Frames {
    open: Option<Procedure>,
    closed: Vec<Procedure>,
}

#[derive(Default)]
struct Procedure {
    span: Span,
    stream: usize,
    start: Position,
    end: Position,
    common: Common,
    table: Option<u32>,
    /// Encoded rules, and for each its position and where its bytes end.
    rules: Vec<u8>,
    steps: Vec<(Position, usize)>,
    /// The frame address's offset from its register, and the offsets that are remembered.
    offset: i32,
    remembered: Vec<i32>,
}

impl Procedure {
    fn track(&mut self, rule: Cfi) {
        match rule {
            Cfi::DefCfa { offset, .. } | Cfi::DefCfaOffset(offset) => self.offset = offset,
            Cfi::RememberState => self.remembered.push(self.offset),
            Cfi::RestoreState => self.offset = self.remembered.pop().unwrap_or(self.offset),
            _ => {}
        }
    }
}

impl Output {
    pub(super) fn start_procedure(&mut self, scope: &Scope, is_simple: bool) -> Outcome {
        let (stream, start, common) =
            (self.sections.current, self.code().position(), Common { is_simple, ..Common::default() });
        let mut procedure = Procedure { span: scope.span, stream, start, common, ..Procedure::default() };
        scope.builder.facts.frame.initial.iter().filter(|_| !is_simple).for_each(|&rule| procedure.track(rule));
        match self.frames.open.replace(procedure) {
            Some(_) => Err("the previous '.cfi_startproc' has no '.cfi_endproc'".into()),
            None => Ok(()),
        }
    }

    pub(super) fn end_procedure(&mut self) -> Outcome {
        let end = self.procedure()?.1;
        self.frames.closed.extend(self.frames.open.take().map(|procedure| Procedure { end, ..procedure }));
        Ok(())
    }

    /// The open procedure, and how far its code has come.
    fn procedure(&mut self) -> Outcome<(&mut Procedure, Position)> {
        let procedure = self.frames.open.as_mut().ok_or("there is no '.cfi_startproc' before this")?;
        let position = self.streams[procedure.stream].code.position();
        Ok((procedure, position))
    }

    pub(super) fn add_rule(&mut self, rule: Cfi, facts: &Facts) -> Outcome {
        let (procedure, position) = self.procedure()?;
        procedure.track(rule);
        push_rule(&mut procedure.rules, rule, facts);
        procedure.steps.push((position, procedure.rules.len()));
        Ok(())
    }

    /// `name` is what follows `.cfi_`.
    pub(super) fn frame_directive(&mut self, name: &[u8], parser: &mut Parser, isa: &impl Isa) -> Outcome {
        let register = |parser: &mut Parser| {
            let number = isa.frame_register(parser).map_or_else(|| parser.constant(), |number| Ok(number.into()))?;
            parser.eat(b',');
            u16::try_from(number).map_err(|_| format!("there is no register {number}"))
        };
        let offset =
            |parser: &mut Parser| i32::try_from(parser.constant()?).map_err(|_| "the offset is too large".to_string());
        let current = self.frames.open.as_ref().map_or(0, |procedure| procedure.offset);
        let rule = match name {
            b"def_cfa" => Cfi::DefCfa { reg: register(parser)?, offset: offset(parser)? },
            b"def_cfa_offset" => Cfi::DefCfaOffset(offset(parser)?),
            b"adjust_cfa_offset" => Cfi::DefCfaOffset(current.wrapping_add(offset(parser)?)),
            b"def_cfa_register" => Cfi::DefCfaRegister(register(parser)?),
            b"offset" => Cfi::Offset { reg: register(parser)?, offset: offset(parser)? },
            b"rel_offset" => Cfi::Offset { reg: register(parser)?, offset: offset(parser)?.wrapping_sub(current) },
            b"register" => Cfi::Register { reg: register(parser)?, holder: register(parser)? },
            b"restore" => Cfi::Restore(register(parser)?),
            b"undefined" => Cfi::Undefined(register(parser)?),
            b"same_value" => Cfi::SameValue(register(parser)?),
            b"remember_state" => Cfi::RememberState,
            b"restore_state" => Cfi::RestoreState,
            b"window_save" => Cfi::WindowSave,
            b"return_column" => {
                self.procedure()?.0.common.return_register = Some(register(parser)? as u8);
                return Ok(());
            }
            _ => return self.procedure_directive(name, parser),
        };
        self.add_rule(rule, isa.facts())
    }

    fn procedure_directive(&mut self, name: &[u8], parser: &mut Parser) -> Outcome {
        match name {
            b"startproc" => {
                let is_simple = parser.eat_word("simple");
                self.start_procedure(parser.scope, is_simple)?;
            }
            b"endproc" => self.end_procedure()?,
            // Debuggers read `.eh_frame` too, so it stands in for `.debug_frame`.
            b"sections" => parser.discard_rest(),
            b"signal_frame" => self.procedure()?.0.common.is_signal_frame = true,
            b"personality" => self.procedure()?.0.common.personality = pointer(parser)?,
            b"lsda" => {
                let (table, procedure) = (pointer(parser)?, self.procedure()?.0);
                (procedure.common.table_encoding, procedure.table) = table.map(|it| (it.encoding, it.symbol)).unzip();
            }
            b"escape" => {
                let (procedure, position) = self.procedure()?;
                parser.list(|parser| parser.constant().map(|byte| procedure.rules.push(byte as u8)))?;
                procedure.steps.push((position, procedure.rules.len()));
            }
            _ => return Err(format!("unknown directive '.cfi_{}'", show(name))),
        }
        Ok(())
    }

    /// Hands the procedures to the builder, once the streams are laid out.
    pub(super) fn write_frames(&mut self, scope: &mut Scope) -> Result<(), (Span, String)> {
        if let Some(procedure) = &self.frames.open {
            return Err((procedure.span, "this '.cfi_startproc' has no '.cfi_endproc'".into()));
        }
        let mut instructions = Vec::new();
        for procedure in &self.frames.closed {
            let stream = &self.streams[procedure.stream];
            let start = stream.code.address(procedure.start);
            let (mut reached, mut copied) = (start, 0);
            instructions.clear();
            for &(position, end) in &procedure.steps {
                let address = stream.code.address(position);
                push_advance(&mut instructions, address - mem::replace(&mut reached, address), scope.builder.facts);
                instructions.extend_from_slice(&procedure.rules[mem::replace(&mut copied, end)..end]);
            }
            let (section, size) = (scope.builder.start_of(stream.section), stream.code.address(procedure.end) - start);
            let (common, table) = (procedure.common, procedure.table);
            scope.builder.frames.add(Frame { common, section, start, size, table, instructions: &instructions });
        }
        Ok(())
    }
}

/// pointer = encoding ("," symbol)?
fn pointer(parser: &mut Parser) -> Outcome<Option<Pointer>> {
    let encoding = parser.constant()? as u8;
    if encoding == DW_EH_PE_omit.0 {
        return Ok(None);
    }
    Pointer::shape(encoding, parser.scope.builder.facts).ok_or("this encoding of a pointer is not supported")?;
    parser.expect(b',')?;
    Ok(Some(Pointer { encoding, symbol: parser.symbol()? }))
}
