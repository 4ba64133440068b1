// Sends each value that is used outside its own body through a variable. `promote_variables` then
// turns those into the results of the blocks that the value leaves.
#include <optional>

#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

class Closer {
 public:
  explicit Closer(Function& function) : function_(function) {}

  void load_at_uses(Nodes& body) {
    Nodes rebuilt;
    for (Node* node : body) {
      for (Node*& operand : node->operands) {
        if (operand->is_constant() || visible_[operand]) continue;
        auto& variable = variables_[operand];
        if (!variable) variable = function_.add_variable(operand->type);
        operand = rebuilt.emplace_back(function_.create(Op::load, operand->type));
        operand->object = *variable;
      }
      show_results(*node, node->op == Op::loop);
      load_at_uses(node->body);
      show_results(*node, true);
      visible_[node] = true;
      rebuilt.push_back(node);
    }
    for (const Node* node : body) {
      visible_[node] = false;
      show_results(*node, false);
    }
    body = std::move(rebuilt);
  }

  void store_at_definitions(Nodes& body, const Nodes& parameters) {
    Nodes rebuilt;
    const auto store = [&](Node* value) {
      if (const auto variable = variables_[value]) {
        rebuilt.emplace_back(function_.create(Op::store, Type::none, {value}))->object = *variable;
      }
    };
    for (Node* parameter : parameters) store(parameter);
    for (Node* node : body) {
      rebuilt.push_back(node);
      store(node);
      store_at_definitions(node->body, node->op == Op::loop ? node->results : Nodes{});
      if (node->op == Op::loop) continue;
      for (Node* result : node->results) store(result);
    }
    body = std::move(rebuilt);
  }

 private:
  void show_results(const Node& node, bool visible) {
    for (const Node* result : node.results) visible_[result] = visible;
  }

  Function& function_;
  NodeMap<bool> visible_;
  NodeMap<std::optional<std::uint32_t>> variables_;
};

}  // namespace

void close_scopes(Function& function) {
  Closer closer(function);
  closer.load_at_uses(function.body);
  closer.store_at_definitions(function.body, {});
}

}  // namespace heddle::cpu::passes
