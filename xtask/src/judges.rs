//! The rows of `tests/judges.txt`.

use std::process::Command;

use anyhow::{Context, Result};

pub struct Judge {
    /// What runs our programs, and what runs the judge's.
    pub runners: [&'static str; 2],
    compiler: Vec<&'static str>,
}

/// No other compiler knows the ULM. This one has the same sizes and sign of `char`, but the other byte order.
const STAND_IN: &str = "ulm vitric env gcc -funsigned-char";

pub fn of(target: &str) -> Result<Judge> {
    let lines = include_str!("../../tests/judges.txt").lines().chain([STAND_IN]);
    let mut rows = lines.map(|line| line.split_whitespace().collect::<Vec<_>>());
    let row =
        rows.find(|row| row.first() == Some(&target)).with_context(|| format!("there is no judge for {target}"))?;
    Ok(Judge { runners: [row[1], row[2]], compiler: row[3..].into() })
}

impl Judge {
    pub fn compiler(&self) -> Command {
        let mut command = Command::new(self.compiler[0]);
        command.args(&self.compiler[1..]);
        command
    }
}
