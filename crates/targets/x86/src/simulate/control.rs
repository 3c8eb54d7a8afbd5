//! Frames, loops, the flags, string instructions, and what concerns the system.

use sim::{Bus, Fault, Trap};

use super::decoded::{Decoded, Kind, Place};
use super::*;
use crate::inst::Prefix;
use crate::table::Op;

/// What `cpuid` gives for a leaf: the extensions that the table has rows for.
fn identify(leaf: u32, subleaf: u32) -> [u32; 4] {
    let bits = |places: &[u32]| places.iter().map(|place| 1 << place).sum();
    let [first, second, third] = [*b"Vitr", *b"icSi", *b"mCPU"].map(u32::from_le_bytes);
    match (leaf, subleaf) {
        (0, _) => [7, first, third, second],
        // SSE3 to SSE4.2, PCLMUL, CX16, MOVBE, POPCNT, AES and RDRAND; x87, TSC, CX8, CMOV, CLFSH, FXSR, SSE and SSE2.
        (1, _) => [0x600, 0x800, bits(&[0, 1, 9, 13, 19, 20, 22, 23, 25, 30]), bits(&[0, 4, 8, 15, 19, 24, 25, 26])],
        // FSGSBASE, BMI1, BMI2, RDSEED and ADX.
        (7, 0) => [0, bits(&[0, 3, 8, 18, 19]), 0, 0],
        (0x8000_0000, _) => [0x8000_0001, 0, 0, 0],
        // LAHF and LZCNT; SYSCALL, RDTSCP and 64-bit mode.
        (0x8000_0001, _) => [0, 0, bits(&[0, 5]), bits(&[11, 27, 29])],
        _ => [0; 4],
    }
}

impl Cpu {
    /// Linux's selectors. Only the thread's own, in `gs`, can be loaded.
    pub(super) fn move_segment(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        const THREAD: u64 = 0x63;
        let [target, source, _] = inst.operands;
        if source.kind == Kind::Segment {
            let selectors = if self.word == 8 { [0, 0x33, 0x2b, 0, 0, 0] } else { [0x2b, 0x23, 0x2b, 0x2b, 0, THREAD] };
            let is_unset = source.index == 5 && self.r[GS_BASE] == 0;
            return self.write(inst, 0, if is_unset { 0 } else { selectors[usize::from(source.index)] }, bus);
        }
        if target.index != 5 || self.read(inst, 1, bus)? & mask(2) != THREAD {
            return Err(bus.fail(Fault::Unsupported("segments")));
        }
        self.r[GS_BASE] = self.thread_area;
        Ok(())
    }

    fn step(&mut self, register: usize, distance: i64) {
        self.r[register] = self.r[register].wrapping_add_signed(distance) & self.pointer_mask;
    }

    /// With a prefix, each repetition is one step, as a debugger sees it on the real processor.
    fn string(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let (bytes, repeats, accumulator) = (inst.bytes, inst.prefix != Prefix::None, Place::general(AX, inst.bytes));
        if repeats && bus.condition(self.r[CX] == 0, self.r[CX]) {
            return Ok(());
        }
        let distance = if self.other_flags & DIRECTION == 0 { i64::from(bytes) } else { -i64::from(bytes) };
        let (has_source, compares) = (!matches!(inst.op, Op::Stos | Op::Scas), matches!(inst.op, Op::Cmps | Op::Scas));
        let source = self.r[SI].wrapping_add(self.r[usize::from(inst.segment)]) & self.pointer_mask;
        let value = if has_source { load(source, bytes, bus)? } else { self.get(accumulator) };
        match inst.op {
            Op::Lods => self.set(accumulator, value),
            _ if compares => _ = self.subtract(value, load(self.r[DI], bytes, bus)?, false, bytes),
            _ => store(self.r[DI], bytes, value, bus)?,
        }
        self.step(SI, distance * i64::from(has_source));
        self.step(DI, distance * i64::from(inst.op != Op::Lods));
        self.step(CX, -i64::from(repeats));
        if repeats && self.r[CX] != 0 && (!compares || self.has(IS_ZERO, bus) == (inst.prefix == Prefix::Rep)) {
            self.ip = inst.address();
        }
        Ok(())
    }

