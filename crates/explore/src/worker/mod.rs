//! A child process that answers requests, each a line of JSON, until its input ends.
//!
//! Its projects are in memory, so no job has a reason to open a file. Where the system allows, it also gives up the
//! right to.

mod image;
mod listings;
mod objects;
pub mod program;
mod stages;
mod stepping;

use std::io::{self, BufRead, Write};

use serde::{Deserialize, Serialize};

use self::program::Run;
use self::stepping::Stepped;
use crate::ReadOptions;
use crate::message::Answer;
use crate::outside::confine;
use crate::project::Project;

pub const OPTION: &str = "--worker";
pub const MOST_MEMORY: u64 = 1 << 30;

#[derive(Deserialize)]
struct Request {
    project: Project,
    #[serde(flatten)]
    job: Job,
}

#[derive(Deserialize)]
#[serde(tag = "job", rename_all = "camelCase")]
enum Job {
    Inspect {
        file: String,
        stage: toolchain::inspect::Stage,
    },
    Explain {
        line: String,
        word: String,
    },
    /// Only the messages about all the files.
    Compile,
    Run {
        run: Run,
    },
    Image,
    MemoryMap {
        run: Run,
    },
    Step(stepping::Request),
}

/// What every job starts from.
struct Bench {
    project: Project,
    read_options: ReadOptions,
    cores: toolchain::Cores,
}

impl Bench {
    fn new(project: Project, read_options: ReadOptions) -> Bench {
        Bench { project, read_options, cores: toolchain::Cores::new(None) }
    }
}

/// Goes to the page as hexadecimal digits, since its numbers have only 53 bits.
#[derive(Clone, Copy)]
struct Address(u64);

impl Serialize for Address {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:x}", self.0))
    }
}

pub fn serve(read_options: ReadOptions) -> io::Result<()> {
    confine::limit_self(MOST_MEMORY);
    let mut stepped = None;
    for line in io::stdin().lock().lines() {
        let mut answer =
            answer(&line?, read_options, &mut stepped).unwrap_or_else(|reason| json(Answer::<()>::failed(reason)));
        answer.push(b'\n');
        io::stdout().lock().write_all(&answer)?;
    }
    Ok(())
}

fn json(answer: Answer<impl Serialize>) -> Vec<u8> {
    serde_json::to_vec(&answer).expect("an answer is plain data")
}

fn answer(line: &str, read_options: ReadOptions, stepped: &mut Option<Stepped>) -> Result<Vec<u8>, String> {
    let Request { project, job } =
        serde_json::from_str(line).map_err(|error| format!("the request is malformed: {error}"))?;
    project.check_names()?;
    let bench = Bench::new(project, read_options);
    Ok(match job {
        Job::Inspect { file, stage } => json(bench.inspect(&file, stage)?),
        Job::Explain { line, word } => json(bench.explain(&line, &word)?),
        Job::Compile => json(bench.check()?),
        Job::Run { run } => json(bench.run(&run)?),
        Job::Image => json(bench.image()?),
        Job::MemoryMap { run } => json(bench.memory_map(&run)?),
        Job::Step(request) => json(bench.step(request, stepped)?),
    })
}
