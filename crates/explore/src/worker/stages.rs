//! The jobs that look at one file.

use serde::Serialize;
use toolchain::inspect::{self, Explanation, Inspection, Stage};

use super::Bench;
use crate::message::Answer;
use crate::project::Language;

#[derive(Serialize)]
pub struct Help {
    instruction: Option<Explanation>,
    register: Option<String>,
}

impl Bench {
    pub fn inspect(&self, name: &str, stage: Stage) -> Result<Answer<Inspection>, String> {
        let file = self.project.file(name)?;
        let source = file.source().ok_or_else(|| format!("'{name}' is not compiled by itself"))?;
        let (options, _) = self.project.options(file.language, &[], self.read_options)?;
        let (inspection, reports) = self.project.in_memory().inspect(&source, stage, &options, &self.cores);
        Ok(Answer::new(inspection, &reports))
    }

    /// Explains the instruction in `line`, and `word` if it is a register.
    pub fn explain(&self, line: &str, word: &str) -> Result<Answer<Help>, String> {
        let (options, _) = self.project.options(Language::Assembly, &[], self.read_options)?;
        Ok(Answer::done(Help {
            instruction: inspect::explain(line, &options),
            register: inspect::explain_register(word, &options),
        }))
    }
}
