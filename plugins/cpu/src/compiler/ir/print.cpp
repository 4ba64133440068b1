#include <fmt/core.h>

#include "compiler/ir/function.hpp"

namespace heddle::cpu::ir {
namespace {

std::string reference(const Node& node) {
  if (!node.is_constant()) return fmt::format("%{}", node.id);
  if (is_float(node.type)) return fmt::format("{}:{:#x}", name(node.type), node.immediate);
  if (node.type == Type::b1) return node.immediate != 0 ? "true" : "false";
  return fmt::format("{}", as_signed(node.immediate, node.type));
}

std::string definition(const Node& node) {
  constexpr std::array levels{"", ".vector", ".lane"};
  return fmt::format("%{}:{}{} ", node.id, name(node.type),
                     levels[static_cast<std::size_t>(node.level)]);
}

bool has_object(Op op) {
  return op == Op::object_size || (op >= Op::load && op <= Op::atomic_by_lane);
}

void print_body(const Function& function, const Nodes& body, std::size_t depth, std::string& text) {
  for (const Node* node : body) {
    text.append(2 * depth, ' ');
    if (node->type != Type::none) text += definition(*node);
    for (const Node* result : node->results) text += definition(*result);
    if (node->type != Type::none || !node->results.empty()) text += "= ";
    text += info(node->op).name;
    if (node->combine != Op::constant) text += fmt::format(".{}", info(node->combine).name);
    if (node->op == Op::block) text += fmt::format(" ^{}", node->id);
    if (node->op == Op::exit) text += fmt::format(" ^{}", node->target->id);
    if (has_object(node->op)) {
      text += fmt::format(" @{}{}", node->object, function.objects[node->object].name);
    }
    if (node->op == Op::maths) {
      text += fmt::format(".{}", name(static_cast<MathsFunction>(node->immediate)));
    } else if (node->immediate != 0) {
      text += fmt::format(" #{}", static_cast<std::int64_t>(node->immediate));
    }
    for (const std::uint64_t entry : node->layout) text += fmt::format(" [{}]", entry);
    for (const Node* operand : node->operands) text += " " + reference(*operand);
    if (node->precise) text += " precise";
    if (node->unlikely) text += " unlikely";
    if (node->kind() != Kind::pure && node->location != 0) {
      text += "  ; " + function.locations[node->location];
    }
    text += '\n';
    print_body(function, node->body, depth + 1, text);
  }
}

}  // namespace

std::string print(const Function& function) {
  std::string text;
  print_body(function, function.body, 0, text);
  return text;
}

}  // namespace heddle::cpu::ir
