#include "child.hpp"

#include <chrono>
#include <cstring>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "subject.hpp"

namespace heddle::conformance {
namespace {

struct Order {
  std::uint32_t rule, device;
};

struct Header {
  Topic topic;
  std::uint32_t size;
};

constexpr std::size_t kept_output = 4096;
constexpr std::size_t longest_message = 2048;
/// A process that the plugin started may hold the pipes open, so their end is not enough.
constexpr int poll_interval_ms = 20;

constexpr std::array<int, 4> ending_signals = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
/// A signal handler can be told in no other way.
volatile std::sig_atomic_t running_group = 0;

void end_with_group(int signal) {
  kill(-running_group, SIGKILL);
  std::raise(signal);
}

int checked(int result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

/// Keeps a descriptor clear of the standard three, which the caller may have closed.
int raised(int descriptor) {
  const int copy = checked(fcntl(descriptor, F_DUPFD_CLOEXEC, 3), "cannot copy a descriptor");
  close(descriptor);
  return copy;
}

[[noreturn]] void serve(const Plan& plan, pid_t parent, int socket, int output) noexcept {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  Subject subject(plan, socket);
  for (;;) {
    Order order{};
    const ssize_t size = recv(socket, &order, sizeof order, MSG_WAITALL);
    if (size < 0 && errno == EINTR) continue;
    if (size != sizeof order) _exit(0);
    subject.try_rule(plan.rules[order.rule], order.device);
  }
}

std::string explain(const siginfo_t& ending) {
  if (ending.si_code == CLD_EXITED) {
    return spell("the process exited with status ", ending.si_status);
  }
  return spell("the process died of signal ", ending.si_status, " (", strsignal(ending.si_status),
               ")");
}

}  // namespace

void send_message(int socket, Topic topic, std::string_view text) {
  text = text.substr(0, longest_message);
  const Header header{topic, static_cast<std::uint32_t>(text.size())};
  std::string message(reinterpret_cast<const char*>(&header), sizeof header);
  message += text;
  while (send(socket, message.data(), message.size(), MSG_NOSIGNAL) < 0 && errno == EINTR) continue;
}

Child::Child(const Plan& plan) : plan_(plan) {
  int sockets[2], pipes[2];
  checked(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), "cannot make a socket pair");
  checked(pipe(pipes), "cannot make a pipe");
  for (int* end : {&sockets[0], &sockets[1], &pipes[0], &pipes[1]}) *end = raised(*end);
  // If it is ignored, as the caller's parent may have left it, no exit status is kept.
  std::signal(SIGCHLD, SIG_DFL);
  std::fflush(nullptr);
  const pid_t parent = getpid();
  pid_ = checked(fork(), "cannot start a process");
  close(sockets[pid_ == 0 ? 0 : 1]);
  close(pipes[pid_ == 0 ? 0 : 1]);
  if (pid_ == 0) serve(plan, parent, sockets[1], pipes[1]);

  setpgid(pid_, pid_);
  socket_ = sockets[0];
  output_ = pipes[0];
  fcntl(output_, F_SETFL, O_NONBLOCK);
  running_group = pid_;
  struct sigaction action{};
  action.sa_handler = end_with_group;
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (std::size_t i = 0; i < ending_signals.size(); ++i) {
    sigaction(ending_signals[i], nullptr, &old_actions_[i]);
    if (old_actions_[i].sa_handler == SIG_DFL) sigaction(ending_signals[i], &action, nullptr);
  }
}

Child::~Child() {
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  for (std::size_t i = 0; i < ending_signals.size(); ++i) {
    sigaction(ending_signals[i], &old_actions_[i], nullptr);
  }
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) continue;
  close(socket_);
  close(output_);
}

void Child::try_rule(std::uint32_t rule, std::optional<std::uint32_t> device, Findings& findings) {
  Result& result = findings.results.emplace_back(Result{plan_.rules[rule], device});
  const Order order{rule, device.value_or(0)};
  send(socket_, &order, sizeof order, MSG_NOSIGNAL);

  const auto start = std::chrono::steady_clock::now();
  const std::chrono::duration<double> timeout(plan_.timeout_seconds);
  pollfd sources[] = {{socket_, POLLIN}, {output_, POLLIN}};
  for (;;) {
    poll(sources, std::size(sources), sources[0].fd < 0 ? 1 : poll_interval_ms);
    for (pollfd& source : sources) {
      if ((source.revents & POLLHUP) != 0) source.fd = -1;
    }
    // Asked first, so that all it said before it ended is read below.
    const std::optional<siginfo_t> ended = ending();
    const bool answered = take_messages(result, findings);
    take_output(result.output);
    if (answered) {
      usable_ = result.verdict != Verdict::failed;
      return;
    }
    if (ended) {
      if (exiting_ && ended->si_code == CLD_EXITED && ended->si_status == 0) {
        result.verdict = Verdict::passed;
      } else {
        result.reason = explain(*ended);
      }
      break;
    }
    if (std::chrono::steady_clock::now() - start > timeout) {
      result.reason = spell("timed out after ", plan_.timeout_seconds, " s");
      break;
    }
  }
  usable_ = false;
}

/// True once the rule has its verdict.
bool Child::take_messages(Result& result, Findings& findings) {
  char chunk[4096];
  for (ssize_t size = 0; (size = recv(socket_, chunk, sizeof chunk, MSG_DONTWAIT)) > 0;) {
    received_.append(chunk, static_cast<std::size_t>(size));
  }
  for (Header header{}; received_.size() >= sizeof header;) {
    std::memcpy(&header, received_.data(), sizeof header);
    if (received_.size() - sizeof header < header.size) break;
    const std::string text = received_.substr(sizeof header, header.size);
    received_.erase(0, sizeof header + header.size);
    switch (header.topic) {
      case Topic::backend: findings.backend = text; continue;
      case Topic::version: findings.version = text; continue;
      case Topic::device: findings.devices.push_back(text); continue;
      case Topic::language: result.languages.push_back(text); continue;
      case Topic::exiting: exiting_ = true; continue;
      case Topic::passed: result.verdict = Verdict::passed; break;
      case Topic::skipped: result.verdict = Verdict::skipped; break;
      case Topic::failed: break;
      case Topic::wrong_plan: throw WrongPlan(text);
    }
    result.reason = text;
    return true;
  }
  return false;
}

/// One read of a whole pipe, so that a plugin that never stops printing still times out.
void Child::take_output(std::string& output) const {
  char chunk[1 << 16];
  const ssize_t size = read(output_, chunk, sizeof chunk);
  if (size > 0) output.append(chunk, static_cast<std::size_t>(size));
  if (output.size() > kept_output) output.erase(0, output.size() - kept_output);
}

/// It leaves the process unreaped, so that its id still names its group.
std::optional<siginfo_t> Child::ending() const {
  siginfo_t status{};
  waitid(P_PID, static_cast<id_t>(pid_), &status, WEXITED | WNOHANG | WNOWAIT);
  return status.si_pid == pid_ ? std::optional(status) : std::nullopt;
}

}  // namespace heddle::conformance
