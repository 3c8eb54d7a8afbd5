#ifndef UNGUARDED_H
#define UNGUARDED_H
first_time
#endif
every_time
