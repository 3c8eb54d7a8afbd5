//! The system calls on files: their arguments and results in the machine's memory.

use std::fs::{self, FileTimes, Metadata};
use std::io::SeekFrom;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::descriptors::{Opening, error_number};
use super::{EFAULT, EINVAL, ENAMETOOLONG, ENOSYS, ENOTTY, ERANGE, Request, host};
use crate::world::{Outside, Reply};
use crate::{Purpose, Trap};

const LONGEST_PATH: usize = 4096;
/// A longer read or write is cut short, as a kernel may do.
const LONGEST_TRANSFER: u64 = 64 << 20;
const CURRENT_FOLDER: i32 = -100;

/// A path, and the descriptor of the folder that it starts from.
type Name = (i32, Vec<u8>);

impl Request<'_> {
    pub(super) fn serve_file(&mut self, name: &str) -> Result<i64, Trap> {
        match name {
            "read" | "pread64" | "getdents64" | "getrandom" | "getcwd" => self.read(name),
            "write" | "pwrite64" => self.write(name == "pwrite64"),
            "lseek" => self.seek(),
            "ioctl" => self.control_terminal(),
            "fcntl" => self.control(),
            "pipe2" => match self.ask(|outside| outside.descriptors.pipe()) {
                ends @ 0.. => self.write_numbers(0, &[(ends as u64 >> 32, 4), (ends as u64, 4)]),
                error => Ok(error),
            },
            "close" | "dup" | "dup3" | "fsync" | "fdatasync" | "ftruncate" | "fchmod" | "umask" => {
                Ok(self.on_descriptor(name))
            }
            "open" | "openat" => self.open(name == "openat"),
            "statx" => self.status(),
            "readlinkat" => self.read_link(),
            "utimensat" => self.set_times(),
            "chdir" | "faccessat" | "mkdirat" | "unlinkat" | "fchmodat" => self.on_path(name),
            "renameat" | "linkat" | "symlinkat" => self.on_two_paths(name),
            _ => Ok(ENOSYS),
        }
    }

    /// Asks for bytes. The result is their number.
    pub(super) fn fetch(&mut self, request: impl FnOnce(&mut Outside) -> Result<Vec<u8>, i64>) -> Reply {
        self.world.ask(|outside| match request(outside) {
            Ok(bytes) => Reply { result: bytes.len() as i64, bytes },
            Err(result) => Reply { result, bytes: Vec::new() },
        })
    }

    fn deliver(&mut self, address: u64, reply: Reply) -> Result<i64, Trap> {
        self.bus.write(address, &reply.bytes).map(|()| reply.result)
    }

    /// A folder's descriptor, if the call has one, and the path that follows it.
    fn name(&mut self, folder: Option<usize>, index: usize) -> Result<Name, Trap> {
        let (start, mut bytes) = (self.word(index), Vec::new());
        while bytes.len() <= LONGEST_PATH {
            let [byte] = self.bus.load(start.wrapping_add(bytes.len() as u64))?;
            if self.bus.argument(byte.into()) == 0 {
                break;
            }
            bytes.push(byte);
        }
        Ok((folder.map_or(CURRENT_FOLDER, |index| self.integer(index)), bytes))
    }

    fn read(&mut self, name: &str) -> Result<i64, Trap> {
        let first = usize::from(name.contains("read") || name == "getdents64");
        let (address, size) = (self.word(first), self.word(first + 1).min(LONGEST_TRANSFER));
        let (file, offset) =
            (if first == 0 { 0 } else { self.integer(0) }, (name == "pread64").then(|| self.offset(3)));
        let big_endian = self.bus.facts.big_endian;
        let reply = self.fetch(|Outside { console, descriptors, .. }| match (name, offset) {
            ("getrandom", _) => Ok(host::random_bytes(size as usize)),
            ("getcwd", _) => {
                let path = [host::bytes_of(&descriptors.resolve(CURRENT_FOLDER, b".")?), vec![0]].concat();
                if path.len() as u64 > size { Err(ERANGE) } else { Ok(path) }
            }
            ("getdents64", _) => descriptors.list(file, size as usize, big_endian),
            (_, Some(offset)) => descriptors.read_at(file, size, offset),
            (_, None) => descriptors.read(file, size as usize, &mut **console),
        });
        self.deliver(address, reply)
    }

    fn write(&mut self, has_offset: bool) -> Result<i64, Trap> {
        let (file, address, size) = (self.integer(0), self.word(1), self.word(2).min(LONGEST_TRANSFER));
        let offset = has_offset.then(|| self.offset(3));
        // The check comes first, so that a wild size allocates nothing.
        if self.bus.memory.allows(address, size, Purpose::Read).is_err() {
            return Ok(EFAULT);
        }
        let mut bytes = vec![0; size as usize];
        self.bus.read(address, &mut bytes)?;
        self.world.output(&bytes, self.bus, |Outside { console, descriptors, .. }, bytes| {
            let result =
                descriptors.write(file, bytes, offset, &mut **console).map_or_else(|error| error, |count| count as i64);
            Reply { result, bytes: descriptors.stream(file).map(|_| vec![1]).unwrap_or_default() }
        })
    }

    fn seek(&mut self) -> Result<i64, Trap> {
        let (file, is_split) = (self.integer(0), self.word_size() == 4);
        let offset = if is_split { self.word(1) << 32 | self.word(2) } else { self.word(1) };
        let place = match self.integer(if is_split { 4 } else { 2 }) {
            0 => SeekFrom::Start(offset),
            1 => SeekFrom::Current(offset as i64),
            2 => SeekFrom::End(offset as i64),
            _ => return Ok(EINVAL),
        };
        match self.ask(|outside| outside.descriptors.seek(file, place)) {
            reached @ 0.. if is_split => self.write_numbers(3, &[(reached as u64, 8)]),
            result => Ok(result),
        }
    }

    /// The library asks for the window's size to learn whether it has a terminal.
    fn control_terminal(&mut self) -> Result<i64, Trap> {
        let (file, asks_size) = (self.integer(0), self.integer(1) == self.linux.sunos_or(0x4008_7468, 0x5413));
        let result = self.ask(|Outside { console, descriptors, .. }| {
            descriptors.get(file)?;
            descriptors.stream(file).filter(|&stream| asks_size && console.is_terminal(stream)).map(|_| 0).ok_or(ENOTTY)
        });
        if result < 0 { Ok(result) } else { self.write_numbers(2, &[(24, 2), (80, 2), (0, 4)]) }
    }

    fn control(&mut self) -> Result<i64, Trap> {
        let (file, request) = (self.integer(0), self.integer(1));
        let argument = if matches!(request, 0 | 2) { self.integer(2) } else { 0 };
        let result = self.ask(|Outside { descriptors, .. }| match request {
            0 => descriptors.duplicate(file, argument),
            1 => Ok(descriptors.get(file)?.closes_on_exec.into()),
            2 => descriptors.get(file).map(|entry| entry.closes_on_exec = argument & 1 != 0).map(|()| 0),
            3 => Ok(descriptors.get(file)?.flags as i64),
            // No other simulated process can hold a lock.
            4..=7 | 12..=14 => descriptors.get(file).map(|_| 0),
            _ => Err(EINVAL),
        });
        let unlocked = self.linux.sunos_or(3, 2);
        if result == 0 && matches!(request, 5 | 12) { self.write_numbers(2, &[(unlocked, 2)]) } else { Ok(result) }
    }

    fn on_descriptor(&mut self, name: &str) -> i64 {
        let file = self.integer(0);
        let argument = match name {
            "ftruncate" => self.offset(1),
            "dup3" | "fchmod" => self.integer(1) as u64,
            _ => 0,
        };
        self.ask(|Outside { descriptors, .. }| match name {
            "close" => descriptors.close(file),
            "dup" => descriptors.duplicate(file, 0),
            "dup3" => descriptors.duplicate_to(file, argument as i32),
            "umask" => Ok(std::mem::replace(&mut descriptors.mode_mask, file as u32 & 0o777).into()),
            "ftruncate" => done(descriptors.file(file)?.set_len(argument)),
            "fchmod" => done(descriptors.file(file).map(|file| host::change_mode(file, argument as u32))?),
            _ => done(descriptors.file(file)?.sync_all()),
        })
    }

    fn open(&mut self, has_folder: bool) -> Result<i64, Trap> {
        let first = usize::from(has_folder);
        let ((folder, path), flags) = (self.name(has_folder.then_some(0), first)?, self.integer(first + 1) as u64);
        let has = |sunos: u64, others| flags & self.linux.sunos_or(sunos, others) != 0;
        let mut opening = Opening {
            flags,
            creates: has(0x200, 0x40),
            is_exclusive: has(0x800, 0x80),
            truncates: has(0x400, 0x200),
            appends: has(8, 0x400),
            closes_on_exec: has(0x40_0000, 0x8_0000),
            wants_folder: flags & self.linux.directory_flag != 0,
            mode: 0,
        };
        if opening.creates {
            opening.mode = self.integer(first + 2) as u32;
        }
        Ok(self.ask(|Outside { descriptors, .. }| descriptors.open(descriptors.resolve(folder, &path)?, &opening)))
    }

    fn status(&mut self) -> Result<i64, Trap> {
        const NO_FOLLOW: i32 = 0x100;
        let ((folder, path), follows) = (self.name(Some(0), 1)?, self.integer(2) & NO_FOLLOW == 0);
        let reply = self.fetch(|Outside { descriptors, .. }| {
            let metadata = match path.is_empty() {
                true if descriptors.file(folder).is_err() => descriptors.get(folder).map(|_| None)?,
                true => Some(descriptors.file(folder)?.metadata()),
                false if follows => Some(fs::metadata(descriptors.resolve(folder, &path)?)),
                false => Some(fs::symlink_metadata(descriptors.resolve(folder, &path)?)),
            };
            Ok(status_fields(metadata.transpose().map_err(error_number)?)
                .iter()
                .flat_map(|it| it.to_le_bytes())
                .collect())
        });
        let mut values = reply.bytes.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
        let fields: Vec<_> = STATUS_SIZES.iter().map(|&size| (values.next().unwrap_or(0), size)).collect();
        if reply.result < 0 { Ok(reply.result) } else { self.write_numbers(4, &fields) }
    }

    fn read_link(&mut self) -> Result<i64, Trap> {
        let ((folder, path), address, size) = (self.name(Some(0), 1)?, self.word(2), self.word(3));
        let reply = self.fetch(|Outside { descriptors, .. }| {
            let own = path.strip_prefix(b"/proc/self/fd/").and_then(|number| str::from_utf8(number).ok()?.parse().ok());
            let target = match own {
                Some(file) => fs::canonicalize(descriptors.resolve(file, b"")?),
                None => fs::read_link(descriptors.resolve(folder, &path)?),
            };
            Ok(host::bytes_of(&target.map_err(error_number)?).into_iter().take(size as usize).collect())
        });
        self.deliver(address, reply)
    }

    fn set_times(&mut self) -> Result<i64, Trap> {
        const OMIT: u64 = (1 << 30) - 2;
        let ((folder, path), address) = (self.name(Some(0), 1)?, self.word(2));
        let given: [u64; 4] = if address == 0 { [0, u64::MAX, 0, u64::MAX] } else { self.read_numbers(address, 8)? };
        let time = |seconds, nanoseconds| match nanoseconds {
            0..1_000_000_000 => SystemTime::UNIX_EPOCH.checked_add(Duration::new(seconds, nanoseconds as u32)),
            OMIT => None,
            _ => Some(SystemTime::now()),
        };
        Ok(self.ask(|Outside { descriptors, .. }| {
            let times = time(given[0], given[1]).into_iter().fold(FileTimes::new(), FileTimes::set_accessed);
            let times = time(given[2], given[3]).into_iter().fold(times, FileTimes::set_modified);
            done(fs::File::open(descriptors.resolve(folder, &path)?).and_then(|file| file.set_times(times)))
        }))
    }

    fn on_path(&mut self, name: &str) -> Result<i64, Trap> {
        const REMOVE_FOLDER: u32 = 0x200;
        let (folder, path) = if name == "chdir" { self.name(None, 0)? } else { self.name(Some(0), 1)? };
        let argument = if name == "chdir" { 0 } else { self.integer(2) as u32 };
        Ok(self.ask(|Outside { descriptors, .. }| {
            let path = descriptors.resolve(folder, &path)?;
            done(match name {
                "chdir" => {
                    fs::read_dir(&path).and_then(|_| fs::canonicalize(path)).map(|path| descriptors.folder = path)
                }
                "faccessat" => fs::metadata(path).and_then(|metadata| host::permits(&metadata, argument)),
                "mkdirat" => host::create_folder(&path, argument & !descriptors.mode_mask),
                "fchmodat" => fs::File::open(path).and_then(|file| host::change_mode(&file, argument)),
                _ if argument & REMOVE_FOLDER != 0 => fs::remove_dir(path),
                _ => fs::remove_file(path),
            })
        }))
    }

    fn on_two_paths(&mut self, name: &str) -> Result<i64, Trap> {
        let (old, new) = match name {
            "symlinkat" => (self.name(None, 0)?, self.name(Some(1), 2)?),
            _ => (self.name(Some(0), 1)?, self.name(Some(2), 3)?),
        };
        Ok(self.ask(|Outside { descriptors, .. }| {
            let (source, target) = (descriptors.resolve(old.0, &old.1)?, descriptors.resolve(new.0, &new.1)?);
            done(match name {
                "renameat" => fs::rename(source, target),
                "linkat" => fs::hard_link(source, target),
                _ => host::symbolic_link(host::path_of(&old.1), target),
            })
        }))
    }
}

