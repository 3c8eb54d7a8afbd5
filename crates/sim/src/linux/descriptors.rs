//! The program's open files. In a sandbox it has only the console and its own pipes, since no path resolves.

use std::collections::{BTreeMap, VecDeque};
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::files::checked_path;
use super::*;
use crate::{Console, Stream};

const MOST_FILES: i32 = 1024;
const PIPE_SIZE: usize = 1 << 16;

#[derive(Clone)]
enum Kind {
    Console(Stream),
    File(Arc<File>),
    /// The names not yet listed.
    Folder(VecDeque<Vec<u8>>),
    Pipe(Arc<Mutex<VecDeque<u8>>>),
}

#[derive(Clone)]
pub struct Entry {
    kind: Kind,
    path: Option<PathBuf>,
    /// As the program gave them.
    pub flags: u64,
    pub closes_on_exec: bool,
}

impl Entry {
    fn unnamed(kind: Kind, flags: u64) -> Entry {
        Entry { kind, path: None, flags, closes_on_exec: false }
    }
}

pub struct Opening {
    pub flags: u64,
    pub creates: bool,
    pub is_exclusive: bool,
    pub truncates: bool,
    pub appends: bool,
    pub closes_on_exec: bool,
    pub wants_folder: bool,
    pub mode: u32,
}

pub struct Descriptors {
    entries: BTreeMap<i32, Entry>,
    pub is_sandboxed: bool,
    /// The program's working folder, which need not be the simulator's.
    pub folder: PathBuf,
    pub mode_mask: u32,
}

/// Linux's usual number for an error, whatever the host.
pub fn error_number(error: io::Error) -> i64 {
    match error.kind() {
        ErrorKind::NotFound => ENOENT,
        ErrorKind::PermissionDenied => EACCES,
        ErrorKind::AlreadyExists => -17,
        ErrorKind::CrossesDevices => -18,
        ErrorKind::NotADirectory => ENOTDIR,
        ErrorKind::IsADirectory => EISDIR,
        ErrorKind::InvalidInput => EINVAL,
        ErrorKind::FileTooLarge => -27,
        ErrorKind::StorageFull => -28,
        ErrorKind::NotSeekable => ESPIPE,
        ErrorKind::ReadOnlyFilesystem => -30,
        ErrorKind::BrokenPipe => -32,
        ErrorKind::InvalidFilename => ENAMETOOLONG,
        ErrorKind::Unsupported => ENOSYS,
        ErrorKind::DirectoryNotEmpty => ENOTEMPTY,
        _ if cfg!(target_os = "linux") => error.raw_os_error().map_or(EIO, |number| (-number).into()),
        _ => EIO,
    }
}

impl Descriptors {
    pub fn new(is_sandboxed: bool) -> Descriptors {
        let console = [(Stream::Input, 0), (Stream::Output, 1), (Stream::Errors, 1)];
        let entries = (0..).zip(console.map(|(stream, flags)| Entry::unnamed(Kind::Console(stream), flags))).collect();
        Descriptors { entries, is_sandboxed, folder: std::env::current_dir().unwrap_or_default(), mode_mask: 0o022 }
    }

    pub fn get(&mut self, number: i32) -> Result<&mut Entry, i64> {
        self.entries.get_mut(&number).ok_or(EBADF)
    }

    pub fn stream(&self, number: i32) -> Option<Stream> {
        if let Kind::Console(stream) = self.entries.get(&number)?.kind { Some(stream) } else { None }
    }

    pub fn file(&self, number: i32) -> Result<&File, i64> {
        if let Kind::File(file) = &self.entries.get(&number).ok_or(EBADF)?.kind { Ok(file) } else { Err(ESPIPE) }
    }

    /// The one way from a program's name for a file to the host's. A negative `folder` is the working one.
    pub fn resolve(&self, folder: i32, path: &[u8]) -> Result<PathBuf, i64> {
        let start = match self.entries.get(&folder) {
            _ if self.is_sandboxed => return Err(EACCES),
            Some(entry) => entry.path.as_ref().ok_or(ENOTDIR)?,
            None if folder >= 0 => return Err(EBADF),
            None if path.is_empty() => return Err(ENOENT),
            None => &self.folder,
        };
        if path.is_empty() || path == b"." { Ok(start.clone()) } else { Ok(start.join(checked_path(path)?)) }
    }

    fn add(&mut self, entry: Entry, least: i32) -> Result<i64, i64> {
        let number = (least.max(0)..MOST_FILES).find(|number| !self.entries.contains_key(number)).ok_or(EMFILE)?;
        self.entries.insert(number, entry);
        Ok(number.into())
    }

    pub fn open(&mut self, path: PathBuf, opening: &Opening) -> Result<i64, i64> {
        let Opening { flags, creates, closes_on_exec, .. } = *opening;
        let (reads, writes) = (flags & 3 != 1, flags & 3 != 0);
        let kind = if opening.wants_folder || (!writes && path.is_dir()) {
            let names =
                fs::read_dir(&path).map_err(error_number)?.flatten().map(|it| host::bytes_of(it.file_name().as_ref()));
            Kind::Folder([b".".into(), b"..".into()].into_iter().chain(names).collect())
        } else {
            let mut options = OpenOptions::new();
            options.read(reads).write(writes || creates).append(writes && opening.appends);
            options.create(creates).create_new(creates && opening.is_exclusive);
            let file =
                host::with_mode(&mut options, opening.mode & !self.mode_mask).open(&path).map_err(error_number)?;
            if opening.truncates && file.metadata().is_ok_and(|metadata| metadata.is_file()) {
                file.set_len(0).map_err(error_number)?;
            }
            Kind::File(file.into())
        };
        self.add(Entry { kind, path: Some(path), flags, closes_on_exec }, 0)
    }

