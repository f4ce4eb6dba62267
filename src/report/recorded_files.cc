#include "report/recorded_files.h"

#include <sys/stat.h>

#include <filesystem>

#include "support/error.h"
#include "support/input_file.h"
#include "support/line_reader.h"

namespace callscope {
namespace {

void add_moved_paths(const PathMove& move, const std::filesystem::path& path,
                     std::vector<std::string>& paths) {
  if (move.from) {
    const std::filesystem::path rest =
        path.lexically_relative(std::filesystem::path(*move.from).lexically_normal());
    if (!rest.empty() && *rest.begin() != "..")
      paths.push_back((move.to / rest).lexically_normal());
    return;
  }
  const std::string whole = '/' + path.relative_path().string();
  for (std::size_t slash = 0; slash != std::string::npos; slash = whole.find('/', slash + 1)) {
    paths.push_back(move.to + whole.substr(slash));
  }
}

std::vector<std::string_view> split_lines(std::string_view text) {
  text = without_byte_order_mark(text);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view& line = lines.emplace_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
  }
  return lines;
}

}  // namespace

std::optional<RecordedFiles::Found> RecordedFiles::find(std::string_view path) const {
  if (path.size() > PATH_MAX) return std::nullopt;
  std::vector<std::string> paths;
  for (const PathMove& move : moves_) {
    add_moved_paths(move, std::filesystem::path(path).lexically_normal(), paths);
  }
  paths.emplace_back(path);
  for (const std::string& candidate : paths) {
    const FileDescriptor file = open_for_mapping(candidate);
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0) continue;
    try {
      return Found{candidate, MappedBytes::of_file(file, candidate), modification_time(status)};
    } catch (const Error&) {
      continue;  // It is no regular file.
    }
  }
  return std::nullopt;
}

const RecordedFiles::Source& RecordedFiles::source(StringId path) {
  const auto [entry, is_new] = sources_.try_emplace(path);
  std::optional<Found> found = is_new ? find(profile_.strings[path]) : std::nullopt;
  if (found) {
    const Bytes bytes = found->bytes.bytes();
    entry->second = {found->path,
                     split_lines({reinterpret_cast<const char*>(bytes.data()), bytes.size()}),
                     found->modified, std::move(found->bytes)};
  }
  return entry->second;
}

const RecordedFiles::Binary& RecordedFiles::binary(ObjectId object) {
  const auto [entry, is_new] = binaries_.try_emplace(object);
  Binary& binary = entry->second;
  if (!is_new) return binary;
  binary.built_by = recorded_by_;
  const std::string_view path = profile_.strings[profile_.objects[object].path];
  const std::string_view build_id = profile_.strings[profile_.objects[object].build_id];
  std::optional<Found> found = find(path);
  if (!found) {
    binary.problem = path.empty() || path.starts_with('[')
                         ? "No file holds this code."
                         : format_text("Cannot find {}. Say where it is with --source-map.", path);
    return binary;
  }
  try {
    binary.elf = std::make_unique<ElfFile>(std::move(found->bytes), found->path);
  } catch (const Error& error) {
    binary.problem = format_text("{}.", error.what());
    return binary;
  }
  const bool is_newer = recorded_by_ && found->modified > *recorded_by_;
  if (!build_id.empty() && binary.elf->build_id() != build_id) {
    binary.elf = nullptr;
    binary.has_changed = true;
    binary.problem = format_text("{} has changed since the profile was recorded.", found->path);
  } else if (build_id.empty() && is_newer) {
    binary.has_changed = true;
    binary.problem =
        format_text("{} is newer than the profile, and may have changed.", found->path);
  } else if (!is_newer) {
    binary.built_by = found->modified;
  }
  return binary;
}

ObjectFile* RecordedFiles::symbols(ObjectId object) {
  const auto [entry, is_new] = symbols_.try_emplace(object);
  try {
    if (is_new) {
      entry->second =
          ObjectFile::open(binary(object).elf->path(),
                           {.debug_directories = {}, .sysroot = {}, .may_download = false});
    }
  } catch (const Error&) {
    return nullptr;
  }
  return entry->second.get();
}

const CodeMap& RecordedFiles::code_map(ObjectId object) {
  static const CodeMap kEmpty;
  const ObjectFile* file = symbols(object);
  return file == nullptr ? kEmpty : file->code_map();
}

}  // namespace callscope
