/* The kernel's numbers for system calls. A 32-bit target has the form with 64-bit sizes and times.
   The simulator reads this table too. */

#if defined __x86_64__ || defined __ulm__
#define BY_TARGET(x86_64, i386, arm, sparc) x86_64
#elif defined __i386__
#define BY_TARGET(x86_64, i386, arm, sparc) i386
#elif defined __arm__
#define BY_TARGET(x86_64, i386, arm, sparc) arm
#elif defined __sparc__
#define BY_TARGET(x86_64, i386, arm, sparc) sparc
#endif

/* How a 64-bit file offset is given to the kernel. */
#define __OFFSET_PASSING BY_TARGET(WHOLE, LOW_FIRST, PADDED, HIGH_FIRST)

#define SYS_read BY_TARGET(0, 3, 3, 3)
#define SYS_write BY_TARGET(1, 4, 4, 4)
#define SYS_openat BY_TARGET(257, 295, 322, 284)
#define SYS_open BY_TARGET(2, 5, 5, 5)
#define SYS_close BY_TARGET(3, 6, 6, 6)
#define SYS_lseek BY_TARGET(8, 140, 140, 236) /* _llseek */
#define SYS_pread64 BY_TARGET(17, 180, 180, 67)
#define SYS_pwrite64 BY_TARGET(18, 181, 181, 68)
#define SYS_ioctl BY_TARGET(16, 54, 54, 54)
#define SYS_fcntl BY_TARGET(72, 221, 221, 155) /* fcntl64 */
#define SYS_dup BY_TARGET(32, 41, 41, 41)
#define SYS_dup3 BY_TARGET(292, 330, 358, 320)
#define SYS_pipe2 BY_TARGET(293, 331, 359, 321)
#define SYS_fsync BY_TARGET(74, 118, 118, 95)
#define SYS_fdatasync BY_TARGET(75, 148, 148, 253)
#define SYS_ftruncate BY_TARGET(77, 194, 194, 84) /* ftruncate64 */
#define SYS_statx BY_TARGET(332, 383, 397, 360)
#define SYS_getdents64 BY_TARGET(217, 220, 217, 154)
#define SYS_faccessat BY_TARGET(269, 307, 334, 296)
#define SYS_getcwd BY_TARGET(79, 183, 183, 119)
#define SYS_chdir BY_TARGET(80, 12, 12, 12)
#define SYS_renameat BY_TARGET(264, 302, 329, 291)
#define SYS_mkdirat BY_TARGET(258, 296, 323, 285)
#define SYS_unlinkat BY_TARGET(263, 301, 328, 290)
#define SYS_linkat BY_TARGET(265, 303, 330, 292)
#define SYS_symlinkat BY_TARGET(266, 304, 331, 293)
#define SYS_readlinkat BY_TARGET(267, 305, 332, 294)
#define SYS_fchmod BY_TARGET(91, 94, 94, 124)
#define SYS_fchmodat BY_TARGET(268, 306, 333, 295)
#define SYS_fchown BY_TARGET(93, 207, 207, 32) /* fchown32 */
#define SYS_umask BY_TARGET(95, 60, 60, 60)
#define SYS_utimensat BY_TARGET(280, 412, 412, 412) /* utimensat_time64 */
#define SYS_mmap BY_TARGET(9, 192, 192, 56) /* mmap2 */
#define SYS_munmap BY_TARGET(11, 91, 91, 73)
#define SYS_mremap BY_TARGET(25, 163, 163, 250)
#define SYS_mprotect BY_TARGET(10, 125, 125, 74)
#define SYS_rt_sigaction BY_TARGET(13, 174, 174, 102)
#define SYS_rt_sigprocmask BY_TARGET(14, 175, 175, 103)
#define SYS_rt_sigreturn BY_TARGET(15, 173, 173, 101)
#define SYS_kill BY_TARGET(62, 37, 37, 37)
#define SYS_fork BY_TARGET(57, 2, 2, 2)
#define SYS_execve BY_TARGET(59, 11, 11, 59)
#define SYS_wait4 BY_TARGET(61, 114, 114, 7)
#define SYS_exit BY_TARGET(60, 1, 1, 1)
#define SYS_exit_group BY_TARGET(231, 252, 248, 188)
#define SYS_getpid BY_TARGET(39, 20, 20, 20)
#define SYS_getppid BY_TARGET(110, 64, 64, 197)
#define SYS_getuid BY_TARGET(102, 199, 199, 44) /* getuid32 */
#define SYS_geteuid BY_TARGET(107, 201, 201, 69) /* geteuid32 */
#define SYS_getgid BY_TARGET(104, 200, 200, 53) /* getgid32 */
#define SYS_getegid BY_TARGET(108, 202, 202, 70) /* getegid32 */
#define SYS_clock_gettime BY_TARGET(228, 403, 403, 403) /* clock_gettime64 */
#define SYS_clock_nanosleep BY_TARGET(230, 407, 407, 407) /* clock_nanosleep_time64 */
#define SYS_setitimer BY_TARGET(38, 104, 104, 83)
#define SYS_times BY_TARGET(100, 43, 43, 43)
#define SYS_getrusage BY_TARGET(98, 77, 77, 117)
#define SYS_getrandom BY_TARGET(318, 355, 384, 347)
