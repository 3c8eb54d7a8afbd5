//! `vitric objdump`: what is in an object, an executable or an archive.

use std::io::{self, BufWriter, Write};

use dump::Parts;
use toolchain::describe;

const USAGE: &str = "usage: vitric objdump OPTIONS FILES; the options are -d (disassembly), -t (symbols), \
    -r (relocations), -h (sections) and -x (the last three)";
const LONG_OPTIONS: [(&str, &str); 6] = [
    ("--disassemble", "-d"),
    ("--syms", "-t"),
    ("--reloc", "-r"),
    ("--section-headers", "-h"),
    ("--headers", "-h"),
    ("--all-headers", "-x"),
];

pub fn run(arguments: &[String]) -> Result<(), String> {
    let mut out = BufWriter::new(io::stdout().lock());
    let (options, files): (Vec<_>, Vec<_>) = arguments.iter().partition(|argument| argument.starts_with('-'));
    if options.iter().any(|option| matches!(option.as_str(), "--version" | "--help")) {
        _ = writeln!(out, "vitric objdump {}\n{USAGE}", env!("CARGO_PKG_VERSION"));
    } else {
        let parts = options.into_iter().try_fold(Parts::default(), |parts, option| with_option(parts, option))?;
        if parts == Parts::default() || files.is_empty() {
            return Err(USAGE.into());
        }
        for path in files {
            let show = |bytes: Vec<u8>| dump::show(path, &bytes, parts, &toolchain::disassemblers(), &mut out);
            std::fs::read(path).and_then(show).map_err(|error| format!("{path}: {}", describe(&error)))?;
        }
    }
    out.flush().map_err(|error| format!("standard output: {}", describe(&error)))
}

fn with_option(mut parts: Parts, option: &str) -> Result<Parts, String> {
    let short = LONG_OPTIONS.iter().find(|names| names.0 == option).map_or(option, |names| names.1);
    for letter in short[1..].chars() {
        match letter {
            'd' => parts.code = true,
            't' => parts.symbols = true,
            'r' => parts.relocations = true,
            'h' => parts.sections = true,
            'x' => parts = Parts { sections: true, symbols: true, relocations: true, ..parts },
            _ => return Err(format!("'{option}' is not a supported option; {USAGE}")),
        }
    }
    Ok(parts)
}
