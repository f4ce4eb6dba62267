// Translated code calls in here with the program's vector registers and direction flag live, so
// this file is compiled without vectors, calls no library and copies nothing large.
#include "engine/simulate/simulator.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "engine/runtime/memory.h"
#include "engine/simulate/simulator_state.h"

namespace callscope::engine {
namespace {

constexpr std::uint64_t kDirectionFlag = 0x400;

// Returns how many bytes the tables take.
std::size_t lay_out_tables(Simulator& simulator) {
  std::byte* next = simulator.tables;
  const std::size_t last_hints = std::bit_ceil(2 * settings().last_cache.lines());
  simulator.instruction_sets = {settings().instruction_cache, next};
  simulator.data_cache = {settings().data_cache, simulator.data_hints, next};
  simulator.last_cache = {
      settings().last_cache, {take_table<std::uint32_t>(next, last_hints), last_hints}, next};
  return round_up(next - simulator.tables, kPageBytes);
}

std::int64_t element_of(const std::uint64_t* vector, int lane, int bytes) {
  if (bytes == 8) return static_cast<std::int64_t>(vector[lane]);
  return static_cast<std::int32_t>(vector[lane / 2] >> (lane % 2 * 32));
}

// One visit from translated code.
class Simulation {
 public:
  Simulation(Thread& thread, Clock clock)
      : thread_(thread), simulator_(simulator_of(thread)), clock_(clock) {}

  // Ends the visit.
  [[nodiscard]] Clock clock() const { return clock_; }

  void fetch(const ProbedFetch& fetch) {
    const Sets& sets = simulator_.instruction_sets;
    const Address last_byte = fetch.address + fetch.bytes - 1;
    const auto misses = [&](Address address, std::uint32_t line) {
      Way* way = simulator_.code_ways[line];
      way == nullptr ? load_code(sets.first_way_of(address), line)
                     : void(way->last_use = clock_ += kTick);
      return way == nullptr;
    };
    const bool first_misses = misses(fetch.address, fetch.first_line);
    if (misses(last_byte, fetch.last_line) || first_misses) count_fetch_miss(fetch);
  }

  void load_code(std::uint32_t first_way, std::uint32_t line) {
    Way& way = simulator_.instruction_sets.oldest(first_way);
    simulator_.code_ways[line] = &way;
    simulator_.code_ways[std::exchange(way, {clock_ += kTick, line}).line] = nullptr;
  }

  void count_fetch_miss(const ProbedFetch& fetch) {
    count_miss(fetch.address, fetch.address + fetch.bytes - 1, fetch.counters, shared::kFetchMiss);
  }

  void touch(const ProbedAccess& access, Address address, std::uint32_t bytes) {
    const Address last_byte = address + bytes - 1;
    if (misses(simulator_.data_cache, address, last_byte)) {
      count_miss(address, last_byte, access.counters, access.miss);
    }
  }

  // A `rep` has a branch on its count before each element, and one on its comparison after it.
  // Once the history is full of them, the predictor changes no more.
  void repeat(std::uint64_t elements, bool goes_down, bool stops_early) {
    constexpr std::uint64_t kUntilSteady = 12;
    const VaryingInstruction& instruction = varying();
    const std::uint64_t unfinished = stops_early ? 1 : 0;
    thread_.counts.event(context(instruction.counters), shared::kInstruction) +=
        elements - unfinished;
    if (settings().simulates_caches) touch_elements(elements, goes_down);
    if (!settings().simulates_branches) return;
    const std::uint64_t taken = elements * (instruction.compares ? 2 : 1) - unfinished;
    const std::uint64_t predicted = std::min(taken, kUntilSteady);
    for (std::uint64_t done = 0; done < predicted; ++done) predict(true);
    count(shared::kConditionalBranch, taken - predicted);
  }

  void predict(bool taken) {
    const auto history = static_cast<std::uint8_t>(clock_);
    std::uint8_t& counter = simulator_.counters[first_counter_of(varying().address) + history];
    count(shared::kConditionalBranch, 1);
    count(shared::kConditionalMiss, taken == (counter > kSurelyTaken / 2) ? 0 : 1);
    counter = std::clamp<int>(counter + (taken ? 1 : -1), 0, kSurelyTaken);
    clock_ += static_cast<std::uint8_t>(2 * history + (taken ? 2 : 0)) - history;
  }

