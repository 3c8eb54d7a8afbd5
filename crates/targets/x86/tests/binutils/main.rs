//! The assembler and the linker for x86, judged against GNU as and GNU ld on gcc's output.

mod assembler;
mod linker;

use judge::Judge;
use vitric_x86::{Mode, Syntax, X86};

const JUDGE: Judge<X86> = Judge { isa: X86::new(Mode::Bits64, Syntax::Att), assembler: "as" };
const I386: X86 = X86::new(Mode::Bits32, Syntax::Att);
