/* Diagnostics (C17 7.2). Each inclusion looks at NDEBUG anew. */

#include <bits/base.h>

void __assert_fail(const char *, const char *, unsigned, const char *) __NO_RETURN;

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __extension__ __func__))
#endif

#if defined __STDC_VERSION__ && __STDC_VERSION__ >= 201112L && __STDC_VERSION__ < 202311L
#define static_assert _Static_assert
#endif
