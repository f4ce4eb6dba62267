#include "count/code_names.h"

#include <numeric>

#include "support/huge_pages.h"
#include "symbols/profile_naming.h"

namespace callscope::count {
namespace {

constexpr std::string_view kGeneratedCode = "[generated code]";
constexpr std::string_view kMergedStacks = "[merged stacks]";

}  // namespace

ObjectId CodeNames::add_object(std::string_view path, ObjectFile* file) {
  profile_.objects.push_back({profile_.strings.intern(path),
                              file == nullptr ? 0 : profile_.strings.intern(file->build_id())});
  files_.push_back(file);
  return profile_.objects.size() - 1;
}

FunctionId CodeNames::add_function(const Function& function) {
  profile_.functions.push_back(function);
  return profile_.functions.size() - 1;
}

CodeNames::KnownObject& CodeNames::known_object(std::uint32_t object) {
  if (object >= objects_.size()) objects_.resize(object + 1);
  KnownObject& known = objects_[object];
  if (known.id == kNoId) {
    const ObjectRegistry::Entry& entry = registry_[object];
    known = {add_object(entry.path, entry.file.get()), entry.file.get(),
             std::vector(entry.description.function_count + 1, kNoId)};
  }
  return known;
}

FunctionId CodeNames::function_in_object(std::uint32_t object, std::uint32_t index) {
  KnownObject& known = known_object(object);
  FunctionId& function = index == shared::kNone ? known.functions.back() : known.functions[index];
  if (function == kNoId) {
    function =
        add_function(index == shared::kNone
                         ? unknown_function(registry_[object].path, known.id, profile_.strings)
                         : describe_function(*known.file, index, known.id, profile_.strings));
  }
  return function;
}

FunctionId CodeNames::generated_function(const JitNames::Symbol* symbol) {
  if (generated_object_ == kNoId) generated_object_ = add_object(kGeneratedCode, nullptr);
  const StringId name = profile_.strings.intern(symbol == nullptr ? kGeneratedCode : symbol->name);
  const auto [known, is_new] = generated_functions_.emplace(name, kNoId);
  if (is_new) {
    known->second =
        add_function({.name = name,
                      .object = generated_object_,
                      .address = symbol == nullptr ? 0 : symbol->start,
                      .kind = symbol == nullptr ? FunctionKind::kUnknown : FunctionKind::kNamed});
  }
  return known->second;
}

FunctionId CodeNames::merged_stacks() {
  if (merged_stacks_ == kNoId) {
    merged_stacks_ = add_function({.name = profile_.strings.intern(kMergedStacks),
                                   .object = add_object(kMergedStacks, nullptr),
                                   .kind = FunctionKind::kSynthetic});
  }
  return merged_stacks_;
}

FunctionId CodeNames::with_suffix(FunctionId function, const std::string& suffix) {
  if (suffix.empty()) return function;
  const auto [known, is_new] = suffixed_functions_.try_emplace({function, suffix});
  if (is_new) {
    Function copy = profile_.functions[function];
    copy.name = profile_.strings.intern(std::string(name_of(function)) + suffix);
    copy.kind = FunctionKind::kNamed;
    known->second = add_function(copy);
  }
  return known->second;
}

void CodeNames::expect_locations(std::size_t count) {
  reserve_in_huge_pages(profile_.locations,
                        count + count / 4);  // Jumps add targets that never ran.
  reserve_in_huge_pages(lines_, count / 2);
}

LocationId CodeNames::location(FunctionId function, std::uint64_t address) {
  if (const PageKey key{function, address / kPageBytes}; key != last_key_) {
    Page*& page = page_at_[key];
    if (page == nullptr) page = &pages_.emplace_back();
    last_key_ = key;
    last_page_ = page;
  }
  std::uint32_t& line = (*last_page_)[address % kPageBytes / kLineBytes];
  if (line == 0) {
    lines_.emplace_back().fill(kNoId);
    line = lines_.size();
  }
  LocationId& location = lines_[line - 1][address % kLineBytes];
  if (location == kNoId) {
    location = profile_.locations.size();
    profile_.locations.push_back({.address = address, .function = function});
  }
  return location;
}

bool CodeNames::is_in_function(const shared::Block& block, std::uint64_t address) {
  if (block.object == shared::kGeneratedObject) return true;
  const ObjectFile* file = known_object(block.object).file;
  if (file == nullptr) return true;
  if (block.object != last_object_ || address < last_range_.start || address >= last_range_.end) {
    const CodeRange* range = file->code_map().find(address);
    if (range == nullptr) return block.function == shared::kNone;
    last_range_ = *range;
    last_object_ = block.object;
  }
  return last_range_.function == block.function;
}

FunctionId LogNames::function_of(shared::BlockId id) {
  const shared::Block& block = log.block(id);
  if (block.owner != shared::kNone) return function_of(block.owner);
  const FunctionId function = plain_function_of(block);
  if (block.name_suffix == 0) return function;
  const auto [known, is_new] = suffixed_.try_emplace({function, block.name_suffix});
  if (!is_new) return known->second;
  const shared::Edge& head = log.edge(block.name_suffix);
  std::string suffix = head.index > 1 ? '\'' + std::to_string(head.index) : "";
  for (shared::EdgeId link = head.to; link != 0; link = log.edge(link).to) {
    (suffix += '\'') += names.name_of(plain_function_of(log.block(log.edge(link).from)));
  }
  return known->second = names.with_suffix(function, suffix);
}

FunctionId LogNames::plain_function_of(const shared::Block& block) {
  if (block.object != shared::kGeneratedObject)
    return names.function_in_object(block.object, block.function);
  return names.generated_function(jit_names_.find(block.address, block.translated_at));
}

FunctionId LogNames::callee_of(shared::NodeId node) {
  if (node == shared::kMergedNode) return names.merged_stacks();
  const shared::EdgeId edge = log.node(node).edge;
  if (edge >= callee_of_edge_.size()) callee_of_edge_.resize(log.own().sizes.edges, kNoId);
  FunctionId& callee = callee_of_edge_[edge];
  if (callee == kNoId) callee = function_of(log.edge(edge).to);
  return callee;
}

LocationId LogNames::location_of(shared::BlockId id, std::size_t index) {
  const shared::Block& block = log.block(id);
  if (block.owner != shared::kNone) return location_of(block.owner, kLast);
  const auto lengths = log.instruction_lengths(id);
  const auto before = lengths.first(std::min(index, lengths.empty() ? 0 : lengths.size() - 1));
  return names.location(function_of(id),
                        std::accumulate(before.begin(), before.end(), block.address));
}

}  // namespace callscope::count
