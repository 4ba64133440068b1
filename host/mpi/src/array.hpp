#pragma once

#include "blocks.hpp"
#include "session.hpp"

namespace heddle::mpi::detail {

/// This rank's part of a distributed buffer. One buffer holds the block between its two halos.
class Array {
 public:
  /// Collective.
  Array(const Job& owner, ElementType element, std::span<const std::size_t> shape, Halo width);
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array();

  [[nodiscard]] Link& link() const noexcept { return *JobAccess::session(job).link; }

  /// Some of the rows that this rank holds. The block starts where any device can bind it.
  [[nodiscard]] AnyBuffer slice(Rows rows) const;

  /// The bytes of that many rows.
  [[nodiscard]] std::size_t bytes_in(Rows rows) const noexcept {
    return rows.size() * row_length * storage_.element_type().size;
  }

  /// Waits until no copy is using the staging memory.
  void finish_copies();

  /// Some rows on their way to or from another rank, and their place in host memory.
  struct Transfer {
    int rank;
    AnyBuffer rows;
    std::span<std::byte> staging;
  };

  const Job job;
  const std::vector<std::size_t> extents;
  std::size_t row_length = 1;
  Rows all;
  Rows own;
  std::int64_t halo = 0;

  /// Whether this rank's block may have changed since it was last sent.
  bool changed = false;
  std::vector<Transfer> sends;
  std::vector<Transfer> receives;
  std::vector<Event> copies;

 private:
  void check_shape(ElementType element, Halo width);
  void allocate(ElementType element);
  void plan_transfers();

  AnyBuffer storage_;
  /// The elements before the block.
  std::int64_t lead_ = 0;
  std::unique_ptr<std::byte[]> staging_;
};

}  // namespace heddle::mpi::detail
