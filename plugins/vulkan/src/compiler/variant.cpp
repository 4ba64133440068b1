#include "compiler/variant.hpp"

#include <fmt/core.h>

#include "compiler/bindings.hpp"
#include "compiler/launch_block.hpp"
#include "compiler/requirements.hpp"

namespace heddle::vulkan {
namespace {

/// Whether a kernel that asked the device for an array's length might get a wrong one.
bool is_misjudged(const sdk::Slot& slot, const Adapter& adapter) {
  return slot.size == 0 ? adapter.features.robustness.nullDescriptor == VK_FALSE
                        : slot.size % adapter.range_granularity() != 0;
}

bool overlaps_another(const sdk::Slot& slot, const Program& program,
                      const sdk::Dispatch& dispatch) {
  if (slot.size == 0) return false;
  for (const DescriptorBinding& binding : program.bindings) {
    if (binding.uniform) continue;
    for (const sdk::Slot& other : dispatch.slots.subspan(binding.first_slot, binding.count)) {
      if (&other != &slot && other.buffer == slot.buffer &&
          other.offset < slot.offset + slot.size && slot.offset < other.offset + other.size) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

Variant choose_variant(const Program& program, const Adapter& adapter,
                       const sdk::Dispatch& dispatch) {
  if (dispatch.slots.size() != program.slot_count) {
    throw sdk::Error(HEDDLE_STATUS_INVALID_ARGUMENT,
                     fmt::format("the dispatch has {} slots, but the kernel has {} bindings",
                                 dispatch.slots.size(), program.slot_count));
  }
  Variant variant{.reads_launch_block = dispatch.group_count != dispatch.grid};
  for (const DescriptorBinding& binding : program.bindings) {
    if (binding.uniform) continue;
    for (const sdk::Slot& slot : dispatch.slots.subspan(binding.first_slot, binding.count)) {
      check_limit(slot.size, "bytes in one binding", adapter.limits().maxStorageBufferRange,
                  adapter);
      variant.reads_launch_block |= binding.measured && is_misjudged(slot, adapter);
      variant.aliased |= binding.writes && overlaps_another(slot, program, dispatch);
    }
  }
  return variant;
}

Words build_variant(const Program& program, const Adapter& adapter, Variant variant) {
  check_limits(program, adapter, variant.reads_launch_block ? 1 : 0);
  const Words module = variant.reads_launch_block ? read_launch_block(program) : program.spirv;
  return variant.aliased ? alias_all_buffers(module) : module;
}

}  // namespace heddle::vulkan
