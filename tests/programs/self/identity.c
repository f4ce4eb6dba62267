// Prints its path, name, command line and environment, from every place that has them.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "program.h"

FUNCTION void print_file(const char* path) {
  FILE* file = fopen(path, "r");
  for (int byte; (byte = getc(file)) != EOF;) putchar(byte == 0 ? '|' : byte);
  putchar('\n');
}

FUNCTION void print_executable(const char* link) {
  char target[4096] = "";
  struct stat opened, named;
  CHECK(readlink(link, target, sizeof target - 1) > 0);
  CHECK(fstat(open(link, O_RDONLY), &opened) == 0 && stat(target, &named) == 0);
  CHECK(opened.st_ino == named.st_ino);
  puts(target);
}

int main(int argc, char** argv) {
  char text[64];
  snprintf(text, sizeof text, "/proc/%d/exe", getpid());
  print_executable(text);
  print_executable("/proc/self/exe");
  print_executable("/proc/thread-self/exe");
  print_file("/proc/self/cmdline");
  print_file("/proc/self/environ");
  print_file("/proc/self/comm");
  prctl(PR_GET_NAME, text);
  puts(text);
  for (char** entry = environ; *entry != NULL; ++entry) puts(*entry);
  fflush(stdout);
  if (argc > 1) execl("/proc/self/exe", argv[1], NULL);
}
