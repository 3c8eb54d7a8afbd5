        li $1 4                # 0000: 8104
        syscall                # 0001: F000
        add $4 $1 $0           # 0002: 0410
        li $2 0                # 0003: 8200
        li $5 1                # 0004: 8501
loop:   beqz $4 done           # 0005: A404
        mul $6 $4 $4           # 0006: 2644
        add $2 $2 $6           # 0007: 0226
        sub $4 $4 $5           # 0008: 1445
        beqz $0 loop           # 0009: A0FB
done:   li $1 2                # 000A: 8102
        syscall                # 000B: F000
        li $1 0                # 000C: 8100
        syscall                # 000D: F000
