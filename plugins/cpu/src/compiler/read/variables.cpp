#include "compiler/read/variables.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "compiler/read/built_ins.hpp"

namespace heddle::cpu::reader {
namespace {

constexpr Layout decorated{.is_explicit = true};

bool has_initialiser(Instruction variable) { return !variable.operands(3).empty(); }

class Globals {
 public:
  Globals(Context& context, const sdk::Description& description)
      : c_(context), function_(context.b.function()), bindings_(description.bindings) {
    for (std::uint32_t slot = 0; slot < bindings_.size(); ++slot) {
      const sdk::Binding& binding = bindings_[slot];
      if (binding.kind == HEDDLE_BINDING_PUSH_CONSTANTS) continue;
      first_slots_.try_emplace({binding.set, binding.number}, slot);
    }
  }

  void declare(Instruction variable) {
    const Type& type = *c_.result_type(variable).element;
    switch (variable[2]) {
      case spv::StorageClassUniform:
      case spv::StorageClassStorageBuffer:
      case spv::StorageClassPushConstant: return c_.define(variable, buffer(variable, type));
      case spv::StorageClassWorkgroup: return c_.define(variable, shared(variable, type));
      case spv::StorageClassInput: return c_.define(variable, input(variable[1], type));
      case spv::StorageClassPrivate: return declare_private(c_, variable);
      default:
        c_.refuse(
            fmt::format("the storage class {} of '{}'", variable[2], c_.module.name(variable[1])));
    }
  }

  /// Vulkan allows shared variables no initialiser but zero.
  void clear_shared() {
    if (cleared_.empty()) return;
    c_.b.only_if(c_.local_index().equals(c_.u32(0)), [&] {
      for (const Pointer& pointer : cleared_) c_.memory.copy(pointer, {pointer.type});
      return ir::Nodes{};
    });
    c_.b.append(ir::Op::barrier);
  }

 private:
  [[nodiscard]] bool has(Id id, spv::Decoration kind) const {
    return c_.module.decoration(id, kind).has_value();
  }

  Pointer buffer(Instruction variable, const Type& type) {
    const Id id = variable[1];
    const auto number = [&](auto kind) { return c_.module.decoration(id, kind).value_or(0); };
    const std::uint32_t first = variable[2] == spv::StorageClassPushConstant
                                    ? static_cast<std::uint32_t>(bindings_.size() - 1)
                                    : first_slots_.at({number(spv::DecorationDescriptorSet),
                                                       number(spv::DecorationBinding)});
    const bool is_coherent =
        type.is_coherent || has(id, spv::DecorationCoherent) || has(id, spv::DecorationVolatile);
    Pointer pointer{&type, decorated, {}, type.shape == Shape::array};
    for (std::uint32_t i = 0; i < (pointer.spans_bindings ? type.length : 1); ++i) {
      const std::uint32_t index = bound_object(first + i, c_.module.name(id));
      ir::Object& object = function_.objects[index];
      object.coherent |= is_coherent && object.space == ir::Space::storage;
      pointer.targets.push_back({c_.b.boolean(true), {index}});
    }
    return pointer;
  }

  std::uint32_t bound_object(std::uint32_t slot, std::string_view name) {
    if (const auto found = objects_.find(slot); found != objects_.end()) return found->second;
    const sdk::Binding& binding = bindings_.at(slot);
    const ir::Space space = binding.kind == HEDDLE_BINDING_STORAGE   ? ir::Space::storage
                            : binding.kind == HEDDLE_BINDING_UNIFORM ? ir::Space::uniform
                                                                     : ir::Space::push;
    const std::uint32_t object = function_.add_object(
        {.space = space,
         .name = name.empty() ? binding.views[0].block_name : std::string(name),
         .slot = slot,
         .written = (binding.access & HEDDLE_ACCESS_WRITE) != 0});
    if (space == ir::Space::storage) {
      c_.memory.expose(spv::StorageClassStorageBuffer, object, decorated);
    }
    return objects_[slot] = object;
  }

  Pointer shared(Instruction variable, const Type& type) {
    const Layout layout{.is_explicit = type.is_block};
    // Shared blocks all lie over the same memory.
    if (!type.is_block || !last_shared_) {
      last_shared_ = function_.add_object(
          {.space = ir::Space::shared, .name = std::string(c_.module.name(variable[1]))});
      c_.memory.expose(spv::StorageClassWorkgroup, *last_shared_, layout);
    }
    std::uint64_t& size = function_.objects[*last_shared_].size;
    size = std::max(size, type.is_block ? extent(type, layout) : type.size);
    function_.lockstep |= has(variable[1], spv::DecorationVolatile);
    Pointer pointer = c_.memory.whole(*last_shared_, type, layout);
    if (has_initialiser(variable)) cleared_.push_back(pointer);
    return pointer;
  }

  Pointer input(Id id, const Type& type) {
    const Pointer pointer = c_.memory.allocate(type, c_.module.name(id));
    Value value{&type};
    const auto add = [&](std::optional<std::uint32_t> kind, const Type& part) {
      const Numbers scalars = kind ? built_in(c_, static_cast<spv::BuiltIn>(*kind)) : Numbers{};
      if (scalars.size() < part.scalars)
        c_.refuse(fmt::format("the input '{}'", c_.module.name(id)));
      // The masks of ARB_shader_ballot may be one 64-bit integer.
      const Numbers typed = reinterpret(scalars, part.scalar);
      value.scalars.insert(value.scalars.end(), typed.begin(),
                           typed.begin() + std::ssize(leaves(part)));
    };
    if (type.shape != Shape::structure) add(c_.module.decoration(id, spv::DecorationBuiltIn), type);
    for (const Member& member : type.members) add(member.built_in, *member.type);
    c_.memory.store(pointer, value);
    return pointer;
  }

  Context& c_;
  ir::Function& function_;
  const std::vector<sdk::Binding>& bindings_;
  /// By set and number.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> first_slots_;
  /// By slot.
  std::map<std::uint32_t, std::uint32_t> objects_;
  std::optional<std::uint32_t> last_shared_;
  std::vector<Pointer> cleared_;
};

}  // namespace

void declare_globals(Context& context, const sdk::Description& description) {
  Globals globals(context, description);
  for (const Instruction variable : context.module.variables()) globals.declare(variable);
  globals.clear_shared();
}

void declare_private(Context& c, Instruction variable) {
  if (const Id contents = c.usage.fixed_contents(variable[1]); contents != 0) {
    return c.define(variable, c.table(contents));
  }
  Pointer pointer = c.memory.allocate(*c.result_type(variable).element, c.module.name(variable[1]));
  if (has_initialiser(variable)) c.memory.store(pointer, c.value(variable[3]));
  c.define(variable, std::move(pointer));
}

}  // namespace heddle::cpu::reader
