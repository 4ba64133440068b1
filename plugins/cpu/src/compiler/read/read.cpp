#include "compiler/read/read.hpp"

#include "compiler/read/control_flow.hpp"
#include "compiler/read/variables.hpp"

namespace heddle::cpu {
namespace {

void read_execution_modes(const reader::Context& context, ir::Function& function) {
  for (const reader::Instruction mode : context.module.execution_modes()) {
    function.keeps_denormals |= mode[1] == spv::ExecutionModeDenormPreserve;
    if (mode[1] == spv::ExecutionModeRoundingModeRTZ) {
      context.refuse("the execution mode RoundingModeRTZ");
    }
    if (mode[1] == spv::ExecutionModeDenormFlushToZero) {
      context.refuse("the execution mode DenormFlushToZero");
    }
  }
}

}  // namespace

ir::Function read(const sdk::shader::Shader& shader, std::uint32_t subgroup_size,
                  sdk::Check checking) {
  ir::Function function;
  function.workgroup_size = shader.workgroup_size;
  reader::Context context(shader.spirv, function, subgroup_size);
  read_execution_modes(context, function);
  reader::declare_globals(context, shader.description);
  std::optional<reader::Checks> checks;
  if (checking != sdk::Check::off) checks.emplace(context, shader.spirv, checking);
  reader::read_entry_point(context, checks ? &*checks : nullptr);
  if (!function.probes.probes.empty()) add_source_lines(context, {context.module, shader.spirv});
  // The processor has one setting for all types, and GPUs do not flush doubles.
  walk(function.body,
       [&](const ir::Node& node) { function.keeps_denormals |= node.type == ir::Type::f64; });
  return function;
}

}  // namespace heddle::cpu
