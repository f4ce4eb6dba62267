#include "support/output_name.h"

#include <sys/utsname.h>

#include <filesystem>

#include "support/environment.h"
#include "support/error.h"
#include "support/mpi_rank.h"
#include "support/output_file.h"

namespace callscope {
namespace {

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

// Steps over the placeholder that starts `rest`, just after its percent sign.
std::string_view take_placeholder(std::string_view& rest) {
  const std::size_t brace = rest.find('}');
  const bool is_variable = rest.starts_with("q{") && brace != std::string_view::npos;
  const std::string_view placeholder = rest.substr(0, is_variable ? brace + 1 : 1);
  rest.remove_prefix(placeholder.size());
  return placeholder;
}

// VAR for "q{VAR}".
std::optional<std::string> variable_of(std::string_view placeholder) {
  if (placeholder.size() < 2) return std::nullopt;
  return std::string(placeholder.substr(2, placeholder.size() - 3));
}

std::string expand_placeholder(std::string_view placeholder, std::string_view pattern, pid_t pid) {
  if (placeholder == "%") return "%";
  if (placeholder == "p") return std::to_string(pid);
  if (placeholder == "r") return std::to_string(rank_in_environment().value_or(0));
  if (placeholder == "h") return host_name();
  const std::optional<std::string> name = variable_of(placeholder);
  if (!name) {
    throw Error("the output name '{}' has an unknown '%{}'. Use %p, %r, %h, %q{{VAR}} or %%.",
                pattern, placeholder);
  }
  if (const auto value = environment_variable(name->c_str())) return std::string(*value);
  throw Error("the output name '{}' needs the environment variable '{}'. Set it first.", pattern,
              *name);
}

bool tells_ranks_apart(std::string_view rest) {
  bool has_pid = false;
  bool has_host = false;
  for (auto percent = rest.find('%'); percent != std::string_view::npos; percent = rest.find('%')) {
    rest.remove_prefix(percent + 1);
    const std::string_view placeholder = take_placeholder(rest);
    if (placeholder == "r" || holds_rank(variable_of(placeholder).value_or(""))) return true;
    has_pid |= placeholder == "p";
    has_host |= placeholder == "h";
  }
  return has_pid && has_host;
}

}  // namespace

std::string expand_profile_name(std::string_view pattern, pid_t pid) {
  std::filesystem::path path = expand_output_name(pattern, pid);
  const std::optional<std::uint32_t> rank = launched_rank();
  if (!rank || !path.has_filename() || tells_ranks_apart(pattern) || is_stream(path)) return path;
  return path.replace_filename(
      format_text("{}-rank{}{}", path.stem().string(), *rank, path.extension().string()));
}

std::string expand_output_name(std::string_view pattern, pid_t pid) {
  std::string name;
  std::string_view rest = pattern;
  for (auto percent = rest.find('%'); percent != std::string_view::npos; percent = rest.find('%')) {
    name += rest.substr(0, percent);
    rest.remove_prefix(percent + 1);
    name += expand_placeholder(take_placeholder(rest), pattern, pid);
  }
  name += rest;
  return name;
}

}  // namespace callscope
