// A process that tries rules one at a time, and the messages that it sends back.
#pragma once

#include <array>
#include <csignal>

#include <sys/types.h>

#include <heddle/conformance/suite.hpp>

namespace heddle::conformance {

/// The last four end a rule. After the last two the child ends too.
enum class Topic : std::uint32_t {
  backend,
  version,
  device,
  language,
  exiting,  ///< The rule passes if the process now exits with 0.
  passed,
  skipped,
  failed,
  wrong_plan
};

/// Safe on any thread.
void send_message(int socket, Topic topic, std::string_view text);

class Child {
 public:
  explicit Child(const Plan& plan);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  /// Kills it, with any processes that it started.
  ~Child();

  /// Adds the result of the plan's rule, and anything else learnt, to `findings`.
  void try_rule(std::uint32_t rule, std::optional<std::uint32_t> device, Findings& findings);

  /// False once it has ended, or a failure has left it in a state that cannot be trusted.
  [[nodiscard]] bool usable() const { return usable_; }

 private:
  bool take_messages(Result& result, Findings& findings);
  void take_output(std::string& output) const;
  [[nodiscard]] std::optional<siginfo_t> ending() const;

  const Plan& plan_;
  pid_t pid_ = 0;
  int socket_ = -1;
  int output_ = -1;
  std::string received_;
  bool exiting_ = false;
  bool usable_ = true;
  std::array<struct sigaction, 4> old_actions_{};
};

}  // namespace heddle::conformance