  // As in Callgrind, each chosen element is an access. Callgrind has no AVX-512, whose masked
  // neighbours count as one access here, like the whole vector.
  void touch_lanes() {
    const VaryingOperands& operands = simulator_.operands;
    const Lanes& lanes = varying().lanes;
    const auto use = [&](std::int64_t offset, std::int64_t bytes) {
      count(use_of(varying().accesses[0]), 1);
      touch(varying().accesses[0], operands.addresses[0] + offset, bytes);
    };
    const std::uint64_t* mask = operands.mask.data();
    if (lanes.has_bit_mask && lanes.index_bytes == 0) {
      const std::uint64_t chosen = *mask & UINT64_MAX >> (64 - lanes.count);
      if (chosen == 0) return;
      const std::int64_t first = lanes.is_packed ? 0 : std::countr_zero(chosen);
      const std::int64_t end =
          lanes.is_packed ? std::popcount(chosen) : 64 - std::countl_zero(chosen);
      return use(first * lanes.bytes, (end - first) * lanes.bytes);
    }
    for (int lane = 0; lane < lanes.count; ++lane) {
      if (lanes.has_bit_mask ? (*mask >> lane & 1) == 0 : element_of(mask, lane, lanes.bytes) >= 0)
        continue;
      use(lanes.index_bytes == 0
              ? std::int64_t{lane} * lanes.bytes
              : element_of(operands.indexes.data(), lane, lanes.index_bytes) << lanes.scale_shift,
          lanes.bytes);
    }
  }

 private:
  static shared::Event use_of(const ProbedAccess& access) {
    return access.miss == shared::kReadMiss ? shared::kRead : shared::kWrite;
  }

  [[nodiscard]] const VaryingInstruction& varying() const {
    return *simulator_.operands.instruction;
  }
  [[nodiscard]] shared::NodeId context(shared::EdgeId counters) const {
    return counters == 0 ? shared::kRootNode : thread_.context();
  }

  void count(shared::Event event, std::uint64_t amount) {
    thread_.counts.edges[varying().counters + event] += amount;
    thread_.counts.event(context(varying().counters), event) += amount;
  }

  // An access over two lines uses both, and is at most one miss.
  template <typename Hint>
  bool misses(const Cache<Hint>& cache, Address first_byte, Address last_byte) {
    bool has_missed = false;
    const Address last = cache.start_of(last_byte);
    for (Address line = cache.start_of(first_byte);; line = last) {
      has_missed |= cache.misses(line, clock_ += kTick);
      if (line == last) return has_missed;
    }
  }

  void count_miss(Address first_byte, Address last_byte, shared::EdgeId counters,
                  std::uint32_t miss) {
    const Cache<std::uint32_t>& cache = simulator_.last_cache;
    std::uint64_t* at_instruction = &thread_.counts.edges[counters + miss];
    std::uint64_t* in_context = &thread_.counts.node_events[0][context(counters)][miss];
    ++at_instruction[0];
    ++in_context[0];
    // Looking twice at one line costs less than a branch on whether there are two.
    const bool is_hit = cache.hits_hinted_way(cache.start_of(first_byte), clock_ + kTick) &&
                        cache.hits_hinted_way(cache.start_of(last_byte), clock_ + 2 * kTick);
    if (!is_hit)
      count_last_level(thread_, clock_, first_byte, last_byte, at_instruction, in_context);
    clock_ += 2 * kTick;
  }

  [[gnu::noinline, gnu::flatten]] static void count_last_level(Thread& thread, Clock clock,
                                                               Address first_byte,
                                                               Address last_byte,
                                                               std::uint64_t* at_instruction,
                                                               std::uint64_t* in_context) {
    if (Simulation(thread, clock).misses(simulator_of(thread).last_cache, first_byte, last_byte)) {
      ++at_instruction[1];
      ++in_context[1];
    }
  }

  // Touching the same lines again changes nothing, unless they can evict one another.
  void touch_elements(std::uint64_t elements, bool goes_down) {
    const shared::CacheGeometry& cache = settings().data_cache;
    const std::span accesses = std::span(varying().accesses).first(varying().access_count);
    const bool may_evict = cache.ways < accesses.size();
    for (const ProbedAccess& access : accesses) count(use_of(access), elements);
    for (std::uint64_t element = 0; element < elements;) {
      std::uint32_t in_same_lines = may_evict ? 0 : UINT32_MAX;
      for (std::size_t index = 0; index < accesses.size(); ++index) {
        const std::uint32_t bytes = accesses[index].bytes;
        const Address address =
            simulator_.operands.addresses[index] + (goes_down ? -element : element) * bytes;
        touch(accesses[index], address, bytes);
        const std::uint32_t before = address & (cache.line_bytes - 1);
        const bool crosses = before + bytes > cache.line_bytes;
        const std::uint32_t room = goes_down ? before : cache.line_bytes - before - bytes;
        in_same_lines = std::min(in_same_lines, crosses ? 0 : room >> std::countr_zero(bytes));
      }
      element += 1 + std::uint64_t{in_same_lines};
    }
  }

