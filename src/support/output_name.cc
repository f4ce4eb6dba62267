#include "support/output_name.h"

#include <sys/utsname.h>

#include "support/environment.h"
#include "support/error.h"

namespace callscope {
namespace {

std::string_view mpi_rank() {
  // Slurm comes last: under mpirun inside a job it numbers the launchers, not the ranks.
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK",
                           "PALS_RANKID", "SLURM_PROCID"}) {
    if (const auto rank = environment_variable(name)) return *rank;
  }
  return "0";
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
