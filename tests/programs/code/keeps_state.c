// Generated code whose blocks pass on rax, r9 and the carry, while one of its bytes keeps changing.
#include <stdio.h>

#include "generated.h"

int main(void) {
  static const unsigned char kCode[] = {0x48, 0x89, 0xf8,        // mov rax, rdi
                                        0x49, 0x89, 0xf1,        // mov r9, rsi
                                        0x48, 0x39, 0xf7,        // cmp rdi, rsi
                                        0xeb, 0x00,              // jmp to the next
                                        0x48, 0x83, 0xd0, 0x00,  // adc rax, 0
                                        0xeb, 0x00,              // jmp to the next
                                        0x4c, 0x01, 0xc8,        // add rax, r9
                                        0xc3};
  enum { kAddend = 14 };
  unsigned char* code = map_page(kAllAccess);
  memcpy(code, kCode, sizeof kCode);
  long sum = 0;
  for (int round = 0; round < 100; ++round) {
    code[kAddend] = round / 10;
    sum += ((long (*)(long, long))code)(round, 50);
  }
  printf("%ld\n", sum);
  return 0;
}
