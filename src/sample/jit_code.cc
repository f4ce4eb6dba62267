#include "sample/jit_code.h"

#include <sys/stat.h>

#include "sample/clock.h"

namespace callscope::sample {

void JitCode::add_jitdump(FileDescriptor file) {
  if (file) dumps_.push_back(std::move(file));
}

void JitCode::read_dumps() {
  std::uint64_t bytes = 0;
  for (const FileDescriptor& dump : dumps_) {
    if (struct stat status{}; fstat(dump.get(), &status) == 0) bytes += status.st_size;
  }
  if (std::exchange(dumped_bytes_, bytes) == bytes) return;
  dumped_ = {};
  for (const FileDescriptor& dump : dumps_) dumped_.add_jitdump(read_held_file(dump));
}

std::uint64_t JitCode::generation_at(std::uint64_t address, std::uint64_t time) {
  constexpr std::uint64_t kRestFactor = 20;  // Keeps the cost of reading to a twentieth.
  if (dumps_.empty()) return 0;
  if (const std::uint64_t start = monotonic_now(); start >= next_read_) {
    read_dumps();
    next_read_ = start + kRestFactor * (monotonic_now() - start);
  }
  const JitNames::Symbol* symbol = dumped_.find(address, time);
  return symbol == nullptr ? 0 : symbol->loaded_at;
}

void JitCode::forget_names() {
  for (JitCode* code = this; code != nullptr; code = code->parent_.get()) code->mapped_.reset();
}

const JitNames::Symbol* JitCode::find(std::uint64_t address, std::uint64_t time) {
  for (JitCode* code = this; code != nullptr; code = code->parent_.get()) {
    if (!code->mapped_) {
      code->read_dumps();
      code->mapped_.emplace().add_perf_map(code->perf_map_.read());
    }
    for (const JitNames* names : {&code->dumped_, &*code->mapped_}) {
      if (const JitNames::Symbol* symbol = names->find(address, time)) return symbol;
    }
  }
  return nullptr;
}

}  // namespace callscope::sample
