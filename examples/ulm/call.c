// The caller makes room on the stack for
// the result and both arguments.
int difference(int a, int b) {
    return a - b;
}

int main(void) {
    return difference(10, 7);
}
