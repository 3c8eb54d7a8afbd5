// void say(const char *text)
// %2 is the stack pointer, and %3 has the
// address to return to.
	.text
	.globl	say
say:
	movq	16(%2), %4	// text
next:
	movzbq	(%4), %5
	subq	0, %5, %0	// the end?
	jz	done
	putc	%5
	addq	1, %4, %4
	jmp	next
done:
	jmp	%3, %0
