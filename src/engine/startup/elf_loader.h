// Maps a program or its loader, as the kernel's exec would.
#pragma once

#include "engine/runtime/thread.h"

namespace callscope::engine {

struct LoadedImage {
  Address bias;
  Address entry;
  Address program_headers;
  std::uint64_t program_header_count;
  Address start;
  Address end;
  bool is_position_independent;
  bool wants_executable_stack;
};

// This needs the engine's lock.
LoadedImage load_image(Thread& thread, int file);

}  // namespace callscope::engine
