// Compiled twice, with ENTRY and PROBE set, to give two static functions of one name.

#ifndef ENTRY
#define ENTRY first
#define PROBE "first_probe"
#endif

int puts(const char* text);
__attribute__((cold)) void complain(void);

__attribute__((noipa)) static int check(int value) {
  if (puts("checking") < value) {
    complain();
    __asm__ volatile(PROBE ": nop");
    return puts("failed") + value;
  }
  return value + 1;
}

int ENTRY(int value) { return check(value) * 2; }
