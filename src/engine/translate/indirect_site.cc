#include "engine/translate/indirect_site.h"

#include <algorithm>
#include <bit>
#include <span>

#include "engine/translate/code_cache.h"

namespace callscope::engine {
namespace {

constexpr Address kNoTarget = 0x8000'0000'0000'0000;  // Not an address, so nothing jumps to it.
constexpr IndirectSite::Entry kEmpty{kNoTarget, nullptr};
IndirectSite::Entry empty_table = kEmpty;

// Probes run on past the last home instead of wrapping, and the final entry stays empty.
std::uint32_t entries_for(std::uint32_t capacity) { return capacity + capacity / 2 + 1; }

}  // namespace

IndirectSite::IndirectSite() : table(&empty_table) {}

IndirectSite::Entry* IndirectSite::at_hash(std::uint32_t hash) const {
  return table + (hash & byte_mask) / sizeof(Entry);
}

IndirectSite::Entry* IndirectSite::probe(Address target) const {
  const auto ends_probe = [target](const Entry* entry) {
    return entry->code == nullptr || entry->target == target;
  };
  if (ends_probe(home(target))) return home(target);
  Entry* entry = at_hash(static_cast<std::uint32_t>(target) * kMultiplier >> kShift);
  while (!ends_probe(entry)) ++entry;
  return entry;
}

bool IndirectSite::place(Address target, const std::uint8_t* code) {
  Entry* entry = probe(target);
  if (table == &empty_table || entry == table + entries_for(capacity()) - 1) return false;
  __atomic_store_n(&entry->code, code, __ATOMIC_RELEASE);
  __atomic_store_n(&entry->target, target, __ATOMIC_RELEASE);
  ++used;
  return true;
}

void IndirectSite::insert(Address target, const std::uint8_t* code) {
  // A second probe is a branch that the processor mispredicts, so spend memory to make it rare.
  const bool collides = home(target)->code != nullptr;
  if (collides && capacity() < 8 * (used + 1)) rebuild();
  while (!place(target, code)) rebuild();
}

void IndirectSite::erase(Address target) {
  if (contains(target)) probe(target)->target = kNoTarget;
}

// The old table stays, since another thread may be reading it. The table never shrinks, and it is
// published before its mask, so that no mask is ever too large for the table that is read after it.
void IndirectSite::rebuild() {
  const std::span old(table, table == &empty_table ? 0 : entries_for(capacity()));
  const auto is_live = [](const Entry& entry) { return entry.target != kNoTarget; };
  const auto live = static_cast<std::uint32_t>(std::ranges::count_if(old, is_live));
  const std::uint32_t grown = live < used ? capacity() : 2 * capacity();
  const std::uint32_t new_capacity = old.empty() ? 1 : std::max(grown, std::bit_ceil(2 * live + 2));
  IndirectSite next;
  next.table = code_cache().allocate<Entry>(entries_for(new_capacity));
  next.byte_mask = (new_capacity - 1) * sizeof(Entry);
  std::fill_n(next.table, entries_for(new_capacity), kEmpty);
  for (const Entry& entry : old) {
    if (is_live(entry)) next.place(entry.target, entry.code);
  }
  __atomic_store_n(&table, next.table, __ATOMIC_RELEASE);
  __atomic_store_n(&byte_mask, next.byte_mask, __ATOMIC_RELEASE);
  used = next.used;
}

}  // namespace callscope::engine
