//! The release archive: the binary, its manual page and completions, the docs, the examples and the licences.

mod completions;
mod manual;
mod notices;
mod trial;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{self, run};

const NAME: &str = concat!("vitric-", env!("CARGO_PKG_VERSION"));
const DOCUMENTS: [&str; 6] = ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT", "docs", "examples"];

#[derive(clap::Args)]
pub struct Options {
    /// The binary to pack, instead of a fresh release build
    #[arg(long)]
    vitric: Option<PathBuf>,
}

pub fn make(options: &Options) -> Result<()> {
    let (vitric, scratch) = (shell::vitric(options.vitric.as_deref())?, tempfile::tempdir()?);
    let name = format!("{NAME}-{}-{}", std::env::consts::ARCH, std::env::consts::OS);
    fill(&scratch.path().join(&name), &vitric)?;
    let (made, kept) = (scratch.path().join("archive"), shell::target_dir().join(format!("{name}.tar.gz")));
    let mut tar = Command::new("tar");
    tar.args(["--sort=name", "--owner=0", "--group=0", "--mode=u+rw,go=rX", "-czf"]).arg(&made).arg(&name);
    run(tar.current_dir(&scratch))?;
    trial::run(&made).context("the archive does not work by itself")?;
    fs::create_dir_all(shell::target_dir())?;
    fs::copy(made, &kept)?;
    println!("{}", kept.display());
    Ok(())
}

/// Lays the files out as they would lie under `/usr/local` or `~/.local`.
fn fill(folder: &Path, vitric: &Path) -> Result<()> {
    let words = completions::Words::from_docs()?;
    let made = [
        ("man/man1/vitric.1", manual::page()?),
        ("bash-completion/completions/vitric", words.for_bash()),
        ("zsh/site-functions/_vitric", words.for_zsh()),
        ("fish/vendor_completions.d/vitric.fish", words.for_fish()),
        ("doc/vitric/THIRD-PARTY.txt", notices::text()?),
    ];
    for (name, text) in made {
        let path = folder.join("share").join(name);
        fs::create_dir_all(path.parent().context("each file has a folder")?)?;
        fs::write(path, text)?;
    }
    run(Command::new("cp").arg("-R").args(DOCUMENTS).arg(folder.join("share/doc/vitric")).current_dir(shell::root()))?;
    fs::create_dir(folder.join("bin"))?;
    run(Command::new("strip").arg("-o").arg(folder.join("bin/vitric")).arg(vitric))
}

fn read_doc(name: &str) -> Result<String> {
    fs::read_to_string(shell::root().join("docs").join(name)).with_context(|| format!("cannot read docs/{name}"))
}
