// Keeps threads in the system calls that a stop can break off, or busy taking queued signals, while
// others come and go. At the end of its input it prints how many calls failed and signals were
// lost.
#include <errno.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>

#include "unwind/portable.h"

static atomic_long interruptions, sent, received;
static atomic_int is_ending;

static void note(long result) {
  if (result < 0 && errno == EINTR) ++interruptions;
}

FUNCTION void* waits_in_epoll(void* timeout) {
  struct epoll_event event;
  for (const int epoll = epoll_create(1);;) note(epoll_wait(epoll, &event, 1, (int)(long)timeout));
}

FUNCTION void* waits_for_signal(void* unused) {
  const struct timespec timeout = {.tv_sec = 1000};
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGUSR2);
  while (!is_ending) note(sigtimedwait(&signals, NULL, &timeout));
  return unused;
}

FUNCTION void* waits_on_socket(void* unused) {
  const struct timeval timeout = {.tv_sec = 1000};
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
  while (!is_ending) note(recv(ends[0], ends + 1, 1, 0));
  return unused;
}

static void count_signal(int number) { received += number > 0; }

FUNCTION void* takes_signals(void* unused) {
  for (; !is_ending; usleep(sent % 64 == 0 ? 200 : 0)) {
    for (int burst = 0; burst < 20; ++burst) sent += raise(SIGRTMIN) == 0;
  }
  return unused;
}

FUNCTION void* does_nothing(void* unused) { return unused; }

FUNCTION void* starts_threads(void* unused) {
  for (pthread_t thread; !is_ending; usleep(100)) {
    if (pthread_create(&thread, NULL, does_nothing, NULL) == 0) pthread_join(thread, NULL);
  }
  return unused;
}

int main(void) {
  pthread_t thread;
  handle(SIGRTMIN, count_signal, 0);
  pthread_create(&thread, NULL, waits_in_epoll, (void*)-1L);
  pthread_create(&thread, NULL, waits_in_epoll, (void*)1L);
  pthread_create(&thread, NULL, waits_for_signal, NULL);
  pthread_create(&thread, NULL, waits_on_socket, NULL);
  pthread_create(&thread, NULL, starts_threads, NULL);
  pthread_create(&thread, NULL, takes_signals, NULL);
  say("ready\n");
  while (getchar() != EOF) continue;
  is_ending = 1;
  pthread_join(thread, NULL);
  printf("%ld interruptions, %ld lost signals\n", (long)interruptions, sent - received);
  return 0;
}
