#include "profile/random_profile.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <random>
#include <set>

namespace callscope {
namespace {

constexpr std::uint32_t kFunctions = 7;
constexpr std::uint32_t kObjects = 3;
constexpr std::uint32_t kLocationsPerFunction = 4;
constexpr std::size_t kEvents = 2;

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  std::uint32_t below(std::uint32_t count) { return static_cast<std::uint32_t>(engine_() % count); }
  // Of every magnitude, so that all lengths of varints occur.
  std::uint64_t any() { return engine_() >> below(64); }

 private:
  std::mt19937_64 engine_;
};

void add_code(Dice& dice, Profile& profile) {
  const auto text = [&](const char* stem, std::uint32_t variety) {
    return profile.strings.intern(stem + std::to_string(dice.below(variety)));
  };
  for (ObjectId id = 0; id < kObjects; ++id) {
    profile.objects.push_back({text("/lib/object", 100), text("", 100)});
    profile.inline_frames.push_back({text("inlined", 3), text("file", 3), id + 1, id - 1});
  }
  for (FunctionId id = 0; id < kFunctions; ++id) {
    profile.functions.push_back({text("f", 5), dice.below(kObjects), dice.any(), text("file", 3),
                                 dice.below(300), static_cast<FunctionKind>(dice.below(4))});
    for (std::uint32_t count = 0; count < kLocationsPerFunction; ++count) {
      profile.locations.push_back(
          {dice.any(), id, text("file", 3), dice.below(300), dice.below(kObjects + 1) - 1});
    }
  }
}

class ThreadRunner {
 public:
  ThreadRunner(Dice& dice, RandomRun& run, Thread& thread)
      : dice_(dice), run_(run), thread_(thread) {
    thread.self.costs.resize(kEvents);
    thread.contexts.costs.resize(kEvents);
    thread.calls.costs.resize(kEvents);
    enter(dice.below(2), kNoId);
  }

  void step() {
    const std::uint32_t choice = dice_.below(3);
    if (choice == 0) call();
    if (choice == 1 && stack_.size() > 1) stack_.pop_back();
    work();
  }

 private:
  struct Frame {
    FunctionId function;
    ContextId context;
    std::uint32_t edge;  // kNoId unless this call put the function on the stack.
  };
  using RowOfPair = std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t>;

  static std::uint32_t row_for(RowOfPair& rows, std::uint32_t first, std::uint32_t second,
                               CostColumns& costs) {
    const std::uint32_t row = rows.try_emplace({first, second}, rows.size()).first->second;
    for (auto& column : costs) column.resize(rows.size());
    return row;
  }

  LocationId some_location() {
    return stack_.back().function * kLocationsPerFunction + dice_.below(kLocationsPerFunction);
  }

  void enter(FunctionId function, std::uint32_t edge) {
    ContextTree& tree = thread_.contexts;
    const ContextId parent = stack_.empty() ? kNoId : stack_.back().context;
    const ContextId context = row_for(contexts_, parent, function, tree.costs);
    if (context == tree.parent.size()) {
      tree.parent.push_back(parent);
      tree.function.push_back(function);
      tree.calls.push_back(0);
    }
    ++tree.calls[context];
    ++run_.calls[function];
    const auto is_callee = [&](const Frame& frame) { return frame.function == function; };
    const bool is_recursive = std::any_of(stack_.begin(), stack_.end(), is_callee);
    stack_.push_back({function, context, is_recursive ? kNoId : edge});
  }

  void call() {
    CallEdges& calls = thread_.calls;
    const LocationId site = some_location();
    const FunctionId callee = dice_.below(kFunctions);
    const std::uint32_t edge = row_for(edges_, site, callee, calls.costs);
    if (edge == calls.site.size()) {
      calls.site.push_back(site);
      calls.callee.push_back(callee);
      calls.count.push_back(0);
    }
    ++calls.count[edge];
    enter(callee, edge);
  }

  void work() {
    const LocationId location = some_location();
    const std::uint32_t row = row_for(locations_, location, 0, thread_.self.costs);
    if (row == thread_.self.location.size()) {
      thread_.self.location.push_back(location);
      thread_.jumps.source.push_back(location);
      thread_.jumps.target.push_back(some_location());
      thread_.jumps.conditional.push_back(location % 2);
      thread_.jumps.taken.push_back(dice_.below(1000));
      thread_.jumps.not_taken.push_back(location % 2 == 0 ? 0 : dice_.below(1000));
    }
    for (std::size_t event = 0; event < kEvents; ++event) {
      const std::uint64_t cost = event == 0 ? 1 + dice_.below(100) : dice_.any() >> 24U;
      thread_.self.costs[event][row] += cost;
      thread_.contexts.costs[event][stack_.back().context] += cost;
      for (const Frame& frame : stack_) {
        if (frame.edge != kNoId) thread_.calls.costs[event][frame.edge] += cost;
      }
      if (event == 0) note_answers(cost);
    }
  }

  void note_answers(std::uint64_t cost) {
    std::vector<FunctionId> functions;
    std::set<ObjectId> objects;
    for (const Frame& frame : stack_) {
      functions.push_back(frame.function);
      objects.insert(run_.profile.functions[frame.function].object);
    }
    run_.total += cost;
    run_.self[functions.back()] += cost;
    run_.stacks[functions] += cost;
    for (const FunctionId id : std::set(functions.begin(), functions.end())) {
      run_.inclusive[id] += cost;
    }
    for (const ObjectId id : objects) run_.inclusive_by_object[id] += cost;
  }

  Dice& dice_;
  RandomRun& run_;
  Thread& thread_;
  std::vector<Frame> stack_;
  RowOfPair contexts_;
  RowOfPair edges_;
  RowOfPair locations_;
};

}  // namespace

RandomRun random_run(unsigned seed, std::size_t steps) {
  Dice dice(seed);
  RandomRun run;
  run.self = run.inclusive = run.calls = std::vector<std::uint64_t>(kFunctions);
  run.inclusive_by_object.resize(kObjects);
  Profile& profile = run.profile;
  profile.command = "program " + std::to_string(seed);
  profile.events = {{"Ir", "instructions", Accuracy::kExact},
                    {"cpu", "", Accuracy::kSampled, "nanoseconds", 1000}};
  profile.caveats = {"One.", "Two."};
  add_code(dice, profile);
  profile.processes = {{100, 1, profile.strings.intern("parent")}, {7, 100, 0}};
  profile.threads.resize(1 + dice.below(3));
  for (Thread& thread : profile.threads) {
    thread.process = dice.below(2);
    thread.tid = static_cast<std::uint32_t>(dice.any());
    thread.name = dice.below(5);
    ThreadRunner runner(dice, run, thread);
    for (std::size_t step = 0; step < steps; ++step) runner.step();
  }
  return run;
}

void for_named_runs(const std::function<void(RandomRun&)>& property) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    RandomRun run = random_run(seed, 120);
    for (FunctionId id = 0; id < kFunctions; ++id) {
      run.profile.functions[id].name =
          run.profile.strings.intern(format_text(R"(f{}<"a=b", 'c'>(é \ ) 1)", id));
    }
    property(run);
  }
}

std::string encoded(const Profile& profile, ProfileWriter write) {
  const FileDescriptor memory(memfd_create("profile", MFD_CLOEXEC));
  const std::string path = format_text("/proc/self/fd/{}", memory.get());
  OutputFile output(path);
  write(profile, output);
  output.commit();
  return std::string(InputFile(path).first_bytes(SIZE_MAX));
}

}  // namespace callscope
