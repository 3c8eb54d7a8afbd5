#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmultichar"
int quiet = 'ab';
#pragma GCC diagnostic error "-Wmultichar"
int refused = 'ab'; // error: multi-character
#pragma GCC diagnostic pop
int warned = 'ab'; // warning: multi-character
