//! All that depends on the operating system that vitric itself runs on.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "not_unix.rs")]
mod family;
mod sparse;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod system;

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

pub use family::{ignore_broken_pipes, link, take_interrupt};
pub use system::{
    catch_overflow, core_count, execute, identity, own_program, prepare_heap, with_signal_stack, zone_offset,
};

/// Writes what a file is to hold. It may be called again if the first way of saving fails.
pub type Contents<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

pub fn seconds_since_1970(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_secs() as i64)
}

/// Equal for all paths to one file.
pub type Identity = (u64, u64);

/// `None` unless the path leads to a regular file.
pub fn identify(path: &str) -> Option<Identity> {
    Some(identity(path, &fs::metadata(path).ok().filter(fs::Metadata::is_file)?))
}

/// The folders that an environment variable lists, with the host's separator between them.
pub fn folders_in(variable: &str) -> Vec<String> {
    let list = std::env::var_os(variable).unwrap_or_default();
    let folders = std::env::split_paths(&list).filter_map(|folder| folder.into_os_string().into_string().ok());
    folders.filter(|folder| !folder.is_empty()).collect()
}

/// Whether two paths name one regular file.
pub fn is_same_file(a: &str, b: &str) -> bool {
    identify(a).is_some_and(|first| identify(b) == Some(first))
}

/// Writes a whole file, or on failure leaves what was there. A link stays a link, and `-` is standard output.
pub fn write_output(path: &str, contents: Contents, is_executable: bool) -> io::Result<()> {
    if path == "-" {
        let mut stdout = io::stdout().lock();
        return contents(&mut stdout).and_then(|()| stdout.flush());
    }
    write_file(Path::new(path), contents, is_executable)
}

fn write_file(path: &Path, contents: Contents, is_executable: bool) -> io::Result<()> {
    // `/dev/stdout` is a link too, but to a file that someone holds open.
    let leads_to_file = || {
        let is_open = path.starts_with("/dev") || path.starts_with("/proc");
        !is_open && fs::metadata(path).map_or_else(|error| error.kind() == io::ErrorKind::NotFound, |it| it.is_file())
    };
    match fs::symlink_metadata(path) {
        Err(_) => system::replace(path, contents, is_executable),
        Ok(metadata) if metadata.is_file() => system::replace(path, contents, is_executable),
        Ok(metadata) if metadata.is_symlink() && leads_to_file() => {
            write_file(&path.with_file_name(fs::read_link(path)?), contents, is_executable)
        }
        Ok(_) => contents(&mut fs::File::create(path)?),
    }
}

/// Writes beside the file and renames.
fn replace_by_rename(path: &Path, contents: Contents, mut options: OpenOptions) -> io::Result<()> {
    let temporary = path.with_added_extension(format!("{}.tmp", std::process::id()));
    let written = sparse::fill(&options.write(true).create_new(true).open(&temporary)?, contents);
    written.and_then(|()| fs::rename(&temporary, path)).inspect_err(|_| _ = fs::remove_file(&temporary))
}
