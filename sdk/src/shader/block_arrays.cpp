#include "block_arrays.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "limits.hpp"

namespace heddle::sdk::shader {
namespace {

constexpr std::string_view length_key = "block_array_length";

bool is_unsized(const Module& module, const Node& variable) {
  return is_buffer(variable) && module.pointee(variable).opcode() == spv::OpTypeRuntimeArray;
}

std::uint64_t least_length(const Module& module) {
  std::uint64_t length = 1;
  for (const Node& node : module.code()) {
    const bool is_chain =
        node.opcode() == spv::OpAccessChain || node.opcode() == spv::OpInBoundsAccessChain;
    if (is_chain && node.ids.size() > 1 && is_unsized(module, module.definition(node[2])) &&
        module.definition(node[3]).opcode() == spv::OpConstant) {
      length = std::max(length, saturating_add(module.count(node[3]), 1));
    }
  }
  return length;
}

std::uint32_t choose_length(const Module& module, const Pairs& metadata) {
  const std::uint64_t least = least_length(module);
  std::uint64_t length = least;
  if (const auto text = find(metadata, length_key)) {
    const char* const end = text->data() + text->size();
    const auto [rest, failure] = std::from_chars(text->data(), end, length);
    if (failure != std::errc() || rest != end || length < least) {
      throw Error(HEDDLE_STATUS_INVALID_ARGUMENT,
                  fmt::format("{}: {} must be a whole number, {} or more, not '{:.60}'",
                              module.source_name(), length_key, least, *text));
    }
  }
  limits::binding_count.check(length, module.source_name());
  return static_cast<std::uint32_t>(length);
}

}  // namespace

Module size_block_arrays(Module module, const Pairs& metadata) {
  std::unordered_set<Id> arrays;
  const Node* old_uint = nullptr;
  for (const Node& node : module.declarations()) {
    if (is_unsized(module, node)) arrays.insert(module.pointee(node).result);
    if (node.opcode() == spv::OpTypeInt && node[1] == 32 && node[2] == 0) old_uint = &node;
  }
  if (arrays.empty()) return module;

  Words words = module.header();
  const Id uint_type = old_uint != nullptr ? old_uint->result : words[id_bound_word]++;
  const Id length = words[id_bound_word]++;
  bool has_length = false;
  for (const Node& node : module.nodes()) {
    // The length's type may be declared once only, so it moves to the first place that needs it.
    if (!has_length && (&node == old_uint || arrays.contains(node.result))) {
      append(words, spv::OpTypeInt, {uint_type, 32, 0});
      append(words, spv::OpConstant, {uint_type, length, choose_length(module, metadata)});
      has_length = true;
    }
    if (arrays.contains(node.result)) {
      append(words, spv::OpTypeArray, {node.result, node[1], length});
    } else if (&node != old_uint) {
      append(words, node);
    }
  }
  return {std::move(words), module.source_name()};
}

}  // namespace heddle::sdk::shader
