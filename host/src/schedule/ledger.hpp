#pragma once

#include "schedule/operation.hpp"

namespace heddle::detail {

/// For each byte of one buffer: where it will be current once the planned work has run, and which
/// operations use it. The scheduler's lock guards it.
class Ledger {
 public:
  /// A set of locations, one bit each.
  using Locations = std::uint64_t;
  static constexpr Locations everywhere = ~Locations{0};
  static constexpr Locations only(Location location) { return Locations{1} << location; }

  /// Bytes that share one state.
  struct Extent {
    Range range;
    Locations current = 0;
    /// Never written, so a device can clear it and need not be sent it.
    bool zeros = false;
    OperationRef writer;
    /// Set if the writer failed.
    std::shared_ptr<Failure> poison;
  };

  Ledger(std::uint64_t size, Locations current, bool zeros);

  /// The extents that overlap a range that is not empty. Any other call invalidates them.
  [[nodiscard]] std::span<const Extent> extents(Range range) const;

  /// The operation reads the copy at `location`. With `Need::data` it fails if the writer does.
  void add_reader(Operation& operation, Range range, Location location, Need need);

  /// The operation makes `location` current.
  void add_delivery(Operation& operation, Range range, Location location);

  /// The operation leaves `location` as the only one that is current.
  void add_writer(Operation& operation, Range range, Location location);

  /// The bytes are gone. They count as the output of a failure, which the host has.
  void write_off(Range range, const std::shared_ptr<Failure>& failure);

  /// The operation comes after every other that uses the range.
  void follow_all(Operation& operation, Range range);

  void add_mapping(Operation& mapping, Range range, bool writes);

  /// Whether a mapping that the calling thread holds would block this use for ever.
  [[nodiscard]] bool mapped_by_this_thread(Range range, bool writes) const;

  /// Takes back what a failed operation was to bring about.
  void undo(const Operation& operation, const Operation::Use& use);

 private:
  struct Entry {
    OperationRef operation;
    Range range;
    Location location = host_location;  ///< Of a delivery.
    bool writes = false;                ///< Of a mapping.
  };

  static void append(std::vector<Entry>& entries, const Entry& entry);
  std::size_t split_at(std::uint64_t offset);
  std::span<Extent> isolate(Range range);
  void merge_extents();

  /// In order, with no gaps.
  std::vector<Extent> extents_;
  std::size_t merge_threshold_ = 0;
  /// Entries of retired operations linger until their room is needed, so retiring costs nothing.
  std::vector<Entry> readers_;
  std::vector<Entry> deliveries_;
  std::vector<Entry> mappings_;
};

}  // namespace heddle::detail
