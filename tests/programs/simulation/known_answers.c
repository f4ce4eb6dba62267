// Loops whose misses follow from the default caches: 64 sets of 8 ways, with lines of 64 bytes.
#include "program.h"

enum { kSide = 512, kRounds = 10000, kSetStride = 4096, kNodes = 1 << 16 };

static volatile int matrix[kSide][kSide] __attribute__((aligned(kSetStride)));
static struct Node {
  struct Node* next;
  char padding[56];
} nodes[kNodes] __attribute__((aligned(64)));
static unsigned long state = 1;

static unsigned next_random(void) {
  state = state * 6364136223846793005UL + 1442695040888963407UL;
  return state >> 33;
}

FUNCTION void by_rows(void) {
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) matrix[row][column] = row;
  }
}

FUNCTION void by_columns(void) {
  for (int column = 0; column < kSide; ++column) {
    for (int row = 0; row < kSide; ++row) matrix[row][column] = row;
  }
}

static inline __attribute__((always_inline)) void write_one_set(long lines) {
  for (int round = 0; round < kRounds; ++round) {
    for (long line = 0; line < lines; ++line) matrix[2 * line][0] = round;
  }
}
FUNCTION void eight_ways(void) { write_one_set(8); }
FUNCTION void nine_ways(void) { write_one_set(9); }

FUNCTION void link_nodes(void) {
  for (int i = 0; i < kNodes; ++i) nodes[i].next = &nodes[i];
  for (int i = kNodes - 1; i > 0; --i) {
    struct Node* other = &nodes[next_random() % i];
    struct Node* next = other->next;
    other->next = nodes[i].next;
    nodes[i].next = next;
  }
}

FUNCTION struct Node* chase_pointers(struct Node* node) {
  for (int i = 0; i < 2 * kNodes; ++i) node = node->next;
  return node;
}

FUNCTION void random_branches(void) {
  for (int i = 0; i < 10 * kRounds; ++i) {
    if (next_random() % 2 != 0) __asm__ volatile("nop");
  }
}

FUNCTION void other_tick(void) {}
FUNCTION void random_calls(void) {
  static void (*volatile callees[])(void) = {tick, other_tick};
  for (int i = 0; i < 10 * kRounds; ++i) callees[next_random() % 2]();
  KEEP_FRAME();
}

FUNCTION __attribute__((aligned(64))) void long_code(void) {
  for (int i = 0; i < 100; ++i) __asm__ volatile(".fill 65536, 1, 0x90");
}

FUNCTION void copy_strings(void) {
  for (long i = 0; i < 100; ++i) {
    void* to = (char*)nodes + 3 * i;
    const void* from = &nodes[kNodes / 2];
    volatile long opaque = 5000 + i;  // Callgrind drops a branch on a count that it knows.
    long count = opaque;
    __asm__ volatile("rep movsq" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
  }
}

FUNCTION void cold_caller(void) {
  by_columns();
  KEEP_FRAME();
}

int main(void) {
  by_rows();
  cold_caller();
  eight_ways();
  nine_ways();
  link_nodes();
  CHECK(chase_pointers(nodes) == nodes);
  random_branches();
  random_calls();
  long_code();
  copy_strings();
}
