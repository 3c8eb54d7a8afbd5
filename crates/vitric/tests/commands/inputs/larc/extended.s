        .data
n:      .word 1000             # 003C: 03E8
nl:     .asciiz "\n"           # 003D: 000A 0000
        .text
        lw $s0 n               # 0000: 9C00 8D3C 0CCD C7C0
        rem $a0 $s0 7          # 0004: 8D07 3C7D 2CCD 127C
        jal show               # 0008: 9C00 8D33 0CCD EBC0
        and $a0 $s0 0x0FF0     # 000C: 9D10 8CF0 0DDC 6C77 6DDD 62CD
        jal show               # 0012: 9C00 8D33 0CCD EBC0
        or $a0 $s0 7           # 0016: 8D07 627D 6222
        jal show               # 0019: 9C00 8D33 0CCD EBC0
        xor $a0 $s0 200        # 001D: 9D01 8CC8 0DDC 6C7D 6DDC 6C7C 62CD 6222
        sw $a0 n               # 0025: 9C00 8D3C 0CCD D2C0
        lw $a0 n               # 0029: 9C00 8D3C 0CCD C2C0
        jal show               # 002D: 9C00 8D33 0CCD EBC0
        li $v0 0               # 0031: 8100
        syscall                # 0032: F000
show:   li $v0 2               # 0033: 8102
        syscall                # 0034: F000
        li $v0 1               # 0035: 8101
        la $a0 nl              # 0036: 9200 8D3D 022D
        li $a1 1               # 0039: 8301
        syscall                # 003A: F000
        jr $ra                 # 003B: E0B0
