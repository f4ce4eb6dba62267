#include "unwind/stack.h"

#include "unwind/code_object.h"

namespace callscope {

std::string_view name_of(StackEnd end) {
  constexpr std::array kNames{"outermost frame",   "frame limit",           "unproved frame",
                              "unreadable memory", "unknown register",      "bad return address",
                              "no unwind tables",  "damaged unwind tables", "loop"};
  return kNames[static_cast<std::size_t>(end)];
}

std::string explain_end(StackEnd end, const UnwoundStack& stack) {
  const UnwoundFrame& last = stack.frames.back();
  const std::string place = last.object != nullptr ? last.object->path() : "generated code";
  switch (end) {
    case StackEnd::kOutermost:
      return "the last frame is the outermost";
    case StackEnd::kFrameLimit:
      return "it has more frames than -n allows";
    case StackEnd::kUnproved:
      return "no unwind table proves the next frame";
    case StackEnd::kUnreadable:
      return format_text("the memory at {:#x} is missing or cannot be read", stack.bad_address);
    case StackEnd::kUnknownRegister:
      return "the next frame depends on a register whose value is lost";
    case StackEnd::kBadReturnAddress:
      return format_text("no call returns to {:#x}, so the stack may be overwritten",
                         stack.bad_address);
    case StackEnd::kNoTables:
      if (!last.is_in_code) return format_text("{:#x} is not code, and no call led there", last.pc);
      return format_text("{} has no unwind table for {:#x}, and its frame pointer leads nowhere",
                         place, last.pc);
    case StackEnd::kDamagedTables:
      return format_text("the unwind table of {} for {:#x} is damaged", place, last.pc);
    case StackEnd::kLoop:
      break;
  }
  return "its frames form a loop";
}

}  // namespace callscope
