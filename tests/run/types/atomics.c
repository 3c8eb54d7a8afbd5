/* Atomic objects stay whole when threads race on them. */
#include <stdatomic.h>
#include <stdio.h>

#ifdef __STDC_NO_THREADS__
typedef int pthread_t;
#define pthread_create(thread, attributes, function, argument) function(argument)
#define pthread_join(thread, result) (void)0
#else
#include <pthread.h>
#endif

struct range { short low, high; };

static _Atomic int added;
static _Atomic double summed;
static _Atomic unsigned char toggled;
static atomic_long swapped;
static int slots[40001], *_Atomic next = slots;

static void *work(void *unused)
{
    for (int i = 0; i < 10000; i++) {
        long seen = atomic_load_explicit(&swapped, memory_order_relaxed);
        while (!atomic_compare_exchange_weak(&swapped, &seen, seen + 2))
            ;
        added++;
        summed += 0.5;
        toggled ^= 1;
        *next++ += 1;
    }
    return unused;
}

int main(void)
{
    pthread_t threads[4];
    _Atomic struct range shared = (struct range){1, 2};
    struct range range = atomic_exchange(&shared, ((struct range){3, 4})), now = shared;
    atomic_flag flag = ATOMIC_FLAG_INIT;
    unsigned bits = 12;
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    printf("%d %g %d %ld %d %d\n", added, summed, toggled, swapped, (int)(next - slots), slots[39999]);
    printf("%d %d %d", range.high, now.low, atomic_flag_test_and_set(&flag));
    printf(" %d", atomic_flag_test_and_set(&flag));
    printf(" %x\n", __atomic_nand_fetch(&bits, 6, __ATOMIC_ACQ_REL));
    return 0;
}
