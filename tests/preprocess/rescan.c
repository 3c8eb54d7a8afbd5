/* Rescanning, painting, and where a macro stops being active. */
#define self self + 1
self
#define ping pong ping
#define pong ping pong
ping pong
#define id(x) x
id(id)(1) id(self) id(id(id(self)))
#define left(a) a * right
#define right(a) left(a)
left(2)(9)
#define open id(open
open)
#define EMPTY
#define DEFER(f) f EMPTY
#define one() 1
DEFER(one)() id(DEFER(one)())
#define LPAREN (
id(id LPAREN 5 ))
id
(
    across
    lines
) id id
#define after_directive
(not a call)
id(
#ifdef EMPTY
    chosen
#else
    not chosen
#endif
)
#define HASH #
HASH define not_a_directive
not_a_directive
#define alias id
alias(3) alias
#define int long
int
#define both(a, b) b a b
both(__COUNTER__, __COUNTER__) __COUNTER__
#define unused(a)
unused(__COUNTER__) __COUNTER__
#define vanish(x) x x
vanish(
#undef vanish
7) vanish(8)
