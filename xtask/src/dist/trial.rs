//! Uses the archive as an ordinary user, in a root folder that holds nothing else: no C library, headers or shell.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::shell::{self, output};

const NOBODY: &str = "65534";
const EXAMPLES: &str = "/usr/share/doc/vitric/examples";
/// A script that gives the root folder `$0` the devices from which the explorer takes its secret, and runs the rest.
const MOUNTING: &str =
    r#"for name in random urandom; do : >> "$0/dev/$name"; mount --bind /dev/$name "$0/dev/$name"; done; exec "$@""#;
const HELLO: &str = "Hello, world!\n";

/// Each command and what it prints. `@` stands for the folder of the examples.
const STEPS: &[(&str, &str)] = &[
    ("vitric run @/hello.c", HELLO),
    ("vitric -O2 @/roots.c -o roots -lm", ""),
    ("./roots 81", "9\n"),
    ("vitric run --check @/hello.c", HELLO),
    ("vitric run --target=i386 @/hello.c", HELLO),
    ("vitric run --target=arm @/hello.c", HELLO),
    ("vitric run --target=sparc @/hello.c", HELLO),
    ("vitric run --target=ulm @/hello.c", HELLO),
    ("vitric aliases . ulm larc scc", ""),
    ("./ulmcc -o main.s @/ulm/greet/main.c", ""),
    ("./ulmas -o main.o main.s", ""),
    ("./ulmas -o others.o @/ulm/greet/say.s @/ulm/crt0.s", ""),
    ("./ulmld -o greet main.o others.o", ""),
    ("./ulm greet", "Hello from C,\nthrough assembly.\n"),
    ("./scc @/larc/minutes.c -o minutes.s", ""),
    ("./asm minutes.s", ""),
    ("./sim minutes.out", "3\n20\n"),
];

const JOB: &str = r##"{"job": "run", "run": {"arguments": "", "input": "", "check": false},
    "project": {"target": "x86_64", "level": "2", "flags": "", "intel": false, "files": [{"name": "a.c", "language": "c",
    "text": "#include <stdio.h>\nint main(void) { printf(\"<%d>\", 6 * 7); }"}]}}"##;

pub fn run(archive: &Path) -> Result<()> {
    let root = tempfile::tempdir()?;
    for (folder, mode) in
        [("", 0o755), ("usr", 0o755), ("dev", 0o755), ("proc", 0o755), ("home", 0o777), ("tmp", 0o777)]
    {
        fs::create_dir_all(root.path().join(folder))?;
        fs::set_permissions(root.path().join(folder), Permissions::from_mode(mode))?;
    }
    shell::run(
        Command::new("tar").args(["--strip-components=1", "-xf"]).arg(archive).current_dir(root.path().join("usr")),
    )?;
    for (line, expected) in STEPS {
        let printed = String::from_utf8(output(&mut inside(root.path(), line)?)?)?;
        ensure!(printed == *expected, "'{line}' printed {printed:?}, not {expected:?}");
    }
    explore(inside(root.path(), "vitric explore --no-open --port 0")?)
}

fn inside(root: &Path, line: &str) -> Result<Command> {
    let (outer, inner) = match shell::is_root()? {
        true => (None, ["--setuid", NOBODY, "--setgid", NOBODY]),
        false => (Some("--map-root-user"), ["--map-user", NOBODY, "--map-group", NOBODY]),
    };
    let mut command = Command::new("unshare");
    command.env_clear().envs([("PATH", "/usr/bin:/bin"), ("HOME", "/home")]).args(outer);
    command.args(["--mount", "sh", "-ec", MOUNTING]).arg(root);
    command.args(["unshare", "--pid", "--fork", "--mount-proc", "--wd=/home", "--root"]).arg(root).args(inner);
    command.args(line.replace('@', EXAMPLES).split(' '));
    Ok(command)
}

/// The leader of a group of processes, which all end with this.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        // SAFETY: the call takes no pointer. The leader has not been waited for, so the number is still its own.
        unsafe { libc::killpg(self.0.id() as libc::pid_t, libc::SIGKILL) };
        _ = self.0.wait();
    }
}

fn explore(mut command: Command) -> Result<()> {
    let mut server = Group(command.process_group(0).stdout(Stdio::piped()).spawn()?);
    let mut lines = BufReader::new(server.0.stdout.as_mut().context("its output is a pipe")?).lines();
    let line = lines.next().context("the explorer did not start")??;
    let (host, path) =
        line.split_once("http://").and_then(|(_, url)| url.split_once('/')).context("it gave no address")?;
    let ask = |method: &str, name: &str, body: &str| -> Result<String> {
        let (mut stream, mut answer, length) = (TcpStream::connect(host)?, String::new(), body.len());
        write!(stream, "{method} /{path}{name} HTTP/1.0\r\nHost: {host}\r\nContent-Length: {length}\r\n\r\n{body}")?;
        stream.read_to_string(&mut answer)?;
        Ok(answer)
    };
    for (answer, expected) in [(ask("GET", "", "")?, "<script"), (ask("POST", "api/job", JOB)?, "<42>")] {
        ensure!(answer.contains(expected), "the explorer's answer has no '{expected}':\n{answer}");
    }
    Ok(())
}
