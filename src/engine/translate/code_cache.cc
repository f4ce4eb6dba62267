#include "engine/translate/code_cache.h"

#include <sys/mman.h>

#include <algorithm>

namespace callscope::engine {

namespace {

// Neighbouring code has neighbouring buckets, which keeps lookups in the processor's cache.
constexpr std::size_t kBucketCount = std::size_t{1} << 22;
constexpr std::size_t kBytesPerBucket = 16;

}  // namespace

CodeCache* the_code_cache;

CodeCache::CodeCache(std::byte* memory, Thread& first_thread)
    : code(reinterpret_cast<HostCode>(memory), kCodeBytes),
      stubs(reinterpret_cast<HostCode>(memory + kCodeBytes), kStubBytes - kSideBytes),
      side_paths(stubs.start() + kStubBytes - kSideBytes, kSideBytes),
      detours(reinterpret_cast<HostCode>(memory + kBytes), kDetourBytes),
      only_thread_(&first_thread),
      data_(memory + kCodeBytes + kStubBytes),
      data_end_(memory + kBytes),
      buckets_(reinterpret_cast<BlockId*>(reserve_far(kBucketCount * sizeof(BlockId)))) {
  if (mprotect(memory, kCodeBytes + kStubBytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    fail("this system forbids memory that is both writable and executable");
  }
  mprotect(detours.start(), bytes() - kBytes, PROT_READ | PROT_WRITE | PROT_EXEC);
  prefer_huge_pages(code.start(), kCodeBytes, 0);
  prefer_huge_pages(stubs.start(), kStubBytes - kSideBytes);
  prefer_huge_pages(data_, kDataBytes, kHugePageBytes);
  prefer_huge_pages(detours.start(), bytes() - kBytes, 0);
}

void CodeCache::check_room() const {
  for (const Assembler* area : {&code, &stubs, &side_paths, &detours}) area->check_room();
}

std::int64_t CodeCache::weight_before(BlockId block, std::uint16_t index) const {
  const Variant its = blocks[block].variant;
  if (!its.counts() || !its.simulates()) return index;
  std::int64_t weight = 0;
  for (std::uint16_t before = 0; before < index; ++before) {
    weight += shared::pack(fixed_events[blocks[block].first_fixed_events + before]);
  }
  return weight;
}

void* CodeCache::allocate_bytes(std::size_t count) {
  std::byte* start = data_;
  data_ += round_up(count, 16);
  if (data_ > data_end_) fail("the program generated more code than can be counted");
  return start;
}

CallSite* CodeCache::add_call_site(BlockId block, Address return_address,
                                   const std::uint8_t* continuation) {
  Run& run = runs[blocks[block].run];
  CallSite* site = allocate<CallSite>();
  *site = {.return_address = return_address,
           .continuation = run.is_discarded ? return_to_engine : continuation,
           .context_key = 0,
           .weight = blocks[block].uncharged + blocks[block].weight,
           .next_in_run = run.calls,
           .block = block};
  run.calls = site;
  return site;
}

BlockId* CodeCache::link_to(Address address, Variant wanted) const {
  BlockId* link = &buckets_[address / kBytesPerBucket % kBucketCount];
  while (*link != 0 &&
         (blocks[*link - 1].address != address || blocks[*link - 1].variant != wanted)) {
    link = &blocks[*link - 1].next_in_bucket;
  }
  return link;
}

BlockId CodeCache::find_block(Address address) const { return *link_to(address, variant) - 1; }

void CodeCache::register_block(BlockId id) {
  BlockId* link = link_to(blocks[id].address, variant);
  if (*link != 0) blocks[id].next_in_bucket = blocks[*link - 1].next_in_bucket;
  *link = id + 1;
}

void CodeCache::register_run(RunId id) {
  const Run& run = runs[id];
  if (run.is_stable) {
    run.area->runs.push_back(id);
  } else {
    checked_runs_.emplace(run.start, id);
  }
}

EdgeId CodeCache::edge_at(BlockId block, std::uint16_t index, EdgeKind kind) {
  EdgeId& edge =
      edges_at_instructions_[std::uint64_t{block} << 32 | index << 8 | static_cast<int>(kind)];
  if (edge == 0) edge = log_edge({block, kNone, index, kind});
  return edge;
}

bool CodeCache::outlives(BlockId from, BlockId to) const {
  const Run& source = runs[blocks[from].run];
  const Run& target = runs[blocks[to].run];
  return !source.is_stable || !target.is_stable || source.area != target.area;
}

void CodeCache::remember_link(ExitId exit, Address target, BlockId to) {
  if (!outlives(exits[exit].block, to)) return;
  Run& run = runs[blocks[to].run];
  links_.push_back({exit, run.first_link, target});
  run.first_link = links_.size() - 1;
}

void CodeCache::discard_run(RunId id) {
  Run& run = runs[id];
  if (run.is_discarded) return;
  run.is_discarded = true;
  for (BlockId block = run.first_block; block != run.end_block; ++block) {
    BlockId* link = link_to(blocks[block].address, blocks[block].variant);
    if (*link == block + 1) *link = blocks[block].next_in_bucket;
  }
  for (CallSite* site = run.calls; site != nullptr; site = site->next_in_run) {
    site->continuation = return_to_engine;
  }
  for (std::uint32_t link = run.first_link; link != kNone; link = links_[link].next) {
    Exit& exit = exits[links_[link].exit];
    if (exit.kind == ExitKind::kIndirectJump || exit.kind == ExitKind::kIndirectCall) {
      exit.indirect->erase(links_[link].target);
    } else {
      Assembler::retarget(exit.patch, exit.stub);
      exit.linked = nullptr;
    }
  }
  const auto [first, last] = checked_runs_.equal_range(run.start);
  const auto listed =
      std::find_if(first, last, [id](const auto& entry) { return entry.second == id; });
  if (listed != last) checked_runs_.erase(listed);
}

// Stable code does not check itself, so a thread that is inside it must be called out.
void CodeCache::discard_area(CodeArea& area) {
  if (area.runs.empty()) return;
  for (const RunId run : area.runs) discard_run(run);
  area.runs = {};
  interrupt_all_threads(shared::kCodeChanged);
}

template <typename Visit>
void CodeCache::for_checked_runs(Address start, Address end, const Visit& visit) {
  auto next = checked_runs_.lower_bound(start - std::min<Address>(start, kMaxRunBytes));
  while (next != checked_runs_.end() && next->first < end) {
    const RunId id = (next++)->second;
    if (runs[id].end > start) visit(id);
  }
}

void CodeCache::discard_checked_code(Address start, Address end) {
  for_checked_runs(start, end, [this](RunId id) { discard_run(id); });
}

void CodeCache::suspend_checked_code(Address start, Address end, bool suspended) {
  for_checked_runs(start, end, [&](RunId id) {
    Run& run = runs[id];
    if (run.start < start || run.end > end) {
      discard_run(id);  // Its other pages may change their protection on their own.
    } else if (run.is_suspended != suspended) {
      run.is_suspended = suspended;
      for (std::uint32_t check = run.first_check; check != run.end_check; ++check) {
        *check_bytes[check] ^= 0xff;
      }
    }
  });
}

void CodeCache::share_between_threads() {
  if (only_thread_ == nullptr) return;
  only_thread_ = nullptr;
  count_call = nullptr;
  for (RunId run = 0; run < runs.size(); ++run) discard_run(run);
  interrupt_all_threads(shared::kCodeChanged);
}

const FaultPoint& CodeCache::fault_point_for(const std::uint8_t* address) const {
  const auto offset = static_cast<std::uint32_t>(address - code.start());
  return *std::prev(std::ranges::upper_bound(fault_points, offset, {}, &FaultPoint::code_offset));
}

}  // namespace callscope::engine
