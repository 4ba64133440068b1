#pragma once

#include <heddle/sdk/device.hpp>

#include "entry.hpp"
#include "runtime/thread_pool.hpp"

namespace heddle::cpu {

/// One dispatch, with its slots resolved and the threads to run it on.
struct Execution {
  const sdk::Dispatch& dispatch;
  EntryArguments arguments;
  /// What `arguments.stop` points to.
  std::atomic<std::uint32_t>& stop;
  ThreadPool& pool;
  Scratch& scratch;
};

/// What this plugin's dispatches name: compiled code, a native function or a primitive.
class Program : public sdk::Kernel {
 public:
  Program(sdk::KernelInfo info, std::uint64_t slot_count)
      : info_(std::move(info)), slot_count_(slot_count) {}

  [[nodiscard]] sdk::KernelInfo info() const final { return info_; }
  [[nodiscard]] std::uint64_t slot_count() const noexcept { return slot_count_; }

  /// Returns early once the execution is stopped. What it throws fails the command.
  virtual void run(const Execution& execution) const = 0;

 private:
  sdk::KernelInfo info_;
  std::uint64_t slot_count_;
};

}  // namespace heddle::cpu
