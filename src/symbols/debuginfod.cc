#include "symbols/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "support/environment.h"
#include "support/error.h"
#include "support/file_descriptor.h"
#include "support/text.h"

namespace callscope {
namespace {

using Clock = std::chrono::steady_clock;

// Loaded on first use, because it brings curl and some thirty more libraries with it.
struct Library {
  void* handle = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY | RTLD_LOCAL);

  template <typename Function>
  Function* find(const char* name) const {
    return handle == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(handle, name));
  }

  decltype(debuginfod_begin)* begin = find<decltype(debuginfod_begin)>("debuginfod_begin");
  decltype(debuginfod_end)* end = find<decltype(debuginfod_end)>("debuginfod_end");
  decltype(debuginfod_find_debuginfo)* find_debuginfo =
      find<decltype(debuginfod_find_debuginfo)>("debuginfod_find_debuginfo");
  decltype(debuginfod_set_progressfn)* set_progressfn =
      find<decltype(debuginfod_set_progressfn)>("debuginfod_set_progressfn");
};

// The library's own default of 90 seconds is too long to hold up a program.
std::chrono::seconds longest_silence() {
  const std::string setting(environment_variable("DEBUGINFOD_TIMEOUT").value_or("10"));
  const long seconds = std::strtol(setting.c_str(), nullptr, 10);
  return seconds > 0 ? std::chrono::seconds(seconds) : std::chrono::hours(24);
}

// Watches one download: draws its bar, and gives up when no byte has come for too long.
class Transfer {
 public:
  Transfer(std::string_view label, bool draws) : label_(label), draws_(draws) { current = this; }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    if (has_drawn_) std::fputs("\r\x1b[K", stderr);
    current = nullptr;
  }

  [[nodiscard]] bool timed_out() const { return timed_out_; }

  static int on_progress(debuginfod_client* /*client*/, long done, long total) {
    return current->update(done, total) ? 0 : 1;
  }

 private:
  bool update(long done, long total) {
    if (total > 0 && done != done_) {
      done_ = done;
      last_news_ = Clock::now();
      if (draws_) draw(total);
    }
    timed_out_ = Clock::now() - last_news_ > longest_silence();
    return !timed_out_;
  }

  void draw(long total) {
    constexpr long kWidth = 24;
    const std::string filled(std::clamp(done_ * kWidth / total, 0L, kWidth), '#');
    const std::string line = format_text(
        "\rDownloading debug data for {} [{:<{}}] {:.1f} of {:.1f} MB\x1b[K", printable(label_),
        filled, kWidth, static_cast<double>(done_) / 1e6, static_cast<double>(total) / 1e6);
    std::fputs(line.c_str(), stderr);
    has_drawn_ = true;
  }

  static inline thread_local Transfer* current = nullptr;

  std::string_view label_;
  bool draws_;
  bool has_drawn_ = false;
  bool timed_out_ = false;
  long done_ = -1;
  Clock::time_point last_news_ = Clock::now();
};

// Returns zero or an errno.
int fetch(const Library& library, const std::string& build_id, const Transfer& transfer,
          std::string& path) {
  const std::unique_ptr<debuginfod_client, decltype(library.end)> client(library.begin(),
                                                                         library.end);
  if (client == nullptr) return ENOMEM;
  library.set_progressfn(client.get(), &Transfer::on_progress);
  char* found = nullptr;
  const int result = library.find_debuginfo(
      client.get(), reinterpret_cast<const unsigned char*>(build_id.c_str()), 0, &found);
  const FileDescriptor file(result);
  if (!file) return transfer.timed_out() ? ETIME : -result;
  path = std::unique_ptr<char, decltype(&std::free)>(found, &std::free).get();
  return 0;
}

}  // namespace

Download download_debug_file(const std::string& build_id, std::string_view label,
                             bool show_progress) {
  const std::string servers(environment_variable("DEBUGINFOD_URLS").value_or(""));
  if (servers.empty()) return {"DEBUGINFOD_URLS", "", "not set", false};
  static const Library kLibrary;
  if (kLibrary.begin == nullptr || kLibrary.set_progressfn == nullptr) {
    return {servers, "", "cannot load " DEBUGINFOD_SONAME "; install libdebuginfod1", true};
  }

  static std::mutex mutex;
  static bool servers_are_down = false;
  const std::lock_guard lock(mutex);
  if (servers_are_down) return {servers, "", "not asked, since an earlier request failed", false};

  Download download{servers, "", "", false};
  Transfer transfer(label, show_progress && isatty(STDERR_FILENO) != 0);
  const int error = fetch(kLibrary, build_id, transfer, download.path);
  if (error == ENOENT) {
    download.failure = "no server has it";
  } else if (error != 0) {
    download.failure =
        format_text("{}: {}", servers, error == ETIME ? "timed out" : describe_errno(error));
    download.is_trouble = true;
    servers_are_down = error == ETIME || error == ECONNREFUSED || error == EHOSTUNREACH;
  }
  return download;
}

}  // namespace callscope
