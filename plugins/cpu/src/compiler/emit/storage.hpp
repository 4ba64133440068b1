#pragma once

#include <map>

#include "compiler/emit/lanes.hpp"

namespace heddle::cpu::emit {

/// Where the entry's arguments, the objects and the saved values lie. Scratch memory is handed out
/// as it is first needed.
class Storage {
 public:
  Storage(Lanes& lanes, const ir::Function& function);

  /// The index of the running vector's first invocation.
  Value vector_base = nullptr;
  /// How many invocations the running workgroup or span has, and the span's row.
  Value invocations = nullptr;
  Value row = nullptr;

  [[nodiscard]] const ir::Object& object(const ir::Node& node) const {
    return function_.objects[node.object];
  }
  /// Of the node's object.
  Value base(const ir::Node& node);
  Value size(const ir::Node& node);
  /// The address of the running vector's copy of a saved value.
  Value saved(std::uint64_t index);
  [[nodiscard]] bool saves_each_lane(std::uint64_t index) const {
    return function_.saved[index].level == ir::Level::lane;
  }
  /// Where scalar accesses that are out of bounds go.
  Value zeros();
  Value sink();

  Value group_count(std::uint64_t axis);
  Value stop_flag();
  /// Room for the values of any one probe.
  Value probe_values();
  /// A field of the entry's arguments.
  Value argument(LLVMTypeRef type, std::size_t offset);

  [[nodiscard]] std::uint64_t scratch_size() const { return scratch_size_; }

 private:
  Value range_field(const ir::Object& bound, LLVMTypeRef type, std::size_t offset);
  Value reserve(std::uint64_t size);
  Value own_copy(Value first, std::uint64_t bytes_per_lane);
  Value constant_data(std::span<const std::byte> contents);

  Lanes& lanes_;
  Code& code_;
  const ir::Function& function_;
  /// With one region, each vector finishes before the next starts, and they can share their arrays.
  bool vectors_overlap_;
  std::map<std::uint32_t, Value> bases_;
  std::map<std::uint64_t, Value> saved_;
  Value zeros_ = nullptr;
  Value sink_ = nullptr;
  Value probe_values_ = nullptr;
  std::uint64_t scratch_size_ = 0;
};

}  // namespace heddle::cpu::emit
