#include "inspect/core_file.h"

#include <elf.h>

#include "inspect/live_memory.h"
#include "support/text.h"

namespace callscope {

CoreFile::CoreFile(MappedBytes image, const std::string& path, std::vector<std::string>& warnings)
    : elf_(std::move(image), path),
      architecture_(find_architecture(elf_.machine(), elf_.address_size())) {
  if (elf_.type() != ET_CORE) throw Error("{}: not a core file. Name an executable with -e.", path);
  if (architecture_ == nullptr || elf_.image().bytes()[EI_DATA] != std::byte{ELFDATA2LSB}) {
    throw Error(
        "{}: its ELF machine is {}. Only x86-64, i386 and little-endian AArch64 can be unwound.",
        path, elf_.machine());
  }
  const std::uint64_t size = elf_.image().bytes().size();
  std::uint64_t whole_size = 0;
  for (const ElfSegment& segment : elf_.segments()) {
    const Bytes bytes = clamp_bytes(elf_.image().bytes(), segment.file_offset, segment.file_size);
    if (segment.file_size > 0)
      whole_size = std::max(whole_size, segment.file_offset + segment.file_size);
    if (segment.type == PT_LOAD) {
      segments_.push_back({segment.address, segment.address + segment.memory_size,
                           (segment.flags & PF_W) != 0, (segment.flags & PF_X) != 0, bytes});
    }
    if (segment.type != PT_NOTE) continue;
    for (const ElfNote& note : read_notes(elf_.reader(bytes))) {
      try {
        read_note(note);
      } catch (const MalformedData&) {
        warnings.push_back(format_text("{}: a note of type {:#x} is damaged.", path, note.type));
      }
    }
  }
  std::erase_if(segments_, [](const Segment& segment) { return segment.end <= segment.start; });
  sort_by_start(segments_);
  if (threads_.empty()) {
    throw Error("{}: it is cut or corrupt: it holds the registers of no thread. Dump it again.",
                path);
  }
  if (size < whole_size) {
    warnings.push_back(format_text("{}: it is cut short, at {} of {} bytes.", path,
                                   with_commas(size), with_commas(whole_size)));
  }
  if (pid_ == 0) pid_ = threads_.front().tid;
}

void CoreFile::read_note(const ElfNote& note) {
  const unsigned word = architecture_->word_size;
  ByteReader reader(note.value);
  if (note.owner == "LINUX" && note.type == NT_ARM_PAC_MASK) signature_bits_ = reader.at(8).u64();
  if (note.owner != "CORE") return;
  if (note.type == NT_PRSTATUS) {
    // Signal details and two signal masks, four ids, four times, and then the registers.
    const std::uint64_t ids = 16 + 2 * word;
    const Bytes registers = clamp_bytes(note.value, ids + 16 + 8 * word, note.value.size());
    // The kernel gives every thread the signal, and lists first the one that took it.
    threads_.push_back({static_cast<pid_t>(reader.at(ids).u32()),
                        threads_.empty() ? reader.at(12).u16() : 0,
                        architecture_->read_registers(registers, architecture_->status_slots)});
  } else if (note.type == NT_PRPSINFO) {
    // The widths of the first fields vary, but four ids and two names always end it.
    pid_ = static_cast<pid_t>(reader.at(note.value.size() - 16 - 16 - 80).u32());
  } else if (note.type == NT_AUXV) {
    while (!reader.at_end()) {
      const std::uint64_t type = reader.number(word);
      if (type == AT_NULL) break;
      auxiliary_[type] = reader.number(word);
    }
  } else if (note.type == NT_FILE) {
    read_mapped_files(reader);
  }
}

void CoreFile::read_mapped_files(ByteReader note) {
  const unsigned word = architecture_->word_size;
  const std::uint64_t count = note.number(word);
  const std::uint64_t page_size = note.number(word);
  ByteReader ranges = note.take(std::min(count, note.remaining()) * 3 * word);
  while (!ranges.at_end()) {
    mapped_files_.push_back({.start = ranges.number(word),
                             .end = ranges.number(word),
                             .file_offset = ranges.number(word) * page_size,
                             .path = std::string(note.string())});
  }
}

std::uint64_t CoreFile::auxiliary(std::uint64_t type) const {
  const auto found = auxiliary_.find(type);
  return found == auxiliary_.end() ? 0 : found->second;
}

Memory::Window CoreFile::window_at(std::uint64_t address) {
  const Segment* segment = find_range(segments_, address);
  return segment == nullptr ? Window{} : Window{segment->start, segment->bytes};
}

std::uint64_t CoreFile::stack_end(std::uint64_t stack_pointer) const {
  return end_of_stack_in(segments_, stack_pointer);
}

}  // namespace callscope
