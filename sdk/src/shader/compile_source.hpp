#pragma once

#include <heddle/sdk/compiler.hpp>

#include "module.hpp"
#include "outline.hpp"

namespace heddle::sdk::shader {

struct CompiledSource {
  Words spirv;
  /// What the module calls the entry point that was asked for.
  std::string entry_point;
  Outline outline;
  /// The source states no workgroup size, and no constant stands for it.
  bool size_is_open = false;
};

/// Compiles GLSL or HLSL, with names and source lines. Throws `Error`.
[[nodiscard]] CompiledSource compile_source(const TranslateRequest& request);

}  // namespace heddle::sdk::shader
