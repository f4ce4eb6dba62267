#include "sample/sample.h"

#include <sys/wait.h>

#include "profile/profile_file.h"
#include "sample/clock.h"
#include "sample/sampled_profile.h"
#include "support/environment.h"
#include "support/messages.h"
#include "support/output_name.h"
#include "support/text.h"
#include "symbols/stored_profile.h"

namespace callscope::sample {
namespace {

void write_recording(const Recording& recording, const DebugSearch& search, OutputFile& output) {
  Profile profile = make_profile(recording);
  if (!environment_variable("DEBUGINFOD_URLS").value_or("").empty()) name_again(profile, search);
  write_profile(profile, output);
  output.commit();
  // The first ones are no trouble, but say how the recording was set up.
  for (std::size_t index = 0; index < profile.caveats.size(); ++index) {
    (index < recording.caveats.size() ? print_note : print_warning)(profile.caveats[index]);
  }
  print_note(format_text("took {}; wrote {}", describe_counts(recording.counts), output.path()));
}

// Each is written by a child, from its own copy of the recording, so that sampling goes on.
class Dumps {
 public:
  Dumps(std::string path, const DebugSearch& search) : path_(std::move(path)), search_(search) {}

  [[nodiscard]] bool is_writing() { return collect_writer(WNOHANG); }

  void start(const Recording& recording) {
    const std::string path = format_text("{}.{}", path_, ++count_);
    writer_ = fork();
    if (writer_ > 0) return;
    bool is_written = true;
    try {
      OutputFile output(path);
      write_recording(recording, search_, output);
    } catch (const std::exception& error) {
      print_error(error.what());
      is_written = false;
    }
    if (writer_ == 0) _exit(is_written ? 0 : kOwnFailure);
    has_failed_ |= !is_written;
  }

  // False if one could not be written.
  bool finish() {
    collect_writer(0);
    return !has_failed_;
  }

 private:
  bool collect_writer(int flags) {
    int status = 0;
    if (writer_ > 0 && waitpid(writer_, &status, flags) == 0) return true;
    has_failed_ |= status != 0;
    writer_ = 0;
    return false;
  }

  std::string path_;
  const DebugSearch& search_;
  unsigned count_ = 0;
  pid_t writer_ = 0;
  bool has_failed_ = false;
};

int record_and_write(const SampleOptions& options) {
  Session session(options.session);
  OutputFile output(expand_profile_name(options.output, session.main_pid()),
                    options.keeps_previous_output ? OutputFile::Previous::kKeepAsOld
                                                  : OutputFile::Previous::kReplace);
  session.start();
  if (options.session.command.empty()) {
    print_note(format_text("sampling {}{}", session.recording().command,
                           options.duration == 0 ? " until Ctrl-C" : ""));
  }
  const auto after = [](std::uint64_t time, std::uint64_t span) {
    return span == 0 ? kEndOfAddresses : time + span;
  };
  const std::uint64_t end = after(monotonic_now(), options.duration);
  Dumps dumps(output.path(), options.session.search);
  for (std::uint64_t next_dump = after(monotonic_now(), options.dump_interval);
       session.record_until(std::min(next_dump, end)) && next_dump < end;
       next_dump += options.dump_interval) {
    if (dumps.is_writing()) continue;  // These samples go into the next.
    session.flush();
    dumps.start(session.recording());
    session.restart();
  }
  session.stop();
  const bool has_all_dumps = dumps.finish();
  write_recording(session.recording(), options.session.search, output);
  if (session.is_command_running()) print_note("the command is still running; waiting for its end");
  const int status = session.exit_status();
  return has_all_dumps ? status : kOwnFailure;
}

}  // namespace

std::string describe_counts(const SampleCounts& counts) {
  std::string text =
      format_text("{} ({} lost, {} throttled)", counted(counts.taken, "sample", "samples"),
                  with_commas(counts.lost), with_commas(counts.throttled));
  const auto share = [&](std::uint64_t part) {
    const std::uint64_t per_mille = part * 1000 / counts.taken;  // Down, so that 100% means all.
    return format_text("{}.{}%", per_mille / 10, per_mille % 10);
  };
  if (counts.taken == 0) return text;
  return text + format_text(", {} with whole stacks, {} with guessed frames", share(counts.whole),
                            share(counts.guessed));
}

int sample_to_file(const SampleOptions& options) {
  try {
    return record_and_write(options);
  } catch (const CommandNotStarted& failure) {
    return failure.status;
  }
}

}  // namespace callscope::sample
