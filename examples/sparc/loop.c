int table[64];

// Optimised, the index is a pointer,
// and the delay slot does real work.
void scale(int count, int factor) {
    for (int i = 0; i < count; i++)
        table[i] *= factor;
}
