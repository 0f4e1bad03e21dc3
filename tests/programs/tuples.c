// Register tuples that are built, updated and read in parts, with too many alive at once.
#include "program.h"

#if defined(__ARM_FEATURE_SVE)
#include <arm_sve.h>
typedef svuint32_t part;
typedef svuint32x3_t tuple;
#define LOAD(p) svld3_u32(svptrue_b32(), p)
#define STORE(p, t) svst3_u32(svptrue_b32(), p, t)
#define GET(t, i) svget3_u32(t, i)
#define SET(t, i, v) t = svset3_u32(t, i, v)
#define MIX(a, b) svtbl2_u32(svcreate2_u32(svadd_u32_x(svptrue_b32(), a, b), b), svindex_u32(1, 2))
#elif defined(__ARM_NEON)
#include <arm_neon.h>
typedef uint32x4_t part;
typedef uint32x4x3_t tuple;
#define LOAD(p) vld3q_u32(p)
#define STORE(p, t) vst3q_u32(p, t)
#define GET(t, i) t.val[i]
#define SET(t, i, v) t.val[i] = v
#define MIX(a, b) vmlaq_u32(a, vcombine_u32(vget_high_u32(b), vget_low_u32(a)), b)
#elif defined(__riscv_vector)
#include <riscv_vector.h>
typedef vuint32m1_t part;
typedef vuint32m1x3_t tuple;
#define LOAD(p) __riscv_vlseg3e32_v_u32m1x3(p, 8)
#define STORE(p, t) __riscv_vsseg3e32_v_u32m1x3(p, t, 8)
#define GET(t, i) __riscv_vget_v_u32m1x3_u32m1(t, i)
#define SET(t, i, v) t = __riscv_vset_v_u32m1_u32m1x3(t, i, v)
// The gather is early-clobber, and half of its source is undefined.
#define SPREAD(a) __riscv_vrgather_vx_u32m2(__riscv_vlmul_ext_v_u32m1_u32m2(a), 3, 16)
#define MIX(a, b) __riscv_vadd_vv_u32m1(__riscv_vget_v_u32m2_u32m1(SPREAD(a), 1), b, 8)
#elif defined(__HVX__)
#include <hexagon_types.h>
#include <hvx_hexagon_protos.h>
typedef HVX_Vector part;
typedef HVX_VectorPair tuple;
#define LOAD(p) *(const tuple *)(p)
#define STORE(p, t) *(tuple *)(p) = t
#define GET(t, i) (i & 1 ? Q6_V_hi_W(t) : Q6_V_lo_W(t))
#define SET(t, i, v) t = i & 1 ? Q6_W_vcombine_VV(v, Q6_V_lo_W(t)) : Q6_W_vcombine_VV(Q6_V_hi_W(t), v)
#define MIX(a, b) Q6_Vw_vadd_VwVw(Q6_V_hi_W(Q6_W_vshuff_VVR(a, b, -4)), b)
#else
typedef uint32_t part;
typedef uint32_t tuple __attribute__((ext_vector_type(8)));
#define LOAD(p) *(const tuple *)(p)
#define STORE(p, t) *(tuple *)(p) = t
#define GET(t, i) t[3 * i]
#define SET(t, i, v) t[3 * i] = v
#define MIX(a, b) ((a) * 3 + (b))
#endif

enum { STRIDE = 64, TUPLES = 12 };
#define EACH(F) F(0, 5) F(1, 9) F(2, 0) F(3, 7) F(4, 11) F(5, 2) F(6, 1) F(7, 10) F(8, 4) F(9, 3) F(10, 6) F(11, 8)
#define START(k, other) tuple t##k = LOAD(in + k * STRIDE);
#define FINISH(k, other) STORE(out + k * STRIDE, t##k);

KEPT void all_alive(const uint32_t *in, uint32_t *out, int rounds) {
  EACH(START)
  for (int round = 0; round < rounds; round++) {
#define UPDATE(k, other) SET(t##k, k % 3, MIX(GET(t##other, other % 3), GET(t##k, (k + 1) % 3)));
    EACH(UPDATE)
    if (in[round] & 64) disturb(out + TUPLES * STRIDE);
  }
  EACH(FINISH)
}

// Only one part of each tuple lives on, so with lanes tracked they all fit.
KEPT void mostly_dead(const uint32_t *in, uint32_t *out, int rounds) {
  EACH(START)
  part sum = GET(t0, 1);
  for (int round = 0; round < rounds; round++) {
#define GATHER(k, other) sum = MIX(sum, GET(t##k, other % 3));
    EACH(GATHER)
  }
  SET(t1, 2, sum);
  STORE(out, t1);
}

// Parts trade places, on one path only.
KEPT void exchanged(const uint32_t *in, uint32_t *out, int rounds) {
  tuple a = LOAD(in), b = LOAD(in + STRIDE);
  for (int round = 0; round < rounds; round++) {
    if (in[round] & 32) {
      __asm__ volatile("");
      part first = GET(a, 0);
      SET(a, 0, GET(a, 1));
      SET(a, 1, GET(b, 2));
      SET(b, 2, first);
    }
    STORE(out + round % TUPLES * STRIDE, a);
    SET(b, 0, MIX(GET(b, 0), GET(a, 2)));
  }
  STORE(out, b);
}

static _Alignas(256) uint32_t in[TUPLES * STRIDE], out[TUPLES * STRIDE + 1];

KEPT static void report_output(void) {
  uint32_t hash = 0;
#pragma clang loop unroll(disable) vectorize(disable)
  for (int i = 0; i <= TUPLES * STRIDE; i++) hash = hash * 33 + out[i];
  report(hash);
}

void run(void) {
  volatile int rounds = 6;
  uint32_t state = 2;
  for (int i = 0; i < TUPLES * STRIDE; i++) disturb(&state), in[i] = state ^ state >> 11;
  all_alive(in, out, rounds), report_output();
  mostly_dead(in, out, rounds), report_output();
  exchanged(in, out, rounds), report_output();
}
