//! Time and memory for very large inputs, and for a tenth of each. Linear growth gives a ratio of 10.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{self, output, time};

#[derive(clap::Args)]
pub struct Options {
    /// Only the inputs whose name holds one of these
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    #[arg(long, value_delimiter = ',', default_value = "0,1,2")]
    levels: Vec<String>,
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The binary to test, instead of a fresh release build
    #[arg(long)]
    vitric: Option<PathBuf>,
}

/// A name, the full size, and the files of a program of a given size. Each program prints what tcc's build does.
type Input = (&'static str, usize, fn(usize) -> Vec<String>);

const INPUTS: [Input; 9] = [
    ("statements in a function", 100_000, statements),
    ("cases in a switch", 50_000, cases),
    ("else if", 10_000, else_ifs),
    ("terms of a sum", 100_000, terms),
    ("live locals", 10_000, live_locals),
    ("bytes of an initialiser", 10_000_000, initialiser),
    ("bytes of a sparse array", 1 << 30, sparse_array),
    ("functions", 100_000, functions),
    ("object files", 5_000, object_files),
];

pub fn run(options: &Options) -> Result<()> {
    crate::debian::install(&["tcc", "time"])?;
    let vitric = shell::vitric(options.vitric.as_deref())?;
    println!(
        "{:40}{:>10}{:>10}{:>8}{:>10}{:>10}{:>8}",
        "", "tenth ms", "full ms", "ratio", "tenth MiB", "full MiB", "ratio"
    );
    let is_chosen = |name: &str| options.only.is_empty() || options.only.iter().any(|part| name.contains(part));
    for (name, size, files) in INPUTS.into_iter().filter(|(name, ..)| is_chosen(name)) {
        let [tenth, full] = [size / 10, size].map(|size| Program::new(&files(size)));
        let (tenth, full) = (tenth?, full?);
        for level in &options.levels {
            let measure = |program: &Program| program.measure(&vitric, level, options.rounds).context(name);
            let (tenth, full) = (measure(&tenth)?, measure(&full)?);
            let columns = |tenth: f64, full: f64| format!("{tenth:10.0}{full:10.0}{:8.1}", full / tenth);
            let (time, memory) = (columns(tenth.milliseconds, full.milliseconds), columns(tenth.mib, full.mib));
            println!("{:36}-O{level} {time}{memory}", format!("{size} {name}"));
        }
    }
    Ok(())
}

/// Processor time, and peak resident memory.
struct Cost {
    milliseconds: f64,
    mib: f64,
}

struct Program {
    folder: tempfile::TempDir,
    sources: Vec<PathBuf>,
    expected: Vec<u8>,
}

impl Program {
    fn new(files: &[String]) -> Result<Program> {
        let folder = tempfile::tempdir()?;
        let sources: Vec<PathBuf> = (0..files.len()).map(|index| format!("{index}.c").into()).collect();
        sources.iter().zip(files).try_for_each(|(name, text)| fs::write(folder.path().join(name), text))?;
        output(Command::new("tcc").args(&sources).args(["-o", "judged"]).current_dir(&folder))?;
        Ok(Program { expected: output(&mut Command::new(folder.path().join("judged")))?, folder, sources })
    }

    /// One file is timed from source to executable, and many from objects.
    fn measure(&self, vitric: &Path, level: &str, rounds: u32) -> Result<Cost> {
        let compiler = || {
            // A child of our own would count this process's memory too.
            let mut command = Command::new("time");
            command.args(["-f", "%M", "-o", "kib"]).arg(vitric).arg(format!("-O{level}")).current_dir(&self.folder);
            command
        };
        let mut inputs = self.sources.clone();
        if inputs.len() > 1 {
            output(compiler().arg("-c").args(&inputs))?;
            inputs.iter_mut().for_each(|input| _ = input.set_extension("o"));
        }
        let best =
            (0..rounds).try_fold(f64::MAX, |best, _| time(compiler().args(&inputs)).map(|it| best.min(it.cpu)))?;
        let kib: f64 = fs::read_to_string(self.folder.path().join("kib"))?.trim().parse()?;
        let printed = output(&mut Command::new(self.folder.path().join("a.out")))?;
        anyhow::ensure!(printed == self.expected, "the program prints something else at -O{level}");
        Ok(Cost { milliseconds: best * 1e3, mib: kib / 1024.0 })
    }
}

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// A file whose `main` prints `f` of a few numbers that the compiler cannot know.
fn with_main(declarations: &str, body: &str) -> Vec<String> {
    vec![format!(
        "int printf(const char *, ...);\nunsigned g[64];\n\
         __attribute__((noinline)) unsigned mix(unsigned x) {{ return g[x & 63] += x * 31 + 7; }}\n\
         {declarations}\nunsigned f(unsigned x) {{\n{body}}}\n\
         int main(int count, char **words) {{ for (int i = 0; i < 900; i += 97) printf(\"%u\\n\", f(count + i)); }}\n"
    )]
}

fn statements(size: usize) -> Vec<String> {
    let body = repeated(size, |n| match n % 7 {
        0 => format!("a += b * {n};\n"),
        1 => format!("g[{}] ^= a;\n", n % 64),
        2 => format!("if (a & {}) b -= c; else c += g[b & 63];\n", 1 << (n % 9)),
        3 => "c = mix(a ^ c);\n".into(),
        4 if n % 100 < 7 => "for (unsigned i = 0; i < (x & 7); i++) b += g[i];\n".into(),
        4 => "b = (b >> 3) + a;\n".into(),
        5 => format!("local[{}] += c;\n", n % 16),
        _ => "a ^= local[b & 15];\n".into(),
    });
    with_main("", &format!("unsigned a = x, b = 1, c = 2, local[16] = {{0}};\n{body}return a + b + c;\n"))
}

fn cases(size: usize) -> Vec<String> {
    let cases = repeated(size, |n| match n % 3 {
        0 => format!("case {}: a = x * {n}; break;\n", n + n / 1000 * 5000),
        1 => format!("case {}: b = mix(x + {n});\n", n + n / 1000 * 5000),
        _ => format!("case {}: a += b ^ {n}; break;\n", n + n / 1000 * 5000),
    });
    with_main("", &format!("unsigned a = 1, b = x;\nswitch (x) {{\n{cases}}}\nreturn a + b;\n"))
}

fn else_ifs(size: usize) -> Vec<String> {
    let chain = repeated(size, |n| format!("if (x == {}) a = mix(x + {n}); else\n", n * 3));
    with_main("", &format!("unsigned a;\n{chain}a = 5;\nreturn a;\n"))
}

fn terms(size: usize) -> Vec<String> {
    let terms = repeated(size, |n| match n % 3 {
        0 => format!("+ g[{}]\n", n % 64),
        1 => format!("+ (x ^ {n})\n"),
        _ => format!("+ {n}\n"),
    });
    with_main("", &format!("mix(x);\nreturn x {terms};\n"))
}

fn live_locals(size: usize) -> Vec<String> {
    let definitions = repeated(size, |n| format!("unsigned v{n} = mix(x + {n});\n"));
    let updates = repeated(size, |n| match n % 4 {
        0 => format!("if (v{n} & 1) v{n} = mix(v{});\n", (n + 1) % size),
        _ => format!("v{n} += v{};\n", (n * 7 + 3) % size),
    });
    let uses = repeated(size, |n| format!("x = x * 3 + v{n};\n"));
    with_main("", &format!("{definitions}for (int i = 0; i < (x & 3); i++) {{\n{updates}}}\n{uses}return x;\n"))
}

fn initialiser(size: usize) -> Vec<String> {
    let mut bytes = String::new();
    (0..size).for_each(|n| _ = write!(bytes, "{},{}", n * n / 7 % 256, if n % 16 == 15 { "\n" } else { "" }));
    with_main(&format!("const unsigned char data[] = {{\n{bytes}}};"), "return data[sizeof data - 1 - x];\n")
}

fn sparse_array(size: usize) -> Vec<String> {
    with_main(&format!("char data[{size}] = {{[{}] = 7}};", size / 2), "return data[sizeof data / 2 + x - 1];\n")
}

fn functions(size: usize) -> Vec<String> {
    let functions = repeated(size, |n| match n {
        0 => "unsigned f0(unsigned x) { return x; }\n".into(),
        _ => format!("unsigned f{n}(unsigned x) {{ return x & 1 ? f{}(x + {n}) : mix(x) * {n}; }}\n", n / 2),
    });
    with_main(&functions, &format!("return f{}(x);\n", size - 1))
}

fn object_files(size: usize) -> Vec<String> {
    let file = |n: usize| {
        format!(
            "unsigned f{0}(unsigned), v{n} = {n};\nunsigned f{n}(unsigned x) {{ return f{0}(x * 3 + v{n}); }}\n",
            n - 1
        )
    };
    let last = size - 1;
    let main = with_main(
        &format!("unsigned f{last}(unsigned), f0(unsigned x) {{ return x; }}"),
        &format!("return f{last}(x);\n"),
    );
    main.into_iter().chain((1..size).map(file)).collect()
}
