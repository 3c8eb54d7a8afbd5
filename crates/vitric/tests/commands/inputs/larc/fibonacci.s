        lui $sp 0x70           # 0000: 9A70
        li $a0 10              # 0001: 820A
        jal fib                # 0002: 9C00 8D0B 0CCD EBC0
        move $a0 $v0           # 0006: 0210
        li $v0 2               # 0007: 8102
        syscall                # 0008: F000
        li $v0 0               # 0009: 8100
        syscall                # 000A: F000
fib:    move $v0 $a0           # 000B: 0120
        li $t0 2               # 000C: 8402
        blt $a0 $t0 out        # 000D: 7C24 BC17
        sub $sp $sp 3          # 000F: 8D03 1AAD
        sw $ra 2($sp)          # 0011: DBA2
        sw $a0 1($sp)          # 0012: D2A1
        sub $a0 $a0 1          # 0013: 8D01 122D
        jal fib                # 0015: 9C00 8D0B 0CCD EBC0
        sw $v0 0($sp)          # 0019: D1A0
        lw $a0 1($sp)          # 001A: C2A1
        sub $a0 $a0 2          # 001B: 8D02 122D
        jal fib                # 001D: 9C00 8D0B 0CCD EBC0
        lw $t0 0($sp)          # 0021: C4A0
        add $v0 $v0 $t0        # 0022: 0114
        lw $ra 2($sp)          # 0023: CBA2
        add $sp $sp 3          # 0024: 8D03 0AAD
out:    jr $ra                 # 0026: E0B0
