// What `callscope view` puts into its page. The page cannot ask for more later, so the answers for
// each event and each thread are worked out ahead, and the large ones are cut to their costliest.
#pragma once

#include <optional>
#include <string>

#include "report/comparison.h"
#include "support/output_file.h"
#include "view/code_chunks.h"

namespace callscope {

struct PageRequest {
  std::string event;  // The one that the page opens with, as resolve_event() takes it.
  CodeRequest code;
};

// Uses the profiles up. Throws Error if they lack the event, or have none in common.
EmbeddedFiles write_page(NamedProfile& profile, std::optional<NamedProfile>& base,
                         const PageRequest& request, OutputFile& output);

}  // namespace callscope
