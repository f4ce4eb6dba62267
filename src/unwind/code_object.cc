#include "unwind/code_object.h"

namespace callscope {

ObjectFile* CodeObject::file() {
  if (!opener_) return file_.get();
  try {
    std::unique_ptr<ObjectFile> opened = std::exchange(opener_, nullptr)();
    if (!build_id_.empty() && opened->build_id() != build_id_) {
      throw Error("{} is not the file that ran: its build id is {}, not {}", opened->path(),
                  opened->build_id().empty() ? "missing" : opened->build_id(), build_id_);
    }
    file_ = std::move(opened);
    build_id_ = file_->build_id();
    tables_.emplace(file_->binary(), file_->debug_file());
  } catch (const Error& error) {
    problem_ = error.what();
  }
  return file_.get();
}

const std::string& CodeObject::build_id() {
  file();
  return build_id_;
}

const std::string& CodeObject::problem() {
  file();
  return problem_;
}

Bytes CodeObject::code_from(std::uint64_t address) {
  return file() == nullptr ? Bytes() : file_->binary().loaded_from(address);
}

// Hand-written entry points often lack the rule that marks an outermost frame.
bool CodeObject::starts_stacks(const CodeSite& site) {
  constexpr std::uint64_t kLongestEntryCode = 96;
  const std::uint64_t entry = file_->binary().entry();
  const std::optional<CodeFunction> function = file_->function_at(site.address);
  if (!function) return entry != 0 && site.address - entry < kLongestEntryCode;
  std::string_view name = function->name;
  if (name.ends_with(".abi0")) name.remove_suffix(5);
  for (const std::string_view root : {"_start", "_dl_start_user", "thread_start", "runtime.goexit",
                                      "runtime.mstart", "runtime.rt0_go"}) {
    if (name == root) return true;
  }
  // These make their calls on another stack than the one that they were called on.
  for (const std::string_view root : {"__clone", "clone", "runtime.systemstack", "runtime.mcall",
                                      "runtime.morestack", "runtime.asmcgocall"}) {
    if (name == root) return site.is_return_address;
  }
  return false;
}

// The new thread's own code comes next, and is marked as outermost.
bool CodeObject::follows_clone(std::uint64_t address) {
  constexpr std::uint64_t kLongestGap = 24;
  const Bytes before = code_from(address - 2);
  if (!code_starts_with(before, "\x0f\x05") && !code_starts_with(before, "\xcd\x80")) return false;
  for (std::uint64_t distance = 1; distance <= kLongestGap; ++distance) {
    if (const auto rule = tables_->find_in_eh_frame(address + distance)) {
      return rule->return_address.kind == RegisterRule::Kind::kUndefined;
    }
  }
  return false;
}

void CodeObject::find_rule(CodeSite& site) {
  try {
    site.rule = tables_->find_in_eh_frame(site.address);
    if (site.rule) return;
    site.is_outermost = starts_stacks(site);
    site.starts_threads = !site.is_return_address && follows_clone(site.address);
    site.rule = tables_->find_in_debug_frame(site.address);
    site.has_debug_frame_rule = site.rule.has_value();
  } catch (const MalformedData&) {
    site.has_damaged_rule = true;
  }
}

const ExecutableSegment* CodeObject::segment_at(std::uint64_t file_offset) const {
  for (const ExecutableSegment& segment : file_->executable_segments()) {
    if (file_offset - segment.file_offset < segment.file_size) return &segment;
  }
  return nullptr;
}

std::optional<std::uint64_t> CodeObject::address_at(std::uint64_t file_offset) {
  if (file() == nullptr) return file_offset;
  const ExecutableSegment* segment = segment_at(file_offset);
  if (segment == nullptr) return std::nullopt;
  return file_offset - segment->file_offset + segment->address;
}

CodeSite CodeObject::study(std::uint64_t file_offset, bool is_return_address,
                           const Architecture& architecture) {
  const std::uint64_t step_back = is_return_address ? 1 : 0;
  CodeSite site{.address = file_offset - step_back, .is_return_address = is_return_address};
  if (file() == nullptr) return site;
  const ExecutableSegment* segment = segment_at(site.address);
  site.is_code = segment != nullptr;
  if (!site.is_code) return site;
  site.address += segment->address - segment->file_offset;
  const std::uint64_t pc = site.address + step_back;
  site.trampoline = architecture.trampoline_at(code_from(pc));
  find_rule(site);
  if (!is_return_address) return site;

  const std::uint64_t before =
      std::min<std::uint64_t>(pc - segment->address, Architecture::kLongestCall);
  site.call = architecture.call_before(clamp_bytes(code_from(pc - before), 0, before), pc);
  if (site.call->exists() && site.trampoline == nullptr) return site;
  // Signals and makecontext() make a function return to the start of another.
  const std::optional<CodeFunction> next = file_->function_at(pc);
  const bool starts_function = next && next->entry == pc;
  if (starts_function || site.trampoline != nullptr) {
    site.address = pc;
    site.is_return_address = false;
    site.is_outermost = site.trampoline == nullptr && next->name.starts_with("__start") &&
                        next->name.ends_with("context");
  }
  return site;
}

}  // namespace callscope
