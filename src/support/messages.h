// What callscope says about its own work: "callscope: ..." on standard error.
// Control characters other than newlines are escaped, so a text may quote any name or path.
#pragma once

#include <string_view>

namespace callscope {

// Silences notes, as -q does. Warnings and errors always appear.
void set_quiet(bool quiet);

void print_note(std::string_view text);
void print_warning(std::string_view text);
void print_error(std::string_view text);

}  // namespace callscope
