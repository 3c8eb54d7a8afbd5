//! Confinement on Linux, in three layers.
//!
//! Landlock limits which files can be opened. A seccomp filter allows only the system calls of plain computing, which
//! rules out the network, signals to other processes, and the changes to files that Landlock does not cover. Resource
//! limits bound memory and time.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, path_beneath_rules,
};
use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process_group, set_parent_process_death_signal, setrlimit};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};
use tokio::process::{Child, Command};

use super::Limits;

/// What any dynamically linked program may need.
const SYSTEM_FILES: [&str; 9] = [
    "/lib",
    "/lib32",
    "/lib64",
    "/usr/lib",
    "/usr/lib32",
    "/usr/lib64",
    "/etc/ld.so.cache",
    "/dev/null",
    "/dev/urandom",
];

#[rustfmt::skip]
const PLAIN_CALLS: &[libc::c_long] = {
    use libc::*;
    &[
        SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_lseek, SYS_close, SYS_close_range, SYS_dup, SYS_dup3,
        SYS_pipe2, SYS_ppoll, SYS_pselect6, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat,
        SYS_faccessat2, SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_umask,
        SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise,
        SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall,
        SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
        SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_uname, SYS_sysinfo,
        SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_getrusage, SYS_times,
        SYS_getrandom, SYS_execve, SYS_wait4, SYS_waitid, SYS_exit, SYS_exit_group, SYS_clone3,
        #[cfg(target_arch = "x86_64")] SYS_access,
        #[cfg(target_arch = "x86_64")] SYS_arch_prctl,
        #[cfg(target_arch = "x86_64")] SYS_dup2,
        #[cfg(target_arch = "x86_64")] SYS_lstat,
        #[cfg(target_arch = "x86_64")] SYS_pipe,
        #[cfg(target_arch = "x86_64")] SYS_poll,
        #[cfg(target_arch = "x86_64")] SYS_readlink,
        #[cfg(target_arch = "x86_64")] SYS_stat,
    ]
};

const STARTING_CALLS: &[libc::c_long] = &[
    libc::SYS_clone,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_vfork,
];

/// A rule that the bits of `mask` in an argument have this value.
fn argument_is(index: u8, mask: u64, value: u64) -> Result<SeccompRule, BackendError> {
    SeccompRule::new(vec![SeccompCondition::new(index, SeccompCmpArgLen::Qword, SeccompCmpOp::MaskedEq(mask), value)?])
}

fn filters(limits: &Limits) -> Result<[BpfProgram; 2], BackendError> {
    let one_of = |values: &[u64]| {
        values.iter().map(|&value| argument_is(1, u32::MAX.into(), value)).collect::<Result<Vec<_>, _>>()
    };
    let controls = [libc::F_GETFD, libc::F_SETFD, libc::F_GETFL, libc::F_SETFL, libc::F_DUPFD, libc::F_DUPFD_CLOEXEC];
    let (thread, writing) = (libc::CLONE_THREAD as u64, (libc::O_ACCMODE | libc::O_TRUNC | libc::O_CREAT) as u64);
    let mut allowed = BTreeMap::from([
        (libc::SYS_openat, vec![argument_is(2, writing, 0)?]),
        #[cfg(target_arch = "x86_64")]
        (libc::SYS_open, vec![argument_is(1, writing, 0)?]),
        (libc::SYS_fcntl, one_of(&controls.map(|control| control as u64))?),
        (libc::SYS_ioctl, one_of(&[libc::TCGETS as _, libc::FIOCLEX as _, libc::FIONCLEX as _])?),
        // Limits may be read but not set.
        (libc::SYS_prlimit64, vec![argument_is(2, u64::MAX, 0)?]),
        (libc::SYS_clone, vec![argument_is(0, thread, thread)?]),
    ]);
    let starting = STARTING_CALLS.iter().filter(|_| limits.may_start_programs);
    allowed.extend(PLAIN_CALLS.iter().chain(starting).map(|&call| (call, Vec::new())));
    let (machine, refuse) = (std::env::consts::ARCH.try_into()?, |error| SeccompAction::Errno(error as u32));
    // A filter cannot read the flags of `clone3`. Told that it is absent, the C library uses `clone`.
    let absent = SeccompFilter::new(
        [(libc::SYS_clone3, Vec::new())].into(),
        SeccompAction::Allow,
        refuse(libc::ENOSYS),
        machine,
    )?;
    Ok([
        absent.try_into()?,
        SeccompFilter::new(allowed, refuse(libc::EPERM), SeccompAction::Allow, machine)?.try_into()?,
    ])
}

/// Fails if the kernel lacks Landlock.
fn only_reading<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<RulesetCreated, RulesetError> {
    let ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(ABI::V1))?;
    ruleset
        .set_compatibility(CompatLevel::BestEffort)
        .create()?
        .add_rules(path_beneath_rules(paths, AccessFs::from_read(ABI::V1)))
}

fn limit(resource: Resource, most: u64) -> io::Result<()> {
    Ok(setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) })?)
}

/// Makes the command confine itself as it starts, as the head of a [`Family`].
pub fn apply(command: &mut Command, readable: &[&Path], limits: &Limits) -> Result<(), String> {
    let paths = SYSTEM_FILES.map(Path::new).into_iter().chain(readable.iter().copied());
    let mut ruleset =
        Some(only_reading(paths).map_err(|_| "this kernel lacks Landlock (Linux 5.13 or later, with it enabled)")?);
    let filters = filters(limits).map_err(|error| format!("there is no seccomp filter for this machine ({error})"))?;
    let Limits { seconds, memory, .. } = *limits;
    let confine = move || {
        let bounds = [
            (Resource::As, memory),
            (Resource::Cpu, 2 * seconds),
            (Resource::Core, 0),
            (Resource::Fsize, 0),
            (Resource::Nofile, 256),
        ];
        bounds.into_iter().try_for_each(|(resource, most)| limit(resource, most))?;
        set_parent_process_death_signal(Some(Signal::KILL))?;
        ruleset.take().and_then(|ruleset| ruleset.restrict_self().ok()).ok_or(io::ErrorKind::PermissionDenied)?;
        filters.iter().try_for_each(|filter| seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error()))
    };
    // SAFETY: between fork and exec the closure only makes system calls, on what was prepared above.
    unsafe { command.process_group(0).pre_exec(confine) };
    Ok(())
}

/// For a worker: bounds its memory, ties its life to the server's, and takes away all files if the kernel can.
pub fn limit_self(memory: u64) {
    // A limit that is already lower stays.
    _ = limit(Resource::Data, memory);
    _ = limit(Resource::Core, 0);
    _ = set_parent_process_death_signal(Some(Signal::KILL));
    _ = only_reading([]).map(RulesetCreated::restrict_self);
}

/// A confined program and those that it started. They are all killed when this is dropped.
pub struct Family(Option<Pid>);

impl Family {
    pub fn of(child: &Child) -> Family {
        Family(child.id().and_then(|id| Pid::from_raw(id as i32)))
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        // They have usually ended already.
        _ = self.0.map(|group| kill_process_group(group, Signal::KILL));
    }
}