  Thread& thread_;
  Simulator& simulator_;
  Clock clock_;
};

}  // namespace

[[gnu::flatten]] Clock simulate_fetch(Thread& thread, const ProbedFetch& fetch,
                                      std::uint64_t /*scratch*/, Clock clock) {
  Simulation simulation(thread, clock);
  simulation.fetch(fetch);
  return simulation.clock();
}

[[gnu::flatten]] Clock simulate_code_miss(Thread& thread, const ProbedFetch& fetch,
                                          std::uint64_t first_way, Clock clock) {
  Simulation simulation(thread, clock);
  simulation.load_code(first_way, fetch.last_line);
  simulation.count_fetch_miss(fetch);
  return simulation.clock();
}

[[gnu::flatten]] Clock simulate_accesses(Thread& thread, const ProbedAccess* group, Address lowest,
                                         Clock clock) {
  Simulation simulation(thread, clock);
  do {
    simulation.touch(*group, lowest + group->offset, group->bytes);
  } while (group++->is_last == 0);
  return simulation.clock();
}

Clock simulate_lanes(Thread& thread, const void* /*data*/, std::uint64_t /*scratch*/, Clock clock) {
  Simulation simulation(thread, clock);
  simulation.touch_lanes();
  return simulation.clock();
}

Clock simulate_repeat(Thread& thread, const void* /*data*/, std::uint64_t count_left, Clock clock) {
  const VaryingOperands& operands = simulator_of(thread).operands;
  const VaryingInstruction& instruction = *operands.instruction;
  const std::uint64_t elements =
      (operands.count - count_left) & (instruction.has_32_bit_count ? UINT32_MAX : UINT64_MAX);
  Simulation simulation(thread, clock);
  simulation.repeat(elements, (__builtin_ia32_readeflags_u64() & kDirectionFlag) != 0,
                    instruction.compares && operands.stops_early && elements != 0);
  if (settings().simulates_branches) simulation.predict(false);
  return simulation.clock();
}

void simulate_cut_repeat(Thread& thread, std::uint64_t elements) {
  Simulation simulation(thread, thread.state.clock);
  simulation.repeat(elements, (thread.state.flags & kDirectionFlag) != 0, false);
  thread.state.clock = simulation.clock();
}

Clock spill_running(Thread& thread, const std::int64_t& uncharged, std::uint64_t /*scratch*/,
                    Clock clock) {
  const std::uint64_t idle = kIdlePackedRunning - uncharged;
  charge_packed(thread,
                static_cast<std::int64_t>(std::exchange(thread.state.running, idle) - idle));
  return clock;
}

Clock spill_context(Thread& thread, const void* /*data*/, std::uint64_t /*scratch*/, Clock clock) {
  charge_packed(thread, 0);
  return clock;
}

void charge_packed(Thread& thread, std::int64_t packed) {
  const shared::NodeId context = thread.context();
  std::uint64_t& word = thread.counts.nodes[context].instructions += packed;
  if (word <= INT64_MAX) return;
  shared::unpack(std::exchange(word, 0), [&](shared::Event event, std::uint64_t count) {
    thread.counts.event(context, event) += count;
  });
}

std::size_t simulator_bytes() { return settings().simulates() ? sizeof(Simulator) : 0; }

void start_simulator(Thread& thread) {
  if (!settings().simulates()) return;
  Simulator& simulator = simulator_of(thread);
  std::byte* tables = simulator.tables;
  if (tables == nullptr) tables = reserve_far(lay_out_tables(simulator));
  system_call(SYS_madvise, &simulator, offsetof(Simulator, code_ways), MADV_DONTNEED);
  simulator.tables = tables;
  thread.state.clock = 0;
  empty_caches(thread);
}

void empty_caches(Thread& thread) {
  Simulator& simulator = simulator_of(thread);
  system_call(SYS_madvise, &simulator.code_ways, sizeof simulator.code_ways, MADV_DONTNEED);
  system_call(SYS_madvise, simulator.tables, lay_out_tables(simulator), MADV_DONTNEED);
  simulator.data_cache.reset_hints();
}

}  // namespace callscope::engine
