// The plugin inside a child process, and what is kept of it from one rule to the next.
#pragma once

#include <map>
#include <thread>

#include <heddle/conformance/probe.hpp>

#include "child.hpp"

namespace heddle::conformance {

/// What `Probe::skip` throws.
struct Skip {
  std::string reason;
};

/// A sink that notices use on another thread or after its call.
struct Sink {
  explicit Sink(const Subject& owner);
  /// Marks the call as over.
  std::string close();

  heddle_sink abi;
  const Subject& subject;
  std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> closed = false;
  std::string bytes;
};

/// It is never destroyed. The plugin is loaded, and its objects made, when a rule first needs them.
class Subject {
 public:
  Subject(const Plan& given, int socket);

  void try_rule(const Rule& rule, std::uint32_t device);

  void send(Topic topic, std::string_view text) const { send_message(socket_, topic, text); }
  [[noreturn]] void end(Topic topic, const std::string& reason) const;
  [[noreturn]] void fail(const std::string& reason) const;

  heddle_plugin_entry_function* entry();
  const heddle_plugin& plugin();

  /// It has the plan's options, and points into the plan and this.
  [[nodiscard]] heddle_instance_request instance_request() const;

  /// It lasts as long as the process, so that a late write is a finding and not a crash.
  Sink& new_sink();

  void log(heddle_log_level level, std::string_view message);

  const Plan& plan;
  /// The threads and files that the first call of the entry function left behind.
  std::ptrdiff_t entry_leftovers = 0;
  heddle_instance* instance = nullptr;
  std::map<std::uint32_t, heddle_device*> devices;
  /// By device, language and kernel.
  std::map<std::string, Compilation> compiled;
  std::atomic<bool> errors_expected = false;

 private:
  void try_languages(const Rule& rule, std::uint32_t device);

  int socket_;
  heddle_host host_;
  std::vector<heddle_pair> options_;
  heddle_plugin_entry_function* entry_ = nullptr;
  const heddle_plugin* plugin_ = nullptr;
  std::string language_;
  std::mutex mutex_;
  std::list<Sink> sinks_;
  std::string logged_error_;
};

/// Nothing if it cannot be opened.
[[nodiscard]] std::optional<std::string> read_file(const std::string& path);

/// The entries of a folder under /proc/self, such as "task" or "fd".
[[nodiscard]] std::ptrdiff_t count_own(const char* folder);

}  // namespace heddle::conformance
