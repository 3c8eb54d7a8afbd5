second_link __FILE__
#if __has_include_next(<chain.h>)
never
#endif
