#include "sample/call_links.h"

#include <algorithm>

namespace callscope::sample {
namespace {

// Looks at every byte, not only at instructions. That finds jumps which are none, but misses none.
// False if the function may jump anywhere.
bool add_tail_calls(CodeObject& object, const CodeRange& range,
                    std::vector<const CodeRange*>& reached) {
  const CodeMap& map = object.file()->code_map();
  if (map.functions[range.function].kind == CodeKind::kStub) return false;
  const Bytes code = clamp_bytes(object.code_from(range.start), 0, range.end - range.start);
  for (std::size_t at = 0; at + 1 < code.size(); ++at) {
    const auto opcode = std::to_integer<unsigned>(code[at]);
    const auto next = std::to_integer<unsigned>(code[at + 1]);
    if (opcode == 0xff && (next >> 3U & 7U) == 4) return false;
    const bool is_far =
        opcode == 0xe9 || (at > 0 && code[at - 1] == std::byte{0x0f} && opcode >> 4U == 8);
    std::uint64_t target = 0;
    if (is_far && at + 5 <= code.size()) {
      target = range.start + at + 5 + static_cast<std::int32_t>(ByteReader(code).at(at + 1).u32());
    } else if (opcode == 0xeb || opcode >> 4U == 7) {
      target = range.start + at + 2 + static_cast<std::int8_t>(next);
    } else {
      continue;
    }
    const CodeRange* other = map.find(target);
    if (other != nullptr && (other->start == target || is_far) &&
        std::count(reached.begin(), reached.end(), other) == 0) {
      reached.push_back(other);
    }
  }
  return true;
}

Link follow_call(CodeObject& object, std::uint64_t target, const UnwoundFrame& callee) {
  constexpr std::size_t kMostFunctions = 32;
  const CodeMap& map = object.file()->code_map();
  const std::uint64_t wanted = function_entry_of(callee);
  std::vector<const CodeRange*> reached{map.find(target)};
  if (reached[0] == nullptr || wanted == 0) return Link::kPossible;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const CodeRange& range = *reached[next];
    if (callee.object == &object && map.functions[range.function].entry == wanted)
      return Link::kProved;
    if (next == kMostFunctions || !add_tail_calls(object, range, reached)) return Link::kPossible;
  }
  return Link::kImpossible;
}

}  // namespace

std::uint64_t function_entry_of(const UnwoundFrame& frame) {
  ObjectFile* file = frame.object == nullptr ? nullptr : frame.object->file();
  const CodeRange* range = file == nullptr ? nullptr : file->code_map().find(frame.address);
  return range == nullptr ? 0 : file->code_map().functions[range->function].entry;
}

Link CallLinks::judge(const UnwoundFrame& caller, const UnwoundFrame& callee) {
  constexpr std::size_t kMostAnswers = 1U << 18U;
  if (!caller.is_return_address || caller.site == nullptr || !caller.site->call)
    return Link::kPossible;
  const CallBefore& call = *caller.site->call;
  if (call.may_be_indirect || !call.direct_target)
    return call.exists() ? Link::kPossible : Link::kImpossible;
  if (answers_.size() == kMostAnswers) answers_.clear();
  const auto [answer, is_new] = answers_.try_emplace(std::pair(caller.site, callee.site));
  if (is_new) answer->second = follow_call(*caller.object, *call.direct_target, callee);
  return answer->second;
}

}  // namespace callscope::sample
