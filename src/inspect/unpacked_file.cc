#include "inspect/unpacked_file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

#include "support/environment.h"
#include "support/write_all.h"

namespace callscope {
namespace {

constexpr std::string_view kZstdFrameMagic = "\x28\xb5\x2f\xfd";
constexpr std::size_t kSpoolBlockBytes = 128U << 10U;

class SparseSpool {
 public:
  explicit SparseSpool(const std::string& source)
      : source_(source), folder_(environment_variable("TMPDIR").value_or("/var/tmp")) {
    std::string name = folder_ + "/callscope-XXXXXX";
    file_ = FileDescriptor(mkostemp(name.data(), O_CLOEXEC));
    if (!file_) fail(errno);
    unlink(name.c_str());
  }

  void append(std::string_view bytes) {
    constexpr std::size_t kGrain = 16U << 10U;
    static constexpr std::array<char, kGrain> kZeros{};
    // Anything else may be endless.
    if (size_ == 0 && !std::string_view(ELFMAG).starts_with(bytes.substr(0, SELFMAG))) {
      throw Error("{}: not an ELF file", source_);
    }
    while (!bytes.empty()) {
      const std::string_view part = bytes.substr(0, kGrain);
      bytes.remove_prefix(part.size());
      if (part != std::string_view(kZeros.data(), part.size())) {
        lseek(file_.get(), size_, SEEK_SET);
        if (const int error = write_all(file_.get(), part)) fail(error);
      }
      size_ += static_cast<off_t>(part.size());
    }
  }

  MappedBytes map() {
    if (ftruncate(file_.get(), size_) != 0) fail(errno);
    return MappedBytes::of_file(file_, source_);
  }

 private:
  [[noreturn]] void fail(int error) const {
    throw Error("cannot unpack {} into {}: {}. Set TMPDIR to a folder with room.", source_, folder_,
                describe_errno(error));
  }

  const std::string& source_;
  std::string folder_;
  FileDescriptor file_;
  off_t size_ = 0;
};

std::string_view read_spool_block(int file, std::string& buffer, const std::string& path) {
  std::size_t size = 0;
  for (ssize_t more = 1; more != 0 && size < buffer.size(); size += more) {
    more = read(file, buffer.data() + size, buffer.size() - size);
    if (more < 0) throw Error("cannot read {}: {}.", path, describe_errno(errno));
  }
  return {buffer.data(), size};
}

}  // namespace

MappedBytes map_unpacked(const std::string& path, std::vector<std::string>& warnings) {
  const FileDescriptor file(path == "-" ? dup(STDIN_FILENO)
                                        : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  if (!file) throw Error("cannot open {}: {}. Check its name.", path, describe_errno(errno));
  std::string packed(kZstdFrameMagic.size(), '\0');
  std::string_view block = read_spool_block(file.get(), packed, path);
  const bool is_packed = block == kZstdFrameMagic;
  if (struct stat status{};
      !is_packed && fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode)) {
    return MappedBytes::of_file(file, path);
  }

  SparseSpool spool(path);
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  std::string plain(kSpoolBlockBytes, '\0');
  std::size_t missing = 0;
  for (; !block.empty() && ZSTD_isError(missing) == 0;
       block = read_spool_block(file.get(), packed, path)) {
    if (!is_packed) spool.append(block);
    ZSTD_inBuffer input{block.data(), block.size(), 0};
    for (bool has_more = is_packed; has_more;) {
      ZSTD_outBuffer output{plain.data(), plain.size(), 0};
      missing = ZSTD_decompressStream(context.get(), &output, &input);
      spool.append({plain.data(), output.pos});
      has_more = ZSTD_isError(missing) == 0 &&
                 (input.pos < input.size || (output.pos == output.size && missing != 0));
    }
    packed.resize(kSpoolBlockBytes);
  }
  if (missing != 0) warnings.push_back(format_text("{}: its zstd data is cut or damaged.", path));
  return spool.map();
}

}  // namespace callscope
