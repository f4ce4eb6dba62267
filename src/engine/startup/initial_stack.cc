#include "engine/startup/initial_stack.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/runtime/memory.h"

namespace callscope::engine {
namespace {

std::span<char*> up_to_null(char** list) {
  std::size_t size = 0;
  while (list[size] != nullptr) ++size;
  return {list, size};
}

}  // namespace

InitialStack::InitialStack(char** arguments)
    : arguments_(up_to_null(arguments)),
      environment_(up_to_null(arguments + arguments_.size() + 1)) {
  auto* entries = reinterpret_cast<Elf64_auxv_t*>(environment_.data() + environment_.size() + 1);
  std::size_t size = 1;
  while (entries[size - 1].a_type != AT_NULL) ++size;
  auxiliary_ = {entries, size};
}

std::optional<launch::Handover> InitialStack::take_handover() {
  const auto handover =
      environment_.empty() ? std::nullopt : launch::parse_handover(environment_.back());
  if (!handover) return handover;
  environment_end_ = std::exchange(environment_.back(), nullptr);
  environment_ = environment_.first(environment_.size() - 1);
  void* moved = std::memmove(environment_.data() + environment_.size() + 1, auxiliary_.data(),
                             auxiliary_.size_bytes());
  auxiliary_ = {static_cast<Elf64_auxv_t*>(moved), auxiliary_.size()};
  std::ranges::for_each(environment_, launch::toggle_disguise);
  return handover;
}

std::string InitialStack::command() const {
  std::string text;
  for (const char* argument : arguments_) text.append(text.empty() ? "" : " ").append(argument);
  return text;
}

std::uint64_t InitialStack::auxiliary(std::uint64_t type) const {
  const auto found = std::ranges::find(auxiliary_, type, &Elf64_auxv_t::a_type);
  return found == auxiliary_.end() ? 0 : found->a_un.a_val;
}

void InitialStack::set_auxiliary(std::uint64_t type, std::uint64_t value) {
  const auto found = std::ranges::find(auxiliary_, type, &Elf64_auxv_t::a_type);
  if (found != auxiliary_.end()) found->a_un.a_val = value;
}

void InitialStack::move_to_fixed_place() {
  constexpr Address kStep = Address{256} << 10;
  constexpr Address kEngineFrames = Address{64} << 10;
  const Address vector_bytes = as_word(auxiliary_.data() + auxiliary_.size()) - stack_pointer();
  const Address string_bytes = environment_end_ - arguments_.front();
  const Address start =
      round_down(stack_pointer() - kEngineFrames - vector_bytes - string_bytes, kStep);
  const Address vector_shift = start - stack_pointer();
  const Address string_shift = start + vector_bytes - as_word(arguments_.front());
  std::memcpy(pointer_to<void>(start), pointer_to<void>(stack_pointer()), vector_bytes);
  std::memcpy(pointer_to<void>(start + vector_bytes), arguments_.front(), string_bytes);
  environment_end_ = pointer_to<char>(as_word(environment_end_) + string_shift);
  auxiliary_ = {pointer_to<Elf64_auxv_t>(as_word(auxiliary_.data()) + vector_shift),
                auxiliary_.size()};
  for (std::span<char*>* list : {&arguments_, &environment_}) {
    *list = {pointer_to<char*>(as_word(list->data()) + vector_shift), list->size()};
    for (char*& text : *list) text = pointer_to<char>(as_word(text) + string_shift);
  }
}

// This needs no privilege, but a kernel built without checkpoint support refuses it.
void InitialStack::show_in_proc(Address code_start, Address code_end) const {
  const Address engine_break = as_word(sbrk(0));
  const Address environment_start =
      as_word(environment_.empty() ? environment_end_ : environment_.front());
  prctl_mm_map map{.start_code = code_start,
                   .end_code = code_end,
                   .start_data = code_end,
                   .end_data = code_end,
                   .start_brk = engine_break,
                   .brk = engine_break,
                   .start_stack = stack_pointer(),
                   .arg_start = as_word(arguments_.front()),
                   .arg_end = environment_start,
                   .env_start = environment_start,
                   .env_end = as_word(environment_end_),
                   .auxv = reinterpret_cast<__u64*>(auxiliary_.data()),
                   .auxv_size = static_cast<__u32>(auxiliary_.size_bytes()),
                   .exe_fd = UINT32_MAX};
  prctl(PR_SET_MM, PR_SET_MM_MAP, &map, sizeof map, 0);
}

}  // namespace callscope::engine
