#include "sample/ring_buffer.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#include <ctime>

namespace callscope::sample {
namespace {

constexpr std::size_t kControlPageBytes = 4096;

}  // namespace

FileDescriptor open_perf_event(perf_event_attr& attributes, int pid, int cpu, unsigned long flags) {
  attributes.size = sizeof attributes;
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  return FileDescriptor(static_cast<int>(
      syscall(SYS_perf_event_open, &attributes, pid, cpu, -1, flags | PERF_FLAG_FD_CLOEXEC)));
}

std::optional<RingBuffer> RingBuffer::open(int cpu, std::size_t size, std::size_t wake_at) {
  perf_event_attr idle{};
  idle.type = PERF_TYPE_SOFTWARE;
  idle.config = PERF_COUNT_SW_DUMMY;
  idle.disabled = idle.exclude_kernel = idle.exclude_hv = idle.watermark = 1;
  idle.wakeup_watermark = wake_at;
  FileDescriptor owner = open_perf_event(idle, 0, cpu);
  if (!owner) return std::nullopt;
  void* start =
      mmap(nullptr, kControlPageBytes + size, PROT_READ | PROT_WRITE, MAP_SHARED, owner.get(), 0);
  if (start == MAP_FAILED) return std::nullopt;
  return RingBuffer(std::move(owner), static_cast<perf_event_mmap_page*>(start), size);
}

RingBuffer::RingBuffer(RingBuffer&& other) noexcept
    : owner_(std::move(other.owner_)),
      control_(std::exchange(other.control_, nullptr)),
      size_(other.size_),
      tail_(other.tail_) {}

RingBuffer::~RingBuffer() {
  if (control_ != nullptr) munmap(control_, kControlPageBytes + size_);
}

std::uint64_t RingBuffer::head() const {
  return __atomic_load_n(&control_->data_head, __ATOMIC_ACQUIRE);
}

PerfRecord RingBuffer::front() {
  if (!front_.empty()) return {front_};
  const Bytes data(reinterpret_cast<const std::byte*>(control_) + kControlPageBytes, size_);
  const Bytes to_end = data.subspan(tail_ % size_);
  const std::size_t size = record_size(to_end);  // Records are aligned, so no header wraps.
  if (size <= to_end.size()) return {front_ = to_end.first(size)};
  unwrapped_.assign(to_end.begin(), to_end.end());
  unwrapped_.insert(unwrapped_.end(), data.data(), data.data() + (size - to_end.size()));
  return {front_ = unwrapped_};
}

void RingBuffer::pop() {
  tail_ += std::exchange(front_, {}).size();
  __atomic_store_n(&control_->data_tail, tail_, __ATOMIC_RELEASE);
}

}  // namespace callscope::sample
