@ Pseudo-instructions, short forms and values that are known late.
	.syntax unified
	.arch armv7-a
	.fpu vfpv3-d16
count	.req r4
	.global start, near
	.type start, %function
start:	.cfi_startproc
	PUSH {R4-R7, FP, LR}
	.cfi_offset lr, -4
	stmfd sp!, {v1, a1-a2, sl}
	ldr r0, =message
	ldr r1, =message
	ldr r2, =length
	ldr r3, =0x12345678
	ldr r3, =255
	ldr r3, =-2
	ldrhs r3, =outside+8
	mov count, #length
	mov r0, #minus
	mov r0, #wide
	mov r0, #-1
	mov r0, #0x1234
	mov r0, 'a'
	add r0, #-4
	add r0, r1
	sub r0, r1, r2, lsl #2
	and r0, r0, #0xffffff00
	cmp r0, #-1
	adc r0, r1, #-2
	mul r0, r1
	lsl r0, #2
	lsrs r0, r1
	asreq r0, r1, r2
	ror r0, r1, #0
	rrx r0, r1
	neg r0, r1
	ite eq
	moveq r0, #1
	movne r0, #0
	ldr r0, [fp, #minus]
	strh r0, [r1], #length
	ldr r0, [r1, +r2]
	ldrd r2, [r0, #8]
	ldr r0, near
	ldrsh r0, start
	vldr.64 d0, near+4
	adr r0, near
	adrne r0, start
	movw r0, #:lower16:message+2
	movt r0, #:upper16:message+2
	movt r0, #:upper16:0x12345678
	movw r0, #:lower16:.Lfar
	movt r0, #:upper16:.Lfar
	vmov s0, s1
	vmov.f32 s0, #-1.5e+1
	vcmp.f64 d0, #0.0
	vadd.f32 s0, s1
	vldmia.64 r0!, {d0-d3}
	fmstat
	dmb
	.inst 0xe7f000f0
1:	bl outside
	bl outside(PLT)
	bleq outside
	blo 1b
	bls .+8
	b outside
	.ltorg
near:	.word 1, 2, 3, variable(tpoff), variable(tpoff)+4, message - .
	ldr r0, =0xabcdef01
	.balign 16
	nop
	ldmfd sp!, {r4, pc}
	.cfi_endproc
	.unreq count
	.data
message: .asciz "hello"
	.align 2
length = . - message
minus = -8
wide = 0x4321
	.skip 70000
.Lfar:	.word start
