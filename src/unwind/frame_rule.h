// One row of an unwind table: how to find the caller's registers at one address.
#pragma once

#include <vector>

#include "symbols/call_frames.h"
#include "unwind/architecture.h"

namespace callscope {

struct RegisterRule {
  enum class Kind : std::uint8_t {
    kUnchanged,
    kUndefined,
    kSavedAtOffset,  // From the CFA.
    kIsOffset,
    kInRegister,  // `value` is its number.
    kSavedAtExpression,
    kIsExpression,
  };

  Kind kind = Kind::kUnchanged;
  std::uint8_t number = 0;
  std::uint32_t expression_size = 0;
  std::int64_t value = 0;
  const std::byte* expression_start = nullptr;

  [[nodiscard]] Bytes expression() const { return {expression_start, expression_size}; }
};

struct FrameRule {
  // The canonical frame address (CFA), which is the caller's stack pointer: register `number` plus
  // `value` for kIsOffset, or an expression.
  RegisterRule frame_address;
  RegisterRule return_address;
  std::vector<RegisterRule> changed;  // Without the return address.
  bool is_signal_frame = false;
};

// Runs the instructions of a description up to `address`. Throws MalformedData.
FrameRule find_frame_rule(const CallFrameSection& section, const FrameDescription& description,
                          std::uint64_t address);

}  // namespace callscope
