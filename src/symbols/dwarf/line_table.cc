#include "symbols/dwarf/line_table.h"

#include <dwarf.h>

#include "symbols/paths.h"

namespace callscope::dwarf {
namespace {

struct ProgramRules {
  std::uint8_t instruction_size = 1;
  std::int8_t line_base = 0;
  std::uint8_t line_range = 0;
  std::uint8_t first_special_opcode = 0;
  Bytes operand_counts;
};

ProgramRules read_rules(ByteReader& header, unsigned version) {
  ProgramRules rules;
  rules.instruction_size = header.u8();
  header.skip(version >= 4 ? 2 : 1);  // Operations per VLIW instruction, and default_is_stmt.
  rules.line_base = static_cast<std::int8_t>(header.u8());
  rules.line_range = header.u8();
  rules.first_special_opcode = header.u8();
  if (rules.line_range == 0) throw MalformedData("the line range is zero");
  rules.operand_counts = header.bytes(rules.first_special_opcode - std::uint64_t{1});
  return rules;
}

// Runs a line number program (DWARF 5, section 6.2).
class LineMachine {
 public:
  LineMachine(const ProgramRules& rules, const LiveCode& live_code)
      : rules_(rules), live_code_(live_code) {}

  void run(ByteReader program) {
    rows_.reserve(program.remaining() / 8);
    while (!program.at_end()) {
      const std::uint8_t opcode = program.u8();
      if (opcode >= rules_.first_special_opcode) {
        const unsigned step = opcode - rules_.first_special_opcode;
        advance(step / rules_.line_range);
        state_.line += rules_.line_base + step % rules_.line_range;
        add_row();
      } else if (opcode == 0) {
        run_extended(program.take(program.uleb()));
      } else {
        run_standard(opcode, program);
      }
    }
  }

  // The rows of all whole sequences, sorted. Of sequences that overlap, the first wins.
  std::vector<LineRow> sorted_rows() {
    sort_by_start(sequences_);
    std::vector<LineRow> sorted;
    sorted.reserve(first_row_);
    for (const Sequence& sequence : sequences_) {
      if (!sorted.empty() && sequence.start < sorted.back().start) continue;
      const auto rows = std::span(rows_).subspan(sequence.first_row, sequence.row_count);
      sorted.insert(sorted.end(), rows.begin(), rows.end());
    }
    return sorted;
  }

 private:
  struct Sequence {
    std::uint64_t start = 0;
    std::size_t first_row = 0;
    std::size_t row_count = 0;
  };
  static constexpr LineRow kFirstState{.file = 1, .line = 1};

  void advance(std::uint64_t instructions) {
    state_.start += instructions * rules_.instruction_size;
  }

  void run_standard(std::uint8_t opcode, ByteReader& program) {
    switch (opcode) {
      case DW_LNS_copy:
        add_row();
        break;
      case DW_LNS_advance_pc:
        advance(program.uleb());
        break;
      case DW_LNS_advance_line:
        state_.line += program.sleb();
        break;
      case DW_LNS_set_file:
        state_.file = program.uleb();
        break;
      case DW_LNS_const_add_pc:
        advance((255 - rules_.first_special_opcode) / rules_.line_range);
        break;
      case DW_LNS_fixed_advance_pc:
        state_.start += program.u16();
        break;
      default:
        for (int left = std::to_integer<int>(rules_.operand_counts[opcode - 1]); left > 0; --left) {
          program.uleb();
        }
    }
  }

  void run_extended(ByteReader instruction) {
    if (instruction.at_end()) return;
    const std::uint8_t opcode = instruction.u8();
    if (opcode == DW_LNE_end_sequence) end_sequence();
    if (opcode == DW_LNE_set_address) state_.start = instruction.number(instruction.remaining());
    if (opcode == DW_LNE_set_discriminator) state_.discriminator = instruction.uleb();
  }

