/* The usual cases of arithmetic on a `double`. The operands are in %62 and %63, the result is in %61, and %4 to %60 are
   spared, so that a caller saves nothing. Numbers near the ends of the range, infinities and NaNs go to floating.c. */

#include "../../environment.h"

#define RESULT %61
#define LEFT %62
#define RIGHT %63
/* The bits that did not fit RESULT, from the highest down. */
#define REST %230
/* The twelve bits of an operand's sign and exponent. */
#define LEFT_TOP %231
#define RIGHT_TOP %232
#define LEFT_DIGITS %233
#define RIGHT_DIGITS %234
#define TOP %235
#define SIGN %236
#define COUNT %237
#define GENERAL %238
#define A %239
#define B %240
#define LOW %248
#define HIGH %249
#define REMAINDER %250
#define RETURN jmp %3, %0

    .macro address_of symbol, to
    ldzwq @w1(\symbol), \to
    shldwq @w0(\symbol), \to
    .endm

    .macro leave_to routine
    address_of \routine, GENERAL
    jmp .Lgeneral
    .endm

/* Returns unless the rounding mode or the flags need attention. Leaves the environment in A and its address in B. */
    .macro return_inexact
    address_of __floating_environment, B
    movzlq (B), A
    subq FE_INEXACT, A, %0
    jne .Lunusual_environment
    RETURN
    .endm

/* RESULT has been cut towards zero. Rounds it by REST, and returns. */
    .macro round
    addq REST, REST, A
    jz .Lexact_or_half
    adcq %0, RESULT, RESULT
    return_inexact
    .endm

/* Goes to `otherwise` unless both operands lie between 2^-255 and 2^257. Leaves LEFT_TOP - 768 in TOP. */
    .macro unpack_factors otherwise
    shrq 52, LEFT, LEFT_TOP
    shrq 52, RIGHT, RIGHT_TOP
    ldzwq 768, B
    shlq 55, B, SIGN
    subq B, LEFT_TOP, TOP
    subq B, RIGHT_TOP, A
    orq TOP, A, A
    addq B, B, B
    andq B, A, %0
    jnz \otherwise
    .endm

/* The significand, with its leading one at bit 63. */
    .macro digits number, to
    shlq 11, \number, \to
    orq SIGN, \to, \to
    .endm

    .text
    .globl __quick_add, __quick_subtract, __quick_multiply, __quick_divide
    .globl __quick_equal, __quick_order, __quick_from_long, __quick_to_long

__quick_multiply:
    unpack_factors .Lodd_product
    digits LEFT, LEFT_DIGITS
    digits RIGHT, RIGHT_DIGITS
    mulq LEFT_DIGITS, RIGHT_DIGITS, LOW
    /* The signs are added with the exponents. The leading one of the product is shifted out. */
    addq RIGHT_TOP, TOP, TOP
    addq HIGH, HIGH, HIGH
    jb .Lnormal_product
    addq HIGH, HIGH, HIGH
    subq 1, TOP, TOP
.Lnormal_product:
    subq 254, TOP, TOP
    shlq 52, TOP, TOP
    shrq 12, HIGH, RESULT
    addq TOP, RESULT, RESULT
    shlq 52, HIGH, REST
    /* It is a multiple of 2^22, so no bit is lost. */
    shrq 12, LOW, LOW
    orq LOW, REST, REST
    round

.Lodd_product:
    /* Zero times a finite number. */
    addq RIGHT, RIGHT, B
    addq LEFT, LEFT, A
    jz .Lzero_factor
    subq 0, B, %0
    jnz .Lany_product
.Lzero_factor:
    orq A, B, A
    shrq 56, A, A
    subq 255, A, %0
    je .Lany_product
    shrq 11, LEFT_TOP, A
    shrq 11, RIGHT_TOP, B
    addq A, B, A
    shlq 63, A, RESULT
    RETURN
.Lany_product:
    leave_to __muldf3

__quick_divide:
    unpack_factors .Lany_quotient
    digits LEFT, LEFT_DIGITS
    digits RIGHT, RIGHT_DIGITS
    subq RIGHT_TOP, LEFT_TOP, TOP
    /* The dividend is %252 and %253, placed so that the quotient's leading one is at bit 63. */
    ldzwq 0, %252
    shrq 1, LEFT_DIGITS, %253
    subq RIGHT_DIGITS, LEFT_DIGITS, %0
    jae .Lplaced
    addq 0, LEFT_DIGITS, %253
    subq 1, TOP, TOP
