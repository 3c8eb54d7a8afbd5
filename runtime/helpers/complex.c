/* Products and quotients of complex numbers, with the infinities that C17 G.5.1 asks for. */

#define IS_NAN(x) ((x) != (x))
#define IS_FINITE(x) (!IS_NAN((x) - (x)))
#define IS_INFINITE(x) (!IS_NAN(x) && !IS_FINITE(x))
#define MAGNITUDE(x) ((x) < 0 ? -(x) : (x))
#define WITH_SIGN_OF(x, size) (__builtin_signbit(x) ? -(size) : (size))

/* Reduces an infinite number to its direction. */
#define TAKE_DIRECTION(T, x, y) (x = WITH_SIGN_OF(x, (T)IS_INFINITE(x)), y = WITH_SIGN_OF(y, (T)IS_INFINITE(y)))
#define CLEAR_NAN(T, x) (x = IS_NAN(x) ? WITH_SIGN_OF(x, (T)0) : x)

#define RETURN_PARTS(T, x, y) \
    union { T parts[2]; _Complex T whole; } result = {{x, y}}; \
    return result.whole

/* (a + bi)(c + di) */
#define MULTIPLY(T) \
    T ac = a * c, bd = b * d, ad = a * d, bc = b * c, x = ac - bd, y = ad + bc; \
    if (IS_NAN(x) && IS_NAN(y)) { \
        int left = IS_INFINITE(a) || IS_INFINITE(b), right = IS_INFINITE(c) || IS_INFINITE(d); \
        if (left) TAKE_DIRECTION(T, a, b); \
        if (right) TAKE_DIRECTION(T, c, d); \
        if (left || right || IS_INFINITE(ac) || IS_INFINITE(bd) || IS_INFINITE(ad) || IS_INFINITE(bc)) { \
            CLEAR_NAN(T, a), CLEAR_NAN(T, b), CLEAR_NAN(T, c), CLEAR_NAN(T, d); \
            x = (T)__builtin_inf() * (a * c - b * d), y = (T)__builtin_inf() * (a * d + b * c); \
        } \
    } \
    RETURN_PARTS(T, x, y)

/* (a + bi) / (c + di), worked out in the type W. Smith's method divides by the larger part of the divisor first, so
   that nothing is squared. */
#define DIVIDE(T, W) \
    int is_steep = MAGNITUDE(c) < MAGNITUDE(d); \
    W larger = is_steep ? d : c, smaller = is_steep ? c : d; \
    W ratio = smaller / larger, size = larger + smaller * ratio; \
    T x = (is_steep ? a * ratio + b : a + b * ratio) / size, y = (is_steep ? b * ratio - a : b - a * ratio) / size; \
    if (IS_NAN(x) && IS_NAN(y)) { \
        T infinity = __builtin_inf(); \
        if (c == 0 && d == 0) { \
            x = WITH_SIGN_OF(c, infinity) * a, y = WITH_SIGN_OF(c, infinity) * b; \
        } else if ((IS_INFINITE(a) || IS_INFINITE(b)) && IS_FINITE(c) && IS_FINITE(d)) { \
            TAKE_DIRECTION(T, a, b); \
            x = infinity * (a * c + b * d), y = infinity * (b * c - a * d); \
        } else if ((IS_INFINITE(c) || IS_INFINITE(d)) && IS_FINITE(a) && IS_FINITE(b)) { \
            TAKE_DIRECTION(T, c, d); \
            x = 0 * (a * c + b * d), y = 0 * (b * c - a * d); \
        } \
    } \
    RETURN_PARTS(T, x, y)

#define FOR_TYPE(T, W, mode) \
    _Complex T __mul##mode##3(T a, T b, T c, T d) { MULTIPLY(T); } \
    _Complex T __div##mode##3(T a, T b, T c, T d) { DIVIDE(T, W); }

FOR_TYPE(float, double, sc)
#if __LDBL_MANT_DIG__ == 64
FOR_TYPE(double, long double, dc)
FOR_TYPE(long double, long double, xc)
#else
FOR_TYPE(double, double, dc)
#endif
#if __LDBL_MANT_DIG__ == 113
FOR_TYPE(long double, long double, tc)
#endif
