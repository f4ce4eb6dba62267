// Version 54 of the format, in which each thread has its own tables. The profiler upgrades it.
#include "formats/firefox_writer.h"

#include <absl/container/flat_hash_map.h>

#include <numeric>

#include "analysis/sampling.h"
#include "analysis/totals.h"
#include "support/json_writer.h"
#include "support/text.h"

namespace callscope {
namespace {

// Numbers the distinct ids that one thread uses.
class ThreadIds {
 public:
  std::uint32_t operator[](std::uint32_t id) {
    const auto [entry, is_new] = numbers_.try_emplace(id, ids.size());
    if (is_new) ids.push_back(id);
    return entry->second;
  }

  std::vector<std::uint32_t> ids;

 private:
  absl::flat_hash_map<std::uint32_t, std::uint32_t> numbers_;
};

class FirefoxWriter {
 public:
  FirefoxWriter(const Profile& profile, OutputFile& output) : profile_(profile), json_(output) {}

  void write() {
    json_.object([&] {
      json_.key("meta").object([&] { write_meta(); });
      json_.key("libs").objects(profile_.objects, [&](const Object& each) { write_library(each); });
      json_.key("pages").literal("[]");
      json_.key("threads").objects(profile_.threads,
                                   [&](const Thread& each) { write_thread(each); });
    });
  }

 private:
  using Rows = std::vector<std::uint32_t>;

  void constants(std::initializer_list<std::pair<const char*, const char*>> members) {
    for (const auto& [key, value] : members) json_.key(key).literal(value);
  }

  // A table is an object of columns. `same` gives those that hold one value in every row.
  template <typename WriteColumns>
  void table(const char* key, const Rows& rows,
             std::initializer_list<std::pair<const char*, const char*>> same,
             WriteColumns write_columns) {
    json_.key(key).object([&] {
      json_.key("length").number(rows.size());
      for (const auto& column : same) {
        json_.key(column.first).array(rows, [&](std::uint32_t) { json_.literal(column.second); });
      }
      write_columns();
    });
  }

  template <typename Value>
  void column(const char* key, const Rows& rows, Value value_of) {
    json_.key(key).array(rows, [&](std::uint32_t row) {
      const std::uint32_t value = value_of(row);
      value == kNoId ? json_.literal("null") : json_.number(value);
    });
  }

  void write_meta() {
    constants(
        {{"version", "24"},
         {"preprocessedProfileVersion", "54"},
         {"interval", "1"},
         {"startTime", "0"},
         {"processType", "0"},
         {"symbolicated", "true"},
         {"usesOnlyOneStackType", "true"},
         {"sourceCodeIsNotOnSearchfox", "true"},
         {"markerSchema", "[]"},
         {"categories", R"([{"name": "Other", "color": "yellow", "subcategories": ["Other"]}])"}});
    json_.key("product").text(format_text("{} ({})", profile_.command, profile_.events[0].name));
  }

  void write_library(const Object& object) {
    const std::string_view path = profile_.strings[object.path];
    for (const char* key : {"name", "debugName"}) json_.key(key).text(base_name(path));
    for (const char* key : {"path", "debugPath"}) json_.key(key).text(path);
    json_.key("codeId").text(profile_.strings[object.build_id]);
    constants({{"breakpadId", R"("")"}, {"arch", "null"}});
  }

  void write_thread(const Thread& thread) {
    const Process& process = profile_.processes[thread.process];
    const std::string_view command = profile_.strings[process.command];
    const std::string_view name = thread.name == 0 ? command : profile_.strings[thread.name];
    json_.key("name").text(name.empty() ? "main" : name);
    json_.key("processName").text(command);
    json_.key("pid").text(std::to_string(process.pid));
    // It must be unique, and a thread that calls exec has two rows.
    const std::uint32_t earlier = uses_of_tid_[thread.tid]++;
    json_.key("tid").text(earlier == 0 ? std::to_string(thread.tid)
                                       : format_text("{}.{}", thread.tid, earlier));
    json_.key("isMainThread").boolean(thread.tid == process.pid);
    constants({{"processType", R"("default")"},
               {"processStartupTime", "0"},
               {"processShutdownTime", "null"},
               {"registerTime", "0"},
               {"unregisterTime", "null"},
               {"pausedRanges", "[]"}});
    table("markers", {},
          {{"category", ""},
           {"data", ""},
           {"name", ""},
           {"phase", ""},
           {"startTime", ""},
           {"endTime", ""}},
          [] {});
    table("nativeSymbols", {},
          {{"address", ""}, {"functionSize", ""}, {"libIndex", ""}, {"name", ""}}, [] {});
    shows_timeline(thread) ? write_timeline(thread.timeline) : write_samples(thread.contexts);
    write_stacks(thread.contexts);
  }

