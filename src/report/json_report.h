#pragma once

#include "report/report.h"
#include "support/output_file.h"

namespace callscope {

// One JSON object, with names and paths in full. docs/reports.md lists its members.
void write_json_report(const Profile& profile, const Report& report, OutputFile& output);

}  // namespace callscope
