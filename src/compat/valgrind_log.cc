#include "compat/valgrind_log.h"

#include <fcntl.h>

#include <sstream>

#include "count/event_columns.h"
#include "support/error.h"
#include "support/output_name.h"
#include "support/text.h"
#include "support/write_all.h"

namespace callscope::compat {
namespace {

// A total's two parts, such as reads and writes.
struct Split {
  std::uint64_t first;
  std::uint64_t second;

  [[nodiscard]] std::uint64_t sum() const { return first + second; }
};

class SummaryLines {
 public:
  explicit SummaryLines(std::uint64_t largest)
      : width_(std::max<std::size_t>(with_commas(largest).size(), 6)) {}

  void add(std::string_view label, const std::string& total, const std::string& parts = {}) {
    text += format_text("{:<15}{:>{}}{}\n", label, total, width_, parts);
  }
  void add_count(std::string_view label, Split count, std::string_view first = "rd",
                 std::string_view second = "wr") {
    add(label, with_commas(count.sum()),
        format_text("  ({:>{}} {} + {:>{}} {})", with_commas(count.first), width_, first,
                    with_commas(count.second), width_, second));
  }
  void add_rate(std::string_view label, Split part, Split whole) {
    add(label, rate(part.sum(), whole.sum(), 1),
        format_text("  ({:>{}}    + {:>{}}   )", rate(part.first, whole.first, 1), width_,
                    rate(part.second, whole.second, 1), width_));
  }
  static std::string rate(std::uint64_t part, std::uint64_t whole, int decimals) {
    return format_text(
        "{:.{}f}%", whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole),
        decimals);
  }

  std::string text;

 private:
  std::size_t width_;
};

void add_cache_lines(SummaryLines& lines, ValgrindLog::Totals& totals) {
  lines.add("I1  misses:", with_commas(totals["I1mr"]));
  lines.add("LLi misses:", with_commas(totals["ILmr"]));
  lines.add("I1  miss rate:", SummaryLines::rate(totals["I1mr"], totals["Ir"], 2));
  lines.add("LLi miss rate:", SummaryLines::rate(totals["ILmr"], totals["Ir"], 2));
  const Split accesses{totals["Dr"], totals["Dw"]};
  const Split first_misses{totals["D1mr"], totals["D1mw"]};
  const Split last_misses{totals["DLmr"], totals["DLmw"]};
  lines.text += '\n';
  lines.add_count("D   refs:", accesses);
  lines.add_count("D1  misses:", first_misses);
  lines.add_count("LLd misses:", last_misses);
  lines.add_rate("D1  miss rate:", first_misses, accesses);
  lines.add_rate("LLd miss rate:", last_misses, accesses);
  const Split all_last_misses{last_misses.first + totals["ILmr"], last_misses.second};
  lines.text += '\n';
  lines.add_count("LL refs:", {first_misses.first + totals["I1mr"], first_misses.second});
  lines.add_count("LL misses:", all_last_misses);
  lines.add_rate("LL miss rate:", all_last_misses,
                 {accesses.first + totals["Ir"], accesses.second});
}

}  // namespace

ValgrindLog::ValgrindLog(const ValgrindOptions& options, int first_pid)
    : options_(options),
      has_file_per_process_(expand_output_name(options.log_file, 1) !=
                            expand_output_name(options.log_file, 2)) {
  if (options.log_file.empty()) {
    shared_ = FileDescriptor(fcntl(options.log_descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    if (shared_ || options.log_descriptor <= STDERR_FILENO) return;
    throw Error("cannot log to --log-fd={}: it is not open.", options.log_descriptor);
  }
  shared_ = open_file(first_pid, O_TRUNC);
  if (!shared_) {
    throw Error("cannot create the log file '{}': {}.",
                expand_output_name(options.log_file, first_pid), describe_errno(errno));
  }
}

FileDescriptor ValgrindLog::open_file(int pid, int more_flags) const {
  constexpr mode_t kReadableByAll = 0644;
  return FileDescriptor(open(expand_output_name(options_.log_file, pid).c_str(),
                             O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | more_flags,
                             kReadableByAll));
}

void ValgrindLog::write_lines(int pid, const std::string& lines, bool starts_file) const {
  std::string text;
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) text += format_text("=={}== {}\n", pid, line);
  const FileDescriptor own =
      has_file_per_process_ ? open_file(pid, starts_file ? O_TRUNC : 0) : FileDescriptor();
  // There is nowhere to say that the log cannot be written.
  [[maybe_unused]] const int error = write_all(own ? own.get() : shared_.get(), text);
}

void ValgrindLog::introduce(int pid, int parent_pid, const std::string& command) const {
  std::string lines =
      format_text("{}, as callscope " CALLSCOPE_VERSION " provides it\nCommand: {}\n",
                  options_.is_cachegrind() ? "Cachegrind" : "Callgrind", printable(command));
  if (!options_.log_file.empty()) lines += format_text("Parent PID: {}\n", parent_pid);
  write_lines(pid, options_.verbosity > 0 ? lines + '\n' : "", true);
}

void ValgrindLog::warn(int pid, const std::string& text) const {
  write_lines(pid, "Warning: " + printable(text));
}

void ValgrindLog::summarise(int pid, Totals totals) const {
  if (options_.verbosity <= 0) return;
  SummaryLines lines(totals["Ir"]);
  lines.text = "\n";
  if (!options_.is_cachegrind()) {
    const count::EventColumns columns(options_.settings);
    std::string collected;
    lines.text += "Events    :";
    for (const Event& event : columns.events()) {
      lines.text += ' ' + event.name;
      append_number(collected += ' ', totals[event.name]);
    }
    lines.text += format_text("\nCollected :{}\n\n", collected);
  }
  lines.add(options_.is_cachegrind() ? "I refs:" : "I   refs:", with_commas(totals["Ir"]));
  if (options_.settings.simulates_caches) add_cache_lines(lines, totals);
  if (options_.settings.simulates_branches) {
    const Split branches{totals["Bc"], totals["Bi"]};
    const Split misses{totals["Bcm"], totals["Bim"]};
    lines.text += '\n';
    lines.add_count("Branches:", branches, "cond", "ind");
    lines.add_count("Mispredicts:", misses, "cond", "ind");
    lines.add_rate("Mispred rate:", misses, branches);
  }
  write_lines(pid, lines.text);
}

}  // namespace callscope::compat
