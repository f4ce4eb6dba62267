#include "symbols/elf_file.h"

#include <gelf.h>

#include <algorithm>

namespace callscope {
namespace {

template <typename Item, typename Field>
const Item* find_by(const std::vector<Item>& items, Field Item::*field, const Field& wanted) {
  for (const Item& item : items) {
    if (item.*field == wanted) return &item;
  }
  return nullptr;
}

}  // namespace

std::string find_build_id(ByteReader notes) {
  for (const ElfNote& note : read_notes(notes)) {
    if (note.type == NT_GNU_BUILD_ID && note.owner == "GNU") return to_hex(note.value);
  }
  return {};
}

std::vector<ElfNote> read_notes(ByteReader notes) {
  const auto take_padded = [&notes](std::uint64_t size) {
    const Bytes bytes = notes.bytes(size);
    notes.skip(std::min(-size % 4, notes.remaining()));
    return bytes;
  };
  std::vector<ElfNote> whole;
  try {
    while (!notes.at_end()) {
      const std::uint32_t owner_size = notes.u32();
      const std::uint32_t value_size = notes.u32();
      const std::uint32_t type = notes.u32();
      const std::string_view owner = string_at(take_padded(owner_size), 0);
      whole.push_back({owner, type, take_padded(value_size)});
    }
  } catch (const MalformedData&) {
    // The file is cut, or an owner's notes have another layout.
  }
  return whole;
}

std::string to_hex(Bytes bytes) {
  std::string text;
  for (const std::byte byte : bytes) text += format_text("{:02x}", std::to_integer<int>(byte));
  return text;
}

ElfFile::ElfFile(MappedBytes image, std::string path)
    : image_(std::move(image)), path_(std::move(path)) {
  const Bytes bytes = image_.bytes();
  if (bytes.size() < SELFMAG || std::memcmp(bytes.data(), ELFMAG, SELFMAG) != 0) {
    throw Error("{}: not an ELF file", path_);
  }
  [[maybe_unused]] static const unsigned kLibraryVersion = elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(
      elf_memory(reinterpret_cast<char*>(image_.writable_data()), bytes.size()), &elf_end);
  GElf_Ehdr header;
  if (gelf_getehdr(elf.get(), &header) == nullptr) {
    throw Error("{}: its ELF header is cut or corrupt", path_);
  }
  type_ = header.e_type;
  machine_ = header.e_machine;
  entry_ = header.e_entry;
  address_size_ = header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
  order_ = header.e_ident[EI_DATA] == ELFDATA2MSB ? std::endian::big : std::endian::little;

  read_segments(elf.get());
  read_sections(elf.get());
  if (header.e_shoff != 0 && sections_.empty()) {
    damage_ = format_text("{}: the file is cut or corrupt: its section headers are missing", path_);
  }
  read_build_id();
}

std::unique_ptr<ElfFile> ElfFile::copy_of(Bytes image, std::string name) {
  return std::make_unique<ElfFile>(MappedBytes::copy_of(image), std::move(name));
}

void ElfFile::read_segments(Elf* elf) {
  GElf_Phdr header;
  for (int index = 0; gelf_getphdr(elf, index, &header) != nullptr; ++index) {
    segments_.push_back({header.p_type, header.p_flags, header.p_offset, header.p_vaddr,
                         header.p_filesz, header.p_memsz});
  }
}

void ElfFile::read_sections(Elf* elf) {
  GElf_Shdr header;
  Bytes names;
  if (std::size_t index = 0; elf_getshdrstrndx(elf, &index) == 0 &&
                             gelf_getshdr(elf_getscn(elf, index), &header) != nullptr) {
    names = clamp_bytes(image_.bytes(), header.sh_offset, header.sh_size);
  }
  std::size_t count = 0;
  if (elf_getshdrnum(elf, &count) != 0) return;
  while (sections_.size() < count &&
         gelf_getshdr(elf_getscn(elf, sections_.size()), &header) != nullptr) {
    const bool is_stored = header.sh_type != SHT_NOBITS && header.sh_type != SHT_NULL;
    const std::uint64_t stored_size = is_stored ? header.sh_size : 0;
    sections_.push_back({string_at(names, header.sh_name), header.sh_type, header.sh_link,
                         header.sh_flags, header.sh_addr, header.sh_size,
                         clamp_bytes(image_.bytes(), header.sh_offset, stored_size)});
    if (sections_.back().bytes.size() < stored_size) {
      damage_ = format_text("{}: the file is cut or corrupt: section {} passes its end", path_,
                            sections_.back().name);
    }
  }
  if (!sections_.empty() && names.empty()) {
    damage_ = format_text("{}: the file is cut or corrupt: its sections have no names", path_);
  }
}

void ElfFile::read_build_id() {
  for (const ElfSection& section : sections_) {
    if (section.type == SHT_NOTE && build_id_.empty()) {
      build_id_ = find_build_id(reader(section.bytes));
    }
  }
  for (const ElfSegment& segment : segments_) {
    if (segment.type == PT_NOTE && build_id_.empty()) {
      build_id_ = find_build_id(
          reader(clamp_bytes(image_.bytes(), segment.file_offset, segment.file_size)));
    }
  }
}

const ElfSection* ElfFile::section_named(std::string_view name) const {
  return find_by(sections_, &ElfSection::name, name);
}

const ElfSection* ElfFile::section_of_type(std::uint32_t type) const {
  return find_by(sections_, &ElfSection::type, type);
}

const ElfSegment* ElfFile::segment_of_type(std::uint32_t type) const {
  return find_by(segments_, &ElfSegment::type, type);
}

const ElfSection* ElfFile::debug_section(std::string_view suffix) const {
  // From the end: in a .dwo file, gcc's type units come first, in sections of the same name.
  for (auto section = sections_.rbegin(); section != sections_.rend(); ++section) {
    for (const std::string_view prefix : {".debug_", ".zdebug_"}) {
      if (section->name.starts_with(prefix) && section->name.substr(prefix.size()) == suffix &&
          !section->bytes.empty()) {
        return &*section;
      }
    }
  }
  return nullptr;
}

Bytes ElfFile::loaded_from(std::uint64_t address) const {
  for (const ElfSegment& segment : segments_) {
    const std::uint64_t distance = address - segment.address;
    if (segment.type == PT_LOAD && distance < segment.file_size) {
      return clamp_bytes(image_.bytes(), segment.file_offset + distance,
                         segment.file_size - distance);
    }
  }
  return {};
}

}  // namespace callscope
