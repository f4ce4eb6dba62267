// Prints the order in which nested, blocked and queued signals arrive, and what is set.
#include <errno.h>

#include "signals.h"

HANDLER(report) {
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  printf("signal %d value %d blocks itself %d\n", number,
         info->si_code == SI_QUEUE ? info->si_value.sival_int : 0, sigismember(&blocked, number));
}

HANDLER(nest) {
  raise(SIGUSR2);
  puts("after the nested one");
}

static void print_action(int number) {
  struct sigaction action;
  sigaction(number, NULL, &action);
  printf("flags %x, ours %d\n", action.sa_flags, action.sa_sigaction == report);
}

static void queue_while_blocked(void) {
  sigset_t all, before, pending;
  sigfillset(&all);
  handle(SIGRTMIN, report, 0);
  handle(SIGUSR1, report, 0);
  sigprocmask(SIG_BLOCK, &all, &before);
  for (int i = 1; i <= 3; ++i) {
    sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_int = i});
    raise(SIGUSR1);
  }
  raise(SIGSEGV);
  sigpending(&pending);
  CHECK(sigismember(&pending, SIGUSR1) && sigismember(&pending, SIGSEGV));
  sigemptyset(&pending);
  sigaddset(&pending, SIGSEGV);
  CHECK(sigwaitinfo(&pending, NULL) == SIGSEGV);
  CHECK(sigsuspend(&before) == -1 && errno == EINTR);
  puts("unblocking");
  sigprocmask(SIG_SETMASK, &before, NULL);
}

int main(void) {
  handle(SIGUSR1, nest, 0);
  handle(SIGUSR2, report, SA_NODEFER | SA_RESETHAND);
  print_action(SIGUSR2);
  raise(SIGUSR1);
  print_action(SIGUSR2);
  queue_while_blocked();
  signal(SIGSEGV, SIG_IGN);
  raise(SIGSEGV);
  CHECK(signal(SIGKILL, SIG_IGN) == SIG_ERR);
}
