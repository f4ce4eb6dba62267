#include "engine/simulate/replay_code.h"

#include <absl/container/flat_hash_map.h>
#include <sys/mman.h>

#include <optional>

#include "engine/runtime/memory.h"
#include "engine/runtime/session.h"
#include "engine/translate/assembler.h"

namespace callscope::engine {
namespace {

constexpr std::size_t kReplayBytes = std::size_t{1280} << 20;
constexpr std::size_t kDetourBytes = std::size_t{512} << 20;
constexpr std::size_t kDispatchBytes = std::size_t{240} << 20;
constexpr std::size_t kAllReplayBytes = kReplayBytes + kDetourBytes + kDispatchBytes;
constexpr std::int64_t kWord = sizeof(std::uint64_t);

// rax and rcx are free. The first six of these survive a call to compiled code.
constexpr Register kRecord = kRbx;
constexpr Register kNow = kRbp;
constexpr Register kSimulator = kR12;
constexpr Register kHistory = kR13;
constexpr Register kCodeStart = kR14;
constexpr Register kCounts = kR15;
constexpr Register kHints = kRsi;
constexpr Register kWays = kRdi;
// Not yet charged to the context.
constexpr Register kInstructions = kR8;
constexpr Register kBranches = kR9;
constexpr Register kBranchMisses = kRdx;
constexpr Register kReads = kR10;
constexpr Register kWrites = kR11;

constexpr std::array kKeptByCallee{kRecord, kNow, kSimulator, kHistory, kCodeStart, kCounts};
constexpr std::array kKeptByCaller{kHints,        kWays,  kInstructions, kBranches,
                                   kBranchMisses, kReads, kWrites};

Memory in_simulator(std::size_t offset) {
  return at(kSimulator, static_cast<std::int64_t>(offset));
}
Memory edge_count(shared::EdgeId edge) {
  return at(kCounts,
            static_cast<std::int64_t>(offsetof(shared::ThreadCounts, edges)) + kWord * edge);
}
Memory indexed(Memory memory, Register index, std::uint8_t scale_shift = 0) {
  memory.index = index;
  memory.scale_shift = scale_shift;
  return memory;
}

class ReplayWriter {
 public:
  explicit ReplayWriter(HostCode memory)
      : out_(memory, kReplayBytes),
        detours_(memory + kReplayBytes, kDetourBytes),
        dispatches_(memory + kReplayBytes + kDetourBytes, kDispatchBytes) {
    write_exit();
    write_entry();
    write_context_change();
    access_ = write_bridge(as_word(&simulate_access));
    fetch_ = write_bridge(as_word(&simulate_fetch));
    tail_ = write_bridge(as_word(&simulate_tail));
  }

  [[nodiscard]] HostCode start() const { return out_.start(); }
  [[nodiscard]] auto entry() const { return reinterpret_cast<void (*)(Simulator*)>(entry_); }

  // Each site has its own, so that the processor can learn what follows it.
  std::uint32_t add_context(bool next_follows) {
    const std::uint32_t header = next_header();
    out_.call(context_change_);
    next_follows ? fall_through_or_dispatch() : dispatch(out_);
    return header;
  }

  [[nodiscard]] std::uint32_t next_header() const { return out_.here() - start(); }
  [[nodiscard]] const TracedBlock& block_of(std::uint32_t header) const {
    return *blocks_.at(header);
  }

