#include "compiler/ir/rewriter.hpp"

#include <algorithm>
#include <utility>

namespace heddle::cpu::ir {

Rewriter::Rewriter(Function& rewritten)
    : function(rewritten),
      b(rewritten),
      old_nodes_(std::exchange(rewritten.nodes, {})),
      old_body_(std::exchange(rewritten.body, {})) {}

void Rewriter::rewrite_body(std::span<Node* const> body) {
  for (const Node* old : body) {
    if (!b.reachable()) return;
    b.location = old->location;
    b.precise = old->precise;
    rewrite(*old);
  }
}

void Rewriter::copy(const Node& old) {
  const auto fill = [&] { rewrite_body(old.body); };
  switch (old.op) {
    case Op::block: {
      const Nodes results = b.block([&](Node* block) {
        map_[&old] = block;
        fill();
      });
      if (b.reachable()) bind(old.results, results);
      return;
    }
    case Op::when: return b.when(mapped(old.operands[0]), fill, old.unlikely);
    case Op::region: return b.region(fill);
    case Op::loop:
      return copy_loop(old, mapped(old.operands), [&](Node& loop) {
        bind(old.results, loop.results);
        fill();
      });
    case Op::exit: return b.exit(mapped(old.target), mapped(old.operands));
    case Op::object_size: return bind(&old, b.object_size(old.object));
    case Op::load: return bind(&old, b.load(old.type, mapped_address(old)));
    case Op::store: return b.store(mapped_address(old), mapped(old.operands.back()));
    default: break;
  }
  if (old.kind() == Kind::pure) {
    return bind(&old, b.make(old.op, old.type, mapped(old.operands), old.immediate));
  }
  Nodes operands = mapped(old.operands);
  Node* node = b.append(function.clone(old));
  node->operands = std::move(operands);
  node->results.clear();
  for (const Node* result : old.results) bind(result, b.add_result(node, result->type));
  bind(&old, node);
}

void Rewriter::copy_loop(const Node& old, const Nodes& first,
                         const std::function<void(Node&)>& fill) {
  b.loop(first, [&](Node& loop) {
    loop.immediate = old.immediate;
    loop.unroll = old.unroll;
    fill(loop);
  });
}

Node* Rewriter::mapped(const Node* old) {
  return old->is_constant() ? b.constant(old->type, old->immediate) : map_[old];
}

Nodes Rewriter::mapped(const Nodes& old) {
  Nodes values(old.size());
  std::ranges::transform(old, values.begin(), [this](const Node* node) { return mapped(node); });
  return values;
}

Address Rewriter::mapped_address(const Node& old) {
  Address address = address_of(old);
  address.indices = mapped(address.indices);
  return address;
}

void Rewriter::bind(const Node* old, Node* value) {
  // The builder gives pure nodes their level; the others keep what the last analysis found.
  if (value->op == Op::result || !function.is_pure(*value)) {
    value->level = std::max(value->level, old->level);
  }
  map_[old] = value;
}

void Rewriter::bind(const Nodes& old, const Nodes& values) {
  for (std::size_t i = 0; i < old.size(); ++i) bind(old[i], values[i]);
}

}  // namespace heddle::cpu::ir
