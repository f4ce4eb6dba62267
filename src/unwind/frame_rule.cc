#include "unwind/frame_rule.h"

#include <dwarf.h>

#include <algorithm>

namespace callscope {
namespace {

// Holds only the registers that have a rule, since large functions save and restore it often.
struct TableRow {
  RegisterRule frame_address;
  std::array<RegisterRule, kMostRegisters> rules;
  std::uint8_t count = 0;

  TableRow() = default;
  TableRow(const TableRow& other) { *this = other; }
  TableRow& operator=(const TableRow& other) {
    frame_address = other.frame_address;
    count = other.count;
    std::copy_n(other.rules.begin(), count, rules.begin());
    return *this;
  }

  [[nodiscard]] std::size_t place_of(std::uint64_t number) const {
    std::size_t place = 0;
    while (place < count && rules[place].number != number) ++place;
    return place;
  }
  [[nodiscard]] RegisterRule rule_of(std::uint64_t number) const {
    const std::size_t place = place_of(number);
    return place < count ? rules[place] : RegisterRule{.number = static_cast<std::uint8_t>(number)};
  }
  void set(std::uint64_t number, RegisterRule rule) {
    if (number >= kMostRegisters) return;  // Vector registers never lead to a caller.
    rule.number = number;
    const std::size_t place = place_of(number);
    rules[place] = rule;
    if (place == count) ++count;
  }
};

class RowMachine {
 public:
  RowMachine(const CallFrameSection& section, std::uint64_t start, std::uint64_t wanted)
      : section_(section), common_(section.common()), location_(start), wanted_(wanted) {}

  const TableRow& run(ByteReader instructions) {
    execute_all(common_.instructions);
    initial_ = row_;
    execute_all(instructions);
    return row_;
  }

 private:
  using enum RegisterRule::Kind;
  static constexpr std::size_t kMostRemembered = 64;

  void execute_all(ByteReader instructions) {
    code_ = instructions;
    while (!code_.at_end() && location_ <= wanted_) {
      const std::uint8_t opcode = code_.u8();
      const unsigned operand = opcode & 0x3fU;
      switch (opcode & 0xc0U) {
        case DW_CFA_advance_loc:
          advance(operand);
          break;
        case DW_CFA_offset:
          row_.set(operand, {.kind = kSavedAtOffset, .value = factored(code_.uleb())});
          break;
        case DW_CFA_restore:
          row_.set(operand, initial_.rule_of(operand));
          break;
        default:
          execute(opcode);
      }
    }
  }

  void execute(std::uint8_t opcode) {
    switch (opcode) {
      case DW_CFA_nop:
      case DW_CFA_AARCH64_negate_ra_state:  // Signatures are cleared whether or not they are there.
        return;
      case DW_CFA_GNU_args_size:
        code_.uleb();
        return;
      case DW_CFA_set_loc:
        location_ = section_.data().read_pointer(code_, common_.pointer_encoding);
        return;
      case DW_CFA_advance_loc1:
        return advance(code_.u8());
      case DW_CFA_advance_loc2:
        return advance(code_.u16());
      case DW_CFA_advance_loc4:
        return advance(code_.u32());
      case DW_CFA_remember_state:
        if (remembered_.size() == kMostRemembered) throw MalformedData("its states nest too deep");
        return remembered_.push_back(row_);
      case DW_CFA_restore_state:
        if (remembered_.empty()) throw MalformedData("it restores a state that it never saved");
        row_ = remembered_.back();
        return remembered_.pop_back();
      case DW_CFA_def_cfa:
      case DW_CFA_def_cfa_sf:
      case DW_CFA_def_cfa_register:
        row_.frame_address.kind = kIsOffset;
        row_.frame_address.number = std::min<std::uint64_t>(code_.uleb(), kNoRegister);
        if (opcode == DW_CFA_def_cfa_register) return;
        [[fallthrough]];
      case DW_CFA_def_cfa_offset:
      case DW_CFA_def_cfa_offset_sf:
        row_.frame_address.value = opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset
                                       ? static_cast<std::int64_t>(code_.uleb())
                                       : factored(code_.sleb());
        return;
      case DW_CFA_def_cfa_expression:
        // A later DW_CFA_def_cfa_register goes back to the offset from before.
        row_.frame_address = expression_rule(kIsExpression, row_.frame_address.value);
        return;
      default: {
        const std::uint64_t number = code_.uleb();
        return row_.set(number, register_rule(opcode, number));
      }
    }
  }

  RegisterRule register_rule(std::uint8_t opcode, std::uint64_t number) {
    switch (opcode) {
      case DW_CFA_offset_extended:
        return {.kind = kSavedAtOffset, .value = factored(code_.uleb())};
      case DW_CFA_offset_extended_sf:
        return {.kind = kSavedAtOffset, .value = factored(code_.sleb())};
      case DW_CFA_GNU_negative_offset_extended:
        return {.kind = kSavedAtOffset, .value = factored(-code_.uleb())};
      case DW_CFA_val_offset:
        return {.kind = kIsOffset, .value = factored(code_.uleb())};
      case DW_CFA_val_offset_sf:
        return {.kind = kIsOffset, .value = factored(code_.sleb())};
      case DW_CFA_restore_extended:
        return initial_.rule_of(number);
      case DW_CFA_undefined:
        return {.kind = kUndefined};
      case DW_CFA_same_value:
        return {};
      case DW_CFA_register:
        return {.kind = kInRegister,
                .value = static_cast<int>(std::min<std::uint64_t>(code_.uleb(), kNoRegister))};
      case DW_CFA_expression:
        return expression_rule(kSavedAtExpression, 0);
      case DW_CFA_val_expression:
        return expression_rule(kIsExpression, 0);
      default:
        throw MalformedData("unknown call frame instruction {:#x}", opcode);
    }
  }

  RegisterRule expression_rule(RegisterRule::Kind kind, std::int64_t value) {
    const Bytes bytes = code_.bytes(code_.uleb());
    return {kind, 0, static_cast<std::uint32_t>(bytes.size()), value, bytes.data()};
  }

  void advance(std::uint64_t steps) { location_ += steps * common_.code_alignment; }
  [[nodiscard]] std::int64_t factored(std::uint64_t offset) const {
    return static_cast<std::int64_t>(offset * static_cast<std::uint64_t>(common_.data_alignment));
  }

  const CallFrameSection& section_;
  const CommonFrameEntry& common_;
  std::uint64_t location_;
  std::uint64_t wanted_;
  ByteReader code_;
  TableRow row_;
  TableRow initial_;
  std::vector<TableRow> remembered_;
};

}  // namespace

FrameRule find_frame_rule(const CallFrameSection& section, const FrameDescription& description,
                          std::uint64_t address) {
  const CommonFrameEntry& common = section.common();
  if (common.return_register >= kMostRegisters) throw MalformedData("unknown return register");
  RowMachine machine(section, description.start, address);
  const TableRow& row = machine.run(description.instructions);
  FrameRule rule{
      row.frame_address, row.rule_of(common.return_register), {}, common.is_signal_frame};
  rule.changed.reserve(row.count);
  for (const RegisterRule& each : std::span(row.rules).first(row.count)) {
    if (each.kind != RegisterRule::Kind::kUnchanged && each.number != common.return_register) {
      rule.changed.push_back(each);
    }
  }
  return rule;
}

}  // namespace callscope
