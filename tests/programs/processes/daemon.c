// Leaves a daemon behind, which answers on the second named pipe what comes in on the first.
#include <fcntl.h>

#include "children.h"

FUNCTION void serve(const char* requests, const char* answers) {
  char byte;
  alarm(120);  // In case that no request ever comes.
  CHECK(read(open(requests, O_RDONLY), &byte, 1) == 1);
  const pid_t helper = fork();
  if (helper == 0) execlp("true", "true", NULL);
  CHECK(exit_status_of(helper) == 0);
  CHECK(write(open(answers, O_WRONLY), &byte, 1) == 1);
}

int main(int argc, char** argv) {
  CHECK(argc == 3);
  ticks(10);
  CHECK(daemon(1, 0) == 0);
  serve(argv[1], argv[2]);
}
