#include "repair.hpp"

#include <algorithm>

#include "narrow_capabilities.hpp"

namespace heddle::sdk::shader {
namespace {

bool is_idle_conversion(const Module& module, const Node& node) {
  return node.opcode() >= spv::OpUConvert && node.opcode() <= spv::OpFConvert &&
         module.definition(node[2]).type == node.type;
}

/// The operands of a read-modify-write atomic that must have the type of its result.
std::span<const Id> atomic_values(const Node& node) {
  if (node.opcode() < spv::OpAtomicExchange || node.opcode() > spv::OpAtomicXor) return {};
  return node.operands(node.opcode() == spv::OpAtomicCompareExchange ? 6 : 5);
}

bool needs_cast(const Module& module, const Node& atomic, Id value) {
  const Id type = module.definition(value).type;
  if (type == atomic.type || type == 0) return false;
  const Node& given = module.definition(type);
  const Node& wanted = module.definition(atomic.type);
  return given.opcode() == spv::OpTypeInt && wanted.opcode() == spv::OpTypeInt &&
         given[1] == wanted[1];
}

bool is_counter_without_offset(const Module& module, const Node& node) {
  return node.opcode() == spv::OpDecorate && node[1] == spv::DecorationBufferBlock &&
         module.definition(node[0]).ids.size() == 1 &&
         !module.member_decoration(node[0], 0, spv::DecorationOffset);
}

std::span<const Id> chain_indices(const Node& node) {
  const bool is_chain =
      node.opcode() == spv::OpAccessChain || node.opcode() == spv::OpInBoundsAccessChain;
  return is_chain ? node.operands(3) : std::span<const Id>();
}

/// A constant is left alone: glslang widens those itself, and some indices must stay constant.
bool needs_widening(const Module& module, Id index) {
  const Node& value = module.definition(index);
  if (value.type == 0 || value.opcode() == spv::OpConstant) return false;
  const Node& type = module.definition(value.type);
  return type.opcode() == spv::OpTypeInt && type[1] < 32 && type[2] == 0;
}

bool has_narrow_index(const Module& module, const Node& node) {
  return std::ranges::any_of(chain_indices(node),
                             [&](Id index) { return needs_widening(module, index); });
}

bool is_broken(const Module& module, const Node& node) {
  return is_idle_conversion(module, node) || is_counter_without_offset(module, node) ||
         has_narrow_index(module, node) || std::ranges::any_of(atomic_values(node), [&](Id value) {
           return needs_cast(module, node, value);
         });
}

void append_atomic(const Module& module, const Node& atomic, Words& words) {
  Words operands(atomic.operands().begin(), atomic.operands().end());
  for (Id& value : std::span(operands).last(atomic_values(atomic).size())) {
    if (!needs_cast(module, atomic, value)) continue;
    const Id cast = words[id_bound_word]++;
    append(words, spv::OpBitcast, {atomic.type, cast, value});
    value = cast;
  }
  append(words, atomic.opcode(), operands);
}

void append_chain(const Module& module, const Node& chain, Id uint_type, Words& words) {
  Words operands(chain.operands().begin(), chain.operands().end());
  for (Id& index : std::span(operands).last(chain_indices(chain).size())) {
    if (!needs_widening(module, index)) continue;
    const Id widened = words[id_bound_word]++;
    append(words, spv::OpUConvert, {uint_type, widened, index});
    index = widened;
  }
  append(words, chain.opcode(), operands);
}

/// Declares the type at the end of `words` if the module lacks it.
Id find_or_declare_uint(const Module& module, Words& words) {
  for (const Node& node : module.declarations()) {
    if (node.opcode() == spv::OpTypeInt && node[1] == 32 && node[2] == 0) return node.result;
  }
  const Id type = words[id_bound_word]++;
  append(words, spv::OpTypeInt, {type, 32, 0});
  return type;
}

}  // namespace

Module repair(Module module) {
  const auto needs_repair = [&](const Node& node) { return is_broken(module, node); };
  if (std::ranges::none_of(module.nodes(), needs_repair))
    return add_narrow_capabilities(std::move(module));
  Words words = module.header();
  Id uint_type = 0;
  for (const Node& node : module.nodes()) {
    if (&node == module.code().data()) uint_type = find_or_declare_uint(module, words);
    if (!needs_repair(node)) {
      append(words, node);
    } else if (is_idle_conversion(module, node)) {
      append(words, spv::OpCopyObject, node.operands());
    } else if (is_counter_without_offset(module, node)) {
      append(words, node);
      append(words, spv::OpMemberDecorate, {node[0], 0, spv::DecorationOffset, 0});
    } else if (has_narrow_index(module, node)) {
      append_chain(module, node, uint_type, words);
    } else {
      append_atomic(module, node, words);
    }
  }
  return add_narrow_capabilities({std::move(words), module.source_name()});
}

}  // namespace heddle::sdk::shader
