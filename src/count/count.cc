// Three processes take part. callscope itself only stands in for the command, which is its child.
// The collector is a second child, in a session of its own, so that whatever kills the command's
// process group still leaves a profile.
#include "count/count.h"

#include <absl/strings/str_join.h>
#include <sys/wait.h>

#include <chrono>
#include <numeric>

#include "count/collector.h"
#include "count/command_launch.h"
#include "profile/profile_file.h"
#include "support/messages.h"
#include "support/output_name.h"
#include "support/text.h"

namespace callscope::count {
namespace {

void configure(shared::Session& session, const CountOptions& options, const std::string& engine) {
  session.context_limit = options.context_limit;
  session.cpu_level = options.cpu_level;
  session.started_at =
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  engine.copy(session.engine_path.data(), session.engine_path.size() - 1);
}

std::string summary_of(const Profile& profile, const std::string& path) {
  std::uint64_t instructions = 0;
  std::uint64_t calls = 0;
  for (const Thread& thread : profile.threads) {
    instructions =
        std::accumulate(thread.self.costs[0].begin(), thread.self.costs[0].end(), instructions);
    calls = std::accumulate(thread.calls.count.begin(), thread.calls.count.end(), calls);
  }
  std::string text = format_text("counted {} instructions and {} calls", with_commas(instructions),
                                 with_commas(calls));
  if (profile.threads.size() > 1)
    text += format_text(" in {} threads", with_commas(profile.threads.size()));
  if (profile.processes.size() > 1)
    text += format_text(" of {} processes", with_commas(profile.processes.size()));
  return text + format_text("; wrote {}", path);
}

// It ends without running destructors, since freeing a large profile only keeps the user waiting.
[[noreturn]] void run_collector(const CountOptions& options, SharedFile& file,
                                CommandProcess& process, OutputFile& output) {
  setsid();
  std::optional<Collector> collector;
  try {
    file.become_collector();
    process.release();
    collector.emplace(file, options.debug_search, absl::StrJoin(options.command, " "));
    const Profile profile = collector->collect(process.pid());
    if (profile.threads.empty())
      throw Error("{} ended before its first instruction, so no profile was written.",
                  options.command.front());
    write_profile(profile, output);
    output.commit();
    for (const std::string& caveat : profile.caveats) print_warning(caveat);
    print_note(summary_of(profile, output.path()));
    _exit(0);
  } catch (const std::exception& error) {
    print_error(error.what());
    _exit(kOwnFailure);
  }
}

int run(const CountOptions& options) {
  Program program = find_program(options.command);
  const std::string engine = find_engine();
  SharedFile file;
  configure(file.session(), options, engine);
  CommandProcess process([&] { become_engine(std::move(program), engine, file.descriptor()); });
  OutputFile output(expand_output_name(options.output, process.pid()),
                    options.keeps_previous_output ? OutputFile::Previous::kKeepAsOld
                                                  : OutputFile::Previous::kReplace);
  const int collector = fork();
  if (collector < 0) throw Error("cannot start a process: {}.", describe_errno(errno));
  if (collector == 0) run_collector(options, file, process, output);
  process.leave_gate();

  const int command_status = process.wait();
  int status = 0;
  waitpid(collector, &status, 0);
  if (WIFSIGNALED(status))
    throw Error("the collector died of signal {}, so no profile was written.", WTERMSIG(status));
  return WEXITSTATUS(status) == 0 ? command_status : kOwnFailure;
}

}  // namespace

int count_command(const CountOptions& options) {
  try {
    return run(options);
  } catch (const LaunchError& error) {
    print_error(error.what());
    return error.status;
  }
}

}  // namespace callscope::count
