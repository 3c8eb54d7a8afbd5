// flags: -fclasses
#include <stdarg.h>
#include <stdio.h>

class Visitor;
struct extent { long width, height, depth; };

class Shape {
    private int serial;
    public const char *label;
    public Shape next;
    public Shape(const char *label) {
        static int made;
        this.label = label;
        serial = ++made;
        printf("made %s with %d sides\n", label, sides());
    }
    public int sides() { return 0; }
    public int number(void) { return secret() + later(); }
    private int secret() { return serial; }
    public Shape itself() { return this; }
    public void accept(Visitor visitor) { visitor.shape(this); }
}

class Polygon extends Shape {
    private int count;
    public Polygon(const char *label, int count) { super(label); this.count = count; }
    public int sides() { return count; }
    public Polygon itself() { return this; }
    public void accept(Visitor visitor) { visitor.polygon(this); }
    public struct extent extent(long scale) { return (struct extent){scale, scale * count, 3}; }
};

class Square extends Polygon {
public:
    char label[4];
    Square() { super("square", 4); label[0] = '#'; }
    int sum(int count, ...) {
        va_list list;
        va_start(list, count);
        int total = super.sides();
        while (count--) total += va_arg(list, int);
        va_end(list);
        return total;
    }
    const char *both() { return label[1] ? label : super.label; }
}

class Tile extends Square {
    public int sides() { return -super.sides(); }
}

class Visitor {
    public int seen;
    public void shape(Shape shape) { seen += 1; }
    public void polygon(Polygon polygon) { seen += 10 * polygon.sides(); }
}

int later(void) { return 100; }

static int calls;
static Shape counted(Shape shape) { calls++; return shape; }

int main(void) {
    Tile tile = new Tile;
    Shape all[] = {new Shape("dot"), new Polygon("triangle", 3), tile};
    Visitor visitor = new Visitor();
    for (int index = 0; index < 3; index++) {
        all[index].accept(visitor);
        printf("%s %d %d %d\n", all[index].label, counted(all[index]).sides(), all[index].number(), all[index].next == NULL);
    }
    printf("%d %d\n", visitor.seen, calls);
    printf("%ld %d %s %s\n", tile.itself().extent(5).height, tile.sum(2, 10, 20), tile.label, tile.both());
    Shape either = calls ? tile : all[0];
    printf("%d %d %d\n", either == tile, ((Polygon)either).sides(), sizeof(Tile) == sizeof(void *));
    int new = 3, this = 4;
    printf("%d\n", new * this);
    for (int index = 0; index < 3; index++) delete all[index];
    delete visitor;
    delete (Shape)NULL;
}