  std::uint32_t add_block(const TracedBlock& block, const ReplayHints& hints) {
    for (const Assembler* area : {&out_, &detours_, &dispatches_}) area->check_room();
    std::span fetches = block.fetches;
    std::uint32_t header = next_header();
    if (hints.mostly_follows && !fetches.empty() && fetches[0].last_line == last_line_) {
      header = write_side_entry(fetches[0]);
      fetches = fetches.subspan(1);
    }
    blocks_[header] = &block;
    write_memory_use(fetches, block.accesses);
    if (!block.fetches.empty()) last_line_ = block.fetches.back().last_line;
    const auto reads = static_cast<std::int32_t>(
        std::ranges::count(block.accesses, shared::kReadMiss, &TracedAccess::miss));
    const auto add = [&](Register sum, std::int32_t amount) {
      if (hints.is_counted && amount != 0) out_.add_constant(sum, amount);
    };
    add(kInstructions, block.instructions);
    add(kReads, reads);
    add(kWrites, static_cast<std::int32_t>(block.accesses.size()) - reads);
    add(kBranches, block.branch == TracedBranch::kConditional ? 1 : 0);
    if (block.tail != nullptr) call_bridge(out_, tail_, block.tail);
    if (block.branch == TracedBranch::kIndirect) write_indirect_branch(block);
    if (block.branch == TracedBranch::kConditional) write_conditional_branch(block);
    out_.add_constant(kRecord, static_cast<std::int32_t>(kWord * block.words));
    if (hints.loop_head != kEndOfTrace) {
      out_.compare_4_bytes(at(kRecord), hints.loop_head);
      out_.jump_if(kEqual, start() + hints.loop_head);
    }
    hints.next_follows ? fall_through_or_dispatch() : dispatch(out_);
    return header;
  }

 private:
  void save_clocks() {
    out_.store(in_simulator(offsetof(Simulator, now)), kNow);
    out_.store(in_simulator(offsetof(Simulator, history)), kHistory);
  }
  void load_clocks() {
    out_.load(kNow, in_simulator(offsetof(Simulator, now)));
    out_.load(kHistory, in_simulator(offsetof(Simulator, history)));
  }
  void clear_sums() {
    for (const Register sum : {kInstructions, kBranches, kBranchMisses, kReads, kWrites})
      out_.clear(sum);
  }

  void charge_sums() {
    out_.load(kRax, in_simulator(offsetof(Simulator, instructions)));
    out_.add(at(kRax), kInstructions);
    out_.load(kRax, in_simulator(offsetof(Simulator, events)));
    if (settings().simulates_caches) {
      out_.add(at(kRax, kWord * shared::kRead), kReads);
      out_.add(at(kRax, kWord * shared::kWrite), kWrites);
    }
    if (settings().simulates_branches) {
      out_.add(at(kRax, kWord * shared::kConditionalBranch), kBranches);
      out_.add(at(kRax, kWord * shared::kConditionalMiss), kBranchMisses);
    }
  }

  static void dispatch(Assembler& out) {
    out.load(kRcx, at(kRecord), Width::k32);
    out.add(kRcx, kCodeStart);
    out.jump(kRcx);
  }

  // What is written next tends to run next, and a comparison is cheaper than an indirect jump.
  void fall_through_or_dispatch() {
    out_.compare_4_bytes(at(kRecord), 0);
    expected_header_ = out_.here() - sizeof(std::uint32_t);
    out_.jump_if(kNotEqual, dispatches_.here());
    dispatch(dispatches_);
    expect(next_header());
  }
  void expect(std::uint32_t header) { std::memcpy(expected_header_, &header, sizeof header); }

  // The block before has just used the first line, so only other ways in must look it up.
  std::uint32_t write_side_entry(const TracedFetch& fetch) {
    const std::uint32_t header = dispatches_.here() - start();
    write_fetch(dispatches_, fetch);
    dispatches_.jump(out_.here());
    expect(header);
    return header;
  }

  void write_exit() {
    charge_sums();
    save_clocks();
    out_.pop(kRax);
    for (std::size_t index = kKeptByCallee.size(); index-- > 0;) out_.pop(kKeptByCallee[index]);
    out_.return_and_drop(0);
  }

  void write_entry() {
    entry_ = out_.here();
    for (const Register name : kKeptByCallee) out_.push(name);
    out_.push(kRax);  // Aligns the stack.
    out_.move(kSimulator, kRdi);
    out_.load(kRecord, in_simulator(offsetof(Simulator, trace)));
    out_.load(kCounts, in_simulator(offsetof(Simulator, counts)));
    out_.load(kHints, in_simulator(offsetof(Simulator, data_hints)));
    out_.load(kWays, in_simulator(offsetof(Simulator, data_ways)));
    out_.load_address(kCodeStart, nearby(start()));
    load_clocks();
    clear_sums();
    dispatch(out_);
  }

