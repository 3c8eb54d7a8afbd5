//! x86-64 and i386 as the linker sees them: relocations and the procedure linkage table (System V ABI supplements).

use link::elf::*;
use link::fixup::Range::{Either, Signed, Unsigned, Wrapping};
use link::fixup::{Field, Slot, Target};
use link::machine::{DynamicTypes, Machine, Stub, Stubs, ThreadLayout};

use crate::inst::{Mode, Modifier};

const SIGNED_32: Field = Field::whole(4, Signed);
const ALL_32: Field = Field::whole(4, Wrapping);
const ALL_64: Field = Field::whole(8, Wrapping);
/// Not in any file: what `@GOT` means in an i386 address that has no register.
pub(crate) const ABSOLUTE_SLOT: RelocationType = RelocationType(47);
const ADDRESS_SLOT: Target = Target::Slot(Slot::Address);

pub static X86_64: Machine = Machine {
    name: "x86-64",
    number: EM_X86_64,
    flags: FileFlags(0),
    word_size: 8,
    big_endian: false,
    explicit_addends: true,
    fixups: link::fixups! { 48;
        R_X86_64_NONE = Target::Size, Zero, Field::NONE;
        R_X86_64_8 = Target::Symbol, Zero, Field::whole(1, Either);
        R_X86_64_16 = Target::Symbol, Zero, Field::whole(2, Either);
        R_X86_64_32 = Target::Symbol, Zero, Field::whole(4, Unsigned);
        R_X86_64_32S = Target::Symbol, Zero, SIGNED_32;
        R_X86_64_64 = Target::Symbol, Zero, ALL_64;
        R_X86_64_PC8 = Target::Symbol, Place, Field::whole(1, Signed);
        R_X86_64_PC16 = Target::Symbol, Place, Field::whole(2, Signed);
        R_X86_64_PC32 = Target::Symbol, Place, SIGNED_32;
        R_X86_64_PC64 = Target::Symbol, Place, ALL_64;
        R_X86_64_PLT32 = Target::Callee, Place, SIGNED_32;
        R_X86_64_PLTOFF64 = Target::Callee, Table, ALL_64;
        R_X86_64_GOT32 = ADDRESS_SLOT, Table, SIGNED_32;
        R_X86_64_GOT64 = ADDRESS_SLOT, Table, ALL_64;
        R_X86_64_GOTPCREL = ADDRESS_SLOT, Place, SIGNED_32;
        R_X86_64_GOTPCRELX = ADDRESS_SLOT, Place, SIGNED_32;
        R_X86_64_REX_GOTPCRELX = ADDRESS_SLOT, Place, SIGNED_32;
        R_X86_64_GOTPCREL64 = ADDRESS_SLOT, Place, ALL_64;
        R_X86_64_GOTOFF64 = Target::Symbol, Table, ALL_64;
        R_X86_64_GOTPC32 = Target::Table, Place, SIGNED_32;
        R_X86_64_GOTPC64 = Target::Table, Place, ALL_64;
        R_X86_64_SIZE32 = Target::Size, Zero, Field::whole(4, Unsigned);
        R_X86_64_SIZE64 = Target::Size, Zero, ALL_64;
        R_X86_64_TPOFF32 = Target::Symbol, ThreadPointer, SIGNED_32;
        R_X86_64_TPOFF64 = Target::Symbol, ThreadPointer, ALL_64;
        R_X86_64_DTPOFF32 = Target::Symbol, ThreadBlock, SIGNED_32;
        R_X86_64_DTPOFF64 = Target::Symbol, ThreadBlock, ALL_64;
        R_X86_64_GOTTPOFF = Target::Slot(Slot::ThreadOffset), Place, SIGNED_32;
        R_X86_64_TLSGD = Target::Slot(Slot::ModuleAndOffset), Place, SIGNED_32;
        R_X86_64_TLSLD = Target::Slot(Slot::Module), Place, SIGNED_32;
        R_X86_64_GOTPC32_TLSDESC = Target::Slot(Slot::Descriptor), Place, SIGNED_32;
        R_X86_64_TLSDESC_CALL = Target::Slot(Slot::Descriptor), Place, Field::NONE;
    },
    page_size: 0x1000,
    image_base: 0x40_0000,
    interpreter: "/lib64/ld-linux-x86-64.so.2",
    fill_code,
    thread_layout: ThreadLayout::BelowPointer,
    dynamic: DynamicTypes {
        absolute: R_X86_64_64,
        relative: R_X86_64_RELATIVE,
        indirect: R_X86_64_IRELATIVE,
        copy: R_X86_64_COPY,
        data_slot: R_X86_64_GLOB_DAT,
        jump_slot: R_X86_64_JUMP_SLOT,
        module: R_X86_64_DTPMOD64,
        module_offset: R_X86_64_DTPOFF64,
        thread_offset: R_X86_64_TPOFF64,
        descriptor: R_X86_64_TLSDESC,
    },
    stubs: Stubs {
        header_size: 16,
        entry_size: 16,
        write_header: |code, stub| write_header(code, stub, Mode::Bits64),
        write_entry: |code, stub| write_entry(code, stub, Mode::Bits64),
        ..Stubs::NONE
    },
    relax: crate::relax::relax,
    bare: None,
    attributes: None,
};

