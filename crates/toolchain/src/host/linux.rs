//! Linux as the host.

use std::ffi::{OsString, c_int};
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::mem::MaybeUninit;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr::null_mut;

use rustix::fs::{AtFlags, CWD, MemfdFlags};

pub fn identity(_path: &str, metadata: &Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

/// `available_parallelism` also reads control group files, which takes longer than starting a thread.
pub fn core_count() -> usize {
    rustix::thread::sched_getaffinity(None).map_or(1, |cores| cores.count() as usize)
}

/// Seconds east of Greenwich at this time.
pub fn zone_offset(time: i64) -> i64 {
    let mut fields = MaybeUninit::<libc::tm>::uninit();
    // SAFETY: both pointers are valid for the call, which returns null or the structure that it filled in.
    unsafe { libc::localtime_r(&time, fields.as_mut_ptr()).as_ref() }.map_or(0, |fields| fields.tm_gmtoff)
}

fn descriptor_path(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

/// Writes a file without a name and names it once it is whole, so that not even a signal leaves a part behind.
/// Renaming over the old file would make ext4 start writing to the disk, which costs four times as much.
pub fn replace(path: &Path, contents: super::Contents, is_executable: bool) -> io::Result<()> {
    let mut options = OpenOptions::new();
    options.write(true).mode(if is_executable { 0o777 } else { 0o666 });
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let Ok(file) = options.clone().custom_flags(libc::O_TMPFILE).open(folder) else {
        return without_signals(|| super::replace_by_rename(path, contents, options));
    };
    super::sparse::fill(&file, contents)?;
    let link = || rustix::fs::linkat(CWD, descriptor_path(&file), CWD, path, AtFlags::SYMLINK_FOLLOW);
    without_signals(|| match link() {
        Ok(()) => Ok(()),
        Err(rustix::io::Errno::EXIST) if fs::remove_file(path).is_ok() && link().is_ok() => Ok(()),
        Err(_) => super::replace_by_rename(path, contents, options),
    })
}

/// Makes Ctrl-C and its kin wait for the end of `steps`. No other thread may be running.
fn without_signals<R>(steps: impl FnOnce() -> R) -> R {
    let [mut all, mut before] = [MaybeUninit::<libc::sigset_t>::zeroed(); 2];
    // SAFETY: each pointer is to a set, for which zeros are valid.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_BLOCK, all.as_ptr(), before.as_mut_ptr());
    }
    let outcome = steps();
    // SAFETY: the call above has filled in the set.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), null_mut()) };
    outcome
}

/// Has `handler`, which must not return, called when the stack overflows within [`with_signal_stack`].
pub fn catch_overflow(handler: extern "C" fn(c_int) -> !) {
    // SAFETY: zeros are a valid `sigaction`, and the handler has the type that these flags imply.
    unsafe {
        let (sa_sigaction, sa_flags) = (handler as libc::sighandler_t, libc::SA_ONSTACK | libc::SA_RESETHAND);
        libc::sigaction(libc::SIGSEGV, &libc::sigaction { sa_sigaction, sa_flags, ..std::mem::zeroed() }, null_mut());
    }
}

/// Gives this thread a second stack during `work`, on which a signal can be handled when the first is full.
pub fn with_signal_stack<R>(work: impl FnOnce() -> R) -> R {
    struct Spare(Vec<u8>);
    impl Spare {
        fn register(&mut self, ss_flags: c_int) {
            let stack = libc::stack_t { ss_sp: self.0.as_mut_ptr().cast(), ss_flags, ss_size: self.0.capacity() };
            // SAFETY: nothing else uses the memory, and the kernel is told before it is freed.
            unsafe { libc::sigaltstack(&stack, null_mut()) };
        }
    }
    impl Drop for Spare {
        fn drop(&mut self) {
            self.register(libc::SS_DISABLE);
        }
    }
    let mut spare = Spare(Vec::with_capacity(32 << 10));
    spare.register(0);
    work()
}

/// Replaces this process with a program that exists only in memory. Returns only if that fails.
pub fn execute(image: &[u8], name: &str, arguments: &[OsString]) -> io::Error {
    let in_memory = || -> io::Result<File> {
        let mut file = File::from(rustix::fs::memfd_create("vitric-run", MemfdFlags::CLOEXEC)?);
        file.write_all(image).map(|()| file)
    };
    in_memory()
        .map_or_else(|error| error, |file| Command::new(descriptor_path(&file)).arg0(name).args(arguments).exec())
}

/// Moves the heap of a short-lived process onto huge pages. Faulting in 2 MiB then takes 0.1 ms, not 1.3 ms.
///
/// Call it before any thread starts. It only tunes glibc's allocator, so if a step fails the heap is merely slower.
pub fn prepare_heap() {
    #[cfg(target_env = "gnu")]
    // SAFETY: the calls change no memory in use. The block is never touched or freed, and the advice covers only
    // the unused top of the heap.
    unsafe {
        const HUGE_PAGE: usize = 2 << 20;
        const RESERVE: c_int = 96 << 20;
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, c_int::MAX);
        libc::mallopt(libc::M_TOP_PAD, RESERVE);
        // A request that the heap cannot meet extends it by the padding, and shows where its top is.
        let top = std::hint::black_box(libc::malloc(256 << 10));
        let aligned = (top as usize + (256 << 10)).next_multiple_of(HUGE_PAGE);
        let len = (libc::sbrk(0) as usize).saturating_sub(aligned);
        if !top.is_null() && libc::madvise(aligned as *mut libc::c_void, len, libc::MADV_HUGEPAGE) == 0 {
            std::hint::black_box(libc::realloc(top, aligned - top as usize));
        }
    }
}

/// A path that starts this very program, even once its file has been replaced.
pub fn own_program() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}
