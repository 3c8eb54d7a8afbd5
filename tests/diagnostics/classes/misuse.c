// flags: -fclasses
class Later;
class Base {
    private int hidden;
    private int helper() { return hidden; }
    public int shown;
    public Base(int start) { hidden = start; }
    public int area(int scale) { return scale; }
    public Base copy() { return this; }
    public int shown; // error: duplicate member 'shown'
    public int early = 1; // error: a field cannot have an initializer
    public int absent(void); // error: method 'absent' needs a body
    public Base() {} // error: a class can have only one constructor
}
class Sized {
    public Sized(int size) {}
}
class Derived extends Sized {
    public Derived() {} // error: the constructor of class 'Sized' needs arguments
    public void late() { super(1); } // error: only as the first statement of a constructor
}
class Wrong extends Base {
    public int area(long scale) { return 0; } // error: cannot override the one in class 'Base'
    public Sized copy() { return 0; } // error: cannot override the one in class 'Base'
    public int peek() { return hidden; } // error: 'hidden' is private to class 'Base'
    public int call() { return super.helper(); } // error: 'helper' is private to class 'Base'
}
class Orphan extends Later {} // error: class 'Later' must be defined before it is extended
class Root {
    public void up() { super.up(); } // error: extends no other
}
class Root {} // error: redefinition of class 'Root'

void use(Base base, Wrong wrong, Later later, Root root) {
    base.hidden = 1; // error: 'hidden' is private to class 'Base'
    base->hidden = 1; // error: 'hidden' is private to class 'Base'
    (*base).helper(); // error: 'helper' is private to class 'Base'
    wrong = base; // error: converts a base class to a derived one
    root = base; // error: incompatible types: assignment to 'Root' from 'Base'
    base.aera(1); // error: did you mean 'area'?
    base.area(); // error: too few arguments to function 'Base.area'; expected 1, have 0
    base.area; // error: method 'area' can only be called
    later.anything = 0; // error: class 'Later' is declared, but not defined yet
    base++; // error: arithmetic on 'Base'
    *base = *base; // error: read-only
    root = new Root(1); // error: class 'Root' has no constructor to take these arguments
    root = new int; // error: expected the name of a class
    delete &root; // error: 'delete' needs an object of a class
    root = this; // error: 'this' is allowed only inside a method
}
