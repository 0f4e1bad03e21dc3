// What the test programs share. They need no C library, so that one set of tools builds them for every target.
#include <stdint.h>

#define KEPT __attribute__((noinline))

// Prints a number on a line.
void report(uint32_t value);
// Changes *word, in a way that the optimizer cannot see. Overwrites every register that a call may.
void disturb(uint32_t *word);
void run(void);
