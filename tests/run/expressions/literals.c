/* Numbers, characters and strings in each of their spellings. */
#include <stdio.h>
#include <uchar.h>
#include <wchar.h>

int main(void)
{
    const char text[] = "a\tb" "\x41" "1\1018\0hidden";
    const char16_t pair[] = u"\U0001F600é";
    const char32_t *whole = U"\U0001F600";
    const wchar_t joined[] = "é" L"\u20ac";
    printf("%d %d %d %llu\n", 017, 0x1F, 0b101, 18446744073709551615u);
    printf("%a %a %.20Lg %g\n", 0x1.8p-2, (double)1e-45f, 0.1L, .5e+1);
    printf("%d %d %d\n", '\0', '\'', L'é');
    printf("%d %s\n", (int)sizeof text, text);
    printf("%d %x %x %x\n", (int)(sizeof pair / sizeof *pair), pair[0], pair[1], (unsigned)whole[0]);
    printf("%x %x %s %c\n", (unsigned)joined[0], (unsigned)joined[1], __func__, "xyz"[1]);
    return 0;
}
