// Usage: workloads MILLISECONDS NAME
// Repeats one kind of work for that much CPU time, after it has said "ready".
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

#include "unwind/portable.h"

static long milliseconds;

static int has_time_left(void) {
  struct timespec used;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * 1000 + used.tv_nsec / 1000000 < milliseconds;
}

FUNCTION void burn(long units) {
  unsigned state = 1;
  for (long step = 0; step < units * 20000; ++step) {
    state = state * 69069 + 1;
    __asm__ volatile("" : "+r"(state));
  }
}

#define CALLS(caller, call)    \
  FUNCTION void caller(void) { \
    call;                      \
    KEEP_FRAME();              \
  }

CALLS(fifty, burn(5))
CALLS(thirty, burn(3))
CALLS(twenty, burn(2))
CALLS(split, fifty(); thirty(); twenty())

FUNCTION void descend(int depth, long units) {
  volatile char frame[100];
  frame[0] = 0;
  depth == 1 ? burn(units) : descend(depth - 1, units);
  frame[1] = frame[0];
}

// The two stacks differ only far beyond what the kernel copies.
CALLS(deep_long, descend(5000, 600))
CALLS(deep_short, descend(5000, 200))
CALLS(deep, deep_long(); deep_short())

CALLS(tail_called, descend(5000, 200))
FUNCTION void tail_calls(void) { tail_called(); }
static void (*volatile pointer)(void) = tail_calls;
CALLS(by_pointer, pointer())

CALLS(shallow, burn(3))
CALLS(changing_depth, descend(1000 + rand() % 4000, 3); shallow())

FUNCTION void huge_frame(void) {
  volatile char frame[1 << 20];
  frame[0] = 0;
  split();
  frame[1] = frame[0];
}

FUNCTION void handler(int number) {
  burn(number * 10);
  KEEP_FRAME();
}
CALLS(alternate, raise(SIGUSR1))

// It has no tables, and spoils the frame pointer.
#ifdef __x86_64__
__asm__(
    ".text; .type opaque, @function; opaque: push %rbp; xor %ebp, %ebp; call burn; pop %rbp; ret; "
    ".size opaque, . - opaque");
void opaque(long units);
CALLS(gap, burn(9); opaque(1))
#else
CALLS(gap, )
#endif

FUNCTION void page_faults(void) {
  enum { kPages = 1000, kPageBytes = 4096 };
  volatile char* pages =
      mmap(NULL, (size_t)kPages * kPageBytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise((void*)pages, (size_t)kPages * kPageBytes, MADV_NOHUGEPAGE);
  for (long page = 0; page < kPages; ++page) pages[page * kPageBytes] = 1;
}

FUNCTION void system_calls(void) {
  for (int call = 0; call < 1000; ++call) getppid();
}

CALLS(long_nap, usleep(300000))
CALLS(short_nap, usleep(100000))
CALLS(naps, long_nap(); short_nap(); while (has_time_left()) split())

FUNCTION void* other_thread(void* unused) {
  pthread_setname_np(pthread_self(), "other");
  while (has_time_left()) twenty();
  return unused;
}

FUNCTION void threads(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, other_thread, NULL);
  while (has_time_left()) fifty();
  pthread_join(thread, NULL);
}

FUNCTION void orphan(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, other_thread, NULL);
  pthread_exit(NULL);
}

FUNCTION void sudden_exit(void) {
  pthread_t thread;
  for (int count = 0; count < 4; ++count) pthread_create(&thread, NULL, other_thread, NULL);
  usleep(3000);
  _exit(0);
}

FUNCTION void forks(void) {
  if (fork() == 0) {
    while (has_time_left()) thirty();
    _exit(0);
  }
  wait(NULL);
  while (has_time_left()) fifty();
}

#define WORKLOAD(function) \
  if (strcmp(argv[2], #function) == 0) function()

int main(int argc, char** argv) {
  if (argc != 3) return 99;
  milliseconds = atol(argv[1]);
  use_alternate_stack();
  handle(SIGUSR1, handler, SA_ONSTACK);
  say("ready\n");
  do {
    WORKLOAD(split);
    WORKLOAD(deep);
    WORKLOAD(changing_depth);
    WORKLOAD(huge_frame);
    WORKLOAD(alternate);
    WORKLOAD(page_faults);
    WORKLOAD(system_calls);
    WORKLOAD(by_pointer);
    WORKLOAD(gap);
    WORKLOAD(naps);
    WORKLOAD(threads);
    WORKLOAD(orphan);
    WORKLOAD(sudden_exit);
    WORKLOAD(forks);
  } while (has_time_left());
  return 0;
}
