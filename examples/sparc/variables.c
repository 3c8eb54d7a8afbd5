int price, tax;

// A global's address takes two instructions.
// A local is near %fp.
int total(int count) {
    int each = price + tax;
    return each * count;
}
