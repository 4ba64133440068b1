#include "compiler/passes/placement.hpp"

#include <algorithm>

#include "compiler/passes/strides.hpp"

namespace heddle::cpu::passes {

using namespace ir;

namespace {

constexpr std::uint32_t min_run_length = 4;
constexpr std::uint32_t max_runs = 8;
/// Past this many units between lanes, loading everything in between costs more than gathering.
constexpr std::uint64_t max_units_apart = 8;
constexpr std::uint64_t max_clamped_size = 1 << 24;

}  // namespace

bool Placer::is_checked(std::uint32_t object) const {
  return check_bounds_ || b_.function().objects[object].space != Space::storage;
}

/// The bytes that the varying indices add, or that the constant offset and the others do.
Node* Placer::sum(const Address& address, bool varying) {
  Node* total = b_.u64(varying ? 0 : address.offset);
  for (std::size_t i = 0; i < address.indices.size(); ++i) {
    if (address.indices[i]->varying() != varying) continue;
    Node* index = b_.resize(address.indices[i], Type::i64);
    total = b_.binary(Op::add, total, b_.with(Op::mul, index, address.strides[i]));
  }
  return total;
}

/// The same in 32 bits, for an object of a small fixed size. Whatever lies past its end still does.
Node* Placer::clamped_sum(const Address& address, bool only_varying) {
  const std::uint64_t size = b_.function().objects[address.object].size;
  Node* total = b_.u32(only_varying ? 0 : std::min(address.offset, size));
  for (std::size_t i = 0; i < address.indices.size(); ++i) {
    Node* index = address.indices[i];
    const std::uint64_t stride = std::min(address.strides[i], size);
    if ((only_varying && !index->varying()) || stride == 0) continue;
    if (bits(index->type) < 32) index = b_.resize(index, Type::i32);
    index = b_.resize(b_.with(Op::umin, index, size / stride + 1), Type::i32);
    total = b_.binary(Op::add, total, b_.with(Op::mul, index, stride));
  }
  return total;
}

/// One comparison with a limit that does not change, so that it can leave loops.
Node* Placer::fits(Node* offset, std::uint64_t extent, Node* size) {
  Node* limit = b_.with(Op::sub, b_.with(Op::umax, size, extent - 1), extent - 1);
  if (offset->op == Op::mul && offset->operands[1]->is_constant() &&
      std::max(offset->operands[0]->facts.high, offset->operands[1]->immediate) <=
          all_ones(Type::i32)) {
    // Counting in elements leaves the scaling to the address.
    const std::uint64_t stride = offset->operands[1]->immediate;
    return b_.binary(Op::ult, offset->operands[0],
                     b_.with(Op::udiv, b_.with(Op::add, limit, stride - 1), stride));
  }
  return b_.binary(Op::ult, offset, limit);
}

Placement Placer::place(const Address& address, std::uint64_t size) {
  const Object& object = b_.function().objects[address.object];
  Node* object_size = b_.object_size(address.object);
  Placement placed{.offset = sum(address, false), .valid = b_.boolean(true)};
  const auto varying = std::ranges::count_if(address.indices, &Node::varying);
  if (varying == 1) {
    const auto found = std::ranges::find_if(address.indices, &Node::varying);
    placed.index = bits((*found)->type) < 32 ? b_.resize(*found, Type::i32) : *found;
    placed.scale = address.strides[static_cast<std::size_t>(found - address.indices.begin())];
  } else if (varying > 1) {
    const bool small = !object.is_bound() && object.size <= max_clamped_size;
    placed.index = small ? clamped_sum(address, true) : sum(address, true);
    placed.scale = 1;
  }
  if (!is_checked(address.object)) return placed;

  placed.valid = fits(placed.offset, size, object_size);
  if (placed.index != nullptr && placed.scale != 0) {
    Node* room = b_.binary(Op::sub, b_.with(Op::sub, object_size, size), placed.offset);
    Node* last =
        b_.with(Op::umin, b_.with(Op::udiv, room, placed.scale), all_ones(placed.index->type));
    Node* within = b_.binary(Op::ule, placed.index, b_.resize(last, placed.index->type));
    placed.valid = b_.binary(Op::bit_and, placed.valid, within);
  }
  return placed;
}

std::optional<Runs> Placer::place_runs(const Address& address, std::uint64_t size,
                                       std::uint64_t extent) {
  const std::uint32_t lanes = b_.function().lanes;
  const std::uint32_t shortest = std::min(lanes, std::max(min_run_length, lanes / max_runs));
  for (std::uint32_t length = lanes; length >= shortest; length /= 2) {
    Strides strides(lanes, length);
    std::uint64_t stride = 0;
    // An index that wrapped within a run would put the run's end past this.
    std::uint64_t reach = all_ones(Type::i64);
    const auto add_index = [&](std::size_t i) {
      const auto step = strides.step(address.indices[i]);
      if (!step || *step < 0) return false;
      stride += static_cast<std::uint64_t>(*step) * address.strides[i];
      const unsigned width = bits(address.indices[i]->type);
      if (*step != 0 && width < 64) reach = std::min(reach, address.strides[i] << width);
      return true;
    };
    std::size_t found = 0;
    while (found < address.indices.size() && add_index(found)) ++found;
    if (found < address.indices.size()) continue;
    if (stride % size != 0 || stride > max_units_apart * size) return std::nullopt;

    Runs runs{.stride = stride, .holds = strides.holds(b_)};
    Node* usable = b_.with(Op::umin, b_.object_size(address.object), reach);
    for (std::uint32_t lane = 0; lane < lanes; lane += length) {
      LaneSubstitution at_first_lane(b_, b_.u32(lane));
      Address first = address;
      for (Node*& index : first.indices) index = at_first_lane(index);
      Node* offset = runs.offsets.emplace_back(sum(first, false));
      Node* inside = fits(offset, std::max(stride * length, extent), usable);
      runs.holds = b_.binary(Op::bit_and, runs.holds, inside);
    }
    return runs;
  }
  return std::nullopt;
}

Placement Placer::place_private(const Address& address, std::uint64_t size) {
  const std::uint64_t lanes = b_.function().lanes;
  const std::uint64_t object_size = b_.function().objects[address.object].size;
  Node* own = b_.with(Op::umin, clamped_sum(address, false), std::max(object_size, size) - size);
  Node* offset = b_.with(Op::mul, own, lanes);
  if (!offset->varying()) return {b_.resize(offset, Type::i64), b_.boolean(true)};
  Node* in_lane = b_.with(Op::mul, b_.make(Op::lane, Type::i32), size);
  return {b_.u64(0), b_.boolean(true), b_.binary(Op::add, offset, in_lane), 1};
}

}  // namespace heddle::cpu::passes
