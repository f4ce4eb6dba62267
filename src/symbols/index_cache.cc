#include "symbols/index_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <tuple>
#include <vector>

#include "support/environment.h"
#include "support/write_all.h"
#include "symbols/paths.h"

namespace callscope {
namespace {

// A file is this line, padded to a multiple of 8, and then the contents.
std::string header_for(std::string_view stamp, Bytes contents) {
  std::string header = format_text("callscope index {:08x} {}",
                                   libdeflate_crc32(0, contents.data(), contents.size()), stamp);
  header.append(7 - header.size() % 8, ' ').push_back('\n');
  return header;
}

// Makes nothing inside another user's folder, as root would under sudo with the user's HOME.
bool make_own_directory(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) {
    return status.st_uid == geteuid() || (status.st_mode & S_ISVTX) != 0;
  }
  const std::string parent(directory_of(path));
  return errno == ENOENT && parent != path && make_own_directory(parent) &&
         (mkdir(path.c_str(), S_IRWXU) == 0 || errno == EEXIST);
}

}  // namespace

std::string IndexCache::default_directory() {
  const std::string_view cache = environment_variable("XDG_CACHE_HOME").value_or("");
  if (cache.starts_with('/')) return join_path(cache, "callscope/symbols");
  const std::string_view home = environment_variable("HOME").value_or("");
  return home.starts_with('/') ? join_path(home, ".cache/callscope/symbols") : "";
}

IndexCache::IndexCache(std::string directory, std::uint64_t size_limit)
    : directory_(std::move(directory)), size_limit_(size_limit) {
  if (directory_.empty() || !make_own_directory(directory_)) return;
  FileDescriptor folder(open(directory_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  struct stat status {};
  if (fstat(folder.get(), &status) == 0 && status.st_uid == geteuid() &&
      (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 && faccessat(folder.get(), ".", W_OK, 0) == 0) {
    folder_ = std::move(folder);
  }
}

std::optional<IndexCache::Entry> IndexCache::load(const std::string& key,
                                                  std::string_view stamp) const {
  const FileDescriptor file(
      openat(folder_.get(), key.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  if (!file) return std::nullopt;
  try {
    Entry entry{MappedBytes::of_file(file, key), {}};
    ByteReader reader(entry.mapping.bytes());
    const Bytes stored = reader.bytes(header_for(stamp, {}).size());
    entry.contents = reader.bytes(reader.remaining());
    if (std::memcmp(stored.data(), header_for(stamp, entry.contents).data(), stored.size()) != 0) {
      return std::nullopt;
    }
    futimens(file.get(), nullptr);  // Marks it as recently used.
    return entry;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void IndexCache::store(const std::string& key, std::string_view stamp,
                       std::string_view contents) const {
  const std::string temporary = format_text("{}.{}", key, gettid());
  const FileDescriptor file(openat(folder_.get(), temporary.c_str(),
                                   O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) return;
  if (write_all(file.get(), header_for(stamp, std::as_bytes(std::span(contents)))) != 0 ||
      write_all(file.get(), contents) != 0 ||
      renameat(folder_.get(), temporary.c_str(), folder_.get(), key.c_str()) != 0) {
    unlinkat(folder_.get(), temporary.c_str(), 0);
  }
  evict();
}

void IndexCache::evict() const {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(directory_.c_str()), &closedir);
  if (listing == nullptr) return;
  std::vector<std::tuple<std::time_t, long, std::uint64_t, std::string>> files;
  while (const dirent* file = readdir(listing.get())) {
    struct stat status {};
    if (fstatat(folder_.get(), file->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISREG(status.st_mode)) {
      files.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size,
                         file->d_name);
    }
  }
  std::sort(files.rbegin(), files.rend());
  std::uint64_t total = 0;
  for (const auto& [seconds, nanoseconds, size, name] : files) {
    total += size;
    if (total > size_limit_) unlinkat(folder_.get(), name.c_str(), 0);
  }
}

}  // namespace callscope
