// The files that the profiled programs have mapped as code. Each is opened while it is mapped, so
// that it keeps its names if it is deleted or replaced later.
#pragma once

#include <deque>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "count/session_options.h"
#include "engine/shared_layout.h"
#include "symbols/object_file.h"

namespace callscope::count {

class ObjectRegistry {
 public:
  struct Entry {
    std::string path;
    std::unique_ptr<ObjectFile> file;  // Null if it could not be opened.
    shared::ObjectDescription description;
  };

  ObjectRegistry(shared::Session& session, const SessionOptions& options)
      : session_(session), search_(options.debug_search), triggers_(options.triggers) {}

  // Nearly every program has the collector's own C library, and would stand still while it is read.
  void start_reading_libc();

  // Answers the request of thread `tid`. Only one thread may call this.
  shared::ObjectDescription describe(const shared::Request& request, int tid);

  // Any thread may call these.
  [[nodiscard]] std::uint32_t size() const;
  [[nodiscard]] const Entry& operator[](std::uint32_t object) const;

 private:
  using Identity = std::tuple<std::uint64_t, std::uint64_t, std::int64_t, std::int64_t>;

  std::uint32_t find_or_open(const shared::Request& request, int tid);
  std::uint32_t find_or_open_vdso();
  std::uint32_t add(std::string path, std::unique_ptr<ObjectFile> file);

  shared::Session& session_;
  DebugSearch search_;
  Triggers triggers_;
  std::map<Identity, std::uint32_t> by_identity_;
  std::pair<Identity, std::string> libc_;
  std::future<std::unique_ptr<ObjectFile>> libc_file_;
  std::uint32_t ranges_used_ = 0;
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace callscope::count
