// Prints how it was started, ticks seven times, and exits with its first argument.
#include "program.h"

FUNCTION void child_work(void) { ticks(7); }

int main(int argc, char** argv) {
  for (int i = 0; i < argc; ++i) printf("argument %s\n", argv[i]);
  for (char** entry = environ; *entry != NULL; ++entry) printf("variable %s\n", *entry);
  child_work();
  return argc > 1 ? atoi(argv[1]) : 0;
}
