#include "group.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

namespace heddle {
namespace detail {
namespace {

/// A device keeps the rest for whole buffers, staging and the rounding of its blocks.
constexpr double usable_memory = 0.875;

/// Of a program that is far ahead of its devices, only so many launches are timed.
constexpr std::size_t timed_launch_limit = 32;

/// Past this many, those that no array has are forgotten.
constexpr std::size_t partition_limit = 64;

/// The most rows of its own that a device can bind in one buffer.
std::int64_t binding_limit(const SplitArray& array, const DeviceInfo& device) {
  if (array.row_length == 0) return INT64_MAX;
  const std::uint64_t bytes = std::min(device.max_buffer_size, device.max_storage_binding_size);
  const auto rows = static_cast<std::int64_t>(
      std::min<std::uint64_t>(bytes / array.row_bytes(), INT32_MAX / array.row_length));
  return rows >= array.rows ? INT64_MAX : std::max<std::int64_t>(rows - 2 * array.halo, 0);
}

double bytes_in(const SplitArray& array, std::int64_t rows) {
  return static_cast<double>(std::min(rows, array.rows)) * static_cast<double>(array.row_bytes());
}

bool has_length(const std::vector<std::shared_ptr<SplitArray>>& arrays, std::int64_t rows) {
  return std::ranges::any_of(arrays, [&](const auto& array) { return array->rows == rows; });
}

}  // namespace

Group::Group(std::vector<Device> its_devices) : devices(std::move(its_devices)) {
  if (devices.empty()) throw Error(ErrorCode::invalid_argument, "a group needs a device");
  for (const Device& device : devices) {
    if (device.id() == "auto" || device.runtime() != runtime()) {
      throw Error(
          ErrorCode::invalid_argument,
          fmt::format("a group takes real devices of one runtime, so not this '{}'", device.id()));
    }
  }
}

std::unique_lock<std::mutex> Group::lock_for_work() {
  if (runtime().is_recording()) {
    throw Error(ErrorCode::invalid_argument, "a graph cannot record the work of a group");
  }
  return lock();
}

void Group::set_weights(std::vector<double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (!weights.empty() && (weights.size() != devices.size() || !std::isfinite(total) ||
                           total <= 0 || std::ranges::min(weights) < 0)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("a group of {0} devices takes {0} weights, which are finite, not "
                            "negative and not all 0",
                            devices.size()));
  }
  weights_ = std::move(weights);
  timed_.clear();
  for (const auto& [rows, entry] : partitions_) start_afresh(*entry.own);
  for (const auto& [rows, partition] : grids_) start_afresh(*partition);
}

std::vector<double> Group::fractions() {
  learn_from_ended();
  std::vector<double> result = weights_.empty() ? std::vector(devices.size(), 1.0) : weights_;
  if (latest_) result.assign(latest_->shares().begin(), latest_->shares().end());
  const double total = std::accumulate(result.begin(), result.end(), 0.0);
  for (double& each : result) each /= total;
  return result;
}

bool Group::settled() {
  learn_from_ended();
  return !weights_.empty() || devices.size() == 1 || (latest_ && latest_->balancer->settled());
}

void Group::start_afresh(Partition& partition) const {
  const std::vector<double> weights =
      weights_.empty() ? std::vector(devices.size(), 1.0) : weights_;
  partition.balancer.emplace(apportion(partition.rows, weights, partition.limits),
                             partition.limits);
}

std::vector<std::shared_ptr<SplitArray>> Group::live_arrays() {
  std::erase_if(arrays_, [](const auto& array) { return array.expired(); });
  std::vector<std::shared_ptr<SplitArray>> live;
  for (const auto& array : arrays_) {
    if (auto held = array.lock()) live.push_back(std::move(held));
  }
  return live;
}

std::shared_ptr<Partition> Group::make_partition(std::int64_t rows) const {
  const std::int64_t length = std::max<std::int64_t>(rows, 1);
  auto made = std::make_shared<Partition>(Partition{length, RowCounts(devices.size(), length)});
  start_afresh(*made);
  return made;
}

std::shared_ptr<Partition> Group::partition_for(std::int64_t rows) {
  if (const auto found = partitions_.find(rows); found != partitions_.end()) {
    return found->second.used;
  }
  if (partitions_.size() >= partition_limit) {
    const auto arrays = live_arrays();
    std::erase_if(partitions_, [&](const auto& entry) {
      return entry.second.own != latest_ && !has_length(arrays, entry.first);
    });
  }
  const std::shared_ptr<Partition> made = make_partition(rows);
  return (partitions_[rows] = {made, made}).used;
}

void Group::follow(const std::shared_ptr<Partition>& shorter,
                   const std::shared_ptr<Partition>& longer) {
  std::vector<Partitions*> followers;
  for (auto& [rows, entry] : partitions_) {
    if (entry.used == shorter) followers.push_back(&entry);
  }
  for (Partitions* entry : followers) entry->used = longer;
  try {
    update_limits(*longer);
  } catch (const Error&) {
    for (Partitions* entry : followers) entry->used = shorter;
    throw;
  }
}

void Group::stop_following_the_dead() {
  for (auto& [rows, entry] : partitions_) {
    if (entry.used != entry.own && !has_length(live_arrays(), entry.used->rows)) {
      entry.used = entry.own;
    }
  }
}

RowCounts Group::limits_for(const Partition& partition) {
  const auto arrays = live_arrays();
  RowCounts limits(devices.size(), partition.rows);
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const DeviceInfo& device = devices[i].info();
    double room = usable_memory * static_cast<double>(device.memory_size) /
                  static_cast<double>(std::ranges::count(devices, devices[i]));
    double whole = 0;
    double row = 0;
    double halos = 0;
    for (const auto& array : arrays) {
      if (const Partition& own = *partitions_.at(array->rows).used; &own != &partition) {
        if (own.shares()[i] != 0) room -= bytes_in(*array, own.shares()[i] + 2 * array->halo);
        continue;
      }
      limits[i] = std::min(limits[i], binding_limit(*array, device));
      whole += bytes_in(*array, array->rows);
      row += bytes_in(*array, 1);
      halos += bytes_in(*array, 2 * array->halo);
    }
    if (device.memory_size == 0 || whole <= std::max(room, 0.0)) continue;
    limits[i] = std::min(limits[i], static_cast<std::int64_t>(std::max(room - halos, 0.0) / row));
  }
  return limits;
}

