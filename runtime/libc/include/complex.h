/* Complex numbers (C17 7.3): how to make them and take them apart. */
#ifndef _COMPLEX_H
#define _COMPLEX_H

#define complex _Complex
#define _Complex_I (__extension__ 1.0iF)
#define I _Complex_I
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))

#define __DECLARE_PARTS(T, S) \
    T creal##S(T _Complex), cimag##S(T _Complex), cabs##S(T _Complex), carg##S(T _Complex); \
    T _Complex conj##S(T _Complex);

__DECLARE_PARTS(float, f)
__DECLARE_PARTS(double, )
__DECLARE_PARTS(long double, l)

#endif
