// A module states its size by a constant marked as the `WorkgroupSize` built-in, or failing that by
// the `LocalSizeId` or `LocalSize` execution mode.
#include "workgroup.hpp"

#include <algorithm>
#include <limits>

#include "limits.hpp"

namespace heddle::sdk::shader {
namespace {

bool is_size_built_in(const Node& node) {
  return node.opcode() == spv::OpDecorate && node[1] == spv::DecorationBuiltIn &&
         node[2] == spv::BuiltInWorkgroupSize;
}

bool is_size_mode(const Node& node) {
  return (node.opcode() == spv::OpExecutionMode && node[1] == spv::ExecutionModeLocalSize) ||
         (node.opcode() == spv::OpExecutionModeId && node[1] == spv::ExecutionModeLocalSizeId);
}

struct StatedSize {
  /// None where the built-in is not a list of its components.
  std::span<const std::uint32_t> axes;
  bool are_ids = true;
};

StatedSize stated_size(const Module& module) {
  const auto declarations = module.declarations();
  if (const auto found = std::ranges::find_if(declarations, is_size_built_in);
      found != declarations.end()) {
    const Node& constant = module.definition((*found)[0]);
    const bool is_list = constant.opcode() == spv::OpConstantComposite ||
                         constant.opcode() == spv::OpSpecConstantComposite;
    return {is_list && constant.ids.size() == 3 ? constant.ids : constant.ids.first(0)};
  }
  const auto mode = std::ranges::find_if(declarations, is_size_mode);
  if (mode == declarations.end()) module.invalid("the entry point has no workgroup size");
  return {mode->operands(2), mode->opcode() == spv::OpExecutionModeId};
}

}  // namespace

std::array<std::optional<std::uint32_t>, 3> axis_constants(const Module& module) {
  std::array<std::optional<std::uint32_t>, 3> ids;
  const auto [axes, are_ids] = stated_size(module);
  for (std::size_t axis = 0; are_ids && axis < axes.size(); ++axis) {
    ids.at(axis) = module.decoration(axes[axis], spv::DecorationSpecId);
  }
  return ids;
}

void apply_block(const Module& module, Dim3 block, ConstantValues& values) {
  const auto ids = axis_constants(module);
  for (std::size_t axis = 0; axis < ids.size(); ++axis) {
    if (!ids[axis]) continue;
    const std::uint64_t value = values.try_emplace(*ids[axis], block[axis]).first->second;
    if (value == block[axis]) continue;
    throw Error(HEDDLE_STATUS_INVALID_ARGUMENT,
                fmt::format("{}: the block's {} size of {} contradicts constant {}, which is {}",
                            module.source_name(), "xyz"[axis], block[axis], *ids[axis], value));
  }
}

Dim3 workgroup_size(const Module& module) {
  const auto [axes, are_ids] = stated_size(module);
  Dim3 size{};
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    size.at(axis) = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(are_ids ? module.count(axes[axis]) : axes[axis],
                                std::numeric_limits<std::uint32_t>::max()));
  }
  return size;
}

Words with_local_size(const Module& module, Dim3 size) {
  Words words = module.header();
  for (const Node& node : module.nodes()) {
    if (is_size_built_in(node) || is_size_mode(node)) continue;
    append(words, node);
    if (node.opcode() == spv::OpEntryPoint) {
      append(words, spv::OpExecutionMode,
             {node[1], spv::ExecutionModeLocalSize, size[0], size[1], size[2]});
    }
  }
  return words;
}

}  // namespace heddle::sdk::shader
