// Each variable has a place on the stack,
// some bytes below the frame pointer.
int main(void) {
    int width = 6;
    int height = 4;
    int area = width * height;
    int known = 6 * 4;  // worked out by the compiler
    return area - known;
}
