// The unit of scheduled work. But for its atomics, the scheduler's lock guards all of it.
#pragma once

#include <algorithm>
#include <thread>
#include <variant>

#include <boost/intrusive/list.hpp>

#include <heddle/abi/extensions/indirect_dispatch.h>

#include "plugins/accelerator.hpp"
#include "reports/witness.hpp"
#include "schedule/account.hpp"

namespace heddle::detail {

class Core;
class Lane;
class Scheduler;
class StagingPool;
class Storage;
class TaskPool;

/// Bytes of a buffer.
struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] std::uint64_t size() const { return end - begin; }
  [[nodiscard]] bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
  [[nodiscard]] bool covers(Range other) const { return begin <= other.begin && other.end <= end; }
  [[nodiscard]] Range within(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
};

/// A memory that can hold a copy of a buffer: the host's, or one device's own.
using Location = std::uint32_t;
inline constexpr Location host_location = 0;
inline constexpr Location location_limit = 64;

struct Failure {
  ErrorCode code;
  std::string message;
  /// The failure that this one follows from, or null for a first failure.
  std::shared_ptr<Failure> cause;
  /// On a first failure: the application knows of it, or of one that follows from it.
  bool reported = false;
  /// On a first failure.
  std::vector<Report> reports;

  [[nodiscard]] Failure& root() { return cause ? *cause : *this; }
  [[nodiscard]] Error error() { return {code, message, root().reports}; }
};

struct Operation;

/// Refers to an operation without keeping it. Operations are reused but never freed, so the serial
/// number tells whether this is still the same one.
struct OperationRef {
  Operation* operation = nullptr;
  std::uint64_t serial = 0;

  /// Null once it has retired.
  [[nodiscard]] Operation* live() const;
};

/// What an operation needs from an earlier one.
enum class Need {
  order,  ///< Only to come after it.
  data,   ///< Also that it succeeded.
  part    ///< As `data`, and cancelling the later one cancels it.
};

/// Copies bytes in host memory, or repeats a pattern that is shorter than the target.
struct HostCopy {
  std::span<std::byte> target;
  std::span<const std::byte> source;

  void run() const noexcept;
};

/// A dispatch whose group counts lie in a buffer, with room for what the ABI's struct points to.
struct IndirectCommand {
  heddle_indirect_dispatch call;
  heddle_dispatch dispatch;
  std::array<std::uint32_t, 3> counts{};
};

using Command = std::variant<heddle_dispatch, heddle_copy, heddle_fill, IndirectCommand>;

inline heddle_copy copy_command(heddle_buffer* source, std::uint64_t source_offset,
                                heddle_buffer* target, std::uint64_t target_offset,
                                std::uint64_t size) {
  return {{sizeof(heddle_copy), HEDDLE_COMMAND_COPY},
          source,
          source_offset,
          target,
          target_offset,
          size};
}

inline heddle_fill fill_command(heddle_buffer* target, Range range, std::uint32_t pattern) {
  return {{sizeof(heddle_fill), HEDDLE_COMMAND_FILL}, target, range.begin, range.size(), pattern};
}

/// The part of an operation that starts afresh when it is reused.
struct OperationState {
  enum class Kind {
    device,    ///< `commands`.
    host,      ///< `host_copy`, which may be empty.
    upload,    ///< `host_copy` into staging, then one copy command out of it.
    download,  ///< One copy command into staging, then `host_copy` out of it.
    mapping,   ///< Lasts as long as the application holds a view.
    task       ///< `task`, on a thread of `task_pool`.
  };

  /// What it is doing or waiting for. Each kind goes through its own route of these.
  enum class Step { blocked, claim, allocate, host, device, open, task, settle, retire };

  Kind kind = Kind::host;
  Step step = Step::blocked;
  std::uint32_t steps_taken = 0;
  std::uint64_t serial = 0;
  /// What messages call it.
  std::string_view label;

  /// Predecessors that keep it from starting. One on the same lane stops counting once it is in the
  /// lane, since a queue keeps order.
  std::uint32_t blockers = 0;
  /// Predecessors that have not retired. Nothing retires before these, even if it has failed, so
  /// that to follow an operation is to follow all that it follows.
  std::uint32_t unfinished = 0;

  Lane* lane = nullptr;
  /// What it adds to the lane's backlog beyond 1.
  std::size_t extra_backlog = 0;
  bool entered_lane = false;
  /// Its place in the lane's ring of batches, while the plugin has it.
  std::optional<std::size_t> batch;
  /// Shares a batch with no other.
  bool alone = false;

