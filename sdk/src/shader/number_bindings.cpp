#include "number_bindings.hpp"

#include <algorithm>
#include <set>

#include "reflect.hpp"

namespace heddle::sdk::shader {
namespace {

struct Block {
  Id variable = 0;
  std::uint32_t number = 0;
  bool is_uniform = false;
  Declaration declaration;
};

Declaration find_declaration(std::string_view block, std::string_view instance,
                             std::string_view language, const Outline& outline) {
  if (language == "spirv") return {.numbering = Numbering::binding};
  // The name that stands beside the binding: a block's or a cbuffer's, or an HLSL variable's.
  const auto found =
      outline.declarations.find(language == "glsl" || instance.empty() ? block : instance);
  // Those that the compiler made, such as a block of loose uniforms, come last.
  if (found == outline.declarations.end()) return {.order = outline.declarations.size()};
  return found->second;
}

void number_set(Module& module, std::vector<Block>& blocks) {
  std::multiset<std::uint32_t> stated;
  for (const Block& block : blocks) {
    if (block.declaration.numbering != Numbering::none) stated.insert(block.number);
  }
  const bool registers_collide = std::ranges::any_of(blocks, [&](const Block& block) {
    return block.declaration.numbering == Numbering::hlsl_register &&
           stated.count(block.number) > 1;
  });
  const Numbering needed = registers_collide ? Numbering::binding : Numbering::hlsl_register;

  std::set<std::uint32_t> storage;
  std::set<std::uint32_t> taken;
  for (const Block& block : blocks) {
    if (block.declaration.numbering < needed) continue;
    taken.insert(block.number);
    if (!block.is_uniform) storage.insert(block.number);
  }
  std::ranges::sort(blocks, {}, [](const Block& block) {
    return std::pair(block.declaration.order, block.variable);
  });
  std::uint32_t next = 0;
  for (const Block& block : blocks) {
    const bool is_displaced = block.is_uniform && storage.contains(block.number);
    if (block.declaration.numbering >= needed && !is_displaced) continue;
    while (taken.contains(next)) ++next;
    module.redecorate(block.variable, spv::DecorationBinding, next++);
  }
}

}  // namespace

void number_bindings(Module& module, std::string_view language, const Outline& outline) {
  std::map<std::uint32_t, std::vector<Block>> sets;
  for (const Node& node : module.declarations()) {
    if (!is_buffer(node)) continue;
    const auto number = module.decoration(node.result, spv::DecorationBinding);
    if (!number) module.invalid("a buffer has no binding");
    sets[module.decoration(node.result, spv::DecorationDescriptorSet).value_or(0)].push_back(
        {.variable = node.result,
         .number = *number,
         .is_uniform = binding_kind(module, node) == HEDDLE_BINDING_UNIFORM,
         .declaration = find_declaration(module.name(block_type(module, node).result),
                                         module.name(node.result), language, outline)});
  }
  for (auto& [set, blocks] : sets) number_set(module, blocks);
}

void order_views(std::vector<Binding>& bindings, std::string_view language,
                 const Outline& outline) {
  for (Binding& binding : bindings) {
    std::ranges::stable_sort(binding.views, {}, [&](const View& view) {
      return find_declaration(view.block_name, view.instance_name, language, outline).order;
    });
  }
}

}  // namespace heddle::sdk::shader
