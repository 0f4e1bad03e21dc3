// The entry point and the two system calls that the test programs need.
#include <stddef.h>

#include "program.h"

#if defined(__x86_64__)
enum { WRITE = 1, EXIT = 60 };
#define TRAP "syscall", "rax", "rdi", "rsi", "rdx"
#elif defined(__aarch64__)
enum { WRITE = 64, EXIT = 93 };
#define TRAP "svc 0", "x8", "x0", "x1", "x2"
#elif defined(__arm__)
enum { WRITE = 4, EXIT = 1 };
#define TRAP "svc 0", "r7", "r0", "r1", "r2"
#elif defined(__riscv)
enum { WRITE = 64, EXIT = 93 };
#define TRAP "ecall", "a7", "a0", "a1", "a2"
#elif defined(__hexagon__)
enum { WRITE = 64, EXIT = 93 };
#define TRAP "trap0(#1)", "r6", "r0", "r1", "r2"
#elif defined(__powerpc64__)
enum { WRITE = 4, EXIT = 1 };
#define TRAP "sc", "r0", "r3", "r4", "r5"
#elif defined(__s390x__)
enum { WRITE = 4, EXIT = 1 };
#define TRAP "svc 0", "r1", "r2", "r3", "r4"
#endif

#define EMIT(instruction, number_in, a_in, b_in, c_in)                                   \
  register long n __asm__(number_in) = number, x __asm__(a_in) = a;                      \
  register long y __asm__(b_in) = b, z __asm__(c_in) = c;                                \
  __asm__ volatile(instruction : "+r"(n), "+r"(x) : "r"(y), "r"(z) : "memory")
#define EXPAND(...) EMIT(__VA_ARGS__)

KEPT static void system_call(long number, long a, long b, long c) { EXPAND(TRAP); }

void *memcpy(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; i++) ((char *)to)[i] = ((const char *)from)[i];
  return to;
}

void report(uint32_t value) {
  char line[9];
  for (int i = 0; i < 8; i++) line[i] = "0123456789abcdef"[value >> (28 - 4 * i) & 15];
  line[8] = '\n';
  system_call(WRITE, 1, (long)line, sizeof line);
}

void disturb(uint32_t *word) {
  *word = *word * 2654435761u + 1;
#if defined(__x86_64__)
  __asm__ volatile(".irp r,ax,cx,dx,si,di,8,9,10,11\nmov $-1,%r\\r\n.endr\n"
                   ".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\npcmpeqd %xmm\\r,%xmm\\r\n.endr");
#elif defined(__aarch64__)
  __asm__ volatile(".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17\nmov x\\r,-1\n.endr\n"
                   ".irp r,0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\nmovi v\\r\\().16b,7\n.endr\n"
                   ".irp r,8,9,10,11,12,13,14,15\nins v\\r\\().d[1],x0\n.endr");
#elif defined(__arm__)
  __asm__ volatile(".irp r,0,1,2,3,12\nmov r\\r,#7\n.endr\n.irp r,0,1,2,3,8,9,10,11,12,13,14,15\nvmov.i8 q\\r,#7\n.endr");
#elif defined(__riscv)
  __asm__ volatile(".irp r,t0,t1,t2,t3,t4,t5,t6,a0,a1,a2,a3,a4,a5,a6,a7\nli \\r,7\n.endr\n"
                   "vsetvli t0,zero,e8,m8,ta,ma\n.irp r,0,8,16,24\nvmv.v.i v\\r,7\n.endr");
#elif defined(__powerpc64__)
  __asm__ volatile(".irp r,0,3,4,5,6,7,8,9,10,11,12\nli \\r,7\n.endr\n"
                   ".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13\nxxspltib \\r,7\n.endr\n"
                   ".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19\nvspltisb \\r,7\n.endr");
#elif defined(__s390x__)
  __asm__ volatile(".irp r,0,1,2,3,4,5\nlghi %r\\r,7\n.endr\n"
                   ".irp r,0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\nvrepib %v\\r,7\n.endr");
#endif
}

#if defined(__x86_64__)
__attribute__((force_align_arg_pointer))
#endif
void _start(void) {
  run();
  system_call(EXIT, 0, 0, 0);
}
