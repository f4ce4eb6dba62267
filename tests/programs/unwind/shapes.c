// Usage: shapes (wait | spin | crash) SHAPE
// Builds one shape of stack between outer() and inner(), and comes to rest on top of it.
#include <stdint.h>
#include <time.h>
#include <ucontext.h>

#include "unwind/portable.h"

static char ending;
static int* volatile nowhere;
static void (*volatile target)(void);

FUNCTION void rest(void) {
  if (ending == 'c') *nowhere = 1;
  say("ready\n");
  while (ending == 'w') pause();
  while (nowhere == NULL) continue;
}

#define CALLS(caller, call)    \
  FUNCTION void caller(void) { \
    call;                      \
    KEEP_FRAME();              \
  }

CALLS(inner, rest())
CALLS(plain, inner())

FUNCTION void handler(int number) {
  inner();
  __asm__ volatile("" ::"r"(number));
}

FUNCTION void faults(void) { *nowhere = 2; }
CALLS(signal_, handle(SIGSEGV, handler, SA_RESETHAND); faults())
CALLS(siginfo, handle(SIGSEGV, handler, SA_RESETHAND | SA_SIGINFO); faults())
CALLS(alternate, use_alternate_stack(); handle(SIGSEGV, handler, SA_RESETHAND | SA_ONSTACK);
      faults())
CALLS(null_call, handle(SIGSEGV, handler, SA_RESETHAND); target())
CALLS(wild_call, handle(SIGSEGV, handler, SA_RESETHAND); target = (void (*)(void)) & nowhere;
      target())
CALLS(vdso, handle(SIGSEGV, handler, SA_RESETHAND); time((time_t*)nowhere + 1))

FUNCTION void realigned(void) {
  __attribute__((aligned(64))) char aligned[64];
  char variable[ending];
  __asm__ volatile("" ::"r"(aligned), "r"(variable) : "memory");
  inner();
  KEEP_FRAME();
}

FUNCTION __attribute__((noreturn)) void never_returns(void) {
  for (;;) inner();
}
// Its return address is the first byte of whatever follows it.
FUNCTION void last_call(void) { never_returns(); }

FUNCTION void descend(int depth) {
  depth == 1 ? inner() : descend(depth - 1);
  KEEP_FRAME();
}
CALLS(deep, descend(20000))

static inline __attribute__((always_inline)) void inlined_callee(void) { inner(); }
CALLS(inlines, inlined_callee())

CALLS(smashed, ((void* volatile*)__builtin_frame_address(0))[1] = (void*)0x41414141; inner())
CALLS(misled, ((void* volatile*)__builtin_frame_address(0))[1] = (void*)plain; inner())
CALLS(looping, *(void* volatile*)__builtin_frame_address(0) = __builtin_frame_address(0); inner())

FUNCTION void context(void) {
  static char stack[1 << 16];
  static ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&fiber, plain, 0);
  setcontext(&fiber);
}

static pthread_barrier_t started;

FUNCTION void* worker(void* unused) {
  pthread_barrier_wait(&started);
  while (nowhere == NULL) pause();
  return unused;
}

FUNCTION void threads(void) {
  pthread_t thread;
  pthread_barrier_init(&started, NULL, 4);
  for (int count = 0; count < 3; ++count) pthread_create(&thread, NULL, worker, NULL);
  pthread_barrier_wait(&started);
  inner();
  KEEP_FRAME();
}

#define SHAPE(name) \
  if (strcmp(shape, #name) == 0) name()

FUNCTION void outer(const char* shape) {
  SHAPE(plain);
  SHAPE(signal_);
  SHAPE(siginfo);
  SHAPE(alternate);
  SHAPE(null_call);
  SHAPE(wild_call);
  SHAPE(vdso);
  SHAPE(realigned);
  SHAPE(last_call);
  SHAPE(deep);
  SHAPE(inlines);
  SHAPE(smashed);
  SHAPE(misled);
  SHAPE(looping);
  SHAPE(context);
  SHAPE(threads);
  KEEP_FRAME();
}

int main(int argc, char** argv) {
  if (argc != 3) return 99;
  ending = argv[1][0];
  outer(argv[2]);
  return 99;
}
