/* Atomic operations for 32-bit targets, all made from compare and swap.

   Their names are those of built-in functions, so each is defined under another and renamed. */

#include "../targets/facts.h"

#ifndef __LP64__

#define ROUTINE(result, name, ...) \
    result routine##name(__VA_ARGS__) __asm__(#name); \
    result routine##name(__VA_ARGS__)

#define SWAP(N) routine__sync_val_compare_and_swap_##N

#ifdef __LACKS_COMPARE_AND_SWAP
#include <signal.h>

#include "../libc/system/call.h"

/* There is one thread, so only a signal could come between. */
#define COMPARE_AND_SWAP(T, N) \
    ROUTINE(T, __sync_val_compare_and_swap_##N, volatile T *place, T expected, T wanted) { \
        unsigned long long all = -1, former; \
        RAW_CALL(rt_sigprocmask, SIG_BLOCK, &all, &former, sizeof all); \
        T found = *place; \
        if (found == expected) *place = wanted; \
        RAW_CALL(rt_sigprocmask, SIG_SETMASK, &former, 0, sizeof all); \
        return found; \
    }

void routine__sync_synchronize(void) __asm__("__sync_synchronize");
void routine__sync_synchronize(void) {}
#else
#define COMPARE_AND_SWAP(T, N) T SWAP(N)(volatile T *, T, T) __asm__("__sync_val_compare_and_swap_" #N);
#endif

#define UPDATE(T, N, name, formula, result) \
    ROUTINE(T, name, volatile T *place, T value) { \
        for (;;) { \
            T old = *place, new = formula; \
            if (SWAP(N)(place, old, new) == old) return result; \
        } \
    }

/* The `__atomic` forms also get a memory order, which the strongest one satisfies. */
#define OPERATION(T, N, operation, formula) \
    UPDATE(T, N, __sync_fetch_and_##operation##_##N, formula, old) \
    UPDATE(T, N, __sync_##operation##_and_fetch_##N, formula, new) \
    UPDATE(T, N, __atomic_fetch_##operation##_##N, formula, old)

#define FOR_SIZE(T, N) \
    COMPARE_AND_SWAP(T, N) \
    OPERATION(T, N, add, old + value) \
    OPERATION(T, N, sub, old - value) \
    OPERATION(T, N, and, old & value) \
    OPERATION(T, N, or, old | value) \
    OPERATION(T, N, xor, old ^ value) \
    OPERATION(T, N, nand, ~(old & value)) \
    UPDATE(T, N, __sync_lock_test_and_set_##N, value, old) \
    UPDATE(T, N, __atomic_exchange_##N, value, old) \
    UPDATE(T, N, __atomic_store_##N, value, old) \
    ROUTINE(T, __atomic_load_##N, volatile T *place) { return SWAP(N)(place, 0, 0); } \
    ROUTINE(_Bool, __sync_bool_compare_and_swap_##N, volatile T *place, T expected, T wanted) { \
        return SWAP(N)(place, expected, wanted) == expected; \
    } \
    ROUTINE(_Bool, __atomic_compare_exchange_##N, volatile T *place, T *expected, T wanted) { \
        T old = *expected, found = SWAP(N)(place, old, wanted); \
        if (found != old) *expected = found; \
        return found == old; \
    }

#ifndef __NARROW_ATOMICS_IN_LINE
FOR_SIZE(unsigned char, 1)
FOR_SIZE(unsigned short, 2)
FOR_SIZE(unsigned, 4)
#endif
FOR_SIZE(unsigned long long, 8)

#endif
