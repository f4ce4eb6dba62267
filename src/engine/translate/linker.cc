#include "engine/translate/linker.h"

#include <absl/container/flat_hash_map.h>

#include "engine/regions/name_suffixes.h"
#include "engine/regions/regions.h"
#include "engine/simulate/probes.h"
#include "engine/stacks/context_tree.h"
#include "engine/translate/translator.h"

namespace callscope::engine {
namespace {

constexpr int kMaxStubHops = 8;  // Stubs do not loop, but what looks like one might.
constexpr std::size_t kEntryAlignment = 32;
constexpr std::size_t kJumpBytes = 5;

// A block that exists, or the one that the next translation will begin with.
class Target {
 public:
  explicit Target(Address address_in) : address(address_in), place(locate(address)) {
    find_block();
  }

  [[nodiscard]] bool exists() const { return block < code_cache().blocks.size(); }
  [[nodiscard]] bool flags_dead() const { return place.flags_are_dead_at(address); }
  void translate_if_new(const Arrival& arrival) const {
    if (!exists()) translate_run(address, place, arrival);
  }

  Address address;
  Place place;
  BlockId block = kNone;

 protected:
  void find_block() {
    block = code_cache().find_block(address);
    if (block == kNone) block = code_cache().blocks.size();
  }
};

absl::flat_hash_map<Address, BlockId> twin_gateways;
absl::flat_hash_map<BlockId, ExitId> call_of_stub;  // The direct call that a copy was made for.

// The target of a call. Its name does not depend on the caller's, but on whether it is recursive.
class CallTarget : public Target {
 public:
  CallTarget(const Target& target, CallStyle style) : Target(target), style_(style) {
    CodeCache& cache = code_cache();
    if (!settings().has_twins() || !cache.variant.counts()) return;
    if (place.is_stable && style == CallStyle::kPlain) twin = twin_gateway();
    cache.variant.name_suffix = 0;
    find_block();
  }

  [[nodiscard]] EdgeId add_edge(BlockId from, bool falls_through) const {
    Callee callee = callee_at(place, address, block, style_);
    callee.has_twin = twin != kNone;
    const EdgeId edge = add_call_edge({from, block, 0, EdgeKind::kCall, falls_through}, callee);
    if (twin != kNone) {
      add_call_edge({from, twin, 0, EdgeKind::kCall, falls_through},
                    {callee.function, twin_name(callee.function).identity, twin, kNone, style_, 0});
    }
    return edge;
  }

  BlockId twin = kNone;

 private:
  [[nodiscard]] BlockId twin_gateway() const {
    CodeCache& cache = code_cache();
    BlockId& known = twin_gateways.try_emplace(address, kNone).first->second;
    cache.variant.name_suffix = twin_name(place.function).suffix;
    if (known == kNone || cache.runs[cache.blocks[known].run].is_discarded) {
      known = add_gateway(address, place);
    }
    return known;
  }

