// A handler changes a register, a flag, a vector register, rip and the signal mask.
#include "signals.h"

HANDLER(editor) {
  ucontext_t* saved = context;
  registers_of(context)[REG_R10] = 42;
  registers_of(context)[REG_EFL] |= 1;
  registers_of(context)[REG_RIP] += 2;
  saved->uc_mcontext.fpregs->_xmm[3].element[0] += 1;
  sigaddset(&saved->uc_sigmask, SIGUSR2);
}

int main(void) {
  handle(SIGILL, editor, 0);
  for (int i = 0; i < 10; ++i) {
    long general, vector;
    char carry;
    __asm__ volatile(
        "movd %3, %%xmm3; xor %%r10d, %%r10d; ud2;"
        "setc %2; mov %%r10, %0; movq %%xmm3, %1"
        : "=r"(general), "=r"(vector), "=r"(carry)
        : "r"(i + 1)
        : "r10", "xmm3");
    CHECK(general == 42 && vector == i + 2 && carry);
    tick();
  }
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  CHECK(sigismember(&blocked, SIGUSR2));
}
