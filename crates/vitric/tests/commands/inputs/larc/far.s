        li $t0 -1              # 0000: 84FF
        bnez $t0 far           # 0001: A404 9C01 8DCE 0CCD E0C0
        .space 200             # 0006: 0000 x 200
far:    li $a0 0x7FFF          # 00CE: 9280 8DFF 022D
        li $v0 2               # 00D1: 8102
        syscall                # 00D2: F000
        li $v0 0               # 00D3: 8100
        syscall                # 00D4: F000
