#include "engine/simulate/simulator.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "engine/runtime/memory.h"
#include "engine/simulate/replay_code.h"
#include "engine/simulate/simulator_state.h"

namespace callscope::engine {
namespace {

// Small enough to stay in the processor's cache. Code checks the limit only at loops, calls and
// returns, so the reservation leaves room for the longest path without any.
constexpr std::size_t kBatchBytes = std::size_t{128} << 10;
constexpr std::size_t kTraceBytes = std::size_t{256} << 20;

std::size_t simulator_bytes() {
  return round_up(sizeof(Simulator) + InstructionCache::bytes_for(settings().instruction_cache) +
                      Cache::bytes_for(settings().data_cache) +
                      Cache::bytes_for(settings().last_cache),
                  kPageBytes);
}

shared::Event use_of(const TracedAccess& access) {
  return access.miss == shared::kReadMiss ? shared::kRead : shared::kWrite;
}

void count_event(Simulator& simulator, shared::EdgeId counters, int event,
                 std::uint64_t amount = 1) {
  simulator.counts->edges[counters + event] += amount;
  simulator.events[event] += amount;
}

void finish_lookups(Simulator& simulator) {
  const std::span lookups =
      std::span(simulator.lookups).first(std::exchange(simulator.lookup_count, 0));
  const Cache cache = simulator.last_cache;
  std::uint64_t* const edges = simulator.counts->edges.data();
  std::uint64_t now = simulator.now;
  for (const LastLevelLookup& lookup : lookups) cache.prefetch_way(lookup.address);
  for (const LastLevelLookup& lookup : lookups) {
    ++edges[lookup.counters + lookup.miss];
    ++lookup.events[lookup.miss];
    if (!cache.misses(lookup.address, lookup.bytes, now)) continue;
    ++edges[lookup.counters + lookup.miss + 1];
    ++lookup.events[lookup.miss + 1];
  }
  simulator.now = now;
}

[[gnu::always_inline]] inline void count_miss(Simulator& simulator, Address address,
                                              std::uint16_t bytes, shared::EdgeId counters,
                                              shared::Event miss) {
  simulator.last_cache.prefetch_hint(address);
  simulator.lookups[simulator.lookup_count++] = {address, simulator.events, counters, bytes, miss};
  if (simulator.lookup_count == simulator.lookups.size()) finish_lookups(simulator);
}

[[gnu::always_inline]] inline void touch(Simulator& simulator, const TracedAccess& access,
                                         Address address, std::uint32_t bytes) {
  if (simulator.data_cache.misses(address, bytes, simulator.now)) {
    count_miss(simulator, address, bytes, access.counters, access.miss);
  }
}

// Touching the same lines again changes nothing, unless they can evict one another.
void touch_elements(Simulator& simulator, const TracedTail& tail, const std::uint64_t* addresses,
                    std::uint64_t elements, bool goes_down) {
  const shared::CacheGeometry& cache = settings().data_cache;
  const std::span accesses = std::span(tail.accesses).first(tail.access_count);
  const bool may_evict = cache.ways < accesses.size();
  for (const TracedAccess& access : accesses)
    count_event(simulator, tail.counters, use_of(access), elements);
  for (std::uint64_t element = 0; element < elements;) {
    std::uint32_t in_same_lines = may_evict ? 0 : UINT32_MAX;
    for (std::size_t index = 0; index < accesses.size(); ++index) {
      const std::uint32_t bytes = accesses[index].bytes;
      const Address address = addresses[index] + (goes_down ? -element : element) * bytes;
      touch(simulator, accesses[index], address, bytes);
      const std::uint32_t before = address & (cache.line_bytes - 1);
      const bool crosses = before + bytes > cache.line_bytes;
      const std::uint32_t room = goes_down ? before : cache.line_bytes - before - bytes;
      in_same_lines = std::min(in_same_lines, crosses ? 0 : room >> std::countr_zero(bytes));
    }
    element += 1 + std::uint64_t{in_same_lines};
  }
}

void predict(Simulator& simulator, const TracedTail& tail, bool taken) {
  std::uint8_t& counter = simulator.counters[first_counter_of(tail.address) + simulator.history];
  counter = kNextCounter[2 * counter + (taken ? 1 : 0)];
  simulator.history = (2 * simulator.history + (taken ? 1 : 0)) % kHistories;
  count_event(simulator, tail.counters, shared::kConditionalBranch);
  count_event(simulator, tail.counters, shared::kConditionalMiss, counter % 2);
}

// A `rep` has a branch on its count before each element, and one on its comparison after it. Once
// the history is full of them, the predictor changes no more.
void repeat_elements(Simulator& simulator, const TracedTail& tail, const std::uint64_t* addresses,
                     std::uint64_t elements, bool goes_down, bool stops_early) {
  constexpr std::uint64_t kUntilSteady = 12;
  *simulator.instructions += elements - (stops_early ? 1 : 0);
  if (settings().simulates_caches) touch_elements(simulator, tail, addresses, elements, goes_down);
  if (!settings().simulates_branches) return;
  const std::uint64_t taken = elements * (tail.compares ? 2 : 1) - (stops_early ? 1 : 0);
  const std::uint64_t predicted = std::min(taken, kUntilSteady);
  for (std::uint64_t done = 0; done < predicted; ++done) predict(simulator, tail, true);
  count_event(simulator, tail.counters, shared::kConditionalBranch, taken - predicted);
}

std::int64_t element_of(const std::uint64_t* vector, int lane, int bytes) {
  if (bytes == 8) return static_cast<std::int64_t>(vector[lane]);
  return static_cast<std::int32_t>(vector[lane / 2] >> (lane % 2 * 32));
}

// As in Callgrind, each chosen element is an access. Callgrind has no AVX-512, whose masked
// neighbours count as one access here, like the whole vector.
void touch_lanes(Simulator& simulator, const TracedTail& tail, const std::uint64_t* words) {
  const Lanes& lanes = tail.lanes;
  const auto use = [&](std::int64_t offset, std::int64_t bytes) {
    count_event(simulator, tail.counters, use_of(tail.accesses[0]));
    touch(simulator, tail.accesses[0], words[0] + offset, bytes);
  };
  const std::uint64_t* mask = words + 1;
  if (lanes.has_bit_mask && lanes.index_bytes == 0) {
    const std::uint64_t chosen = *mask & UINT64_MAX >> (64 - lanes.count);
    if (chosen == 0) return;
    const std::int64_t first = lanes.is_packed ? 0 : std::countr_zero(chosen);
    const std::int64_t end =
        lanes.is_packed ? std::popcount(chosen) : 64 - std::countl_zero(chosen);
    return use(first * lanes.bytes, (end - first) * lanes.bytes);
  }
  const std::uint64_t* indexes = mask + TracedTail::kMaskWords;
  for (int lane = 0; lane < lanes.count; ++lane) {
    if (lanes.has_bit_mask ? (*mask >> lane & 1) == 0 : element_of(mask, lane, lanes.bytes) >= 0)
      continue;
    use(lanes.index_bytes == 0 ? std::int64_t{lane} * lanes.bytes
                               : element_of(indexes, lane, lanes.index_bytes) << lanes.scale_shift,
        lanes.bytes);
  }
}

}  // namespace

void simulate_access(Simulator& simulator, const TracedAccess& access,
                     const std::uint64_t* record) {
  touch(simulator, access, (access.word == 0 ? 0 : record[access.word]) + access.displacement,
        access.bytes);
}

void simulate_fetch(Simulator& simulator, const TracedFetch& fetch) {
  const InstructionCache& cache = simulator.instruction_cache;
  bool misses = cache.misses(fetch.address, fetch.first_line, simulator.now);
  if (fetch.last_line != fetch.first_line) {
    misses |= cache.misses(fetch.address + fetch.bytes - 1, fetch.last_line, simulator.now);
  }
  if (misses) count_miss(simulator, fetch.address, fetch.bytes, fetch.counters, shared::kFetchMiss);
}

void simulate_tail(Simulator& simulator, const TracedTail& tail, const std::uint64_t* record) {
  const std::uint64_t* words = record + tail.first_word;
  if (!tail.repeats) return touch_lanes(simulator, tail, words);
  const std::uint64_t* after = words + tail.access_count;
  const std::uint64_t elements =
      (after[0] - after[1]) & (tail.has_32_bit_count ? UINT32_MAX : UINT64_MAX);
  const bool stops_early = *record >> 8 * kHighHalf != 0 && elements != 0;
  repeat_elements(simulator, tail, words, elements, after[2] < words[0], stops_early);
  if (settings().simulates_branches) predict(simulator, tail, false);
}

void start_simulator(Thread& thread) {
  if (!settings().simulates()) return;
  if (thread.simulator == nullptr) {
    thread.simulator = reinterpret_cast<Simulator*>(reserve_far(simulator_bytes() + kTraceBytes));
  }
  Simulator& simulator = *thread.simulator;
  system_call(SYS_madvise, &simulator, simulator_bytes(), MADV_DONTNEED);
  auto* tables = reinterpret_cast<std::byte*>(&simulator + 1);
  simulator.next_counter = kNextCounter;
  simulator.counts = &thread.counts;
  simulator.data_cache = {settings().data_cache, tables};
  simulator.data_ways = simulator.data_cache.ways();
  simulator.data_hints = simulator.data_cache.hints();
  simulator.last_cache = {settings().last_cache, tables};
  simulator.instruction_cache = {settings().instruction_cache, simulator.line_uses.data(), tables};
  simulator.trace = as_word(&simulator) + simulator_bytes();
  thread.state.trace_limit = simulator.trace + kBatchBytes;
  thread.state.trace_limit_at_returns = thread.state.trace_limit + kBatchBytes;
}

void empty_caches(Thread& thread) {
  system_call(SYS_madvise, thread.simulator->line_uses.data(),
              simulator_bytes() - offsetof(Simulator, line_uses), MADV_DONTNEED);
}

Address begin_trace(Thread& thread, shared::NodeId context) {
  thread.simulator->instructions = &thread.counts.nodes[context].instructions;
  thread.simulator->events = thread.counts.node_events[context].data();
  return thread.simulator->trace;
}

Address simulate_trace(Thread& thread, Address end) {
  // A cut record may lie there.
  auto& after = *pointer_to<std::uint64_t>(end);
  const std::uint64_t kept = std::exchange(after, kEndOfTrace);
  replay(*thread.simulator);
  finish_lookups(*thread.simulator);
  after = kept;
  return thread.simulator->trace;
}

void simulate_cut_record(Thread& thread, Address record, std::uint32_t instructions) {
  if (instructions == 0) return;
  Simulator& simulator = *thread.simulator;
  const auto* words = pointer_to<const std::uint64_t>(record);
  const TracedBlock& block = block_of_record(*words);
  *simulator.instructions += instructions;
  for (const TracedFetch& fetch : block.fetches) {
    if (fetch.index < instructions) simulate_fetch(simulator, fetch);
  }
  for (const TracedAccess& access : block.accesses) {
    if (access.index >= instructions) break;
    ++simulator.events[use_of(access)];
    simulate_access(simulator, access, words);
  }
  finish_lookups(simulator);
}

void simulate_cut_repeat(Thread& thread, Address record, std::uint64_t elements) {
  constexpr std::uint64_t kDirectionFlag = 0x400;
  const auto* words = pointer_to<const std::uint64_t>(record);
  const TracedTail& tail = *block_of_record(*words).tail;
  repeat_elements(*thread.simulator, tail, words + tail.first_word, elements,
                  (thread.state.flags & kDirectionFlag) != 0, false);
  finish_lookups(*thread.simulator);
}

}  // namespace callscope::engine
