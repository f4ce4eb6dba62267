#pragma once

#include "report/report.h"
#include "report/text_page.h"

namespace callscope {

void write_text_report(const Profile& profile, const ReportRequest& request, const Report& report,
                       const TextPage& page);

}  // namespace callscope
