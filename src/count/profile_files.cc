#include "count/profile_files.h"

#include <numeric>

#include "count/cache_geometry.h"
#include "profile/profile_file.h"
#include "profile/ranks.h"
#include "support/messages.h"
#include "support/mpi_rank.h"
#include "support/text.h"

namespace callscope::count {
namespace {

std::string summary_of(const Profile& profile) {
  std::uint64_t instructions = 0;
  std::uint64_t calls = 0;
  for (const Thread& thread : profile.threads) {
    instructions =
        std::accumulate(thread.self.costs[0].begin(), thread.self.costs[0].end(), instructions);
    calls = std::accumulate(thread.calls.count.begin(), thread.calls.count.end(), calls);
  }
  std::string text =
      format_text("counted {} and {}", counted(instructions, "instruction", "instructions"),
                  counted(calls, "call", "calls"));
  if (profile.threads.size() > 1) {
    text += format_text(" in {} threads", with_commas(profile.threads.size()));
  }
  if (profile.processes.size() > 1) {
    text += format_text(" of {} processes", with_commas(profile.processes.size()));
  }
  return text;
}

void write_and_tell(Profile& profile, OutputFile& output) {
  assign_rank(profile, launched_rank());
  write_profile(profile, output);
  output.commit();
  for (const std::string& caveat : profile.caveats) print_warning(caveat);
  print_note(format_text("{}; wrote {}", summary_of(profile), output.path()));
}

}  // namespace

ProfileFiles::ProfileFiles(const ObjectRegistry& objects, const shared::Session& session,
                           std::string command, OutputFile& output)
    : objects_(objects),
      session_(session),
      command_(std::move(command)),
      output_(output),
      ended_(new_builder()) {}

std::unique_ptr<ProfileBuilder> ProfileFiles::new_builder() const {
  return std::make_unique<ProfileBuilder>(objects_, session_, command_);
}

void ProfileFiles::end(AddressSpace space) {
  has_run_ |= space.log->own().sizes.blocks != 0;
  ended_->add(std::move(space));
}

std::string ProfileFiles::dump(std::vector<AddressSpace> spaces, const std::string& reason,
                               bool is_everything) {
  const std::string& path = output_.path();
  std::optional<OutputFile> file;
  try {
    file.emplace(format_text("{}.{}", is_stream(path) ? kDefaultProfileName : path, ++dumps_));
  } catch (const Error&) {
    // They are then part of the last profile instead.
    for (AddressSpace& space : spaces) ended_->add(std::move(space));
    throw;
  }
  const auto builder = is_everything ? std::exchange(ended_, new_builder()) : new_builder();
  for (AddressSpace& space : spaces) builder->add(std::move(space));
  Profile profile = builder->finish();
  profile.command += format_text(" [dump {}: {}]", dumps_, reason);
  write_and_tell(profile, *file);
  return file->path();
}

void ProfileFiles::forget_ended_spaces() { ended_ = new_builder(); }

void ProfileFiles::warn(int /*pid*/, std::string text) { ended_->add_caveat(std::move(text)); }

void ProfileFiles::close() {
  if (!has_run_) {
    throw Error("{} ended before its first instruction, so no profile was written.", command_);
  }
  // Freeing a large profile would only keep the user waiting.
  Profile& profile = *new Profile(ended_.release()->finish());
  const shared::Settings& settings = session_.settings;
  if (profile.threads.empty() && dumps_ == 0) {
    profile.caveats.emplace_back(
        settings.has_triggers
            ? "Nothing was counted, because no function that --only matches was called. It may be "
              "inlined, or have no symbol."
            : "Nothing was counted, because counting was never switched on.");
  }
  if (settings.simulates_caches) {
    print_note(
        format_text("simulated I1: {}; D1: {}; LL: {}", describe_cache(settings.instruction_cache),
                    describe_cache(settings.data_cache), describe_cache(settings.last_cache)));
  }
  write_and_tell(profile, output_);
}

}  // namespace callscope::count
