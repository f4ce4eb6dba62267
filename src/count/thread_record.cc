#include "count/thread_record.h"

#include <cstddef>

#include "support/huge_pages.h"

namespace callscope::count {

ThreadRecord drain_thread(const SharedFile& file, shared::SlotId slot,
                          const shared::LogSizes& sizes) {
  const auto header = file.map<shared::ThreadHeader>(slot);
  ThreadRecord record{.pid = header->pid,
                      .parent_pid = header->parent_pid,
                      .tid = header->tid,
                      .serial = header->serial,
                      .name = text_of(header->name),
                      .uncounted_exec = text_of(header->uncounted_exec),
                      .is_settled = header->settled != 0 || header->is_final,
                      .last_context = header->last_context / 2,
                      .edges = {},
                      .nodes = {},
                      .calls = {},
                      .costs = {}};
  file.drain(slot, offsetof(shared::ThreadCounts, edges), sizes.edges * sizeof(std::uint64_t),
             [&](std::size_t offset, std::span<const std::uint64_t> words) {
               auto edge = static_cast<shared::EdgeId>(offset / sizeof(std::uint64_t));
               for (const std::uint64_t count : words) {
                 if (count != 0) record.edges.push_back({edge, count});
                 ++edge;
               }
             });
  std::vector<std::uint64_t>& instructions = record.costs.emplace_back();
  reserve_in_huge_pages(record.nodes, sizes.nodes);
  reserve_in_huge_pages(record.calls, sizes.nodes);
  reserve_in_huge_pages(instructions, sizes.nodes);
  file.drain(slot, offsetof(shared::ThreadCounts, nodes), sizes.nodes * sizeof(shared::NodeCounts),
             [&](std::size_t offset, std::span<const std::uint64_t> words) {
               auto node = static_cast<shared::NodeId>(offset / sizeof(shared::NodeCounts));
               for (std::size_t word = 0; word < words.size(); word += 2, ++node) {
                 if ((words[word] | words[word + 1]) == 0) continue;
                 record.nodes.push_back(node);
                 instructions.push_back(words[word]);
                 record.calls.push_back(words[word + 1]);
               }
             });
  if (record.nodes.size() < record.nodes.capacity() / 2) {
    record.nodes.shrink_to_fit();
    record.calls.shrink_to_fit();
    instructions.shrink_to_fit();
  }
  return record;
}

void ThreadRecord::add_idle_nodes(std::vector<shared::NodeId> more) {
  std::erase_if(more, [&](shared::NodeId node) { return std::ranges::binary_search(nodes, node); });
  std::ranges::sort(more);
  std::vector<std::vector<std::uint64_t>*> columns{&calls};
  for (auto& column : costs) columns.push_back(&column);
  std::size_t old = nodes.size();
  nodes.resize(old + more.size());
  for (auto* column : columns) column->resize(nodes.size());
  for (std::size_t at = nodes.size(); !more.empty();) {
    const bool is_old = old > 0 && nodes[old - 1] > more.back();
    --at;
    nodes[at] = is_old ? nodes[--old] : more.back();
    for (auto* column : columns) (*column)[at] = is_old ? (*column)[old] : 0;
    if (!is_old) more.pop_back();
  }
}

}  // namespace callscope::count
