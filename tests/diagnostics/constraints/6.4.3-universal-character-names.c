// flags: -std=c17 -pedantic
const char *basic = "\u0041"; // error: universal character
const char *surrogate = "\ud800"; // error: universal character
