#define PROBE "other_probe"
#include "chain.h"

int other_unit(volatile int* counter) {
  return middle(counter) * 11;  // @other_unit
}
