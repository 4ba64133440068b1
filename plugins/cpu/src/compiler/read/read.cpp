#include "compiler/read/read.hpp"

#include "compiler/read/control_flow.hpp"
#include "compiler/read/variables.hpp"

namespace heddle::cpu {
namespace {

void check_execution_modes(const reader::Context& context) {
  for (const reader::Instruction mode : context.module.execution_modes()) {
    if (mode[1] == spv::ExecutionModeRoundingModeRTZ) {
      context.refuse("the execution mode RoundingModeRTZ");
    }
    if (mode[1] == spv::ExecutionModeDenormFlushToZero) {
      context.refuse("the execution mode DenormFlushToZero");
    }
  }
}

}  // namespace

ir::Function read(const sdk::shader::Shader& shader, std::uint32_t subgroup_size) {
  ir::Function function;
  function.workgroup_size = shader.workgroup_size;
  reader::Context context(shader.spirv, function, subgroup_size);
  check_execution_modes(context);
  reader::declare_globals(context, shader.description);
  reader::read_entry_point(context);
  return function;
}

}  // namespace heddle::cpu
