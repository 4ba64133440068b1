// What the handles of one group share: its arrays, how they are split, and the launches being
// timed.
#pragma once

#include <deque>
#include <mutex>

#include "split_array.hpp"

namespace heddle::detail {

/// How some arrays, or grids, are split.
struct Partition {
  /// The most rows that any of them has, and at least 1.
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
  /// The partition's shares when it began, and the same for this launch's own rows.
  RowCounts split;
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

  /// Gives the shares for a launch on arrays of these lengths, which are split alike for as long as
  /// the longest lives. During a search it may wait for earlier launches.
  [[nodiscard]] GroupLaunch begin_on_arrays(std::span<const std::int64_t> lengths,
                                            std::uint64_t kernel);

  /// The same for a launch on no array. Lengths of one power of two learn from each other.
  [[nodiscard]] GroupLaunch begin_on_grid(std::int64_t length, std::uint64_t kernel);

  /// Puts each array's parts on their devices.
  void arrange(std::span<SplitArray* const> arrays, const RowCounts& shares);

  /// Gives the event for a launch whose parts have been made.
  [[nodiscard]] Event finish(GroupLaunch launch);

  const std::vector<Device> devices;

 private:
  /// For the arrays of one length.
  struct Partitions {
    std::shared_ptr<Partition> own;
    /// That, or the partition of longer arrays with which they have been used.
    std::shared_ptr<Partition> used;
  };

  [[nodiscard]] std::shared_ptr<Partition> make_partition(std::int64_t rows) const;
  [[nodiscard]] std::shared_ptr<Partition> partition_for(std::int64_t rows);
  void follow(const std::shared_ptr<Partition>& shorter, const std::shared_ptr<Partition>& longer);
  void stop_following_the_dead();
  [[nodiscard]] GroupLaunch begin(const std::shared_ptr<Partition>& partition,
                                  std::uint64_t kernel);
  [[nodiscard]] std::vector<std::shared_ptr<SplitArray>> live_arrays();
  [[nodiscard]] RowCounts limits_for(const Partition& partition);
  void update_limits(Partition& partition);
  void start_afresh(Partition& partition) const;
  void learn_from_oldest();
  void learn_from_ended();

  std::mutex mutex_;
  std::vector<double> weights_;
  std::vector<std::weak_ptr<SplitArray>> arrays_;
  std::map<std::int64_t, Partitions> partitions_;
  std::map<std::int64_t, std::shared_ptr<Partition>> grids_;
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
