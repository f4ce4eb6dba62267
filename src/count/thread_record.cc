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

// Visits each count that is not zero, in the order of the nodes within each kind of row.
template <typename Visit>
void read_event_rows(const SharedFile& file, shared::SlotId slot, std::size_t nodes,
                     SharedFile::Afterwards afterwards, Visit visit) {
  using Rows = decltype(shared::ThreadCounts::node_events)::value_type;
  for (std::size_t first = 0; first < shared::kEventCount; first += shared::kEventsInRow) {
    file.read(
        slot,
        offsetof(shared::ThreadCounts, node_events) + first / shared::kEventsInRow * sizeof(Rows),
        nodes * sizeof(shared::EventRow), afterwards,
        [&](std::size_t offset, std::span<const std::uint64_t> words) {
          std::size_t word = offset / sizeof(std::uint64_t);
          for (const std::uint64_t count : words) {
            const auto node = static_cast<shared::NodeId>(word / shared::kEventsInRow);
            if (count != 0 && node != shared::kRootNode) {
              visit(node, first + word % shared::kEventsInRow, count);
            }
            ++word;
          }
        });
  }
}

template <typename Add>
void add_events_of(const shared::NodeCounts& counts, const shared::Settings& settings, Add add) {
  settings.simulates() ? shared::unpack(counts.instructions, add)
                       : add(shared::kInstruction, counts.instructions);
}

void drain_nodes(const SharedFile& file, shared::SlotId slot, std::size_t nodes,
                 const EventColumns& columns, ThreadRecord& record) {
  const shared::Settings settings = file.session().settings;
  record.costs.resize(columns.size());
  reserve_in_huge_pages(record.nodes, nodes);
  reserve_in_huge_pages(record.calls, nodes);
  for (auto& column : record.costs) reserve_in_huge_pages(column, nodes);
  read_nodes(file, slot, nodes, kZero, [&](shared::NodeId node, const shared::NodeCounts& counts) {
    record.nodes.push_back(node);
    record.calls.push_back(counts.calls);
    add_events_of(counts, settings, [&](shared::Event event, std::uint64_t count) {
      const std::uint32_t column = columns.column_of(event);
      if (column != kNoId) record.costs[column].push_back(count);
    });
  });
  for (auto& column : record.costs) column.resize(record.nodes.size());
  if (record.nodes.size() >= record.nodes.capacity() / 2) return;
  record.nodes.shrink_to_fit();
  record.calls.shrink_to_fit();
  for (auto& column : record.costs) column.shrink_to_fit();
}

void drain_events(const SharedFile& file, shared::SlotId slot, std::size_t nodes,
                  const EventColumns& columns, ThreadRecord& record) {
  std::size_t at = 0;
  read_event_rows(file, slot, nodes, kZero,
                  [&](shared::NodeId node, std::size_t event, std::uint64_t count) {
                    const std::uint32_t column = columns.column_of(event);
                    if (column == kNoId) return;
                    if (at > 0 && record.nodes[at - 1] >= node) at = 0;
                    while (at < record.nodes.size() && record.nodes[at] < node) ++at;
                    // It was entered before a dump, and has nothing else since.
                    if (at == record.nodes.size() || record.nodes[at] != node) {
                      record.add_idle_nodes({node});
                    }
                    record.costs[column][at] += count;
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
  const EventColumns columns(file.session().settings);
  drain_nodes(file, slot, sizes.nodes, columns, record);
  if (file.session().settings.has_events()) drain_events(file, slot, sizes.nodes, columns, record);
  return record;
}

std::uint64_t peek_instructions(const SharedFile& file, shared::SlotId slot,
                                const shared::LogSizes& sizes) {
  std::uint64_t sum = 0;
  const auto add = [&](std::size_t event, std::uint64_t count) {
    if (event == shared::kInstruction) sum += count;
  };
  const shared::Settings& settings = file.session().settings;
  constexpr auto kKeep = SharedFile::Afterwards::kKeep;
  read_nodes(file, slot, sizes.nodes, kKeep, [&](shared::NodeId, const shared::NodeCounts& counts) {
    add_events_of(counts, settings, add);
  });
  if (!settings.simulates()) return sum;
  read_event_rows(
      file, slot, sizes.nodes, kKeep,
      [&](shared::NodeId, std::size_t event, std::uint64_t count) { add(event, count); });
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
