#include "unwind/expression.h"

#include <dwarf.h>

namespace callscope {
namespace {

class ExpressionMachine {
 public:
  ExpressionMachine(Bytes code, const Architecture& architecture, const Registers& registers,
                    Memory& memory)
      : code_(code), architecture_(architecture), registers_(registers), memory_(memory) {}

  Recovered run(std::optional<std::uint64_t> first) {
    constexpr unsigned kMostSteps = 1000;
    if (first) push(*first);
    for (unsigned steps = 0; failure_ && !code_.at_end(); ++steps) {
      if (steps == kMostSteps) throw MalformedData("the expression does not end");
      execute(code_.u8());
    }
    return failure_ ? Recovered{.value = pop()} : failure_;
  }

 private:
  void push(std::uint64_t value) {
    if (depth_ == stack_.size()) throw MalformedData("the expression's stack overflows");
    stack_[depth_++] = value & architecture_.word_mask();
  }
  std::uint64_t& below_top(std::size_t distance) {
    if (distance >= depth_) throw MalformedData("the expression's stack is empty");
    return stack_[depth_ - 1 - distance];
  }
  std::uint64_t pop() {
    const std::uint64_t value = below_top(0);
    --depth_;
    return value;
  }
  [[nodiscard]] std::int64_t with_sign(std::uint64_t value) const {
    return architecture_.word_size == 4 ? static_cast<std::int32_t>(value)
                                        : static_cast<std::int64_t>(value);
  }

  void push_register(std::uint64_t number) {
    const std::int64_t offset = code_.sleb();
    if (number < kMostRegisters && registers_.has(number)) return push(registers_[number] + offset);
    failure_ = {Recovered::Status::kUnknownRegister};
  }
  void push_memory(unsigned size) {
    if (size == 0 || size > 8) throw MalformedData("the expression reads {} bytes", size);
    const std::uint64_t address = pop();
    if (const auto value = memory_.read_number(address, size)) return push(*value);
    failure_ = {Recovered::Status::kUnreadable, address};
  }
  void jump(bool is_taken) {
    const auto distance = static_cast<std::int16_t>(code_.u16());
    if (is_taken) code_ = code_.at(code_.offset() + distance);
  }
  // The opcodes go 1u, 1s, 2u, 2s and so on.
  void push_constant(unsigned form) {
    const unsigned size = 1U << (form / 2);
    const unsigned unused_bits = 64 - 8 * size;
    const std::uint64_t high = code_.number(size) << unused_bits;
    push(form % 2 == 0 ? high >> unused_bits : static_cast<std::int64_t>(high) >> unused_bits);
  }

  void execute(std::uint8_t opcode) {
    if (opcode >= DW_OP_lit0 && opcode <= DW_OP_lit31) return push(opcode - DW_OP_lit0);
    if (opcode >= DW_OP_breg0 && opcode <= DW_OP_breg31) return push_register(opcode - DW_OP_breg0);
    if (opcode >= DW_OP_const1u && opcode <= DW_OP_const8s) {
      return push_constant(opcode - DW_OP_const1u);
    }
    switch (opcode) {
      case DW_OP_nop:
        return;
      case DW_OP_bregx:
        return push_register(code_.uleb());
      case DW_OP_constu:
        return push(code_.uleb());
      case DW_OP_consts:
        return push(code_.sleb());
      case DW_OP_deref:
        return push_memory(architecture_.word_size);
      case DW_OP_deref_size:
        return push_memory(code_.u8());
      case DW_OP_dup:
        return push(below_top(0));
      case DW_OP_over:
        return push(below_top(1));
      case DW_OP_pick:
        return push(below_top(code_.u8()));
      case DW_OP_drop:
        pop();
        return;
      case DW_OP_swap:
        return std::swap(below_top(0), below_top(1));
      case DW_OP_rot:
        std::swap(below_top(0), below_top(1));
        return std::swap(below_top(1), below_top(2));
      case DW_OP_abs:
        return push(with_sign(below_top(0)) < 0 ? -pop() : pop());
      case DW_OP_neg:
        return push(-pop());
      case DW_OP_not:
        return push(~pop());
      case DW_OP_plus_uconst:
        return push(pop() + code_.uleb());
      case DW_OP_skip:
        return jump(true);
      case DW_OP_bra:
        return jump(pop() != 0);
      default: {
        const std::uint64_t right = pop();
        return push(combine(opcode, pop(), right));
      }
    }
  }

  [[nodiscard]] std::uint64_t combine(std::uint8_t opcode, std::uint64_t left,
                                      std::uint64_t right) const {
    if ((opcode == DW_OP_div || opcode == DW_OP_mod) && right == 0) {
      throw MalformedData("the expression divides by zero");
    }
    switch (opcode) {
      case DW_OP_and:
        return left & right;
      case DW_OP_or:
        return left | right;
      case DW_OP_xor:
        return left ^ right;
      case DW_OP_plus:
        return left + right;
      case DW_OP_minus:
        return left - right;
      case DW_OP_mul:
        return left * right;
      case DW_OP_div:
        return with_sign(right) == -1 ? -left : with_sign(left) / with_sign(right);
      case DW_OP_mod:
        return left % right;
      case DW_OP_shl:
        return right < 64 ? left << right : 0;
      case DW_OP_shr:
        return right < 64 ? left >> right : 0;
      case DW_OP_shra:
        return with_sign(left) >> std::min<std::uint64_t>(right, 63);
      case DW_OP_eq:
        return left == right;
      case DW_OP_ne:
        return left != right;
      case DW_OP_lt:
        return with_sign(left) < with_sign(right);
      case DW_OP_le:
        return with_sign(left) <= with_sign(right);
      case DW_OP_gt:
        return with_sign(left) > with_sign(right);
      case DW_OP_ge:
        return with_sign(left) >= with_sign(right);
      default:
        throw MalformedData("unknown expression operation {:#x}", opcode);
    }
  }

  ByteReader code_;
  const Architecture& architecture_;
  const Registers& registers_;
  Memory& memory_;
  std::array<std::uint64_t, 32> stack_{};
  std::size_t depth_ = 0;
  Recovered failure_;
};

}  // namespace

Recovered evaluate_expression(Bytes expression, std::optional<std::uint64_t> first,
                              const Architecture& architecture, const Registers& registers,
                              Memory& memory) {
  try {
    return ExpressionMachine(expression, architecture, registers, memory).run(first);
  } catch (const MalformedData&) {
    return {Recovered::Status::kMalformed};
  }
}

}  // namespace callscope
