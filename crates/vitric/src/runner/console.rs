//! A simulated program's console as our own standard streams.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Read, Stdout, Write};

use toolchain::sim::{Console, Stream};

use crate::simulation::Simulation;

pub struct Standard {
    input: Option<BufReader<File>>,
    /// The debugger's commands come from standard input too, so the program gets no more than a line at a time.
    shares_input: bool,
    /// A bare machine writes a byte at a time.
    output: BufWriter<Stdout>,
}

impl Standard {
    pub fn new(simulation: &Simulation) -> Result<Standard, String> {
        let open = |path| File::open(path).map_err(|error| format!("{path}: {}", toolchain::describe(&error)));
        let input = simulation.input_path.as_ref().map(open).transpose()?.map(BufReader::new);
        Ok(Standard { input, shares_input: simulation.is_debugged, output: BufWriter::new(io::stdout()) })
    }
}

impl Console for Standard {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.flush()?;
        match &mut self.input {
            Some(file) => file.read(bytes),
            None if self.shares_input => {
                let mut line = Vec::new();
                io::stdin().lock().take(bytes.len() as u64).read_until(b'\n', &mut line)?;
                line.as_slice().read(bytes)
            }
            None => io::stdin().read(bytes),
        }
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        if stream == Stream::Errors {
            return self.flush().and(io::stderr().write_all(bytes));
        }
        self.output.write_all(bytes)?;
        // Whoever writes more at once has a buffer of its own, and needs to know whether the write worked.
        if bytes.len() > 1 { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }

    /// In the debugger, each line should appear as it is printed.
    fn is_terminal(&self, stream: Stream) -> bool {
        match stream {
            Stream::Input => self.input.is_none() && io::stdin().is_terminal(),
            Stream::Output => self.shares_input || io::stdout().is_terminal(),
            Stream::Errors => io::stderr().is_terminal(),
        }
    }
}
