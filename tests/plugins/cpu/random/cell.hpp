#pragma once

#include "arithmetic.hpp"

namespace heddle::random {

/// Who touches memory, and between which barriers.
struct Visitor {
  std::uint32_t group = 0;
  std::uint32_t invocation = 0;
  std::uint64_t barriers = 0;
};

/// One scalar of an array. It throws `Undefined` if its value could depend on the order in which
/// invocations run, which is what lets the evaluator choose any order.
class Cell {
 public:
  Cell() = default;
  explicit Cell(Value value) : value_(value) {}

  [[nodiscard]] std::optional<Value> value() const { return value_; }

  Value read(const Visitor& visitor) {
    visit(visitor, Op::load);
    return defined();
  }

  void write(const Visitor& visitor, Value value) {
    visit(visitor, Op::exchange);
    value_ = value;
  }

  /// An atomic operation. If its result is used, it does not commute with another's.
  Value update(const Visitor& visitor, Op op, bool result_matters, Type type, Value operand,
               Value comparand) {
    visit(visitor, result_matters || op == Op::compare_exchange ? Op::exchange : op);
    const Value old = defined();
    value_ = wrap(type, compute(op, type, old, operand, comparand));
    return old;
  }

 private:
  /// The accesses of one span of time. Several parties may share it only for one operation, which
  /// must commute with itself, as `Op::exchange` does not.
  struct Use {
    std::uint32_t party;
    Op op;
    bool shared = false;
  };

  static void add(std::optional<Use>& use, std::uint32_t party, Op op) {
    if (!use) use = {party, op};
    use->shared = use->shared || party != use->party;
    if (op != use->op) use->op = Op::exchange;
    if (use->shared && use->op == Op::exchange) throw Undefined("a data race");
  }

  void visit(const Visitor& visitor, Op op) {
    if (visitor.group != last_.group || visitor.barriers != last_.barriers) invocations_.reset();
    last_ = visitor;
    add(invocations_, visitor.invocation, op);
    add(groups_, visitor.group, op);
  }

  [[nodiscard]] Value defined() const {
    if (!value_) throw Undefined("a read of memory that nothing wrote");
    return *value_;
  }

  std::optional<Value> value_;
  Visitor last_;
  std::optional<Use> invocations_;
  std::optional<Use> groups_;
};

}  // namespace heddle::random
