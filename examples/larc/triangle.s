# Prints 4 + 3 + 2 + 1, by recursion.
	.text
	li $sp 1000
	li $a0 4
	jal triangle
	add $a0 $v0 $zero
	li $v0 2	# print a number
	syscall
	li $v0 0	# halt
	syscall

triangle:
	bnez $a0 deeper
	li $v0 0
	jr $ra
deeper:
	sub $sp $sp 2
	sw $ra 1($sp)
	sw $a0 0($sp)
	sub $a0 $a0 1
	jal triangle
	lw $a0 0($sp)
	add $v0 $v0 $a0
	lw $ra 1($sp)
	add $sp $sp 2
	jr $ra