  // Of the rows at one address, the last describes the instruction.
  void add_row() {
    if (rows_.size() > first_row_ && state_.start <= rows_.back().start) {
      if (state_.start < rows_.back().start) goes_backwards_ = true;
      rows_.pop_back();
    }
    const bool repeats = rows_.size() > first_row_ && rows_.back().line == state_.line &&
                         rows_.back().file == state_.file &&
                         rows_.back().discriminator == state_.discriminator;
    if (!repeats) rows_.push_back(state_);
    state_.discriminator = 0;
  }

  void end_sequence() {
    state_.file = LineRow::kGap;
    add_row();
    const std::uint64_t start = rows_[first_row_].start;
    if (!goes_backwards_ && live_code_.holds({start, state_.start})) {
      sequences_.push_back({start, first_row_, rows_.size() - first_row_});
      first_row_ = rows_.size();
    }
    rows_.resize(first_row_);
    state_ = kFirstState;
    goes_backwards_ = false;
  }

  ProgramRules rules_;
  const LiveCode& live_code_;
  LineRow state_ = kFirstState;
  bool goes_backwards_ = false;  // As a dropped function's addresses do when they wrap around.
  std::vector<LineRow> rows_;
  std::size_t first_row_ = 0;  // Of the open sequence.
  std::vector<Sequence> sequences_;
};

}  // namespace

void LineTable::read(const Unit& unit, const LiveCode& live_code) {
  if (!unit.root().line_table) return;
  ByteReader section = unit.sections().read(unit.sections().line, unit.root().line_table.number);
  auto [program, offset_size] = take_record(section);
  const Format format{program.u16(), unit.header().format.address_size, offset_size};
  if (format.version < 2 || format.version > 5)
    throw MalformedData("it has version {}", format.version);
  if (format.version == 5) program.skip(2);  // The sizes of an address and of a segment selector.
  ByteReader header = program.take(program.number(offset_size));

  LineMachine machine(read_rules(header, format.version), live_code);
  if (format.version == 5) {
    directories_ = read_file_list(header, unit, format);
    files_ = read_file_list(header, unit, format);
  } else {
    directories_.push_back({unit.string(unit.root().compile_directory), 0, {}});
    read_old_files(header);
  }
  try {
    machine.run(program);
  } catch (const MalformedData&) {
    rows_ = machine.sorted_rows();
    throw;
  }
  rows_ = machine.sorted_rows();
}

void LineTable::read_old_files(ByteReader& header) {
  for (std::string_view name = header.string(); !name.empty(); name = header.string()) {
    directories_.push_back({name, 0, {}});
  }
  files_.emplace_back();  // They count from 1.
  for (std::string_view name = header.string(); !name.empty(); name = header.string()) {
    files_.push_back({name, header.uleb(), {}});
    header.uleb();  // Time.
    header.uleb();  // Size.
  }
}

std::vector<LineTable::File> LineTable::read_file_list(ByteReader& header, const Unit& unit,
                                                       Format format) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> columns(header.u8());
  for (auto& [content, form] : columns) {
    content = header.uleb();
    form = header.uleb();
  }
  const std::uint64_t count = header.uleb();
  if (count > header.remaining()) throw MalformedData("it claims {} files", count);
  std::vector<File> files(count);
  for (File& file : files) {
    for (const auto& [content, form] : columns) {
      const Value value = read_value(header, form, format);
      if (content == DW_LNCT_path) file.name = unit.string(value);
      if (content == DW_LNCT_directory_index) file.directory = value.number;
    }
  }
  return files;
}

const LineRow* LineTable::find(std::uint64_t address, std::uint64_t& answer_end) const {
  const std::size_t next = count_started(rows_, address);
  if (next < rows_.size()) answer_end = std::min(answer_end, rows_[next].start);
  return next == 0 || rows_[next - 1].file == LineRow::kGap ? nullptr : &rows_[next - 1];
}

std::string_view LineTable::file_path(std::uint64_t index) {
  if (index >= files_.size() || files_[index].name.empty()) return {};
  File& file = files_[index];
  if (file.path.empty()) {
    file.path = file.name;
    if (file.directory < directories_.size()) {
      file.path = join_path(directories_[file.directory].name, file.path);
      if (file.directory != 0) file.path = join_path(directories_[0].name, file.path);
    }
  }
  return file.path;
}

}  // namespace callscope::dwarf
