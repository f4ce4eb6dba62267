#pragma once

#include <map>
#include <string>

#include "compat/valgrind_log.h"
#include "count/destination.h"
#include "count/object_registry.h"

namespace callscope::compat {

// What Callgrind and Cachegrind write: a file for each process, and for each of its dumps.
class ValgrindFiles : public count::Destination {
 public:
  ValgrindFiles(const ValgrindOptions& options, const count::ObjectRegistry& objects,
                const shared::Session& session, const ValgrindLog& log)
      : options_(options), objects_(objects), session_(session), log_(log) {}

  void end(count::AddressSpace space) override;
  void finish(count::AddressSpace space) override;
  std::string dump(std::vector<count::AddressSpace> spaces, const std::string& reason,
                   bool is_everything) override;
  void warn(int pid, std::string text) override { log_.warn(pid, text); }
  [[nodiscard]] std::string command_of(const count::LogView& log) const override;

 private:
  struct Progress {
    int parts = 0;
    bool has_file = false;
    bool is_finished = false;
    ValgrindLog::Totals totals;
  };

  [[nodiscard]] bool is_first(const count::LogView& log) const {
    return log.slot() == 0 && !first_has_ended_;
  }
  [[nodiscard]] bool is_silent(const count::LogView& log) const {
    return options_.silences_forked_children && log.parent() != nullptr;
  }
  std::string write_part(count::AddressSpace space, const std::string& reason, bool is_last);
  void write_file(count::AddressSpace space, const std::string& path, CallgrindStyle style);

  const ValgrindOptions& options_;
  const count::ObjectRegistry& objects_;
  const shared::Session& session_;
  const ValgrindLog& log_;
  std::map<shared::SlotId, Progress> progress_;
  bool first_has_ended_ = false;
};

}  // namespace callscope::compat
