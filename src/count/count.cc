// Three processes take part. callscope itself only stands in for the command, which is its child.
// The collector is a second child, in a session of its own, so that whatever kills the command's
// process group still leaves a profile.
#include "count/count.h"

#include <absl/strings/str_join.h>
#include <sys/wait.h>

#include "count/collector.h"
#include "count/command_launch.h"
#include "count/profile_files.h"
#include "support/messages.h"
#include "support/output_name.h"

namespace callscope::count {
namespace {

// It ends without running destructors, since freeing all that it holds only keeps the user waiting.
[[noreturn]] void run_collector(const CountOptions& options, SharedFile& file,
                                CommandProcess& process, OutputFile& output) {
  setsid();
  file.become_collector();
  ObjectRegistry objects(file.session(), options);
  ProfileFiles files(objects, file.session(), absl::StrJoin(options.command, " "), output);
  std::optional<Collector> collector;
  try {
    process.release();
    collector.emplace(file, objects, files).collect(process.pid());
    files.close();
    _exit(0);
  } catch (const std::exception& error) {
    print_error(error.what());
    _exit(kOwnFailure);
  }
}

int run(const CountOptions& options) {
  Program program = find_program(options.command);
  const std::string engine = find_engine();
  if (options.settings.is_repeatable) fix_address_layout();
  SharedFile file(options, engine);
  CommandProcess process([&] { become_engine(std::move(program), engine, file.descriptor()); });
  OutputFile output(expand_profile_name(options.output, process.pid()),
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
