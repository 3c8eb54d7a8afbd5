//! As much of Linux as our C library needs for the console, files, memory, time and signals to itself.
//!
//! Every other call fails with `ENOSYS`. Calls that reach outside go through the [`World`], so that they happen once.

mod descriptors;
mod files;
mod host;
mod signals;

use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

pub(crate) use self::descriptors::Descriptors;
pub(crate) use self::signals::{Kernel, handle};
use crate::memory::{Fill, PAGE, Refusal};
use crate::world::{Outside, Reply};
use crate::{Bus, Image, Options, Rights, Stop, Trap, World};

const STACK_SIZE: u64 = 8 << 20;
const PROCESS_ID: i64 = 1000;

const ENOENT: i64 = -2;
const ESRCH: i64 = -3;
const EIO: i64 = -5;
const EBADF: i64 = -9;
const EAGAIN: i64 = -11;
const ENOMEM: i64 = -12;
const EACCES: i64 = -13;
const EFAULT: i64 = -14;
const ENOTDIR: i64 = -20;
const EISDIR: i64 = -21;
const EINVAL: i64 = -22;
const EMFILE: i64 = -24;
const ENOTTY: i64 = -25;
const ESPIPE: i64 = -29;
const ERANGE: i64 = -34;
const ENAMETOOLONG: i64 = -36;
const ENOSYS: i64 = -38;
const ENOTEMPTY: i64 = -39;
const ELOOP: i64 = -40;

/// How one port of Linux differs from the others.
pub struct Linux {
    /// Its column in the C library's table of call numbers.
    pub column: usize,
    /// The first address past the stack. Mappings lie in the two thirds below it.
    pub stack_top: u64,
    /// What lies between the first stack pointer and the argument count.
    pub stack_gap: u64,
    /// It has SunOS's numbers for errors, signals and the flags of `open`.
    pub follows_sunos: bool,
    /// `O_DIRECTORY`.
    pub directory_flag: u64,
    /// A 64-bit argument starts in an even register.
    pub aligns_pairs: bool,
    pub misalignment_signal: u8,
}

impl Linux {
    pub(crate) fn stack(&self) -> Range<u64> {
        self.stack_top - STACK_SIZE..self.stack_top
    }

    pub(crate) fn mappings(&self) -> Range<u64> {
        (self.stack_top / 3).next_multiple_of(1 << 28)..self.stack_top - 32 * STACK_SIZE
    }

    pub(crate) fn heap_arena(&self) -> Range<u64> {
        (self.stack_top / 16).next_multiple_of(1 << 28)..self.mappings().start - STACK_SIZE
    }

    /// Whether an address that is not mapped was meant to be on the stack.
    pub(crate) fn is_past_stack(&self, address: u64, stack_pointer: u64) -> bool {
        let near = 1 << 16;
        stack_pointer < self.stack().start + near
            && (stack_pointer.saturating_sub(near)..self.stack().start).contains(&address)
    }

    fn sunos_or<T>(&self, sunos: T, others: T) -> T {
        if self.follows_sunos { sunos } else { others }
    }

    /// Carries out a call. A failure gives the negated error number.
    pub fn call(
        &'static self,
        number: u64,
        arguments: [u64; 6],
        bus: &mut Bus,
        world: &mut World,
    ) -> Result<i64, Trap> {
        let number = bus.argument(number);
        let name = NUMBERS.iter().find(|row| row.1[self.column] == number).map_or("", |row| row.0);
        Ok(match (Request { linux: self, arguments, bus, world }).serve(name)? {
            ENAMETOOLONG if self.follows_sunos => -63,
            ENOSYS if self.follows_sunos => -90,
            ENOTEMPTY if self.follows_sunos => -66,
            ELOOP if self.follows_sunos => -62,
            result => result,
        })
    }
}

/// Each call's name and its number on each port.
static NUMBERS: LazyLock<Vec<(&str, Vec<u64>)>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let (name, rest) = line.strip_prefix("#define SYS_")?.split_once(" BY_TARGET(")?;
        Some((name, rest.split_once(')')?.0.split(", ").flat_map(str::parse).collect()))
    };
    include_str!("../../../../runtime/targets/call_numbers.h").lines().filter_map(row).collect()
});

