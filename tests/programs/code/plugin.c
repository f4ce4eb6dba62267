// A library whose one function is named on the compiler's command line.
#ifndef NAME
#define NAME plugin
#endif

int NAME(void) { return sizeof __func__; }
