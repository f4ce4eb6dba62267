#pragma once

#include <sys/wait.h>

#include "program.h"

static inline int exit_status_of(pid_t child) {
  int status;
  CHECK(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
  return WEXITSTATUS(status);
}
