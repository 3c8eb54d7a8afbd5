#define str(...) #__VA_ARGS__
#define xstr(...) str(__VA_ARGS__)
#define cat(a, b) a ## b
#define cat3(a, b, c) a ## b ## c
#define EMPTY
#define id(x) x
#define around(x) [ x] [x ] [x]
str() str( a   b /* c */ d ) str("a\n" '\'' '"' L"\\") str(a,b , c) str(\n) str(a
b) str(<: %:%: %>) str(007 0x1p-3 1e+5 1..2 @ $)
xstr(a EMPTY+b) xstr(a+EMPTY b) xstr(id( a )id( b )) xstr(around()) xstr(around(1)) xstr(-id(-)-)
cat(a, b) cat(, b) cat(a, ) cat(,) cat(1, 2) cat(1, e) cat(., 5) cat(<, <=) cat(-, >) cat(L, "x") cat(L, 'x')
cat3(,,) cat3(a,,c) cat3(,b,) cat3(1,.,5) cat3(<,<,=) cat(a b, c d) cat(EM, PTY) cat(EMPTY, EMPTY) cat(i, d)(4)
#define hashes # ## #
xstr(x hashes y)
#define own cat(o, wn)
own
#define wide(x) L ## #x
wide(text)
#define twice(a) a ## ## a
twice(z)
-id(-) +id(+) id(a)id(b) id(1)id(.) id(.)id(.)id(.) id(/)id(/) id(/)id(*) id(<)id(<) id(L)id("s") id(1e)id(+)
