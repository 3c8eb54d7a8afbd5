//! Cheaper code that the linker may put in place of x86-64's general ways to reach a symbol.
//!
//! The sequences are fixed by the ABI supplement ("Linker Optimization") and by "ELF Handling For Thread-Local
//! Storage". Code that does not match one is left alone, and gets the table entry that it asks for.

use link::elf::{self, RelocationType};
use link::machine::{Rewrite, Shortcut};

/// `mov %fs:0, %rax`
const LOAD_THREAD_POINTER: [u8; 9] = [0x64, 0x48, 0x8b, 0x04, 0x25, 0, 0, 0, 0];
const MOV: u8 = 0x8b;
const LEA: u8 = 0x8d;

/// Replaces the bytes just before the field.
fn before_field(code: &[u8], kind: RelocationType) -> Rewrite {
    // The old addend counted to the end of the instruction, which an offset from the thread pointer must not.
    let extra_addend = if kind == elf::R_X86_64_TPOFF32 { 4 } else { 0 };
    Rewrite { start: -(code.len() as i8), code: code.into(), kind, field: 0, extra_addend, replaces_call: false }
}

/// `op $offset, %reg` in place of `op slot(%rip), %reg`.
fn with_immediate(rex: u8, opcode: u8, modrm: u8) -> Rewrite {
    before_field(&[0x48 | rex >> 2 & 1, opcode, 0xc0 | modrm >> 3 & 7], elf::R_X86_64_TPOFF32)
}

pub(crate) fn relax(kind: RelocationType, code: &[u8], position: usize, shortcut: Shortcut) -> Option<Rewrite> {
    let (before, after) = code.split_at(position);
    let after_field = after.get(4..).unwrap_or_default();
    let is_local = shortcut == Shortcut::LocalExec;
    Some(match (kind, before) {
        (elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX, &[.., opcode, modrm]) => {
            let direct = match (opcode, modrm) {
                (MOV, _) => [LEA, modrm],
                (0xff, 0x15) => [0x67, 0xe8], // addr32 call
                (0xff, 0x25) => [0x90, 0xe9], // nop; jmp
                _ => return None,
            };
            before_field(&direct, elf::R_X86_64_PC32)
        }
        (elf::R_X86_64_GOTTPOFF, &[.., rex @ (0x48 | 0x4c), MOV, modrm]) if is_local => {
            with_immediate(rex, 0xc7, modrm)
        }
        (elf::R_X86_64_GOTTPOFF, &[.., rex @ (0x48 | 0x4c), 0x03, modrm]) if is_local => {
            with_immediate(rex, 0x81, modrm)
        }
        (elf::R_X86_64_TLSGD, [.., 0x66, 0x48, LEA, 0x3d]) => {
            let [0x66, 0x66 | 0x48, 0x48 | 0xff, 0xe8 | 0x15, _, _, _, _, ..] = after_field else { return None };
            // Then `lea offset(%rax), %rax` or `add slot(%rip), %rax`.
            let rewrite = match is_local {
                true => before_field(&[&LOAD_THREAD_POINTER[..], &[0x48, LEA, 0x80]].concat(), elf::R_X86_64_TPOFF32),
                false => {
                    before_field(&[&LOAD_THREAD_POINTER[..], &[0x48, 0x03, 0x05]].concat(), elf::R_X86_64_GOTTPOFF)
                }
            };
            Rewrite { start: -4, field: 8, replaces_call: true, ..rewrite }
        }
        (elf::R_X86_64_TLSLD, [.., 0x48, LEA, 0x3d]) => {
            let padding = match after_field {
                [0xe8, _, _, _, _, ..] => &[0x66; 3][..],
                [0xff, 0x15, _, _, _, _, ..] => &[0x66; 4],
                _ => return None,
            };
            let rewrite = before_field(&[padding, &LOAD_THREAD_POINTER].concat(), elf::R_X86_64_NONE);
            Rewrite { start: -3, replaces_call: true, ..rewrite }
        }
        (elf::R_X86_64_GOTPC32_TLSDESC, &[.., rex, LEA, modrm]) if is_local => with_immediate(rex, 0xc7, modrm),
        (elf::R_X86_64_GOTPC32_TLSDESC, &[.., LEA, modrm]) => before_field(&[MOV, modrm], elf::R_X86_64_GOTTPOFF),
        (elf::R_X86_64_TLSDESC_CALL, _) if after.starts_with(&[0xff, 0x10]) => {
            Rewrite { start: 0, ..before_field(&[0x66, 0x90], elf::R_X86_64_NONE) }
        }
        _ => return None,
    })
}

/// On i386 a slot counts from the table only where a register holds the table's address.
pub(crate) fn without_base(kind: RelocationType, code: &[u8], position: usize, _: Shortcut) -> Option<Rewrite> {
    let has_no_base = matches!(code[..position], [.., MOV | 0xff | 0x03 | 0x3b | 0x39, modrm] if modrm & 0xc7 == 0x05);
    (has_no_base && matches!(kind, elf::R_386_GOT32 | elf::R_386_GOT32X))
        .then(|| before_field(&[], crate::machine::ABSOLUTE_SLOT))
}
