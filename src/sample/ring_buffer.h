#pragma once

#include <linux/perf_event.h>

#include <optional>
#include <vector>

#include "sample/perf_records.h"
#include "support/file_descriptor.h"

namespace callscope::sample {

// Sets errno if it owns nothing.
FileDescriptor open_perf_event(perf_event_attr& attributes, int pid, int cpu,
                               unsigned long flags = 0);

// One CPU's buffer of records. It belongs to an idle event of callscope's own, so it outlives the
// threads whose events write to it.
class RingBuffer {
 public:
  // `size` is a power of two. Nothing, with errno set, if the kernel refuses.
  static std::optional<RingBuffer> open(int cpu, std::size_t size, std::size_t wake_at);
  RingBuffer(RingBuffer&& other) noexcept;
  RingBuffer& operator=(RingBuffer&&) = delete;
  ~RingBuffer();

  [[nodiscard]] int descriptor() const { return owner_.get(); }
  // How far the kernel has written, and how far we have read.
  [[nodiscard]] std::uint64_t head() const;
  [[nodiscard]] std::uint64_t tail() const { return tail_; }

  // The record at the tail, which must be before the head. Valid until pop().
  PerfRecord front();
  void pop();

 private:
  RingBuffer(FileDescriptor owner, perf_event_mmap_page* control, std::size_t size)
      : owner_(std::move(owner)), control_(control), size_(size) {}

  FileDescriptor owner_;
  perf_event_mmap_page* control_;
  std::size_t size_;
  std::uint64_t tail_ = 0;
  Bytes front_;
  std::vector<std::byte> unwrapped_;
};

}  // namespace callscope::sample
