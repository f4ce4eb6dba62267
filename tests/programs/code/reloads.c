// Usage: reloads (LIBRARY FUNCTION)... Loads each in turn, three times over, at one address.
#include <dlfcn.h>

#include "program.h"

int main(int argc, char** argv) {
  void* previous = NULL;
  int reuses = 0;
  for (int round = 0; round < 3; ++round) {
    for (int i = 1; i + 1 < argc; i += 2) {
      void* library = dlopen(argv[i], RTLD_NOW);
      CHECK(library != NULL);
      int (*function)(void) = dlsym(library, argv[i + 1]);
      for (int call = 0; call < 5 * i; ++call) printf("%d\n", function());
      reuses += function == previous;
      previous = function;
      dlclose(library);
    }
  }
  CHECK(reuses > 0);
}
