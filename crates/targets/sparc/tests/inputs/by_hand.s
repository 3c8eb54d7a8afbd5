! Synthetic instructions, short forms and values that are known late.
	.section ".text"
	.align 4
	.global start
	.type start, #function
	.proc 04
start:	save %sp, -(92 + locals) & -8, %sp
	.cfi_startproc
	.cfi_window_save
	.cfi_register %o7, %i7
	set message, %o0
	set -4096, %o1
	set 4096, %o1
	set 0x12345678, %o1
	mov length, %o2
	mov 'a', %r8
	mov %y, %l0
	mov %l0, %y
	wr 5, %y
	sethi %hi(message + 4), %g1
	sethi 0x3ffff, %g1
	or %g1, %lo(message + 4), %g1
	or %g1, %lo(0xfedc), %g1
	ld [%g1 + %lo(message)], %o0
	ld [%lo(message) + %g1], %o0
	ld [%fp + -4], %o0
	ld [%fp - locals - 4], %f1
	ldub [%fp + 8], %o0
	stuh %o0, [%o1 + %o2]
	sethi %tle_hix22(variable), %g1
	xor %g1, %tle_lox10(variable), %g1
	sethi %tie_hi22(variable), %g1
	add %g1, %tie_lo10(variable), %g1
	ld [%l7 + %g1], %g1, %tie_ld(variable)
	tst %o0
	not %o0
	not %o0, %o1
	neg %o0
	neg %o0, %o1
	inc %o0
	inc 4, %o0
	inccc %o0
	dec %o0
	deccc 2, %o0
	btst 1, %o0
	bset %o1, %o0
	bclr 8, %o0
	btog 8, %o0
	clr %o0
	clr [%o0 + 4]
	clrb [%o0]
	clrh [%o0]
	sll %o0, locals, %o0
1:	b 1b
	bz,a 2f
	bnz 1b
	bcs 1b
	bcc outside
	nop
	fbz 1b
2:	call outside
	call outside, 2
	call %o0, 0
	jmp %o0 + 4
	ta 0x10
	t %g1 + 3
	unimp
	save
	ret
	restore
	.cfi_endproc
locals = 12
	.section ".data", #alloc, #write
message: .asciz "hello"
length = . - message
	.uaword message
	.align 8
	.word start
	.half 1, 2
	.xword -5
	.double 0r1.5
	.single 0r-2.25
	.common buffer, 40, 4
