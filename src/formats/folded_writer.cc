#include "formats/folded_writer.h"

#include <algorithm>

#include "analysis/grouping.h"
#include "analysis/merged_tree.h"
#include "support/text.h"

namespace callscope {
namespace {

// The format has no escape for its separator, which Rust's `[u8; 4]` and Java's names contain.
std::string frame_name(std::string_view function_name) {
  std::string name = printable(function_name.empty() ? "???" : function_name);
  std::replace(name.begin(), name.end(), ';', ':');
  return name;
}

struct FrameNames {
  std::vector<std::string> sorted;
  std::vector<std::uint32_t> index_of_function;
};

FrameNames name_frames(const Profile& profile) {
  std::vector<std::pair<std::string, FunctionId>> functions;
  for (FunctionId id = 0; id < profile.functions.size(); ++id) {
    functions.emplace_back(frame_name(profile.strings[profile.functions[id].name]), id);
  }
  std::sort(functions.begin(), functions.end());
  FrameNames names{{}, std::vector<std::uint32_t>(functions.size())};
  for (auto& [name, id] : functions) {
    if (names.sorted.empty() || names.sorted.back() != name) {
      names.sorted.push_back(std::move(name));
    }
    names.index_of_function[id] = static_cast<std::uint32_t>(names.sorted.size() - 1);
  }
  return names;
}

}  // namespace

void write_folded(const Profile& profile, OutputFile& output) {
  const FrameNames names = name_frames(profile);
  const MergedTree tree = merge_stacks(profile, EventId{0}, names.index_of_function);
  Grouping children(tree.parent, tree.parent.size());

  std::string stack;
  std::vector<std::pair<ContextId, std::size_t>> pending;  // With the length of the callers' text.
  const auto push_children = [&](ContextId parent) {
    const std::span<ContextId> siblings = children[parent];
    std::sort(siblings.begin(), siblings.end(), [&](ContextId left, ContextId right) {
      return tree.group[left] > tree.group[right];
    });
    for (const ContextId child : siblings) pending.emplace_back(child, stack.size());
  };
  for (push_children(kNoId); !pending.empty();) {
    const auto [node, callers_length] = pending.back();
    pending.pop_back();
    stack.resize(callers_length);
    stack += names.sorted[tree.group[node]];
    if (tree.self[node] != 0) {
      output.write(stack);
      output.write(' ' + std::to_string(tree.self[node]) + '\n');
    }
    stack += ';';
    push_children(node);
  }
}

}  // namespace callscope
