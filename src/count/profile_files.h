#pragma once

#include <optional>
#include <string>

#include "count/destination.h"
#include "count/profile_builder.h"
#include "support/output_file.h"

namespace callscope::count {

// What `callscope count` writes: one profile of the whole session, and one for each dump.
class ProfileFiles : public Destination {
 public:
  ProfileFiles(const ObjectRegistry& objects, const shared::Session& session, std::string command,
               OutputFile& output);

  void end(AddressSpace space) override;
  std::string dump(std::vector<AddressSpace> spaces, const std::string& reason,
                   bool is_everything) override;
  void forget_ended_spaces() override;
  void warn(int pid, std::string text) override;

  // Writes the session's profile. Throws Error.
  void close();

 private:
  [[nodiscard]] std::unique_ptr<ProfileBuilder> new_builder() const;

  const ObjectRegistry& objects_;
  const shared::Session& session_;
  std::string command_;
  OutputFile& output_;
  std::unique_ptr<ProfileBuilder> ended_;
  int dumps_ = 0;
  bool has_run_ = false;
};

}  // namespace callscope::count