    /// Gives the end for reading in the high half, and that for writing in the low.
    pub fn pipe(&mut self) -> Result<i64, i64> {
        let kind = Kind::Pipe(Arc::default());
        Ok(self.add(Entry::unnamed(kind.clone(), 0), 0)? << 32 | self.add(Entry::unnamed(kind, 1), 0)?)
    }

    pub fn close(&mut self, number: i32) -> Result<i64, i64> {
        self.entries.remove(&number).map(|_| 0).ok_or(EBADF)
    }

    pub fn duplicate(&mut self, number: i32, least: i32) -> Result<i64, i64> {
        let copy = Entry { closes_on_exec: false, ..self.get(number)?.clone() };
        self.add(copy, least)
    }

    pub fn duplicate_to(&mut self, number: i32, copy: i32) -> Result<i64, i64> {
        self.get(number)?;
        if number == copy || copy < 0 {
            return Err(EINVAL);
        }
        self.entries.remove(&copy);
        self.duplicate(number, copy)
    }

    pub fn read(&mut self, number: i32, size: usize, console: &mut dyn Console) -> Result<Vec<u8>, i64> {
        let (entry, mut bytes) = (self.get(number)?, vec![0; size]);
        let count = match &entry.kind {
            _ if entry.flags & 3 == 1 => return Err(EBADF),
            Kind::Console(_) => console.read(&mut bytes),
            Kind::File(file) => (&**file).read(&mut bytes),
            Kind::Folder(_) => return Err(EISDIR),
            // With its other end open, an empty pipe would wait for ever.
            Kind::Pipe(pipe) => match pipe.lock().map_err(|_| EIO)?.read(&mut bytes) {
                Ok(0) if size > 0 && Arc::strong_count(pipe) > 1 => return Err(EAGAIN),
                outcome => outcome,
            },
        };
        bytes.truncate(count.map_err(error_number)?);
        Ok(bytes)
    }

    /// Acts at an offset, and leaves the file's position as it was.
    fn at<T>(&self, number: i32, offset: u64, act: impl FnOnce(&File) -> io::Result<T>) -> Result<T, i64> {
        let mut file = self.file(number)?;
        let position = file.stream_position().map_err(error_number)?;
        let outcome = file.seek(SeekFrom::Start(offset)).and_then(|_| act(file));
        file.seek(SeekFrom::Start(position)).and(outcome).map_err(error_number)
    }

    pub fn read_at(&self, number: i32, size: u64, offset: u64) -> Result<Vec<u8>, i64> {
        let mut bytes = Vec::new();
        self.at(number, offset, |file| file.take(size).read_to_end(&mut bytes)).map(|_| bytes)
    }

    pub fn write(
        &mut self,
        number: i32,
        bytes: &[u8],
        offset: Option<u64>,
        console: &mut dyn Console,
    ) -> Result<usize, i64> {
        let entry = self.get(number)?;
        match (&entry.kind, offset) {
            _ if entry.flags & 3 == 0 => Err(EBADF),
            (_, Some(offset)) => self.at(number, offset, |mut file| file.write(bytes)),
            (Kind::Console(stream), _) => console.write(*stream, bytes).map(|()| bytes.len()).map_err(error_number),
            (Kind::File(file), _) => (&**file).write(bytes).map_err(error_number),
            (Kind::Folder(_), _) => Err(EISDIR),
            (Kind::Pipe(pipe), _) => {
                let mut pipe = pipe.lock().map_err(|_| EIO)?;
                let count = bytes.len().min(PIPE_SIZE - pipe.len());
                pipe.extend(&bytes[..count]);
                if count == 0 && !bytes.is_empty() { Err(EAGAIN) } else { Ok(count) }
            }
        }
    }

    pub fn seek(&self, number: i32, place: SeekFrom) -> Result<i64, i64> {
        self.file(number)?.seek(place).map(|reached| reached as i64).map_err(error_number)
    }

    /// The next names of a folder, as `struct dirent` records that fill at most `size` bytes.
    pub fn list(&mut self, number: i32, size: usize, big_endian: bool) -> Result<Vec<u8>, i64> {
        const HEADER: usize = 19;
        let Kind::Folder(names) = &mut self.get(number)?.kind else { return Err(ENOTDIR) };
        let (mut records, length) = (Vec::new(), |name: &[u8]| (HEADER + name.len() + 1).next_multiple_of(8));
        while let Some(name) = names.pop_front_if(|name| records.len() + length(name) <= size) {
            let (end, field) = (records.len() + length(&name), length(&name) as u16);
            // Any inode but 0, any offset, and an unknown type.
            records.extend([1; 16].into_iter().chain(if big_endian {
                field.to_be_bytes()
            } else {
                field.to_le_bytes()
            }));
            records.extend([0].into_iter().chain(name));
            records.resize(end, 0);
        }
        Ok(records)
    }
}
