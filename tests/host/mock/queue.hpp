#pragma once

#include <condition_variable>
#include <list>
#include <thread>

#include "probe.hpp"

namespace mock {

namespace sdk = heddle::sdk;

struct Buffer : sdk::Buffer, Counted {
  using Counted::Counted;
  ~Buffer() override { probe().device_bytes -= bindable ? owned.size() : 0; }
  void* host_pointer() noexcept override { return bytes.data(); }

  std::vector<std::byte> owned;
  std::span<std::byte> bytes;
  bool bindable = true;
  bool read_only = false;
};

struct Kernel : sdk::Kernel, Counted {
  using Counted::Counted;
  [[nodiscard]] sdk::KernelInfo info() const override {
    return {.workgroup_size = block,
            .subgroup_size = 8,
            .plan = {{"strategy", "mock"}},
            .reports = reports};
  }

  sdk::Dim3 block{};
  Body body;
  bool reports = false;
};

/// Runs batches on a thread of its own, and checks each command against the ABI's rules.
class Queue : public sdk::Queue, Counted {
 public:
  Queue(Probe& probe, const sdk::DeviceInfo& device);
  ~Queue() override;

  heddle_ticket submit(std::span<const sdk::Command> commands, sdk::Completion completion) override;
  bool wait(heddle_ticket ticket, std::optional<std::chrono::nanoseconds> timeout) override;
  void cancel(heddle_ticket ticket) noexcept override;

 private:
  struct Batch {
    heddle_ticket ticket = 0;
    sdk::Completion completion;
    std::vector<sdk::Command> commands;
    std::list<std::vector<sdk::Slot>> slots;
    std::list<sdk::Bytes> scalars;
    std::atomic<bool> cancelled = false;
  };

  void work();
  void run(const Batch& batch);
  void require(bool rule);
  std::span<std::byte> range(sdk::Buffer* buffer, std::uint64_t offset, std::uint64_t size,
                             bool written);
  /// These give the time to report, or 0 for the true one.
  std::chrono::nanoseconds execute(const sdk::Dispatch& dispatch, const Batch& batch);
  std::chrono::nanoseconds execute(const sdk::Copy& copy, const Batch& batch);
  std::chrono::nanoseconds execute(const sdk::Fill& fill, const Batch& batch);

  Probe& probe_;
  sdk::DeviceInfo device_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Batch> batches_;
  heddle_ticket submitted_ = 0;
  heddle_ticket completed_ = 0;
  bool stopping_ = false;
  std::thread thread_{[this] { work(); }};
};

}  // namespace mock