pub static I386: Machine = Machine {
    name: "i386",
    number: EM_386,
    word_size: 4,
    explicit_addends: false,
    fixups: link::fixups! { 48;
        R_386_NONE = Target::Size, Zero, Field::NONE;
        R_386_8 = Target::Symbol, Zero, Field::whole(1, Either);
        R_386_16 = Target::Symbol, Zero, Field::whole(2, Either);
        R_386_32 = Target::Symbol, Zero, ALL_32;
        R_386_PC8 = Target::Symbol, Place, Field::whole(1, Signed);
        R_386_PC16 = Target::Symbol, Place, Field::whole(2, Signed);
        R_386_PC32 = Target::Symbol, Place, ALL_32;
        R_386_PLT32 = Target::Callee, Place, ALL_32;
        R_386_GOT32 = ADDRESS_SLOT, Table, ALL_32;
        R_386_GOT32X = ADDRESS_SLOT, Table, ALL_32;
        ABSOLUTE_SLOT = ADDRESS_SLOT, Zero, ALL_32;
        R_386_TLS_IE = Target::Slot(Slot::ThreadOffset), Zero, ALL_32;
        R_386_TLS_GOTIE = Target::Slot(Slot::ThreadOffset), Table, ALL_32;
        R_386_TLS_GD = Target::Slot(Slot::ModuleAndOffset), Table, ALL_32;
        R_386_TLS_LDM = Target::Slot(Slot::Module), Table, ALL_32;
        R_386_GOTOFF = Target::Symbol, Table, ALL_32;
        R_386_GOTPC = Target::Table, Place, ALL_32;
        R_386_TLS_LE = Target::Symbol, ThreadPointer, ALL_32;
        R_386_TLS_LDO_32 = Target::Symbol, ThreadBlock, ALL_32;
    },
    image_base: 0x804_8000,
    interpreter: "/lib/ld-linux.so.2",
    dynamic: DynamicTypes {
        absolute: R_386_32,
        relative: R_386_RELATIVE,
        indirect: R_386_IRELATIVE,
        copy: R_386_COPY,
        data_slot: R_386_GLOB_DAT,
        jump_slot: R_386_JMP_SLOT,
        module: R_386_TLS_DTPMOD32,
        module_offset: R_386_TLS_DTPOFF32,
        thread_offset: R_386_TLS_TPOFF,
        descriptor: R_386_TLS_DESC,
    },
    stubs: Stubs {
        write_header: |code, stub| write_header(code, stub, Mode::Bits32),
        write_entry: |code, stub| write_entry(code, stub, Mode::Bits32),
        ..X86_64.stubs
    },
    relax: crate::relax::without_base,
    ..X86_64
};

/// What an instruction or directive does with a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FieldUse {
    /// Takes so many bytes as they are.
    Data(u8),
    /// Extends 32 bits to 64 with their sign.
    Extended,
    /// Adds 32 bits to the address of the next instruction.
    FromNext,
    /// Jumps by so many bytes' worth.
    Branch(u8),
}

