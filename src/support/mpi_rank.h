// Which rank of a parallel job a process or a file belongs to.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace callscope {

// The number that `text` starts with.
std::optional<std::uint32_t> leading_rank(std::string_view text);

// What a launcher's variables say, if only that this is a batch script.
std::optional<std::uint32_t> rank_in_environment();
// The same, but nothing outside `mpirun` and the steps of `srun` with several tasks.
std::optional<std::uint32_t> launched_rank();
// Whether that variable has another value in each rank.
bool holds_rank(std::string_view variable);

// 3 for "out/callscope-rank3.prof" or "rank-3.out", and nothing for "pagerank3.prof".
std::optional<std::uint32_t> rank_in_file_name(std::string_view path);

}  // namespace callscope
