int class = 1, new, delete;
typedef int extends;
void uses(void) { class = new + delete; }
