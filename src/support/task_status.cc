#include "support/task_status.h"

#include <unistd.h>

#include <array>
#include <charconv>

#include "support/error.h"
#include "support/whole_file.h"

namespace callscope {

TaskStatus parse_task_status(std::string_view text) {
  // As proc(5) numbers them.
  enum Field { kState = 3, kParent, kUserTime = 14, kSystemTime, kStart = 22, kStackStart = 28 };
  // The name may itself hold blanks and parentheses.
  const std::size_t name_start = text.find('(') + 1;
  const std::size_t name_end = text.rfind(") ");
  if (name_end == std::string_view::npos) return {};
  std::array<std::uint64_t, kStackStart + 1> numbers{};
  std::size_t blank = name_end + 1;
  for (int field = kState; field <= kStackStart; ++field, blank = text.find(' ', blank + 1)) {
    if (blank == std::string_view::npos) return {};
    std::from_chars(text.begin() + blank + 1, text.end(), numbers[field]);
  }
  const std::uint64_t tick = 1'000'000'000 / sysconf(_SC_CLK_TCK);
  return {.state = text[name_end + 2],
          .parent = static_cast<pid_t>(numbers[kParent]),
          .name = std::string(text.substr(name_start, name_end - name_start)),
          .cpu_time = (numbers[kUserTime] + numbers[kSystemTime]) * tick,
          .started_after_boot = numbers[kStart] * tick,
          .stack_start = numbers[kStackStart]};
}

TaskStatus read_task_status(pid_t pid, pid_t tid) {
  return parse_task_status(
      read_whole_file(format_text("/proc/{}/task/{}/stat", pid, tid)).value_or(""));
}

}  // namespace callscope
