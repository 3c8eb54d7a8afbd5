/* The string functions, written once for `char` and `wchar_t`.

   The includer defines the types CHAR, ORDERED (for comparing) and SOUGHT (for a parameter); NAME, which adds the
   prefix; and the name NEXT_TOKEN. */

size_t NAME(len)(const CHAR *text) {
    const CHAR *end = text;
    while (*end) end++;
    return end - text;
}

CHAR *NAME(cpy)(CHAR *start, const CHAR *from) {
    for (CHAR *to = start; (*to++ = *from++);) {}
    return start;
}

CHAR *NAME(ncpy)(CHAR *start, const CHAR *from, size_t size) {
    for (CHAR *to = start; size--;) from += (*to++ = *from) != 0;
    return start;
}

CHAR *NAME(ncat)(CHAR *start, const CHAR *from, size_t most) {
    CHAR *to = start + NAME(len)(start);
    while (most-- && *from) *to++ = *from++;
    *to = 0;
    return start;
}

CHAR *NAME(cat)(CHAR *start, const CHAR *from) { return NAME(ncat)(start, from, -1); }

static int order(ORDERED left, ORDERED right) {
    return sizeof left == 1 ? left - right : (left > right) - (left < right);
}

int NAME(cmp)(const CHAR *left, const CHAR *right) {
    while (*left && *left == *right) left++, right++;
    return order(*left, *right);
}

int NAME(ncmp)(const CHAR *left, const CHAR *right, size_t most) {
    for (; most && *left && *left == *right; most--) left++, right++;
    return most ? order(*left, *right) : 0;
}

int NAME(coll)(const CHAR *left, const CHAR *right) { return NAME(cmp)(left, right); }

size_t NAME(xfrm)(CHAR *to, const CHAR *from, size_t room) {
    size_t length = NAME(len)(from);
    if (length < room) NAME(cpy)(to, from);
    return length;
}

CHAR *NAME(chr)(const CHAR *text, SOUGHT sought) {
    for (; *text != (CHAR)sought; text++)
        if (!*text) return NULL;
    return (CHAR *)text;
}

CHAR *NAME(rchr)(const CHAR *text, SOUGHT sought) {
    const CHAR *last = NULL;
    do {
        if (*text == (CHAR)sought) last = text;
    } while (*text++);
    return (CHAR *)last;
}

static size_t span(const CHAR *text, const CHAR *set, int is_inside) {
    size_t length = 0;
    while (text[length] && (NAME(chr)(set, text[length]) != NULL) == is_inside) length++;
    return length;
}

size_t NAME(spn)(const CHAR *text, const CHAR *set) { return span(text, set, 1); }
size_t NAME(cspn)(const CHAR *text, const CHAR *set) { return span(text, set, 0); }

CHAR *NAME(pbrk)(const CHAR *text, const CHAR *set) {
    text += span(text, set, 0);
    return *text ? (CHAR *)text : NULL;
}

/* Compares only where a rolling hash agrees, which keeps repetitive text from taking quadratic time. */
CHAR *NAME(str)(const CHAR *text, const CHAR *sought) {
    enum { FACTOR = 1000003 };
    unsigned wanted = 0, window = 0, leaving = 1;
    size_t length = 0;
    for (; sought[length]; length++, leaving *= FACTOR) {
        if (!text[length]) return NULL;
        wanted = wanted * FACTOR + sought[length], window = window * FACTOR + text[length];
    }
    for (; window != wanted || NAME(ncmp)(text, sought, length); text++) {
        if (!text[length]) return NULL;
        window = window * FACTOR + text[length] - leaving * *text;
    }
    return (CHAR *)text;
}

CHAR *NEXT_TOKEN(CHAR *text, const CHAR *separators, CHAR **rest) {
    if (!text && !(text = *rest)) return NULL;
    text += span(text, separators, 1);
    *rest = text + span(text, separators, 0);
    if (**rest) *(*rest)++ = 0;
    return *text ? text : NULL;
}
