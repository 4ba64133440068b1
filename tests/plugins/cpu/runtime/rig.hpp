#pragma once

#include <deque>

#include "objects.hpp"
#include "runtime/kernel.hpp"
#include "runtime/queue.hpp"

namespace heddle::cpu {

/// What a kernel written in C++ sees of one workgroup.
struct Group {
  const EntryArguments& arguments;
  std::byte* scratch;
  sdk::Dim3 id;
};

using Statuses = std::vector<heddle_status>;

/// A pool with one queue, and kernels whose workgroups call C++ functions.
class Rig {
 public:
  using Body = std::function<void(const Group&)>;

  explicit Rig(std::uint32_t threads) : pool(threads), queue(pool) {}

  /// Only the counts and sizes of `image` are used. The rig owns the kernel.
  Kernel* kernel(Body body, KernelImage image = {});
  /// A kernel that sets `started` and then runs until it is cancelled.
  Kernel* endless(std::atomic<bool>& started);

  /// Adds the statuses to `completions()`.
  sdk::Completion recorder(std::span<heddle_interval> intervals = {});
  heddle_ticket submit(const std::vector<sdk::Command>& commands) {
    return queue.submit(commands, recorder());
  }
  /// Submits and waits.
  Statuses run(const std::vector<sdk::Command>& commands);
  std::vector<Statuses> completions();

 private:
  std::deque<Body> bodies_;
  std::deque<Kernel> kernels_;
  std::mutex mutex_;
  std::vector<Statuses> completions_;

 public:
  ThreadPool pool;
  Queue queue;
};

[[nodiscard]] inline sdk::Dispatch dispatch(Kernel* kernel, sdk::Dim3 groups = {1, 1, 1}) {
  return {.kernel = kernel, .group_count = groups, .grid = groups};
}

/// Gives up the processor until `done()`.
template <class Predicate>
void await(Predicate done) {
  while (!done()) std::this_thread::sleep_for(std::chrono::microseconds(50));
}

}  // namespace heddle::cpu
