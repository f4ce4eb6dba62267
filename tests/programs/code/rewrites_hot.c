// Rewrites a function that is hot enough for its page to be guarded, in the way that its argument
// names. Prints how many of the rewrites came upon a guard.
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "generated.h"
#include "threading.h"

enum { kArenaBytes = 32 * kPage, kRounds = 3, kCalls = 300000, kValueOffset = 1 };

static unsigned char *arena, *code, *second_view;
static int wanted;

static unsigned char* map_arena(void* address, int flags) {
  void* start = mmap(address, kArenaBytes, kAllAccess, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  CHECK(start != MAP_FAILED);
  return start;
}

static int is_guarded(void) {
  FILE* maps = fopen("/proc/self/maps", "r");
  unsigned long start = 0, end = 0;
  char access[5] = "";
  while (end <= (unsigned long)code)
    CHECK(fscanf(maps, "%lx-%lx %4s%*[^\n]", &start, &end, access) == 3);
  fclose(maps);
  return access[1] != 'w';
}

static void in_place(void) { emit_returning(code, wanted); }

static void by_repeat(void) {
  const void* from = &wanted;
  void* to = code + kValueOffset;
  size_t bytes = sizeof wanted;
  __asm__ volatile("rep movsb" : "+S"(from), "+D"(to), "+c"(bytes) : : "memory");
}

static void by_second_view(void) { emit_returning(second_view + (code - arena), wanted); }

static void by_mprotect(void) {
  CHECK(mprotect(arena, kArenaBytes, PROT_READ | PROT_WRITE) == 0);
  in_place();
  CHECK(mprotect(arena, kArenaBytes, kAllAccess) == 0);
}

static void by_new_mapping(void) {
  map_arena(arena, MAP_FIXED);
  in_place();
}

// The kernel moves only what is one mapping.
static void by_moving(void) {
  unsigned char* moved =
      mremap(arena, kArenaBytes, kArenaBytes, MREMAP_MAYMOVE | MREMAP_FIXED, map_arena(NULL, 0));
  CHECK(moved != MAP_FAILED);
  code += moved - arena;
  arena = moved;
  in_place();
}

static void by_moving_over(void) {
  unsigned char* fresh = map_arena(NULL, 0);
  emit_returning(fresh + (code - arena), wanted);
  CHECK(mremap(fresh, kArenaBytes, kArenaBytes, MREMAP_MAYMOVE | MREMAP_FIXED, arena) == arena);
}

// The arena up to the end of the new code, so that a read which stops at the guard is short.
static int file_of_code(void) {
  unsigned char bytes[kCodeSize];
  const int file = memfd_create("code", 0);
  emit_returning(bytes, wanted);
  CHECK(pwrite(file, bytes, kCodeSize, code - arena) == kCodeSize);
  return file;
}

static void by_read(void) {
  CHECK(read(file_of_code(), arena, kArenaBytes) == code - arena + kCodeSize);
}

static void by_readv(void) {
  const struct iovec all = {arena, kArenaBytes};
  CHECK(readv(file_of_code(), &all, 1) == code - arena + kCodeSize);
}

static void by_ioctl(void) {
  int ends[2];
  CHECK(pipe(ends) == 0 && write(ends[1], "1234", wanted) == wanted);
  CHECK(ioctl(ends[0], FIONREAD, code + kValueOffset) == 0);
}

static void with_signals_blocked(void) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  in_place();
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void write_in_handler(int number) {
  (void)number;
  in_place();
}

static void by_handler(void) {
  struct sigaction action = {.sa_handler = write_in_handler};
  sigfillset(&action.sa_mask);
  CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
}

// The end of the signal's frame is in the page of the code.
static void on_signal_stack(void) {
  const stack_t stack = {.ss_sp = arena, .ss_size = code - arena};
  const struct sigaction action = {.sa_handler = write_in_handler, .sa_flags = SA_ONSTACK};
  CHECK(sigaltstack(&stack, NULL) == 0 && sigaction(SIGUSR1, &action, NULL) == 0);
  CHECK(raise(SIGUSR1) == 0);
}

static void on_own_stack(void) {
  static ucontext_t caller, writer;
  getcontext(&writer);
  writer.uc_stack = (stack_t){.ss_sp = arena, .ss_size = code - arena};
  writer.uc_link = &caller;
  makecontext(&writer, in_place, 0);
  swapcontext(&caller, &writer);
}

static int requests[2], answers[2];

// It sleeps with all signals blocked while the page becomes hot.
THREAD(worker) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  for (char byte = 0; write(answers[1], &byte, 1) == 1 && read(requests[0], &byte, 1) == 1;)
    in_place();
  return argument;
}

static void await_worker(void) {
  char byte = 0;
  CHECK(read(answers[0], &byte, 1) == 1);
  usleep(20000);
}

static void by_worker(void) {
  CHECK(write(requests[1], "", 1) == 1);
  await_worker();
}

static void in_child_too(void) {
  int status = 0;
  const pid_t child = fork();
  in_place();
  if (child == 0) _exit(((Generated)code)());
  CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == wanted);
}

// Neither view is executable at first.
static void map_twice(void) {
  const int file = memfd_create("code", 0);
  CHECK(ftruncate(file, kArenaBytes) == 0);
  second_view = mmap(NULL, kArenaBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  arena = mmap(NULL, kArenaBytes, PROT_READ, MAP_SHARED, file, 0);
  CHECK(mprotect(arena, kArenaBytes, kAllAccess) == 0);
}

static const struct {
  const char* name;
  void (*rewrite)(void);
} kWays[] = {{"in-place", in_place},
             {"rep", by_repeat},
             {"second-mapping", by_second_view},
             {"mprotect", by_mprotect},
             {"mmap", by_new_mapping},
             {"moving", by_moving},
             {"moving-over", by_moving_over},
             {"read", by_read},
             {"readv", by_readv},
             {"ioctl", by_ioctl},
             {"blocked", with_signals_blocked},
             {"handler", by_handler},
             {"signal-stack", on_signal_stack},
             {"stack", on_own_stack},
             {"worker", by_worker},
             {"fork", in_child_too}};

int main(int argc, char** argv) {
  CHECK(argc == 2);
  size_t way = 0;
  while (strcmp(argv[1], kWays[way].name) != 0) CHECK(++way < sizeof kWays / sizeof *kWays);
  arena = map_arena(NULL, 0);
  if (kWays[way].rewrite == by_second_view) map_twice();
  code = arena + kArenaBytes / 2 + kPage / 2;
  if (kWays[way].rewrite == by_worker) {
    CHECK(pipe(requests) == 0 && pipe(answers) == 0);
    start(worker, 0);
    await_worker();
  }
  in_place();
  int guards = 0;
  for (int round = 0; round < kRounds; ++round) {
    expect(code, wanted++, kCalls);
    guards += is_guarded();
    kWays[way].rewrite();
  }
  expect(code, wanted, 1);
  printf("%d\n", guards);
}
