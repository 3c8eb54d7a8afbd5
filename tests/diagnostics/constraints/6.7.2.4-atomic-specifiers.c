// flags: -std=c17 -pedantic
_Atomic(int[2]) array; // error: cannot qualify the array or function type
_Atomic(void (void)) function; // error: cannot qualify the array or function type
_Atomic(const int) qualified; // error: applied to the qualified type
_Atomic(_Atomic int) twice; // error: applied to the qualified type