void Group::update_limits(Partition& partition) {
  RowCounts limits = limits_for(partition);
  if (limits == partition.limits) return;
  const std::int64_t most = std::accumulate(limits.begin(), limits.end(), std::int64_t{0});
  if (most < partition.rows) {
    throw Error(ErrorCode::out_of_memory,
                fmt::format("the memory and binding limits of the group's devices allow only {} "
                            "of the {} rows of its split buffers",
                            most, partition.rows));
  }
  partition.limits = limits;
  if (!weights_.empty()) return start_afresh(partition);
  partition.balancer->set_limits(std::move(limits));
}

void Group::adopt(const std::shared_ptr<SplitArray>& array) {
  stop_following_the_dead();
  const std::shared_ptr<Partition> partition = partition_for(array->rows);
  arrays_.push_back(array);
  update_limits(*partition);
  array->move_to(partition->shares());
}

GroupLaunch Group::begin_on_arrays(std::span<const std::int64_t> lengths, std::uint64_t kernel) {
  stop_following_the_dead();
  std::shared_ptr<Partition> longest = partition_for(lengths.front());
  for (const std::int64_t length : lengths) {
    std::shared_ptr<Partition> other = partition_for(length);
    if (other == longest) continue;
    if (other->rows > longest->rows) other.swap(longest);
    follow(other, longest);
  }
  update_limits(*longest);
  return begin(longest, kernel);
}

