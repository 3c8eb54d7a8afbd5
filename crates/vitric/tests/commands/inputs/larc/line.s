        .data
buf:    .space 5               # 000A: 0000 0000 0000 0000 0000
        .text
        li $v0 3               # 0000: 8103
        la $a0 buf             # 0001: 9200 8D0A 022D
        li $a1 4               # 0004: 8304
        syscall                # 0005: F000
        li $v0 1               # 0006: 8101
        syscall                # 0007: F000
        li $v0 0               # 0008: 8100
        syscall                # 0009: F000
