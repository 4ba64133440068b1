// A plugin that answers each request with a text of what it was given, and fails on demand.
#include <fmt/ranges.h>

#include <heddle/sdk/plugin.hpp>

namespace {

using namespace heddle::sdk;

Bytes to_bytes(const std::string& text) {
  const auto bytes = std::as_bytes(std::span(text));
  return {bytes.begin(), bytes.end()};
}

void throw_if_asked(std::string_view what) {
  if (what == "error") throw Error(HEDDLE_STATUS_LIMIT_EXCEEDED, "too large\n");
  if (what == "error without status") throw Error(HEDDLE_STATUS_OK, "no status");
  if (what == "bad_alloc") throw std::bad_alloc();
  if (what == "logic_error") throw std::logic_error("a bug");
  if (what == "int") throw 7;
}

struct EchoBuffer : Buffer {
  void* host_pointer() noexcept override { return this; }
};

struct EchoKernel : Kernel {
  [[nodiscard]] KernelInfo info() const override { return {{4, 2, 1}, 8, 64, {{"lanes", "8"}}}; }
};

/// Completes a batch when it is waited for without a timeout, giving its commands as the reason.
class EchoQueue : public Queue {
 public:
  heddle_ticket submit(std::span<const Command> commands, Completion completion) override {
    for (const Command& command : commands) {
      std::visit([&](const auto& known) { echo(known); }, command);
    }
    if (!completion.intervals().empty()) completion.intervals().front() = {5, 8};
    statuses_.resize(commands.size());
    completion_ = completion;
    return 1;
  }

  bool wait(heddle_ticket, std::optional<std::chrono::nanoseconds> timeout) override {
    if (!timeout) completion_(statuses_, text_);
    return !timeout;
  }

  void cancel(heddle_ticket) noexcept override { statuses_.front() = HEDDLE_STATUS_CANCELLED; }

 private:
  void echo(const Dispatch& dispatch) {
    text_ +=
        fmt::format("dispatch {} {} {}", dispatch.first_group, dispatch.group_count, dispatch.grid);
    for (const Slot& slot : dispatch.slots) text_ += fmt::format(" {}+{}", slot.offset, slot.size);
    if (const auto& counts = dispatch.indirect) {
      text_ += fmt::format(" counts at {} used {}", counts->offset, counts->used);
      std::ranges::fill(counts->used, 7);
    }
    text_ += ';';
  }

  void echo(const Copy& copy) {
    text_ += fmt::format("copy {} {} {};", copy.source_offset, copy.target_offset, copy.size);
  }

  void echo(const Fill& fill) {
    text_ += fmt::format("fill {} {} {};", fill.offset, fill.size, fill.pattern);
  }

  std::string text_;
  std::vector<heddle_status> statuses_;
  Completion completion_;
};

struct EchoDevice : Device {
  std::unique_ptr<Buffer> create_buffer(std::uint64_t, heddle_memory_kind) override {
    return std::make_unique<EchoBuffer>();
  }

  Translation translate(const TranslateRequest& request) override {
    throw_if_asked(request.source);
    if (request.source == "include") {
      const IncludedFile file = request.includer("a.h", request.source_name, HEDDLE_INCLUDE_QUOTED);
      return {to_bytes(file.path + " holds " + file.content)};
    }
    const Field array{.name = "array", .children = {{.name = "element"}}};
    const Binding binding{.number = 3,
                          .views = {{.block_name = "Block", .members = {array, {"last"}}}}};
    return {to_bytes(fmt::format("{} {}", request.language, request.entry_point)),
            Description{{binding}, {{.name = "constant"}}}};
  }

  Bytes compile(const CompileRequest& request) override {
    return to_bytes(fmt::format("block {} subgroup {} level {} checked {} options {}",
                                request.block.value_or(Dim3{}), request.subgroup_size.value_or(0),
                                request.optimisation, request.check_bounds,
                                request.options.size()));
  }

  std::unique_ptr<Kernel> load(std::span<const std::byte> code) override {
    return code.empty() ? nullptr : std::make_unique<EchoKernel>();
  }

  std::unique_ptr<Queue> create_queue() override { return std::make_unique<EchoQueue>(); }
};

struct ExtendedEchoDevice : EchoDevice {
  [[nodiscard]] bool times_commands() const noexcept override { return true; }
  [[nodiscard]] bool dispatches_indirectly() const noexcept override { return true; }
};

struct EchoBackend : Backend {
  EchoBackend(Log, const Pairs& options) { throw_if_asked(find(options, "throw").value_or("")); }

  std::vector<DeviceInfo> devices() override {
    return {{.name = "Echo", .languages = {"text"}, .features = 5, .subgroup_sizes = 12},
            {.name = "Echo with extensions"}};
  }

  std::unique_ptr<Device> open(std::uint32_t index) override {
    if (index == 0) return std::make_unique<EchoDevice>();
    return std::make_unique<ExtendedEchoDevice>();
  }
};

}  // namespace

HEDDLE_DEFINE_PLUGIN(EchoBackend, "echo", "1.0", "throw")
