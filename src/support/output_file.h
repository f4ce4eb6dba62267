#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/error.h"
#include "support/file_descriptor.h"

namespace callscope {

// Whoever read standard output has gone, as `head` does once it has enough.
class OutputClosed : public Error {
 public:
  OutputClosed() : Error("cannot write standard output: its reader has gone.") {}
};

// The open descriptor that an output name stands for, as "-" and /dev/stdout do for 1.
std::optional<int> descriptor_named(const std::string& path);
// Whether it names such a descriptor, a device or a FIFO, so that no file name can be made of it.
bool is_stream(const std::string& path);

// A file that appears whole or not at all. Until commit(), an earlier file of the same name is
// untouched and the new one has no name (a hidden one on file systems without O_TMPFILE).
// A symbolic link is followed and stays a link. What cannot be replaced is written directly:
// "-" for standard output, devices, FIFOs and open descriptors such as /dev/stdout.
// Every failure throws Error. No descriptor survives an exec.
class OutputFile {
 public:
  enum class Previous { kReplace, kKeepAsOld };

  // Fails now, before any work is done, if `path` cannot be written.
  explicit OutputFile(std::string path, Previous previous = Previous::kReplace);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile(OutputFile&&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  // Buffered.
  void write(std::string_view bytes);
  void flush();
  // Flushes and gives the file its name. Call it once, after the last write.
  void commit();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] int descriptor() const { return file_.get(); }

 private:
  void share_descriptor(int number);
  void open_replacement(const std::string& directory);
  void write_through(std::string_view bytes);
  void move_into_place();
  [[noreturn]] void fail(int error_number) const;

  std::string path_;
  Previous previous_;
  FileDescriptor file_;
  FileDescriptor directory_;  // Open only if the file replaces `final_name_` in it.
  std::string final_name_;
  std::string temporary_name_;  // Empty while the file has no name.
  std::string buffer_;
  bool is_standard_output_ = false;
};

// Writes to standard output at once, with the errors of OutputFile.
void print_output(std::string_view text);

}  // namespace callscope
