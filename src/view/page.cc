#include "view/page.h"

#include <future>
#include <numeric>

#include "analysis/derived_events.h"
#include "analysis/estimated_stacks.h"
#include "analysis/flat_costs.h"
#include "analysis/sampling.h"
#include "analysis/totals.h"
#include "report/json_members.h"
#include "view/comparison_chunks.h"
#include "view/html.h"
#include "view/rank_chunks.h"
#include "view/slice_chunks.h"
#include "view/timeline_chunk.h"

namespace callscope {
namespace {

constexpr std::uint64_t kMostScopesOfAKind = 32;
constexpr double kLeastSliceWeight = 0.005;

struct Scope {
  CostRow row;  // A process, a thread, or neither for all.
  std::vector<std::uint32_t> threads;
};

void add_well_known_sums(Profile& profile) {
  for (const char* name : {"CEst", "L1m", "LLm", "Bm"}) {
    try {
      resolve_event(profile, name);
    } catch (const Error&) {
      continue;  // The profile lacks its parts.
    }
  }
}

class PageBuilder {
 public:
  PageBuilder(Profile& profile, EventId event, const CodeRequest& code)
      : profile_(profile), event_(event), total_(total_cost(profile, event)), code_(profile, code) {
    std::vector<std::uint32_t> all(profile.threads.size());
    std::iota(all.begin(), all.end(), 0);
    scopes_.push_back({{.self = total_}, all});
    add_scopes(costs_by_process(profile, event));
    add_scopes(costs_by_thread(profile, event));
  }

  void add_slices() {
    add_function_names(profile_, "names", Needed::kAtOnce, chunks);
    const auto add_lists = [&](const Slice& slice) {
      std::vector<CostRow> functions = add_functions_chunk(slice, chunks);
      code_.add(slice, functions, chunks);
      if (slice.is_first) costliest = std::move(functions);
    };
    const auto add_trees = [&](const Slice& slice) { add_tree_chunks(slice, chunks); };
    if (has_stacks(profile_)) {
      for_each_scope([&](std::size_t scope) {
        auto trees = std::async([&] { for_each_event(scope, add_trees); });
        for_each_event(scope, add_lists);
        trees.get();
      });
      return;
    }
    // The lists rest on the recorded calls alone, so they must not see the estimate.
    for_each_scope([&](std::size_t scope) { for_each_event(scope, add_lists); });
    std::vector<ContextTree> recorded;
    for (const Thread& thread : profile_.threads) recorded.push_back(thread.contexts);
    estimate_missing_stacks(profile_);
    for_each_scope([&](std::size_t scope) { for_each_event(scope, add_trees); });
    for (std::size_t id = 0; id < recorded.size(); ++id) {
      profile_.threads[id].contexts = std::move(recorded[id]);
    }
  }

  void add_summary(bool has_timeline) {
    chunks.add("summary", Needed::kAtOnce, [&](JsonWriter& json) {
      write_summary_members(profile_, event_, json);
      json.key("nanoseconds").array(profile_.events, [&](const Event& event) {
        json.real(nanoseconds_per_unit(event).value_or(0));
      });
      json.key("has_stacks").boolean(has_stacks(profile_));
      json.key("has_calls").boolean(has_calls(profile_));
      json.key("has_call_counts").boolean(has_call_counts(profile_));
      json.key("has_timeline").boolean(has_timeline);
      json.key("scopes_left_out").number(scopes_left_out_);
      json.key("scopes").objects(scopes_, [&](const Scope& scope) {
        write_row_members(profile_, scope.row, json);
        write_column(json, "threads", scope.threads);
      });
    });
  }

  [[nodiscard]] const EmbeddedFiles& embedded() const { return code_.embedded(); }

  Chunks chunks;
  std::vector<CostRow> costliest;

