#pragma once

#include <memory>
#include <string>
#include <vector>

#include "symbols/byte_reader.h"
#include "symbols/mapped_bytes.h"

struct Elf;

namespace callscope {

struct ElfSection {
  std::string_view name;
  std::uint32_t type = 0;
  std::uint32_t link = 0;
  std::uint64_t flags = 0;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  Bytes bytes;  // As stored: maybe compressed, short in a cut file, and empty for NOBITS.
};

struct ElfSegment {
  std::uint32_t type = 0;
  std::uint32_t flags = 0;
  std::uint64_t file_offset = 0;
  std::uint64_t address = 0;
  std::uint64_t file_size = 0;
  std::uint64_t memory_size = 0;
};

struct ElfNote {
  std::string_view owner;
  std::uint32_t type = 0;
  Bytes value;
};

// The headers of an ELF file of any class and byte order. It never changes once it is made, so
// threads may share it.
class ElfFile {
 public:
  // Both throw Error if it is no ELF file. Lesser damage shows in damage().
  ElfFile(MappedBytes image, std::string path);
  static std::unique_ptr<ElfFile> copy_of(Bytes image, std::string name);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const MappedBytes& image() const { return image_; }
  // A sentence if the file is cut or its headers are broken, and otherwise empty.
  [[nodiscard]] const std::string& damage() const { return damage_; }
  [[nodiscard]] const std::string& build_id() const { return build_id_; }
  [[nodiscard]] std::uint16_t type() const { return type_; }
  [[nodiscard]] std::uint16_t machine() const { return machine_; }
  [[nodiscard]] std::uint64_t entry() const { return entry_; }
  [[nodiscard]] unsigned address_size() const { return address_size_; }
  [[nodiscard]] ByteReader reader(Bytes bytes) const { return ByteReader(bytes, order_); }

  [[nodiscard]] const std::vector<ElfSection>& sections() const { return sections_; }
  [[nodiscard]] const std::vector<ElfSegment>& segments() const { return segments_; }
  // Each gives the first match, or null.
  [[nodiscard]] const ElfSection* section_named(std::string_view name) const;
  [[nodiscard]] const ElfSection* section_of_type(std::uint32_t type) const;
  [[nodiscard]] const ElfSegment* segment_of_type(std::uint32_t type) const;
  // The stored form of ".debug_" + `suffix`, or null if it is absent or empty.
  [[nodiscard]] const ElfSection* debug_section(std::string_view suffix) const;

  // What is loaded from `address` to the end of its segment. Empty if nothing is.
  [[nodiscard]] Bytes loaded_from(std::uint64_t address) const;

 private:
  void read_segments(Elf* elf);
  void read_sections(Elf* elf);
  void read_build_id();

  MappedBytes image_;
  std::string path_;
  std::string damage_;
  std::string build_id_;
  std::uint16_t type_ = 0;
  std::uint16_t machine_ = 0;
  std::uint64_t entry_ = 0;
  unsigned address_size_ = 8;
  std::endian order_ = std::endian::little;
  std::vector<ElfSection> sections_;
  std::vector<ElfSegment> segments_;
};

// Those before the first that is cut.
std::vector<ElfNote> read_notes(ByteReader notes);
// Empty if there is none.
std::string find_build_id(ByteReader notes);

std::string to_hex(Bytes bytes);

}  // namespace callscope
