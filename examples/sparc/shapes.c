#include <stdio.h>

class Shape {
    public int width;
    public int area() { return width * width; }
    public int edge() { return width; }
}

class Box extends Shape {
    public int height;
    public int area() { return width * height; }
}

// One call reaches either method,
// through the object's vtable.
void show(Shape shape) {
    printf("%d\n", shape.area());
}

int main(void) {
    Shape square = new Shape();
    Box box = new Box();
    square.width = box.width = 3;
    box.height = 5;
    show(square);
    show(box);
    return 0;
}
