#include "formats/pprof_reader.h"

#include <algorithm>
#include <protozero/pbf_reader.hpp>

#include "formats/foreign_events.h"
#include "formats/pprof_fields.h"
#include "profile/ranks.h"
#include "profile/stack_adder.h"
#include "support/error.h"
#include "support/mpi_rank.h"
#include "support/text.h"
#include "symbols/demangle.h"

namespace callscope {
namespace pprof {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

// Calls number(field, value) or bytes(field, view) for each field of a message.
template <typename Number, typename Bytes>
void for_each_field(std::string_view message, Number number, Bytes bytes) {
  for (pbf_reader reader(message.data(), message.size()); reader.next();) {
    const std::uint32_t field = reader.tag();
    if (reader.wire_type() == pbf_wire_type::varint) {
      number(field, reader.get_uint64());
    } else if (reader.wire_type() == pbf_wire_type::length_delimited) {
      const protozero::data_view view = reader.get_view();
      bytes(field, std::string_view(view.data(), view.size()));
    } else {
      reader.skip();
    }
  }
}

// The numbers of a small message by field, with 0 for those that are absent.
std::array<std::uint64_t, 8> numbers_of(std::string_view message) {
  std::array<std::uint64_t, 8> numbers{};
  for_each_field(
      message,
      [&](std::uint32_t field, std::uint64_t value) {
        if (field < numbers.size()) numbers[field] = value;
      },
      [](std::uint32_t, std::string_view) {});
  return numbers;
}

void append_packed(std::string_view packed, std::vector<std::uint64_t>& numbers) {
  for (const char* next = packed.begin(); next != packed.end();) {
    numbers.push_back(protozero::decode_varint(&next, packed.end()));
  }
}

template <typename Value>
const Value& find_id(const absl::flat_hash_map<std::uint64_t, Value>& values, std::uint64_t id,
                     const char* kind) {
  const auto found = values.find(id);
  if (found == values.end()) throw Error("the {} {} is missing. Is the file cut?", kind, id);
  return found->second;
}

class Reader {
 public:
  Reader(std::string_view bytes, Profile& profile) : bytes_(bytes), profile_(profile) {}

  // A record may refer to later ones, so each kind is read after all those that it can refer to.
  void read() {
    for_each_field(
        bytes_,
        [&](std::uint32_t field, std::uint64_t value) {
          if (field == kPeriod) period_ = value;
          if (field == kTimeNanos) profile_.start_time = value;
          if (field == kDurationNanos) profile_.duration = value;
          if (field == kComment) comments_.push_back(value);
        },
        [&](std::uint32_t field, std::string_view record) {
          if (field == kString) strings_.push_back(record);
          if (field == kPeriodType) period_type_ = record;
          if (field == kComment) append_packed(record, comments_);
          record_ = record.end();
        });
    read_all(kSampleType, &Reader::read_sample_type);
    if (profile_.events.empty()) throw Error("it has no sample types. Is the file cut?");
    read_all(kMapping, &Reader::read_mapping);
    read_all(kFunction, &Reader::read_function);
    read_all(kLocation, &Reader::read_location);
    read_all(kSample, &Reader::read_sample);
    stack_.truncate(0);
    read_comments();
    for (std::size_t event = 0; event < negative_sums_.size(); ++event) {
      if (negative_sums_[event] == 0) continue;
      profile_.caveats.push_back(
          negative_costs_caveat(profile_.events[event], negative_sums_[event]));
    }
  }

  // Where the record that was read last stands.
  [[nodiscard]] std::ptrdiff_t offset() const { return record_ - bytes_.begin(); }

 private:
  struct Mapping {
    ObjectId object;
    std::uint64_t bias;
  };
  struct Source {
    StringId name;
    StringId file;
    std::uint32_t line;
  };
  struct Frames {  // In frames_, innermost first.
    std::size_t begin;
    std::size_t end;
  };

  void read_all(ProfileField wanted, void (Reader::*read_one)(std::string_view)) {
    for_each_field(
        bytes_, [](std::uint32_t, std::uint64_t) {},
        [&](std::uint32_t field, std::string_view record) {
          if (field != wanted) return;
          record_ = record.begin();
          (this->*read_one)(record);
        });
  }

  [[nodiscard]] std::string_view text(std::uint64_t index) const {
    if (index >= strings_.size()) throw Error("the string {} is missing. Is the file cut?", index);
    return strings_[index];
  }

  // Each string is hashed once, however many records name it.
  StringId intern(std::uint64_t index, bool is_symbol = false) {
    const auto [entry, is_new] = interned_.try_emplace(std::pair(index, is_symbol));
    if (is_new) {
      entry->second = is_symbol ? profile_.strings.intern(demangle(text(index)))
                                : profile_.strings.intern(text(index));
    }
    return entry->second;
  }

