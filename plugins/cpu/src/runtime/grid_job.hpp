#pragma once

#include <algorithm>
#include <limits>

#include "runtime/program.hpp"

namespace heddle::cpu {

/// What a program's workgroups take to run.
struct GroupNeeds {
  /// Of one, or 0 if that is not known.
  std::uint64_t cost = 0;
  std::uint64_t scratch_size = 0;
  /// This many neighbours along x are never parted.
  std::uint32_t bundle = 1;
  bool keeps_denormals = true;
};

/// Its items are bundles of a dispatch's workgroups, with x running fastest. It calls
/// `run_groups(scratch, x_begin, x_end, y, z)` for runs of them.
template <class RunGroups>
class GridJob final : public Job {
 public:
  GridJob(const Execution& execution, const GroupNeeds& needs, RunGroups run_groups)
      : Job({count_items(in_bundles(execution.dispatch.group_count, needs.bundle)),
             needs.cost * needs.bundle, needs.scratch_size, needs.keeps_denormals},
            execution.stop),
        run_groups_(run_groups),
        first_(execution.dispatch.first_group),
        count_(in_bundles(execution.dispatch.group_count, needs.bundle)),
        width_(execution.dispatch.group_count[0]),
        bundle_(needs.bundle),
        longest_call_(1 + largest_call_cost / std::max<std::uint64_t>(needs.cost * bundle_, 1)) {}

 private:
  /// Short workgroups do not poll for a stop, so one call covers about this cost at most. A whole
  /// chunk could take too long where each access misses the cache or is contended.
  static constexpr std::uint64_t largest_call_cost = 1 << 17;

  static sdk::Dim3 in_bundles(sdk::Dim3 count, std::uint32_t bundle) {
    count[0] = count[0] / bundle + (count[0] % bundle != 0 ? 1 : 0);
    return count;
  }

  /// A count past 64 bits is cut short, at a workgroup that it would take centuries to reach.
  static std::uint64_t count_items(const sdk::Dim3& count) {
    std::uint64_t total = 0;
    return __builtin_mul_overflow(std::uint64_t{count[0]} * count[1], count[2], &total)
               ? std::numeric_limits<std::uint64_t>::max()
               : total;
  }

  void run(std::uint64_t begin, std::uint64_t end, std::byte* scratch) const noexcept override {
    const std::uint64_t row = begin / count_[0];
    auto x = static_cast<std::uint32_t>(begin % count_[0]);
    auto y = static_cast<std::uint32_t>(row % count_[1]);
    auto z = static_cast<std::uint32_t>(row / count_[1]);
    std::uint64_t left = end - begin;
    while (left != 0 && !stopped()) {
      const auto length =
          static_cast<std::uint32_t>(std::min<std::uint64_t>({left, count_[0] - x, longest_call_}));
      run_groups_(scratch, group_at(x), group_at(x + length), first_[1] + y, first_[2] + z);
      left -= length;
      x += length;
      if (x != count_[0]) continue;
      x = 0;
      if (++y == count_[1]) {
        y = 0;
        ++z;
      }
    }
  }

  [[nodiscard]] std::uint32_t group_at(std::uint64_t item) const noexcept {
    return first_[0] + static_cast<std::uint32_t>(std::min<std::uint64_t>(item * bundle_, width_));
  }

  RunGroups run_groups_;
  sdk::Dim3 first_;
  sdk::Dim3 count_;
  std::uint32_t width_;
  std::uint32_t bundle_;
  std::uint64_t longest_call_;
};

}  // namespace heddle::cpu
