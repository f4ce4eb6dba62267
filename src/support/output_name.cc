#include "support/output_name.h"

#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "support/environment.h"
#include "support/error.h"

namespace callscope {
namespace {

// Slurm comes last: under mpirun inside a job it numbers the launchers, not the ranks.
constexpr std::array kRankVariables{"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                                    "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "SLURM_PROCID"};

std::string_view mpi_rank() {
  for (const char* name : kRankVariables) {
    if (const auto rank = environment_variable(name)) return *rank;
  }
  return "0";
}

// A batch script has SLURM_PROCID too, but is no step.
bool is_one_of_several_ranks() {
  return std::any_of(kRankVariables.begin(), kRankVariables.end() - 1, environment_variable) ||
         environment_variable("SLURM_STEP_NUM_TASKS").value_or("1") != "1";
}

bool tells_ranks_apart(std::string_view pattern) {
  const auto has = [pattern](std::string_view part) {
    return pattern.find(part) != std::string_view::npos;
  };
  return has("%r") || (has("%p") && has("%h")) || std::ranges::any_of(kRankVariables, has);
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

// Expands the placeholder that starts `rest`, just after its percent sign, and steps over it.
std::string take_placeholder(std::string_view& rest, std::string_view pattern, pid_t pid) {
  const std::size_t brace = rest.find('}');
  const bool is_variable = rest.starts_with("q{") && brace != std::string_view::npos;
  const std::string_view placeholder = rest.substr(0, is_variable ? brace + 1 : 1);
  rest.remove_prefix(placeholder.size());
  if (placeholder == "%") return "%";
  if (placeholder == "p") return std::to_string(pid);
  if (placeholder == "r") return std::string(mpi_rank());
  if (placeholder == "h") return host_name();
  if (!is_variable) {
    throw Error("the output name '{}' has an unknown '%{}'. Use %p, %r, %h, %q{{VAR}} or %%.",
                pattern, placeholder);
  }
  const std::string name(placeholder.substr(2, brace - 2));
  if (const auto value = environment_variable(name.c_str())) return std::string(*value);
  throw Error("the output name '{}' needs the environment variable '{}'. Set it first.", pattern,
              name);
}

}  // namespace

std::string expand_profile_name(std::string_view pattern, pid_t pid) {
  std::filesystem::path path = expand_output_name(pattern, pid);
  const bool is_stream = pattern == "-" || pattern.starts_with("/dev/fd/") ||
                         pattern.starts_with("/dev/std") || pattern == "/dev/null";
  if (is_stream || !is_one_of_several_ranks() || tells_ranks_apart(pattern)) return path;
  return path.replace_filename(
      format_text("{}-rank{}{}", path.stem().string(), mpi_rank(), path.extension().string()));
}

std::string expand_output_name(std::string_view pattern, pid_t pid) {
  std::string name;
  std::string_view rest = pattern;
  for (auto percent = rest.find('%'); percent != std::string_view::npos; percent = rest.find('%')) {
    name += rest.substr(0, percent);
    rest.remove_prefix(percent + 1);
    name += take_placeholder(rest, pattern, pid);
  }
  name += rest;
  return name;
}

}  // namespace callscope
