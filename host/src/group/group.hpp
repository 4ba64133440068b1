// What the handles of one group share: its arrays, how they are split, and the launches being
// timed.
#pragma once

#include <deque>
#include <mutex>

#include "split_array.hpp"

namespace heddle::detail {

/// How all arrays and grids of some numbers of rows are split.
struct Partition {
  /// The greatest of those numbers, and at least 1.
  std::int64_t rows;
  RowCounts limits;
  /// With fixed weights it is told of no launch, and so stays as it began.
  std::optional<Balancer> balancer;

  [[nodiscard]] const RowCounts& shares() const { return balancer->shares(); }
};

/// One launch over a group.
struct GroupLaunch {
  using Clock = std::chrono::steady_clock;

  std::shared_ptr<Partition> partition;
  RowCounts shares;
  std::uint64_t kernel = 0;
  /// Nothing if it follows a launch that was not timed, and so may have waited for that.
  std::optional<Clock::time_point> start;
  /// For each device, the rows that it runs and their event.
  RowCounts rows;
  std::vector<Event> events;
};

/// Every call that is not constant needs the lock.
class Group {
 public:
  explicit Group(std::vector<Device> its_devices);

  [[nodiscard]] Runtime runtime() const { return devices.front().runtime(); }

  /// Throws while a graph is being recorded, since a replay would not move the halos.
  [[nodiscard]] std::unique_lock<std::mutex> lock_for_work();
  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  void set_weights(std::vector<double> weights);
  [[nodiscard]] std::vector<double> fractions();
  [[nodiscard]] bool settled();

  /// Lays out a new array. Throws `out_of_memory` if the devices cannot hold it beside the others.
  void adopt(const std::shared_ptr<SplitArray>& array);

  /// Gives the shares for a launch on arrays or a grid of these lengths, which are split alike from
  /// now on. During a search it may wait for earlier launches.
  [[nodiscard]] GroupLaunch begin(std::span<const std::int64_t> lengths, std::uint64_t kernel);

  /// Puts each array's parts on their devices.
  void arrange(std::span<SplitArray* const> arrays, const RowCounts& shares);

  /// Gives the event for a launch whose parts have been made.
  [[nodiscard]] Event finish(GroupLaunch launch);

  const std::vector<Device> devices;

 private:
  [[nodiscard]] std::shared_ptr<Partition> partition_for(std::int64_t rows);
  [[nodiscard]] std::vector<std::shared_ptr<SplitArray>> live_arrays();
  [[nodiscard]] RowCounts limits_for(const Partition& partition);
  void update_limits(Partition& partition);
  void start_afresh(Partition& partition) const;
  void learn_from_oldest();
  void learn_from_ended();

  std::mutex mutex_;
  std::vector<double> weights_;
  std::vector<std::weak_ptr<SplitArray>> arrays_;
  std::map<std::int64_t, std::shared_ptr<Partition>> partitions_;
  std::shared_ptr<Partition> latest_;
  std::deque<GroupLaunch> timed_;
  bool last_was_timed_ = true;
  GroupLaunch::Clock::time_point last_end_;
};

struct GroupAccess {
  static const std::shared_ptr<Group>& of(const DeviceGroup& group) { return group.state_; }
  static SplitArray& of(const AnySplitBuffer& buffer) { return *buffer.state_; }
};

[[nodiscard]] inline bool may_write(const Binding& binding) {
  return binding.access == Access::write || binding.access == Access::read_write;
}

}  // namespace heddle::detail
