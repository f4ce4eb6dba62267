#include "compat/valgrind_files.h"

#include <absl/strings/str_join.h>
#include <fcntl.h>

#include "analysis/totals.h"
#include "count/cache_geometry.h"
#include "count/profile_builder.h"
#include "formats/cachegrind_writer.h"
#include "support/output_name.h"

namespace callscope::compat {
namespace {

std::vector<std::string> cache_descriptions(const shared::Settings& settings) {
  if (!settings.simulates_caches) return {};
  return {"I1 cache: " + count::describe_cache(settings.instruction_cache),
          "D1 cache: " + count::describe_cache(settings.data_cache),
          "LL cache: " + count::describe_cache(settings.last_cache)};
}

}  // namespace

std::string ValgrindFiles::command_of(const count::LogView& log) const {
  // For a script, the log has its interpreter first.
  return is_first(log) ? absl::StrJoin(options_.command, " ") : Destination::command_of(log);
}

// As in Valgrind, an exec drops what was not dumped. A process that was killed still gets its file.
void ValgrindFiles::end(count::AddressSpace space) {
  const std::shared_ptr<const count::LogView> log = space.log;
  const int pid = log->own().pid;
  const bool has_exec = std::ranges::any_of(
      space.threads,
      [pid](const count::ThreadRecord& thread) { return thread.pid == pid && thread.is_in_exec; });
  try {
    if (!has_exec && !space.threads.empty() && !progress_[log->slot()].is_finished)
      finish(std::move(space));
  } catch (const Error& error) {
    warn(pid, error.what());
  }
  progress_.erase(log->slot());
  first_has_ended_ |= log->slot() == 0;
}

void ValgrindFiles::finish(count::AddressSpace space) {
  const std::shared_ptr<const count::LogView> log = space.log;
  Progress& progress = progress_[log->slot()];
  progress.is_finished = true;
  write_part(std::move(space), "Program termination", true);
  if (!is_silent(*log)) log_.summarise(log->own().pid, progress.totals);
}

std::string ValgrindFiles::dump(std::vector<count::AddressSpace> spaces, const std::string& reason,
                                bool /*is_everything*/) {
  std::vector<std::string> paths;
  paths.reserve(spaces.size());
  for (count::AddressSpace& space : spaces)
    paths.push_back(write_part(std::move(space), reason, false));
  return absl::StrJoin(paths, ", ");
}

std::string ValgrindFiles::write_part(count::AddressSpace space, const std::string& reason,
                                      bool is_last) {
  const int pid = space.log->own().pid;
  // A child of vfork runs in its parent's address space.
  std::erase_if(space.threads,
                [pid](const count::ThreadRecord& thread) { return thread.pid != pid; });
  Progress& progress = progress_[space.log->slot()];
  if (progress.parts++ == 0 && !is_first(*space.log) && !is_silent(*space.log)) {
    log_.introduce(pid, space.threads.empty() ? 0 : space.threads[0].parent_pid,
                   command_of(*space.log));
  }
  CallgrindStyle style = options_.style;
  style.pid = pid;
  style.part = progress.parts;
  style.trigger = reason;
  style.descriptions = cache_descriptions(session_.settings);
  style.calls_of_open_edges = progress.parts == 1 ? 1 : 0;
  std::string path = expand_output_name(options_.output, pid);
  if (!is_last && !options_.combines_dumps) path += format_text(".{}", progress.parts);
  if (!session_.settings.separates_threads) {
    write_file(std::move(space), path, style);
    return path;
  }
  if (is_last && !options_.combines_dumps) OutputFile(path).commit();
  std::ranges::sort(space.threads, {}, &count::ThreadRecord::number);
  for (count::ThreadRecord& thread : space.threads) {
    if (thread.nodes.empty() && &thread != space.threads.data()) continue;
    style.thread = thread.number;
    count::AddressSpace alone{space.log, {}, space.jitdump_paths};
    alone.threads.push_back(std::move(thread));
    write_file(std::move(alone),
               options_.combines_dumps ? path : format_text("{}-{:02}", path, style.thread), style);
  }
  return path;
}

void ValgrindFiles::write_file(count::AddressSpace space, const std::string& path,
                               CallgrindStyle style) {
  Progress& progress = progress_[space.log->slot()];
  count::ProfileBuilder builder(objects_, session_, command_of(*space.log));
  builder.add(std::move(space));
  const Profile profile = builder.finish();
  for (EventId event = 0; event < profile.events.size(); ++event) {
    progress.totals[profile.events[event].name] += total_cost(profile, event);
  }
  for (const std::string& caveat : profile.caveats) warn(static_cast<int>(style.pid), caveat);

  style.continues_file = std::exchange(progress.has_file, true) && options_.combines_dumps;
  const FileDescriptor appended(
      style.continues_file ? open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC) : -1);
  if (style.continues_file && !appended)
    throw Error("cannot add to '{}': {}.", path, describe_errno(errno));
  OutputFile output(appended ? format_text("/dev/fd/{}", appended.get()) : path);
  if (options_.is_cachegrind()) {
    for (const std::string& line : style.descriptions) output.write("desc: " + line + '\n');
    write_cachegrind(profile, output);
  } else {
    write_callgrind_part(profile, style, output);
  }
  output.commit();
}

}  // namespace callscope::compat