  // A timeline counts samples, and one that was merged may lack some.
  [[nodiscard]] bool shows_timeline(const Thread& thread) const {
    const std::vector<std::uint64_t>& samples = thread.timeline.samples;
    return !samples.empty() && profile_.events[0].name == "samples" &&
           std::reduce(samples.begin(), samples.end()) == total_cost(thread, 0);
  }

  void write_timeline(const Timeline& timeline) {
    table("samples", timeline.context, {}, [&] {
      column("stack", timeline.context, std::identity());
      std::uint64_t before = 0;
      json_.key("timeDeltas").array(timeline.time, [&](std::uint64_t microseconds) {
        json_.real(static_cast<double>(microseconds - std::exchange(before, microseconds)) / 1e3);
      });
      json_.key("weightType").text("samples");
      json_.key("weight").array(timeline.samples,
                                [&](std::uint64_t count) { json_.number(count); });
    });
  }

  void write_samples(const ContextTree& tree) {
    Rows stacks;
    for (ContextId node = 0; node < tree.parent.size(); ++node) {
      if (tree.costs[0][node] != 0) stacks.push_back(node);
    }
    const Event& event = profile_.events[0];
    const std::optional<double> nanoseconds = nanoseconds_per_unit(event);
    table("samples", stacks, {{"timeDeltas", "1"}}, [&] {
      column("stack", stacks, std::identity());
      json_.key("weightType")
          .text(nanoseconds ? "tracing-ms" : (event.unit == "bytes" ? "bytes" : "samples"));
      json_.key("weight").array(stacks, [&](ContextId node) {
        const std::uint64_t cost = tree.costs[0][node];
        nanoseconds ? json_.real(static_cast<double>(cost) * *nanoseconds / 1e6)
                    : json_.number(cost);
      });
    });
  }

  void write_stacks(const ContextTree& tree) {
    ThreadIds functions;
    ThreadIds objects;
    ThreadIds strings;
    Rows stacks(tree.parent.size());
    std::iota(stacks.begin(), stacks.end(), 0);
    table("stackTable", stacks, {}, [&] {
      column("prefix", stacks, [&](ContextId node) { return tree.parent[node]; });
      column("frame", stacks, [&](ContextId node) { return functions[tree.function[node]]; });
    });
    const Rows& used = functions.ids;
    table("frameTable", used,
          {{"address", "-1"},
           {"inlineDepth", "0"},
           {"category", "0"},
           {"subcategory", "0"},
           {"nativeSymbol", "null"},
           {"innerWindowID", "null"},
           {"line", "null"},
           {"column", "null"}},
          [&] { column("func", used, [&](FunctionId id) { return functions[id]; }); });
    table("funcTable", used,
          {{"isJS", "false"}, {"relevantForJS", "false"}, {"columnNumber", "null"}}, [&] {
            const std::vector<Function>& all = profile_.functions;
            column("name", used, [&](FunctionId id) { return strings[all[id].name]; });
            column("resource", used, [&](FunctionId id) { return objects[all[id].object]; });
            column("fileName", used, [&](FunctionId id) {
              return all[id].file == 0 ? kNoId : strings[all[id].file];
            });
            column("lineNumber", used,
                   [&](FunctionId id) { return all[id].line == 0 ? kNoId : all[id].line; });
          });
    std::vector<std::string_view> texts;
    for (const StringId id : strings.ids) texts.push_back(profile_.strings[id]);
    table("resourceTable", objects.ids, {{"host", "null"}, {"type", "1"}}, [&] {
      column("lib", objects.ids, std::identity());
      column("name", objects.ids, [&](ObjectId id) {
        texts.push_back(base_name(profile_.strings[profile_.objects[id].path]));
        return static_cast<std::uint32_t>(texts.size() - 1);
      });
    });
    json_.key("stringArray").array(texts, [&](std::string_view text) { json_.text(text); });
  }

  const Profile& profile_;
  JsonWriter json_;
  absl::flat_hash_map<std::uint32_t, std::uint32_t> uses_of_tid_;
};

}  // namespace

void write_firefox(const Profile& profile, OutputFile& output) {
  FirefoxWriter(profile, output).write();
}

}  // namespace callscope