  void read_sample_type(std::string_view record) {
    const auto type = numbers_of(record);
    const std::string_view name = text(type[kType]);
    Event event = foreign_event(name.empty() ? "cost" : name, Accuracy::kSampled);
    if (text(type[kUnit]) != "count") event.unit = text(type[kUnit]);
    const auto period_type = numbers_of(period_type_);
    const bool shares_unit = !event.unit.empty() && text(period_type[kUnit]) == event.unit;
    if (shares_unit || text(period_type[kType]) == name) event.period = period_;
    // Go's oldest profiles of blocking call both their columns "contentions".
    while (std::ranges::count(profile_.events, event.name, &Event::name) != 0) event.name += '2';
    assembler_.event(event);
    negative_sums_.push_back(0);
  }

  // Only the binary says how its offsets map to addresses, and in most they are the same. A low
  // mapping is of a program that was linked for that place.
  void read_mapping(std::string_view record) {
    constexpr std::uint64_t kLowestRandomBase = 0x10000000;
    const auto mapping = numbers_of(record);
    const std::uint64_t base = mapping[kMemoryStart] - mapping[kFileOffset];
    mappings_[mapping[kId]] = {
        assembler_.object({intern(mapping[kPath]), intern(mapping[kBuildId])}),
        base < kLowestRandomBase ? 0 : base};
    if (profile_.command.empty()) profile_.command = text(mapping[kPath]);
  }

  void read_function(std::string_view record) {
    const auto function = numbers_of(record);
    const std::uint64_t name =
        text(function[kName]).empty() ? function[kSystemName] : function[kName];
    const Source source{intern(name, true), intern(function[kFile]),
                        static_cast<std::uint32_t>(function[kStartLine])};
    sources_[function[kId]] = source;
    own_files_.try_emplace({source.name, source.line}, source.file);
  }

  FunctionId function_of(const Function& function) {
    const auto [entry, is_new] =
        functions_.try_emplace({function.object, function.name, function.line}, functions_.size());
    if (is_new) profile_.functions.push_back(function);
    return entry->second;
  }

  LocationId nameless_location(ObjectId object, std::uint64_t address) {
    const std::string_view path = profile_.strings[profile_.objects[object].path];
    const StringId name = profile_.strings.intern(
        path.empty() ? format_text("{:#x}", address)
                     : format_text("{}+{:#x}", elide_middle(base_name(path), 255), address));
    return assembler_.location(
        {address, function_of({.name = name, .object = object, .address = address})});
  }

  void read_location(std::string_view record) {
    const auto location = numbers_of(record);
    // pprof itself passes over a mapping that is missing.
    const auto known = mappings_.find(location[kMappingId]);
    const Mapping mapping =
        known == mappings_.end() ? Mapping{assembler_.object({}), 0} : known->second;
    const std::uint64_t address = location[kAddress] == 0 ? 0 : location[kAddress] - mapping.bias;
    const std::size_t begin = frames_.size();
    for_each_field(
        record, [](std::uint32_t, std::uint64_t) {},
        [&](std::uint32_t field, std::string_view line_record) {
          if (field != kLine) return;
          const auto line = numbers_of(line_record);
          if (line[kFunctionId] == 0) return;
          const Source& source = find_id(sources_, line[kFunctionId], "function");
          if (source.name == 0) return;
          const FunctionId function = function_of({.name = source.name,
                                                   .object = mapping.object,
                                                   .file = own_files_[{source.name, source.line}],
                                                   .line = source.line});
          frames_.push_back(assembler_.location(
              {address, function, source.file, static_cast<std::uint32_t>(line[kLineNumber])}));
        });
    if (frames_.size() == begin) frames_.push_back(nameless_location(mapping.object, address));
    locations_[location[kId]] = {begin, frames_.size()};
  }

  struct Owner {
    std::uint32_t pid = 0;
    std::uint32_t tid = 0;
    StringId command = 0;
    StringId name = 0;
    bool operator==(const Owner&) const = default;
  };

  void read_label(std::string_view record, Owner& owner) {
    const auto label = numbers_of(record);
    const std::string_view key = text(label[kLabelKey]);
    if (key == kPidLabel) owner.pid = static_cast<std::uint32_t>(label[kLabelNumber]);
    if (key == kTidLabel) owner.tid = static_cast<std::uint32_t>(label[kLabelNumber]);
    if (key == kCommandLabel) owner.command = intern(label[kLabelText]);
    if (key == kThreadLabel) owner.name = intern(label[kLabelText]);
  }

  void read_sample(std::string_view record) {
    ids_.clear();
    values_.clear();
    Owner owner;
    for_each_field(
        record,
        [&](std::uint32_t field, std::uint64_t value) {
          if (field == kLocationIds) ids_.push_back(value);
          if (field == kValues) values_.push_back(value);
        },
        [&](std::uint32_t field, std::string_view bytes) {
          if (field == kLocationIds) append_packed(bytes, ids_);
          if (field == kValues) append_packed(bytes, values_);
          if (field == kLabel) read_label(bytes, owner);
        });
    if (values_.size() != profile_.events.size()) {
      throw Error("a sample has {} for {}. Record it anew.",
                  counted(values_.size(), "value", "values"),
                  counted(profile_.events.size(), "sample type", "sample types"));
    }
    for (std::size_t event = 0; event < values_.size(); ++event) {
      if (static_cast<std::int64_t>(values_[event]) >= 0) continue;
      add_checked(negative_sums_[event], -std::exchange(values_[event], 0));
    }
    if (std::exchange(owner_, owner) != owner) {
      stack_.truncate(0);
      assembler_.select_thread({.pid = owner.pid, .command = owner.command}, owner.tid, owner.name,
                               true);
    }
    enter_stack();
    stack_.add(values_);
  }

