#pragma once

#include <heddle/sdk/values.hpp>

#include "compiler/editor.hpp"
#include "compiler/subgroups.hpp"

namespace heddle::vulkan {

/// One binding of descriptor set 0, whose number is its position in the program's list. It takes
/// `count` slots of a dispatch, from `first_slot`.
struct DescriptorBinding {
  std::uint32_t first_slot = 0;
  std::uint32_t count = 1;
  bool uniform = false;
  bool writes = false;
  /// The kernel asks for the length of its runtime array.
  bool measured = false;
  /// Stands in for padding, so that equal programs have equal bytes.
  bool reserved = false;
};

/// Device code: all that is needed to make a pipeline, and to dispatch it.
struct Program {
  Words spirv;
  std::string entry_point;
  /// Only those that the kernel uses.
  std::vector<DescriptorBinding> bindings;
  std::uint32_t slot_count = 0;
  /// A multiple of 4.
  std::uint32_t push_constant_size = 0;
  std::uint32_t shared_memory_size = 0;
  sdk::Dim3 workgroup_size{};
  SubgroupChoice subgroup;
  bool optimise = true;
  bool check_bounds = true;
};

}  // namespace heddle::vulkan
