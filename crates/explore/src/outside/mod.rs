//! Running programs that are not ours on text that may be a stranger's.
//!
//! The program sees a copy of the project, its own installation and the system's libraries, all read-only, and has no
//! network. Where the system cannot promise that, it is not run.

pub mod compilers;
#[cfg_attr(target_os = "linux", path = "confine/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "confine/portable.rs")]
pub mod confine;
pub mod python;

use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;
use std::{env, fs, io};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use crate::project::Project;

#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux confines a program"))]
pub struct Limits {
    pub seconds: u64,
    pub memory: u64,
    pub output: u64,
    /// A compiler's driver starts the compiler proper.
    pub may_start_programs: bool,
}

/// A program and the parts of its installation that it needs.
#[derive(Clone)]
struct Installation {
    program: PathBuf,
    folders: Vec<PathBuf>,
}

#[derive(Default)]
struct Finished {
    output: Vec<u8>,
    errors: Vec<u8>,
    /// `None` if it was stopped, and `limit` says why.
    status: Option<ExitStatus>,
    limit: Option<String>,
}

/// The folders of `PATH`. A relative one would depend on where the server was started, and is left out.
fn path_folders() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute()).collect()
}

fn write_project(project: &Project, folder: &Path) -> io::Result<()> {
    project.files.iter().try_for_each(|file| {
        let path = folder.join(&file.name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, &file.text)
    })
}

/// Fails once the stream has given `most` bytes.
async fn collect(stream: Option<impl AsyncRead + Unpin>, most: u64, bytes: &mut Vec<u8>) -> Result<(), String> {
    _ = stream.expect("the stream is a pipe").take(most).read_to_end(bytes).await;
    if bytes.len() as u64 == most { Err(format!("it printed more than {} KiB", most >> 10)) } else { Ok(()) }
}

impl Installation {
    async fn run(
        &self,
        project: &Project,
        arguments: &[String],
        input: &str,
        limits: &Limits,
    ) -> Result<Finished, String> {
        project.check_names()?;
        let name = self.program.file_name().unwrap_or_default().display();
        let failed = |error: io::Error| format!("cannot run {name}: {}", toolchain::describe(&error));
        let folder = tempfile::tempdir().map_err(failed)?;
        write_project(project, folder.path()).map_err(failed)?;

        let mut command = Command::new(&self.program);
        command.args(arguments).current_dir(&folder).env_clear().env("LC_ALL", "C.UTF-8").kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let readable: Vec<&Path> =
            self.folders.iter().map(PathBuf::as_path).chain([&self.program, folder.path()]).collect();
        confine::apply(&mut command, &readable, limits).map_err(|reason| {
            format!("{name} is not run, because it could not be kept from your files and the network: {reason}")
        })?;
        let mut child = command.spawn().map_err(failed)?;
        let _family = confine::Family::of(&child);

        let mut finished = Finished::default();
        let (mut feed, output, errors) =
            (child.stdin.take().expect("the input is a pipe"), child.stdout.take(), child.stderr.take());
        let talk = async {
            // A program need not read its input.
            let feeding = async move { feed.write_all(input.as_bytes()).await.or(Ok(())) };
            let (output, errors) = (
                collect(output, limits.output, &mut finished.output),
                collect(errors, limits.output, &mut finished.errors),
            );
            tokio::try_join!(feeding, output, errors)?;
            child.wait().await.map_err(failed)
        };
        let too_long = format!("it ran for more than {} seconds", limits.seconds);
        match tokio::time::timeout(Duration::from_secs(limits.seconds), talk).await.unwrap_or(Err(too_long)) {
            Ok(status) => finished.status = Some(status),
            Err(limit) => finished.limit = Some(limit),
        }
        Ok(finished)
    }
}
