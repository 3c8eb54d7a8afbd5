//! Questions about a target's assembly language.

use asm::Isa;
use serde::Serialize;
use targets::{ForMachine, Machine};

use crate::{Choice, Options, Target};

#[derive(Debug, Serialize)]
pub struct Explanation {
    pub meaning: String,
    pub effect: String,
}

/// What [`Isa`] has to say about one piece of text, as a line and as a register's name.
struct Answers {
    instruction: Option<asm::explain::Explanation>,
    register: Option<String>,
    comment: char,
    is_default_syntax: bool,
}

struct Ask<'a>(&'a str);

impl ForMachine for Ask<'_> {
    type Output = Answers;

    fn run<M: Machine>(self, isa: M::Isa) -> Answers {
        Answers {
            instruction: asm::explain::line(isa, self.0),
            register: isa.explain_register(self.0),
            comment: isa.facts().comment as char,
            is_default_syntax: isa.is_default_syntax(),
        }
    }
}

/// Puts the instruction in a line into plain words.
pub fn explain(line: &str, options: &Options) -> Option<Explanation> {
    options.dispatch(Ask(line)).instruction.map(|it| Explanation { meaning: it.meaning, effect: it.effect })
}

pub fn explain_register(name: &str, options: &Options) -> Option<String> {
    options.dispatch(Ask(name.trim_start_matches('%'))).register
}

pub fn comment_mark(options: &Options) -> char {
    options.dispatch(Ask("")).comment
}

/// Whether `-masm=intel` makes a difference.
pub fn has_intel_syntax(target: Target) -> bool {
    let has_own_second_syntax = target.facts().choices.iter().any(|choice| choice.1 == Choice::SecondSyntax);
    !has_own_second_syntax && !targets::dispatch(target, true, Ask("")).is_default_syntax
}
