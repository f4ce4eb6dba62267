#include "symbols/jit_names.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstring>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "support/file_descriptor.h"
#include "support/line_reader.h"

namespace callscope {
namespace {

constexpr std::size_t kMaxJitFileBytes = std::size_t{4} << 30;

std::optional<std::uint64_t> take_hex(std::string_view& line) {
  line = trimmed(line);
  if (line.starts_with("0x")) line.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(line.begin(), line.end(), value, 16);
  line = {end, line.end()};
  if (error != std::errc() || line.empty() || !is_blank(line.front())) return std::nullopt;
  return value;
}

// The layouts of perf's jitdump specification.
struct FileHeader {
  std::uint32_t magic;
  std::uint32_t version;
  std::uint32_t size;
  std::uint32_t machine;
  std::uint32_t padding;
  std::uint32_t pid;
  std::uint64_t time;
  std::uint64_t flags;
};
struct RecordHeader {
  std::uint32_t kind;
  std::uint32_t size;
  std::uint64_t time;
};
struct CodeLoad {
  RecordHeader header;
  std::uint32_t pid;
  std::uint32_t tid;
  std::uint64_t mapped_at;
  std::uint64_t address;
  std::uint64_t size;
  std::uint64_t index;
};
struct CodeMove {
  RecordHeader header;
  std::uint32_t pid;
  std::uint32_t tid;
  std::uint64_t mapped_at;
  std::uint64_t old_address;
  std::uint64_t address;
  std::uint64_t size;
  std::uint64_t index;
};

constexpr std::uint32_t kJitdumpMagic = 0x4a695444;
constexpr std::uint64_t kUsesCycleCounter = 1;
constexpr std::uint32_t kCodeLoad = 0;
constexpr std::uint32_t kCodeMove = 1;

template <typename T>
std::optional<T> read_as(std::string_view bytes) {
  if (bytes.size() < sizeof(T)) return std::nullopt;
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

}  // namespace

std::string read_jit_file(const std::string& path, std::uint64_t process_start) {
  using std::chrono::nanoseconds;
  using std::chrono::seconds;
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  const auto age = std::chrono::system_clock::now().time_since_epoch() -
                   seconds(status.st_mtim.tv_sec) - nanoseconds(status.st_mtim.tv_nsec);
  const auto process_age =
      std::chrono::steady_clock::now().time_since_epoch() - nanoseconds(process_start);
  if (process_start != 0 && age > process_age + seconds(1)) return {};
  std::string bytes(std::min<std::size_t>(status.st_size, kMaxJitFileBytes), '\0');
  std::size_t size = 0;
  for (ssize_t more = 0; (more = read(file.get(), bytes.data() + size, bytes.size() - size)) > 0;)
    size += more;
  bytes.resize(size);
  return bytes;
}

bool is_jitdump(std::string_view path) {
  return path.substr(path.rfind('/') + 1).starts_with("jit-") && path.ends_with(".dump");
}

void JitNames::add_perf_map(std::string_view text) {
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const auto start = take_hex(line);
    const auto size = take_hex(line);
    if (start && size) symbols_.push_back({*start, *start + *size, 0, std::string(trimmed(line))});
  }
  index();
}

void JitNames::add_jitdump(std::string_view bytes) {
  const auto file = read_as<FileHeader>(bytes);
  if (!file || file->magic != kJitdumpMagic || file->size > bytes.size()) return;
  bytes.remove_prefix(file->size);
  std::unordered_map<std::uint64_t, std::string> names;
  while (const auto header = read_as<RecordHeader>(bytes)) {
    if (header->size < sizeof(RecordHeader) || header->size > bytes.size()) break;
    const std::string_view record = bytes.substr(0, header->size);
    bytes.remove_prefix(header->size);
    const std::uint64_t time = (file->flags & kUsesCycleCounter) != 0 ? 0 : header->time;
    if (const auto load = read_as<CodeLoad>(record); load && header->kind == kCodeLoad) {
      const std::string_view rest = record.substr(sizeof(CodeLoad));
      names[load->index] = rest.substr(0, rest.find('\0'));
      symbols_.push_back({load->address, load->address + load->size, time, names[load->index]});
    } else if (const auto move = read_as<CodeMove>(record);
               move && header->kind == kCodeMove && names.contains(move->index)) {
      symbols_.push_back({move->address, move->address + move->size, time, names[move->index]});
    }
  }
  index();
}

void JitNames::index() {
  by_start_.clear();
  for (std::size_t symbol = 0; symbol < symbols_.size(); ++symbol) {
    by_start_.push_back({symbols_[symbol].start, symbols_[symbol].end, symbol});
  }
  std::ranges::sort(by_start_, {}, &Entry::start);
  for (std::size_t entry = 1; entry < by_start_.size(); ++entry) {
    by_start_[entry].furthest_end =
        std::max(by_start_[entry].furthest_end, by_start_[entry - 1].furthest_end);
  }
}

const JitNames::Symbol* JitNames::find(std::uint64_t address, std::uint64_t time) const {
  // The latest that was loaded by then. Failing that the earliest, as a JIT may report code late.
  const auto rank = [time](const Symbol* symbol) {
    const bool was_loaded = symbol->loaded_at <= time;
    return std::tuple(was_loaded, was_loaded ? symbol->loaded_at : ~symbol->loaded_at, symbol);
  };
  const Symbol* best = nullptr;
  auto entry = std::ranges::upper_bound(by_start_, address, {}, &Entry::start);
  while (entry != by_start_.begin() && (--entry)->furthest_end > address) {
    const Symbol* symbol = &symbols_[entry->symbol];
    if (symbol->end > address && (best == nullptr || rank(symbol) > rank(best))) best = symbol;
  }
  return best;
}

}  // namespace callscope
