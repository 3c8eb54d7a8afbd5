// A promise that the linker finds "say".
void say(const char *text);

int main(void) {
    say("Hello from C,\n");
    say("through assembly.\n");
    return 0;
}
