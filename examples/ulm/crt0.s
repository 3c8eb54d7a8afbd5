// Where a program without the C library starts.
	.text
	.globl	_start
_start:
	ldswq	-24, %2		// the stack grows down from 0; this is the block for main
	ldzwq	main, %4
	jmp	%4, %3
	movzlq	16(%2), %4	// its result
	halt	%4
