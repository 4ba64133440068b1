// Pointers and values, and moving the one through the other.
#pragma once

#include <memory>
#include <string_view>

#include "compiler/ir/builder.hpp"
#include "compiler/read/types.hpp"

namespace heddle::cpu::reader {

struct Origin;

struct Target {
  ir::Node* condition;
  ir::Address address;
};

/// Leads to the one target whose condition holds. Without one it reads zeros and drops writes.
struct Pointer {
  const Type* type = nullptr;  ///< What it points to.
  Layout layout;
  std::vector<Target> targets;
  /// It points to an array of blocks, and each target is an element.
  bool spans_bindings = false;
  /// Only in a checked kernel.
  std::shared_ptr<const Origin> origin;
};

struct Value {
  const Type* type = nullptr;
  ir::Nodes scalars;  ///< Unless it is a pointer or large.
  Pointer place;      ///< A pointer itself, or the unchanging memory that holds a large value.
  bool owns_place = false;
};

class Memory {
 public:
  explicit Memory(ir::Builder& builder) : b_(builder) {}

  Pointer whole(std::uint32_t object, const Type& type, Layout layout = {});
  /// A new variable of each invocation.
  Pointer allocate(const Type& type, std::string_view name = {});
  /// Lets variable pointers of a storage class lead into an object.
  void expose(spv::StorageClass storage, std::uint32_t object, Layout layout);

  /// A member, element, column or component. A negative index is out of bounds.
  Pointer part(const Pointer& pointer, ir::Node* index);
  Pointer part(const Pointer& pointer, std::uint64_t index) { return part(pointer, b_.u64(index)); }
  /// Moves a pointer of the given type by a signed number of array elements.
  Pointer advance(const Value& pointer, ir::Node* count);
  /// The bytes between the array elements that a pointer steps over.
  static std::uint64_t step(const Value& pointer);

  /// In bytes, as 64 bits.
  ir::Node* offset_of(const ir::Address& address);

  Value load(const Pointer& pointer);
  void store(const Pointer& pointer, const Value& value);
  /// The types must have the same structure.
  void copy(const Pointer& to, const Pointer& from);
  /// A large value in memory of its own.
  Value duplicate(const Pointer& from);
  Value zero(const Type& type);

  /// To and from the scalars of a value that is not large, be it a pointer or not.
  ir::Nodes flatten(const Value& value);
  Value assemble(const Type& type, ir::Nodes scalars);

  /// Runs `access` on the target that applies. Gives what it returns, or else zeros of `types`.
  ir::Nodes visit(const Pointer& pointer, const std::vector<Leaf>& types,
                  const std::function<ir::Nodes(const ir::Address&)>& access);

 private:
  struct Exposed {
    Layout layout;
    std::vector<std::uint32_t> objects;
  };

  ir::Node* bounded_index(ir::Node* index, std::uint64_t stride);
  Pointer select_binding(const Pointer& blocks, ir::Node* index);
  ir::Node* load_scalar(ir::Type type, const ir::Address& address);
  void for_each_index(std::uint64_t count, const std::function<void(ir::Node*)>& fill);

  ir::Builder& b_;
  std::map<spv::StorageClass, Exposed> exposed_;
};

}  // namespace heddle::cpu::reader
