#include "compiler/read/memory.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "compiler/read/fail.hpp"
#include "compiler/read/number.hpp"

namespace heddle::cpu::reader {
namespace {

using ir::Node;
using ir::Nodes;
using ir::Op;

constexpr std::uint64_t max_index = std::uint64_t{1} << 36;
constexpr std::uint64_t max_value_size = 256 << 10;

ir::Address moved(ir::Address address, std::uint64_t bytes) {
  address.offset = std::min(address.offset + bytes, far_away);
  return address;
}

}  // namespace

Pointer Memory::whole(std::uint32_t object, const Type& type, Layout layout) {
  return {&type, layout, {{b_.boolean(true), {object}}}};
}

Pointer Memory::allocate(const Type& type, std::string_view name) {
  if (type.size > max_value_size) {
    fail(b_, HEDDLE_STATUS_LIMIT_EXCEEDED,
         fmt::format("the size of a value exceeds the limit of {} bytes", max_value_size));
  }
  return whole(b_.function().add_object({.name = std::string(name), .size = type.size}), type);
}

void Memory::expose(spv::StorageClass storage, std::uint32_t object, Layout layout) {
  exposed_[storage].layout = layout;
  exposed_[storage].objects.push_back(object);
}

/// An unsigned index that is out of bounds if the signed one is, and whose offset cannot wrap.
Node* Memory::bounded_index(Node* index, std::uint64_t stride) {
  if (bits(index->type) < 32) index = b_.resize(index, ir::Type::i32, Op::sext);
  const std::uint64_t limit = std::min(max_index, far_away / std::max<std::uint64_t>(stride, 1));
  return index->facts.high > limit ? b_.with(Op::umin, index, limit) : index;
}

Pointer Memory::part(const Pointer& pointer, Node* index) {
  if (pointer.spans_bindings) return select_binding(pointer, bounded_index(index, 1));
  const bool is_member = pointer.type->shape == Shape::structure;
  const std::uint64_t step = is_member ? 0 : stride(*pointer.type, pointer.layout);
  index = bounded_index(index, step);
  const Part part =
      part_of(*pointer.type, pointer.layout, index->is_constant() ? index->immediate : 0);
  Pointer result{part.type, part.layout, pointer.targets};
  for (Target& target : result.targets) {
    target.address = moved(std::move(target.address), part.offset);
    if (index->is_constant()) continue;
    target.address.indices.push_back(index);
    target.address.strides.push_back(step);
  }
  return result;
}

Pointer Memory::select_binding(const Pointer& blocks, Node* index) {
  Pointer block{blocks.type->element, blocks.layout};
  const std::uint64_t end = std::min<std::uint64_t>(blocks.targets.size(), index->facts.high + 1);
  for (std::uint64_t element = index->facts.low; element < end; ++element) {
    block.targets.push_back({b_.with(Op::eq, index, element), blocks.targets[element].address});
  }
  return block;
}

std::uint64_t Memory::step(const Value& pointer) {
  return pointer.place.layout.is_explicit ? pointer.type->array_stride : pointer.place.type->size;
}

Pointer Memory::advance(const Value& pointer, Node* count) {
  if (count->equals(0)) return pointer.place;
  Nodes scalars = flatten(pointer);
  Node* bytes = b_.with(Op::mul, b_.resize(count, ir::Type::i64, Op::sext), step(pointer));
  scalars[1] = b_.binary(Op::add, scalars[1], bytes);
  return assemble(*pointer.type, std::move(scalars)).place;
}

Node* Memory::offset_of(const ir::Address& address) {
  Number offset(b_, b_.u64(address.offset));
  for (std::size_t i = 0; i < address.indices.size(); ++i) {
    const Number index = Number(b_, address.indices[i]).resize(ir::Type::i64);
    offset = offset + index * index.bits(address.strides[i]);
  }
  return offset;
}

Nodes Memory::flatten(const Value& value) {
  if (value.type->shape != Shape::pointer) return value.scalars;
  Nodes scalars(2, b_.u64(0));
  for (const auto& [condition, address] : value.place.targets) {
    Node* offset = offset_of(address);
    scalars[0] = b_.select(condition, b_.u64(std::uint64_t{address.object} + 1), scalars[0]);
    scalars[1] = b_.select(condition, offset, scalars[1]);
  }
  return scalars;
}

Value Memory::assemble(const Type& type, Nodes scalars) {
  if (type.shape != Shape::pointer) return {&type, std::move(scalars)};
  const Exposed& exposed = exposed_[type.storage];
  Pointer pointer{type.element, exposed.layout};
  Node* offset = bounded_index(scalars[1], 1);
  for (const std::uint32_t object : exposed.objects) {
    Node* condition = b_.with(Op::eq, scalars[0], std::uint64_t{object} + 1);
    if (!condition->equals(0)) pointer.targets.push_back({condition, {object, 0, {offset}, {1}}});
  }
  return {&type, {}, std::move(pointer)};
}

Nodes Memory::visit(const Pointer& pointer, const std::vector<Leaf>& types,
                    const std::function<Nodes(const ir::Address&)>& access) {
  Nodes results;
  for (const Leaf& leaf : types) results.push_back(b_.constant(leaf.type, 0));
  for (const Target& target : pointer.targets) {
    const Nodes values = b_.only_if(target.condition, [&] { return access(target.address); });
    for (std::size_t i = 0; i < results.size(); ++i) {
      results[i] = b_.select(target.condition, values[i], results[i]);
    }
  }
  return results;
}

Node* Memory::load_scalar(ir::Type type, const ir::Address& address) {
  const bool holds_booleans = b_.function().objects[address.object].space >= ir::Space::shared;
  if (type != ir::Type::b1 || holds_booleans) return b_.load(type, address);
  return b_.with(Op::ne, b_.load(ir::Type::i32, address), 0);
}

Value Memory::load(const Pointer& pointer) {
  const Type& type = *pointer.type;
  if (type.is_large()) {
    const bool may_change = std::ranges::any_of(pointer.targets, [&](const Target& target) {
      return !b_.function().objects[target.address.object].is_immutable();
    });
    return may_change ? duplicate(pointer) : Value{&type, {}, pointer};
  }
  Nodes scalars;
  if (pointer.spans_bindings) {
    for (std::uint64_t element = 0; element < type.length; ++element) {
      for (Node* scalar : load(part(pointer, element)).scalars) scalars.push_back(scalar);
    }
    return {&type, std::move(scalars)};
  }
  const std::vector<Leaf> parts = leaves(type, pointer.layout);
  scalars = visit(pointer, parts, [&](const ir::Address& address) {
    Nodes loaded;
    for (const Leaf& leaf : parts) {
      loaded.push_back(load_scalar(leaf.type, moved(address, leaf.offset)));
    }
    return loaded;
  });
  return assemble(type, std::move(scalars));
}

void Memory::store(const Pointer& pointer, const Value& value) {
  if (pointer.type->is_large()) return copy(pointer, value.place);
  if (pointer.spans_bindings) {
    const Pointer temporary = allocate(*pointer.type);
    store(temporary, value);
    for (std::uint64_t element = 0; element < pointer.type->length; ++element) {
      copy(part(pointer, element), part(temporary, element));
    }
    return;
  }
  const Nodes scalars = flatten(value);
  const std::vector<Leaf> parts = leaves(*pointer.type, pointer.layout);
  visit(pointer, {}, [&](const ir::Address& address) {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      b_.store(moved(address, parts[i].offset), scalars[i]);
    }
    return Nodes{};
  });
}

