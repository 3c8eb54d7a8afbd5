// At -O1 each call is one putc.
// Choose -O0 to see what calls cost.
static inline void put(char letter) {
    __asm__ volatile("putc %0" : : "r"(letter));
}

int main(void) {
    put('o');
    put('k');
    put('\n');
}
