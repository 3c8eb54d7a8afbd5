#define SAME(a) (a + 1)
#define SAME(a)  (a  /* only the presence of white space counts */ + 1)
#define SAME(b) (b + 1) // warning: 'SAME' redefined
#define OBJECT 1
#define OBJECT 2 // warning: 'OBJECT' redefined
#define TIGHT+1 // warning: missing white space after the macro name
#define TWICE(a, a) // error: duplicate macro parameter 'a'
#define FIXED(a) __VA_ARGS__ // warning: can only appear in the expansion of a variadic macro
#define QUOTE(a) #b // error: '#' is not followed by a macro parameter
#define LEFT ## a // error: '##' cannot appear at either end
#define RIGHT(a) a ## // error: '##' cannot appear at either end
#define PAIR(a, b) a
int PAIR(few); // error: requires 2 arguments, but only 1 given
int PAIR(too, many, given); // error: passed 3 arguments, but takes just 2
