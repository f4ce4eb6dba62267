#include "sample/call_links.h"

#include <elf.h>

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

// Whether any bytes may be the address of `entry`, or a lea or a jump that leads there.
bool is_referred_to(const ElfFile& binary, std::uint64_t entry) {
  const auto absolute = static_cast<std::uint32_t>(entry);
  for (const ElfSegment& segment : binary.segments()) {
    if (segment.type != PT_LOAD) continue;
    const Bytes bytes = binary.loaded_from(segment.address);
    if (memmem(bytes.data(), bytes.size(), &absolute, sizeof absolute) != nullptr) return true;
    if ((segment.flags & PF_X) == 0) continue;
    for (std::size_t at = 1; at + 4 <= bytes.size(); ++at) {
      std::int32_t distance = 0;
      std::memcpy(&distance, &bytes[at], sizeof distance);
      const auto before = std::to_integer<unsigned>(bytes[at - 1]);
      const bool takes_distance = (before & 0xc7U) == 5 || before == 0xe9 || before >> 4U == 8;
      const std::uint64_t place = segment.address + at;
      if ((place + 4 + distance == entry && takes_distance) ||
          (place + 1 + static_cast<std::int8_t>(distance) == entry && before == 0xeb)) {
        return true;
      }
    }
  }
  return false;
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

bool CallLinks::may_be_called_indirectly(const UnwoundFrame& callee) {
  constexpr std::uint64_t kMostSearchedBytes = 1U << 20U;  // Samples wait meanwhile.
  const std::uint64_t entry = function_entry_of(callee);
  if (entry == 0 || callee.site->trampoline != nullptr) return true;
  const ObjectFile& file = *callee.object->file();
  std::uint64_t code_bytes = 0;
  for (const ExecutableSegment& segment : file.executable_segments())
    code_bytes += segment.file_size;
  // i386 takes addresses relative to a register.
  if (file.address_size() == 4 || code_bytes > kMostSearchedBytes) return true;
  const auto [answer, is_new] = referred_to_.try_emplace(std::pair(callee.object, entry));
  if (is_new) answer->second = is_referred_to(file.binary(), entry);
  return answer->second;
}

Link CallLinks::judge(const UnwoundFrame& caller, const UnwoundFrame& callee) {
  constexpr std::size_t kMostAnswers = 1U << 18U;
  if (!caller.is_return_address || caller.site == nullptr || !caller.site->call)
    return Link::kPossible;
  const CallBefore& call = *caller.site->call;
  if (call.may_be_indirect || !call.direct_target)
    return call.exists() && may_be_called_indirectly(callee) ? Link::kPossible : Link::kImpossible;
  if (answers_.size() == kMostAnswers) answers_.clear();
  const auto [answer, is_new] = answers_.try_emplace(std::pair(caller.site, callee.site));
  if (is_new) answer->second = follow_call(*caller.object, *call.direct_target, callee);
  return answer->second;
}

}  // namespace callscope::sample
