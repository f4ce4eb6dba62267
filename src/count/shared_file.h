// The collector's side of the memory that it shares with the engines.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "count/session_options.h"
#include "engine/shared_layout.h"
#include "support/file_descriptor.h"

namespace callscope::count {

struct Unmap {
  std::size_t bytes;
  void operator()(void* memory) const;
};
template <typename T>
using Mapped = std::unique_ptr<T, Unmap>;

void wake_waiters(const void* word);

class SharedFile {
 public:
  SharedFile(const SessionOptions& options, const std::string& engine);

  [[nodiscard]] int descriptor() const { return file_.get(); }
  [[nodiscard]] shared::Session& session() const { return *session_; }

  // Makes this process the one that engines wait for.
  void become_collector();

  template <typename T>
  [[nodiscard]] Mapped<T> map(shared::SlotId slot) const {
    return Mapped<T>(static_cast<T*>(map_bytes(shared::slot_offset(slot), sizeof(T))),
                     Unmap{sizeof(T)});
  }

  // Visits the pages of a part of a slot that were ever touched, with their offset in that part.
  // Zeroing them frees their memory as it goes.
  enum class Afterwards { kKeep, kZero };
  using PageVisitor = std::function<void(std::size_t offset, std::span<const std::uint64_t> words)>;
  void read(shared::SlotId slot, std::size_t offset, std::size_t bytes, Afterwards afterwards,
            const PageVisitor& visit) const;

  // Allocates the pages of a part of a slot, which changes no byte of it.
  void allocate(shared::SlotId slot, std::size_t offset, std::size_t bytes) const;

  // Wipes a slot for its next user. After the session has closed there is none.
  void recycle(shared::SlotId slot) const;

  void ring() const;
  void wait_for_ring(std::uint32_t doorbell_before, const timespec* limit = nullptr) const;
  void answer(shared::SlotId slot) const;

 private:
  bool wipe(off_t start, off_t end) const;
  [[nodiscard]] void* map_bytes(std::size_t offset, std::size_t bytes) const;

  FileDescriptor file_;
  Mapped<shared::Session> session_;
};

// A log, with the records that it inherited through fork. Its slot is recycled with the last view.
class LogView {
 public:
  LogView(const SharedFile& file, shared::SlotId slot, Mapped<shared::Log> log,
          std::shared_ptr<const LogView> parent)
      : file_(file), slot_(slot), log_(std::move(log)), parent_(std::move(parent)) {}
  LogView(const LogView&) = delete;
  LogView& operator=(const LogView&) = delete;
  ~LogView() { file_.recycle(slot_); }

  [[nodiscard]] shared::SlotId slot() const { return slot_; }
  [[nodiscard]] const shared::Log& own() const { return *log_; }
  [[nodiscard]] const LogView* parent() const { return parent_.get(); }

  [[nodiscard]] const shared::Block& block(shared::BlockId id) const {
    return holder(&shared::LogSizes::blocks, id).blocks[id];
  }
  [[nodiscard]] const shared::Edge& edge(shared::EdgeId id) const {
    return holder(&shared::LogSizes::edges, id).edges[id];
  }
  [[nodiscard]] const shared::Node& node(shared::NodeId id) const {
    return holder(&shared::LogSizes::nodes, id).nodes[id];
  }
  // The context that a node folds into, or else its parent.
  [[nodiscard]] shared::NodeId link_of(shared::NodeId id) const {
    return id < shared::kFirstRealNode ? shared::kRootNode : node(id).link;
  }
  [[nodiscard]] std::span<const std::uint8_t> instruction_lengths(shared::BlockId id) const {
    const shared::Log& log = holder(&shared::LogSizes::blocks, id);
    return {&log.instruction_lengths[log.blocks[id].first_instruction],
            log.blocks[id].instruction_count};
  }
  [[nodiscard]] const shared::FixedEvents* fixed_events(shared::BlockId id) const {
    const shared::Log& log = holder(&shared::LogSizes::blocks, id);
    return &log.fixed_events[log.blocks[id].first_instruction];
  }

 private:
  [[nodiscard]] const shared::Log& holder(std::uint32_t shared::LogSizes::*table,
                                          std::uint32_t id) const {
    const LogView* view = this;
    while (id < view->log_->inherited.*table) view = view->parent_.get();
    return *view->log_;
  }

  const SharedFile& file_;
  shared::SlotId slot_;
  Mapped<shared::Log> log_;
  std::shared_ptr<const LogView> parent_;
};

}  // namespace callscope::count
