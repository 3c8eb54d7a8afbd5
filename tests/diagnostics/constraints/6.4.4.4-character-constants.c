// flags: -std=c17 -pedantic
int hexadecimal = '\x100'; // warning: escape sequence out of range
int octal = '\777'; // warning: escape sequence out of range
