#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "compiler/ir/function.hpp"

namespace heddle::cpu::ir {
namespace {

class Verifier {
 public:
  Verifier(const Function& function, std::string_view step) : function_(function), step_(step) {}

  void check_body(const Nodes& body, const Node* owner) {
    for (const Node* node : body) {
      const bool last = node == body.back();
      require(*node, last || node->kind() != Kind::terminator, "is followed by dead code");
      require(*node, node->op != Op::repeat || (owner != nullptr && owner->op == Op::loop),
              "is not at the end of a loop");
      check_operands(*node);
      if (node->op == Op::repeat) check_match(*node, owner->results);
      if (node->op == Op::loop) check_match(*node, node->results);
      if (node->op == Op::exit) {
        require(*node, visible_[node->target], "leaves a block that it is not in");
        check_match(*node, node->target->results);
      }
      check_inside(*node);
    }
    for (const Node* node : body) {
      const auto hide = [&](const Node* value) {
        visible_[value] = owner != nullptr && owner->op == Op::region &&
                          value->level == Level::group && value->type != Type::none;
      };
      hide(node);
      std::ranges::for_each(node->results, hide);
    }
  }

 private:
  void check_inside(const Node& node) {
    const auto show_results = [&](bool visible) {
      for (const Node* result : node.results) visible_[result] = visible;
    };
    if (node.op == Op::block || node.op == Op::when || node.op == Op::loop) {
      require(node, !node.body.empty(), "has no body");
      const Node& last = *node.body.back();
      require(node, last.kind() == Kind::terminator, "does not end in a terminator");
    }
    visible_[&node] = true;
    show_results(node.op == Op::loop);
    check_body(node.body, &node);
    show_results(node.op != Op::loop);
    visible_[&node] = node.type != Type::none;
  }

  void check_operands(const Node& node) {
    for (const Node* operand : node.operands) {
      require(node, operand->is_constant() || visible_[operand], "uses a value out of scope");
    }
    const auto type_of = [&](std::size_t index) { return node.operands[index]->type; };
    if (node.op == Op::when || node.op == Op::select) {
      require(node, type_of(0) == Type::b1, "has a condition that is not boolean");
    }
    if (node.op == Op::select) {
      require(node, type_of(1) == node.type && type_of(2) == node.type, "mixes types");
    } else if (node.kind() == Kind::pure && node.operands.size() > 1) {
      require(node, type_of(0) == type_of(1), "mixes types");
      require(node, node.type == (is_comparison(node.op) ? Type::b1 : type_of(0)), "changes type");
    }
  }

  void check_match(const Node& node, const Nodes& results) {
    require(node, std::ranges::equal(node.operands, results, {}, &Node::type, &Node::type),
            "passes the wrong values");
  }

  void require(const Node& node, bool holds, std::string_view fault) const {
    if (holds) return;
    throw std::logic_error(fmt::format("after {}, {} (node {}) {}:\n{}", step_, info(node.op).name,
                                       node.id, fault, print(function_)));
  }

  const Function& function_;
  std::string_view step_;
  NodeMap<bool> visible_;
};

}  // namespace

void verify(const Function& function, std::string_view step) {
  Verifier(function, step).check_body(function.body, nullptr);
}

}  // namespace heddle::cpu::ir
