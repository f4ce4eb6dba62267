#include "symbols/dwarf/split_units.h"

#include <dwarf.h>

namespace callscope::dwarf {
namespace {

constexpr std::string_view kSplitSuffix = ".dwo";

// The unit's row in the package's tables, counting from 1, or 0 (DWARF 5, section 7.3.5.3).
std::uint64_t find_row(const ByteReader& index, std::uint64_t table, std::uint64_t slot_count,
                       std::uint64_t unit_id) {
  const std::uint64_t mask = slot_count - 1;
  const std::uint64_t stride = (unit_id >> 32 & mask) | 1;
  std::uint64_t slot = unit_id & mask;
  for (std::uint64_t probe = 0; probe < slot_count; ++probe, slot = (slot + stride) & mask) {
    const std::uint32_t row = index.at(table + 8 * slot_count + 4 * slot).u32();
    if (row == 0 || index.at(table + 8 * slot).u64() == unit_id) return row;
  }
  return 0;
}

}  // namespace

std::optional<Sections> find_in_package(const Sections& package, std::uint64_t unit_id) {
  ByteReader index = package.read(package.cu_index);
  const bool is_standard = ByteReader(index).u16() == 5;  // Otherwise it is GNU's, for DWARF 4.
  index.skip(4);
  const std::uint64_t column_count = index.u32();
  const std::uint64_t unit_count = index.u32();
  const std::uint64_t slot_count = index.u32();
  const std::uint64_t row = find_row(index, index.offset(), slot_count, unit_id);
  if (row == 0) return std::nullopt;

  index.skip(12 * slot_count);
  ByteReader offsets = index.at(index.offset() + 4 * column_count * row);
  ByteReader sizes = index.at(index.offset() + 4 * column_count * (unit_count + row));
  Sections unit = package;
  for (std::uint64_t column = 0; column < column_count; ++column) {
    const std::uint32_t kind = index.u32();
    const std::uint32_t offset = offsets.u32();
    const std::uint32_t size = sizes.u32();
    const auto narrow = [&](Bytes& section) {
      section = package.read(section, offset).bytes(size);
    };
    if (kind == DW_SECT_INFO) narrow(unit.info);
    if (kind == DW_SECT_ABBREV) narrow(unit.abbrev);
    if (kind == DW_SECT_STR_OFFSETS) narrow(unit.str_offsets);
    if (kind == DW_SECT_RNGLISTS && is_standard) narrow(unit.rnglists);
  }
  return unit;
}

const Unit* SplitUnits::find(const Unit& skeleton) {
  const Unit* unit = find_packaged(skeleton);
  if (unit != nullptr) return unit;
  const auto objection = [&](const ElfFile& candidate) {
    unit = open_matching(loader_.load(candidate, kSplitSuffix), skeleton);
    return unit != nullptr ? std::string()
                           : format_text("it has no unit {:016x}, so it is stale or damaged",
                                         skeleton.split_id());
  };
  std::unique_ptr<ElfFile> file =
      finder_.find_split_unit(skeleton.string(skeleton.root().compile_directory),
                              skeleton.string(skeleton.root().split_name), objection);
  if (file) files_.push_back(std::move(file));
  return unit;
}

const Unit* SplitUnits::find_packaged(const Unit& skeleton) {
  if (!std::exchange(has_sought_package_, true)) {
    if (std::unique_ptr<ElfFile> file = finder_.find_package(holder_)) {
      package_ = loader_.load(*files_.emplace_back(std::move(file)), kSplitSuffix);
    }
  }
  if (!package_) return nullptr;
  const std::string& path = package_->file->path();
  const Unit* unit = nullptr;
  problems_.attempt(path, "DWARF package", [&] {
    if (const auto sections = find_in_package(*package_, skeleton.split_id())) {
      unit = open_matching(*sections, skeleton);
    }
    if (unit == nullptr) {
      problems_.add(format_text("{}: it lacks units of {}, so it is stale or incomplete", path,
                                holder_.path()));
    }
  });
  return unit;
}

const Unit* SplitUnits::open_matching(const Sections& sections, const Unit& skeleton) {
  auto units = std::make_unique<UnitList>(sections, nullptr, problems_);
  for (std::uint32_t index = 0; index < units->headers().size(); ++index) {
    Unit& unit = units->unit(index);
    if (unit.split_id() != skeleton.split_id()) continue;
    unit.attach_to(skeleton);
    unit_lists_.push_back(std::move(units));
    return &unit;
  }
  return nullptr;
}

}  // namespace callscope::dwarf
