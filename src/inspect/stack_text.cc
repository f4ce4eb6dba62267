#include <elf.h>

#include <set>

#include "inspect/stack_printing.h"
#include "support/messages.h"
#include "support/text.h"

namespace callscope {
namespace {

struct LoadedRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

// Of the whole file, given one address in memory and in the file.
LoadedRange loaded_range(ObjectFile& file, std::uint64_t in_memory, std::uint64_t in_file) {
  constexpr std::uint64_t kPageMask = 0xfff;
  LoadedRange range{kEndOfAddresses, 0};
  for (const ElfSegment& segment : file.binary().segments()) {
    if (segment.type != PT_LOAD) continue;
    const std::uint64_t start = segment.address + (in_memory - in_file);
    range = {std::min(range.start, start & ~kPageMask),
             std::max(range.end, (start + segment.memory_size + kPageMask) & ~kPageMask)};
  }
  return range;
}

std::string module_list(const ProcessStacks& process, std::string_view title) {
  const unsigned width = 2 * process.architecture->word_size;
  std::string text = format_text("{} module memory map\n", title);
  std::set<const CodeObject*> listed;
  for (const CodeMapping& mapping : process.space.mappings()) {
    ObjectFile* file = mapping.object ? mapping.object->file() : nullptr;
    if (file == nullptr) continue;
    const CodeSite& site = mapping.object->site_at(
        mapping.file_offset + (mapping.end - mapping.start) / 2, false, *process.architecture);
    if (!site.is_code || !listed.insert(mapping.object.get()).second) continue;
    const LoadedRange range =
        loaded_range(*file, mapping.start + (mapping.end - mapping.start) / 2, site.address);
    text += format_text("0x{:0{}x}-0x{:0{}x} {}\n", range.start, width, range.end, width,
                        printable(base_name(file->path())));
    if (!file->build_id().empty()) text += format_text("  [{}]\n", file->build_id());
    text += format_text("  {}\n", printable(file->path()));
    if (const ElfFile* debug = file->debug_file())
      text += format_text("  {}\n", printable(debug->path()));
  }
  return text;
}

std::string frame_text(std::size_t number, const NamedFrame& named, unsigned width,
                       const StackLayout& layout) {
  const UnwoundFrame& frame = *named.frame;
  std::string text = format_text("#{:<2} 0x{:0{}x}", number, frame.pc, width);
  if (layout.activation) text += frame.is_return_address ? " - 1" : "    ";
  if (!named.name->function.empty()) text += ' ' + printable(named.name->function);
  if (layout.modules && frame.object != nullptr) text += " - " + printable(frame.object->path());
  if (is_guess(frame.method)) {
    text += format_text(" [{}]", name_of(frame.method));
  } else if (!named.is_proved) {
    text += format_text(" [{}, after a guess]", name_of(frame.method));
  }
  text += '\n';
  ObjectFile* file = frame.object == nullptr ? nullptr : frame.object->file();
  if (layout.build_ids && file != nullptr && !file->build_id().empty()) {
    const std::uint64_t address = frame.pc - (frame.is_return_address ? 1 : 0);
    const std::uint64_t start = loaded_range(*file, address, frame.address).start;
    text += format_text("    [{}]@{:#x}+{:#x}\n", file->build_id(), start, address - start);
  }
  if (layout.sources && !named.name->file.empty()) {
    text += format_text("    {}:{}\n", printable(named.name->file), named.name->line);
  }
  return text;
}

}  // namespace

void print_stacks(const ProcessStacks& process, const NamedStacks& named, const StackLayout& layout,
                  OutputFile& output) {
  const std::string title =
      format_text("PID {} - {}", process.pid, process.is_core ? "core" : "process");
  if (layout.module_list) output.write(module_list(process, title));
  output.write(title + '\n');
  for (const NamedStack& stack : named.stacks()) {
    std::string heading = "TID";
    for (const ThreadStack* thread : stack.threads) {
      heading += format_text("{} {}", thread == stack.threads.front() ? "" : ",", thread->tid);
    }
    if (stack.threads.size() > 1) heading += format_text(" ({} threads)", stack.threads.size());
    output.write(heading + ":\n");
    for (std::size_t number = 0; number < stack.frames.size(); ++number) {
      output.write(
          frame_text(number, stack.frames[number], 2 * process.architecture->word_size, layout));
    }
    if (stack.end == StackEnd::kOutermost) continue;
    output.flush();
    print_warning(format_text("{}: the stack is incomplete: {}.", heading, stack.reason));
  }
}

}  // namespace callscope
