#include "cli/command.h"
#include "cli/live_screen.h"
#include "cli/reader_options.h"
#include "cli/sampling_options.h"
#include "report/json_report.h"
#include "report/text_report.h"
#include "sample/clock.h"
#include "sample/sample.h"
#include "sample/sampled_profile.h"

namespace callscope {
namespace {

struct TopView {
  std::string_view name;
  char key;
  Subject subject;
};

constexpr std::array<TopView, 4> kTopViews{{{"function", 'f', Subject::kFunction},
                                            {"object", 'o', Subject::kObject},
                                            {"process", 'p', Subject::kProcess},
                                            {"thread", 't', Subject::kThread}}};

struct TopOptions {
  sample::SessionOptions session;
  ReportRequest request;
  TableOptions table;
  std::uint64_t interval = sample::kSecond;
  std::uint64_t duration = 0;
  std::uint64_t iterations = 0;
};

TopOptions parse_top_options(OptionParser& parser) {
  TopOptions options;
  std::vector<std::string> views;
  for (const TopView& view : kTopViews) views.emplace_back(view.name);
  std::string by = views.front();
  bool inclusive = false;
  add_sampling_options(parser, options.session);
  add_seconds_option(parser, "--interval", options.interval,
                     "Show this long a span at a time, not 1");
  add_seconds_option(parser, "-d,--duration", options.duration, "End after this long");
  parser.number("--iterations", "N", options.iterations, "End after this many tables");
  parser.choice("--by", "WHAT", views, by, "What to sum samples by");
  parser.flag("--inclusive", inclusive, "Sort by the cost including all that was called");
  options.table.add_to(parser, "-n,--limit", "rows");
  parser.quiet_flag();
  parser.footer(
      "Without -p, -t or --cgroup it shows the whole machine. On a terminal, the keys\n"
      "f, o, p and t choose what to sum by, i switches --inclusive, and q quits.");
  parser.parse();
  sample::SamplingPlan& plan = options.session.plan;
  plan.whole_machine |= plan.processes.empty() && plan.threads.empty();
  check_sampling_options(options.session);
  options.request.subject = std::ranges::find(kTopViews, by, &TopView::name)->subject;
  options.request.order = inclusive ? Order::kInclusive : Order::kSelf;
  return options;
}

class TopDisplay {
 public:
  explicit TopDisplay(const TopOptions& options) : options_(options), request_(options.request) {
    if (!options.table.json && isatty(STDOUT_FILENO) != 0) screen_.emplace();
  }

  [[nodiscard]] int keyboard() const { return screen_ ? screen_->keyboard() : -1; }

  void show(const sample::Recording& recording) {
    profile_ = make_profile(recording, sample::SourceLines::kSkipped);
    counts_ = describe_counts(recording.counts);
    draw();
  }

  // False for the key that quits.
  bool obey_key() {
    const char key = screen_ ? screen_->take_key() : '\0';
    if (key == 'i')
      request_.order = request_.order == Order::kSelf ? Order::kInclusive : Order::kSelf;
    for (const TopView& view : kTopViews) {
      if (view.key == key) request_.subject = view.subject;
    }
    if (key != '\0' && profile_) draw();
    return key != 'q';
  }

 private:
  void draw() {
    constexpr std::size_t kRowsInPipe = 20;
    const std::size_t other_lines = 10 + 2 * profile_->caveats.size();
    request_.most_rows = options_.table.most_rows(
        screen_ ? std::max(LiveScreen::lines(), other_lines + 1) - other_lines : kRowsInPipe);
    const Report report = build_report(*profile_, request_);
    OutputFile output("-");
    if (options_.table.json) {
      write_json_report(*profile_, report, output);
    } else {
      const TextPage page{options_.table.medium(), output};
      if (screen_) output.write(LiveScreen::kClear);
      page.write_line(page.fitted(counts_));
      write_text_report(*profile_, request_, report, page);
      page.write_aside(
          screen_ ? page.fitted("f function, o object, p process, t thread, i inclusive, q quit")
                  : "");
    }
    output.commit();
  }

  const TopOptions& options_;
  ReportRequest request_;
  std::optional<LiveScreen> screen_;
  std::optional<Profile> profile_;
  std::string counts_;
};

int run_top(OptionParser& parser) {
  const TopOptions options = parse_top_options(parser);
  sample::Session session(options.session);
  session.start();
  TopDisplay display(options);
  const std::uint64_t end =
      options.duration == 0 ? UINT64_MAX : sample::monotonic_now() + options.duration;
  bool goes_on = true;
  for (std::uint64_t shown = 0; goes_on; goes_on &= ++shown != options.iterations) {
    const std::uint64_t due = std::min(sample::monotonic_now() + options.interval, end);
    do {
      goes_on = session.record_until(due, display.keyboard()) && display.obey_key();
    } while (goes_on && sample::monotonic_now() < due);
    session.flush();
    display.show(session.recording());
    session.restart(sample::monotonic_now());
    goes_on &= due < end;
  }
  return 0;
}

const CommandRegistration kTopRegistration(
    {.name = "top",
     .summary = "Show live where the time of a process or the machine goes",
     .statuses = kReaderStatuses,
     .run = run_top});

}  // namespace
}  // namespace callscope
