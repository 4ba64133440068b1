#pragma once

#include "compiler/ir/builder.hpp"

namespace heddle::cpu::ir {

/// The base of passes that rebuild a function through a `Builder`. On its own it copies, which
/// already simplifies; a pass overrides `rewrite` for the statements that it changes. A body may be
/// rewritten more than once. The old nodes live as long as the rewriter.
class Rewriter {
 public:
  explicit Rewriter(Function& rewritten);
  virtual ~Rewriter() = default;

  /// Call it once.
  void run() { rewrite_body(old_body_); }

 protected:
  virtual void rewrite(const Node& old) { copy(old); }
  /// Stops early if the rest becomes unreachable.
  virtual void rewrite_body(std::span<Node* const> body);
  void copy(const Node& old);
  /// Copies a loop with the given first values. `fill` binds its results and builds its body.
  void copy_loop(const Node& old, const Nodes& first, const std::function<void(Node&)>& fill);

  /// The new value, or block, that stands for an old one.
  Node* mapped(const Node* old);
  Nodes mapped(const Nodes& old);
  Address mapped_address(const Node& old);
  void bind(const Node* old, Node* value);
  /// Ignores values past the last old one.
  void bind(const Nodes& old, const Nodes& values);

  [[nodiscard]] const Nodes& old_body() const { return old_body_; }

  Function& function;
  Builder b;

 private:
  std::deque<Node> old_nodes_;
  Nodes old_body_;
  NodeMap<Node*> map_;
};

}  // namespace heddle::cpu::ir
