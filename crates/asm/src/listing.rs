//! One function as typed instructions: what the code generator hands to the encoder or the printer.

use base::debug::Notes;
use base::{Span, Symbol, define_id};

define_id!(
    /// A place in one listing. Numbers are dense and start again with each function.
    Label,
    ".L"
);

/// A register. Numbers below [`Reg::FIRST_VIRTUAL`] are the target's; the rest exist only before allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u32);

impl Reg {
    pub const NONE: Reg = Reg(u32::MAX);
    pub const FIRST_VIRTUAL: u32 = 256;

    #[inline]
    pub fn is_some(self) -> bool {
        self != Reg::NONE
    }

    pub fn is_physical(self) -> bool {
        self.0 < Reg::FIRST_VIRTUAL
    }
}

/// What an instruction does with a register operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Use,
    Def,
    UseDef,
    /// Written before every input has been read, so it shares a register with none of them.
    EarlyDef,
}

/// The part of an operand's value that is not yet a number, packed into four bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Anchor(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnchorKind {
    None,
    Symbol(Symbol),
    Label(Label),
    /// Private to whoever made the instruction: a frame slot in the code generator, an expression in the assembler.
    Pending(u32),
}

impl Anchor {
    pub const NONE: Anchor = Anchor(0);

    pub fn symbol(symbol: Symbol) -> Anchor {
        Anchor(symbol.as_u32() << 2 | 1)
    }

    pub fn label(label: Label) -> Anchor {
        Anchor(label.as_u32() << 2 | 2)
    }

    pub fn pending(index: u32) -> Anchor {
        Anchor(index << 2 | 3)
    }

    pub fn is_some(self) -> bool {
        self != Anchor::NONE
    }

    #[inline]
    pub fn kind(self) -> AnchorKind {
        let index = self.0 >> 2;
        match self.0 & 3 {
            0 => AnchorKind::None,
            1 => AnchorKind::Symbol(Symbol::from_u32(index)),
            2 => AnchorKind::Label(Label::from_u32(index)),
            _ => AnchorKind::Pending(index),
        }
    }
}

/// A change in how to find the caller's frame. Registers have their DWARF numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cfi {
    DefCfa {
        reg: u16,
        offset: i32,
    },
    DefCfaOffset(i32),
    DefCfaRegister(u16),
    /// `reg` is saved at this offset from the canonical frame address.
    Offset {
        reg: u16,
        offset: i32,
    },
    /// `reg` is saved in `holder`.
    Register {
        reg: u16,
        holder: u16,
    },
    Restore(u16),
    Undefined(u16),
    SameValue(u16),
    RememberState,
    RestoreState,
    WindowSave,
}

#[derive(Clone, Copy, Debug)]
pub enum Item<I> {
    Inst(I, Span),
    Label(Label),
    /// Defines a symbol of the unit here: a C label whose address is taken.
    Symbol(Symbol),
    /// Pads with no-ops to a multiple of `1 << log2`, unless that takes more than `max_skip` bytes.
    Align {
        log2: u8,
        max_skip: u8,
    },
    Cfi(Cfi),
    /// An index into [`Listing::inline`].
    Inline(u32, Span),
}

/// A piece of an `asm` statement whose operands have been filled in.
#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    /// Stands for the name of a symbol or label.
    Name(Anchor),
    /// `%=`: a number that differs for each statement in the unit.
    Unique,
}

impl Piece {
    /// The text of a statement, given its number in the unit and a way to append names.
    pub(crate) fn join(pieces: &[Piece], statement: u32, name: impl Fn(Anchor, &mut String)) -> String {
        let mut text = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(part) => text.push_str(part),
                Piece::Name(anchor) => name(*anchor, &mut text),
                Piece::Unique => text.push_str(&statement.to_string()),
            }
        }
        text
    }
}

impl Piece {
    /// `anchor+number`, or the number alone.
    pub fn sum(anchor: Anchor, number: i64) -> impl Iterator<Item = Piece> {
        let text = if anchor.is_some() { format!("{number:+}") } else { number.to_string() };
        anchor.is_some().then_some(Piece::Name(anchor)).into_iter().chain([Piece::Text(text)])
    }
}

/// Read-only bytes that the function's instructions refer to, aligned to their size.
#[derive(Clone, Copy, Debug)]
pub struct Constant {
    pub label: Label,
    /// 4, 8 or 16.
    pub size: u8,
    pub bits: u128,
}

/// A read-only table with one 32-bit entry for each target.
#[derive(Clone, Debug)]
pub struct JumpTable {
    pub label: Label,
    pub targets: Vec<Label>,
    /// Entries hold `target - label` rather than the target's address.
    pub relative: bool,
}

#[derive(Clone, Debug)]
pub struct Listing<I> {
    pub symbol: Symbol,
    pub span: Span,
    pub align_log2: u8,
    pub label_count: u32,
    pub items: Vec<Item<I>>,
    pub constants: Vec<Constant>,
    pub jump_tables: Vec<JumpTable>,
    /// In the syntax that the unit is printed in.
    pub inline: Vec<Vec<Piece>>,
    /// Without marks unless debug data is wanted.
    pub notes: Notes,
}

impl<I> Default for Listing<I> {
    fn default() -> Self {
        Listing {
            symbol: Symbol::from_u32(0),
            span: Span::NONE,
            align_log2: 0,
            label_count: 0,
            items: Vec::new(),
            constants: Vec::new(),
            jump_tables: Vec::new(),
            inline: Vec::new(),
            notes: Notes::default(),
        }
    }
}

impl<I> Listing<I> {
    /// Empties the listing for another function, keeping its buffers.
    pub fn reset(&mut self, symbol: Symbol, span: Span) {
        (self.symbol, self.span, self.align_log2, self.label_count) = (symbol, span, 0, 0);
        self.items.clear();
        self.constants.clear();
        self.jump_tables.clear();
        self.inline.clear();
    }

    /// The alignment that the function's start needs, so that padding inside it can be worked out alone.
    pub(crate) fn aligned_log2(&self) -> u8 {
        let inner =
            self.items.iter().filter_map(|item| if let Item::Align { log2, .. } = item { Some(*log2) } else { None });
        inner.fold(self.align_log2, u8::max)
    }

    pub fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label::from_u32(self.label_count - 1)
    }
}
