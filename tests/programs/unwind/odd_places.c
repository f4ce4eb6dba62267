// Usage: odd_places (library | orphan | vfork | jit | private) [LIBRARY]
// Waits where a stack is hard to get at.
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "unwind/portable.h"

typedef void Caller(void (*callback)(void));

FUNCTION void rest(void) {
  say("ready\n");
  for (;;) pause();
}

FUNCTION void* outlives_main(void* main_thread) {
  pthread_join((pthread_t)main_thread, NULL);
  rest();
  return NULL;
}

static Caller* generate_caller(void) {
  // push %rbp; mov %rsp, %rbp; call *%rdi
  static const char kCode[] = "\x55\x48\x89\xe5\xff\xd7\xcc";
  char* code =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "w");
  fprintf(map, "%lx %zx generated caller\n", (unsigned long)code, sizeof kCode);
  fclose(map);
  return (Caller*)memcpy(code, kCode, sizeof kCode);
}

int main(int argc, char** argv) {
  pthread_t thread;
  if (argc == 3) ((Caller*)dlsym(dlopen(argv[2], RTLD_NOW), "through_library"))(rest);
  if (strcmp(argv[1], "jit") == 0) generate_caller()(rest);
  if (strcmp(argv[1], "vfork") == 0 && vfork() == 0) rest();
  if (strcmp(argv[1], "private") == 0 && prctl(PR_SET_DUMPABLE, 0) == 0) rest();
  pthread_create(&thread, NULL, outlives_main, (void*)pthread_self());
  pthread_exit(NULL);
}
