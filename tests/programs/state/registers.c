// Every register, flag and red-zone byte survives each kind of control transfer, from its first
// translation on. With an argument, it goes on until that many timer signals have cut in.
#include <cpuid.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "signals.h"

struct State {
  uint64_t registers[15];
  uint64_t flags;
  uint64_t red_zone[16];
  unsigned char extended[4096];  // As xsave writes it.
} __attribute__((aligned(64)));

struct Range {
  unsigned start, size;
};

enum { kRounds = 200, kFlagMask = 0xcd5, kComponents = 8, kHeaderOffset = 512, kMxcsrOffset = 24 };

struct State before, after;
extern void (*probes[])(void);
static struct Range vectors[kComponents] = {[1] = {160, 256}};
static volatile long signals_seen;

HANDLER(on_alarm) {
  __asm__ volatile("pcmpeqd %%xmm7, %%xmm7" ::: "xmm7");
  ++signals_seen;
}

static void find_vector_registers(void) {
  unsigned present, unused;
  __asm__("xgetbv" : "=a"(present), "=d"(unused) : "c"(0));
  present &= 0xe7;
  for (int i = 2; i < kComponents; ++i) {
    if (present >> i & 1) __cpuid_count(0xd, i, vectors[i].size, vectors[i].start, unused, unused);
  }
  before.extended[kHeaderOffset] = present;
}

static void fill(void* bytes, size_t size) {
  for (size_t i = 0; i < size; ++i) ((unsigned char*)bytes)[i] = rand();
}

static void choose_state(void) {
  fill(&before, offsetof(struct State, extended));
  before.flags &= kFlagMask;
  for (int i = 0; i < kComponents; ++i) fill(before.extended + vectors[i].start, vectors[i].size);
  const uint16_t x87_control = 0x37f | (rand() & 0xc00);  // Any rounding mode.
  const uint32_t mxcsr = 0x1f80 | (rand() & 0x603f);
  memcpy(before.extended, &x87_control, sizeof x87_control);
  memcpy(before.extended + kMxcsrOffset, &mxcsr, sizeof mxcsr);
}

static int same_extended(unsigned start, unsigned size) {
  return memcmp(before.extended + start, after.extended + start, size) == 0;
}

static void check_state(void) {
  CHECK(memcmp(before.registers, after.registers, sizeof before.registers) == 0);
  CHECK(before.flags == (after.flags & kFlagMask));
  CHECK(memcmp(before.red_zone, after.red_zone, sizeof before.red_zone) == 0);
  CHECK(same_extended(0, 2) && same_extended(kMxcsrOffset, 4));
  for (int i = 0; i < kComponents; ++i) CHECK(same_extended(vectors[i].start, vectors[i].size));
}

int main(int argc, char** argv) {
  const long signals_wanted = argc > 1 ? atol(argv[1]) : 0;
  find_vector_registers();
  handle(SIGALRM, on_alarm, 0);
  if (signals_wanted > 0) repeat_alarm(200);
  long rounds = 0;
  for (; rounds < kRounds || signals_seen < signals_wanted; ++rounds) {
    if (rounds < kRounds) choose_state();
    for (int i = 0; probes[i] != NULL; ++i) {
      probes[i]();
      check_state();
    }
  }
  repeat_alarm(0);
  printf("%ld %ld\n", rounds, signals_seen);
}