  HostCopy host_copy;
  StagingPool* staging_pool = nullptr;
  DeviceBuffer* staging = nullptr;
  /// Keeps alive the kernels that it runs. Its label then names its device already.
  std::shared_ptr<const void> kernel;
  /// The host is reading the counts of its indirect command.
  bool awaits_counts = false;

  /// Where its cost goes, if anywhere.
  std::shared_ptr<Account> account;
  std::chrono::nanoseconds cost{};
  /// When its only launch ran, if that was timed.
  TimeSpan ran;

  TaskPool* task_pool = nullptr;
  /// The application's code may own handles, so only `task_pool` destroys it.
  std::function<void()> task;

  std::thread::id mapping_thread;
  bool mapping_closed = false;

  bool cancel_requested = false;
  std::shared_ptr<Failure> failure;

  /// Set while it has events, which keep the runtime alive through it.
  std::shared_ptr<Core> owner;
  bool had_event = false;
};

struct Operation : OperationState {
  struct Successor {
    Operation* operation;
    Need need;
    bool blocked;  ///< This one counts among its `blockers`.
  };

  struct Predecessor {
    OperationRef operation;
    Need need;
  };

  /// Keeps a buffer alive, and says what to undo there after a failure.
  struct Use {
    enum class Role { reads, writes, delivers };
    std::shared_ptr<Storage> storage;
    Range range;
    Role role;
    Location location;
  };

  /// One launch among its commands.
  struct LaunchTally {
    std::string_view label;
    KernelMeter* meter = nullptr;
    Range commands;
    std::uint32_t group_size = 0;
    LaunchRecord record;
    /// Null unless its kernel can print or make reports.
    std::unique_ptr<Witness> witness;
  };

  using Hook = boost::intrusive::list_member_hook<
      boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

  explicit Operation(Scheduler& its_scheduler) : scheduler(its_scheduler) {}

  [[nodiscard]] OperationRef ref() { return {this, serial}; }

  /// Its own failure, or one that follows from that of something that it needs.
  [[nodiscard]] std::shared_ptr<Failure> make_failure(ErrorCode code,
                                                      std::string_view reason) const;
  [[nodiscard]] std::shared_ptr<Failure> follow_failure(const std::shared_ptr<Failure>& cause,
                                                        Need need) const;

  /// The application asked for this one, so it counts as reported.
  [[nodiscard]] std::shared_ptr<Failure> make_cancellation() const;

  /// Whether its place behind `earlier` in a lane is all the order that it needs. It is not for an
  /// upload behind a download, since those two may meet in host memory.
  [[nodiscard]] bool can_queue_behind(const Operation& earlier) const {
    return earlier.lane == lane && !(earlier.kind == Kind::download && kind == Kind::upload);
  }

  /// Makes it come after `earlier`. It must be the newest operation.
  void follow(Operation& earlier, Need need);

  /// Lets go of all that the work needed. The vectors keep their capacity for its next use.
  void release_resources() noexcept;

  Scheduler& scheduler;
  ProcessMark process;
  std::atomic<std::uint32_t> events = 0;
  std::atomic<bool> retired = false;

  std::vector<Successor> successors;
  std::vector<Predecessor> predecessors;
  std::vector<Use> uses;
  std::vector<Command> commands;
  std::vector<heddle_slot> slots;
  std::vector<std::byte> bytes;
  std::vector<DeviceMemory> temporaries;
  std::vector<LaunchTally> launches;

  /// In the list of all that have not retired.
  Hook live_hook;
  /// In the one list that it is waiting in, if any.
  Hook queue_hook;
};

template <Operation::Hook Operation::* hook>
using OperationList =
    boost::intrusive::list<Operation,
                           boost::intrusive::member_hook<Operation, Operation::Hook, hook>,
                           boost::intrusive::constant_time_size<false>>;
using OperationQueue = OperationList<&Operation::queue_hook>;

inline Operation& pop(OperationQueue& queue) {
  Operation& first = queue.front();
  queue.pop_front();
  return first;
}

inline Operation* OperationRef::live() const {
  return operation != nullptr && operation->serial == serial &&
                 !operation->retired.load(std::memory_order_relaxed)
             ? operation
             : nullptr;
}

}  // namespace heddle::detail
