#include "support/write_all.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace callscope {
namespace {

int write_until_done(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {  // An inherited descriptor may be non-blocking.
      pollfd writable{.fd = descriptor, .events = POLLOUT, .revents = 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

}  // namespace

// The signals are blocked for the moment only: a profiled program would inherit SIG_IGN.
int write_all(int descriptor, std::string_view bytes) {
  sigset_t write_signals;
  sigemptyset(&write_signals);
  sigaddset(&write_signals, SIGPIPE);
  sigaddset(&write_signals, SIGXFSZ);
  sigset_t previous_mask;
  pthread_sigmask(SIG_BLOCK, &write_signals, &previous_mask);
  const int failure = write_until_done(descriptor, bytes);
  if (failure != 0) {
    const timespec no_wait{};
    sigtimedwait(&write_signals, nullptr, &no_wait);
  }
  pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
  return failure;
}

}  // namespace callscope
