// Queues and their commands. <heddle/abi/queue.h> and <heddle/abi/command.h> give the contracts
// and thread rules.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <variant>

#include <heddle/abi/extensions/timestamps.h>
#include <heddle/abi/queue.h>
#include <heddle/sdk/reports.hpp>
#include <heddle/sdk/values.hpp>

namespace heddle::sdk {

class Buffer;
class Kernel;

/// What one binding sees. With no buffer it is empty if `size` is 0, and otherwise a uniform block
/// at `offset` in the dispatch's `scalars`.
struct Slot {
  Buffer* buffer = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// Where an indirect dispatch finds its three group counts.
struct IndirectCounts {
  Buffer* buffer = nullptr;
  std::uint64_t offset = 0;
  /// Empty, or three zeros to overwrite with the counts. Valid until the batch completes.
  std::span<std::uint32_t> used{};
};

/// Runs `group_count` workgroups, from `first_group`, of a launch of `grid` workgroups.
struct Dispatch {
  Kernel* kernel = nullptr;
  /// One for each storage and uniform binding, in the description's order.
  std::span<const Slot> slots;
  /// The whole push-constant block, then any uniform blocks.
  std::span<const std::byte> scalars;
  Dim3 first_group{};
  Dim3 group_count{};
  Dim3 grid{};
  std::uint32_t dynamic_shared_memory_size = 0;
  /// Only on a device that `dispatches_indirectly`. The three `Dim3` are then all zero.
  std::optional<IndirectCounts> indirect{};
  /// For a kernel that `reports`. A copy may be used until the batch completes.
  Reporter reporter{};
};

/// Copies between ranges that do not overlap, at any alignment.
struct Copy {
  Buffer* source = nullptr;
  std::uint64_t source_offset = 0;
  Buffer* target = nullptr;
  std::uint64_t target_offset = 0;
  std::uint64_t size = 0;
};

/// Repeats the four bytes of `pattern`. `offset` and `size` are multiples of 4.
struct Fill {
  Buffer* target = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint32_t pattern = 0;
};

/// It never gains a kind, so a visitor of these three stays complete.
using Command = std::variant<Dispatch, Copy, Fill>;

/// Reports the end of a batch to the host. Keep a copy, and call it exactly once.
class Completion {
 public:
  /// A place to assign one to. It must not be called.
  Completion() = default;
  /// The SDK makes these. A test of a queue may too.
  explicit Completion(const heddle_completion& completion,
                      std::span<heddle_interval> intervals = {})
      : completion_(completion), intervals_(intervals) {}

  /// Empty unless the batch is timed. Otherwise zeros for each command, to overwrite before the
  /// call for those that ran.
  [[nodiscard]] std::span<heddle_interval> intervals() const noexcept { return intervals_; }

  /// Takes a status for each command, and the reason for the first failure. Call it in ticket
  /// order, never inside `submit` or `cancel`, and holding no lock that they need.
  void operator()(std::span<const heddle_status> statuses,
                  std::string_view reason = {}) const noexcept {
    completion_.complete(completion_.context, statuses.data(), statuses.size(),
                         {reason.data(), reason.size()});
  }

 private:
  heddle_completion completion_{};
  std::span<heddle_interval> intervals_;
};

/// Runs batches as if one by one. Its destructor joins any thread that it started.
class Queue {
 public:
  virtual ~Queue() = default;

  /// Gives a ticket above all earlier ones, without waiting. Throwing refuses the whole batch.
  /// `commands`, and the spans in them, are valid during the call only.
  virtual heddle_ticket submit(std::span<const Command> commands, Completion completion) = 0;

  /// Waits until the ticket's completion has returned, or gives false if the timeout passes first.
  virtual bool wait(heddle_ticket ticket, std::optional<std::chrono::nanoseconds> timeout) = 0;

  /// Asks that a batch stop, and returns at once. The batch still completes.
  virtual void cancel(heddle_ticket ticket) noexcept = 0;
};

}  // namespace heddle::sdk