void Memory::copy(const Pointer& to, const Pointer& from) {
  const Type& type = *to.type;
  if (!type.is_large()) return store(to, load(from));
  const auto copy_part = [&](Node* index) {
    const Pointer source = part(from, index);
    copy(part(to, index), source);
  };
  if (type.shape == Shape::array) return for_each_index(type.length, copy_part);
  for (std::uint64_t member = 0; member < type.length; ++member) copy_part(b_.u32(member));
}

void Memory::for_each_index(std::uint64_t count, const std::function<void(Node*)>& fill) {
  const ir::Address counter{b_.function().add_variable(ir::Type::i32)};
  b_.store(counter, b_.u32(0));
  b_.block([&](Node* done) {
    b_.loop({}, [&](Node&) {
      Node* index = b_.load(ir::Type::i32, counter);
      b_.when(b_.binary(Op::ule, b_.u32(count), index), [&] { b_.exit(done); });
      if (!b_.reachable()) return;
      fill(index);
      b_.store(counter, b_.with(Op::add, index, 1));
      b_.append(Op::repeat);
    });
  });
}

Value Memory::duplicate(const Pointer& from) {
  Value value{from.type, {}, allocate(*from.type), true};
  copy(value.place, from);
  return value;
}

Value Memory::zero(const Type& type) { return load({&type}); }

}  // namespace heddle::cpu::reader
