// For LD_PRELOAD: prints the name of each program that it is loaded into.
#include <errno.h>
#include <stdio.h>

__attribute__((constructor)) void announce(void) { puts(program_invocation_short_name); }
