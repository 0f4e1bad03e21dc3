// Integer code with more live values than any of the targets has registers, across loops, branches and calls.
#include "program.h"

#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12) F(13) F(14) F(15) F(16) F(17) \
  F(18) F(19) F(20) F(21) F(22) F(23) F(24) F(25) F(26) F(27) F(28) F(29) F(30) F(31) F(32) F(33)

KEPT uint32_t crowded(volatile uint32_t *words, int rounds) {
#define LOAD(k) uint32_t v##k = words[k];
  EACH(LOAD)
  uint32_t carry = 1;
  for (int round = 0; round < rounds; round++) {
#define STIR(k) v##k = (v##k ^ carry) + 0x9e3779b9u * k, carry += v##k >> (k & 15);
    EACH(STIR)
    if (carry & 4) {
      uint32_t copy = carry;
      disturb(&copy);
      carry ^= copy;
    }
  }
#define FOLD(k) carry = carry * 31 + v##k;
  EACH(FOLD)
  return carry;
}

// The PHIs of this loop read each other, and the values before the last trip are needed after it.
KEPT uint32_t rotating(uint32_t a, uint32_t b, uint32_t c, int rounds) {
  uint32_t before = 0;
#pragma clang loop unroll(disable)
  for (int round = 0; round < rounds; round++) {
    before = a;
    a = b, b = c, c = before + (round << (a & 7));
  }
  return before * 7 + a * 5 + b * 3 + c;
}

// Narrow and wide values: subregisters on X86, and pairs on the 32-bit targets.
KEPT uint32_t widths(volatile uint8_t *bytes, int count) {
  uint64_t wide = 0x0123456789abcdefu;
  uint16_t half = 7;
  uint8_t byte = 3;
  for (int i = 0; i < count; i++) {
    switch (bytes[i] & 3) {
    case 0: byte += bytes[i + 1]; break;
    case 1: half = half * 5 + byte; break;
    case 2: wide += (uint64_t)half * (uint32_t)wide; // falls through
    default: wide = wide << 9 ^ wide >> 7 ^ byte;
    }
  }
  return (uint32_t)(wide >> 32) ^ (uint32_t)wide ^ half << 8 ^ byte;
}

#ifdef __AMDGPU__
#define WORD "v"
#else
#define WORD "r"
#endif

// A cycle with two entries, and an asm with a tied operand and an early clobber.
KEPT uint32_t tangled(uint32_t x, uint32_t y, int rounds) {
  uint32_t scratch;
  if (x & 1) goto odd;
even:
  __asm__ volatile("" : "+" WORD(x), "=&" WORD(scratch) : WORD(y));
  y += x >> 3;
  if (--rounds <= 0) return x - y;
odd:
  x ^= y * 9;
  if (x & 16) disturb(&y);
  if (--rounds > 0) goto even;
  return x + y;
}

static uint32_t words[64];

void run(void) {
  volatile int rounds = 9;
  uint32_t state = 1;
  for (int i = 0; i < 64; i++) disturb(&state), words[i] = state ^ state >> 13;
  report(crowded(words, rounds));
  report(rotating(words[1], words[2], words[3], rounds));
  report(widths((uint8_t *)words, rounds * 20));
  report(tangled(words[4] | 1, words[5], rounds));
  report(tangled(words[6] & ~1u, words[7], rounds));
}
