#include "count/control.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <set>
#include <sstream>

#include "support/error.h"
#include "support/text.h"

namespace callscope::count {
namespace {

constexpr std::string_view kSocketPrefix = "callscope-";
constexpr timeval kPatience{2, 0};
constexpr std::size_t kLongestCall = 4096;

FileDescriptor new_socket() {
  return FileDescriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
}

// `use` is bind or connect. The name is abstract, so it leaves no file behind.
bool use_address(decltype(&connect) use, int socket, std::uint64_t session_inode) {
  sockaddr_un address{AF_UNIX, {}};
  const std::string name = format_text("{}{}", kSocketPrefix, session_inode);
  name.copy(address.sun_path + 1, name.size());
  return use(socket, reinterpret_cast<sockaddr*>(&address),
             offsetof(sockaddr_un, sun_path) + 1 + name.size()) == 0;
}

uid_t user_of_peer(int socket) {
  ucred peer{0, static_cast<uid_t>(-1), 0};
  socklen_t size = sizeof peer;
  getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer.uid;
}

void send_message(int socket, const std::string& text) {
  send(socket, text.data(), text.size(), MSG_NOSIGNAL);
  shutdown(socket, SHUT_WR);
}

std::string receive_message(int socket, std::size_t limit) {
  std::string text;
  std::array<char, 4096> buffer;
  for (ssize_t size = 0;
       text.size() < limit && (size = recv(socket, buffer.data(), buffer.size(), 0)) > 0;) {
    text.append(buffer.data(), size);
  }
  return text;
}

// The answer starts with '+' or '-'. It is empty if no collector of this user gave one.
std::string exchange_messages(std::uint64_t session_inode, int pid, ControlAction action,
                              const std::string& label) {
  const FileDescriptor connection = new_socket();
  if (!use_address(connect, connection.get(), session_inode) ||
      (geteuid() != 0 && user_of_peer(connection.get()) != geteuid())) {
    return {};
  }
  // A session that is stopped must not keep the others from being listed.
  if (pid == 0) setsockopt(connection.get(), SOL_SOCKET, SO_RCVTIMEO, &kPatience, sizeof kPatience);
  send_message(connection.get(), format_text("{} {} {}", static_cast<int>(action), pid, label));
  return receive_message(connection.get(), SIZE_MAX);
}

// Every process of a session maps its shared memory.
std::uint64_t session_of(int pid) {
  std::ifstream maps(format_text("/proc/{}/maps", pid));
  if (!maps) {
    throw Error("cannot control process {}: {}.", pid,
                errno == ENOENT ? "there is no such process" : describe_errno(errno));
  }
  for (std::string line; std::getline(maps, line);) {
    std::string skipped;
    std::string path;
    std::uint64_t inode = 0;
    std::istringstream(line) >> skipped >> skipped >> skipped >> skipped >> inode >> path;
    if (path == "/memfd:callscope") return inode;
  }
  throw Error("process {} does not run under `callscope count` or `callscope valgrind`.", pid);
}

}  // namespace

std::string encode_status(const ProcessStatus& status) {
  return format_text("{} {} {:d} {} {}\n", status.pid, status.threads, status.is_paused,
                     status.instructions, printable(status.command));
}

std::vector<ProcessStatus> decode_statuses(const std::string& answer) {
  std::vector<ProcessStatus> statuses;
  std::istringstream lines(answer);
  for (ProcessStatus status;
       lines >> status.pid >> status.threads >> status.is_paused >> status.instructions;) {
    std::getline(lines.ignore(), status.command);
    statuses.push_back(status);
  }
  return statuses;
}

void ControlCall::answer(bool succeeded, const std::string& text) const {
  send_message(connection->get(), (succeeded ? '+' : '-') + text);
}

ControlListener::ControlListener(std::uint64_t session_inode) : socket_(new_socket()) {
  if (!use_address(bind, socket_.get(), session_inode) || listen(socket_.get(), SOMAXCONN) != 0) {
    socket_ = {};
  }
}

std::optional<ControlCall> ControlListener::accept_call() const {
  auto connection =
      std::make_shared<FileDescriptor>(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  const uid_t user = user_of_peer(connection->get());
  if (user != 0 && user != geteuid()) return std::nullopt;
  for (const int direction : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(connection->get(), SOL_SOCKET, direction, &kPatience, sizeof kPatience);
  }
  std::istringstream words(receive_message(connection->get(), kLongestCall));
  unsigned action = 0;
  int pid = 0;
  if (!(words >> action >> pid) || action > static_cast<unsigned>(ControlAction::kStatus)) {
    return std::nullopt;
  }
  std::string label;
  std::getline(words.ignore(), label, '\0');
  return ControlCall{static_cast<ControlAction>(action), pid, label, std::move(connection)};
}

std::string send_control(int pid, ControlAction action, const std::string& label) {
  const std::string answer = exchange_messages(session_of(pid), pid, action, label);
  if (answer.empty()) throw Error("process {} is no longer counted, or is another user's.", pid);
  if (answer.front() != '+') throw Error("{}", answer.substr(1));
  return answer.substr(1);
}

std::vector<ProcessStatus> list_callgrind_processes() {
  const std::string mark = format_text(" @{}", kSocketPrefix);
  std::set<std::uint64_t> sessions;
  std::ifstream sockets("/proc/net/unix");
  for (std::string line; std::getline(sockets, line);) {
    const std::size_t found = line.find(mark);
    if (found != line.npos) sessions.insert(std::strtoull(&line[found + mark.size()], nullptr, 10));
  }
  std::string statuses;
  for (const std::uint64_t session : sessions) {
    const std::string answer = exchange_messages(session, 0, ControlAction::kStatus, {});
    if (answer.starts_with('+')) statuses += answer.substr(1);
  }
  return decode_statuses(statuses);
}

}  // namespace callscope::count
