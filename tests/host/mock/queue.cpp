#include "queue.hpp"

#include <algorithm>

namespace mock {

Queue::Queue(Probe& probe, const sdk::DeviceInfo& device)
    : Counted(probe), probe_(probe), device_(device) {}

Queue::~Queue() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

heddle_ticket Queue::submit(std::span<const sdk::Command> commands, sdk::Completion completion) {
  probe_.before("submit");
  ++probe_.submits;
  const std::lock_guard lock(mutex_);
  Batch& batch = batches_.emplace_back();
  batch.completion = completion;
  batch.commands.assign(commands.begin(), commands.end());
  for (sdk::Command& command : batch.commands) {
    if (auto* dispatch = std::get_if<sdk::Dispatch>(&command)) {
      dispatch->slots = batch.slots.emplace_back(dispatch->slots.begin(), dispatch->slots.end());
      dispatch->scalars =
          batch.scalars.emplace_back(dispatch->scalars.begin(), dispatch->scalars.end());
    }
  }
  changed_.notify_all();
  return batch.ticket = ++submitted_;
}

bool Queue::wait(heddle_ticket ticket, std::optional<std::chrono::nanoseconds> timeout) {
  probe_.before("wait");
  std::unique_lock lock(mutex_);
  const auto done = [&] { return completed_ >= ticket; };
  if (timeout) return changed_.wait_for(lock, *timeout, done);
  ++probe_.endless_waits;
  changed_.wait(lock, done);
  return true;
}

void Queue::cancel(heddle_ticket ticket) noexcept {
  const std::lock_guard lock(mutex_);
  for (Batch& batch : batches_) {
    if (batch.ticket == ticket) batch.cancelled = true;
  }
}

void Queue::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return stopping_ || !batches_.empty(); });
    if (batches_.empty()) return;
    const Batch& batch = batches_.front();
    lock.unlock();
    run(batch);
    lock.lock();
    completed_ = batch.ticket;
    batches_.pop_front();
    changed_.notify_all();
  }
}

void Queue::run(const Batch& batch) {
  std::vector<heddle_status> statuses(batch.commands.size(), HEDDLE_STATUS_CANCELLED);
  for (std::size_t i = 0; i < statuses.size() && !batch.cancelled; ++i) {
    try {
      probe_.before("command");
      const auto begin = std::chrono::steady_clock::now().time_since_epoch();
      const auto claimed =
          std::visit([&](const auto& each) { return execute(each, batch); }, batch.commands[i]);
      const auto end = claimed.count() != 0 ? begin + claimed
                                            : std::chrono::steady_clock::now().time_since_epoch();
      if (const auto intervals = batch.completion.intervals(); !intervals.empty()) {
        intervals[i] = {static_cast<std::uint64_t>(begin.count()),
                        static_cast<std::uint64_t>(end.count())};
      }
      statuses[i] = HEDDLE_STATUS_OK;
    } catch (const sdk::Error& error) {
      statuses[i] = error.status();
      return batch.completion(statuses, error.what());
    }
  }
  batch.completion(statuses);
}

void Queue::require(bool rule) {
  if (rule) return;
  ++probe_.violations;
  throw sdk::Error(HEDDLE_STATUS_INVALID_ARGUMENT, "the host broke a rule of the ABI");
}

std::span<std::byte> Queue::range(sdk::Buffer* buffer, std::uint64_t offset, std::uint64_t size,
                                  bool written) {
  const auto* own = static_cast<Buffer*>(buffer);
  require(own != nullptr && size != 0 && offset + size <= own->bytes.size());
  require(!(written && own->read_only));
  return own->bytes.subspan(offset, size);
}

std::chrono::nanoseconds Queue::execute(const sdk::Dispatch& dispatch, const Batch& batch) {
  if (const auto& counts = dispatch.indirect) {
    require(counts->offset % 4 == 0);
    sdk::Dispatch direct = dispatch;
    direct.indirect.reset();
    std::memcpy(&direct.grid, range(counts->buffer, counts->offset, 12, false).data(), 12);
    direct.group_count = direct.grid;
    if (!counts->used.empty()) std::ranges::copy(direct.grid, counts->used.begin());
    if (std::ranges::count(direct.grid, 0U) != 0) return {};
    // Work whose input has failed may be in the queue already, and read anything.
    if (!std::ranges::equal(direct.grid, device_.max_group_count, std::less_equal())) {
      throw sdk::Error(HEDDLE_STATUS_LIMIT_EXCEEDED, "the counts pass the limit");
    }
    return execute(direct, batch);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::uint32_t count = dispatch.group_count[axis];
    require(count != 0 && count <= device_.max_group_count[axis]);
    require(dispatch.first_group[axis] + count <= dispatch.grid[axis]);
  }
  Run run{dispatch, {}, batch.cancelled, device_.kind};
  for (const sdk::Slot& slot : dispatch.slots) {
    if (slot.buffer != nullptr) {
      require(slot.offset % device_.binding_alignment == 0);
      require(static_cast<Buffer*>(slot.buffer)->bindable);
      run.slots.push_back(range(slot.buffer, slot.offset, slot.size, false));
    } else {
      require(slot.offset % 16 == 0 && slot.offset + slot.size <= dispatch.scalars.size());
      run.slots.emplace_back(const_cast<std::byte*>(dispatch.scalars.data()) + slot.offset,
                             slot.size);
    }
  }
  if (const Body& body = static_cast<Kernel*>(dispatch.kernel)->body) body(run);
  return run.duration;
}

std::chrono::nanoseconds Queue::execute(const sdk::Copy& copy, const Batch&) {
  const auto source = range(copy.source, copy.source_offset, copy.size, false);
  const auto target = range(copy.target, copy.target_offset, copy.size, true);
  require(copy.source != copy.target || copy.source_offset + copy.size <= copy.target_offset ||
          copy.target_offset + copy.size <= copy.source_offset);
  std::memcpy(target.data(), source.data(), copy.size);
  probe_.bytes_copied += copy.size;
  return probe_.copy_duration;
}

std::chrono::nanoseconds Queue::execute(const sdk::Fill& fill, const Batch&) {
  require(fill.offset % 4 == 0 && fill.size % 4 == 0);
  const auto target = range(fill.target, fill.offset, fill.size, true);
  for (std::size_t at = 0; at < target.size(); at += 4) std::memcpy(&target[at], &fill.pattern, 4);
  return {};
}

}  // namespace mock
