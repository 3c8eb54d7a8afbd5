int next(void);

// i386 has too few registers to keep these
// over the calls. Try another target.
int mix(void) {
    int a = next();
    int b = next();
    int c = next();
    int d = next();
    int e = next();
    int f = next();
    return (a * f) ^ (b * e) ^ (c * d) ^ next();
}
