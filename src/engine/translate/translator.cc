#include "engine/translate/translator.h"

#include <optional>
#include <span>

#include "engine/translate/block_writer.h"
#include "engine/translate/run_plan.h"

namespace callscope::engine {
namespace {

using Instructions = std::span<const PlannedInstruction>;

shared::BlockEnding ending_of(Instructions instructions) {
  switch (instructions.empty() ? Flow::kPlain : instructions.back().flow) {
    case Flow::kConditionalJump:
    case Flow::kCountedJump:
      return shared::BlockEnding::kConditionalJump;
    case Flow::kJump:
      return shared::BlockEnding::kDirectJump;
    case Flow::kIndirectJump:
      return shared::BlockEnding::kIndirectJump;
    default:
      return shared::BlockEnding::kOther;
  }
}

Traits traits_after(Traits traits, Instructions instructions) {
  for (const Instruction& instruction : instructions) {
    traits.has_pushed |= instruction.pushes;
    traits.loaded_stack_pointer |= instruction.loads_stack_pointer;
    traits.in_retpoline |=
        instruction.flow == Flow::kPushAndJump && instruction.target != instruction.end();
  }
  return traits;
}

bool overwrites_flags_unread(Instructions instructions) {
  StatusFlags live = kAllStatusFlags;
  for (const Instruction& instruction : instructions) {
    if (instruction.ends_block() || (instruction.flags_read & live) != 0) return false;
    live &= ~instruction.flags_overwritten;
    if (live == 0) return true;
  }
  return false;
}

class RunTranslator {
 public:
  RunTranslator(const Place& place, const Arrival& arrival, Assembler& out = code_cache().code)
      : out_(out), place_(place), arrival_(arrival) {}

  BlockId translate(Address start) {
    cache_.check_room();
    is_private_ = arrival_.traits.owner != kNone;
    return translate(start, plan_run(start, place_, is_private_));
  }

  BlockId translate(Address start, Instructions rest) {
    run_ = cache_.runs.add(
        {.area = place_.area,
         .start = start,
         .end = rest.empty() ? start : std::max(rest.back().end(), rest.back().address + 1),
         .first_block = cache_.blocks.size(),
         .end_block = 0,
         .calls = nullptr,
         .first_link = kNone,
         .first_check = static_cast<std::uint32_t>(cache_.check_bytes.size()),
         .end_check = 0,
         .is_stable = place_.is_stable,
         .is_suspended = false,
         .is_discarded = false});
    std::optional<Address> next = start;
    while (!rest.empty()) {
      std::size_t count = 1;
      while (count < rest.size() && !rest[count].starts_block) ++count;
      next = translate_block(rest.first(count));
      rest = rest.subspan(count);
    }
    if (next) leave_run(*next);
    Run& run = cache_.runs[run_];
    run.end_block = cache_.blocks.size();
    run.end_check = cache_.check_bytes.size();
    cache_.register_run(run_);
    return run.first_block;
  }

 private:
  void begin_block(Address address, Instructions instructions) {
    const BlockId owner = arrival_.traits.owner;
    block_ = cache_.blocks.add(
        {.address = address,
         .code = out_.here(),
         .call_entry = nullptr,
         .uncharged = arrival_.uncharged,
         .weight = cache_.variant.counts() ? std::ssize(instructions) : 0,
         .variant = cache_.variant,
         .run = run_,
         .function = owner == kNone ? place_.function : cache_.blocks[owner].function,
         .entry_edge = 0,
         .traits = traits_after(arrival_.traits, instructions),
         .instruction_count = static_cast<std::uint16_t>(instructions.size()),
         .last_instruction_offset = static_cast<std::uint16_t>(
             instructions.empty() ? 0 : instructions.back().address - address),
         .length = static_cast<std::uint16_t>(
             instructions.empty() ? 0 : instructions.back().end() - address),
         .parked = arrival_.parked});
    log(address, instructions);
  }

  void log(Address address, Instructions instructions) const {
    const CodeArea* area = place_.area;
    std::array<std::uint8_t, 256> lengths;
    std::ranges::transform(instructions, lengths.begin(), &Instruction::length);
    log_block(block_,
              {.address = area == nullptr ? address : address - area->bias,
               .translated_at = area == nullptr ? monotonic_nanoseconds() : 0,
               .object = area == nullptr ? shared::kGeneratedObject : area->object,
               .function = place_.function_index,
               .first_instruction = 0,
               .parent = arrival_.from,
               .owner = arrival_.traits.owner,
               .jump_displacement = instructions.empty()
                                        ? 0
                                        : static_cast<std::int32_t>(instructions.back().target -
                                                                    instructions.back().end()),
               .name_suffix = cache_.variant.name_suffix,
               .instruction_count = 0,
               .ending = ending_of(instructions),
               .follows_parent = arrival_.falls_through},
              std::span(lengths).first(instructions.size()));
  }

