#pragma once

#include <functional>

#include "compiler/compile.hpp"
#include "compiler/ir/function.hpp"

namespace heddle::cpu {

/// Told of each step once it has run.
using StepObserver = std::function<void(std::string_view step, const ir::Function&)>;

/// Takes a shader to the form that the emitter reads. `lanes` is 0 to have it chosen.
[[nodiscard]] ir::Function vectorise(const sdk::shader::Shader& shader,
                                     const CompileOptions& options, std::uint32_t lanes,
                                     const StepObserver& observe);

}  // namespace heddle::cpu
