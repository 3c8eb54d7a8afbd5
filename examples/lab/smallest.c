// main's result is the exit status.
int main(void) {
    return 3;
}
