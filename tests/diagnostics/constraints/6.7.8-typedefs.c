// flags: -std=c17 -pedantic
int n;
typedef int row[n]; // error: variably modified 'row' at file scope
