#include "count/shared_file.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <vector>

#include "support/error.h"

namespace callscope::count {
namespace {

// The file is sparse and in memory, yet the limit on file sizes applies to it.
void grow_past_soft_limit(int file) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (limit.rlim_max < shared::kFileBytes) {
    throw Error(
        "cannot count under a hard limit on file size, which also limits shared memory. Use "
        "`ulimit -Sf` instead of `ulimit -f`.");
  }
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  setrlimit(RLIMIT_FSIZE, &raised);
  const int result = ftruncate(file, shared::kFileBytes);
  setrlimit(RLIMIT_FSIZE, &limit);
  if (result != 0) throw Error("cannot create shared memory: {}.", describe_errno(errno));
}

}  // namespace

void wake_waiters(const void* word) { syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX); }

void Unmap::operator()(void* memory) const { munmap(memory, bytes); }

SharedFile::SharedFile(const SessionOptions& options, const std::string& engine)
    : file_(memfd_create("callscope", MFD_CLOEXEC)) {
  grow_past_soft_limit(file_.get());
  session_ =
      Mapped<shared::Session>(static_cast<shared::Session*>(map_bytes(0, sizeof(shared::Session))),
                              Unmap{sizeof(shared::Session)});
  shared::Settings& settings = session_->settings = options.settings;
  settings.has_triggers = !options.triggers.empty();
  if (settings.has_events()) {
    settings.context_limit = std::min(settings.context_limit, shared::kContextLimitWithEvents);
  }
  session_->starts_paused = options.starts_paused;
  session_->started_at =
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  engine.copy(session_->engine_path.data(), session_->engine_path.size() - 1);
}

void* SharedFile::map_bytes(std::size_t offset, std::size_t bytes) const {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(),
                      static_cast<off_t>(offset));
  if (memory == MAP_FAILED) throw Error("cannot map shared memory: {}.", describe_errno(errno));
  return memory;
}

void SharedFile::become_collector() {
  struct stat status {};
  fstat(file_.get(), &status);
  session_->file_inode = status.st_ino;
  session_->collector_pid = getpid();
  session_->collector_descriptor = file_.get();
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&session_->collector_alive, &attributes);
  pthread_mutex_lock(&session_->collector_alive);
}

bool SharedFile::wipe(off_t start, off_t end) const {
  return fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start, end - start) ==
         0;
}

void SharedFile::read(shared::SlotId slot, std::size_t offset, std::size_t bytes,
                      Afterwards afterwards, const PageVisitor& visit) const {
  constexpr off_t kWipedAtOnce = 8 << 20;
  const auto start = static_cast<off_t>(shared::slot_offset(slot) + offset);
  const off_t end = start + static_cast<off_t>(bytes);
  off_t wiped = start;
  std::array<std::uint64_t, 8192> buffer;
  for (off_t at = lseek(file_.get(), start, SEEK_DATA); at >= 0 && at < end;
       at = lseek(file_.get(), at, SEEK_DATA)) {
    const off_t hole = std::min(end, lseek(file_.get(), at, SEEK_HOLE));
    while (at < hole) {
      const ssize_t size =
          pread(file_.get(), buffer.data(), std::min<off_t>(sizeof buffer, hole - at), at);
      if (size <= 0) throw Error("cannot read shared memory: {}.", describe_errno(errno));
      visit(at - start, std::span(buffer).first(size / sizeof(std::uint64_t)));
      at += size;
      if (afterwards == Afterwards::kZero && at - wiped >= kWipedAtOnce)
        wipe(std::exchange(wiped, at), at);
    }
  }
  if (afterwards == Afterwards::kZero) wipe(wiped, end);
}

void SharedFile::allocate(shared::SlotId slot, std::size_t offset, std::size_t bytes) const {
  const Mapped<void> pages(map_bytes(shared::slot_offset(slot) + offset, bytes), Unmap{bytes});
  madvise(pages.get(), bytes, MADV_POPULATE_WRITE);
}

void SharedFile::recycle(shared::SlotId slot) const {
  const auto start = static_cast<off_t>(shared::slot_offset(slot));
  if (session_->closed == 0 && wipe(start, start + static_cast<off_t>(shared::kSlotBytes))) {
    session_->slots[slot] = shared::SlotState::kFree;
  }
}

void SharedFile::ring() const {
  ++session_->doorbell;
  wake_waiters(&session_->doorbell);
}

void SharedFile::wait_for_ring(std::uint32_t doorbell_before, const timespec* limit) const {
  syscall(SYS_futex, &session_->doorbell, FUTEX_WAIT, doorbell_before, limit);
}

void SharedFile::answer(shared::SlotId slot) const {
  // An exec may have ended the thread meanwhile.
  auto waiting = shared::SlotState::kThreadWaiting;
  session_->slots[slot].compare_exchange_strong(waiting, shared::SlotState::kThread);
  wake_waiters(&session_->slots[slot]);
}

}  // namespace callscope::count
