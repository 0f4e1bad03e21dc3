// Calls `f` on memory in which each word holds its own number, and prints the first words as `f` leaves them.
#include "program.h"

enum { WORDS = 1024, PRINTED = 64 };

void f(uint32_t *memory);

static _Alignas(256) uint32_t memory[WORDS];

// What a generated function calls.
void g(void) {
  uint32_t word = 0;
  disturb(&word);
}

void run(void) {
  for (int i = 0; i < WORDS; i++) memory[i] = i;
  f(memory);
  for (int i = 0; i < PRINTED; i++) report(memory[i]);
}
