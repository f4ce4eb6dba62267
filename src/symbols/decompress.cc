#include "symbols/decompress.h"

#include <elf.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

namespace callscope {
namespace {

constexpr std::uint32_t kCompressedByZstd = 2;  // ELFCOMPRESS_ZSTD, which older <elf.h> lack.

MappedBytes decompress_zlib(Bytes compressed, std::uint64_t size) {
  MappedBytes plain = MappedBytes::allocate(size, MappedBytes::Use::kWhole);
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), &libdeflate_free_decompressor);
  if (inflater == nullptr) throw std::bad_alloc();
  if (libdeflate_zlib_decompress(inflater.get(), compressed.data(), compressed.size(),
                                 plain.writable_data(), size, nullptr) != LIBDEFLATE_SUCCESS) {
    throw MalformedData("its zlib data is damaged");
  }
  return plain;
}

MappedBytes decompress_zstd(Bytes compressed, std::uint64_t size) {
  MappedBytes plain = MappedBytes::allocate(size, MappedBytes::Use::kWhole);
  if (ZSTD_decompress(plain.writable_data(), size, compressed.data(), compressed.size()) != size) {
    throw MalformedData("its zstd data is damaged");
  }
  return plain;
}

}  // namespace

bool is_compressed(const ElfSection& section) {
  return (section.flags & SHF_COMPRESSED) != 0 || section.name.starts_with(".zdebug_");
}

MappedBytes decompress_section(const ElfFile& file, const ElfSection& section) {
  if ((section.flags & SHF_COMPRESSED) == 0) {
    ByteReader header = ByteReader(section.bytes, std::endian::big).at(sizeof "ZLIB" - 1);
    const std::uint64_t size = header.u64();
    return decompress_zlib(header.bytes(header.remaining()), size);
  }
  ByteReader header = file.reader(section.bytes);
  const std::uint32_t method = header.u32();
  header = header.at(file.address_size());
  const std::uint64_t size = header.number(file.address_size());
  header.skip(file.address_size());  // Alignment.
  const Bytes compressed = header.bytes(header.remaining());
  if (method == ELFCOMPRESS_ZLIB) return decompress_zlib(compressed, size);
  if (method == kCompressedByZstd) return decompress_zstd(compressed, size);
  throw MalformedData("unknown compression method {}", method);
}

MappedBytes decompress_xz(Bytes compressed) {
  // The size is stated only in an index at the end. Untouched pages are free, so guess high.
  constexpr std::size_t kLargest = std::size_t{1} << 30;
  for (std::size_t room = 64 * compressed.size() + 1;; room *= 8) {
    MappedBytes plain = MappedBytes::allocate(room);
    std::uint64_t memory_limit = kLargest;
    std::size_t read = 0;
    std::size_t written = 0;
    const lzma_ret result = lzma_stream_buffer_decode(
        &memory_limit, 0, nullptr, reinterpret_cast<const std::uint8_t*>(compressed.data()), &read,
        compressed.size(), reinterpret_cast<std::uint8_t*>(plain.writable_data()), &written, room);
    if (result == LZMA_OK) return plain;
    if (result != LZMA_BUF_ERROR || room > kLargest) throw MalformedData("its xz data is damaged");
  }
}

}  // namespace callscope
