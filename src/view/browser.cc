#include "view/browser.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <vector>

#include "support/environment.h"

namespace callscope {
namespace {

// In a session of its own, so that it neither writes to the terminal nor ends with it.
bool start_detached(std::vector<std::string> words) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const int failure =
      posix_spawnp(nullptr, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return failure == 0;
}

}  // namespace

bool has_display() {
  return !environment_variable("DISPLAY").value_or("").empty() ||
         !environment_variable("WAYLAND_DISPLAY").value_or("").empty();
}

bool open_in_browser(const std::string& path) {
  // By convention, a list of commands in which %s stands for the page.
  const std::string choices =
      std::string(environment_variable("BROWSER").value_or("")) + ":xdg-open";
  for (const absl::string_view choice : absl::StrSplit(choices, ':', absl::SkipWhitespace())) {
    std::vector<std::string> words = absl::StrSplit(choice, ' ', absl::SkipEmpty());
    std::erase(words, "%s");
    words.push_back(path);
    if (words.size() > 1 && start_detached(std::move(words))) return true;
  }
  return false;
}

}  // namespace callscope
