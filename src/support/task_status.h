#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace callscope {

// What a thread's `stat` file in /proc tells. Times are in nanoseconds.
struct TaskStatus {
  char state = 0;  // 0 if it is gone.
  pid_t parent = 0;
  std::string name;
  std::uint64_t cpu_time = 0;
  std::uint64_t started_after_boot = 0;
  std::uint64_t stack_start = 0;  // It tells one program of a process from the next.

  [[nodiscard]] bool is_alive() const { return state != 0 && state != 'Z' && state != 'X'; }
};

TaskStatus parse_task_status(std::string_view text);
// `pid` may be the id of any thread of the process.
TaskStatus read_task_status(pid_t pid, pid_t tid);

}  // namespace callscope