  void write_context_change() {
    out_.align(64);
    context_change_ = out_.here();
    charge_sums();
    clear_sums();
    const auto point_at_row = [&](std::size_t pointer, std::size_t table) {
      out_.load_address(kRax, indexed(at(kCounts, static_cast<std::int64_t>(table)), kRcx, 3));
      out_.store(in_simulator(pointer), kRax);
    };
    out_.load(kRcx, at(kRecord, kHighHalf), Width::k32);
    point_at_row(offsetof(Simulator, instructions), offsetof(shared::ThreadCounts, nodes));
    out_.shift_right(kRcx, 1);
    out_.multiply(kRcx, kRcx, shared::kEventCount);
    point_at_row(offsetof(Simulator, events), offsetof(shared::ThreadCounts, node_events));
    out_.add_constant(kRecord, kWord);
    out_.return_and_drop(0);
  }

  // Calls `function(simulator, rax, record)`.
  HostCode write_bridge(Address function) {
    out_.align(64);
    HostCode bridge = out_.here();
    for (const Register name : kKeptByCaller) out_.push(name);
    save_clocks();
    out_.move(kRdi, kSimulator);
    out_.move(kRsi, kRax);
    out_.move(kRdx, kRecord);
    out_.move_constant(kRax, function);
    out_.call(kRax);
    load_clocks();
    for (std::size_t index = kKeptByCaller.size(); index-- > 0;) out_.pop(kKeptByCaller[index]);
    out_.return_and_drop(0);
    return bridge;
  }

  static void call_bridge(Assembler& out, HostCode bridge, const void* description) {
    out.move_constant(kRax, as_word(description));
    out.call(bridge);
  }

  void write_memory_use(std::span<const TracedFetch> fetches,
                        std::span<const TracedAccess> accesses) {
    for (std::size_t next = 0; next <= fetches.size(); ++next) {
      const int fetched = next < fetches.size() ? fetches[next].index : INT32_MAX;
      while (!accesses.empty() && accesses[0].index < fetched) {
        accesses = accesses.subspan(write_neighbours(accesses, fetched));
      }
      if (next < fetches.size()) write_fetch(out_, fetches[next]);
    }
  }

  void write_fetch(Assembler& out, const TracedFetch& fetch) {
    const auto use_line = [&](std::uint32_t line) {
      const Memory last_use = in_simulator(offsetof(Simulator, line_uses) + kWord * line);
      out.compare_constant(last_use, 0);
      out.jump_if(kEqual, detours_.here());
      out.increment(kNow);
      out.store(last_use, kNow);
    };
    if (fetch.index == 0 && fetch.first_line != fetch.last_line) use_line(fetch.first_line);
    use_line(fetch.last_line);
    call_bridge(detours_, fetch_, &fetch);
    detours_.jump(out.here());
  }

  // Accesses in a row that lie within a line's length, as pushes do, are in the lines of the lowest
  // and the highest. Those are in different sets, so their order does not matter. Returns how many
  // it took.
  std::size_t write_neighbours(std::span<const TracedAccess> accesses, int before_index) {
    const shared::CacheGeometry& cache = settings().data_cache;
    const auto end_of = [](const TracedAccess* access) {
      return access->displacement + access->bytes;
    };
    const TracedAccess* lowest = accesses.data();
    const TracedAccess* highest = lowest;
    std::size_t count = 1;
    for (; count < accesses.size() && cache.sets() > 1; ++count) {
      const TracedAccess* next = &accesses[count];
      const TracedAccess* low = next->displacement < lowest->displacement ? next : lowest;
      const TracedAccess* high = end_of(next) > end_of(highest) ? next : highest;
      if (next->word != lowest->word || next->index >= before_index ||
          end_of(high) - low->displacement > cache.line_bytes)
        break;
      lowest = low;
      highest = high;
    }
    write_access(*lowest);
    if (highest != lowest) write_access(*highest);
    for (const TracedAccess& access : accesses.first(count))
      call_bridge(detours_, access_, &access);
    detours_.jump(out_.here());
    return count;
  }

