int a = 1 – + 2; // error: stray typographic dash
int b = ‘1’; // error: stray curly quote
int c @; // error: stray '@' in program
int d; // error: stray non-breaking space
