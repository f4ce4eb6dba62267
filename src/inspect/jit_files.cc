#include "inspect/jit_files.h"

#include <fcntl.h>

#include "inspect/proc_files.h"
#include "support/error.h"
#include "support/task_status.h"
#include "symbols/jit_names.h"

namespace callscope {
namespace {

// On CLOCK_MONOTONIC, which unlike the kernel's start times stands still during a suspend.
std::uint64_t start_time_of(pid_t pid) {
  constexpr std::int64_t kSecond = 1'000'000'000;
  const TaskStatus status = read_task_status(pid, pid);
  if (status.state == 0) return 0;
  timespec since_boot{};
  timespec awake{};
  clock_gettime(CLOCK_BOOTTIME, &since_boot);
  clock_gettime(CLOCK_MONOTONIC, &awake);
  const std::int64_t suspended = (since_boot.tv_sec - awake.tv_sec) * kSecond;
  const auto started = static_cast<std::int64_t>(status.started_after_boot);
  return std::max<std::int64_t>(0, started - suspended);
}

}  // namespace

PerfMapPlace PerfMapPlace::of_running(pid_t pid, std::uint64_t not_before) {
  PerfMapPlace place(pid);
  // Most processes share ours, and need no descriptor to keep it within reach.
  if (const std::string folder = format_text("/proc/{}/root/tmp", pid);
      is_other_folder(folder, "/tmp")) {
    place.folder_ = FileDescriptor(open(folder.c_str(), O_PATH | O_CLOEXEC));
  }
  const std::uint64_t started_at = start_time_of(pid);
  place.started_at_ = started_at != 0 ? started_at : not_before;
  const std::string status = read_proc_file(pid, "status");
  for (std::string_view ids = status_field(status, "NStgid"); !ids.empty();) {
    place.own_pid_ = static_cast<pid_t>(take_number(ids));
  }
  return place;
}

std::string PerfMapPlace::read() const {
  const std::string folder = folder_ ? format_text("/proc/self/fd/{}", folder_.get()) : "/tmp";
  return read_jit_file(format_text("{}/perf-{}.map", folder, own_pid_), started_at_);
}

FileDescriptor hold_jitdump(pid_t tid, const std::string& path) {
  FileDescriptor file(open(format_text("/proc/{}/root{}", tid, path).c_str(), O_PATH | O_CLOEXEC));
  return file ? std::move(file) : FileDescriptor(open(path.c_str(), O_PATH | O_CLOEXEC));
}

std::string read_held_file(const FileDescriptor& file) {
  return read_jit_file(format_text("/proc/self/fd/{}", file.get()), 0);
}

}  // namespace callscope