fn done(outcome: std::io::Result<()>) -> Result<i64, i64> {
    outcome.map(|()| 0).map_err(error_number)
}

pub(super) fn checked_path(bytes: &[u8]) -> Result<PathBuf, i64> {
    if bytes.len() >= LONGEST_PATH { Err(ENAMETOOLONG) } else { Ok(host::path_of(bytes)) }
}

/// The sizes of the fields of `struct statx`, as far as the device that holds the file.
const STATUS_SIZES: [usize; 28] = [4, 4, 8, 4, 4, 4, 2, 2, 8, 8, 8, 8, 8, 4, 4, 8, 4, 4, 8, 4, 4, 8, 4, 4, 4, 4, 4, 4];

/// What has no metadata is the console or a pipe.
fn status_fields(metadata: Option<Metadata>) -> Vec<u64> {
    const CHARACTER_DEVICE: u64 = 0o20620;
    let Some(metadata) = metadata else { return vec![0x7ff, 4096, 0, 1, 0, 0, CHARACTER_DEVICE] };
    let host::Identity { mode, links, user, group, inode } = host::identity(&metadata);
    let mut fields =
        vec![0x7ff, 4096, 0, links, user, group, mode, 0, inode, metadata.len(), metadata.len().div_ceil(512), 0];
    for time in [metadata.accessed(), metadata.created(), metadata.modified(), metadata.modified()] {
        let time = time.ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok()).unwrap_or_default();
        fields.extend([time.as_secs(), time.subsec_nanos().into(), 0]);
    }
    fields
}
