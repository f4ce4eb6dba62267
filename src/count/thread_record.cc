#include "count/thread_record.h"

#include <cstddef>

namespace callscope::count {

ThreadRecord read_thread(const SharedFile& file, shared::SlotId slot,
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
                      .nodes = {}};
  file.read_touched(slot, offsetof(shared::ThreadCounts, edges),
                    sizes.edges * sizeof(std::uint64_t),
                    [&](std::size_t offset, std::span<const std::uint64_t> words) {
                      auto edge = static_cast<shared::EdgeId>(offset / sizeof(std::uint64_t));
                      for (const std::uint64_t count : words) {
                        if (count != 0) record.edges.push_back({edge, count});
                        ++edge;
                      }
                    });
  record.nodes.reserve(sizes.nodes);
  file.read_touched(slot, offsetof(shared::ThreadCounts, nodes),
                    sizes.nodes * sizeof(shared::NodeCounts),
                    [&](std::size_t offset, std::span<const std::uint64_t> words) {
                      auto node = static_cast<shared::NodeId>(offset / sizeof(shared::NodeCounts));
                      for (std::size_t word = 0; word < words.size(); word += 2, ++node) {
                        if ((words[word] | words[word + 1]) != 0)
                          record.nodes.push_back({node, {words[word], words[word + 1]}});
                      }
                    });
  if (record.nodes.size() < record.nodes.capacity() / 2) record.nodes.shrink_to_fit();
  return record;
}

}  // namespace callscope::count
