#include "inspect/named_stacks.h"

#include "symbols/demangle.h"
#include "symbols/profile_naming.h"

namespace callscope {

NamedStacks::NamedStacks(const ProcessStacks& process, const StackLayout& layout)
    : process_(process), layout_(layout), warnings_(process.warnings) {
  group_threads();
  for (NamedStack& stack : stacks_) name_frames(stack);
  for (CodeObject* object : objects_) {
    if (object->file() == nullptr) {
      warnings_.push_back(object->problem() + ", so its frames have no names.");
      continue;
    }
    for (const std::string& problem : object->file()->take_problems()) {
      warnings_.push_back(problem + '.');
    }
  }
}

bool NamedStacks::are_all_whole() const {
  return std::all_of(stacks_.begin(), stacks_.end(),
                     [](const NamedStack& stack) { return stack.end == StackEnd::kOutermost; });
}

void NamedStacks::group_threads() {
  absl::flat_hash_map<std::vector<std::uint64_t>, std::size_t> place_of_stack;
  for (const ThreadStack& thread : process_.threads) {
    std::size_t place = stacks_.size();
    if (layout_.grouped && thread.failure.empty()) {
      std::vector<std::uint64_t> key{static_cast<std::uint64_t>(thread.stack.end)};
      for (const UnwoundFrame& frame : thread.stack.frames) key.push_back(frame.pc);
      place = place_of_stack.try_emplace(std::move(key), place).first->second;
    }
    if (place == stacks_.size()) stacks_.emplace_back();
    stacks_[place].threads.push_back(&thread);
  }
}

void NamedStacks::name_frames(NamedStack& stack) {
  const ThreadStack& thread = *stack.threads.front();
  stack.end = thread.stack.frames.empty() ? StackEnd::kUnknownRegister : thread.stack.end;
  bool is_proved = true;
  for (const UnwoundFrame& frame : thread.stack.frames) {
    is_proved &= !is_guess(frame.method);
    for (const FrameName& name : names_of(frame))
      stack.frames.push_back({&frame, &name, is_proved});
  }
  if (stack.frames.size() > layout_.most_frames) {  // Inlined frames count too.
    stack.frames.resize(layout_.most_frames);
    stack.end = StackEnd::kFrameLimit;
  }
  stack.reason = thread.failure.empty() ? explain_end(stack.end, thread.stack)
                                        : "cannot stop the thread: " + thread.failure;
}

const std::vector<FrameName>& NamedStacks::names_of(const UnwoundFrame& frame) {
  const auto [place, is_new] = names_.try_emplace(std::pair(frame.object, frame.address), 1);
  if (!is_new) return place->second;
  if (frame.object == nullptr) {
    const JitNames::Symbol* symbol = process_.jit_names.find(frame.address, kEndOfAddresses);
    if (symbol != nullptr && !layout_.no_names) place->second[0].function = symbol->name;
    return place->second;
  }
  if (std::count(objects_.begin(), objects_.end(), frame.object) == 0)
    objects_.push_back(frame.object);
  if (ObjectFile* file = frame.object->file()) place->second = look_up(*file, frame.address);
  return place->second;
}

std::vector<FrameName> NamedStacks::look_up(ObjectFile& file, std::uint64_t address) const {
  const auto shown = [this](std::string_view symbol) {
    if (layout_.no_names) return std::string();
    return layout_.raw_names ? std::string(symbol) : demangle(symbol);
  };
  std::vector<SourceFrame> sources;
  if (layout_.sources || layout_.inlines || layout_.debug_names) file.find_source(address, sources);
  if (sources.empty()) sources.emplace_back();
  std::vector<FrameName> names;
  for (const SourceFrame& source : std::span(sources).first(layout_.inlines ? sources.size() : 1)) {
    names.push_back({shown(source.function), source.file, source.line, true});
  }
  // The physical function has the name that it has in profiles.
  FrameName& physical = names.back();
  physical.is_inlined = false;
  if (layout_.no_names || (layout_.debug_names && !layout_.inlines && !physical.function.empty())) {
    return names;
  }
  const std::optional<CodeFunction> function = file.function_at(address);
  if (function && function->kind == CodeKind::kNamed) {
    physical.function = shown(function->name);
  } else {
    physical.function = shown(sources.back().function);
    if (function && physical.function.empty()) physical.function = function_name(file, *function);
  }
  return names;
}

}  // namespace callscope
