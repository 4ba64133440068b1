#pragma once

#include <heddle/group.hpp>

#include "balancer.hpp"

namespace heddle::detail {

/// The rows from `begin` up to, but not including, `end`.
struct RowSpan {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return std::max<std::int64_t>(end - begin, 0); }
  [[nodiscard]] RowSpan within(RowSpan other) const {
    const std::int64_t first = std::max(begin, other.begin);
    return {first, std::max(first, std::min(end, other.end))};
  }
  bool operator==(const RowSpan&) const = default;
};

/// The indices that a device runs. The first and the last that have any rows also take all that lie
/// before and after the array.
[[nodiscard]] RowSpan indices_of(const RowCounts& shares, std::size_t device);

/// The elements of a split buffer. Its group's lock guards all that is not constant.
class SplitArray {
 public:
  /// One device's rows.
  struct Part {
    RowSpan owned;
    /// With the halo.
    RowSpan held;
    AnyBuffer buffer;
    bool halo_is_stale = false;
  };

  SplitArray(std::shared_ptr<Group> its_group, ElementType its_element,
             std::span<const std::size_t> its_extents, Halo its_halo);

  [[nodiscard]] std::span<const Part> parts() const { return parts_; }
  [[nodiscard]] const RowCounts& shares() const { return shares_; }
  [[nodiscard]] std::size_t row_bytes() const { return row_length * element.size; }

  /// Some rows that a part holds.
  [[nodiscard]] AnyBuffer rows_of(const Part& part, RowSpan span) const;

  /// Takes on other shares, which may be those of a longer array. Only the rows that change hands
  /// leave their device, unless that lacks the memory for its old part and its new one at once.
  void move_to(const RowCounts& shares);

  /// The same through host memory. Each device's memory is freed, and taken again by `place`.
  void evacuate_to(const RowCounts& shares);

  /// Gives each part its memory on its device.
  void place();

  /// Before a device reads its halo, and after any has written.
  void refresh_halo(std::size_t device);
  void note_written();

  /// The spans hold just these rows.
  void read(RowSpan span, std::span<std::byte> target) const;
  void write(RowSpan span, std::span<const std::byte> source);

  const std::shared_ptr<Group> group;
  const ElementType element;
  const std::vector<std::size_t> extents;
  /// In elements.
  const std::size_t row_length;
  const std::int64_t rows;
  const std::int64_t halo;

 private:
  /// With no buffers yet.
  [[nodiscard]] std::vector<Part> lay_out(const RowCounts& shares) const;
  [[nodiscard]] AnyBuffer buffer_for(const Part& part, Contents contents) const;

  RowCounts shares_;
  std::vector<Part> parts_;
  /// It holds only zeros.
  bool untouched_ = true;
  bool placed_ = false;
};

}  // namespace heddle::detail