 private:
  void add_scopes(std::vector<CostRow> rows) {
    const Selection chosen =
        select_costliest(std::move(rows), Order::kSelf, {.most_rows = kMostScopesOfAKind});
    if (chosen.rows.size() < 2) return;
    scopes_left_out_ += chosen.rows_left_out;
    for (const CostRow& row : chosen.rows) {
      Scope scope{row, {}};
      for (std::uint32_t id = 0; id < profile_.threads.size(); ++id) {
        const bool is_in_process = profile_.threads[id].process == row.process;
        if (row.thread == kNoId ? is_in_process : row.thread == id) scope.threads.push_back(id);
      }
      const auto is_the_same = [&](const Scope& other) { return other.threads == scope.threads; };
      if (std::ranges::none_of(scopes_, is_the_same)) scopes_.push_back(std::move(scope));
    }
  }

  // Analysis covers all threads of a profile, so the others are set aside meanwhile.
  template <typename Work>
  void for_each_scope(Work work) {
    std::vector<Thread> all = std::exchange(profile_.threads, {});
    for (std::size_t scope = 0; scope < scopes_.size(); ++scope) {
      const std::vector<std::uint32_t>& ids = scopes_[scope].threads;
      for (const std::uint32_t id : ids) profile_.threads.push_back(std::move(all[id]));
      work(scope);
      for (std::size_t index = 0; index < ids.size(); ++index) {
        all[ids[index]] = std::move(profile_.threads[index]);
      }
      profile_.threads.clear();
    }
    profile_.threads = std::move(all);
  }

  // All other events together get twice the room of the first, and a scope gets its share of that.
  template <typename Work>
  void for_each_event(std::size_t scope, Work work) const {
    const double of_cost =
        static_cast<double>(*scopes_[scope].row.self) / std::max(static_cast<double>(total_), 1.0);
    const double of_scope =
        scope == 0 ? 1 : std::max(of_cost, 1 / static_cast<double>(scopes_.size()));
    const double of_other_event = std::min(2 / static_cast<double>(profile_.events.size()), 1.0);
    for (EventId event = 0; event < profile_.events.size(); ++event) {
      const double weight = of_scope * (event == event_ ? 1 : of_other_event);
      work(Slice{profile_, scope, event, std::max(weight, kLeastSliceWeight),
                 scope == 0 && event == event_});
    }
  }

  Profile& profile_;
  EventId event_;
  std::uint64_t total_;
  CodePacker code_;
  std::vector<Scope> scopes_;
  std::uint64_t scopes_left_out_ = 0;
};

void add_base(NamedProfile& base, NamedProfile& profile, Chunks& chunks) {
  add_well_known_sums(base.profile);
  const bool is_estimated = !has_stacks(base.profile) || !has_stacks(profile.profile);
  const std::vector<EventId> events = add_comparison_chunks(base, profile, chunks);
  chunks.add("base", Needed::kAtOnce, [&](JsonWriter& json) {
    json.key("command").text(base.profile.command);
    json.key("caveats").texts(base.profile.caveats);
    json.key("is_estimated").boolean(is_estimated);
    json.key("has_call_counts")
        .boolean(has_call_counts(base.profile) && has_call_counts(profile.profile));
    write_column(json, "events", events);
  });
}

}  // namespace

EmbeddedFiles write_page(NamedProfile& profile, std::optional<NamedProfile>& base,
                         const PageRequest& request, OutputFile& output) {
  const EventId event =
      blaming(profile.name, [&] { return resolve_event(profile.profile, request.event); });
  add_well_known_sums(profile.profile);
  PageBuilder builder(profile.profile, event, request.code);
  builder.add_slices();
  add_rank_chunks(profile.profile, event, builder.chunks);
  builder.add_summary(add_timeline_chunk(profile.profile, builder.chunks));
  const std::string plain_table = html_table(profile.profile, event, builder.costliest);
  if (base) add_base(*base, profile, builder.chunks);
  write_html(profile.profile.command, plain_table, builder.chunks, output);
  return builder.embedded();
}

}  // namespace callscope
