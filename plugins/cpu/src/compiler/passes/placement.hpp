#pragma once

#include <optional>

#include "compiler/ir/builder.hpp"

namespace heddle::cpu::passes {

/// Where each lane's access goes: `offset + index * scale` bytes into the object, if `valid`.
struct Placement {
  ir::Node* offset;
  ir::Node* valid;
  /// Null when all lanes have one address.
  ir::Node* index = nullptr;
  std::uint64_t scale = 0;
};

/// A likely layout of a vector's accesses: equal runs, in each of which lanes lie `stride` apart.
struct Runs {
  ir::Nodes offsets;
  std::uint64_t stride;
  /// The layout is the true one, and all of each run lies within the object.
  ir::Node* holds;
};

/// Builds the address arithmetic and bounds tests of accesses. Offsets are 64 bits wide, so that an
/// index which is out of range cannot come round to a valid address.
class Placer {
 public:
  Placer(ir::Builder& builder, bool check_bounds) : b_(builder), check_bounds_(check_bounds) {}

  Placement place(const ir::Address& address, std::uint64_t size);

  /// For elements of `extent` bytes that are read in units of `size`. Nothing if runs are unlikely.
  std::optional<Runs> place_runs(const ir::Address& address, std::uint64_t size,
                                 std::uint64_t extent);

  /// An invocation's own object holds each element for all lanes side by side. Indices are clamped.
  Placement place_private(const ir::Address& address, std::uint64_t size);

 private:
  ir::Node* sum(const ir::Address& address, bool varying);
  ir::Node* fits(ir::Node* offset, std::uint64_t extent, ir::Node* size);
  ir::Node* clamped_sum(const ir::Address& address, bool only_varying);
  [[nodiscard]] bool is_checked(std::uint32_t object) const;

  ir::Builder& b_;
  bool check_bounds_;
};

}  // namespace heddle::cpu::passes
