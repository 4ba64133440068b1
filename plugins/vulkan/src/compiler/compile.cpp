#include "compiler/compile.hpp"

#include <algorithm>

#include <heddle/sdk/archive.hpp>
#include <heddle/sdk/shader/front_end.hpp>

#include "compiler/bindings.hpp"
#include "compiler/requirements.hpp"
#include "compiler/semantics.hpp"

namespace heddle::vulkan {

Program compile(const sdk::CompileRequest& request, const Adapter& adapter) {
  const sdk::shader::Shader shader = sdk::shader::specialise(request);
  // Optimising is left to the driver: the SPIR-V optimiser folds away NaN and infinity.
  Program program{.spirv = strip_non_semantic(shader.spirv),
                  .entry_point = shader.entry_point,
                  .shared_memory_size = static_cast<std::uint32_t>(
                      std::min<std::uint64_t>(shader.shared_memory_size, UINT32_MAX)),
                  .workgroup_size = shader.workgroup_size,
                  .optimise = request.optimisation != HEDDLE_OPTIMISE_NONE,
                  .check_bounds = request.check_bounds && adapter.checks_bounds()};
  check_features(program.spirv, adapter);
  pack_bindings(program, shader.description);
  check_limits(program, adapter);
  program.subgroup = choose_subgroup(adapter, {.workgroup_size = program.workgroup_size,
                                               .required_size = request.subgroup_size,
                                               .observable = uses_subgroups(program.spirv)});

  if (program.check_bounds) program.spirv = clamp_indices(program.spirv);
  // No GPU traps on a division, so only software devices pay for the guard.
  if (adapter.properties.core.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) {
    program.spirv = guard_division(program.spirv);
  }
  program.spirv = saturate_tanh(program.spirv);
  program.spirv = preserve_special_floats(program.spirv, adapter.properties.v12);
  return program;
}

namespace {

/// The one list of what device code holds, in order.
template <class AnyProgram, class Visit>
void for_each_field(AnyProgram& program, Visit visit) {
  [&](auto&... fields) { (visit(fields), ...); }(
      program.spirv, program.entry_point, program.bindings, program.slot_count,
      program.push_constant_size, program.shared_memory_size, program.workgroup_size,
      program.subgroup.size, program.subgroup.pinned, program.subgroup.full, program.optimise,
      program.check_bounds);
}

}  // namespace

sdk::Bytes encode(const Program& program) {
  sdk::ArchiveWriter writer;
  for_each_field(program, [&](const auto& field) { writer.write(field); });
  return writer.take();
}

Program decode(std::span<const std::byte> code) {
  sdk::ArchiveReader reader(code);
  Program program;
  for_each_field(program, [&]<class Field>(Field& field) { field = reader.read<Field>(); });
  if (!reader.at_end() || program.spirv.size() < sdk::shader::header_words ||
      program.spirv[0] != spv::MagicNumber) {
    throw sdk::Error(HEDDLE_STATUS_INVALID_ARGUMENT, "the stored code is not the Vulkan backend's");
  }
  return program;
}

}  // namespace heddle::vulkan
