#include "sample/period_files.h"

#include <sys/wait.h>
#include <unistd.h>

#include "support/command_process.h"
#include "support/messages.h"

namespace callscope::sample {

bool PeriodFiles::is_writing() { return collect_writer(WNOHANG); }

void PeriodFiles::start(const std::function<void(OutputFile&)>& write) {
  ++count_;
  writer_ = fork();
  if (writer_ > 0) return;
  bool is_written = true;
  try {
    OutputFile output(format_text("{}.{}", path_, count_));
    write(output);
  } catch (const std::exception& error) {
    print_error(error.what());
    is_written = false;
  }
  if (writer_ == 0) _exit(is_written ? 0 : kOwnFailure);
  has_failed_ |= !is_written;  // There was no process to be had, so this one wrote it.
}

bool PeriodFiles::finish() {
  collect_writer(0);
  return !has_failed_;
}

bool PeriodFiles::collect_writer(int flags) {
  int status = 0;
  if (writer_ > 0 && waitpid(writer_, &status, flags) == 0) return true;
  if (WIFSIGNALED(status)) {
    print_error(format_text("the writer of '{}.{}' died of signal {}, so that period is missing.",
                            path_, count_, WTERMSIG(status)));
  }
  has_failed_ |= status != 0;
  writer_ = 0;
  return false;
}

}  // namespace callscope::sample
