// Gives frames their names, and puts threads with the same stack together.
#pragma once

#include <absl/container/node_hash_map.h>

#include <string>
#include <vector>

#include "inspect/process_stacks.h"

namespace callscope {

// The flags of eu-stack.
struct StackLayout {
  bool activation = false;
  bool build_ids = false;
  bool debug_names = false;
  bool inlines = false;
  bool module_list = false;
  bool modules = false;
  bool no_names = false;
  bool raw_names = false;
  bool sources = false;
  bool grouped = false;
  std::size_t most_frames = std::numeric_limits<std::size_t>::max();
};

struct FrameName {
  std::string function;  // Empty if nothing names it.
  std::string_view file = {};
  std::uint32_t line = 0;
  bool is_inlined = false;
};

struct NamedFrame {
  const UnwoundFrame* frame;
  const FrameName* name;
  bool is_proved;  // This step and all before it.
};

struct NamedStack {
  std::vector<const ThreadStack*> threads;  // One, unless they are grouped.
  std::vector<NamedFrame> frames;
  StackEnd end = StackEnd::kOutermost;
  std::string reason;
};

// Refers to `process`, which must outlive it.
class NamedStacks {
 public:
  NamedStacks(const ProcessStacks& process, const StackLayout& layout);

  [[nodiscard]] const std::vector<NamedStack>& stacks() const { return stacks_; }
  // What was wrong with the core, and with the binaries that have frames.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  [[nodiscard]] bool are_all_whole() const;

 private:
  void group_threads();
  void name_frames(NamedStack& stack);
  const std::vector<FrameName>& names_of(const UnwoundFrame& frame);
  std::vector<FrameName> look_up(ObjectFile& file, std::uint64_t address) const;

  const ProcessStacks& process_;
  const StackLayout& layout_;
  std::vector<NamedStack> stacks_;
  std::vector<std::string> warnings_;
  std::vector<CodeObject*> objects_;
  absl::node_hash_map<std::pair<const CodeObject*, std::uint64_t>, std::vector<FrameName>> names_;
};

}  // namespace callscope
