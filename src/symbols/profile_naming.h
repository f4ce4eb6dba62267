// Fills in the names, files and lines of a profile.
#pragma once

#include <span>
#include <string_view>

#include "profile/profile.h"
#include "symbols/object_file.h"

namespace callscope {

// Starts each caveat of a profile that is about its objects' files.
inline constexpr std::string_view kSymbolCaveatPrefix = "Symbols: ";

// The demangled symbol, or else such as "libz.so.1+0x4a10" or "[.plt of libz.so.1]".
std::string function_name(const ObjectFile& file, const CodeFunction& function);

// The row for `file.code_map().functions[code_map_function]`, as yet without a file and line.
Function describe_function(const ObjectFile& file, std::uint32_t code_map_function, ObjectId object,
                           StringTable& strings);

// The one row for all code of an object that nothing describes.
Function unknown_function(std::string_view object_path, ObjectId object, StringTable& strings);

// Gives all locations their file, line and inline frame, and all functions their file and line.
// `file_of_object` has an entry for each object of the profile, null where there is no file.
// Whatever was wrong with the files goes into the profile's caveats.
void add_source_positions(Profile& profile, std::span<ObjectFile* const> file_of_object);

}  // namespace callscope
