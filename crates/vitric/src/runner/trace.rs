//! `--trace`: a line for each instruction, with what it changed.

use std::fmt::Write as _;
use std::io::{BufWriter, Write as _};

use toolchain::debugger::{RegisterValue, Session};
use toolchain::sim::{Group, Purpose};

/// Of a longer write, such as a system call's, only the place and the size are shown.
const LONGEST_SHOWN: usize = 16;

pub fn run(session: &mut Session) {
    let mut out = BufWriter::new(std::io::stderr());
    while session.process.stop().is_none() {
        let (address, steps, printed) =
            (session.process.program_counter(), session.process.steps(), session.process.output_length());
        let text = instruction(session, address);
        session.remember_registers();
        session.process.run(1);
        if session.process.steps() > steps {
            _ = writeln!(out, "{}", format!("{text:71} {}", changes(session)).trim_end());
        }
        if session.process.output_length() > printed {
            _ = out.flush().and(session.process.flush());
        }
    }
}

/// An address, its name and the instruction there.
pub fn instruction(session: &Session, address: u64) -> String {
    let text = session.process.disassemble(address).map_or("(no instruction)".into(), |(text, _)| text);
    format!("{:31} {text}", session.process.describe(address) + ":")
}

fn shown(register: &RegisterValue) -> String {
    match register.register.group {
        Group::Flags(_) => register.meaning(),
        _ => format!("{:#x}", register.value),
    }
}

/// The registers that have changed, and the memory that the last instruction wrote.
pub fn changes(session: &Session) -> String {
    let (process, mut text) = (&session.process, String::new());
    for register in session.registers().filter(|register| register.has_changed) {
        _ = write!(text, "{}={} ", register.register.name, shown(&register));
    }
    for write in process.accesses().iter().filter(|access| access.purpose == Purpose::Write && access.size > 0) {
        let (address, mut bytes) =
            (write.address / u64::from(process.facts().unit), vec![0; write.size.min(LONGEST_SHOWN)]);
        if write.size > LONGEST_SHOWN {
            _ = write!(text, "[{address:#x}]=({} bytes) ", write.size);
        } else if process.stop().is_none() && process.read(address, &mut bytes).is_some() {
            if !process.facts().big_endian {
                bytes.reverse();
            }
            _ = write!(
                text,
                "[{address:#x}]=0x{} ",
                bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>()
            );
        }
    }
    text.trim_end().into()
}
