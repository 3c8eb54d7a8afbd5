//! The options that `vitric run` and `vitric debug` have for the simulator.

use std::ffi::OsString;

use toolchain::sim;

type Result<T> = std::result::Result<T, String>;

/// What `vitric debug` may spend on going back.
const HISTORY: usize = 256 << 20;

#[derive(Clone, Debug, Default)]
pub struct Simulation {
    /// One of these options was given, so even a program that could run natively is simulated.
    pub is_wanted: bool,
    pub is_debugged: bool,
    pub options: sim::Options,
    pub shows_stats: bool,
    pub report_path: Option<String>,
    /// The file that stands for the program's standard input.
    pub input_path: Option<String>,
}

impl Simulation {
    pub fn debugged() -> Simulation {
        let options = sim::Options { history: HISTORY, ..Default::default() };
        Simulation { is_wanted: true, is_debugged: true, options, ..Simulation::default() }
    }

    /// Says whether the argument is one of these options. `next` gives the argument after it.
    pub fn take(&mut self, argument: &str, next: impl FnOnce() -> Option<String>) -> Result<bool> {
        let (name, joined) = argument.split_once('=').map_or((argument, None), |(name, value)| (name, Some(value)));
        let value = || joined.map(String::from).or_else(next).ok_or_else(|| format!("missing argument to '{name}'"));
        match (name, joined) {
            ("--sim", None) => {}
            ("--check", None) => self.options.check = true,
            ("--trace", None) => self.options.traces = true,
            ("--stats", None) => self.shows_stats = true,
            ("--sandbox", None) => self.options.sandbox = true,
            ("--random-memory", None) => {
                self.options.random_memory = Some(std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0));
            }
            ("--random-memory", Some(seed)) => self.options.random_memory = Some(quantity(name, seed, 1000)?),
            ("--max-steps", _) => self.options.most_steps = quantity(name, &value()?, 1000)?,
            ("--max-memory", _) => self.options.most_memory = quantity(name, &value()?, 1024)?,
            ("--max-output", _) => self.options.most_output = quantity(name, &value()?, 1024)?,
            ("--report", _) => self.report_path = Some(value()?),
            ("--input", _) => self.input_path = Some(value()?),
            _ => return Ok(false),
        }
        self.is_wanted = true;
        Ok(true)
    }

    /// The options with the program's arguments. In a sandbox it has no environment, which may hold secrets.
    pub fn options_for(&self, name: &str, arguments: &[OsString]) -> sim::Options {
        let bytes = |text: &OsString| text.as_encoded_bytes().to_vec();
        let variables = std::env::vars_os().filter(|_| !self.options.sandbox);
        sim::Options {
            arguments: [name.into()].into_iter().chain(arguments.iter().map(bytes)).collect(),
            environment: variables.map(|(name, value)| [bytes(&name), bytes(&value)].join(&b'=')).collect(),
            ..self.options.clone()
        }
    }
}

/// A whole number, which `K`, `M` or `G` multiplies by a power of `thousand`.
fn quantity(option: &str, text: &str, thousand: u64) -> Result<u64> {
    let power = ["k", "m", "g"].iter().position(|suffix| text.to_ascii_lowercase().ends_with(suffix));
    let (digits, factor) = power.map_or((text, 1), |power| (&text[..text.len() - 1], thousand.pow(power as u32 + 1)));
    let number = digits.parse::<u64>().ok().and_then(|number| number.checked_mul(factor));
    number.ok_or_else(|| format!("invalid value '{text}' for '{option}'; it takes a number such as 5000 or 64M"))
}
