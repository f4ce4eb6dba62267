#include "inspect/blocked_thread.h"

#include <fcntl.h>

namespace callscope {
namespace {

// A short file of one thread, which may be read again and again.
class ThreadFile {
 public:
  ThreadFile(pid_t tid, std::string_view name)
      : file_(open(format_text("/proc/{}/{}", tid, name).c_str(), O_RDONLY | O_CLOEXEC)) {}

  [[nodiscard]] std::string read() const {
    std::array<char, 256> text;
    const ssize_t size = pread(file_.get(), text.data(), text.size(), 0);
    return {text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
  }

 private:
  FileDescriptor file_;
};

// Text that changes whenever the thread has run.
std::string progress_of(pid_t tid, const ThreadFile& statistics) {
  if (std::string text = statistics.read(); first_number(text) != 0) return text;
  const std::string status = read_proc_file(tid, "status");
  return format_text("{} {} {}", status_field(status, "State"),
                     status_field(status, "voluntary_ctxt_switches"),
                     status_field(status, "nonvoluntary_ctxt_switches"));
}

}  // namespace

std::optional<Registers> registers_of_blocked(pid_t tid, const Architecture& architecture) {
  constexpr std::array<unsigned, 6> kAmd64Arguments{5, 4, 1, 10, 8, 9};
  constexpr std::array<unsigned, 6> kI386Arguments{3, 1, 2, 6, 7, 5};
  // "running", or the call's number, its arguments unless the number is -1, and the two registers.
  const std::string text = ThreadFile(tid, "syscall").read();
  const std::size_t blank = text.find(' ');
  if (blank == std::string::npos) return std::nullopt;
  std::string_view rest = std::string_view(text).substr(blank);
  Registers registers;
  const auto take = [&](unsigned number) {
    registers.set(number, take_number(rest, 16) & architecture.word_mask());
  };
  if (!text.starts_with('-')) {
    for (const unsigned number : &architecture == &kI386 ? kI386Arguments : kAmd64Arguments)
      take(number);
  }
  take(architecture.stack_pointer);
  take(architecture.program_counter);
  if (registers[architecture.stack_pointer] == 0) return std::nullopt;
  return registers;
}

bool look_at_blocked(pid_t tid, const Architecture& architecture,
                     const std::function<void(const Registers&)>& look) {
  const ThreadFile statistics(tid, "schedstat");
  const std::string before = progress_of(tid, statistics);
  const std::optional<Registers> registers = registers_of_blocked(tid, architecture);
  if (!registers) return false;
  look(*registers);
  return progress_of(tid, statistics) == before;
}

}  // namespace callscope
