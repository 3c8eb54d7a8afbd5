// flags: -std=c17 -pedantic
void missing(void) { goto nowhere; } // error: label 'nowhere' used but not defined
void enters(int n)
{
    goto inside; // error: jump into the scope of an identifier with variably modified type
    int variable[n];
inside:;
}
