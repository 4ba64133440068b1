#pragma once

#include "schedule/scheduler.hpp"
#include "schedule/storage.hpp"

namespace heddle::detail {

/// Turns one call of the application into operations. It holds the scheduler's lock, which is what
/// puts calls in one order. Nothing starts until it is destroyed.
///
/// Declare all that an operation reads and writes before adding the next, with its reads first.
class Plan {
 public:
  /// Blocks while `lane`, which the work is for, or the runtime as a whole is far behind.
  Plan(Scheduler& scheduler, Lane* lane);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  /// Call it for every region first, so that a refusal leaves nothing half planned.
  static void refuse_if_mapped(Region region, bool writes);

  /// Adds the transfers that bring a region to the host, or to a device.
  void make_current_on_host(Region region);
  void make_current(Region region, const Placement& placement);

  [[nodiscard]] Operation& add(Operation::Kind kind, std::string_view label, Lane* lane = nullptr);
  [[nodiscard]] Operation& add_host_copy(std::string_view label, HostCopy copy);

  /// No more than `transfer_limit` bytes each.
  [[nodiscard]] Operation& add_upload(std::string_view label, std::span<const std::byte> source,
                                      const Placement& target, std::uint64_t offset);
  [[nodiscard]] Operation& add_download(std::string_view label, Region region,
                                        const Placement& source, std::span<std::byte> target);
  [[nodiscard]] static std::uint64_t transfer_limit(const Placement& placement);

  /// With `Need::order` it takes the bytes as they are, even if their writer failed.
  static void reads(Operation& operation, Region region, Location location, Need need = Need::data);
  static void writes(Operation& operation, Region region, Location location);

  /// Counts an operation as part of the call, as against a transfer that others may share.
  void include(Operation& part);

  /// The event for all parts of the call.
  [[nodiscard]] Event finish(const std::shared_ptr<Core>& owner);

  /// Calls `visit(range, source)` over a region, with a device that has each range or else with a
  /// placement that has no channel, for the host. The ranges are no longer than one transfer.
  template <class Visit>
  static void for_each_source(Region region, const Visit& visit) {
    for (Range rest = region.range; rest.size() != 0;) {
      const auto [range, source] = next_source(*region.storage, rest);
      visit(range, source);
      rest.begin = range.end;
    }
  }

 private:
  static std::pair<Range, Placement> next_source(const Storage& storage, Range range);
  static void delivers(Operation& operation, Region region, Location from, Location to);
  void clear(Region region, const Placement& target);
  void send(Region region, const Placement& target);

  Scheduler& scheduler_;
  Scheduler::Lock lock_;
  int exceptions_ = std::uncaught_exceptions();
  Operation* first_part_ = nullptr;
  std::vector<Operation*> later_parts_;
};

/// Calls `visit(piece)` for consecutive pieces of a range, none longer than `limit`.
template <class Visit>
void for_each_piece(Range range, std::uint64_t limit, const Visit& visit) {
  for (std::uint64_t begin = range.begin; begin < range.end; begin += limit) {
    visit(Range{begin, std::min(begin + limit, range.end)});
  }
}

}  // namespace heddle::detail
