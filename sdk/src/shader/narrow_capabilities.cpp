#include "narrow_capabilities.hpp"

#include <algorithm>
#include <set>

namespace heddle::sdk::shader {
namespace {

/// What it takes to compute with a scalar or vector type of less than 32 bits.
std::optional<std::uint32_t> arithmetic_capability(const Module& module, const Node& whole) {
  // The module is not validated yet, so a vector may be of itself.
  const Node& type = whole.opcode() == spv::OpTypeVector ? module.definition(whole[1]) : whole;
  if (type.opcode() == spv::OpTypeFloat && type[1] == 16) return spv::CapabilityFloat16;
  if (type.opcode() != spv::OpTypeInt || type[1] >= 32) return std::nullopt;
  return type[1] == 8 ? spv::CapabilityInt8 : spv::CapabilityInt16;
}

/// Whether a storage capability is enough for it to take such a number.
bool only_moves_or_converts(const Node& node) {
  return node.opcode() == spv::OpStore || node.opcode() == spv::OpCopyObject ||
         (node.opcode() >= spv::OpUConvert && node.opcode() <= spv::OpFConvert);
}

}  // namespace

Module add_narrow_capabilities(Module module) {
  std::set<std::uint32_t> declared;
  std::set<std::uint32_t> lacking;
  for (const Node& node : module.declarations()) {
    if (node.opcode() == spv::OpCapability) declared.insert(node[0]);
    const auto capability = arithmetic_capability(module, node);
    if (capability && !declared.contains(*capability)) lacking.insert(*capability);
  }
  if (lacking.empty()) return module;

  const auto any_from = [&](std::uint32_t first, std::uint32_t last) {
    return declared.lower_bound(first) != declared.upper_bound(last);
  };
  std::set<std::uint32_t> needed;
  for (const std::uint32_t capability : lacking) {
    const bool can_store =
        capability == spv::CapabilityInt8
            ? any_from(spv::CapabilityStorageBuffer8BitAccess, spv::CapabilityStoragePushConstant8)
            : any_from(spv::CapabilityStorageBuffer16BitAccess,
                       spv::CapabilityStorageInputOutput16);
    if (!can_store) needed.insert(capability);
  }
  for (const Node& node : module.code()) {
    if (only_moves_or_converts(node)) continue;
    for (const Id operand : node.ids) {
      const Id type = module.definition(operand).type;
      if (type == 0) continue;
      const auto capability = arithmetic_capability(module, module.definition(type));
      if (capability && lacking.contains(*capability)) needed.insert(*capability);
    }
  }
  if (needed.empty()) return module;

  Words words = module.header();
  for (const std::uint32_t capability : needed) append(words, spv::OpCapability, {capability});
  for (const Node& node : module.nodes()) append(words, node);
  return {std::move(words), module.source_name()};
}

}  // namespace heddle::sdk::shader
