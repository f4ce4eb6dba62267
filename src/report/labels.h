// The printable texts that stand for functions, files and stacks in a table.
#pragma once

#include <string>
#include <vector>

#include "analysis/cost_row.h"
#include "report/text_table.h"

namespace callscope {

// One label for each row. Short labels grow where they would make different things look alike:
// overloads get their parameters, and paths more of their directories.
std::vector<std::string> function_labels(const Profile& profile, const std::vector<CostRow>& rows,
                                         NameLength length);
std::vector<std::string> name_labels(const StringTable& strings, const std::vector<StringId>& names,
                                     NameLength length);
std::vector<std::string> path_labels(const Profile& profile, const std::vector<StringId>& paths,
                                     NameLength length);

// The lines to draw before each row of a tree. Only a fork indents, so that deep stacks fit:
//   main
//   ↳ run
//     ├ parse
//     │ ↳ read
//     └ print
std::vector<std::string> tree_guides(const std::vector<CostRow>& rows);

}  // namespace callscope
