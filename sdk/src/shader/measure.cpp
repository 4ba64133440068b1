#include "measure.hpp"

#include <algorithm>
#include <unordered_set>

#include "limits.hpp"

namespace heddle::sdk::shader {
namespace {

bool is_composite_type(const Node& node) {
  return is_array(node) || node.opcode() == spv::OpTypeStruct;
}

/// The functions that the entry point reaches, each after all that it calls.
std::vector<Id> callees_first(const Module& module) {
  enum class State : std::uint8_t { unseen, open, done };
  struct Visit {
    Id function;
    std::span<const Node> rest;
  };
  std::vector<State> states(module.bound());
  std::vector<Visit> stack;
  const auto open = [&](Id function) {
    stack.push_back({function, module.function(function)});
    states[function] = State::open;
  };
  std::vector<Id> order;
  for (open(module.entry_point()[1]); !stack.empty();) {
    auto& [function, rest] = stack.back();
    const auto call = std::ranges::find(rest, spv::OpFunctionCall, &Node::opcode);
    if (call == rest.end()) {
      states[function] = State::done;
      order.push_back(function);
      stack.pop_back();
      continue;
    }
    rest = {call + 1, rest.end()};
    const Id callee = (*call)[2];
    if (states[callee] == State::open) {
      throw Error(HEDDLE_STATUS_COMPILE_FAILED,
                  module.location(*call) + ": recursion is not allowed");
    }
    if (states[callee] == State::unseen) open(callee);
  }
  return order;
}

/// Of a type with its members spelt out, or of a function with its calls inlined.
struct Extent {
  std::uint64_t size = 0;
  std::uint64_t depth = 0;
};

void check_types(const Module& module) {
  std::unordered_map<Id, Extent> extents;
  for (const Node& node : module.declarations()) {
    if (!is_composite_type(node)) continue;
    Extent extent;
    for (const Id part : is_array(node) ? node.ids.first(1) : node.ids) {
      extent.size += 1 + extents[part].size;
      extent.depth = std::max(extent.depth, 1 + extents[part].depth);
    }
    limits::type_depth.check(extent.depth, module.source_name());
    limits::type_size.check(extent.size, module.source_name());
    extents[node.result] = extent;
  }
}

/// The constructs around a block, and how many of them are loops.
struct Depth {
  std::uint64_t all = 0;
  std::uint64_t loops = 0;
};

/// A block comes after its dominators, so the first header or branch to name it gives its depth.
Extent measure_function(const Module& module, Id function,
                        std::unordered_map<Id, Extent>& callees) {
  std::unordered_map<Id, Depth> block_depths;
  Depth depth;
  Extent extent;
  for (const Node& node : module.function(function)) {
    switch (node.opcode()) {
      case spv::OpLine: continue;
      case spv::OpLabel: depth = block_depths[node.result]; break;
      case spv::OpSelectionMerge:
      case spv::OpLoopMerge:
        block_depths.try_emplace(node[0], depth);
        ++depth.all;
        if (node.opcode() == spv::OpLoopMerge) ++depth.loops;
        break;
      case spv::OpBranch:
      case spv::OpBranchConditional:
      case spv::OpSwitch:
        for (const Id target : node.ids) block_depths.try_emplace(target, depth);
        break;
      case spv::OpFunctionCall:
        extent.size += callees[node[2]].size;
        extent.depth = std::max(extent.depth, depth.all + 1 + callees[node[2]].depth);
        break;
      default: break;
    }
    extent.depth = std::max(extent.depth, depth.all);
    const auto check = [&](const Limit& limit, std::uint64_t value) {
      if (value > limit.most) limit.refuse(module.location(node));
    };
    check(limits::nesting, extent.depth);
    check(limits::loop_nesting, depth.loops);
    check(limits::inlined_size, ++extent.size);
  }
  return extent;
}

struct Layout {
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;

  [[nodiscard]] std::uint64_t aligned(std::uint64_t offset) const {
    return saturating_add(offset, alignment - 1) / alignment * alignment;
  }

