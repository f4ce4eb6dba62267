#include "compat/valgrind_options.h"

#include <absl/strings/numbers.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include "count/cache_geometry.h"
#include "support/environment.h"
#include "support/error.h"

namespace callscope::compat {
namespace {

// These are about errors, the debugger or Valgrind's own machinery, so they change no number.
constexpr std::string_view kFlagsWithoutEffect =
    " alignment allow-mismatched-debuginfo aspace-minaddr avg-transtab-entry-size "
    "default-suppressions "
    "dsymutil enable-debuginfod error-exitcode error-limit error-markers exit-on-first-error "
    "fair-sched "
    "fullpath-after gen-suppressions input-fd keep-debuginfo kernel-variant main-stacksize "
    "max-stackframe "
    "max-threads merge-recursive-frames num-callers num-transtab-sectors read-inline-info "
    "read-var-info "
    "redzone-size require-text-symbol resync-filter run-cxx-freeres run-libc-freeres "
    "scheduling-quantum "
    "show-below-main show-emwarns show-error-list sigill-diagnostics sim-hints smc-check "
    "soname-synonyms "
    "suppressions time-stamp unw-stack-scan-frames unw-stack-scan-thresh valgrind-stacksize vgdb "
    "vgdb-poll vgdb-prefix vgdb-shadow-registers xml-user-comment xtree-memory-file ";

// Each of these is supported only with the value that it has anyway.
constexpr std::string_view kFlagsAtTheirDefaults =
    " cacheuse=no collect-alloc=no collect-bus=no demangle=yes dump-bb=no dump-bbs=no "
    "dump-every-bb=0 "
    "simulate-hwpref=no simulate-wb=no skip-direct-rec=yes skip-plt=yes track-fds=no "
    "vgdb-stop-at=none xml=no xtree-memory=none ";
constexpr std::string_view kUnsupportedFlags =
    " cycle-estimation debuginfo-server fn-skip log-socket obj-skip vgdb-error xml-fd xml-file "
    "xml-socket ";

struct Flag {
  std::string name;  // Without its dashes.
  std::string value;

