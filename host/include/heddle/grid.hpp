#pragma once

#include <array>
#include <cstdint>

namespace heddle {

/// A size on three axes.
struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  bool operator==(const Dim3&) const = default;
};

/// How much one launch runs. Make one with `threads` or `groups`. With 0 on any axis nothing runs.
class Grid {
 public:
  /// What `size` counts.
  enum class Unit { groups, threads };

  constexpr explicit Grid(Unit unit, std::uint64_t x, std::uint64_t y, std::uint64_t z) noexcept
      : size_{x, y, z}, unit_(unit) {}

  /// Whether `size` counts workgroups or invocations.
  [[nodiscard]] constexpr Unit unit() const noexcept { return unit_; }

  /// The count on x, y and z.
  [[nodiscard]] constexpr const std::array<std::uint64_t, 3>& size() const noexcept {
    return size_;
  }

  /// The same grid, with this many bytes of shared memory for each workgroup, in a language that
  /// sizes it at launch. GLSL does not.
  [[nodiscard]] constexpr Grid with_shared_memory(std::uint32_t bytes) const noexcept {
    Grid grid = *this;
    grid.shared_memory_size_ = bytes;
    return grid;
  }

  /// What `with_shared_memory` set, or 0.
  [[nodiscard]] constexpr std::uint32_t shared_memory_size() const noexcept {
    return shared_memory_size_;
  }

 private:
  std::array<std::uint64_t, 3> size_;
  Unit unit_;
  std::uint32_t shared_memory_size_ = 0;
};

/// At least this many invocations: each axis is rounded up to whole workgroups.
[[nodiscard]] constexpr Grid threads(std::uint64_t x, std::uint64_t y = 1,
                                     std::uint64_t z = 1) noexcept {
  return Grid(Grid::Unit::threads, x, y, z);
}
[[nodiscard]] constexpr Grid threads(Dim3 size) noexcept { return threads(size.x, size.y, size.z); }

/// Exactly this many workgroups.
[[nodiscard]] constexpr Grid groups(std::uint64_t x, std::uint64_t y = 1,
                                    std::uint64_t z = 1) noexcept {
  return Grid(Grid::Unit::groups, x, y, z);
}
[[nodiscard]] constexpr Grid groups(Dim3 size) noexcept { return groups(size.x, size.y, size.z); }

}  // namespace heddle
