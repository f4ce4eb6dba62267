// Usage: starts_program WAY PROGRAM. Ticks 100 times, then starts PROGRAM in that way.
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>

#include "children.h"
#include "threading.h"

static char* arguments[] = {"another name", "5", NULL};
static char* environment[] = {"ONLY=this", NULL};
static const char* program;

THREAD(replace) {
  execve(program, arguments, environment);
  _exit(98);
}

static int with_vfork(void) {
  static volatile int shared;
  const pid_t child = vfork();
  if (child == 0) {
    shared = 1;
    replace(NULL);
  }
  CHECK(shared);
  return exit_status_of(child);
}

static int with_posix_spawn(void) {
  pid_t child;
  CHECK(posix_spawn(&child, "/no/program", NULL, NULL, arguments, environment) == ENOENT);
  CHECK(posix_spawn(&child, program, NULL, NULL, arguments, environment) == 0);
  return exit_status_of(child);
}

static void fail_to_exec(void) {
  CHECK(execve("/no/program", arguments, environment) == -1 && errno == ENOENT);
  CHECK(execve("/etc/passwd", arguments, environment) == -1 && errno == EACCES);
  CHECK(execve((char*)0x1230, arguments, environment) == -1 && errno == EFAULT);
}

int main(int argc, char** argv) {
  CHECK(argc == 3);
  const char* way = argv[1];
  program = argv[2];
  ticks(100);
  if (strcmp(way, "vfork") == 0) return with_vfork();
  if (strcmp(way, "posix_spawn") == 0) return with_posix_spawn();
  if (strcmp(way, "from-thread") == 0) join(start(replace, 0));
  if (strcmp(way, "fexecve") == 0)
    fexecve(open(program, O_PATH | O_CLOEXEC), arguments, environment);
  if (strcmp(way, "after-failures") == 0) fail_to_exec();
  if (strcmp(way, "after-close_range") == 0) CHECK(close_range(3, ~0U, 0) == 0);
  CHECK(strcmp(way, "fexecve") != 0);
  replace(NULL);
}
