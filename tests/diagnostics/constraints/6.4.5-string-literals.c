// flags: -std=c17 -pedantic
const void *mixed = u8"narrow" L"wide"; // error: different prefixes cannot be joined