.Lplaced:
    divq RIGHT_DIGITS, %252, LOW
    /* The leading one adds one to the exponent. */
    ldzwq 1022, A
    addq A, TOP, TOP
    shlq 52, TOP, TOP
    shrq 11, LOW, RESULT
    addq TOP, RESULT, RESULT
    shlq 53, LOW, REST
    subq REMAINDER, %0, %0
    adcq %0, REST, REST
    round
.Lany_quotient:
    leave_to __divdf3

__quick_subtract:
    ldswq -1, SIGN
    shlq 63, SIGN, SIGN
    addq SIGN, RIGHT, RIGHT
    jmp .Lsum
__quick_add:
    ldswq -1, SIGN
    shlq 63, SIGN, SIGN
.Lsum:
    /* RESULT gets the operand of larger magnitude, and RIGHT_DIGITS the other's significand. */
    addq LEFT, LEFT, A
    addq RIGHT, RIGHT, B
    subq B, A, %0
    jae .Lleft_is_larger
    addq 0, RIGHT, RESULT
    shrq 52, LEFT, RIGHT_TOP
    digits LEFT, RIGHT_DIGITS
    shrq 56, B, A
    jmp .Lordered
.Lleft_is_larger:
    addq 0, LEFT, RESULT
    shrq 52, RIGHT, RIGHT_TOP
    digits RIGHT, RIGHT_DIGITS
    shrq 56, A, A
.Lordered:
    subq 16, A, A
    subq 239, A, %0
    jae .Lany_sum
    shrq 52, RESULT, TOP
    /* With different signs, the tops differ by far more than 52. */
    subq RIGHT_TOP, TOP, COUNT
    subq 52, COUNT, %0
    ja .Ldifference

/* Moves the smaller significand into line: into A, and what falls out into REST. */
    .macro line_up
    addq 11, COUNT, COUNT
    shrq COUNT, RIGHT_DIGITS, A
    ldzwq 64, B
    subq COUNT, B, B
    shlq B, RIGHT_DIGITS, REST
    .endm

    line_up
    addq A, RESULT, RESULT
    shrq 52, RESULT, A
    subq TOP, A, %0
    jne .Lcarried
    round
.Lcarried:
    /* The exponent has grown by one, so the fraction must be halved. */
    shrq 1, REST, REST
    shlq 63, RESULT, B
    orq B, REST, REST
    addq 1, TOP, TOP
    shlq 52, TOP, TOP
    subq TOP, RESULT, RESULT
    shrq 1, RESULT, RESULT
    addq TOP, RESULT, RESULT
    round

.Ldifference:
    shlq 53, COUNT, COUNT
    shrq 53, COUNT, COUNT
    subq 52, COUNT, %0
    ja .Lfar_apart
    line_up
    subq REST, %0, REST
    adcq %0, A, A
    subq A, RESULT, RESULT
    shrq 52, RESULT, B
    subq TOP, B, %0
    jne .Lborrowed
    round
.Lborrowed:
    /* A is what is left of the significand, doubled. */
    subq 1, TOP, TOP
    shlq 52, TOP, B
    subq B, RESULT, A
    addq REST, REST, REST
    adcq A, A, A
    shrq 52, A, COUNT
    subq 0, COUNT, %0
    jz .Lcancelled
    subq 1, TOP, TOP
    shlq 52, TOP, B
    addq B, A, RESULT
    round
.Lcancelled:
    /* Only close operands cancel, so nothing is left in REST. */
    subq 54, TOP, TOP
    subq 0, A, %0
    jnz .Lnormalise
    address_of __floating_environment, B
    movzlq (B), A
    ldzwq FE_DOWNWARD, B
    andq B, A, RESULT
    jnz .Lany_sum
    RETURN

.Lfar_apart:
    /* The smaller operand is zero, or so small that only its sign counts. */
    addq LEFT, LEFT, %0
    jz .Lreturn
    addq RIGHT, RIGHT, %0
    jz .Lreturn
    subq 54, COUNT, %0
    jbe .Lany_sum
    ldzwq 1, REST
    subq RIGHT_TOP, TOP, A
    subq COUNT, A, %0
    je .Lround
    ldswq -1, REST
    subq 1, RESULT, RESULT
.Lround:
    round
.Lany_sum:
    orq LEFT, RIGHT, RESULT
    jz .Lreturn
    leave_to __adddf3

__quick_from_long:
    ldzwq 1021, TOP
    addq 0, LEFT, A
    jg .Lnormalise
    ldzwq 0, RESULT
    jz .Lreturn
    ldzwq 2048 + 1021, TOP
    subq LEFT, %0, A

/* Makes a number of A, which is not zero. If A were 1, its top would be TOP + 2. */
.Lnormalise:
    ldzwq 0, COUNT
    shrq 0, A, B
    subq 255, B, %0
    jbe .Lhighest_byte
