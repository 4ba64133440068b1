// Decides where a stream of commands needs barriers. Nothing here calls the driver.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "driver/api.hpp"

namespace heddle::vulkan {

/// `indirect` is the reading of a dispatch's group counts.
enum class Stage : std::uint8_t { compute, transfer, indirect };

/// The bytes from `begin` up to `end` of one buffer.
struct Access {
  const void* buffer = nullptr;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  bool writes = false;
  bool host_visible = false;
};

/// Covers all memory, which drivers do at the cost of a barrier on one range.
struct Barrier {
  VkPipelineStageFlags source_stages = 0;
  VkAccessFlags source_access = 0;
  VkPipelineStageFlags target_stages = 0;
  VkAccessFlags target_access = 0;

  bool operator==(const Barrier&) const = default;
};

/// Two commands depend on each other if their ranges overlap and either writes. A barrier orders
/// everything before it, but only ahead of its target stage, so the planner keeps for each stage
/// the accesses that are not yet ordered ahead of it. A barrier reaches back across submissions to
/// the same `VkQueue`, and so does the plan.
class BarrierPlanner {
 public:
  /// Past this many distinct unordered accesses, the next command gets a barrier regardless.
  static constexpr std::size_t capacity = 128;

  /// Adds a command, and gives the barrier that must come before it.
  [[nodiscard]] std::optional<Barrier> before(Stage stage, std::span<const Access> accesses);

  /// The same for a dispatch that first reads its group counts from `counts`.
  [[nodiscard]] std::optional<Barrier> before_indirect(const Access& counts,
                                                       std::span<const Access> accesses);

  /// Gives the barrier that lets the host read what has been written for it.
  [[nodiscard]] std::optional<Barrier> before_host();

  /// Every command so far has completed. A later submission sees its writes with no barrier.
  void all_completed() noexcept;

  /// Some planned barriers were never submitted, so nothing is known to be ordered.
  void assume_worst() noexcept;

 private:
  struct Unordered {
    std::array<Access, capacity> accesses;
    std::size_t count = 0;
    bool overflowed = false;
    VkPipelineStageFlags stages = 0;
    VkAccessFlags writes = 0;

    [[nodiscard]] bool conflicts_with(const Access& access) const noexcept;
    void add(Stage stage, const Access& access) noexcept;
    void clear() noexcept;
  };

  [[nodiscard]] std::optional<Barrier> clear_way(Stage stage, std::span<const Access> accesses);
  void add(Stage stage, std::span<const Access> accesses) noexcept;

  std::array<Unordered, 3> ahead_of_;
  Barrier for_host_;
};

}  // namespace heddle::vulkan
