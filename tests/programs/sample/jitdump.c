// Runs two functions in turn at one address, and names both in a jitdump.
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>

#include "unwind/portable.h"

// push %rbp; mov %rsp, %rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret
static const char kLoop[] = "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\x5d\xc3";

static uint64_t now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

FUNCTION void load_and_run(int dump, char* code, const char* name, uint64_t milliseconds) {
  struct {
    uint32_t kind, size;
    uint64_t time;
    uint32_t pid, tid;
    uint64_t mapped_at, address, code_size, index;
    char name[16];
  } load = {.size = sizeof load,
            .time = now(CLOCK_MONOTONIC),
            .address = (uint64_t)code,
            .code_size = sizeof kLoop,
            .index = milliseconds};
  strcpy(load.name, name);
  if (write(dump, &load, sizeof load) < 0) _exit(99);
  const uint64_t end = now(CLOCK_THREAD_CPUTIME_ID) + milliseconds * 1000000;
  while (now(CLOCK_THREAD_CPUTIME_ID) < end) ((void (*)(long))code)(1000000);
}

int main(void) {
  const uint32_t header[10] = {0x4a695444, 1, sizeof header};
  const int dump = open("jit-1.dump", O_RDWR | O_CREAT | O_TRUNC, 0600);
  if (write(dump, header, sizeof header) < 0) return 99;
  if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, dump, 0) == MAP_FAILED) return 99;
  char* code =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, kLoop, sizeof kLoop);
  load_and_run(dump, code, "first", 50);
  load_and_run(dump, code, "second", 150);
  return 0;
}
