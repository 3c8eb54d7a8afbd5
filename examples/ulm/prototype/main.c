// twice.c defines it with a parameter.
int twice(void);

int main(void) {
    return twice();
}
