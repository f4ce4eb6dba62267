#include "view/disclosure.h"

#include <algorithm>
#include <filesystem>

#include "symbols/object_file.h"
#include "symbols/profile_naming.h"
#include "symbols/source_map.h"

namespace callscope {
namespace {

// Without symbolic links, or empty if there is no such file.
std::filesystem::path real_path(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

// Hidden files stay out, since a project's folder often holds its secrets in them.
bool lies_openly_in(const std::filesystem::path& directory, const std::filesystem::path& file) {
  if (directory.empty()) return false;
  const std::filesystem::path rest = file.lexically_relative(directory);
  return !rest.empty() && std::none_of(rest.begin(), rest.end(), [](const auto& part) {
    return part.native().starts_with('.');
  });
}

// Debug data can name any file too, with #line.
bool is_named_like_source(const std::filesystem::path& file) {
  constexpr std::string_view kExtensions =
      " c h cc cp cpp cxx c++ C hh hpp hxx h++ H tcc ipp inl inc def s S asm rs go zig d di nim "
      "f f77 f90 f95 f03 f08 F F90 for adb ads pas pp m mm cu cuh swift hs ml pyx y yy l ll ";
  const std::string extension = file.extension();
  if (extension.empty()) return lies_openly_in("/usr/include", file);
  return kExtensions.find(' ' + extension.substr(1) + ' ') != std::string_view::npos;
}

}  // namespace

std::vector<CodeRange> Disclosure::ranges_of(FunctionId function) {
  const Function& row = profile_.functions[function];
  const ObjectFile* file = files_.binary(row.object).elf ? files_.symbols(row.object) : nullptr;
  if (file == nullptr) return {};
  const auto [entry, is_new] = ranges_.try_emplace(row.object);
  if (is_new) {
    for (const CodeRange& range : file->code_map().ranges) {
      entry->second.emplace(function_name(*file, file->code_map().functions[range.function]),
                            range);
    }
  }
  std::vector<CodeRange> ranges;
  auto [next, end] = entry->second.equal_range(profile_.strings[row.name]);
  for (; next != end; ++next) ranges.push_back(next->second);
  return ranges;
}

bool Disclosure::allows_binary(FunctionId function) {
  const ObjectId object = profile_.functions[function].object;
  if (!files_.binary(object).elf) return false;
  return profile_.objects[object].build_id != 0 || !ranges_of(function).empty();
}

bool Disclosure::debug_data_names(FunctionId function, const std::string& path) {
  const std::filesystem::path wanted = real_path(path);
  std::set<std::string_view> tried;
  std::vector<SourceFrame> frames;
  for (const CodeRange& range : ranges_of(function)) {
    ObjectFile& file = *files_.symbols(profile_.functions[function].object);
    for (std::uint64_t address = range.start; address < range.end;) {
      address = std::max(file.find_source(address, frames), address + 1);
      for (const SourceFrame& frame : frames) {
        if (tried.insert(frame.file).second && real_path(frame.file) == wanted) return true;
      }
    }
  }
  return false;
}

bool Disclosure::allows_source(FunctionId function, const std::string& path) {
  if (allowed_sources_.contains(path)) return true;
  const std::filesystem::path file = real_path(path);
  const auto holds_it = [&](const PathMove& move) {
    return lies_openly_in(real_path(move.to), file);
  };
  const bool is_allowed = std::ranges::any_of(moves_, holds_it) ||
                          (is_named_like_source(file) && debug_data_names(function, path));
  if (is_allowed) allowed_sources_.insert(path);
  return is_allowed;
}

}  // namespace callscope
