//! Reading input files with as few system calls as can be.

use std::cell::RefCell;
use std::io::{self, ErrorKind, Read};
use std::ops::Deref;
use std::path::Path;

use memmap2::{Mmap, MmapOptions};
use preprocess::{File, Files};
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use crate::host::{self, Identity};
use crate::runtime;

/// A file's bytes.
pub enum Contents {
    Read(Vec<u8>),
    Mapped(Mmap),
}

impl Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Contents::Read(bytes) => bytes,
            Contents::Mapped(map) => map,
        }
    }
}

/// From this size on, mapping a file costs less than copying it.
const LEAST_MAPPED: u64 = 192 * 1024;
/// The most that is taken from a pipe or a device, which may never end.
const MOST_STREAMED: u64 = 256 << 20;

fn read_stream(stream: impl Read) -> io::Result<Contents> {
    let mut bytes = Vec::new();
    if stream.take(MOST_STREAMED).read_to_end(&mut bytes)? as u64 == MOST_STREAMED {
        return Err(io::Error::other(format!("a pipe or device may supply at most {} MiB", MOST_STREAMED >> 20)));
    }
    Ok(Contents::Read(bytes))
}

fn read_open(mut file: &std::fs::File, metadata: &std::fs::Metadata, map: &MmapOptions) -> io::Result<Contents> {
    match metadata.len() {
        len if len == 0 || !metadata.is_file() => read_stream(file),
        // SAFETY: the map is private and read-only. As for any compiler, the file must not change during the build.
        LEAST_MAPPED.. => Ok(Contents::Mapped(unsafe { map.map(file)? })),
        len => {
            let mut bytes = vec![0; len as usize];
            file.read_exact(&mut bytes)?;
            Ok(Contents::Read(bytes))
        }
    }
}

/// Reads a file of which only parts may be needed, such as a library.
pub fn read(path: &Path) -> io::Result<Contents> {
    read_identified(path).map(|(contents, _)| contents)
}

pub fn read_identified(path: &Path) -> io::Result<(Contents, Identity)> {
    let file = std::fs::File::open(path)?;
    let metadata = file.metadata()?;
    Ok((read_open(&file, &metadata, &MmapOptions::new())?, host::identity(&path.to_string_lossy(), &metadata)))
}

/// An error's text as C programs print it, without Rust's "(os error 2)".
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().into()
}

/// The files of one translation unit.
pub struct Disk {
    contents: Arena<Contents>,
    paths: Arena<u8>,
    /// Whether each folder in which a header was missing exists at all.
    folders: RefCell<FxHashMap<String, bool>>,
    /// The files that have been read.
    pub identities: RefCell<Vec<Identity>>,
    /// `SOURCE_DATE_EPOCH`.
    fixed_time: Option<i64>,
}

impl Disk {
    pub fn new(fixed_time: Option<i64>) -> Disk {
        let (contents, paths, folders, identities) = Default::default();
        Disk { contents, paths, folders, identities, fixed_time }
    }

    /// Reads a file that must exist. `-` is standard input.
    pub fn read_input(&self, path: &str) -> io::Result<File<'_>> {
        if path != "-" {
            return self.open(path);
        }
        let text = self.contents.alloc(read_stream(io::stdin().lock())?);
        self.identities.borrow_mut().extend(host::identify("/dev/stdin"));
        Ok(File { path: "<stdin>", text, identity: (0, 1), modified: 0 })
    }

    fn open(&self, path: &str) -> io::Result<File<'_>> {
        let file = std::fs::File::open(path)?;
        let metadata = file.metadata()?;
        let text = self.contents.alloc(read_open(&file, &metadata, MmapOptions::new().populate())?);
        let modified = metadata.modified().map_or(0, host::seconds_since_1970);
        let identity = host::identity(path, &metadata);
        self.identities.borrow_mut().push(identity);
        Ok(File { path: self.paths.alloc_str(path), text, identity, modified })
    }
}

impl Files for Disk {
    fn read(&self, path: &str) -> io::Result<Option<File<'_>>> {
        if path.starts_with(runtime::FOLDER) {
            return Ok(runtime::file(path));
        }
        // Most system headers are in `bits/`, which most folders of the search path lack.
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        let exists = self.folders.borrow().get(folder).copied();
        if exists == Some(false) {
            return Ok(None);
        }
        match self.open(path) {
            Ok(file) => Ok(Some(file)),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory) =>
            {
                if exists.is_none() && !folder.is_empty() {
                    self.folders.borrow_mut().insert(folder.into(), Path::new(folder).is_dir());
                }
                Ok(None)
            }
            Err(error) => Err(io::Error::other(describe(&error))),
        }
    }

    fn keep(&self, text: &[u8]) -> &[u8] {
        self.contents.alloc(Contents::Read(text.to_vec()))
    }

    fn local_time(&self, time: Option<i64>) -> i64 {
        self.fixed_time.unwrap_or_else(|| {
            let time = time.unwrap_or_else(|| host::seconds_since_1970(std::time::SystemTime::now()));
            time + host::zone_offset(time)
        })
    }
}
