#include "engine/startup/elf_loader.h"

#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "engine/launch/executable.h"
#include "engine/runtime/memory.h"
#include "engine/translate/code_regions.h"

namespace callscope::engine {
namespace {

Address map_or_fail(Address address, std::uint64_t length, int protection, int flags, int file = -1,
                    std::uint64_t offset = 0) {
  const long result =
      system_call(SYS_mmap, address, length, protection, flags | MAP_PRIVATE, file, offset);
  if (failed(result)) fail("cannot map the program: ", std::strerror(static_cast<int>(-result)));
  return result;
}

int protection_of(const Elf64_Phdr& segment) {
  return ((segment.p_flags & (PF_R | PF_X)) != 0 ? PROT_READ : 0) |
         ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0) |
         ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
}

// Finds room for all segments, and leaves it free for them.
Address choose_bias(std::span<const Elf64_Phdr> segments) {
  std::uint64_t alignment = kPageBytes;
  for (const Elf64_Phdr& segment : segments) {
    if (std::has_single_bit(segment.p_align)) alignment = std::max(alignment, segment.p_align);
  }
  const Address lowest = round_down(segments.front().p_vaddr, alignment);
  const std::uint64_t length =
      segments.back().p_vaddr + segments.back().p_memsz - lowest + alignment;
  const Address room = map_or_fail(0, length, PROT_NONE, MAP_ANONYMOUS | MAP_NORESERVE);
  system_call(SYS_munmap, room, length);
  return round_up(room, alignment) - lowest;
}

void map_segment(Thread& thread, int file, const Elf64_Phdr& segment, Address bias) {
  const int protection = protection_of(segment);
  const Address address = segment.p_vaddr + bias;
  const Address start = round_down(address, kPageBytes);
  const Address file_end = address + segment.p_filesz;
  const Address zeros_start = segment.p_filesz == 0 ? start : round_up(file_end, kPageBytes);
  if (segment.p_filesz != 0) {
    const std::uint64_t offset = segment.p_offset - (address - start);
    map_or_fail(start, zeros_start - start, protection, MAP_FIXED, file, offset);
    if (segment.p_memsz > segment.p_filesz && (protection & PROT_WRITE) != 0) {
      std::memset(pointer_to<void>(file_end), 0, zeros_start - file_end);
    }
    note_mapped(thread, {start, zeros_start - start, protection, false, file, offset});
  }
  const Address end = round_up(address + segment.p_memsz, kPageBytes);
  if (end > zeros_start) {
    map_or_fail(zeros_start, end - zeros_start, protection, MAP_FIXED | MAP_ANONYMOUS);
    note_mapped(thread, {zeros_start, end - zeros_start, protection});
  }
}

}  // namespace

LoadedImage load_image(Thread& thread, int file) {
  Elf64_Ehdr header{};
  std::vector<Elf64_Phdr> segments = launch::program_headers(file);
  const bool wants_executable_stack = std::ranges::any_of(segments, [](const Elf64_Phdr& segment) {
    return segment.p_type == PT_GNU_STACK && (segment.p_flags & PF_X) != 0;
  });
  std::erase_if(segments, [](const Elf64_Phdr& segment) { return segment.p_type != PT_LOAD; });
  if (pread(file, &header, sizeof header, 0) != sizeof header || segments.empty()) {
    fail("the program or its loader is not a whole ELF file");
  }
  const Address bias = header.e_type == ET_DYN ? choose_bias(segments) : 0;
  LoadedImage image{.bias = bias,
                    .entry = header.e_entry + bias,
                    .program_headers = 0,
                    .program_header_count = header.e_phnum,
                    .start = round_down(segments.front().p_vaddr + bias, kPageBytes),
                    .end = 0,
                    .is_position_independent = header.e_type == ET_DYN,
                    .wants_executable_stack = wants_executable_stack};
  // All segments are claimed first, so that the engine's own allocations cannot land between them.
  for (const Elf64_Phdr& segment : segments) {
    const Address start = round_down(segment.p_vaddr + bias, kPageBytes);
    const Address end = round_up(segment.p_vaddr + bias + segment.p_memsz, kPageBytes);
    if (end > start)
      map_or_fail(start, end - start, PROT_NONE, MAP_FIXED | MAP_ANONYMOUS | MAP_NORESERVE);
    image.end = std::max(image.end, end);
    if (header.e_phoff >= segment.p_offset &&
        header.e_phoff - segment.p_offset < segment.p_filesz) {
      image.program_headers = segment.p_vaddr + bias + (header.e_phoff - segment.p_offset);
    }
  }
  for (const Elf64_Phdr& segment : segments) map_segment(thread, file, segment, bias);
  return image;
}

}  // namespace callscope::engine
