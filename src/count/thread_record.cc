#include "count/thread_record.h"

#include <cstddef>

#include "count/event_columns.h"
#include "support/huge_pages.h"

namespace callscope::count {

namespace {

constexpr auto kZero = SharedFile::Afterwards::kZero;

void drain_edges(const SharedFile& file, shared::SlotId slot, std::size_t edges,
                 ThreadRecord& record) {
  file.read(slot, offsetof(shared::ThreadCounts, edges), edges * sizeof(std::uint64_t), kZero,
            [&](std::size_t offset, std::span<const std::uint64_t> words) {
              auto edge = static_cast<shared::EdgeId>(offset / sizeof(std::uint64_t));
              for (const std::uint64_t count : words) {
                if (count != 0 && edge >= shared::kFirstRealEdge)
                  record.edges.push_back({edge, count});
                ++edge;
              }
            });
}

// The root takes what uncounted code simulates, so it is left out.
template <typename Visit>
void read_nodes(const SharedFile& file, shared::SlotId slot, std::size_t nodes,
                SharedFile::Afterwards afterwards, Visit visit) {
  file.read(slot, offsetof(shared::ThreadCounts, nodes), nodes * sizeof(shared::NodeCounts),
            afterwards, [&](std::size_t offset, std::span<const std::uint64_t> words) {
              auto node = static_cast<shared::NodeId>(offset / sizeof(shared::NodeCounts));
              for (std::size_t word = 0; word < words.size(); word += 2, ++node) {
                if ((words[word] | words[word + 1]) != 0 && node != shared::kRootNode) {
                  visit(node, shared::NodeCounts{words[word], words[word + 1]});
                }
              }
            });
}

void drain_nodes(const SharedFile& file, shared::SlotId slot, std::size_t nodes,
                 ThreadRecord& record) {
  std::vector<std::uint64_t>& instructions = record.costs.emplace_back();
  reserve_in_huge_pages(record.nodes, nodes);
  reserve_in_huge_pages(record.calls, nodes);
  reserve_in_huge_pages(instructions, nodes);
  read_nodes(file, slot, nodes, kZero, [&](shared::NodeId node, const shared::NodeCounts& counts) {
    record.nodes.push_back(node);
    instructions.push_back(counts.instructions);
    record.calls.push_back(counts.calls);
  });
  if (record.nodes.size() >= record.nodes.capacity() / 2) return;
  record.nodes.shrink_to_fit();
  record.calls.shrink_to_fit();
  instructions.shrink_to_fit();
}

void drain_events(const SharedFile& file, shared::SlotId slot, std::size_t nodes,
                  ThreadRecord& record) {
  const EventColumns columns(file.session().settings);
  while (record.costs.size() < columns.size()) {
    reserve_in_huge_pages(record.costs.emplace_back(), record.nodes.size());
    record.costs.back().resize(record.nodes.size());
  }
  std::size_t at = 0;
  file.read(slot, offsetof(shared::ThreadCounts, node_events),
            nodes * shared::kEventCount * sizeof(std::uint64_t), kZero,
            [&](std::size_t offset, std::span<const std::uint64_t> words) {
              for (std::size_t index = 0; index < words.size(); ++index) {
                if (words[index] == 0) continue;
                const std::size_t word = offset / sizeof(std::uint64_t) + index;
                const auto node = static_cast<shared::NodeId>(word / shared::kEventCount);
                const std::uint32_t column = columns.column_of(word % shared::kEventCount);
                if (node == shared::kRootNode || column == kNoId) continue;
                while (at < record.nodes.size() && record.nodes[at] < node) ++at;
                // A system call that began before a dump, and is all that has happened since.
                if (at == record.nodes.size() || record.nodes[at] != node)
                  record.add_idle_nodes({node});
                record.costs[column][at] = words[index];
              }
            });
}

}  // namespace

ThreadRecord drain_thread(const SharedFile& file, shared::SlotId slot,
                          const shared::LogSizes& sizes) {
  const auto header = file.map<shared::ThreadHeader>(slot);
  ThreadRecord record;
  record.pid = header->pid;
  record.parent_pid = header->parent_pid;
  record.tid = header->tid;
  record.serial = header->serial;
  record.number = header->number;
  record.name = text_of(header->name);
  record.uncounted_exec = text_of(header->uncounted_exec);
  record.is_in_exec = header->in_exec;
  record.is_settled = header->settled != 0 || header->is_final;
  record.last_context = header->last_context / 2;
  drain_edges(file, slot, sizes.edges, record);
  drain_nodes(file, slot, sizes.nodes, record);
  if (file.session().settings.has_events()) drain_events(file, slot, sizes.nodes, record);
  return record;
}

std::uint64_t peek_instructions(const SharedFile& file, shared::SlotId slot,
                                const shared::LogSizes& sizes) {
  std::uint64_t sum = 0;
  read_nodes(file, slot, sizes.nodes, SharedFile::Afterwards::kKeep,
             [&](shared::NodeId, const shared::NodeCounts& counts) { sum += counts.instructions; });
  return sum;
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
