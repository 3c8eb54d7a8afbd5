//! What lies outside the machine: the console, files and clocks.
//!
//! The outside cannot be undone, so its replies are kept. A step that runs again, after going back or in the twin of a
//! checked run, gets the same reply and has no second effect.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use crate::linux::Descriptors;
use crate::{Bus, Limit, Options, Stop, Trap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Input,
    Output,
    Errors,
}

pub trait Console: Send {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize>;

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()>;

    /// Passes on what it has held back.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn is_terminal(&self, _stream: Stream) -> bool {
        false
    }
}

/// A console in memory. Clones share their contents, so one can be kept to read the output.
#[derive(Clone, Default)]
pub struct Buffers(Arc<Mutex<(VecDeque<u8>, Vec<u8>)>>);

impl Buffers {
    pub fn with_input(input: &[u8]) -> Buffers {
        Buffers(Arc::new(Mutex::new((input.iter().copied().collect(), Vec::new()))))
    }

    fn lock(&self) -> MutexGuard<'_, (VecDeque<u8>, Vec<u8>)> {
        self.0.lock().expect("no user of the buffers panics")
    }

    /// Both output streams, in the order of writing.
    pub fn output(&self) -> Vec<u8> {
        self.lock().1.clone()
    }
}

impl Console for Buffers {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        io::Read::read(&mut self.lock().0, bytes)
    }

    fn write(&mut self, _: Stream, bytes: &[u8]) -> io::Result<()> {
        self.lock().1.extend(bytes);
        Ok(())
    }

    /// So that a C library writes each line as it ends.
    fn is_terminal(&self, stream: Stream) -> bool {
        stream != Stream::Input
    }
}

/// The result of a request, which is a negated error number on failure, and the bytes that come with it.
#[derive(Clone, Default)]
pub(crate) struct Reply {
    pub result: i64,
    pub bytes: Vec<u8>,
}

pub(crate) struct Outside {
    pub console: Box<dyn Console>,
    pub descriptors: Descriptors,
    pub started: SystemTime,
    /// How far the clocks are ahead of the host's, by sleeps that were not waited for.
    pub skipped: Duration,
}

/// How far a run has come in its dealings with the outside.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    pub replies: u64,
    /// The bytes written to the console, and to anything.
    pub shown: u64,
    pub written: u64,
}

pub struct World {
    outside: Outside,
    most_output: u64,
    pub(crate) position: Position,
    /// `None` if no step will run twice.
    replies: Option<VecDeque<Reply>>,
    forgotten: u64,
    pub(crate) kept_bytes: usize,
}

impl World {
    pub(crate) fn new(console: Box<dyn Console>, options: &Options) -> World {
        let descriptors = Descriptors::new(options.sandbox);
        let outside = Outside { console, descriptors, started: SystemTime::now(), skipped: Duration::ZERO };
        let (replies, most_output) = ((options.check || options.history > 0).then(VecDeque::new), options.most_output);
        World { outside, most_output, position: Position::default(), replies, forgotten: 0, kept_bytes: 0 }
    }

    pub(crate) fn ask(&mut self, request: impl FnOnce(&mut Outside) -> Reply) -> Reply {
        let index = (self.position.replies - self.forgotten) as usize;
        self.position.replies += 1;
        let Some(replies) = &mut self.replies else { return request(&mut self.outside) };
        if index == replies.len() {
            replies.push_back(request(&mut self.outside));
            self.kept_bytes += size_of::<Reply>() + replies[index].bytes.len();
        }
        replies[index].clone()
    }

    pub(crate) fn forget_before(&mut self, position: Position) {
        if let Some(replies) = &mut self.replies {
            let dropped = replies.drain(..(position.replies - self.forgotten) as usize);
            self.kept_bytes -= dropped.map(|reply| size_of::<Reply>() + reply.bytes.len()).sum::<usize>();
            self.forgotten = position.replies;
        }
    }

    /// Passes to `write` as much as the limit on output allows. Its reply has a byte if that went to the console.
    pub(crate) fn output(
        &mut self,
        bytes: &[u8],
        bus: &mut Bus,
        write: impl FnOnce(&mut Outside, &[u8]) -> Reply,
    ) -> Result<i64, Trap> {
        let allowed = &bytes[..(bytes.len() as u64).min(self.most_output - self.position.written) as usize];
        let reply = self.ask(|outside| write(outside, allowed));
        let count = reply.result.clamp(0, allowed.len() as i64) as u64;
        self.position.written += count;
        self.position.shown += if reply.bytes.is_empty() { 0 } else { count };
        if allowed.len() < bytes.len() { Err(bus.end(Stop::Limit(Limit::Output))) } else { Ok(reply.result) }
    }

    /// For a bare machine: writes to the console. Says whether that worked.
    pub fn put(&mut self, stream: Stream, bytes: &[u8], bus: &mut Bus) -> Result<bool, Trap> {
        let write = |outside: &mut Outside, bytes: &[u8]| match outside.console.write(stream, bytes) {
            Ok(()) => Reply { result: bytes.len() as i64, bytes: vec![1] },
            Err(_) => Reply { result: -1, bytes: Vec::new() },
        };
        Ok(self.output(bytes, bus, write)? >= 0)
    }

    /// For a bare machine: reads up to `most` bytes from the console, and none at its end.
    pub fn get(&mut self, most: usize) -> Vec<u8> {
        let read = |outside: &mut Outside| {
            let mut bytes = vec![0; most.min(1 << 16)];
            let count = outside.console.read(&mut bytes).unwrap_or(0);
            Reply { result: 0, bytes: bytes[..count].into() }
        };
        self.ask(read).bytes
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.outside.console.flush()
    }

    pub fn is_terminal(&self, stream: Stream) -> bool {
        self.outside.console.is_terminal(stream)
    }
}
