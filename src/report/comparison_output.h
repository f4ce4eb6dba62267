#pragma once

#include "report/comparison.h"
#include "report/text_page.h"

namespace callscope {

struct ComparisonView {
  const NamedProfile& before;
  const NamedProfile& after;
  const ComparisonRequest& request;
  const Comparison& comparison;
};

void write_text_comparison(const ComparisonView& view, const TextPage& page);
// GitHub's dialect, for a comment on a pull request.
void write_markdown_comparison(const ComparisonView& view, const TextPage& page);
// docs/diff.md lists its members.
void write_json_comparison(const ComparisonView& view, OutputFile& output);

// Such as "Ir of parse grew by 1,200 (+7.50%), past the limit 'Ir=5%@parse'."
std::string describe_excess(const Profile& profile, const Comparison::Verdict& verdict);

}  // namespace callscope
