#pragma once

#include <string.h>
#include <sys/mman.h>

#include "program.h"

typedef int (*Generated)(void);

enum { kPage = 4096, kCodeSize = 6, kAllAccess = PROT_READ | PROT_WRITE | PROT_EXEC };

static inline unsigned char* map_page(int access) {
  void* page = mmap(NULL, kPage, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(page != MAP_FAILED);
  return page;
}

// Two instructions: mov $value, %eax; ret.
static inline void emit_returning(unsigned char* code, int value) {
  code[0] = 0xb8;
  memcpy(code + 1, &value, sizeof value);
  code[5] = 0xc3;
}

FUNCTION void expect(const void* code, int value, int calls) {
  for (int i = 0; i < calls; ++i) CHECK(((Generated)code)() == value);
}
