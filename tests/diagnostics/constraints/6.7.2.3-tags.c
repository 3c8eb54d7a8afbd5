// flags: -std=c17 -pedantic
struct p1 { int x; };
struct p1 { int x; }; // error: redefinition of 'struct p1'
struct nested { struct nested { int x; } inner; }; // error: redefinition of 'struct nested'
union p1 *p2; // error: wrong kind of tag
enum later *p3; // warning: forward references to 'enum' types
