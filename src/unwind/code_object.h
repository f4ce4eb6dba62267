#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "symbols/object_file.h"
#include "unwind/unwind_tables.h"

namespace callscope {

// All that a binary tells of one address. It is worked out once, whichever process runs there.
struct CodeSite {
  std::uint64_t address = 0;  // In the file. For a return address, one within the call.
  bool is_code = true;
  bool is_return_address = false;  // Not so for an address that is returned to without a call.
  bool is_outermost = false;
  bool starts_threads = false;  // Just after the system call of clone(), where tables leave a gap.
  bool has_debug_frame_rule = false;
  bool has_damaged_rule = false;
  std::optional<FrameRule> rule = {};
  const SignalTrampoline* trampoline = nullptr;
  std::optional<CallBefore> call = {};  // Nothing if the code is not at hand.
};

// A mapped binary, which is opened when a frame first lies in it. Without its file it has no rules,
// and its addresses are file offsets.
class CodeObject : public std::enable_shared_from_this<CodeObject> {
 public:
  // May throw Error, which becomes problem().
  using Opener = std::function<std::unique_ptr<ObjectFile>()>;

  // `build_id` is the one that the file must have, or empty.
  CodeObject(std::string path, std::string build_id, Opener opener)
      : path_(std::move(path)), build_id_(std::move(build_id)), opener_(std::move(opener)) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  // These three open it.
  ObjectFile* file();
  const std::string& build_id();
  const std::string& problem();  // Why there is no file.

  // Lasts as long as this object.
  const CodeSite& site_at(std::uint64_t file_offset, bool is_return_address,
                          const Architecture& architecture) {
    const CodeSite*& site = site_of_key_[file_offset * 2 + (is_return_address ? 1 : 0)];
    if (site == nullptr)
      site = &sites_.emplace_back(study(file_offset, is_return_address, architecture));
    return *site;
  }

  // Nothing if it is no code. For a sampled instruction, which needs no rule and seldom recurs.
  std::optional<std::uint64_t> address_at(std::uint64_t file_offset);

  // From `address` to the end of its segment.
  Bytes code_from(std::uint64_t address);

 private:
  CodeSite study(std::uint64_t file_offset, bool is_return_address,
                 const Architecture& architecture);
  [[nodiscard]] const ExecutableSegment* segment_at(std::uint64_t file_offset) const;
  void find_rule(CodeSite& site);
  bool starts_stacks(const CodeSite& site);
  bool follows_clone(std::uint64_t address);

  std::string path_;
  std::string build_id_;
  Opener opener_;
  std::string problem_;
  std::unique_ptr<ObjectFile> file_;
  std::optional<UnwindTables> tables_;
  std::deque<CodeSite> sites_;
  absl::flat_hash_map<std::uint64_t, const CodeSite*> site_of_key_;
};

}  // namespace callscope
