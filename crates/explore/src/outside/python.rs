//! The real `python3`: its bytecode for a file, and what the file prints.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::process::Command;
use tokio::sync::OnceCell;

use super::{Installation, Limits, path_folders};
use crate::message::Answer;
use crate::project::Project;
use crate::worker::program::{Ending, Progress, Run, Trouble};

const RUNNING: Limits = Limits { seconds: 5, memory: 512 << 20, output: 256 << 10, may_start_programs: false };
const LISTING: Limits = Limits { output: 16 << 20, ..RUNNING };

/// No site packages, no variables of the environment, no cache files and no buffering.
const OPTIONS: [&str; 5] = ["-E", "-S", "-B", "-u", "-Xutf8"];

#[derive(Deserialize)]
pub struct Request {
    project: Project,
    file: String,
    /// `None` asks for the bytecode instead of a run.
    run: Option<Run>,
}

/// Asks the interpreter where it is, since what is on `PATH` may be a version manager's script.
async fn locate() -> Result<Installation, String> {
    const WHERE: &str = "import sys, sysconfig as c; \
        print(sys.executable, c.get_path('stdlib'), c.get_path('platstdlib'), sys.base_prefix + '/lib', sep='\\n')";
    let found = path_folders().into_iter().map(|folder| folder.join("python3")).find(|path| path.is_file());
    let found = found.ok_or("there is no python3 on PATH. Install Python 3, and start 'vitric explore' again")?;
    let answer = Command::new(&found)
        .args(["-I", "-S", "-c", WHERE])
        .output()
        .await
        .ok()
        .filter(|answer| answer.status.success());
    let text = answer.map(|answer| String::from_utf8_lossy(&answer.stdout).into_owned()).unwrap_or_default();
    let mut paths = text.lines().map(PathBuf::from);
    let program = paths.next().and_then(|path| path.canonicalize().ok());
    Ok(Installation {
        program: program.ok_or_else(|| format!("{} does not work", found.display()))?,
        folders: paths.collect(),
    })
}

pub async fn run(request: Request) -> Value {
    try_run(request).await.unwrap_or_else(|reason| json!(Answer::<()>::failed(reason)))
}

async fn try_run(Request { project, file, run }: Request) -> Result<Value, String> {
    static PYTHON: OnceCell<Installation> = OnceCell::const_new();
    let (python, name) = (PYTHON.get_or_try_init(locate).await?, &project.file(&file)?.name);
    let mut arguments = Vec::from(OPTIONS.map(String::from));
    let Some(Run { arguments: line, input, .. }) = run else {
        arguments.extend(["-I", "-c", include_str!("bytecode.py"), name].map(String::from));
        let finished = python.run(&project, &arguments, "", &LISTING).await?;
        let reason = finished.limit.unwrap_or_else(|| String::from_utf8_lossy(&finished.errors).into());
        return serde_json::from_slice(&finished.output)
            .map_err(|_| format!("python3 could not compile the file: {reason}"));
    };
    arguments.push(name.clone());
    arguments.extend(crate::project::arguments(&line)?);
    let finished = python.run(&project, &arguments, &input, &RUNNING).await?;
    let ending = match finished.status {
        Some(status) if let Some(status) = status.code() => Ending::Exit { status },
        Some(status) => Ending::Fault(Trouble::plain(format!("Python ended with {status}"))),
        None => Ending::Limit(Trouble::plain(finished.limit.unwrap_or_default())),
    };
    let [output, errors] =
        [&finished.output, &finished.errors].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    Ok(json!(Answer::done(Progress { output, errors, ending: Some(ending), ..Progress::default() })))
}
