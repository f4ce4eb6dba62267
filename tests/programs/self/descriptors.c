// Prints its open descriptors, then takes and closes every number that it may.
#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>

#include "threading.h"

THREAD(worker) {
  ticks(10);
  return NULL;
}

int main(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  const int end = limit.rlim_cur < 4096 ? (int)limit.rlim_cur : 4096;
  DIR* folder = opendir("/proc/self/fd");
  for (struct dirent* entry; (entry = readdir(folder)) != NULL;) puts(entry->d_name);
  closedir(folder);
  for (int number = 3; number < end; ++number) CHECK(fcntl(number, F_GETFD) == -1);
  for (int number = 3; number < end; ++number) CHECK(dup2(1, number) == number);
  join(start(worker, 0));
  for (int number = 3; number < end; ++number) CHECK(close(number) == 0);
  join(start(worker, 0));
  CHECK(dup(1) == 3);
}
