#pragma once

#include <string>
#include <string_view>

namespace callscope {

// A C++, Rust or D symbol in full, as in "std::vector<int, std::allocator<int> >::at(unsigned
// long)". Rust's hashes are left out. Any other text comes back as it is.
std::string demangle(std::string_view symbol);

// A demangled name for tables, as in "std::vector<>::at": no return type, parameters, template
// arguments, ABI tags or clone suffixes. Rust's "<a::B as c::D>::f" becomes "<B as D>::f". Names of
// other kinds stay whole. Overloads get the same short name, so it is no key.
std::string short_name(std::string_view full_name);

}  // namespace callscope