.Lnext_byte:
    addq 8, COUNT, COUNT
    shrq 8, B, B
    subq 255, B, %0
    ja .Lnext_byte
.Lhighest_byte:
    address_of .Lbit_lengths, RESULT
    movzbq (RESULT, B), B
    addq B, COUNT, COUNT
    addq COUNT, TOP, TOP
    shlq 52, TOP, TOP
    ldzwq 64, B
    subq COUNT, B, B
    shlq B, A, A
    shrq 11, A, RESULT
    addq TOP, RESULT, RESULT
    subq 53, COUNT, %0
    jbe .Lreturn
    shlq 53, A, REST
    round

__quick_to_long:
    shlq 1, LEFT, A
    shrq 53, A, A
    ldzwq 1023 + 62, COUNT
    subq A, COUNT, COUNT
    jb .Lany_long
    ldzwq 0, RESULT
    subq 62, COUNT, %0
    ja .Lreturn
    ldswq -1, SIGN
    shlq 63, SIGN, SIGN
    digits LEFT, A
    addq 1, COUNT, COUNT
    shrq COUNT, A, RESULT
    subq 0, LEFT, %0
    jge .Lreturn
    subq RESULT, %0, RESULT
.Lreturn:
    RETURN
.Lany_long:
    leave_to __fixdfdi

/* Both give a number that is negative, zero or positive as LEFT is less, equal or greater. They differ for NaNs. */
    .macro compare otherwise
    ldswq -1, TOP
    shlq 53, TOP, TOP
    addq LEFT, LEFT, A
    addq RIGHT, RIGHT, B
    subq TOP, A, %0
    ja \otherwise
    subq TOP, B, %0
    ja \otherwise
    .endm

__quick_equal:
    compare .Lany_equality
    jmp .Lnumbers
__quick_order:
    compare .Lany_order
.Lnumbers:
    orq A, B, RESULT
    jz .Lreturn
    ldzwq 1, RESULT
    andq LEFT, RIGHT, A
    subq 0, A, %0
    jge .Las_integers
    ldswq -1, RESULT
.Las_integers:
    subq RIGHT, LEFT, %0
    jg .Lreturn
    je .Lequal
    subq RESULT, %0, RESULT
    RETURN
.Lequal:
    ldzwq 0, RESULT
    RETURN
.Lany_equality:
    leave_to __unordered_quietly
.Lany_order:
    leave_to __unordered_with_signal

.Lexact_or_half:
    jae .Lreturn
    /* To the even neighbour. */
    ldzwq 1, B
    andq B, RESULT, B
    jnz .Lup_from_half
    /* It counts as less than half from here on, since RESULT has not been stepped. */
    ldzwq 1, REST
.Lup_from_half:
    addq B, RESULT, RESULT
    return_inexact

.Lunusual_environment:
    ldzwq FE_INEXACT, COUNT
    orq COUNT, A, COUNT
    subq A, COUNT, %0
    je .Lflagged
    movl COUNT, (B)
.Lflagged:
    ldzwq FE_TOWARDZERO, B
    andq B, A, A
    jz .Lreturn
    /* Undoes the rounding to nearest, and steps away from zero if the mode points that way. */
    shrq 63, REST, B
    subq B, RESULT, RESULT
    ldzwq FE_UPWARD, B
    subq 0, RESULT, %0
    jge .Lhas_direction
    ldzwq FE_DOWNWARD, B
.Lhas_direction:
    subq B, A, %0
    jne .Lreturn
    addq 1, RESULT, RESULT
    RETURN

/* Calls GENERAL by the ordinary convention, with the caller's registers saved above the call's block. */
#define BLOCK 40
#define ROOM (BLOCK + 8 * 58)
    .macro each_saved instruction
    addq BLOCK, %2, A
    .set saved, 3
    .rept 58
    .if (saved - 3) % 16 == 0 && saved > 3
    addq 128, A, A
    .endif
    \instruction
    .set saved, saved + 1
    .endr
    .endm
    .macro save
    movq %saved, (saved - 3) % 16 * 8(A)
    .endm
    .macro restore
    movq (saved - 3) % 16 * 8(A), %saved
    .endm

.Lgeneral:
    ldzwq ROOM, A
    subq A, %2, %2
    each_saved save
    movq LEFT, 24(%2)
    movq RIGHT, 32(%2)
    jmp GENERAL, %3
    movq 16(%2), RESULT
    each_saved restore
    ldzwq ROOM, A
    addq A, %2, %2
    RETURN

    .data
.Lbit_lengths:
    .byte 0
    .irp length, 1, 2, 3, 4, 5, 6, 7, 8
    .fill 1 << (\length - 1), 1, \length
    .endr
