#pragma once

#include "report/labels.h"
#include "report/report.h"
#include "report/text_table.h"

namespace callscope {

void write_text_report(const Profile& profile, const ReportRequest& request, const Report& report,
                       NameLength length, const TextMedium& medium, OutputFile& output);

}  // namespace callscope
