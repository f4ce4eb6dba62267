#include "program.h"

FUNCTION __attribute__((noreturn)) void quit(void) { _exit(0); }

// Nothing follows its call.
int main(void) { quit(); }
