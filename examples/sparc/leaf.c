int report(int value);

// It calls nothing, so it can work in its caller's window.
int leaf(int a, int b) {
    return a - b;
}

// It needs a window of its own.
int caller(int a) {
    return report(a) + a;
}