  void enter_stack() {
    std::size_t depth = 0;
    const auto enter = [&](LocationId location) {
      if (depth < stack_.depth() && stack_.location_at(depth) != location) stack_.truncate(depth);
      if (depth++ == stack_.depth()) stack_.push(location);
    };
    for (auto id = ids_.rbegin(); id != ids_.rend(); ++id) {
      const Frames frames = find_id(locations_, *id, "location");
      for (std::size_t frame = frames.end; frame-- > frames.begin;) enter(frames_[frame]);
      // A location may stand for many frames, so a small file could ask for endless work.
      work_ += (frames.end - frames.begin) * values_.size();
      constexpr std::uint64_t kAlwaysAllowed = std::uint64_t{1} << 22U;
      if (work_ > kAlwaysAllowed + 64 * bytes_.size()) {
        throw Error("its stacks are far longer than those of a real profile. Record it anew.");
      }
      assembler_.require_proportion(bytes_.size());
    }
    if (ids_.empty()) {
      enter(assembler_.location(
          {.function = function_of({.name = profile_.strings.intern("[no stack]"),
                                    .object = assembler_.object({}),
                                    .kind = FunctionKind::kSynthetic})}));
    }
    stack_.truncate(depth);
  }

  void read_comments() {
    std::sort(comments_.begin(), comments_.end());
    comments_.erase(std::unique(comments_.begin(), comments_.end()), comments_.end());
    for (const std::uint64_t index : comments_) {
      const std::string_view comment = text(index);
      if (comment.starts_with(kCommandComment)) {
        profile_.command = comment.substr(kCommandComment.size());
      } else if (comment.starts_with(kRankComment) && profile_.ranks.empty()) {
        assign_rank(profile_, leading_rank(comment.substr(kRankComment.size())));
      } else if (comment.starts_with(kCaveatComment)) {
        profile_.caveats.emplace_back(comment.substr(kCaveatComment.size()));
      }
    }
  }

  std::string_view bytes_;
  const char* record_ = bytes_.begin();
  Profile& profile_;
  ProfileAssembler assembler_{profile_};
  StackAdder stack_{profile_, assembler_};

  std::vector<std::string_view> strings_;
  std::vector<std::uint64_t> comments_;
  std::string_view period_type_ = "";
  std::uint64_t period_ = 0;
  absl::flat_hash_map<std::pair<std::uint64_t, bool>, StringId> interned_;
  absl::flat_hash_map<std::uint64_t, Mapping> mappings_;
  absl::flat_hash_map<std::uint64_t, Source> sources_;
  absl::flat_hash_map<std::uint64_t, Frames> locations_;
  absl::flat_hash_map<std::pair<StringId, std::uint32_t>, StringId> own_files_;
  absl::flat_hash_map<std::array<std::uint32_t, 3>, FunctionId> functions_;
  std::vector<LocationId> frames_;

  std::optional<Owner> owner_;
  std::vector<std::uint64_t> ids_;
  std::vector<std::uint64_t> values_;
  std::vector<std::uint64_t> negative_sums_;
  std::uint64_t work_ = 0;
};

}  // namespace
}  // namespace pprof

bool looks_like_pprof(std::string_view first_bytes) {
  constexpr std::uint32_t kLastKnownField = 16;
  std::size_t fields = 0;
  try {
    for (protozero::pbf_reader reader(first_bytes.data(), first_bytes.size()); reader.next();
         reader.skip(), ++fields) {
      const bool is_bytes = reader.wire_type() == protozero::pbf_wire_type::length_delimited;
      if (reader.tag() > kLastKnownField || (reader.tag() <= pprof::kString && !is_bytes)) {
        return false;
      }
    }
  } catch (const protozero::end_of_buffer_exception&) {
    return fields > 0;
  } catch (const protozero::exception&) {
    return false;
  }
  return true;
}

Profile read_pprof(InputFile& input) {
  constexpr std::size_t kMostBytes = std::size_t{2} << 30U;  // As for any protobuf message.
  if (input.stored_size() > kMostBytes || input.first_bytes(kMostBytes + 1).size() > kMostBytes) {
    throw Error("{} is past the limit of 2 GiB for a pprof file. Record less.", input.name());
  }
  Profile profile;
  pprof::Reader reader(input.first_bytes(kMostBytes), profile);
  const auto failure = [&](const char* cause) {
    return Error("{}, byte {}: {}", input.name(), reader.offset(), cause);
  };
  try {
    reader.read();
  } catch (const protozero::exception&) {
    throw failure("a record is cut or malformed. Copy the file again or record it anew.");
  } catch (const Error& error) {
    throw failure(error.what());
  }
  return profile;
}

}  // namespace callscope
