// Works, then ends as its argument says.
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#include "program.h"

FUNCTION void die(const char* way) {
  if (strcmp(way, "fault") == 0) *(volatile int*)0x1230 = 0;
  if (strcmp(way, "abort") == 0) abort();
  if (strcmp(way, "kill") == 0) raise(SIGKILL);
  if (strcmp(way, "_exit") == 0) _exit(9);
  if (strcmp(way, "lost-stack") == 0) __asm__ volatile("xor %esp, %esp; ret");
  printf("%d\n", getpid());
  fflush(stdout);
  for (;;) strcmp(way, "spin") == 0 ? spin(1000) : (void)pause();
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  ticks(12345);
  die(argv[1]);
}
