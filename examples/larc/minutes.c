total = 8 * 25 ;
hours = total / 60 ;
minutes = total % 60 ;
hours ;
minutes ;