    pub(super) fn carry_out_control(&mut self, inst: &Decoded, bus: &mut Bus) -> Result<(), Trap> {
        let (target, bytes, word) = (inst.operands[0], inst.bytes, self.word);
        let high_byte = Place { shift: 8, ..Place::general(AX, 1) };
        match inst.op {
            Op::Enter => {
                self.push(self.r[BP], word, bus)?;
                self.r[BP] = self.r[SP];
                self.step(SP, -(inst.immediate as i64));
            }
            Op::Leave => {
                self.r[SP] = self.r[BP];
                self.r[BP] = self.pop(word, bus)?;
            }
            Op::Loop | Op::Loope | Op::Loopne | Op::Jrcxz | Op::Jecxz => {
                let counts = !matches!(inst.op, Op::Jrcxz | Op::Jecxz);
                self.step(CX, -i64::from(counts));
                let count = self.r[CX] & mask(if inst.op == Op::Jecxz { 4 } else { 8 });
                let may =
                    !matches!(inst.op, Op::Loope | Op::Loopne) || self.has(IS_ZERO, bus) == (inst.op == Op::Loope);
                if may && bus.condition(count != 0, count) == counts {
                    self.ip = inst.immediate;
                }
            }
            Op::Pusha => self.r.into_iter().take(8).try_for_each(|value| self.push(value, 4, bus))?,
            Op::Popa => {
                for register in (0..8).rev() {
                    self.r[if register == SP { IMMEDIATE } else { register }] = self.pop(4, bus)?;
                }
            }
            Op::Pushf => self.push(self.eflags(), bytes, bus)?,
            Op::Popf => {
                let flags = self.pop(bytes, bus)?;
                self.set_eflags(self.eflags() & !mask(bytes) | flags);
            }
            Op::Lahf => self.set(high_byte, self.eflags()),
            Op::Sahf => self.set_eflags(self.eflags() & !0xff | self.get(high_byte)),
            Op::Clc | Op::Stc => {
                self.assign(CARRY, inst.op == Op::Stc);
                self.witness = 0;
            }
            Op::Cmc => self.flags ^= CARRY,
            Op::Cld => self.other_flags &= !DIRECTION,
            Op::Std => self.other_flags |= DIRECTION,
            Op::Movs | Op::Cmps | Op::Stos | Op::Lods | Op::Scas => self.string(inst, bus)?,

            Op::Endbr64 | Op::Endbr32 | Op::Lfence | Op::Mfence | Op::Sfence | Op::Pause => {}
            Op::Prefetchnta | Op::Prefetcht0 | Op::Prefetcht1 | Op::Prefetcht2 | Op::Prefetchw => {}
            Op::Clflush | Op::Clflushopt | Op::Clwb => {}
            Op::Cpuid => {
                let answer = identify(self.r[AX] as u32, self.r[CX] as u32);
                [AX, BX, CX, DX].into_iter().zip(answer).for_each(|(register, value)| self.r[register] = value.into());
            }
            Op::Rdtsc | Op::Rdtscp => {
                self.ticks += 1000;
                (self.r[AX], self.r[DX]) = (self.ticks & mask(4), self.ticks >> 32);
                self.r[CX] *= u64::from(inst.op == Op::Rdtsc);
            }
            // The same in every run, since a step may be run again.
            Op::Rdrand | Op::Rdseed => {
                self.ticks += 1;
                self.set(
                    target,
                    self.ticks.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_mul(0xd6e8_feb8_6659_fd93),
                );
                (self.flags, self.witness) = (CARRY, 0);
            }
            Op::Rdfsbase => self.set(target, self.r[FS_BASE]),
            Op::Rdgsbase => self.set(target, self.r[GS_BASE]),
            Op::Wrfsbase => self.r[FS_BASE] = self.get(target),
            Op::Wrgsbase => self.r[GS_BASE] = self.get(target),
            Op::Syscall if word == 8 => {
                (self.r[CX], self.r[11], self.is_old_call) = (inst.next, self.eflags(), false);
                return Err(bus.call_system());
            }
            Op::Int if inst.immediate == 0x80 => {
                self.is_old_call = true;
                return Err(bus.call_system());
            }
            _ if let Some(fault) = refusal(inst.op) => return Err(bus.fail(fault)),
            _ if (Op::Fld as usize..=Op::Fnsave as usize).contains(&(inst.op as usize)) => {
                self.carry_out_x87(inst, bus)?
            }
            _ => self.carry_out_scalar(inst, bus)?,
        }
        Ok(())
    }
}

/// The fault of an instruction that does nothing else here.
pub(super) fn refusal(op: Op) -> Option<Fault> {
    Some(match op {
        Op::Int3 => Fault::Breakpoint,
        // `cpuid` says that there is no `xsave`.
        Op::Ud2 | Op::Syscall | Op::Sysenter | Op::Xgetbv | Op::Xsave | Op::Xrstor => Fault::Illegal,
        Op::Int | Op::Hlt | Op::Cli | Op::Sti | Op::In | Op::Out | Op::Ins | Op::Outs | Op::Swapgs => Fault::Privileged,
        Op::Rdpmc | Op::Rdmsr | Op::Wrmsr | Op::Sgdt | Op::Sidt | Op::Lgdt | Op::Lidt => Fault::Privileged,
        Op::Ltr | Op::Invlpg | Op::Wbinvd => Fault::Privileged,
        Op::Push | Op::Pop | Op::Iret => Fault::Unsupported("segments"),
        _ => return None,
    })
}
