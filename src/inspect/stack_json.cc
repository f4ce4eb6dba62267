#include "inspect/stack_printing.h"
#include "support/json_writer.h"

namespace callscope {
namespace {

void write_text_or_null(JsonWriter& json, std::string_view text) {
  text.empty() ? json.literal("null") : json.text(text);
}

// Addresses are strings, since many readers hold numbers in 53 bits.
void write_named_frame(JsonWriter& json, const NamedFrame& named) {
  const UnwoundFrame& frame = *named.frame;
  json.key("pc").text(format_text("{:#x}", frame.pc));
  write_text_or_null(json.key("function"), named.name->function);
  json.key("method").text(name_of(frame.method));
  json.key("trust").text(named.is_proved ? "exact" : "guessed");
  if (frame.object != nullptr) {
    json.key("object").text(frame.object->path());
    write_text_or_null(json.key("build_id"), frame.object->build_id());
    json.key("address").text(format_text("{:#x}", frame.address));
  }
  if (!named.name->file.empty()) {
    json.key("file").text(named.name->file);
    json.key("line").number(named.name->line);
  }
  if (named.name->is_inlined) json.key("inlined").boolean(true);
}

void write_named_stack(JsonWriter& json, const NamedStack& stack) {
  const ThreadStack& first = *stack.threads.front();
  json.key("tid").number(first.tid);
  if (stack.threads.size() > 1) {
    json.key("tids").array(stack.threads, [&](const auto* thread) { json.number(thread->tid); });
  }
  if (!first.name.empty()) json.key("name").text(first.name);
  if (first.signal != 0) json.key("signal").number(first.signal);
  json.key("whole").boolean(stack.end == StackEnd::kOutermost);
  json.key("end").text(name_of(stack.end));
  json.key("reason").text(stack.reason);
  json.key("frames").objects(stack.frames,
                             [&](const auto& frame) { write_named_frame(json, frame); });
}

}  // namespace

void print_stacks_as_json(const ProcessStacks& process, const NamedStacks& named,
                          OutputFile& output) {
  JsonWriter json(output);
  json.object([&] {
    json.key("pid").number(process.pid);
    json.key("source").text(process.is_core ? "core" : "process");
    json.key("architecture").text(process.architecture->name);
    json.key("warnings").texts(named.warnings());
    json.key("threads").objects(named.stacks(),
                                [&](const auto& stack) { write_named_stack(json, stack); });
  });
}

}  // namespace callscope
