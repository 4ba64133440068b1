#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "compiler/ir/function.hpp"

namespace heddle::cpu::ir {

/// Where a load, store or atomic operation goes.
struct Address {
  std::uint32_t object = 0;
  std::uint64_t offset = 0;
  Nodes indices;
  std::vector<std::uint64_t> strides;
};

Address address_of(const Node& access);

/// Appends statements to a function, simplifying as it goes: it folds constants, applies algebra,
/// reuses equal values, and removes control flow that decides nothing. So what a call returns may
/// be an older node, or one of another operation.
class Builder {
 public:
  /// Builds at the end of the function's body.
  explicit Builder(Function& function);

  [[nodiscard]] Function& function() const { return function_; }

  /// The source line that new nodes get.
  std::uint32_t location = 0;
  /// Whether new float arithmetic is barred from fusing.
  bool precise = false;

  Node* constant(Type type, std::uint64_t bits);
  Node* boolean(bool value) { return constant(Type::b1, value ? 1 : 0); }
  Node* u32(std::uint64_t value) { return constant(Type::i32, value); }
  Node* u64(std::uint64_t value) { return constant(Type::i64, value); }
  Node* real(Type type, double value) { return constant(type, float_bits(value, type)); }

  /// Any pure operation.
  Node* make(Op op, Type type, Nodes operands = {}, std::uint64_t immediate = 0);
  Node* unary(Op op, Node* a) { return make(op, a->type, {a}); }
  Node* binary(Op op, Node* a, Node* b) {
    return make(op, is_comparison(op) ? Type::b1 : a->type, {a, b});
  }
  /// With a constant of `a`'s type.
  Node* with(Op op, Node* a, std::uint64_t bits) { return binary(op, a, constant(a->type, bits)); }
  Node* select(Node* condition, Node* a, Node* b) {
    return make(Op::select, a->type, {condition, a, b});
  }
  Node* invert(Node* a) { return with(Op::bit_xor, a, all_ones(a->type)); }
  /// Truncates, or extends with `extend`.
  Node* resize(Node* a, Type type, Op extend = Op::zext) {
    return make(bits(type) < bits(a->type) ? Op::trunc : extend, type, {a});
  }
  Node* bitcast(Node* a, Type type) { return make(Op::bitcast, type, {a}); }
  Node* object_size(std::uint32_t object);

  Node* load(Type type, const Address& address);
  void store(const Address& address, Node* value);
  Node* atomic(Op combine, const Address& address, Node* value, Node* comparator);
  /// An operation across lanes.
  Node* across(Op op, Type type, Nodes operands, Op combine = Op::constant,
               std::uint64_t immediate = 0);
  /// The value in the lowest active lane.
  Node* first_active(Node* value);

  /// Appends a new node as it is.
  Node* append(Op op, Type type = Type::none, Nodes operands = {});
  Node* append(Node* node);
  Node* add_result(Node* owner, Type type);

  /// Each `fill` builds a body that ends in a terminator. A block gives its results, which are
  /// meaningless if nothing exits it: check `reachable` before going on.
  Nodes block(const std::function<void(Node* block)>& fill);
  void when(Node* condition, const std::function<void()>& fill, bool unlikely = false);
  void loop(const Nodes& first, const std::function<void(Node& loop)>& fill);
  void region(const std::function<void()>& fill);
  void exit(Node* block, Nodes values = {});
  /// Runs `fill`, which need not end in a terminator, only if the condition holds. Gives what it
  /// returns, or zeros where it did not run.
  Nodes only_if(Node* condition, const std::function<Nodes()>& fill);

  /// False after a terminator, when nothing more may be added to the current body.
  [[nodiscard]] bool reachable() const {
    return body_->empty() || body_->back()->kind() != Kind::terminator;
  }

 private:
  struct SameValue {
    std::size_t operator()(const Node* node) const;
    bool operator()(const Node* a, const Node* b) const;
  };

  Node* intern(Node* node, bool reads_memory);
  Node* access(Op op, Type type, const Address& given);
  void fill_body(Node* owner, const std::function<void()>& fill);
  std::optional<Nodes> flatten_choice(Node* block);
  Nodes drop_fixed_results(Node* block, const Nodes& exits);

  Function& function_;
  Nodes* body_;
  std::map<std::pair<Type, std::uint64_t>, Node*> constants_;
  /// The visible values, each with the `epoch_` at which it was made.
  std::unordered_map<Node*, std::uint64_t, SameValue, SameValue> values_;
  Nodes value_order_;
  /// Rises whenever memory may have changed.
  std::uint64_t epoch_ = 0;
  std::unordered_map<const Node*, Nodes> exits_;
};

}  // namespace heddle::cpu::ir