  [[nodiscard]] std::uint64_t stride() const { return aligned(size); }
};

using Layouts = std::unordered_map<Id, Layout>;

Layout lay_out_struct(const Module& module, const Node& type, Layouts& layouts) {
  Layout whole;
  for (std::uint32_t member = 0; member < type.ids.size(); ++member) {
    const Layout part = layouts[type.ids[member]];
    const auto given = module.member_decoration(type.result, member, spv::DecorationOffset);
    const std::uint64_t offset = given ? *given : part.aligned(whole.size);
    whole = {std::max(whole.size, saturating_add(offset, part.size)),
             std::max(whole.alignment, part.alignment)};
  }
  return {whole.stride(), whole.alignment};
}

/// By std430, as Vulkan counts shared memory, unless a type has a layout of its own.
Layouts lay_out_types(const Module& module) {
  Layouts layouts;
  for (const Node& node : module.declarations()) {
    Layout layout;
    switch (node.opcode()) {
      case spv::OpTypeBool: layout = {4, 4}; break;
      case spv::OpTypeInt:
      case spv::OpTypeFloat: layout = {node[1] / 8, std::max(node[1] / 8, 1U)}; break;
      case spv::OpTypeVector: {
        const Layout scalar = layouts[node[1]];
        layout = {scalar.size * node[2], scalar.alignment * (node[2] == 2 ? 2 : 4)};
        break;
      }
      case spv::OpTypeMatrix:
      case spv::OpTypeArray: {
        const Layout element = layouts[node[1]];
        const auto given = module.decoration(node.result, spv::DecorationArrayStride);
        const std::uint64_t length = is_array(node) ? module.count(node[2]) : node[2];
        layout = {saturating_multiply(given ? *given : element.stride(), length),
                  element.alignment};
        break;
      }
      case spv::OpTypeStruct: layout = lay_out_struct(module, node, layouts); break;
      default: continue;
    }
    layouts[node.result] = layout;
  }
  return layouts;
}

void check_array_lengths(const Module& module) {
  std::unordered_set<Id> holders;  // The types that are or hold an empty array.
  const auto holds = [&](Id type) { return holders.contains(type); };
  const Node* culprit = nullptr;
  for (const Node& node : module.nodes()) {
    if ((node.opcode() == spv::OpTypeArray && module.count(node[2]) == 0) ||
        (is_composite_type(node) && std::ranges::any_of(node.ids, holds))) {
      holders.insert(node.result);
    } else if (node.opcode() == spv::OpVariable && holds(module.pointee(node).result)) {
      culprit = &node;
      break;
    }
  }
  if (holders.empty()) return;
  std::string_view name;
  if (culprit != nullptr) {
    name = module.name(culprit->result);
    if (name.empty()) name = module.name(module.pointee(*culprit).result);
  }
  throw Error(HEDDLE_STATUS_INVALID_ARGUMENT,
              fmt::format("{}: the constants give an array{} a length of 0 or less",
                          module.source_name(), name.empty() ? "" : fmt::format(" in '{}'", name)));
}

/// Global variables, plus the local ones along the costliest chain of calls.
void check_private_memory(const Module& module, Layouts& layouts) {
  std::uint64_t globals = 0;
  for (const Node& node : module.declarations()) {
    if (!is_variable(node, spv::StorageClassPrivate)) continue;
    globals = saturating_add(globals, layouts[module.pointee(node).result].size);
  }
  std::unordered_map<Id, std::uint64_t> stacks;
  for (const Id function : callees_first(module)) {
    std::uint64_t locals = 0;
    std::uint64_t costliest_call = 0;
    for (const Node& node : module.function(function)) {
      if (node.opcode() == spv::OpVariable) {
        locals = saturating_add(locals, layouts[module.pointee(node).result].size);
      } else if (node.opcode() == spv::OpFunctionCall) {
        costliest_call = std::max(costliest_call, stacks[node[2]]);
      }
      // A whole array loaded from a buffer is private too.
      if (layouts[node.type].size > limits::private_memory.most) {
        limits::private_memory.refuse(module.location(node));
      }
    }
    stacks[function] = saturating_add(locals, costliest_call);
  }
  limits::private_memory.check(saturating_add(globals, stacks[module.entry_point()[1]]),
                               module.source_name());
}

}  // namespace

void check_complexity(const Module& module) {
  check_types(module);
  std::unordered_map<Id, Extent> functions;
  for (const Id function : callees_first(module)) {
    const Extent extent = measure_function(module, function, functions);
    functions[function] = extent;
  }
}

std::uint64_t check_memory(const Module& module) {
  check_array_lengths(module);
  Layouts layouts = lay_out_types(module);
  check_private_memory(module, layouts);

  std::uint64_t shared = 0;
  for (const Node& node : module.declarations()) {
    if (!is_variable(node, spv::StorageClassWorkgroup)) continue;
    const Id type = module.pointee(node).result;
    const Layout layout = layouts[type];
    // Shared blocks all lie on the same bytes.
    shared = module.decoration(type, spv::DecorationBlock)
                 ? std::max(shared, layout.size)
                 : saturating_add(layout.aligned(shared), layout.size);
  }
  return shared;
}

}  // namespace heddle::sdk::shader
