#pragma once

#include "compiler/emit/code.hpp"
#include "compiler/ir/function.hpp"
#include "isa.hpp"

namespace heddle::cpu::emit {

/// How the IR's values are held. A uniform one is a scalar. A varying one is a vector of all the
/// lanes, which LLVM cuts into registers. Varying booleans are masks: bits with AVX-512, and
/// otherwise 32-bit lanes, since LLVM packs and unpacks narrower ones at every branch.
/// Halves are held as 16-bit integers, since LLVM takes vectors of them apart.
class Lanes {
 public:
  Lanes(Code& into, Isa target, unsigned lanes) : code(into), isa(target), count(lanes) {}

  Code& code;
  const Isa isa;
  const unsigned count;
  bool keeps_denormals = false;
  /// The lanes that are running, of which there is at least one. Null when all are.
  Value active = nullptr;

  [[nodiscard]] LLVMTypeRef type(ir::Type type, bool varying = false) const;
  [[nodiscard]] LLVMTypeRef type(const ir::Node& node) const {
    return type(node.type, node.varying());
  }
  [[nodiscard]] Value constant(ir::Type of, std::uint64_t bits) const;

  /// 0, 1, 2 and so on.
  [[nodiscard]] Value numbers() const;

  void define(const ir::Node& node, Value value) { values_[&node] = value; }
  /// The node's value, spread over the lanes if `varying` asks for that.
  Value value(const ir::Node* node, bool varying = false);
  Value vector(const ir::Node* node) { return value(node, true); }

  /// Between our booleans and LLVM's.
  [[nodiscard]] Value to_condition(Value boolean) const;
  [[nodiscard]] Value from_condition(Value condition) const;

  [[nodiscard]] Value active_mask() const;
  [[nodiscard]] Value among_active(Value mask) const;
  [[nodiscard]] Value any(Value mask) const { return holds(mask, LLVMOr); }
  [[nodiscard]] Value all(Value mask) const { return holds(mask, LLVMAnd); }
  /// As a 64-bit integer with a bit for each lane.
  [[nodiscard]] Value to_bits(Value mask) const;
  /// `a` in the active lanes, and `b` in the others.
  [[nodiscard]] Value blend(Value a, Value b) const;

  /// Emits a loop that runs `body` with the 64-bit number of each lane in the mask.
  void for_each(Value mask, const std::function<void(Value lane)>& body) const;
  /// Stores a vector in one of a few reused stack arrays, and gives its address.
  Value spill(Value vector, std::size_t array);
  /// The address of one element of a vector that was spilled.
  [[nodiscard]] Value spilled(Value array, LLVMTypeRef element, Value lane) const {
    return code.advance(array, lane, element);
  }

 private:
  [[nodiscard]] Value holds(Value mask, LLVMOpcode combine) const;

  ir::NodeMap<Value> values_;
  Values arrays_;
};

}  // namespace heddle::cpu::emit
