#include "view/html.h"

#include <absl/strings/str_replace.h>

#include <span>

#include "analysis/totals.h"
#include "support/error.h"
#include "support/text.h"

extern "C" const char callscope_viewer_script[];
extern "C" const char callscope_viewer_style[];

namespace callscope {
namespace {

std::string html_text(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  return absl::StrReplaceAll(elide_middle(printable(text), kLongest),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

void write_chunks(const Chunks& chunks, Needed needed, OutputFile& output) {
  for (const auto& [name, chunk] : chunks.by_name()) {
    if (chunk.needed != needed) continue;
    output.write(format_text(R"(<script type="{}" id="{}">)",
                             chunk.is_packed ? "text/plain" : "application/json", name));
    output.write(chunk.text);
    output.write("</script>\n");
  }
}

}  // namespace

std::string html_table(const Profile& profile, EventId event,
                       const std::vector<CostRow>& functions) {
  constexpr std::size_t kRows = 30;
  const std::uint64_t total = total_cost(profile, event);
  std::string html = format_text(
      "<table><caption>{}: {} {} ({}). Allow scripts to see more.</caption>\n"
      "<tr><th>Self<th>Share<th>Function\n",
      html_text(profile.command), with_commas(total), html_text(profile.events[event].name),
      name_of(profile.events[event].accuracy));
  for (const CostRow& row : std::span(functions).first(std::min(kRows, functions.size()))) {
    html += format_text("<tr><td>{}<td>{}<td>{}\n", with_commas(*row.self),
                        percent_of(*row.self, total),
                        html_text(profile.strings[profile.functions[row.function].name]));
  }
  return html + "</table>";
}

void write_html(std::string_view command, std::string_view plain_table, const Chunks& chunks,
                OutputFile& output) {
  output.write(format_text(R"html(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:;
  script-src 'unsafe-inline'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{} - callscope</title>
<style>{}</style></head>
<body><noscript>{}</noscript>
)html",
                           html_text(command), callscope_viewer_style, plain_table));
  write_chunks(chunks, Needed::kAtOnce, output);
  write_chunks(chunks, Needed::kPerhapsAtOnce, output);
  output.write(format_text("<script>{}</script>\n", callscope_viewer_script));
  write_chunks(chunks, Needed::kLater, output);
  output.write("</body></html>\n");
}

}  // namespace callscope
