//! What the assembler needs of a target.

use link::Machine;
use link::elf::RelocationType;
use link::fixup::Field;

use crate::explain::Explanation;
use crate::{Anchor, Cfi, Code, Parser};

/// An instruction set, with the mode and syntax in force.
pub trait Isa: Copy + Send + Sync {
    type Inst: Copy + Send;

    fn facts(&self) -> &'static Facts;

    /// Appends an instruction whose registers are physical.
    fn encode(&self, inst: &Self::Inst, code: &mut Code);

    /// The symbols and labels that an instruction mentions.
    fn anchors(&self, inst: &Self::Inst) -> [Anchor; 2];

    /// Appends an instruction's lines; `name` appends an anchor's name.
    fn print(&self, inst: &Self::Inst, name: &dyn Fn(Anchor, &mut String), out: &mut String);

    /// Whether a file starts in this syntax. Only a target that has several overrides this and the next two.
    fn is_default_syntax(&self) -> bool {
        true
    }

    /// The directive that selects this syntax.
    fn syntax_directive(&self) -> &'static str {
        ""
    }

    /// A syntax to fall back on for a line that mentions `name`, if this one would take it for a keyword.
    fn syntax_for(&self, _name: &str) -> Option<Self> {
        None
    }

    /// Parses the rest of the statement that starts with `mnemonic`, which is in lower case, and encodes it.
    fn assemble(&self, mnemonic: &[u8], parser: &mut Parser, code: &mut Code) -> Result<(), String>;

    /// Carries out a directive that lays down data in the target's own way. Returns whether it was one.
    fn data_directive(&self, _name: &[u8], _: &mut Parser, _: &mut Code) -> Result<bool, String> {
        Ok(false)
    }

    /// Reads a whole file, if this syntax has no statements to speak of.
    fn read_memory_image(&self, _text: &[u8]) -> Option<MemoryImage> {
        None
    }

    /// Carries out a directive of the target's own. Returns whether it was one.
    fn directive(&mut self, name: &[u8], parser: &mut Parser) -> Result<bool, String>;

    /// Puts an instruction into words. The mnemonic is in lower case, and the operands are as written.
    fn explain(&self, _mnemonic: &str, _operands: &[&str]) -> Option<Explanation> {
        None
    }

    /// What the register of this name, without its `%`, is for.
    fn explain_register(&self, _name: &str) -> Option<String> {
        None
    }

    /// The DWARF number of the register at the parser's position, if there is one.
    fn frame_register(&self, parser: &mut Parser) -> Option<u16>;

    /// The relocation for `size` bytes of data whose symbol has one of [`Facts::modifiers`].
    fn modified_data(&self, size: u8, modifier: u8) -> Option<RelocationType>;

    /// The directive for a thread-local variable's offset in its module's block, in a word that may be misaligned.
    fn thread_offset(&self, name: &str) -> String {
        format!(".{}byte\t{name}", self.facts().machine.word_size)
    }
}

/// The bytes from address 0, or the faults with their offsets in the file.
pub type MemoryImage = Result<Vec<u8>, Vec<(usize, String)>>;

/// Reads one machine's code back as text.
#[derive(Clone, Copy)]
pub struct Disassembler {
    pub facts: &'static Facts,
    /// Appends the instruction that starts the bytes, which lie at the given address, and returns its size.
    pub decode: fn(&[u8], u64, AddressNamer, &mut String) -> Option<usize>,
}

/// Appends an address, with the name of what lies there.
pub type AddressNamer<'a> = &'a dyn Fn(u64, &mut String);

pub struct Facts {
    pub machine: &'static Machine,
    /// The relaxable branches, which [`Code::branch`] names by index.
    pub branches: &'static [Branch],
    pub frame: FrameFacts,
    /// Every section of code is aligned to at least this.
    pub instruction_align: u8,
    /// `#`, `@` or `!`: starts a comment anywhere in a line. `#` always does at the start.
    pub comment: u8,
    /// Marks `function` or `progbits` in a directive.
    pub type_marker: char,
    /// The directives that are printed for 1, 2, 4 and 8 bytes.
    pub data_directives: [&'static str; 4],
    /// The size of a `.word`.
    pub word_size: u8,
    /// Whether `.align` takes an exponent rather than a number of bytes.
    pub aligns_by_exponent: bool,
    /// The words that choose a symbol's relocation, between spaces: `symbol@word`, `symbol(word)` or `%word(symbol)`.
    /// [`crate::Value`] names one by index.
    pub modifiers: &'static str,
    /// `None` is GNU's.
    pub dialect: Option<Dialect>,
}

/// How the assembly language of a teaching machine departs from GNU's. In every such dialect, compiled code uses only
/// `.text`, `.data` and `.bss`; `/` and `%` are unsigned; a value that does not fit is an error; a number that is set
/// again keeps one symbol; and a number as a jump's target is a distance.
#[derive(Clone, Copy)]
pub struct Dialect {
    /// A name in the first column is a label, with or without a colon.
    pub has_margin_labels: bool,
    /// Instructions and numbers are padded to a multiple of their size.
    pub aligns_items: bool,
    /// A name that is neither defined nor declared global is an error, not a reference to another file.
    pub declares_externals: bool,
    /// Without it, zeroed variables are data like any other.
    pub has_bss: bool,
    /// The directive for a string with a zero at its end.
    pub string_directive: &'static str,
}

pub struct FrameFacts {
    pub code_align: u8,
    pub data_align: i8,
    pub return_register: u8,
    /// The rules at a function's first instruction.
    pub initial: &'static [Cfi],
}

/// A branch that takes its short form if that reaches.
#[derive(Clone, Copy)]
pub struct Branch {
    pub short: BranchForm,
    pub long: BranchForm,
    /// The relocation of the long form, for a target in another section.
    pub kind: RelocationType,
}

#[derive(Clone, Copy)]
pub struct BranchForm {
    pub bytes: [u8; 12],
    pub size: u8,
    /// Where `field` starts.
    pub offset: u8,
    /// [`Field::NONE`] leaves the target to the relocation, wherever it is.
    pub field: Field,
    /// Added to the distance from the field to the target.
    pub addend: i8,
}
