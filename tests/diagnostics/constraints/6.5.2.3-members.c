// flags: -std=c17 -pedantic
struct point { int x, y; };
void p1(struct point s, int n)
{
    n.x; // error: not a structure or union
    s.z; // error: 'struct point' has no member named 'z'
}
void p2(struct point s, struct point *p, int *n)
{
    s->x; // error: did you mean to use '.'?
    p.x; // error: did you mean to use '->'?
    n->x; // error: not a structure or union
    p->z; // error: no member named 'z'
}
