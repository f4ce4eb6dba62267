#include "support/mpi_rank.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "support/environment.h"
#include "support/text.h"

namespace callscope {
namespace {

constexpr std::array kMpiRankVariables{"OMPI_COMM_WORLD_RANK", "PMIX_RANK",  "PMI_RANK", "PMI_ID",
                                       "MV2_COMM_WORLD_RANK",  "PALS_RANKID"};
// It counts only without those: under mpirun inside a job it numbers the launchers, not the ranks.
constexpr const char* kSlurmRankVariable = "SLURM_PROCID";

std::optional<std::uint32_t> rank_in_variable(const char* name) {
  return leading_rank(environment_variable(name).value_or(""));
}

std::optional<std::uint32_t> rank_from_mpi() {
  for (const char* name : kMpiRankVariables) {
    if (const auto rank = rank_in_variable(name)) return rank;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::uint32_t> leading_rank(std::string_view text) {
  std::uint32_t rank = 0;
  if (std::from_chars(text.begin(), text.end(), rank).ec != std::errc()) return std::nullopt;
  return rank;
}

std::optional<std::uint32_t> rank_in_environment() {
  const auto rank = rank_from_mpi();
  return rank ? rank : rank_in_variable(kSlurmRankVariable);
}

std::optional<std::uint32_t> launched_rank() {
  const bool is_parallel_step = environment_variable("SLURM_STEP_NUM_TASKS").value_or("1") != "1";
  return is_parallel_step ? rank_in_environment() : rank_from_mpi();
}

bool holds_rank(std::string_view variable) {
  if (variable == kSlurmRankVariable) return !rank_from_mpi();
  return std::ranges::count(kMpiRankVariables, variable) != 0;
}

std::optional<std::uint32_t> rank_in_file_name(std::string_view path) {
  constexpr std::string_view kWord = "rank";
  const std::string_view name = base_name(path);
  const std::size_t start = name.rfind(kWord);
  if (start == std::string_view::npos ||
      (start > 0 && std::isalpha(static_cast<unsigned char>(name[start - 1])) != 0)) {
    return std::nullopt;
  }
  std::string_view rest = name.substr(start + kWord.size());
  if (rest.starts_with('-') || rest.starts_with('_')) rest.remove_prefix(1);
  return leading_rank(rest);
}

}  // namespace callscope
