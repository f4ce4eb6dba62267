// How translated code addresses its thread's state.
#pragma once

#include <cstddef>

#include "engine/translate/code_cache.h"

namespace callscope::engine {

// An offset is from the start of the Thread, and wraps around for what lies before it.
inline Memory through_gs(std::size_t offset) {
  return {.displacement = static_cast<std::int64_t>(offset) - kGsOffset,
          .segment_prefix = kGsPrefix};
}

inline Memory in_thread(std::size_t offset) {
  const Thread* thread = code_cache().only_thread();
  return thread == nullptr ? through_gs(offset)
                           : nearby(pointer_to<std::byte>(as_word(thread) + offset));
}

inline Memory in_table(std::size_t offset, Register index, std::uint8_t scale_shift) {
  Memory memory = through_gs(offset);
  memory.index = index;
  memory.scale_shift = scale_shift;
  if (scale_shift == 0) std::swap(memory.base, memory.index);  // Saves a byte.
  return memory;
}

inline Memory parked_slot(Register name) {
  return in_thread(offsetof(Thread, state.parked) + sizeof(std::uint64_t) * (name - kScratch));
}
inline Memory edge_counter(EdgeId edge) {
  return in_thread(offsetof(Thread, counts.edges) + sizeof(std::uint64_t) * edge);
}
inline Memory borrowed_slot() { return in_thread(offsetof(Thread, state.borrowed)); }
inline Memory clock_slot() { return in_thread(offsetof(Thread, state.clock)); }
inline Memory shadow_limit() { return in_thread(offsetof(Thread, counts.header.shadow_limit)); }
inline Memory running_slot() { return in_thread(offsetof(Thread, state.running)); }
inline Memory shadow_top_slot() { return in_thread(offsetof(Thread, state.shadow_top)); }

}  // namespace callscope::engine
