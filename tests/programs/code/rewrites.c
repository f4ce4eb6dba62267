// Rewrites one function 50 times, in the way that its argument names, and calls each 10 times.
#include "generated.h"
#include "threading.h"

static unsigned char *writable, *executable;

static void in_place(int value) { emit_returning(writable, value); }

static void by_mprotect(int value) {
  CHECK(mprotect(executable, kPage, PROT_READ | PROT_WRITE) == 0);
  in_place(value);
  CHECK(mprotect(executable, kPage, PROT_READ | PROT_EXEC) == 0);
}

static void by_new_mapping(int value) {
  CHECK(mmap(executable, kPage, kAllAccess, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
        executable);
  in_place(value);
}

static void by_mremap(int value) {
  unsigned char* fresh = map_page(kAllAccess);
  emit_returning(fresh, value);
  CHECK(mremap(fresh, kPage, kPage, MREMAP_MAYMOVE | MREMAP_FIXED, executable) == executable);
}

static void by_system_call(int value) {
  unsigned char code[kCodeSize];
  int ends[2];
  emit_returning(code, value);
  CHECK(pipe(ends) == 0 && write(ends[1], code, kCodeSize) == kCodeSize);
  CHECK(read(ends[0], writable, kCodeSize) == kCodeSize);
}

THREAD(writer) {
  in_place((int)(long)argument);
  return NULL;
}

static void by_thread(int value) { join(start(writer, value)); }

static void map_twice(void) {
  const int file = memfd_create("code", 0);
  CHECK(ftruncate(file, kPage) == 0);
  writable = mmap(NULL, kPage, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  executable = mmap(NULL, kPage, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
}

static const struct {
  const char* name;
  void (*rewrite)(int);
} kWays[] = {{"in-place", in_place},   {"second-mapping", in_place}, {"mprotect", by_mprotect},
             {"mmap", by_new_mapping}, {"mremap", by_mremap},        {"read", by_system_call},
             {"thread", by_thread}};

int main(int argc, char** argv) {
  CHECK(argc == 2);
  writable = executable = map_page(kAllAccess);
  if (strcmp(argv[1], "second-mapping") == 0) map_twice();
  size_t way = 0;
  while (strcmp(argv[1], kWays[way].name) != 0) CHECK(++way < sizeof kWays / sizeof *kWays);
  for (int value = 0; value < 50; ++value) {
    kWays[way].rewrite(value);
    expect(executable, value, 10);
  }
}
