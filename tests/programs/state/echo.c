// Copies its input and arguments out, and exits with the status in its first argument.
#include "program.h"

int main(int argc, char** argv) {
  for (int byte; (byte = getchar()) != EOF; tick()) putchar(byte);
  for (int i = 1; i < argc; ++i) fprintf(stderr, "[%s]\n", argv[i]);
  return argc > 1 ? atoi(argv[1]) : 0;
}
