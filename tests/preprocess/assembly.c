// flags: -x assembler-with-cpp
#define SIZE 8
#define ENTRY(name) .globl name; name ## :
# a comment about SIZE
ENTRY(start)
    add $SIZE, %rax
#ifdef __ASSEMBLER__
    ret
#endif
