#include "sample/event_names.h"

#include <dlfcn.h>

#include <charconv>

#include "inspect/proc_files.h"
#include "sample/clock.h"
#include "support/error.h"
#include "support/whole_file.h"

namespace callscope::sample {
namespace {

// Each list is in the order of the kernel's numbers. The first of an entry's aliases is its name.
constexpr std::string_view kHardwareEvents[]{"cycles|cpu-cycles",
                                             "instructions",
                                             "cache-references",
                                             "cache-misses",
                                             "branches|branch-instructions",
                                             "branch-misses",
                                             "bus-cycles",
                                             "stalled-cycles-frontend|idle-cycles-frontend",
                                             "stalled-cycles-backend|idle-cycles-backend",
                                             "ref-cycles"};
constexpr std::string_view kSoftwareEvents[]{"cpu-clock",
                                             "task-clock",
                                             "page-faults|faults",
                                             "context-switches|cs",
                                             "cpu-migrations|migrations",
                                             "minor-faults",
                                             "major-faults",
                                             "alignment-faults",
                                             "emulation-faults",
                                             "dummy",
                                             "bpf-output",
                                             "cgroup-switches"};
constexpr std::string_view kCaches[]{"L1-dcache", "L1-icache", "LLC", "dTLB",
                                     "iTLB",      "branch",    "node"};
constexpr std::string_view kCacheAccesses[][2]{
    {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

// Calls visit(aliases, type, config) for each event that has the same name on every machine.
template <typename Visit>
void for_each_generic_event(Visit visit) {
  for (std::uint64_t config = 0; const std::string_view names : kHardwareEvents)
    visit(names, PERF_TYPE_HARDWARE, config++);
  for (std::uint64_t config = 0; const std::string_view names : kSoftwareEvents)
    visit(names, PERF_TYPE_SOFTWARE, config++);
  for (std::uint64_t cache = 0; cache < std::size(kCaches); ++cache) {
    for (std::uint64_t access = 0; access < 6; ++access) {
      visit(format_text("{}-{}", kCaches[cache], kCacheAccesses[access / 2][access % 2]),
            PERF_TYPE_HW_CACHE, cache | access / 2 << 8U | access % 2 << 16U);
    }
  }
}

std::optional<std::uint64_t> whole_number(std::string_view text, int base = 10) {
  if (text.starts_with("0x")) return whole_number(text.substr(2), 16);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<std::string> read_unit_file(std::string_view unit, std::string_view name) {
  std::optional<std::string> text =
      read_whole_file(format_text("/sys/bus/event_source/devices/{}/{}", unit, name));
  if (text && text->ends_with('\n')) text->pop_back();
  return text;
}

// `format` is like "config:0-7,32-35".
void set_bit_fields(std::string_view format, std::uint64_t value, perf_event_attr& attributes) {
  const std::string_view word = take_until(format, ':');
  auto& target = word == "config1"   ? attributes.config1
                 : word == "config2" ? attributes.config2
                                     : attributes.config;
  while (!format.empty()) {
    std::string_view range = take_until(format, ',');
    const std::uint64_t low = take_number(range);
    const std::uint64_t high =
        std::min<std::uint64_t>(range.empty() ? low : take_number(range), 63);
    for (std::uint64_t bit = low; bit <= high; ++bit, value >>= 1U) {
      target = (target & ~(1ULL << bit)) | (value & 1U) << bit;
    }
  }
  if (value != 0) throw Error("a value is too large for its field");
}

void apply_terms(std::string_view unit, std::string_view terms, NamedEvent& event) {
  while (!terms.empty()) {
    std::string_view text = take_until(terms, ',');
    const std::string_view key = take_until(text, '=');
    const std::optional<std::uint64_t> value = text.empty() ? 1 : whole_number(text);
    if (key == "name") {
      event.name = text;
    } else if (!value) {
      throw Error("'{}' is not a number", text);
    } else if (key == "period" || key == "freq") {
      event.attributes.freq = key == "freq" ? 1 : 0;
      event.attributes.sample_period = *value;
    } else if (key == "config" || key == "config1" || key == "config2") {
      set_bit_fields(format_text("{}:0-63", key), *value, event.attributes);
    } else if (const auto format = read_unit_file(unit, format_text("format/{}", key))) {
      set_bit_fields(*format, *value, event.attributes);
    } else if (const auto alias = read_unit_file(unit, format_text("events/{}", key))) {
      apply_terms(unit, *alias, event);
    } else {
      throw Error("it has no term '{}'", key);
    }
  }
}

bool find_tracepoint(std::string_view name, perf_event_attr& attributes) {
  const std::string_view group = take_until(name, ':');
  for (const char* root : {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"}) {
    if (const auto id = read_whole_file(format_text("{}/events/{}/{}/id", root, group, name))) {
      attributes.type = PERF_TYPE_TRACEPOINT;
      attributes.config = first_number(*id);
      return true;
    }
  }
  return false;
}

// libpfm knows each processor's own events. It is loaded only now, since its tables are large.
bool find_processor_event(const std::string& name, perf_event_attr& attributes) {
  constexpr int kUserAndKernel = 0x9;  // PFM_PLM0 | PFM_PLM3
  constexpr int kForPerfEvents = 1;    // PFM_OS_PERF_EVENT
  struct {                             // pfm_perf_encode_arg_t
    perf_event_attr* attributes;
    char** full_name = nullptr;
    std::size_t size = 0;
    std::array<int, 4> index_cpu_flags_padding{};
  } request{&attributes};
  void* library = dlopen("libpfm.so.4", RTLD_NOW);
  if (library == nullptr) return false;
  const auto initialize = reinterpret_cast<int (*)()>(dlsym(library, "pfm_initialize"));
  const auto encode = reinterpret_cast<int (*)(const char*, int, int, void*)>(
      dlsym(library, "pfm_get_os_event_encoding"));
  return initialize != nullptr && encode != nullptr && initialize() == 0 &&
         encode(name.c_str(), kUserAndKernel, kForPerfEvents, &request) == 0;
}

bool find_plain_event(std::string_view name, perf_event_attr& attributes) {
  bool is_found = false;
  const auto choose = [&](std::uint32_t type, std::uint64_t config) {
    attributes.type = type;
    attributes.config = config;
    is_found = true;
  };
  for_each_generic_event([&](std::string_view aliases, std::uint32_t type, std::uint64_t config) {
    while (!aliases.empty()) {
      if (take_until(aliases, '|') == name) choose(type, config);
    }
  });
  if (const auto raw = name.starts_with('r') ? whole_number(name.substr(1), 16) : std::nullopt) {
    choose(PERF_TYPE_RAW, *raw);
  }
  return is_found || find_tracepoint(name, attributes) ||
         find_processor_event(std::string(name), attributes);
}

void apply_modifiers(std::string_view modifiers, NamedEvent& event) {
  const auto has = [&](char letter) { return modifiers.find(letter) != std::string_view::npos; };
  if (modifiers.find_first_not_of("ukhpP") != std::string_view::npos) {
    throw Error("the modifiers are u, k, h, p and P");
  }
  perf_event_attr& attributes = event.attributes;
  attributes.precise_ip =
      has('P') ? 3 : std::min<std::size_t>(std::ranges::count(modifiers, 'p'), 3);
  event.states_privilege = has('u') || has('k') || has('h');
  if (!event.states_privilege) return;
  attributes.exclude_user = has('u') ? 0 : 1;
  attributes.exclude_kernel = has('k') ? 0 : 1;
  attributes.exclude_hv = has('h') ? 0 : 1;
}

NamedEvent parse_event(std::string_view text) {
  NamedEvent event{.name = std::string(text)};
  event.attributes.size = sizeof event.attributes;
  std::string_view name = take_until(text, '/');
  const std::string_view terms = take_until(text, '/');
  std::string_view modifiers = text;
  if (const std::size_t colon = name.rfind(':');
      colon != std::string_view::npos &&
      name.find_first_not_of("ukhpPGHIDSW", colon + 1) == std::string_view::npos) {
    modifiers = name.substr(colon + 1);
    name = name.substr(0, colon);
  }
  if (const auto type = terms.empty() ? std::nullopt : read_unit_file(name, "type")) {
    event.attributes.type = first_number(*type);
  } else if (!find_plain_event(name, event.attributes)) {
    throw Error(
        "it is unknown here. 'perf list' shows the names. A tracepoint needs access to "
        "/sys/kernel/tracing, and a processor's own event needs libpfm4");
  }
  apply_terms(name, terms, event);
  apply_modifiers(modifiers, event);
  return event;
}

}  // namespace

std::vector<NamedEvent> parse_events(std::string_view list) {
  std::vector<NamedEvent> events;
  bool is_in_terms = false;
  for (std::size_t start = 0, end = 0; end <= list.size(); ++end) {
    if (end < list.size() && list[end] == '/') is_in_terms = !is_in_terms;
    if (end < list.size() && (is_in_terms || list[end] != ',')) continue;
    const std::string_view text = list.substr(start, end - start);
    events.push_back(
        blaming(format_text("cannot sample '{}'", text), [&] { return parse_event(text); }));
    start = end + 1;
  }
  return events;
}

std::string name_of_event(const perf_event_attr& attributes) {
  std::string name = format_text("{}/config={:#x}/", attributes.type, attributes.config);
  for_each_generic_event([&](std::string_view aliases, std::uint32_t type, std::uint64_t config) {
    if (type == attributes.type && config == attributes.config) name = take_until(aliases, '|');
  });
  return name;
}

bool is_clock(const perf_event_attr& attributes) {
  return attributes.type == PERF_TYPE_SOFTWARE && attributes.config <= PERF_COUNT_SW_TASK_CLOCK;
}

Event describe_event(std::string name, const perf_event_attr& attributes) {
  const bool counts_time = is_clock(attributes);
  std::uint64_t period = attributes.sample_period;
  if (attributes.freq != 0) period = counts_time && period != 0 ? kSecond / period : 0;
  return {.name = std::move(name),
          .description = counts_time ? "Time on a CPU" : "Occurrences that the samples stand for",
          .accuracy = Accuracy::kSampled,
          .unit = counts_time ? "nanoseconds" : "",
          .period = period};
}

}  // namespace callscope::sample
