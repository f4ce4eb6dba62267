// Names two generated functions in perf's map file, and prints its path.
#include "generated.h"

int main(void) {
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "w");
  unsigned char* code = map_page(kAllAccess);
  for (long i = 0; i < 3; ++i) emit_returning(code + 64 * i, (int)i);
  fprintf(map, "%lx %x first\n", (long)code, kCodeSize);
  fprintf(map, "%lx %x JS:*second script.js:3\n", (long)code + 64, kCodeSize);
  fclose(map);
  expect(code, 0, 10);
  expect(code + 64, 1, 20);
  expect(code + 128, 2, 30);
  puts(path);
}