  // Returns the address at which control goes on, if it does, with `arrival_` describing how.
  std::optional<Address> translate_block(Instructions instructions) {
    const PlannedInstruction& first = instructions.front();
    Sequence sequence(arrival_.parked, true);
    if (!cache_.variant.simulates()) {
      sequence.repark(arrival_.parked & ~first.unpark_before);
    } else if (arrival_.uncharged > kMostPackedUncharged) {
      Sequence charging(kAllParked, false);
      charging.settle_uncharged(std::exchange(arrival_.uncharged, 0), 0);
      charging.finish();
    }
    arrival_.parked = sequence.parked();
    begin_block(first.address, first.can_run() ? instructions : Instructions{});
    if (!is_private_) cache_.register_block(block_);
    if (!first.can_run()) {
      out_.jump(
          cache_.exits[sequence.add_exit({.kind = ExitKind::kBadCode, .block = block_})].stub);
      return std::nullopt;
    }
    BlockWriter writer(block_, arrival_.from, instructions, place_);
    if (place_.needs_checks()) {
      const Instruction& last = instructions.back();
      const bool may_repeat =
          block_ == cache_.runs[run_].first_block ||
          (last.ends_block() && last.target != 0 && last.target <= last.address);
      writer.check_code(first.source, place_.can_be_guarded && may_repeat,
                        overwrites_flags_unread(instructions),
                        std::ranges::any_of(instructions, [](const Instruction& instruction) {
                          return (instruction.parkable_used & only(kScratch)) != 0;
                        }));
    }
    for (const Instruction& instruction : instructions) {
      if (instruction.flow > Flow::kStop) return translate_ending(instructions, writer);
      writer.copy(instruction);
    }
    if (instructions.back().flow == Flow::kStop) return std::nullopt;
    writer.prepare_to_leave(false);
    return go_on(instructions.back().end(), writer.parked(), true);
  }

  std::optional<Address> translate_ending(Instructions instructions, BlockWriter& writer) {
    const Instruction& last = instructions.back();
    writer.prepare_to_leave(true);
    switch (last.flow) {
      case Flow::kConditionalJump:
        branch_if(Condition(last.opcode & 15), last.target, writer.parked());
        return fall_through(last, writer.parked());
      case Flow::kCountedJump:
        counted_branch(last, writer.parked());
        return fall_through(last, writer.parked());
      case Flow::kPushAndJump:
        writer.push_return_address(last);
        return go_on(last.target, writer.parked(), false);
      case Flow::kTransaction:
        // Counting would abort most transactions, so all abort at once, as the processor may.
        out_.move_constant(kRax, 0);
        return go_on(last.target, writer.parked(), false);
      case Flow::kJump:
        return go_on(last.target, writer.parked(), false);
      case Flow::kIndirectJump:
        writer.indirect_jump(last,
                             std::ranges::any_of(instructions, [&](const Instruction& earlier) {
                               return earlier.popped != kNoRegister &&
                                      earlier.popped == decode_operands(last).branch_register;
                             }));
        return std::nullopt;
      case Flow::kReturn:
        translate_return(
            last, instructions.size() > 1 ? instructions.end()[-2] : PlannedInstruction{}, writer);
        return std::nullopt;
      case Flow::kCall:
      case Flow::kIndirectCall:
        writer.call(last);
        Sequence(kAllParked, place_.flags_are_dead_at(last.end())).continue_after_return();
        return start_afresh(last.end());
      default:
        writer.ask_engine(last);
        return start_afresh(last.end());
    }
  }

  void translate_return(const Instruction& instruction, const Instruction& before,
                        BlockWriter& writer) const {
    if (cache_.blocks[block_].traits.in_retpoline && before.replaces_return_address) {
      writer.indirect_jump(instruction, false);
      return;
    }
    Sequence(writer.parked(), true)
        .return_from_call({.kind = ExitKind::kBadReturn,
                           .is_disguised = before.pushes,
                           .block = block_,
                           .target = instruction.target});
  }

  Address go_on(Address address, RegisterSet parked, bool falls_through) {
    arrival_ = after(block_, parked, falls_through);
    return address;
  }

  Address fall_through(const Instruction& branch, RegisterSet parked) {
    if (cache_.blocks[block_].ends_in_simulated_branch) {
      Sequence sequence(parked, place_.flags_are_dead_at(branch.end()));
      probe_last_branch(sequence, block_, false);
      sequence.finish();
    }
    return go_on(branch.end(), parked, true);
  }

  // After a call or a system call, everything before has been charged and counted.
  Address start_afresh(Address address) {
    const Traits before = cache_.blocks[block_].traits;
    arrival_ = {.traits = {.owner = before.owner, .was_called = before.was_called}};
    return address;
  }

