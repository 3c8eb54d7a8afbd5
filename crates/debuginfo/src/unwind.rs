//! From a frame to its caller's, by the call frame information (DWARF 5, 6.4).

use std::ops::Range;

use gimli::{
    AArch64, BaseAddresses, CfaRule, CieOrFde, DebugFrame, EhFrame, RegisterRule, UnwindContext, UnwindExpression,
    UnwindSection, Vendor,
};

use crate::expression::Context;
use crate::{DebugInfo, Frame, Reader};

/// Where a register's value in the caller is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saved {
    At(u64),
    /// In another register of the frame that was unwound.
    In(u16),
    Value(u64),
    Undefined,
}

#[derive(Clone, Debug)]
pub struct Caller {
    /// The canonical frame address, which is the caller's stack pointer.
    pub frame_address: u64,
    /// The value of the return address column; None in the outermost frame. Some machines return a fixed distance
    /// beyond it.
    pub return_address: Option<u64>,
    pub return_register: u16,
    /// By DWARF number. Those not listed are unchanged.
    pub registers: Vec<(u16, Saved)>,
    /// The frame has a register window of its own (`DW_CFA_GNU_window_save`). `registers` gives the places where the
    /// caller's window is once it has been spilled: the [`State`](crate::State) must show a window that is still in
    /// the processor at those addresses.
    pub has_window: bool,
}

impl Caller {
    /// None if the register is unchanged.
    pub fn saved(&self, number: u16) -> Option<Saved> {
        self.registers.iter().find(|&&(register, _)| register == number).map(|&(_, saved)| saved)
    }
}

/// A frame description entry, and where to find it.
pub(crate) struct Entry {
    addresses: Range<u64>,
    offset: usize,
    is_debug_frame: bool,
}

/// gimli knows the opcode of `DW_CFA_GNU_window_save` only in another vendor's meaning: to flip this pseudo-register.
const WINDOW_VENDOR: Vendor = Vendor::AArch64;
const WINDOW_FLAG: gimli::Register = AArch64::RA_SIGN_STATE;

impl DebugInfo {
    /// None if the code has no call frame information, or the registers that it names are unknown.
    pub fn unwind(&self, frame: Frame) -> Option<Caller> {
        let entries = self.frames.get_or_init(|| {
            let mut entries = self.entries(&self.eh_frame(), false);
            entries.extend(self.entries(&self.debug_frame(), true));
            entries.sort_by_key(|entry| entry.addresses.start);
            entries
        });
        let before = &entries[..entries.partition_point(|entry| entry.addresses.start <= frame.address)];
        let entry = before.last().filter(|entry| entry.addresses.contains(&frame.address))?;
        match entry.is_debug_frame {
            true => self.unwind_by(&self.debug_frame(), entry.offset, frame),
            false => self.unwind_by(&self.eh_frame(), entry.offset, frame),
        }
    }

    /// What a register of the caller holds, given the frame that was unwound.
    pub fn caller_register(&self, caller: &Caller, frame: Frame, number: u16) -> Option<u64> {
        match caller.saved(number) {
            None => frame.state.register(number),
            Some(Saved::At(address)) => self.read_integer(frame.state, address, self.layout.pointer.size),
            Some(Saved::In(holder)) => frame.state.register(holder),
            Some(Saved::Value(value)) => Some(value),
            Some(Saved::Undefined) => None,
        }
    }

    fn eh_frame(&self) -> EhFrame<Reader<'_>> {
        let mut section = EhFrame::from(self.section(".eh_frame"));
        section.set_address_size(self.layout.pointer.size);
        section.set_vendor(WINDOW_VENDOR);
        section
    }

    fn debug_frame(&self) -> DebugFrame<Reader<'_>> {
        let mut section = DebugFrame::from(self.section(".debug_frame"));
        section.set_address_size(self.layout.pointer.size);
        section.set_vendor(WINDOW_VENDOR);
        section
    }

    fn bases(&self) -> BaseAddresses {
        BaseAddresses::default().set_eh_frame(self.sections.get(".eh_frame").map_or(0, |section| section.address))
    }

    fn entries<'a, S: UnwindSection<Reader<'a>>>(&self, section: &S, is_debug_frame: bool) -> Vec<Entry> {
        let bases = self.bases();
        let mut all = section.entries(&bases);
        let mut entries = Vec::new();
        while let Ok(Some(entry)) = all.next() {
            if let CieOrFde::Fde(partial) = entry
                && let Ok(entry) = partial.parse(S::cie_from_offset)
            {
                let addresses = entry.initial_address()..entry.end_address();
                entries.push(Entry { addresses, offset: entry.offset(), is_debug_frame });
            }
        }
        entries
    }

    fn unwind_by<'a, S: UnwindSection<Reader<'a>>>(&self, section: &S, offset: usize, frame: Frame) -> Option<Caller> {
        let bases = self.bases();
        let entry = section.fde_from_offset(&bases, offset.into(), S::cie_from_offset).ok()?;
        let mut context = UnwindContext::new();
        let row = entry.unwind_info_for_address(section, &bases, &mut context, frame.address).ok()?;
        let compute = |expression: &UnwindExpression<usize>, initial| {
            self.compute(&expression.get(section).ok()?.0, frame, Context::Unwinding(initial))
        };
        let frame_address = match row.cfa() {
            CfaRule::RegisterAndOffset { register, offset } => {
                self.wrap(frame.state.register(register.0)?.wrapping_add_signed(*offset))
            }
            CfaRule::Expression(expression) => compute(expression, None)?,
        };
        let beside = |offset: i64| self.wrap(frame_address.wrapping_add_signed(offset));
        let (mut registers, mut has_window) = (Vec::new(), false);
        for (register, rule) in row.registers() {
            let saved = match rule {
                RegisterRule::Constant(flag) if *register == WINDOW_FLAG => {
                    has_window = *flag != 0;
                    continue;
                }
                RegisterRule::SameValue => continue,
                RegisterRule::Offset(offset) => Some(Saved::At(beside(*offset))),
                RegisterRule::ValOffset(offset) => Some(Saved::Value(beside(*offset))),
                RegisterRule::Register(holder) => Some(Saved::In(holder.0)),
                RegisterRule::Expression(expression) => compute(expression, Some(frame_address)).map(Saved::At),
                RegisterRule::ValExpression(expression) => compute(expression, Some(frame_address)).map(Saved::Value),
                _ => None,
            };
            registers.push((register.0, saved.unwrap_or(Saved::Undefined)));
        }
        if has_window {
            // The caller's out registers are this frame's ins; its locals and ins are spilled at its stack pointer.
            registers.extend((8..16).map(|out| (out, Saved::In(out + 16))));
            let word = i64::from(self.layout.pointer.size);
            registers.extend((16..32).map(|number| (number, Saved::At(beside(i64::from(number - 16) * word)))));
        }
        let return_register = entry.cie().return_address_register().0;
        let mut caller = Caller { frame_address, return_address: None, return_register, registers, has_window };
        caller.return_address = self.caller_register(&caller, frame, return_register);
        Some(caller)
    }
}