  CallStyle style_;
};

// Each call site gets its own copy of a stub, so the stub's last jump knows who is calling.
BlockId copy_stub(const Target& target, Arrival arrival, bool was_called) {
  if (arrival.traits.owner == kNone)
    arrival.traits = {.owner = arrival.from, .was_called = was_called};
  ++arrival.traits.stub_hops;
  return translate_run(target.address, target.place, arrival);
}

bool is_tail_call(const Block& source, const Target& target) {
  const bool from_stub = source.traits.owner != kNone;
  return !same_function(source.function, target.place.function) ||
         (from_stub && (source.traits.was_called || target.place.is_entry));
}

BlockId emit_tail_call(Sequence& sequence, const Arrival& arrival, const Target& jumped_to) {
  const Traits& traits = arrival.traits;
  CallStyle style =
      jumped_to.place.is_entry || traits.was_called ? CallStyle::kPlain : CallStyle::kIntoMiddle;
  if (traits.owner != kNone && traits.has_pushed) style = CallStyle::kResolver;
  const CallTarget target(jumped_to, style);
  if (call_needs_engine(code_cache().variant, target.place, !traits.was_called)) {
    Exit exit{.kind = ExitKind::kEngineTailCall,
              .style = style,
              .block = arrival.from,
              .target = target.address};
    exit.edge = log_edge({arrival.from, kNone, 0, EdgeKind::kTransfer, arrival.falls_through});
    code_cache().code.jump(code_cache().exits[sequence.add_exit(exit)].stub);
  } else {
    sequence.enter_tail_call(target.add_edge(arrival.from, arrival.falls_through),
                             arrival.uncharged, target.block, target.twin);
  }
  target.translate_if_new({});
  return target.block;
}

// Emits the edge from a jump, and returns the block that it leads to.
BlockId emit_jump(const Exit& exit, Address address) {
  const Target target(address);
  const Block& source = code_cache().blocks[exit.block];
  const bool is_indirect = exit.kind == ExitKind::kIndirectJump;
  Sequence sequence = is_indirect ? Sequence::after_look_up(exit, target.flags_dead())
                                  : Sequence(exit.parked, target.flags_dead());
  Arrival arrival = after(exit.block, exit.parked, exit.falls_through);
  if (!exit.falls_through) probe_last_branch(sequence, exit.block, true);
  if (target.place.is_stub && source.traits.stub_hops < kMaxStubHops) {
    sequence.finish();
    return copy_stub(target, arrival, false);
  }
  const bool leaves_function = is_tail_call(source, target);
  const bool may_unwind = source.traits.loaded_stack_pointer || exit.is_disguised ||
                          (leaves_function && source.traits.owner == kNone);
  if (is_indirect && may_unwind) sequence.leave_if_off_stack(exit.block, address);
  arrival.parked = sequence.parked();
  if (leaves_function) return emit_tail_call(sequence, arrival, target);
  if (target.exists()) {
    emit_counted_edge(sequence, arrival, target.block);
  } else {
    if (needs_poll(exit.block, address) && !exit.falls_through)
      sequence.poll_and_go_to(target.block);
    sequence.finish();
    arrival.traits = {.loaded_stack_pointer = source.traits.loaded_stack_pointer && !is_indirect,
                      .in_retpoline = source.traits.in_retpoline && !is_indirect};
    target.translate_if_new(arrival);
  }
  return target.block;
}

HostCode emit_call_entry(const CallTarget& target) {
  CodeCache& cache = code_cache();
  if (target.place.needs_checks()) target.translate_if_new({});
  cache.code.align(kEntryAlignment);
  HostCode entry = cache.code.here();
  Sequence sequence(kAllParked, target.flags_dead());
  if (target.place.needs_checks() && cache.blocks[target.block].length != 0) {
    // Another function may stand here by now, so check before the call is counted.
    sequence.stash_flags();
    sequence.check_code({.kind = ExitKind::kStaleCall, .block = target.block},
                        pointer_to<void>(target.address));
  }
  sequence.enter_call(target.block, target.twin);
  target.translate_if_new({});
  return cache.blocks[target.block].call_entry = entry;
}

HostCode function_entry(ExitId exit, CallSite& site, BlockId from, const Target& called) {
  CodeCache& cache = code_cache();
  const CallTarget target(called, CallStyle::kPlain);
  site.context_key = context_key(target.add_edge(from, false));
  HostCode entry = target.exists() ? cache.blocks[target.block].call_entry : nullptr;
  if (entry == nullptr) entry = emit_call_entry(target);
  cache.remember_link(exit, called.address, target.block);
  return entry;
}

// Returns the code that `site` must call, and remembers the link.
HostCode entry_for(ExitId exit, CallSite& site, Address address) {
  CodeCache& cache = code_cache();
  const Target called(address);
  if (called.place.is_stub) {
    HostCode entry = cache.code.here();
    Sequence(kAllParked, false).push_frame();
    const BlockId stub = copy_stub(called, after(site.block, kAllParked, false), true);
    cache.remember_link(exit, address, stub);
    if (cache.exits[exit].kind == ExitKind::kCall && called.place.is_stable &&
        !cache.variant.simulates()) {
      call_of_stub[stub] = exit;
    }
    return entry;
  }
  if (call_needs_engine(cache.variant, called.place, false)) {
    const Exit call{.kind = ExitKind::kEngineCall, .target = address};
    return cache.exits[Sequence(kAllParked, false).add_exit(call)].stub;
  }
  return function_entry(exit, site, site.block, called);
}

// The entry may be emitted only after the jump.
template <typename FindEntry>
void jump_to_entry(const CallSite& site, const FindEntry& find_entry) {
  Assembler& out = code_cache().code;
  out.load_address(kScratch, nearby(&site));
  HostCode displacement = out.jump(out.here());
  Assembler::retarget(displacement, find_entry());
}

// The GOT entry that a stub jumps through, if it does nothing else.
std::optional<Address> slot_of_stub(const Block& stub) {
  constexpr std::array<std::uint8_t, 4> kEndBranch{0xf3, 0x0f, 0x1e, 0xfa};
  const Address jump_address = stub.address + stub.last_instruction_offset;
  const Instruction jump = decode(jump_address, stub.address + stub.length);
  const std::span before(pointer_to<std::uint8_t>(stub.address), stub.last_instruction_offset);
  if (jump.relative_modrm_offset == 0 || decode_operands(jump).branch_memory.segment_prefix != 0 ||
      !(before.empty() || std::ranges::equal(before, kEndBranch))) {
    return std::nullopt;
  }
  return jump.target;
}

// Whether the exit is the last thing emitted, and will never be needed again once it is linked.
bool can_overwrite(const Exit& exit) {
  const CodeCache& cache = code_cache();
  if (cache.only_thread() == nullptr || exit.patch + 4 != cache.code.here() ||
      exit.patch[-1] != 0xe9)
    return false;
  const Run& run = cache.runs[cache.blocks[exit.block].run];
  const Place place = locate(exit.target);
  const BlockId existing = cache.find_block(exit.target);
  return run.is_stable && place.is_stable && place.area == run.area &&
         (existing == kNone || !cache.outlives(exit.block, existing));
}

Exit& begin_link(ExitId id) {
  CodeCache& cache = code_cache();
  cache.check_room();
  cache.variant = cache.blocks[cache.exits[id].block].variant;
  return cache.exits[id];
}

}  // namespace

HostCode link_branch(ExitId id) {
  CodeCache& cache = code_cache();
  Exit& exit = begin_link(id);
  if (exit.linked != nullptr) return exit.linked;
  const bool overwrites = can_overwrite(exit);
  if (overwrites) cache.code.rewind(kJumpBytes);
  exit.linked = cache.code.here();
  cache.remember_link(id, exit.target, emit_jump(exit, exit.target));
  if (!overwrites) Assembler::retarget(exit.patch, exit.linked);
  return exit.linked;
}

HostCode link_call(ExitId id) {
  Exit& exit = begin_link(id);
  if (exit.linked == nullptr) {
    exit.linked = entry_for(id, *exit.call, exit.target);
    Assembler::retarget(exit.patch, exit.linked);
  }
  return exit.linked;
}

HostCode bypass_stub(ExitId jump, Address address) {
  CodeCache& cache = code_cache();
  const BlockId stub_id = begin_link(jump).block;
  const Block& stub = cache.blocks[stub_id];
  const auto found = call_of_stub.find(stub_id);
  if (found == call_of_stub.end()) return nullptr;
  const Target target(address);
  if (target.place.is_stub) return nullptr;  // It is not bound yet.
  const ExitId id = call_of_stub.extract(found).mapped();
  const Exit& call = cache.exits[id];
  if (call.linked == nullptr || cache.runs[stub.run].is_discarded || !target.place.is_entry ||
      !target.flags_dead() || call_needs_engine(cache.variant, target.place, false)) {
    return nullptr;
  }
  const std::optional<Address> slot = slot_of_stub(stub);
  if (!slot) return nullptr;
  CallSite* site =
      cache.add_call_site(call.block, call.call->return_address, call.call->continuation);
  site->weight += stub.weight;
  HostCode code = cache.code.here();
  Sequence(kAllParked, true).check_binding(call, *slot, address);
  jump_to_entry(*site, [&] { return function_entry(id, *site, stub_id, target); });
  Assembler::retarget(call.patch, code);
  return code;
}

void link_indirect_jump(ExitId id, Address target) {
  CodeCache& cache = code_cache();
  const Exit& exit = begin_link(id);
  if (exit.indirect->contains(target)) return;
  HostCode code = cache.code.here();
  cache.remember_link(id, target, emit_jump(exit, target));
  exit.indirect->insert(target, code);
}

void link_indirect_call(ExitId id, Address target) {
  CodeCache& cache = code_cache();
  const Exit& exit = begin_link(id);
  if (exit.indirect->contains(target)) return;
  CallSite* site = cache.add_call_site(exit.block, exit.target, exit.continuation);
  HostCode code = cache.code.here();
  Sequence::after_look_up(exit, Target(target).flags_dead()).finish();
  jump_to_entry(*site, [&] { return entry_for(id, *site, target); });
  exit.indirect->insert(target, code);
}

BlockId block_for(Address address, Variant variant) {
  code_cache().variant = variant;
  const BlockId found = code_cache().find_block(address);
  return found != kNone ? found : translate_run(address, locate(address), {});
}

}  // namespace callscope::engine