/// The relocation for a symbol with this suffix in such a field.
#[inline]
pub(crate) fn relocation(mode: Mode, modifier: Modifier, usage: FieldUse) -> Option<RelocationType> {
    use FieldUse::{Branch, Data, Extended, FromNext};
    Some(match (mode, modifier, usage) {
        (Mode::Bits64, Modifier::None | Modifier::Plt, Branch(4)) | (Mode::Bits64, Modifier::Plt, FromNext) => {
            R_X86_64_PLT32
        }
        (Mode::Bits64, Modifier::None, FromNext) => R_X86_64_PC32,
        (Mode::Bits64, Modifier::None, Branch(1)) => R_X86_64_PC8,
        (Mode::Bits64, Modifier::None, Extended) => R_X86_64_32S,
        (Mode::Bits64, Modifier::None, Data(1)) => R_X86_64_8,
        (Mode::Bits64, Modifier::None, Data(2)) => R_X86_64_16,
        (Mode::Bits64, Modifier::None, Data(4)) => R_X86_64_32,
        (Mode::Bits64, Modifier::None, Data(8)) => R_X86_64_64,
        (Mode::Bits64, Modifier::GotPcRel, FromNext | Data(4)) => R_X86_64_GOTPCREL,
        (Mode::Bits64, Modifier::Got, Extended | Data(4)) => R_X86_64_GOT32,
        (Mode::Bits64, Modifier::Got, Data(8)) => R_X86_64_GOT64,
        (Mode::Bits64, Modifier::GotOff, Data(8)) => R_X86_64_GOTOFF64,
        (Mode::Bits64, Modifier::Size, Extended | Data(4)) => R_X86_64_SIZE32,
        (Mode::Bits64, Modifier::Size, Data(8)) => R_X86_64_SIZE64,
        (Mode::Bits64, Modifier::TpOff, Extended | Data(4)) => R_X86_64_TPOFF32,
        (Mode::Bits64, Modifier::TpOff, Data(8)) => R_X86_64_TPOFF64,
        (Mode::Bits64, Modifier::DtpOff, Extended | Data(4)) => R_X86_64_DTPOFF32,
        (Mode::Bits64, Modifier::DtpOff, Data(8)) => R_X86_64_DTPOFF64,
        (Mode::Bits64, Modifier::GotTpOff, FromNext) => R_X86_64_GOTTPOFF,
        (Mode::Bits64, Modifier::TlsGd | Modifier::BareTlsGd, FromNext) => R_X86_64_TLSGD,
        (Mode::Bits64, Modifier::TlsLd, FromNext) => R_X86_64_TLSLD,
        (Mode::Bits64, Modifier::TlsDesc, FromNext) => R_X86_64_GOTPC32_TLSDESC,
        (Mode::Bits64, Modifier::TlsCall, Extended) => R_X86_64_TLSDESC_CALL,
        (Mode::Bits32, Modifier::None, Branch(4)) => R_386_PC32,
        (Mode::Bits32, Modifier::Plt, Branch(4)) => R_386_PLT32,
        (Mode::Bits32, Modifier::None, Branch(1)) => R_386_PC8,
        (Mode::Bits32, Modifier::None, Data(1)) => R_386_8,
        (Mode::Bits32, Modifier::None, Data(2)) => R_386_16,
        (Mode::Bits32, Modifier::None, Data(4)) => R_386_32,
        (Mode::Bits32, Modifier::Got, Data(4)) => R_386_GOT32,
        (Mode::Bits32, Modifier::GotOff, Data(4)) => R_386_GOTOFF,
        (Mode::Bits32, Modifier::NtpOff, Data(4)) => R_386_TLS_LE,
        (Mode::Bits32, Modifier::DtpOff, Data(4)) => R_386_TLS_LDO_32,
        _ => return None,
    })
}

/// Uses the longest no-ops that the processor manuals recommend.
fn fill_code(gap: &mut [u8]) {
    const NO_OPS: [[u8; 11]; 11] = [
        [0x90, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
        [0x66, 0x90, 0, 0, 0, 0, 0, 0, 0, 0, 0],
        [0x0f, 0x1f, 0x00, 0, 0, 0, 0, 0, 0, 0, 0],
        [0x0f, 0x1f, 0x40, 0, 0, 0, 0, 0, 0, 0, 0],
        [0x0f, 0x1f, 0x44, 0, 0, 0, 0, 0, 0, 0, 0],
        [0x66, 0x0f, 0x1f, 0x44, 0, 0, 0, 0, 0, 0, 0],
        [0x0f, 0x1f, 0x80, 0, 0, 0, 0, 0, 0, 0, 0],
        [0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0, 0, 0, 0],
        [0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0, 0, 0],
        [0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0, 0],
        [0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    ];
    for piece in gap.chunks_mut(NO_OPS.len()) {
        piece.copy_from_slice(&NO_OPS[piece.len() - 1][..piece.len()]);
    }
}

/// Writes the six bytes of `push` or `jmp` through a slot, as an instruction at `address`.
fn through_slot(code: &mut [u8], digit: u8, slot: u64, address: u64, stub: &Stub, mode: Mode) {
    // Position-independent i386 code keeps the table's address in `ebx`.
    let (modrm, base) = match mode {
        Mode::Bits64 => (0x05, address + 6),
        Mode::Bits32 if stub.position_independent => (0x83, stub.table),
        Mode::Bits32 => (0x05, 0),
    };
    code[..2].copy_from_slice(&[0xff, modrm | digit << 3]);
    code[2..6].copy_from_slice(&(slot.wrapping_sub(base) as u32).to_le_bytes());
}

const PUSH: u8 = 6;
const JUMP: u8 = 4;

/// `push table[1]; jmp *table[2]`
fn write_header(code: &mut [u8], stub: &Stub, mode: Mode) {
    let word = u64::from(mode.pointer().bytes());
    through_slot(code, PUSH, stub.table + word, stub.header, stub, mode);
    through_slot(&mut code[6..], JUMP, stub.table + 2 * word, stub.header + 6, stub, mode);
    fill_code(&mut code[12..]);
}

/// `jmp *slot; push $relocation; jmp header`
fn write_entry(code: &mut [u8], stub: &Stub, mode: Mode) -> u64 {
    let relocation = if mode == Mode::Bits64 { stub.index } else { stub.index * 8 };
    through_slot(code, JUMP, stub.slot, stub.entry, stub, mode);
    code[6] = 0x68;
    code[7..11].copy_from_slice(&relocation.to_le_bytes());
    code[11] = 0xe9;
    code[12..].copy_from_slice(&(stub.header.wrapping_sub(stub.entry + 16) as u32).to_le_bytes());
    stub.entry + 6
}
