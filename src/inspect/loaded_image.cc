#include "inspect/loaded_image.h"

#include <elf.h>

#include "symbols/elf_file.h"

namespace callscope {
namespace {

std::unique_ptr<ElfFile> read_loaded_header(Memory& memory, std::uint64_t start,
                                            const std::string& name) {
  std::array<std::byte, 4096> page{};
  return ElfFile::copy_of(memory.read(start, page), name);
}

// The dynamic linker has added the load address to the pointers there.
void undo_relocation(std::span<std::byte> dynamic, unsigned word, std::uint64_t bias) {
  for (ByteReader reader(dynamic); reader.remaining() >= std::uint64_t{2} * word;) {
    const std::uint64_t tag = reader.number(word);
    const std::uint64_t value = reader.number(word);
    const bool is_pointer = tag == DT_SYMTAB || tag == DT_STRTAB || tag == DT_HASH ||
                            tag == DT_GNU_HASH || tag == DT_VERSYM;
    const std::uint64_t original = is_pointer && value >= bias ? value - bias : value;
    std::memcpy(&dynamic[reader.offset() - word], &original, word);
  }
}

template <typename Header>
void drop_section_headers(std::byte* image) {
  auto* header = reinterpret_cast<Header*>(image);
  header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
}

}  // namespace

std::string loaded_build_id(Memory& memory, std::uint64_t start) {
  try {
    return read_loaded_header(memory, start, "")->build_id();
  } catch (const Error&) {
    return {};
  }
}

std::unique_ptr<ObjectFile> open_loaded_image(Memory& memory, std::uint64_t start,
                                              const std::string& name, const DebugSearch& search) {
  constexpr std::uint64_t kLargestImage = 1U << 30U;
  const std::unique_ptr<ElfFile> header = read_loaded_header(memory, start, name);
  const ElfSegment* first = header->segment_of_type(PT_LOAD);
  if (first == nullptr) throw Error("{}: it has no segments", name);
  const std::uint64_t bias = start - (first->address - first->file_offset);
  std::uint64_t size = sizeof(Elf64_Ehdr);
  for (const ElfSegment& segment : header->segments()) {
    if (std::max(segment.file_offset, segment.file_size) > kLargestImage) {
      throw Error("{}: it is too large to read from memory", name);
    }
    size = std::max(size, segment.file_offset + segment.file_size);
  }
  MappedBytes image = MappedBytes::allocate(size);
  const auto part_of = [&](const ElfSegment& segment) {
    return std::span(image.writable_data() + segment.file_offset, segment.file_size);
  };
  for (const ElfSegment& segment : header->segments()) {
    if (segment.type == PT_LOAD &&
        memory.read(bias + segment.address, part_of(segment)).size() < segment.file_size) {
      throw Error("{}: its code is not in memory", name);
    }
  }
  if (const ElfSegment* dynamic = header->segment_of_type(PT_DYNAMIC)) {
    undo_relocation(part_of(*dynamic), header->address_size(), bias);
  }
  (header->address_size() == 8 ? drop_section_headers<Elf64_Ehdr>
                               : drop_section_headers<Elf32_Ehdr>)(image.writable_data());
  return ObjectFile::from_memory(image.bytes(), name, search);
}

std::unique_ptr<ObjectFile> open_vdso(Memory& memory, std::uint64_t start, std::uint64_t size,
                                      const DebugSearch& search) {
  constexpr std::uint64_t kLargestVdso = 1U << 20U;
  std::vector<std::byte> image(std::min(size, kLargestVdso));
  return ObjectFile::from_memory(memory.read(start, image), std::string(kVdsoName), search);
}

}  // namespace callscope
