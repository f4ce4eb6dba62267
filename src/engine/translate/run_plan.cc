#include "engine/translate/run_plan.h"

#include <algorithm>
#include <optional>

#include "engine/translate/code_cache.h"

namespace callscope::engine {
namespace {

constexpr std::size_t kMaxInstructions = 240;
static_assert(kMaxInstructions * kMostInstructionBytes <= CodeCache::kMaxRunBytes);
// The load of a block must stay below kMostPackedUncharged, though `xsave` makes 35 accesses.
constexpr std::size_t kMaxPackedInstructions = 48;

using Plan = std::vector<PlannedInstruction>;

struct Source {
  Address start;
  Address end;
};

// Another thread may rewrite checked code while it is being translated.
Source snapshot_from(Address start, const Place& place) {
  static std::array<std::uint8_t, CodeCache::kMaxRunBytes> bytes;
  std::size_t size =
      std::min(bytes.size(), place.readable_end - std::min(start, place.readable_end));
  // A file's mapping may be longer than the file.
  while (!copy_checked(bytes.data(), pointer_to<void>(start), size)) {
    size = std::max(round_down(start + size - 1, kPageBytes), start) - start;
  }
  return {as_word(bytes.data()), as_word(bytes.data()) + size};
}

std::optional<Address> successor(const Instruction& instruction, const Place& place) {
  switch (instruction.flow) {
    case Flow::kJump:
    case Flow::kPushAndJump:
    case Flow::kTransaction:
      if (!place.needs_checks() && instruction.target > instruction.address)
        return instruction.target;
      return std::nullopt;
    case Flow::kStop:
    case Flow::kIndirectJump:
    case Flow::kReturn:
      return std::nullopt;
    default:
      return instruction.can_run() ? std::optional(instruction.end()) : std::nullopt;
  }
}

bool parks_everything(const Instruction& instruction) {
  return instruction.flow == Flow::kCall || instruction.flow == Flow::kIndirectCall;
}

void mark_jump_targets(Plan& plan) {
  for (auto jump = plan.begin(); jump != plan.end(); ++jump) {
    if (jump->flow != Flow::kConditionalJump && jump->flow != Flow::kCountedJump &&
        jump->flow != Flow::kJump) {
      continue;
    }
    const auto target = std::ranges::lower_bound(plan, jump->target, {}, &Instruction::address);
    if (target == plan.end() || target->address != jump->target) continue;
    target->starts_block = true;
    if (target > jump || std::any_of(target, jump, parks_everything)) continue;
    // Otherwise each trip would park a register only to unpark it again.
    for (auto inside = target; inside != jump; ++inside)
      target->unpark_before |= inside->parkable_used;
  }
}

}  // namespace

const Plan& plan_run(Address start, const Place& place, bool is_private) {
  static Plan plan;
  plan.clear();
  const Source source =
      place.needs_checks() ? snapshot_from(start, place) : Source{start, place.readable_end};
  bool starts_block = true;
  for (Address address = start;;) {
    PlannedInstruction& next = plan.emplace_back();
    decode(address, source.start + (address - start), source.end, next);
    next.starts_block = starts_block || !next.can_run();
    // A store may rewrite the very next instruction, which must then be checked again.
    starts_block = next.ends_block() ||
                   (place.needs_checks() && decode_operands(next).writes_off_stack) ||
                   (settings().simulates() && plan.size() % kMaxPackedInstructions == 0);
    const std::optional<Address> following = successor(next, place);
    if (!following || !place.in_piece(*following) || plan.size() == kMaxInstructions ||
        (!is_private && code_cache().find_block(*following) != kNone)) {
      break;
    }
    address = *following;
  }
  if (!is_private) mark_jump_targets(plan);
  return plan;
}

}  // namespace callscope::engine
