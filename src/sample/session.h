// One recording from its start to its end, for `sample` and `top`.
#pragma once

#include <csignal>
#include <optional>

#include "sample/sampler.h"
#include "support/command_process.h"

namespace callscope::sample {

struct SessionOptions {
  // It is what is sampled, unless the plan names something else. Then it only sets the duration.
  std::vector<std::string> command;
  SamplingPlan plan;
  RecordingOptions recording;
  DebugSearch search;
};

// The command could not be run, and has said why.
struct CommandNotStarted {
  int status;
};

class Session {
 public:
  // The command waits for start(). Throws Error if a target does not exist.
  explicit Session(SessionOptions options);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // Throws Error or CommandNotStarted.
  void start();
  // Records until that time, or until `input` is readable. False once the recording is over: its
  // targets have ended, or a signal has said so.
  bool record_until(std::uint64_t time, int input = -1);
  // Makes recording() complete up to now.
  void flush() { sampler_->flush(); }
  // Forgets the samples so far. The new recording starts at `time`.
  void restart(std::uint64_t time);
  // Returns the time of the recording's end.
  std::uint64_t stop();

  [[nodiscard]] const Recording& recording() const { return recording_; }
  // For the name of the output.
  [[nodiscard]] pid_t main_pid() const;
  [[nodiscard]] bool is_command_running() const { return process_ && !status_; }
  // Waits for the command, if there is one.
  int exit_status();

 private:
  void check_targets();
  void choose_sampler();
  bool is_over(bool has_signal);

  SessionOptions options_;
  LiveObjects objects_;
  Recording recording_;
  FileDescriptor exec_failure_;
  std::optional<CommandProcess> process_;
  std::optional<int> status_;
  FileDescriptor signals_;
  std::unique_ptr<Sampler> sampler_;
  std::uint64_t next_target_check_ = 0;
};

}  // namespace callscope::sample
