/* How the targets differ, for the parts of the run-time library that are written once. */
#pragma once

#if defined __x86_64__ || defined __i386__
#define __HAS_UNALIGNED_VECTORS
/* Leaves the quotient of upper:lower in `lower`. */
#define __DIVIDE_NARROW(upper, lower, divisor) __asm__("div %2" : "+a"(lower), "+d"(upper) : "r"(divisor) : "cc")
#endif

#ifdef __x86_64__
#define __SET_GUARD_IN_THREAD(secret) __asm__ volatile("mov %0, %%fs:0x28" : : "r"(secret))
#endif

#ifdef __i386__
#define __SET_GUARD_IN_THREAD(secret) __asm__ volatile("mov %0, %%gs:0x14" : : "r"(secret))
#define __NARROW_ATOMICS_IN_LINE
#endif

#ifdef __arm__
#define __HELPERS_OF_EABI
#define __THREAD_DATA_FOLLOWS_POINTER
#define __O_DIRECTORY 0x4000
#define __O_LARGEFILE 0x20000
#else
#define __O_DIRECTORY 0x10000
#define __O_LARGEFILE __SUNOS_OR(0x40000, 0x8000)
#endif

#ifdef __sparc__
#define __LACKS_COMPARE_AND_SWAP
#define __QUADS_BY_ADDRESS
/* A function returns this far past the address that it is given. */
#define __RETURN_OFFSET 8
/* Linux on SPARC took many of its numbers from SunOS. */
#define __SUNOS_OR(sunos, others) sunos
#else
#define __SUNOS_OR(sunos, others) others
#endif
