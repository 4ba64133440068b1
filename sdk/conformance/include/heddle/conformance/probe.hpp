// What a rule uses to call the plugin and to judge it.
#pragma once

#include <mutex>
#include <string_view>

#include <heddle/conformance/batch.hpp>
#include <heddle/conformance/suite.hpp>

namespace heddle::conformance {

inline std::string_view view(heddle_string text) { return {text.data, text.size}; }
inline heddle_string to_abi(std::string_view text) { return {text.data(), text.size()}; }

/// With enough digits to tell two floats apart.
[[nodiscard]] std::string spell_real(double number);

/// Joins text and numbers.
template <class... Parts>
std::string spell(const Parts&... parts) {
  std::string text;
  const auto add = [&text]<class Part>(const Part& part) {
    if constexpr (std::is_floating_point_v<Part>) {
      text += spell_real(part);
    } else if constexpr (std::is_integral_v<Part>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (add(parts), ...);
  return text;
}

[[nodiscard]] std::string status_name(heddle_status status);
[[nodiscard]] bool is_utf8(std::string_view text);

/// GLSL, HLSL and SPIR-V, as against a language with bare pointers.
[[nodiscard]] bool is_shader_language(std::string_view language);

/// `first`, `first + 1` and so on.
[[nodiscard]] Words count_from(std::uint32_t first, std::size_t count);

struct Reply {
  heddle_status status = HEDDLE_STATUS_OK;
  std::string reason;
};

struct Source {
  std::string name, language, text, entry_point;

  /// It points into this.
  [[nodiscard]] heddle_translate_request request() const;
};

struct Translation {
  Reply reply;
  std::string module;
  bool described = false;
  std::vector<heddle_binding> bindings;
  /// One for each view, field and constant, and for each binding before its views.
  std::vector<std::string> lines;
};

struct Compilation {
  Reply reply;
  std::string code;
};

/// An instance and one of its devices.
struct Opened {
  heddle_instance* instance = nullptr;
  heddle_device* device = nullptr;
};

class Subject;

/// One try of one rule, in a child process. It destroys what was made through it, children first.
/// Every call through it also holds the plugin to the rules for sinks, reasons and callbacks.
/// Threads may share it once `queue` and the kernels that they use have been called for.
class Probe {
 public:
  /// With no language, each kernel comes in the first that has it.
  Probe(Subject& subject, std::uint32_t device, std::string language = {});
  /// The same rule, on another instance or opening of the device.
  Probe(const Probe& parent, Opened opened);
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  ~Probe();

  /// Ends the process, so it is safe on any thread, in a callback, and with work in flight.
  [[noreturn]] void fail(const std::string& reason) const;
  [[noreturn]] void skip(const std::string& reason) const;

  template <class... Parts>
  void require(bool holds, const Parts&... otherwise) const {
    if (!holds) fail(spell(otherwise...));
  }
  void require_equal(std::string_view what, const Words& found, const Words& expected) const;
  void require_status(std::string_view what, const Reply& reply,
                      heddle_status expected = HEDDLE_STATUS_OK) const;

  /// Skips the rule on a device that lacks it.
  void need(std::uint64_t feature, std::string_view name);
  const void* need_extension(std::string_view name);

  [[nodiscard]] Subject& subject() const { return subject_; }
  [[nodiscard]] const Plan& plan() const;
  [[nodiscard]] std::uint32_t index() const { return index_; }
  /// Empty unless the rule's scope is a language.
  [[nodiscard]] const std::string& language() const { return language_; }
  const heddle_plugin& plugin();
  heddle_instance* instance();
  heddle_device* device();
  heddle_device_info info();
  bool has(std::uint64_t feature) { return (info().features & feature) != 0; }

  /// For a log that does not come through the probe's own instances.
  void log(heddle_log_level level, std::string_view message) const;
  /// The rule makes something fail on purpose, so the plugin may log errors.
  void expect_errors() const;

  /// Gives the call its `error`.
  Reply call(const std::function<heddle_status(const heddle_sink*)>& action) const;
  /// The same, for a call that must succeed.
  void must(std::string_view what,
            const std::function<heddle_status(const heddle_sink*)>& action) const;

  /// A new instance with the plan's options, and the device in it. The caller closes it.
  Opened open();
  void close(Opened opened);

  Buffer buffer(std::uint64_t size, heddle_memory_kind kind = HEDDLE_MEMORY_DEVICE);
  Buffer upload(const void* data, std::uint64_t size);
  Buffer upload(const Words& words) { return upload(words.data(), words.size() * 4); }
  void download(const Buffer& source, void* target);
  Words download(const Buffer& source);

  bool has_kernel(std::string_view name) { return find_source(name).has_value(); }
  /// Skips the rule if no language has the kernel.
  Source source(std::string_view name);
  Translation translate(const heddle_translate_request& request);
  Compilation compile(const std::string& module, heddle_compile_request request = {});
  /// Translates and compiles, and gives the first failure.
  Compilation build(const heddle_translate_request& source, heddle_compile_request request = {});
  Kernel load(const Compilation& compilation);
  /// All three steps, which must succeed.
  Kernel kernel(std::string_view name, heddle_compile_request request);
  /// The same with no settings. Its code is kept for later rules.
  Kernel kernel(std::string_view name);

  heddle_queue* queue();
  heddle_queue* new_queue();
  Batch& batch();
  /// Does what `submit` does, or `submit_timed`.
  using Submit =
      std::function<heddle_status(heddle_queue*, heddle_batch, heddle_ticket*, const heddle_sink*)>;
  Reply try_submit(Batch& batch, heddle_queue* on = nullptr, const Submit& how = {});
  void submit(Batch& batch, heddle_queue* on = nullptr);
  /// False if the time ran out.
  bool wait(Batch& batch, std::uint64_t timeout_ns = HEDDLE_WAIT_FOREVER);
  void cancel(const Batch& batch);
  /// Waits, and requires that every command succeeded.
  void finish(Batch& batch);
  void run(Batch& batch, heddle_queue* on = nullptr);
  /// A batch of one dispatch.
  void run(const Kernel& kernel, std::vector<heddle_slot> slots, Words scalars = {},
           Axes grid = {1, 1, 1});

  /// Takes over an object that the rule made by itself.
  void own(heddle_buffer* made);
  void own(heddle_kernel* made);
  /// Leaves them for the rule to destroy.
  void disown(const Kernel& kernel, const Buffer& buffer);
  void disown(heddle_queue* made);

 private:
  std::optional<Source> find_source(std::string_view name);

  struct Tracked {
    Tracked(const Probe& owner, Batch& work) : probe(owner), batch(work) {}
    static void complete(void* context, const heddle_status* statuses, std::uint64_t given,
                         heddle_string reason);

    const Probe& probe;
    Batch& batch;
    std::size_t count = batch.commands.size();
    std::atomic<bool> refused = false;
  };

  Subject& subject_;
  std::uint32_t index_;
  std::string language_;
  Opened opened_;
  heddle_queue* queue_ = nullptr;
  std::mutex mutex_;
  std::vector<heddle_buffer*> buffers_;
  std::vector<heddle_kernel*> kernels_;
  std::vector<heddle_queue*> queues_;
  std::list<Batch> batches_;
  std::list<Tracked> submitted_;
};

}  // namespace heddle::conformance
