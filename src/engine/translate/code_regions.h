// Which memory holds code, and which function each address belongs to.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/runtime/thread.h"
#include "engine/stacks/function_key.h"

namespace callscope::engine {

using RunId = std::uint32_t;

// One mapping of an ELF file.
struct CodeArea {
  std::uint32_t object;
  Address bias;  // Run-time address minus ELF address.
  std::span<const shared::CodeRange> ranges;
  FunctionKey first_function;  // The holes between functions have the key before it.
  std::vector<RunId> runs;
};

// All that is known about one address.
struct Place {
  CodeArea* area = nullptr;  // Null for generated code.
  // Stable code can only change through a system call. Any other code checks its own bytes
  // whenever it runs, unless its page is guarded.
  bool is_stable = false;
  bool is_guarded = false;
  bool can_be_guarded = false;
  Address region_start = 0;
  Address region_end = 0;    // Zero where nothing is executable.
  Address readable_end = 0;  // An instruction may reach into the next region.
  FunctionKey function = kGeneratedCode;
  std::uint32_t function_index = shared::kNone;
  Address piece_start = 0;  // The piece of the function around the address.
  Address piece_end = 0;
  std::uint8_t triggers = 0;
  bool is_entry = false;
  bool is_named_entry = false;
  bool is_stub = false;  // A PLT entry or a retpoline, which is no frame.

  [[nodiscard]] bool needs_checks() const { return !is_stable && !is_guarded; }
  [[nodiscard]] bool in_piece(Address address) const {
    return address >= piece_start && address < piece_end;
  }
  [[nodiscard]] bool flags_are_dead_at(Address address) const;
};

// All of these need the engine's lock.
Place locate(Address address);
// Whether the program may write to what is, or was, executable there.
bool is_writable_code(Address address);
// The function that a call to `address` enters.
FunctionKey called_function(const Place& place, Address address);

// Empty without /proc.
std::string path_of_descriptor(int descriptor);

struct Mapping {
  Address start;
  std::uint64_t length;
  int protection;
  bool is_shared = false;
  int descriptor = -1;
  std::uint64_t file_offset = 0;
};

// These follow the program's system calls, and discard the translations that they outdate.
void note_mapped(Thread& thread, const Mapping& mapping);
void note_vdso(Thread& thread, Address start, std::uint64_t length);
void note_unmapped(Address start, std::uint64_t length);
void note_protected(Address start, std::uint64_t length, int protection);
void note_moved(Address old_start, std::uint64_t old_length, Address start, std::uint64_t length,
                bool keeps_old);

}  // namespace callscope::engine
