// Writes past a heap block if it has an argument, for AddressSanitizer to find.
#include "program.h"

FUNCTION void store(volatile char* bytes, int index) { bytes[index] = 1; }

int main(int argc, __attribute__((unused)) char** argv) {
  char* bytes = malloc(10);
  for (int i = 0; i < 9 + argc; ++i) store(bytes, i);
  free(bytes);
}
