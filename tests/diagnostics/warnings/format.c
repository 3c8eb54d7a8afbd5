// flags: -Wall
#include <stdio.h>
__attribute__((format(printf, 2, 3))) void log_at(int level, const char *format, ...);
void f(int n, long l, double d, char *s, size_t z, float x)
{
    printf("%d %5ld %.*f %s %zu %p %c %% %hhx %f\n", n, l, n, d, s, z, (void *)s, n, n, x);
    printf("%d\n", l); // warning: format '%d' expects an argument of type 'int', but this has type 'long'
    printf("%s\n", n); // warning: format '%s' expects an argument of type 'char *'
    printf("%f\n", n); // warning: format '%f' expects an argument of type 'double'
    printf("%d %d\n", n); // warning: format '%d' expects a matching 'int' argument
    printf("%d\n", n, n); // warning: too many arguments for format
    printf("%y\n", n); // warning: unknown conversion type character 'y'
    scanf("%d %lf %*d %9s %[^]x] %f", &n, &d, s, s, &x);
    scanf("%d", n); // warning: format '%d' expects an argument of type 'int *'
    scanf("%f", &d); // warning: format '%f' expects an argument of type 'float *'
    log_at(1, "%s", d); // warning: format '%s' expects
}
