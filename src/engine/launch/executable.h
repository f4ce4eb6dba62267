// Finds what an exec would run, and whether the engine can count it. The collector uses this for
// the command, and the engine for each exec after that.
#pragma once

#include <elf.h>

#include <string>
#include <vector>

#include "support/file_descriptor.h"

namespace callscope::launch {

struct Executable {
  // As the kernel would fail, with the file to blame if that is not the one asked for.
  int error = 0;
  std::string culprit;
  // Why it can only run natively, as in "it is a 32-bit program". Empty if it can be counted.
  std::string obstacle;
  FileDescriptor file;                 // The ELF file, after any `#!` lines.
  std::vector<std::string> arguments;  // With the interpreters of those lines in front.
};

// The first three are as for execveat. `name` is what a script's interpreter is told to open.
Executable find_executable(int directory, const std::string& path, int flags,
                           const std::string& name, std::vector<std::string> arguments);

// Empty if they cannot be read.
std::vector<Elf64_Phdr> program_headers(int file);
// The PT_INTERP of an ELF file, or empty.
std::string interpreter_of(int file);

}  // namespace callscope::launch
