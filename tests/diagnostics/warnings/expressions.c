// flags: -Wall -Wextra -Wshadow
enum colour { RED, GREEN, BLUE };
int table[4];
int f(int n, unsigned u, unsigned char byte, char c, enum colour colour, const char *s)
{
    if (n = 1) n++; // warning: assignment used as truth value
    if ((n = 2)) n++;
    if (n < u) n++; // warning: different signedness: 'int' and 'unsigned int'
    if (byte < u || (n & 3) < u || 5 < u) n++;
    if (n & 1 == 0) n++; // warning: suggest parentheses around the comparison in the operand of '&'
    n += (int)(n + 1) << (table + 1 - table);
    if (0 < n < 9) n++; // warning: suggest parentheses around the comparison in the operand of '<'
    if (s == "yes") n++; // warning: comparison with a string literal
    if (n); // warning: empty body
    n += table[c]; // warning: array subscript has type 'char'
    n += table[4]; // warning: array subscript 4 is outside the bounds of 'int[4]'
    n += &table[4] - table;
    if (sizeof table > 16) n += table[4];
    if (sizeof table == 16) n += sizeof table[4]; else n += table[5];
    n += sizeof table > 16 ? table[4] : 0;
    switch (colour) { // warning: enumeration value 'BLUE' not handled
    case RED: case GREEN: break;
    }
    for (int n = 0; n < 2; n++) table[n] = 0; // warning: declaration of 'n' shadows a parameter
    return n;
}