/// Makes the stack, with the arguments, the environment and the auxiliary vector. Gives the stack pointer.
pub(crate) fn start(linux: &Linux, image: &Image, options: &Options, bus: &mut Bus) -> Result<u64, Refusal> {
    let (stack, word) = (linux.stack(), usize::from(bus.facts.pointer_size));
    bus.memory.map(stack.start, STACK_SIZE, Rights::READ | Rights::WRITE, Fill::Unwritten);
    let (mut top, mut words) = (stack.end, vec![options.arguments.len() as u64]);
    for list in [&options.arguments, &options.environment] {
        for text in list {
            top -= text.len() as u64 + 1;
            bus.memory.write(top, &[text.as_slice(), &[0]].concat())?;
            words.push(top);
        }
        words.push(0);
    }
    // `AT_PHDR`, `AT_PHNUM`, `AT_PAGESZ` and `AT_NULL`.
    words.extend([3, image.headers.0, 5, image.headers.1, 6, PAGE, 0, 0]);
    let bytes: Vec<u8> = words.iter().flat_map(|&value| bus.encode(value, word)).collect();
    top = (top - bytes.len() as u64) & !15;
    bus.memory.write(top, &bytes)?;
    Ok(top - linux.stack_gap)
}

/// One system call.
struct Request<'a> {
    linux: &'static Linux,
    arguments: [u64; 6],
    bus: &'a mut Bus,
    world: &'a mut World,
}

