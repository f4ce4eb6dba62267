// Each argument is a client request to make, or a number of ticks.
#include <string.h>
#include <sys/wait.h>
#include <valgrind/callgrind.h>

#include "threading.h"

enum { kStartCachegrind = 0x43470000, kStopCachegrind };

// Returns into frames that were entered before the request.
FUNCTION void request(unsigned code) {
  VALGRIND_DO_CLIENT_REQUEST_STMT(code, "label with spaces", 0, 0, 0, 0);
}

THREAD(worker) { return ticks((long)argument), NULL; }

FUNCTION void obey(const char* word) {
  static const struct {
    const char* word;
    unsigned code;
  } kRequests[] = {
      {"dump", VG_USERREQ__DUMP_STATS},
      {"dump-at", VG_USERREQ__DUMP_STATS_AT},
      {"zero", VG_USERREQ__ZERO_STATS},
      {"toggle", VG_USERREQ__TOGGLE_COLLECT},
      {"start", VG_USERREQ__START_INSTRUMENTATION},
      {"stop", VG_USERREQ__STOP_INSTRUMENTATION},
      {"cachegrind-start", kStartCachegrind},
      {"cachegrind-stop", kStopCachegrind},
  };
  for (size_t i = 0; i < sizeof kRequests / sizeof *kRequests; ++i) {
    if (strcmp(word, kRequests[i].word) == 0) request(kRequests[i].code);
  }
  if (strcmp(word, "ask") == 0) printf("%u\n", RUNNING_ON_VALGRIND);
  if (strcmp(word, "pid") == 0) printf("%d %d\n", getpid(), wait(NULL));
  if (strcmp(word, "thread") == 0) join(start(worker, 77));
  if (strcmp(word, "abort") == 0) abort();
  if (strcmp(word, "fork") == 0 && fork() != 0) wait(NULL), exit(0);
  ticks(atol(word));
}

int main(int count, char** words) {
  for (int i = 1; i < count; ++i) obey(words[i]);
}
