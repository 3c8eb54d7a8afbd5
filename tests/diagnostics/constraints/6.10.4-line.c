int x;
#line ten // error: not a positive integer
#line 10 L"wide.c" // error: not a valid filename