  // One comparison finds that the hint is right, and that the access stays within the line.
  void write_access(const TracedAccess& access) {
    const shared::CacheGeometry& cache = settings().data_cache;
    const int shift = std::countr_zero(cache.line_bytes);
    const auto hint_mask = static_cast<std::int32_t>(Cache::hints_of(cache) - 1);
    if (access.word == 0) {
      out_.move_constant(kRax, access.displacement);
      out_.load(kRcx, at(kHints, 4 * (access.displacement >> shift & hint_mask)), Width::k32);
    } else {
      out_.load(kRax, at(kRecord, kWord * access.word));
      if (access.displacement != 0)
        out_.add_constant(kRax, static_cast<std::int32_t>(access.displacement));
      out_.move(kRcx, kRax, Width::k32);
      out_.shift_right(kRcx, shift);
      hint_mask == UINT16_MAX ? out_.zero_extend_16(kRcx, kRcx)
                              : out_.and_constant(kRcx, hint_mask);
      out_.load(kRcx, indexed(at(kHints), kRcx, 2), Width::k32);
    }
    out_.subtract(kRax, indexed(at(kWays, offsetof(Cache::Way, start)), kRcx, 3));
    out_.compare_constant(kRax, static_cast<std::int32_t>(cache.line_bytes - access.bytes));
    out_.jump_if(kAbove, detours_.here());
    out_.increment(kNow);
    out_.store(indexed(at(kWays, offsetof(Cache::Way, last_use)), kRcx, 3), kNow);
  }

  void write_conditional_branch(const TracedBlock& block) {
    const Memory counter = indexed(
        in_simulator(offsetof(Simulator, counters) + first_counter_of(block.branch_address)),
        kHistory);
    out_.load_byte(kRax, at(kRecord, kHighHalf));
    out_.load_byte(kRcx, counter);
    out_.load_address(kRcx, indexed(at(kRax), kRcx, 1));
    out_.load_byte(kRcx, indexed(in_simulator(offsetof(Simulator, next_counter)), kRcx));
    out_.store_byte(counter, kRcx);
    out_.and_constant(kRcx, 1);
    out_.add(kBranchMisses, kRcx);
    out_.add(edge_count(block.branch_counters + shared::kConditionalMiss), kRcx);
    out_.load_address(kHistory, indexed(at(kRax), kHistory, 1));
    out_.and_constant(kHistory, kHistories - 1);
  }

  void write_indirect_branch(const TracedBlock& block) {
    const Memory last = in_simulator(offsetof(Simulator, last_targets) +
                                     kWord * target_slot_of(block.branch_address));
    out_.load(kRax, at(kRecord, kWord * (block.words - 1)));
    out_.clear(kRcx);
    out_.compare(kRax, last);
    out_.set_if(kNotEqual, kRcx);
    out_.store(last, kRax);
    out_.add(edge_count(block.branch_counters + shared::kIndirectMiss), kRcx);
    out_.load(kRax, in_simulator(offsetof(Simulator, events)));
    out_.increment(at(kRax, kWord * shared::kIndirectBranch));
    out_.add(at(kRax, kWord * shared::kIndirectMiss), kRcx);
  }

  Assembler out_;
  Assembler detours_;
  Assembler dispatches_;
  absl::flat_hash_map<std::uint32_t, const TracedBlock*> blocks_;
  HostCode expected_header_ = nullptr;  // In the last test for a fall-through.
  std::uint32_t last_line_ = 0;
  HostCode entry_ = nullptr;
  HostCode context_change_ = nullptr;
  HostCode access_ = nullptr;
  HostCode fetch_ = nullptr;
  HostCode tail_ = nullptr;
};

std::optional<ReplayWriter> replay_writer;

}  // namespace

void start_replay_code() {
  std::byte* memory = reserve_far(kAllReplayBytes);
  mprotect(memory, kAllReplayBytes, PROT_READ | PROT_WRITE | PROT_EXEC);
  prefer_huge_pages(memory, kAllReplayBytes);
  replay_writer.emplace(reinterpret_cast<HostCode>(memory));
}

std::uint32_t next_replay_header() { return replay_writer->next_header(); }

std::uint32_t add_block_replay(const TracedBlock& block, const ReplayHints& hints) {
  return replay_writer->add_block(block, hints);
}

std::uint32_t add_context_replay(bool next_follows) {
  return replay_writer->add_context(next_follows);
}

void replay(Simulator& simulator) { replay_writer->entry()(&simulator); }

const TracedBlock& block_of_record(std::uint64_t header) {
  return replay_writer->block_of(static_cast<std::uint32_t>(header));
}

}  // namespace callscope::engine