impl Request<'_> {
    fn serve(&mut self, name: &str) -> Result<i64, Trap> {
        Ok(match name {
            "exit" | "exit_group" => {
                let status = self.bus.argument(self.arguments[0] & 0xff);
                return Err(self.bus.end(Stop::Exit(status as u8)));
            }
            "getpid" => PROCESS_ID,
            "mmap" => self.map()?,
            "munmap" | "mprotect" | "mremap" if !self.arguments[0].is_multiple_of(PAGE) => EINVAL,
            "munmap" | "mprotect" | "mremap" if self.word(0).checked_add(self.word(1)).is_none() => EINVAL,
            "munmap" => {
                self.bus.memory.unmap(self.arguments[0], self.arguments[1]);
                0
            }
            "mprotect" => {
                let rights = Rights::from_bits_truncate(self.integer(2) as u8);
                self.bus.memory.protect(self.arguments[0], self.arguments[1], rights);
                0
            }
            "mremap" => self.remap()?,
            "clock_gettime" => {
                let time = self.clock(self.arguments[0] != 0);
                self.write_numbers(1, &[(time.as_secs(), 8), (time.subsec_nanos().into(), 8)])?
            }
            "clock_nanosleep" => self.sleep()?,
            "times" => {
                let (ticks, size) = (self.clock(true).as_millis() as u64 / 10, self.word_size());
                self.write_numbers(0, &[(ticks, size), (0, size), (0, size), (0, size)])?;
                ticks as i64
            }
            "getrusage" => {
                let (time, mut words) = (self.clock(true), [(0, self.word_size()); 18]);
                (words[0].0, words[1].0) = (time.as_secs(), time.subsec_micros().into());
                self.write_numbers(1, &words)?
            }
            "rt_sigaction" => self.set_action()?,
            "rt_sigprocmask" => self.set_mask()?,
            "kill" => self.kill()?,
            _ => self.serve_file(name)?,
        })
    }

    fn word_size(&self) -> usize {
        self.bus.facts.pointer_size.into()
    }

    fn word(&mut self, index: usize) -> u64 {
        self.bus.argument(self.arguments[index])
    }

    fn integer(&mut self, index: usize) -> i32 {
        self.bus.argument(self.arguments[index] & 0xffff_ffff) as i32
    }

    /// A 64-bit argument, which may take two registers.
    fn offset(&mut self, index: usize) -> u64 {
        if self.word_size() == 8 {
            return self.word(index);
        }
        let index = if self.linux.aligns_pairs { index.next_multiple_of(2) } else { index };
        let (first, second) = (self.word(index), self.word(index + 1));
        if self.bus.facts.big_endian { first << 32 | second } else { second << 32 | first }
    }

    /// Writes numbers of the given sizes where an argument points, unless it is null.
    fn write_numbers(&mut self, index: usize, numbers: &[(u64, usize)]) -> Result<i64, Trap> {
        let (address, bytes) = (self.word(index), self.pack(numbers));
        if address == 0 { Ok(0) } else { self.bus.write(address, &bytes).map(|()| 0) }
    }

    fn pack(&self, numbers: &[(u64, usize)]) -> Vec<u8> {
        numbers.iter().flat_map(|&(value, size)| self.bus.encode(value, size)).collect()
    }

    fn read_numbers<const N: usize>(&mut self, address: u64, size: usize) -> Result<[u64; N], Trap> {
        let mut bytes = vec![0; N * size];
        self.bus.read(address, &mut bytes)?;
        Ok(std::array::from_fn(|index| self.bus.decode(&bytes[index * size..][..size])))
    }

    fn ask(&mut self, request: impl FnOnce(&mut Outside) -> Result<i64, i64>) -> i64 {
        self.world
            .ask(|outside| Reply { result: request(outside).unwrap_or_else(|error| error), bytes: Vec::new() })
            .result
    }

    /// The time since 1970, or since the program started.
    fn clock(&mut self, is_since_start: bool) -> Duration {
        let nanoseconds = self.ask(|outside| {
            let since = if is_since_start { outside.started } else { SystemTime::UNIX_EPOCH };
            Ok(since.elapsed().unwrap_or_default().as_nanos() as i64 + outside.skipped.as_nanos() as i64)
        });
        Duration::from_nanos(nanoseconds as u64)
    }

    /// In a sandbox the clock jumps instead, so that a limit on steps is also one on time.
    fn sleep(&mut self) -> Result<i64, Trap> {
        let address = self.word(2);
        let [seconds, nanoseconds] = self.read_numbers(address, 8)?;
        if seconds > u32::MAX.into() || nanoseconds >= 1_000_000_000 {
            return Ok(EINVAL);
        }
        let span = Duration::new(seconds, nanoseconds as u32);
        Ok(self.ask(|Outside { console, descriptors, skipped, .. }| {
            if descriptors.is_sandboxed {
                *skipped = (*skipped + span).min(Duration::from_secs(u32::MAX.into()));
            } else {
                _ = console.flush();
                std::thread::sleep(span);
            }
            Ok(0)
        }))
    }

    fn map(&mut self) -> Result<i64, Trap> {
        const SHARED: i32 = 1;
        const FIXED: i32 = 0x10;
        const ANONYMOUS: i32 = 0x20;
        let (size, rights, flags) = (self.word(1), Rights::from_bits_truncate(self.integer(2) as u8), self.integer(3));
        let place = match flags & FIXED {
            0 => self.bus.memory.find_room(self.linux.mappings(), size),
            _ => Some(self.word(0))
                .filter(|place| place.checked_add(size).is_some_and(|end| end <= self.linux.stack_top)),
        };
        let Some(place) = place else { return Ok(ENOMEM) };
        if size == 0 || !place.is_multiple_of(PAGE) {
            return Ok(EINVAL);
        }
        let mut contents = Reply::default();
        if flags & ANONYMOUS == 0 {
            // A copy cannot pass writes on to the file.
            if flags & SHARED != 0 && rights.contains(Rights::WRITE) {
                return Ok(ENOSYS);
            }
            let (file, offset) =
                (self.integer(4), self.word(5).wrapping_mul(if self.word_size() == 4 { PAGE } else { 1 }));
            contents = self.fetch(|outside| outside.descriptors.read_at(file, size, offset));
            if contents.result < 0 {
                return Ok(contents.result);
            }
        }
        self.bus.memory.map(place, size, Rights::READ | Rights::WRITE, Fill::Zero);
        self.bus.write(place, &contents.bytes)?;
        self.bus.memory.protect(place, size, rights);
        Ok(place as i64)
    }

    fn remap(&mut self) -> Result<i64, Trap> {
        const MAY_MOVE: i32 = 1;
        let (old, old_size, size) = (self.word(0), self.word(1), self.word(2));
        let Some(rights) = self.bus.memory.region(old).map(|region| region.rights) else { return Ok(EINVAL) };
        let Some(place) = self.bus.memory.find_room(self.linux.mappings(), size) else { return Ok(ENOMEM) };
        if self.integer(3) != MAY_MOVE {
            return Ok(ENOMEM);
        }
        self.bus.memory.map(place, size, rights, Fill::Zero);
        self.bus.memory.move_pages(old, place, old_size.min(size));
        self.bus.memory.unmap(old, old_size);
        Ok(place as i64)
    }
}
