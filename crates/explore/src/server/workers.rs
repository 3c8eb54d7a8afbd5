//! The server's side of the workers. A worker is killed when it is dropped, as it is when the page gives up a request.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdout, Command};

use crate::message::Answer;
use crate::worker;

const LONGEST_JOB: Duration = Duration::from_secs(10);
const LARGEST_ANSWER: u64 = 64 << 20;
/// Programs that are being stepped. One more ends the least recently used, which its page can then replay.
const MOST_SESSIONS: usize = 8;

struct Worker {
    child: Child,
    answers: BufReader<ChildStdout>,
}

pub struct Workers {
    program: PathBuf,
    sessions: Mutex<Vec<(String, Worker)>>,
}

impl Worker {
    /// The error is what to tell the user.
    async fn ask(&mut self, request: &[u8]) -> Result<Vec<u8>, String> {
        let exchange = async {
            let requests = self.child.stdin.as_mut().expect("the input is a pipe");
            let mut answer = Vec::new();
            // Only a line's end tells the worker that a request is whole, and JSON needs none of its own.
            let line: Vec<u8> = request.iter().copied().filter(|&byte| byte != b'\n').chain([b'\n']).collect();
            if requests.write_all(&line).await.is_ok() {
                _ = (&mut self.answers).take(LARGEST_ANSWER).read_until(b'\n', &mut answer).await;
            }
            match answer.last() {
                Some(b'\n') => Ok(answer),
                _ if answer.len() as u64 == LARGEST_ANSWER => Err("the result is too large to show".into()),
                _ => Err(self.last_words().await),
            }
        };
        let too_long = format!("this took more than {} seconds, so it was stopped", LONGEST_JOB.as_secs());
        tokio::time::timeout(LONGEST_JOB, exchange).await.unwrap_or(Err(too_long))
    }

    async fn last_words(&mut self) -> String {
        let mut words = String::new();
        if let Some(errors) = self.child.stderr.take() {
            _ = errors.take(4096).read_to_string(&mut words).await;
        }
        if words.starts_with("memory allocation") {
            return format!("this needs more than {} MiB of memory, so it was stopped", worker::MOST_MEMORY >> 20);
        }
        let status = self.child.wait().await.map(|status| status.to_string()).unwrap_or_default();
        format!("the compiler stopped unexpectedly ({status})\n{}", words.trim())
    }
}

fn failure(reason: String) -> Vec<u8> {
    serde_json::to_vec(&Answer::<()>::failed(reason)).expect("an answer is plain data")
}

impl Workers {
    pub fn new() -> io::Result<Workers> {
        // This path stays right even if the file is replaced by a newer build.
        let program = toolchain::host::own_program()?;
        Ok(Workers { program, sessions: Mutex::default() })
    }

    fn start(&self) -> Result<Worker, String> {
        let mut command = Command::new(&self.program);
        command.args(["explore", worker::OPTION]).env_clear().kill_on_drop(true);
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = child.map_err(|error| format!("cannot start the compiler: {}", toolchain::describe(&error)))?;
        Ok(Worker { answers: BufReader::new(child.stdout.take().expect("the output is a pipe")), child })
    }

    pub async fn once(&self, request: &[u8]) -> Vec<u8> {
        async { self.start()?.ask(request).await }.await.unwrap_or_else(failure)
    }

    /// Asks the worker that has answered this session so far, or else a new one.
    pub async fn in_session(&self, id: String, request: &[u8]) -> Vec<u8> {
        let sessions = || self.sessions.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = sessions().extract_if(.., |session| session.0 == id).last();
        let earlier = earlier.and_then(|(_, mut worker)| matches!(worker.child.try_wait(), Ok(None)).then_some(worker));
        let exchange = async {
            let mut worker = earlier.map_or_else(|| self.start(), Ok)?;
            let answer = worker.ask(request).await?;
            let mut sessions = sessions();
            sessions.insert(0, (id, worker));
            sessions.truncate(MOST_SESSIONS);
            Ok(answer)
        };
        exchange.await.unwrap_or_else(failure)
    }
}
