#include "sample/sample.h"

#include "profile/ranks.h"
#include "sample/clock.h"
#include "sample/period_files.h"
#include "sample/sampled_profile.h"
#include "support/environment.h"
#include "support/messages.h"
#include "support/mpi_rank.h"
#include "support/output_name.h"
#include "support/text.h"
#include "symbols/stored_profile.h"

namespace callscope::sample {
namespace {

// Read once, so that periods follow one another even if the date is set meanwhile.
std::uint64_t date_of_monotonic_zero() { return read_clock(CLOCK_REALTIME) - monotonic_now(); }

void write_recording(const Recording& recording, std::uint64_t end, std::uint64_t date_of_zero,
                     const SampleOptions& options, OutputFile& output) {
  Profile profile = make_profile(recording);
  profile.start_time = date_of_zero + recording.start_time;
  profile.duration = end - recording.start_time;
  assign_rank(profile, launched_rank());
  if (!environment_variable("DEBUGINFOD_URLS").value_or("").empty()) {
    name_again(profile, options.session.search);
  }
  options.write(profile, output);
  output.commit();
  // The first ones are no trouble, but say how the recording was set up.
  for (std::size_t index = 0; index < profile.caveats.size(); ++index) {
    (index < recording.caveats.size() ? print_note : print_warning)(profile.caveats[index]);
  }
  print_note(format_text("took {}; wrote {}", describe_counts(recording.counts), output.path()));
}

// The first multiple of `span` after `start` that is still to come. A span of 0 never ends.
std::uint64_t next_multiple(std::uint64_t start, std::uint64_t span) {
  return span == 0 ? kEndOfAddresses : start + ((monotonic_now() - start) / span + 1) * span;
}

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
  const std::uint64_t date_of_zero = date_of_monotonic_zero();
  const std::uint64_t start = monotonic_now();
  const std::uint64_t end = options.duration == 0 ? kEndOfAddresses : start + options.duration;
  PeriodFiles periods(output.path());
  for (std::uint64_t due = next_multiple(start, options.period);
       session.record_until(std::min(due, end)) && due < end;
       due = next_multiple(start, options.period)) {
    if (periods.is_writing()) continue;  // This period gets longer.
    session.flush();
    const std::uint64_t cut = monotonic_now();
    periods.start([&](OutputFile& file) {
      write_recording(session.recording(), cut, date_of_zero, options, file);
    });
    session.restart(cut);
  }
  const std::uint64_t stopped_at = session.stop();
  const bool has_all_periods = periods.finish();
  write_recording(session.recording(), stopped_at, date_of_zero, options, output);
  if (session.is_command_running()) print_note("the command is still running; waiting for its end");
  const int status = session.exit_status();
  return has_all_periods ? status : kOwnFailure;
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
