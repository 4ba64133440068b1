#include "kernels/grid_part.hpp"

#include <fmt/core.h>

#include "graph/recorder.hpp"

namespace heddle::detail {
namespace {

void check_part(const GridPart& part, Dim3 grid, const DeviceInfo& device) {
  const auto fits = [&](std::uint32_t Dim3::* axis) {
    return std::uint64_t{part.first.*axis} + part.count.*axis <= grid.*axis;
  };
  if (!fits(&Dim3::x) || !fits(&Dim3::y) || !fits(&Dim3::z)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the part does not lie inside the grid of {} x {} x {} workgroups",
                            grid.x, grid.y, grid.z));
  }
  if (part.count != grid && !device.has(Feature::partial_dispatch)) {
    throw Error(ErrorCode::unsupported,
                "the device lacks partial_dispatch, and so cannot run a part of a grid");
  }
}

/// Push constants come last, so every other binding's index is its slot.
std::size_t slot_named(const Parameters& parameters, const std::string& name) {
  const Parameter parameter = parameters.at(name);
  if (parameter.kind != Parameter::Kind::buffer) {
    throw Error(ErrorCode::invalid_argument, fmt::format("'{}' is not a storage buffer", name));
  }
  return static_cast<std::size_t>(parameter.binding - parameters.bindings.data());
}

std::vector<BufferUse> touched_by(const GridPart& part, const Parameters& parameters,
                                  std::span<const BufferUse> buffers, std::uint64_t alignment) {
  std::vector<std::size_t> slots;
  for (const TouchedBytes& each : part.touched) {
    slots.push_back(slot_named(parameters, each.parameter));
  }
  std::vector<BufferUse> touched;
  for (const BufferUse& whole : buffers) {
    const Range all = whole.region.range;
    // A misaligned slice goes through a temporary, every byte of it.
    if (std::ranges::count(slots, whole.slot) == 0 || all.begin % alignment != 0) {
      touched.push_back(whole);
      continue;
    }
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const TouchedBytes& bytes = part.touched[i];
      const auto access =
          static_cast<Access>(static_cast<int>(bytes.access) & static_cast<int>(whole.access));
      const std::uint64_t begin = all.begin + std::min(bytes.offset, all.size());
      const Range range{begin, begin + std::min(bytes.size, all.end - begin)};
      if (slots[i] != whole.slot || access == Access::none || range.size() == 0) continue;
      touched.push_back({{whole.region.storage, range}, access, whole.slot});
    }
  }
  return touched;
}

}  // namespace

Event issue_part(const KernelHandle& kernel, Launch launch, const GridPart& part) {
  if (Recorder::of(*kernel.core) != nullptr) {
    throw Error(ErrorCode::invalid_argument, "a graph cannot record a part of a grid");
  }
  const DeviceInfo& device = kernel.target.channel().device.info();
  check_part(part, launch.grid, device);
  std::vector<BufferUse> touched =
      touched_by(part, kernel.compiled->parameters, launch.buffers, device.binding_alignment);
  launch.part = Launch::Part{part.first, part.count, touched};
  return plan_launch(kernel.core->shared_from_this(), kernel.target, launch);
}

}  // namespace heddle::detail
