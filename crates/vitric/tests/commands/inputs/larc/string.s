        .data
msg:    .asciiz "Larc!\n"      # 0008: 004C 0061 0072 0063 0021 000A 0000
        .text
        li $v0 1               # 0000: 8101
        la $a0 msg             # 0001: 9200 8D08 022D
        li $a1 99              # 0004: 8363
        syscall                # 0005: F000
        li $v0 0               # 0006: 8100
        syscall                # 0007: F000
