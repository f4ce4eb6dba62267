// Reaches library.c by call, by tail call and by pointer, and an IFUNC of the C library.
#include <string.h>

#include "program.h"

int library_entry(int value);
int library_tail(int value);
int library_address_taken(int value);

FUNCTION int first_caller(int value) { return library_entry(value) + 1; }

FUNCTION int second_caller(int value) { return library_entry(value) + 2; }

FUNCTION int tail_caller(int value) { return library_tail(value); }

// Taking the address moves the stub to .plt.got, or makes the stub the function's address.
FUNCTION int pointer_caller(int value) {
  int (*volatile pointer)(int) = library_address_taken;
  return pointer(value) + library_address_taken(value);
}

FUNCTION int ifunc_caller(const char* text) { return (int)strlen(text) + 1; }

int main(void) {
  int sum = 0;
  for (int i = 0; i < 100; ++i) {
    sum += first_caller(i);
    sum += second_caller(i) + tail_caller(i) + pointer_caller(i) + ifunc_caller("text");
  }
  printf("%d\n", sum);
}
