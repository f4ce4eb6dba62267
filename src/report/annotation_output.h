#pragma once

#include "report/annotation.h"
#include "report/text_page.h"

namespace callscope {

void write_text_annotation(const Profile& profile, const Annotation& annotation,
                           const TextPage& page);

// docs/annotate.md lists its members.
void write_json_annotation(const Profile& profile, const Annotation& annotation,
                           OutputFile& output);

}  // namespace callscope
