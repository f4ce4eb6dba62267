#include "engine/translate/block_writer.h"

#include "engine/kernel/system_time.h"

namespace callscope::engine {
namespace {

constexpr std::uint8_t kRegField = 0x38;

// One of rdi, rsi, rbp and rbx, or of their counterparts among r8 to r15.
Register unused_register(const Instruction& instruction, bool is_high) {
  const RegisterSet used = decode_operands(instruction).registers;
  auto name = Register(is_high ? kR15 : kRdi);
  while ((used & only(name)) != 0) name = Register(name - ((name & 7) == kRbp ? 2 : 1));
  return name;
}

}  // namespace

void BlockWriter::mark(Address address, FaultKind kind, Register borrowed) {
  cache_.mark(
      {.block = block_,
       .index = index_,
       .offset_in_block = static_cast<std::uint16_t>(address - cache_.blocks[block_].address),
       .parked = parked(),
       .borrowed = borrowed,
       .kind = kind});
}

void BlockWriter::check_code(Address source, bool adds_heat, bool flags_dead, bool uses_scratch) {
  const Address address = cache_.blocks[block_].address;
  if (!uses_scratch) sequence_.park_also(only(kScratch));
  const bool has_scratch = (parked() & only(kScratch)) != 0;
  Sequence check(parked(), flags_dead);
  if (has_scratch) check.keep_rax_in_scratch();
  check.stash_flags();
  mark(address, FaultKind::kSelfCheck, has_scratch ? kScratch : kNoRegister);
  cache_.check_bytes.push_back(check.check_code({.kind = ExitKind::kStale, .block = block_},
                                                pointer_to<void>(source), adds_heat));
  check.finish();
}

// Code that simulates has all registers parked between its blocks.
void BlockWriter::prepare_to_leave(bool by_instruction) {
  if (!cache_.variant.simulates()) return;
  if (by_instruction) probes_.before_instruction(index_);
  sequence_.repark(kAllParked);
}

void BlockWriter::copy(const Instruction& instruction) {
  probes_.before_instruction(index_);
  sequence_.unpark_for(instruction);
  if (instruction.flow == Flow::kRepeat) {
    copy_repeated(instruction);
  } else if (instruction.uses_gs) {
    copy_with_gs(instruction);
  } else if (instruction.relative_modrm_offset != 0) {
    copy_relative(instruction);
  } else {
    if (out_.here() != copied_up_to_) mark(instruction.address);
    out_.copy(pointer_to<void>(instruction.source), instruction.length);
    copied_up_to_ = out_.here();
  }
  ++index_;
}

void BlockWriter::copy_relative(const Instruction& instruction) {
  const std::span original(pointer_to<std::uint8_t>(instruction.source), instruction.length);
  const std::size_t modrm = instruction.relative_modrm_offset;
  const auto tail = original.subspan(modrm + 5);
  const auto rewrite = [&](std::initializer_list<int> addressing, std::uint64_t displacement) {
    out_.copy(original.data(), modrm);
    out_.bytes(addressing);
    out_.value(static_cast<std::uint32_t>(displacement));
    out_.copy(tail.data(), tail.size());
  };
  const int reg_field = original[modrm] & kRegField;

  if (out_.reaches(instruction.target)) {
    if (out_.here() != copied_up_to_) mark(instruction.address);
    rewrite({original[modrm]}, instruction.target - as_word(out_.here() + instruction.length));
    copied_up_to_ = out_.here();
  } else if (instruction.target <= INT32_MAX && !instruction.extends_index &&
             instruction.length < 15) {
    mark(instruction.address);
    rewrite({reg_field | 4, 0x25}, instruction.target);  // An absolute address.
  } else {
    // The prefix stays, so its extension bit decides which registers can serve as the base.
    const Register base = unused_register(instruction, instruction.extends_base);
    sequence_.borrow(base);
    out_.move_constant(base, instruction.target);
    mark(instruction.address, FaultKind::kPlain, base);
    rewrite({0x80 | reg_field | (base & 7)}, 0);
    sequence_.give_back(base);
  }
}

void BlockWriter::copy_with_gs(const Instruction& instruction) {
  const Register keeper = unused_register(instruction, false);
  sequence_.lend_gs(keeper);
  mark(instruction.address, FaultKind::kPlain, keeper);
  out_.copy(pointer_to<void>(instruction.source), instruction.length);
  sequence_.take_gs_back(keeper);
}

// As in Callgrind, N elements count N + 1, and a comparison that stops at element k counts k.
void BlockWriter::copy_repeated(const Instruction& instruction) {
  const Width width = instruction.has_32_bit_address ? Width::k32 : Width::k64;
  sequence_.park_also(only(kScratch) | only(kRunning));
  if (instruction.has_32_bit_address) out_.bytes({0x67});
  HostCode nothing_to_do = out_.short_branch({0xe3});  // jrcxz
  out_.move(kScratch, kRcx, width);
  mark(instruction.address, width == Width::k32 ? FaultKind::kShortRepeat : FaultKind::kRepeat);
  out_.copy(pointer_to<void>(instruction.source), instruction.length);
  if (instruction.repeats_while_equal || instruction.repeats_while_different) {
    HostCode ran_out =
        out_.short_branch({0x70 | (instruction.repeats_while_equal ? kEqual : kNotEqual)});
    out_.load_address(kScratch, at(kScratch, -1));
    out_.land(ran_out);
  }
  if (cache_.variant.counts()) {
    Sequence counting(parked(), false);
    counting.count_repeats(cache_.edge_at(block_, index_, EdgeKind::kRepeat), width);
    counting.finish();
  }
  out_.land(nothing_to_do);
  probes_.after_repeat(instruction);
}

void BlockWriter::push_return_address(const Instruction& call) {
  auto* return_address = cache_.allocate<Address>();
  *return_address = call.end();
  mark(call.address);
  out_.push(nearby(return_address));
}

// Leaves it in the scratch register, which still holds the program's value while it is read.
bool BlockWriter::load_branch_target(const Instruction& instruction) {
  sequence_.unpark_for(instruction);
  sequence_.park_also(only(kScratch));
  Operands operands = decode_operands(instruction);
  Memory& memory = operands.branch_memory;
  if (instruction.relative_modrm_offset != 0) {
    memory.displacement = static_cast<std::int64_t>(instruction.target);
    memory.is_relative = out_.reaches(instruction.target);
    if (!memory.is_relative && instruction.target > INT32_MAX) {
      out_.move_constant(kScratch, instruction.target);
      memory.base = kScratch;
      memory.displacement = 0;
    }
  }
  mark(instruction.address);
  if (instruction.flow == Flow::kReturn) {
    out_.pop(kScratch);
  } else if (operands.branch_register == kNoRegister) {
    out_.load(kScratch, memory);
  } else if (operands.branch_register != kRax) {  // Stashing the flags moves rax there.
    out_.move(kScratch, operands.branch_register);
  }
  prepare_to_leave(false);
  return instruction.flow != Flow::kReturn && operands.branch_register == kRax;
}

ExitId BlockWriter::look_up_target(const Instruction& instruction, const Exit& exit) {
  // The exit leaves the flags stashed, so that the lookup can simply be run again.
  const ExitId id = Sequence(parked(), true).add_exit(exit);
  cache_.exits[id].indirect = cache_.allocate<IndirectSite>();
  Sequence lookup(parked(), false);
  if (exit.goes_through_rax) lookup.keep_rax_in_scratch();
  lookup.stash_flags();
  if (cache_.variant.simulates() && settings().simulates_branches &&
      instruction.flow != Flow::kReturn) {
    probe_indirect_branch(lookup, block_);
  }
  lookup.look_up_target(id);
  return id;
}

void BlockWriter::indirect_jump(const Instruction& instruction, bool pops_target) {
  look_up_target(instruction, {.kind = ExitKind::kIndirectJump,
                               .is_disguised = pops_target,
                               .goes_through_rax = load_branch_target(instruction),
                               .block = block_});
  out_.jump(at(kRax, offsetof(IndirectSite::Entry, code)));
}

// The `call` is real, for the return predictor. The callee's entry then replaces the address that
// it pushed with the program's own.
void BlockWriter::call(const Instruction& instruction) {
  if (instruction.flow == Flow::kIndirectCall) {
    const bool goes_through_rax = load_branch_target(instruction);
    sequence_.repark(kAllParked);
    const ExitId exit = look_up_target(instruction, {.kind = ExitKind::kIndirectCall,
                                                     .goes_through_rax = goes_through_rax,
                                                     .block = block_,
                                                     .target = instruction.end()});
    mark(instruction.address, FaultKind::kFlagsInSlot, goes_through_rax ? kScratch : kNoRegister);
    out_.call(at(kRax, offsetof(IndirectSite::Entry, code)));
    cache_.exits[exit].continuation = out_.here();
    return;
  }
  sequence_.repark(kAllParked);
  Exit& exit = cache_.exits[sequence_.add_exit(
      {.kind = ExitKind::kCall, .block = block_, .target = instruction.target})];
  exit.call = cache_.add_call_site(block_, instruction.end(), nullptr);
  out_.load_address(kScratch, nearby(exit.call));
  if (cache_.only_thread() == nullptr) out_.keep_patchable(1);
  mark(instruction.address);
  exit.patch = out_.call(exit.stub);
  exit.call->continuation = out_.here();
}

void BlockWriter::ask_engine(const Instruction& instruction) {
  ExitKind kind = instruction.flow == Flow::kCpuid ? ExitKind::kCpuid : ExitKind::kSystemCall;
  if (instruction.flow == Flow::kClientRequest) kind = ExitKind::kClientRequest;
  Exit& exit =
      cache_
          .exits[sequence_.add_exit({.kind = kind, .block = block_, .target = instruction.end()})];
  exit.edge = log_edge({block_, kNone, 0, EdgeKind::kTransfer});
  if (kind == ExitKind::kSystemCall && SystemCallTimer::is_wanted(cache_.variant)) {
    log_events(block_, index_, shared::kSystemCall, shared::kEventCount - shared::kSystemCall);
  }
  out_.jump(exit.stub);
  exit.continuation = out_.here();
}

}  // namespace callscope::engine
