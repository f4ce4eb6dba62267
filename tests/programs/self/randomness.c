// Prints all that differs from run to run, and works as long as that says.
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/random.h>

#include "program.h"

int main(int count, char** words) {
  unsigned long values[] = {(unsigned long)main,
                            (unsigned long)printf,
                            (unsigned long)sbrk(0),
                            (unsigned long)(words - count),
                            *(unsigned long*)getauxval(AT_RANDOM),
                            0,
                            0};
  CHECK(getrandom(&values[5], sizeof(long), 0) == sizeof(long));
  CHECK(read(open("/dev/urandom", O_RDONLY), &values[6], sizeof(long)) == sizeof(long));
  for (size_t i = 0; i < sizeof values / sizeof *values; ++i) {
    printf("%lx\n", values[i]);
    ticks((long)(values[i] % 1009));
  }
}
