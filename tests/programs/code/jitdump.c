// Describes two functions, one after the other at one address, in perf's jitdump format.
#include <elf.h>
#include <fcntl.h>
#include <stdint.h>
#include <time.h>

#include "generated.h"

struct Header {
  uint32_t magic, version, size, machine, padding, pid;
  uint64_t time, flags;
};

struct CodeLoad {
  uint32_t kind, size;
  uint64_t time;
  uint32_t pid, tid;
  uint64_t address, code_address, code_size, index;
};

static uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000UL + time.tv_nsec;
}

static void append(int file, const void* bytes, size_t size) {
  CHECK(write(file, bytes, size) == (ssize_t)size);
}

static void load(int file, unsigned char* code, const char* name, int index) {
  emit_returning(code, index);
  const struct CodeLoad record = {0,
                                  sizeof record + strlen(name) + 1 + kCodeSize,
                                  now(),
                                  getpid(),
                                  gettid(),
                                  (uint64_t)code,
                                  (uint64_t)code,
                                  kCodeSize,
                                  index};
  append(file, &record, sizeof record);
  append(file, name, strlen(name) + 1);
  append(file, code, kCodeSize);
}

int main(void) {
  char path[64];
  snprintf(path, sizeof path, "jit-%d.dump", getpid());
  const int file = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
  const struct Header header = {0x4a695444, 1, sizeof header, EM_X86_64, 0, getpid(), now(), 0};
  append(file, &header, sizeof header);
  // This mapping is how a profiler learns of the file.
  CHECK(mmap(NULL, kPage, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0) != MAP_FAILED);
  unsigned char* code = map_page(kAllAccess);
  load(file, code, "earlier", 1);
  expect(code, 1, 10);
  load(file, code, "later", 2);
  expect(code, 2, 20);
}
