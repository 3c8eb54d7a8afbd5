flags = 12 ;
low = flags & 7 ;
both = low | 1 ;
flipped = ~ both ;
both ;
flipped ;
