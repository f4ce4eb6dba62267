#include "engine/translate/code_guards.h"

#include <sys/mman.h>

#include <atomic>
#include <map>
#include <set>

#include "engine/translate/code_cache.h"

namespace callscope::engine {
namespace {

// This many take about as long as translating a page again.
constexpr std::uint64_t kSamplesForGuard = 32;
// Each may add two to the process's mappings, which the kernel limits to about 65,000.
constexpr std::size_t kMostGuards = 4096;
// A guard that lasts this long has paid for itself. Code is never reused, so only the first few are
// forgiven for being lifted.
constexpr std::uint64_t kPayingNanoseconds = 2'000'000;
constexpr int kMostForgivenGuards = 1024;

struct PageHeat {
  std::uint64_t samples = 0;
  std::uint64_t samples_for_guard = kSamplesForGuard;
  std::uint64_t guarded_at = 0;
};

std::map<Address, PageHeat> sampled_pages;
std::set<Address> guarded_pages;
std::atomic<Address> guarded_from;
std::atomic<Address> guarded_to;
int forgiven_guards;
bool guards_are_over;

void publish_bounds() {
  guarded_from = guarded_pages.empty() ? 0 : *guarded_pages.begin();
  guarded_to = guarded_pages.empty() ? 0 : *guarded_pages.rbegin() + kPageBytes;
}

// A thread that blocks faults, and is in a system call, lifts all guards before it goes on.
bool all_threads_allow_guard(const Place& place) {
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    if (!thread->in_use) continue;
    const Address stack_pointer = (*thread)[kRsp];
    if (stack_pointer >= place.region_start && stack_pointer < place.region_end) return false;
    if (!std::atomic_ref(thread->signals.blocks_faults)) continue;
    thread->counts.header.interrupt(shared::kCodeChanged);
    if (thread->counts.header.settled == 0) return false;
  }
  return true;
}

void set_next_threshold(PageHeat& heat) {
  const bool has_paid = monotonic_nanoseconds() - heat.guarded_at >= kPayingNanoseconds;
  if (has_paid && forgiven_guards < kMostForgivenGuards) {
    ++forgiven_guards;
  } else {
    heat.samples_for_guard *= 2;
  }
}

void retranslate(Address page) {
  code_cache().discard_checked_code(page, page + kPageBytes);
  interrupt_all_threads(shared::kCodeChanged);
}

}  // namespace

bool may_have_guards(Address start, Address end) {
  return start < guarded_to && end > guarded_from;
}

void note_faults_blocked(Thread& thread, bool are_blocked) {
  if (std::atomic_ref(thread.signals.blocks_faults).exchange(are_blocked) != are_blocked &&
      are_blocked) {
    thread.counts.header.interrupt(shared::kCodeChanged);
  }
}

bool is_guarded(Address address) { return guarded_pages.contains(round_down(address, kPageBytes)); }

void guard_if_hot(Thread& thread, Address address) {
  thread.state.heat = kHeatPerBlock;
  const Address page = round_down(address, kPageBytes);
  const Place place = locate(address);
  if (guards_are_over || !place.can_be_guarded || is_guarded(page)) return;
  PageHeat& heat = sampled_pages[page];
  if (++heat.samples < heat.samples_for_guard) return;
  heat.samples = 0;
  if (guarded_pages.size() == kMostGuards || !all_threads_allow_guard(place) ||
      failed(system_call(SYS_mprotect, page, kPageBytes, PROT_READ | PROT_EXEC))) {
    return;
  }
  heat.guarded_at = monotonic_nanoseconds();
  guarded_pages.insert(page);
  publish_bounds();
  retranslate(page);
}

bool lift_guards(Address start, Address end) {
  const auto first = guarded_pages.lower_bound(round_down(start, kPageBytes));
  auto last = first;
  for (; last != guarded_pages.end() && *last < end; ++last) {
    retranslate(*last);
    set_next_threshold(sampled_pages[*last]);
    if (failed(system_call(SYS_mprotect, *last, kPageBytes, PROT_READ | PROT_WRITE | PROT_EXEC))) {
      fail("cannot make generated code writable again");
    }
  }
  if (first == last) return false;
  guarded_pages.erase(first, last);
  publish_bounds();
  return true;
}

// Another thread may have lifted it since.
bool lift_guard_for_write(Address address) {
  const auto found = sampled_pages.find(round_down(address, kPageBytes));
  if (found == sampled_pages.end() || found->second.guarded_at == 0) return false;
  return lift_guards(address, address + 1) || is_writable_code(address);
}

void lift_guards_for_good() {
  guards_are_over = true;
  lift_guards();
}

void forget_guards(Address start, Address end) {
  sampled_pages.erase(sampled_pages.lower_bound(start), sampled_pages.lower_bound(end));
  if (!may_have_guards(start, end)) return;
  guarded_pages.erase(guarded_pages.lower_bound(start), guarded_pages.lower_bound(end));
  publish_bounds();
  interrupt_all_threads(shared::kCodeChanged);
}

}  // namespace callscope::engine
