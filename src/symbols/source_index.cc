#include "symbols/source_index.h"

#include <absl/container/flat_hash_map.h>

#include <tuple>

#include "symbols/address_ranges.h"

namespace callscope {
namespace {

template <typename Item>
void append_array(std::string& bytes, std::span<const Item> items) {
  bytes.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
}

template <typename Item>
std::span<const Item> take_array(ByteReader& reader, std::uint64_t count) {
  return {reinterpret_cast<const Item*>(reader.bytes(count * sizeof(Item)).data()), count};
}

class IndexBuilder {
 public:
  std::string build(SourceMap& source) && {
    std::vector<SourceFrame> chain;
    std::uint64_t base = 0;
    for (std::uint64_t address = 0, end = 0; address != kEndOfAddresses; address = end) {
      end = source.find(address, chain);
      const std::uint32_t frame = intern(chain);
      if (frame == (rows_.empty() ? 0 : rows_.back().frame)) continue;
      if (rows_.empty()) base = address;
      if (address - base > std::numeric_limits<std::uint32_t>::max()) return {};
      rows_.push_back({static_cast<std::uint32_t>(address - base), frame});
    }
    const SourceIndex::Header header{base, static_cast<std::uint32_t>(rows_.size()),
                                     static_cast<std::uint32_t>(frames_.size())};
    std::string bytes;
    append_array<SourceIndex::Header>(bytes, {&header, 1});
    append_array<SourceIndex::Row>(bytes, rows_);
    append_array<SourceIndex::Frame>(bytes, frames_);
    return bytes.append(strings_);
  }

 private:
  std::uint32_t intern(std::string_view text) {
    const auto [place, is_new] = string_offsets_.try_emplace(text, strings_.size());
    if (is_new) strings_.append(text).push_back('\0');
    return place->second;
  }

  std::uint32_t intern(const std::vector<SourceFrame>& chain) {
    std::uint32_t outer = 0;
    for (auto source = chain.rbegin(); source != chain.rend(); ++source) {
      const SourceIndex::Frame frame{intern(source->function), intern(source->file), source->line,
                                     outer};
      const auto [place, is_new] = frame_numbers_.try_emplace(
          std::tuple(frame.function, frame.file, frame.line, frame.outer), frames_.size() + 1);
      if (is_new) frames_.push_back(frame);
      outer = place->second;
    }
    return outer;
  }

  std::vector<SourceIndex::Row> rows_;
  std::vector<SourceIndex::Frame> frames_;
  std::string strings_;
  absl::flat_hash_map<std::string_view, std::uint32_t> string_offsets_;
  absl::flat_hash_map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, std::uint32_t>,
                      std::uint32_t>
      frame_numbers_;
};

}  // namespace

std::string build_source_index(SourceMap& source) { return IndexBuilder().build(source); }

SourceIndex::SourceIndex(Bytes bytes) {
  ByteReader reader(bytes);
  const Header header = take_array<Header>(reader, 1).front();
  base_address_ = header.base_address;
  rows_ = take_array<Row>(reader, header.row_count);
  frames_ = take_array<Frame>(reader, header.frame_count);
  strings_ = reader.bytes(reader.remaining());
}

std::uint64_t SourceIndex::find(std::uint64_t address, std::vector<SourceFrame>& frames) {
  frames.clear();
  if (address < base_address_) return base_address_;
  const std::size_t next = count_started(rows_, address - base_address_);
  std::size_t highest = frames_.size();
  for (std::uint32_t number = next == 0 ? 0 : rows_[next - 1].frame;
       number != 0 && number <= highest;) {
    const Frame& frame = frames_[number - 1];
    frames.push_back(
        {string_at(strings_, frame.function), string_at(strings_, frame.file), frame.line, 0});
    highest = number - 1;
    number = frame.outer;
  }
  return next == rows_.size() ? kEndOfAddresses : base_address_ + rows_[next].start;
}

}  // namespace callscope
