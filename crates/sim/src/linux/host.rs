//! What a file system offers only on Unix. Other hosts do without modes, owners and symbolic links.

use std::fs::Metadata;
use std::hash::{BuildHasher, RandomState};
use std::io;

pub use system::*;

#[derive(Default)]
pub struct Identity {
    pub mode: u64,
    pub links: u64,
    pub user: u64,
    pub group: u64,
    pub inode: u64,
}

/// Whether anyone has the rights that `access` asks for.
pub fn permits(metadata: &Metadata, rights: u32) -> io::Result<()> {
    let mode = identity(metadata).mode as u32;
    if (mode | mode >> 3 | mode >> 6) & rights == rights { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

pub fn random_bytes(count: usize) -> Vec<u8> {
    let keys = RandomState::new();
    (0..count).map(|index| keys.hash_one(index) as u8).collect()
}

#[cfg(unix)]
mod system {
    use std::ffi::OsStr;
    use std::fs::{DirBuilder, File, Metadata, OpenOptions, Permissions};
    use std::io;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
    use std::path::{Path, PathBuf};

    pub use std::os::unix::fs::symlink as symbolic_link;

    pub fn path_of(bytes: &[u8]) -> PathBuf {
        OsStr::from_bytes(bytes).into()
    }

    pub fn bytes_of(path: &Path) -> Vec<u8> {
        path.as_os_str().as_bytes().into()
    }

    pub fn identity(metadata: &Metadata) -> super::Identity {
        let [mode, user, group] = [metadata.mode(), metadata.uid(), metadata.gid()].map(u64::from);
        super::Identity { mode, links: metadata.nlink(), user, group, inode: metadata.ino() }
    }

    pub fn with_mode(options: &mut OpenOptions, mode: u32) -> &mut OpenOptions {
        options.mode(mode)
    }

    pub fn change_mode(file: &File, mode: u32) -> io::Result<()> {
        file.set_permissions(Permissions::from_mode(mode))
    }

    pub fn create_folder(path: &Path, mode: u32) -> io::Result<()> {
        DirBuilder::new().mode(mode).create(path)
    }
}

#[cfg(not(unix))]
mod system {
    use std::fs::{self, File, Metadata, OpenOptions};
    use std::io;
    use std::path::{Path, PathBuf};

    pub fn symbolic_link(_target: PathBuf, _link: PathBuf) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn path_of(bytes: &[u8]) -> PathBuf {
        String::from_utf8_lossy(bytes).into_owned().into()
    }

    pub fn bytes_of(path: &Path) -> Vec<u8> {
        path.to_string_lossy().into_owned().into()
    }

    pub fn identity(metadata: &Metadata) -> super::Identity {
        super::Identity { mode: if metadata.is_dir() { 0o40755 } else { 0o100644 }, links: 1, ..Default::default() }
    }

    pub fn with_mode(options: &mut OpenOptions, _mode: u32) -> &mut OpenOptions {
        options
    }

    pub fn change_mode(_file: &File, _mode: u32) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn create_folder(path: &Path, _mode: u32) -> io::Result<()> {
        fs::create_dir(path)
    }
}