GroupLaunch Group::begin_on_grid(std::int64_t length, std::uint64_t kernel) {
  length = std::max<std::int64_t>(length, 1);
  const auto rows = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(length)));
  std::shared_ptr<Partition>& partition = grids_[rows];
  if (!partition) partition = make_partition(rows);
  GroupLaunch launch = begin(partition, kernel);
  const std::vector<double> weights(launch.split.begin(), launch.split.end());
  launch.shares = apportion(length, weights, partition->limits);
  return launch;
}

GroupLaunch Group::begin(const std::shared_ptr<Partition>& partition, std::uint64_t kernel) {
  latest_ = partition;
  learn_from_ended();

  // A program that never waits would otherwise queue all its launches with the first guess.
  const auto round_is_full = [&] {
    const auto queued = std::ranges::count_if(timed_, [&](const GroupLaunch& launch) {
      return launch.partition == partition && launch.kernel == kernel;
    });
    return static_cast<std::size_t>(queued) >= partition->balancer->launches_wanted(kernel);
  };
  while (!partition->balancer->settled() && round_is_full()) learn_from_oldest();

  return {.partition = partition,
          .split = partition->shares(),
          .shares = partition->shares(),
          .kernel = kernel,
          .start = GroupLaunch::Clock::now(),
          .rows = RowCounts(devices.size()),
          .events = std::vector<Event>(devices.size())};
}

void Group::arrange(std::span<SplitArray* const> arrays, const RowCounts& shares) {
  for (SplitArray* array : arrays) array->move_to(shares);
  try {
    for (SplitArray* array : arrays) array->place();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    // Arrays move when they are next used, so others may still hold rows that they have lost.
    for (const auto& other : live_arrays()) {
      const RowCounts& due = partitions_.at(other->rows).used->shares();
      if (other->shares() != due) other->evacuate_to(due);
    }
    for (SplitArray* array : arrays) array->place();
  }
}

Event Group::finish(GroupLaunch launch) {
  Event whole = when_all(launch.events);
  const bool wanted = timed_.size() < timed_launch_limit || !launch.partition->balancer->settled();
  if (!std::exchange(last_was_timed_, wanted)) launch.start.reset();
  if (weights_.empty() && devices.size() > 1 && wanted) timed_.push_back(std::move(launch));
  return whole;
}

void Group::learn_from_ended() {
  while (!timed_.empty() && std::ranges::all_of(timed_.front().events, &Event::done)) {
    learn_from_oldest();
  }
}

void Group::learn_from_oldest() {
  using Seconds = std::chrono::duration<double>;
  const GroupLaunch launch = std::move(timed_.front());
  timed_.pop_front();
  LaunchSample sample{.kernel = launch.kernel};
  sample.parts.resize(devices.size());
  const auto earlier_end = last_end_;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (launch.rows[i] == 0) continue;
    std::optional<RunTime> ran;
    try {
      ran = launch.events[i].run_time();
    } catch (const Error&) {
      // It is held up by a buffer that this thread has mapped.
    }
    if (!ran) return;
    sample.parts[i] = {static_cast<double>(launch.rows[i]), Seconds(ran->end - ran->begin).count()};
    last_end_ = std::max(last_end_, ran->end);
  }
  if (launch.start) {
    sample.seconds = Seconds(last_end_ - std::max(*launch.start, earlier_end)).count();
  }
  if (launch.split == launch.partition->shares()) launch.partition->balancer->record(sample);
}

}  // namespace detail

DeviceGroup::DeviceGroup(std::vector<Device> devices, std::vector<double> weights)
    : state_(std::make_shared<detail::Group>(std::move(devices))) {
  state_->set_weights(std::move(weights));
}

const std::vector<Device>& DeviceGroup::devices() const noexcept { return state_->devices; }

void DeviceGroup::set_weights(std::vector<double> weights) const {
  const auto held = state_->lock();
  state_->set_weights(std::move(weights));
}

std::vector<double> DeviceGroup::shares() const {
  const auto held = state_->lock();
  return state_->fractions();
}

bool DeviceGroup::settled() const {
  const auto held = state_->lock();
  return state_->settled();
}

}  // namespace heddle