  [[noreturn]] void refuse(std::string_view why) const {
    throw Error("Bad option: --{}={}: {}.", name, value, why);
  }
  [[nodiscard]] bool yes_or_no() const {
    if (value != "yes" && value != "no") refuse("it takes yes or no");
    return value == "yes";
  }
  [[nodiscard]] int number(int least, int most) const {
    int parsed = 0;
    if (!absl::SimpleAtoi(value, &parsed) || parsed < least || parsed > most) {
      refuse(format_text("it takes a number from {} to {}", least, most));
    }
    return parsed;
  }
  [[nodiscard]] const std::string& text() const {
    if (value.empty()) refuse("it needs a value");
    return value;
  }
  void store_in(shared::PatternList& list) const {
    if (value.size() >= list.size())
      refuse(format_text("it takes at most {} characters", list.size() - 1));
    list[value.copy(list.data(), value.size())] = '\0';
  }
  [[nodiscard]] shared::CacheGeometry cache() const {
    try {
      return count::parse_cache(value);
    } catch (const Error& error) {
      refuse(error.what());
    }
  }
};

bool take_switch(const Flag& flag,
                 std::initializer_list<std::pair<std::string_view, bool*>> switches) {
  for (const auto& [name, target] : switches) {
    if (flag.name != name) continue;
    *target = flag.yes_or_no();
    return true;
  }
  return false;
}

bool take_common_flag(const Flag& flag, ValgrindOptions& options) {
  shared::Settings& settings = options.settings;
  if (flag.name == options.tool + "-out-file") {
    options.output = flag.text();
  } else if (flag.name == "log-file") {
    options.log_file = flag.text();
  } else if (flag.name == "log-fd") {
    options.log_descriptor = flag.number(-1, INT32_MAX);
    options.log_file.clear();
  } else if (flag.name == "I1") {
    settings.instruction_cache = flag.cache();
  } else if (flag.name == "D1") {
    settings.data_cache = flag.cache();
  } else if (flag.name == "LL" || flag.name == "L2") {
    settings.last_cache = flag.cache();
  } else if (flag.name == "trace-children-skip") {
    flag.store_in(settings.unfollowed_programs);
  } else if (flag.name == "trace-children-skip-by-arg") {
    flag.store_in(settings.unfollowed_arguments);
  } else if (flag.name == "extra-debuginfo-path") {
    options.debug_search.debug_directories.push_back(flag.text());
  } else if (flag.name == (options.is_cachegrind() ? "instr-at-start" : "instr-atstart")) {
    options.starts_paused = !flag.yes_or_no();
  } else {
    return take_switch(flag, {{"cache-sim", &settings.simulates_caches},
                              {"branch-sim", &settings.simulates_branches},
                              {"trace-children", &settings.follows_exec},
                              {"child-silent-after-fork", &options.silences_forked_children}});
  }
  return true;
}

std::uint32_t system_time_unit(const Flag& flag) {
  if (flag.value == "no") return 0;
  if (flag.value == "nsec") return 1;
  if (flag.value == "usec") return 1'000;
  if (flag.value != "yes" && flag.value != "msec")
    flag.refuse("it takes no, yes, msec, usec or nsec");
  return 1'000'000;
}

bool take_callgrind_flag(const Flag& flag, ValgrindOptions& options) {
  shared::Settings& settings = options.settings;
  if (flag.name == "toggle-collect") {
    options.triggers.add(flag.text(), shared::kToggle);
    settings.collects_at_start = false;
  } else if (flag.name == "dump-before") {
    options.triggers.add(flag.text(), shared::kDumpBefore);
  } else if (flag.name == "dump-after") {
    options.triggers.add(flag.text(), shared::kDumpAfter);
  } else if (flag.name == "zero-before") {
    options.triggers.add(flag.text(), shared::kZeroBefore);
  } else if (flag.name == "separate-recs") {
    settings.recursion_levels = std::max(flag.number(0, 1000), 1);
  } else if (flag.name == "separate-callers") {
    settings.named_callers = flag.number(0, 1000);
  } else if (flag.name == "collect-systime") {
    settings.system_time_unit = system_time_unit(flag);
  } else {
    return take_switch(flag, {{"collect-atstart", &settings.collects_at_start},
                              {"simulate-cache", &settings.simulates_caches},
                              {"separate-threads", &settings.separates_threads},
                              {"combine-dumps", &options.combines_dumps},
                              {"dump-instr", &options.style.has_addresses},
                              {"dump-line", &options.style.has_lines},
                              {"collect-jumps", &options.style.has_jumps},
                              {"trace-jump", &options.style.has_jumps},
                              {"compress-strings", &options.style.compresses_names},
                              {"compress-pos", &options.style.compresses_positions}});
  }
  return true;
}

void take_flag(const std::string& word, ValgrindOptions& options) {
  const std::size_t equals = word.find('=');
  if (!word.starts_with("--") || equals == std::string::npos)
    throw Error("Unknown option: {}", word);
  Flag flag{word.substr(2, equals - 2), word.substr(equals + 1)};
  // As in "--memcheck:leak-check=yes", which other tools pass over.
  if (const std::size_t colon = flag.name.find(':'); colon != std::string::npos) {
    if (flag.name.substr(0, colon) != options.tool) return;
    flag.name.erase(0, colon + 1);
  }
  const auto lists = [](std::string_view list, const std::string& item) {
    return list.find(' ' + item) != std::string_view::npos;
  };
  if (flag.name == "tool" || take_common_flag(flag, options) ||
      (!options.is_cachegrind() && take_callgrind_flag(flag, options)) ||
      lists(kFlagsWithoutEffect, flag.name + ' ') ||
      lists(kFlagsAtTheirDefaults, flag.name + '=' + flag.value + ' ')) {
    return;
  }
  if (lists(kFlagsAtTheirDefaults, flag.name + '=') || lists(kUnsupportedFlags, flag.name + ' ') ||
      flag.name.starts_with("separate-callers") || flag.name.starts_with("separate-recs") ||
      flag.name.starts_with("fn-group")) {
    flag.refuse(format_text("callscope's {} does not support it. Leave it out, or use Valgrind",
                            options.tool));
  }
  throw Error("Unknown option: {}", word);
}

void append_words(std::istream&& text, std::vector<std::string>& words) {
  words.insert(words.end(), std::istream_iterator<std::string>(text), {});
}

// A file in the working directory may be anyone's, and flags name files to overwrite.
bool is_trusted(const char* path) {
  struct stat status {};
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & S_IWOTH) == 0;
}

std::vector<std::string> standing_flags() {
  std::vector<std::string> words;
  if (const auto home = environment_variable("HOME")) {
    append_words(std::ifstream(std::string(*home) + "/.valgrindrc"), words);
  }
  append_words(std::istringstream(std::string(environment_variable("VALGRIND_OPTS").value_or(""))),
               words);
  if (is_trusted(".valgrindrc")) append_words(std::ifstream(".valgrindrc"), words);
  return words;
}

}  // namespace

ValgrindOptions parse_valgrind_options(const std::vector<std::string>& arguments) {
  using enum ValgrindOptions::Wish;
  ValgrindOptions options;
  std::vector<std::string> flags = standing_flags();
  const auto end = std::ranges::find_if(
      arguments, [](const std::string& word) { return !word.starts_with('-') || word == "--"; });
  flags.insert(flags.end(), arguments.begin(), end);
  options.command.assign(end != arguments.end() && *end == "--" ? end + 1 : end, arguments.end());
  for (const std::string& word : flags) {
    if (word.starts_with("--tool=")) options.tool = word.substr(word.find('=') + 1);
    if (word == "--version") options.wish = kVersion;
    if (word == "--help" || word == "-h") options.wish = kHelp;
  }
  if (options.tool != "callgrind" && options.tool != "cachegrind") {
    if (!options.tool.empty() || (options.wish == kRun && !options.command.empty()))
      options.wish = kOtherTool;
    return options;
  }
  if (options.wish != kRun) return options;

  options.settings.persona =
      options.tool == "callgrind" ? shared::Persona::kCallgrind : shared::Persona::kCachegrind;
  options.settings.cpu_level = shared::CpuLevel::kV3;
  options.settings.follows_exec = false;
  options.settings.recursion_levels = options.is_cachegrind() ? 1 : 2;
  options.output = options.tool + ".out.%p";
  options.style = {.has_addresses = false, .has_jumps = false, .describes_events = false};
  for (const std::string& word : flags) {
    if (word == "-q" || word == "--quiet") {
      --options.verbosity;
    } else if (word == "-v" || word == "--verbose") {
      ++options.verbosity;
    } else if (word != "-s") {
      take_flag(word, options);
    }
  }
  if (!options.style.has_addresses) options.style.has_lines = true;
  return options;
}

}  // namespace callscope::compat