  // The block that an edge may be tied to for good: one that is discarded with this run.
  [[nodiscard]] BlockId close_relative(Address address) const {
    const BlockId found =
        is_private_ || !place_.in_piece(address) ? kNone : cache_.find_block(address);
    if (found == kNone || cache_.blocks[found].run == run_) return found;
    return place_.is_stable && cache_.runs[cache_.blocks[found].run].is_stable ? found : kNone;
  }

  void tie(const Arrival& arrival, BlockId to) {
    Sequence sequence(arrival.parked, place_.flags_are_dead_at(cache_.blocks[to].address));
    if (!arrival.falls_through) probe_last_branch(sequence, arrival.from, true);
    emit_counted_edge(sequence, arrival, to);
  }

  // A jump that the engine points at its target when it is first taken.
  void lazy_jump(std::optional<Condition> condition, Address target, RegisterSet parked,
                 bool falls_through) {
    Exit& exit = cache_.exits[Sequence(parked, true)
                                  .add_exit({.kind = ExitKind::kBranch,
                                             .falls_through = falls_through,
                                             .block = block_,
                                             .target = target})];
    if (cache_.only_thread() == nullptr) out_.keep_patchable(condition ? 2 : 1);
    exit.patch = condition ? out_.jump_if(*condition, exit.stub) : out_.jump(exit.stub);
  }

  void branch_if(Condition condition, Address target, RegisterSet parked) {
    const BlockId head = needs_poll(block_, target) ? close_relative(target) : kNone;
    if (head == kNone) {
      lazy_jump(condition, target, parked, false);
      return;
    }
    // A loop's edge is counted in line, so that a trip takes one jump.
    HostCode skip = out_.jump_if(opposite(condition), out_.here());
    tie(after(block_, parked, false), head);
    Assembler::retarget(skip, out_.here());
  }

  void counted_branch(const Instruction& instruction, RegisterSet parked) {
    if (instruction.has_32_bit_address) out_.bytes({0x67});
    HostCode taken = out_.short_branch({instruction.opcode});
    HostCode not_taken = out_.short_branch({0xeb});
    out_.land(taken);
    lazy_jump(std::nullopt, instruction.target, parked, false);
    out_.land(not_taken);
  }

  void leave_run(Address next) {
    if (const BlockId joined = block_ == kNone ? kNone : close_relative(next); joined != kNone) {
      tie(arrival_, joined);
      return;
    }
    if (arrival_.from == kNone) {
      // An exit needs a block to leave from.
      begin_block(next, {});
      arrival_ = after(block_, arrival_.parked, true);
    }
    lazy_jump(std::nullopt, next, arrival_.parked, arrival_.falls_through);
  }

  CodeCache& cache_ = code_cache();
  Assembler& out_;
  const Place& place_;
  Arrival arrival_;
  bool is_private_ = false;
  RunId run_ = 0;
  BlockId block_ = kNone;
};

}  // namespace

Arrival after(BlockId block, RegisterSet parked, bool falls_through) {
  const Block& source = code_cache().blocks[block];
  return {.from = block,
          .falls_through = falls_through,
          .parked = parked,
          .uncharged = source.uncharged + source.weight,
          .traits = source.traits};
}

BlockId translate_run(Address address, const Place& place, const Arrival& arrival) {
  return RunTranslator(place, arrival).translate(address);
}

BlockId add_gateway(Address address, const Place& place) {
  return RunTranslator(place, {}, code_cache().side_paths).translate(address, {});
}

bool needs_poll(BlockId from, Address target) {
  if (from == kNone) return false;
  const CodeCache& cache = code_cache();
  const BlockId owner = cache.blocks[from].traits.owner;
  const Block& source = cache.blocks[owner == kNone ? from : owner];
  return target <= source.address + source.last_instruction_offset;
}

void emit_counted_edge(Sequence& sequence, const Arrival& arrival, BlockId to) {
  const Block& target = code_cache().blocks[to];
  const bool polls = needs_poll(arrival.from, target.address) && !arrival.falls_through;
  if (polls && !target.variant.simulates() &&
      (sequence.parked() & target.parked & only(kScratch)) != 0) {
    sequence.keep_rax_in_scratch();
  }
  if (polls) sequence.protect_flags();
  sequence.park_also(target.parked);
  sequence.count_edge(log_edge({arrival.from, to, 0, EdgeKind::kTransfer, arrival.falls_through}));
  sequence.settle_uncharged(arrival.uncharged, target.uncharged);
  probe_first_line(sequence, arrival.from, to);
  sequence.repark(target.parked);
  if (polls) {
    sequence.poll_and_go_to(to);
  } else {
    sequence.go_to(to);
  }
}

}  // namespace callscope::engine
