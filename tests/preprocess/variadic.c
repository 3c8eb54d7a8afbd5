#define EMPTY
#define str(...) #__VA_ARGS__
#define xstr(...) str(__VA_ARGS__)
#define log(format, ...) f(format, ## __VA_ARGS__)
log(a) log(a,) log(a, b) log(a, b, c) log(a, EMPTY) log(a, log(b))
#define only(...) f(0, ## __VA_ARGS__)
only() only(1) only(1, 2)
#define named(first, rest...) g(first, ## rest) #rest
named(1) named(1, 2,3)
#define opt(a, ...) h(a __VA_OPT__(,) __VA_ARGS__)
opt(1) opt(1,) opt(1, EMPTY) opt(1, 2, (3, 4))
#define glue(a, ...) x ## __VA_OPT__(a y) ## z
glue(1) glue(1, 2) glue(, 2)
#define quoted(a, ...) #__VA_OPT__(a  ## a (a))
quoted(p) quoted(p, q) quoted(, q)
#define marks(a, ...) __VA_OPT__(k a ## a) ## b
marks(, 1) marks(m, 1) marks(m)
#define count(...) pick(__VA_ARGS__, 3, 2, 1, 0)
#define pick(a, b, c, n, ...) n
count(a) count(a, b) count((a, b), c, d)
xstr(opt(1, 2)) xstr(log(a, b)) xstr(log(a,b))
