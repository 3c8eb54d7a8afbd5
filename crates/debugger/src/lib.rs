//! A simulated program seen through its debug data: moving through it both ways, its frames and variables, and
//! explanations of how it ended. It prints nothing; `vitric debug` and the explorer are shells over a [`Session`].

mod explain;
mod expression;
mod frames;
mod motion;
mod points;

pub use debuginfo::{self, Limits, Value, ValueKind};
use debuginfo::{DebugInfo, Position};
pub use explain::{Explanation, Leak};
pub use expression::Evaluated;
pub use frames::{Frame, SavedRegister};
pub use motion::{Direction, Motion, Pause};
pub use points::{Point, PointKind};
use sim::{Group, Process, Register};

pub struct Session {
    pub process: Process,
    pub info: DebugInfo,
    points: Vec<Point>,
    last_point: usize,
    /// The registers before the last motion.
    previous: Vec<u128>,
}

/// A place in the code. Several share an address where calls were inlined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub address: u64,
    pub function: Option<String>,
    pub source: Option<Source>,
    pub is_inlined: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// As the compiler was given it.
    pub file: String,
    pub path: std::path::PathBuf,
    pub line: u32,
    /// In bytes from 1, or 0 if unknown.
    pub column: u32,
}

impl std::fmt::Display for Location {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.function.as_deref().unwrap_or("?"))?;
        match &self.source {
            Some(Source { file, line, .. }) => write!(out, " at {file}:{line}")?,
            None => write!(out, " at {:#x}", self.address)?,
        }
        out.write_str(if self.is_inlined { " (inlined)" } else { "" })
    }
}

/// A register as it is now.
#[derive(Clone, Debug)]
pub struct RegisterValue<'s> {
    pub register: &'s Register,
    pub value: u128,
    /// By the last motion.
    pub has_changed: bool,
}

impl RegisterValue<'_> {
    /// What the bits most likely mean: a signed number, a floating one, or the flags that are set.
    pub fn meaning(&self) -> String {
        let (value, bits) = (self.value, u32::from(self.register.bits));
        let format = sim::float::Format::ALL.into_iter().find(|format| format.bits() == bits);
        match self.register.group {
            Group::General => ((value << (128 - bits)) as i128 >> (128 - bits)).to_string(),
            Group::Flags(names) => {
                let set: Vec<_> = names.iter().filter(|(bit, _)| value >> bit & 1 == 1).map(|flag| flag.1).collect();
                format!("[{}]", set.join(" "))
            }
            Group::Float => format.map(|format| format.text(value)).unwrap_or_default(),
            Group::Vector => {
                format!("double {:?}, float {:?}", f64::from_bits(value as u64), f32::from_bits(value as u32))
            }
            Group::Special => String::new(),
        }
    }
}

impl Session {
    pub fn new(process: Process, info: DebugInfo) -> Session {
        let mut session = Session { process, info, points: Vec::new(), last_point: 0, previous: Vec::new() };
        session.remember_registers();
        session
    }

    /// Makes the registers as they are now the ones that [`RegisterValue::has_changed`] compares with.
    pub fn remember_registers(&mut self) {
        let (processor, count) = (self.process.processor(), self.process.registers().len());
        self.previous.clear();
        self.previous.extend((0..count).map(|index| processor.register(index)));
    }

    pub fn registers(&self) -> impl Iterator<Item = RegisterValue<'_>> {
        self.process.registers().iter().zip(&self.previous).enumerate().map(|(index, (register, &previous))| {
            let value = self.process.processor().register(index);
            RegisterValue { register, value, has_changed: value != previous }
        })
    }

    pub fn source(&self, Position { file, line, column }: Position) -> Source {
        let lines = self.info.lines();
        Source { file: lines.name(file).to_string_lossy().into_owned(), path: lines.path(file).into(), line, column }
    }

    /// The innermost comes first, and there is always one.
    pub fn locations(&self, address: u64) -> Vec<Location> {
        let symbol = self.process.image().symbol_at(address).map(|symbol| symbol.name.as_str());
        let locate = |frame: debuginfo::SourceFrame| Location {
            address,
            function: if self.info.function_at(address).is_some() { frame.function } else { symbol }.map(String::from),
            source: frame.position.map(|position| self.source(position)),
            is_inlined: frame.is_inlined,
        };
        self.info.source_frames(address).into_iter().map(locate).collect()
    }

    /// Where the program is.
    pub fn location(&self) -> Location {
        self.locations(self.process.program_counter()).swap_remove(0)
    }
}
