#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace callscope {

// How a frame was found from the frame that it called. The numbers are stored in profiles.
enum class FrameMethod : std::uint8_t {
  kRegisters,    // The innermost frame.
  kTables,       // .eh_frame or .debug_frame.
  kSignalFrame,  // The registers that the kernel saved for a signal handler.
  // The rest are guesses.
  kFramePointer,
  kReturnAddress,  // Where a call leaves it: on top of the stack, or in the link register.
  kLaterRead,      // From the thread's stack as it was shortly after a sample.
  kOtherSample,    // From another sample of the thread.
};

inline constexpr FrameMethod kLastFrameMethod = FrameMethod::kOtherSample;

// Stands in for the outer frames of a stack that lacks them.
inline constexpr std::string_view kIncompleteStack = "[incomplete stack]";

constexpr bool is_guess(FrameMethod method) { return method >= FrameMethod::kFramePointer; }

constexpr std::string_view name_of(FrameMethod method) {
  constexpr std::array kNames{"registers",      "unwind tables", "signal frame", "frame pointer",
                              "return address", "later read",    "other sample"};
  return kNames[static_cast<std::size_t>(method)];
}

}  // namespace callscope
