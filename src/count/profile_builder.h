// Builds one profile from the counts of all address spaces, each as soon as it ends.
#pragma once

#include <string>
#include <vector>

#include "count/code_names.h"
#include "count/destination.h"
#include "count/event_columns.h"

namespace callscope::count {

class ProfileBuilder {
 public:
  ProfileBuilder(const ObjectRegistry& registry, const shared::Session& session,
                 std::string command);

  void add(AddressSpace space);
  void add_caveat(std::string text);
  Profile finish();

 private:
  ProcessId process_for(const ThreadRecord& thread, const LogView& log, ProcessId first_of_log);
  void sort_by_start();

  const shared::Session& session_;
  EventColumns columns_;
  Profile profile_;
  CodeNames names_;
  std::vector<std::uint64_t> thread_serials_;
  std::vector<std::string> killed_;
  std::vector<std::string> still_running_;
  std::uint64_t merged_instructions_ = 0;
};

}  // namespace callscope::count
