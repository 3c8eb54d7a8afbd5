#define HERE __LINE__
#define id(x) x
#define line_of(x) __LINE__
HERE id(
__LINE__
) line_of(
) HERE
#line 100
__LINE__ __FILE_NAME__ __INCLUDE_LEVEL__
#define PLACE 200 "other\\name.c"
#line PLACE
__LINE__ __FILE__
# 7 "marker.c"
__LINE__ __FILE__
#define X 1
#pragma push_macro("X")
#undef X
#define X 2
X
_Pragma("pop_macro(\"X\")") X
#define PRAGMA(text) _Pragma(#text)
before PRAGMA(pack(push, 2)) after
#pragma unknown X "kept"
#define drop(x)
drop(_Pragma("dropped")) id(_Pragma("weak name") tail)
