// Picks the number of invocations in a vector.
//
// A loop is usually one chain of dependent instructions, so a vector of two or four registers hides
// its latency, for as long as its live values still fit the register file.
#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>

#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

/// Past this size, wider vectors cost more in compile time and instruction fetch than they gain.
constexpr std::uint64_t max_widened_cost = 3000;

/// The most 32-bit varying values that a loop's own work keeps live at once.
unsigned pressure(const Node& loop) {
  struct Life {
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  std::unordered_map<const Node*, Life> lives;
  std::size_t position = 0;
  constexpr std::size_t always = ~std::size_t{0};
  for (const Node* parameter : loop.results) lives[parameter] = {};
  walk(loop.body, [&](const Node& node) {
    ++position;
    for (const Node* operand : node.operands) {
      Life& life = lives.try_emplace(operand, Life{0, always}).first->second;
      life.end = std::max(life.end, position);
    }
    lives[&node] = {position, position};
    for (const Node* result : node.results) lives[result] = {position, position};
  });

  std::vector<int> changes(position + 1);
  for (const auto& [value, life] : lives) {
    if (!value->varying() || value->type == Type::none) continue;
    const int registers = bits(value->type) == 64 ? 2 : 1;
    changes[life.begin] += registers;
    changes[std::min(life.end, position)] -= registers;
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return static_cast<unsigned>(std::ranges::max(changes));
}

bool has_loop(const Nodes& body) {
  return std::ranges::any_of(
      body, [](const Node* node) { return node->op == Op::loop || has_loop(node->body); });
}

}  // namespace

std::uint32_t choose_lanes(const Function& function, Isa isa, bool may_grow) {
  if (isa == Isa::scalar) return 1;
  std::uint64_t size = 0;
  unsigned most = 0;
  walk(function.body, [&](const Node& node) {
    if (node.varying()) size += cost(node);
    if (node.op == Op::loop && !has_loop(node.body)) most = std::max(most, pressure(node));
  });

  const unsigned registers = isa == Isa::avx512 || isa == Isa::neon ? 32 : 16;
  std::uint32_t factor = !may_grow ? 1 : most == 0 ? 2 : 4;
  while (factor > 1 && (most * factor > registers * 3 / 2 || size * factor > max_widened_cost)) {
    factor /= 2;
  }
  const std::uint32_t invocations = function.invocations();
  std::uint32_t lanes = std::min(register_lanes(isa) * factor, std::bit_ceil(invocations));
  // Idle lanes in the last vector are wasted work.
  while (lanes > register_lanes(isa) && (0 - invocations) % lanes * 8 > invocations) lanes /= 2;
  return lanes;
}

}  // namespace heddle::cpu::passes
