#include "engine/regions/client_requests.h"

#include <optional>
#include <string>

#include "engine/regions/regions.h"
#include "engine/runtime/memory.h"

namespace callscope::engine {
namespace {

enum RequestCode : std::uint32_t {
  kRunningOnValgrind = 0x1001,
  kDump = 0x4354'0000,
  kZero,
  kToggleCollection,
  kDumpWithLabel,
  kStartCallgrind,
  kStopCallgrind,
  kStartCachegrind = 0x4347'0000,
  kStopCachegrind,
};

std::string read_label(Address address) {
  std::string label;
  for (char next = 0; label.size() < sizeof(shared::Request::text) &&
                      read_program(address + label.size(), next) && next != '\0';) {
    label += next;
  }
  return label;
}

bool act_as_callgrind(Thread& thread, std::uint64_t code, Address argument) {
  switch (code) {
    case kDump:
      dump_counts(thread, "Client Request");
      return true;
    case kDumpWithLabel:
      dump_counts(thread, "Client Request: " + read_label(argument));
      return true;
    case kZero:
      zero_counts(thread);
      return true;
    case kToggleCollection:
      thread.regions.is_toggled = !thread.regions.is_toggled;
      thread.regions.was_ever_switched = thread.regions.has_stale_frames = true;
      return true;
    case kStartCallgrind:
    case kStopCallgrind:
      set_paused(code == kStopCallgrind);
      return true;
    default:
      return false;
  }
}

}  // namespace

void answer_client_request(Thread& thread) {
  std::array<std::uint64_t, 2> words{};
  if (!read_program(thread[kRax], words)) return;
  const auto [code, argument] = words;
  const shared::Persona persona = settings().persona;
  if (code == kRunningOnValgrind) {
    // Libraries take other paths when they hear yes, and `count` is to measure the native ones.
    if (persona != shared::Persona::kCallscope) thread[kRdx] = 1;
  } else if (code == kStartCachegrind || code == kStopCachegrind) {
    if (persona == shared::Persona::kCallgrind) return;
    set_paused(code == kStopCachegrind);
    thread[kRdx] = 0;
  } else if (persona != shared::Persona::kCachegrind && act_as_callgrind(thread, code, argument)) {
    thread[kRdx] = 0;
  }
}

}  // namespace callscope::engine
