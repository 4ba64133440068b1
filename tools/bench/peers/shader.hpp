#pragma once

#include <string>
#include <vector>

#include <heddle/grid.hpp>

namespace heddle::bench {

struct Shader {
  std::vector<std::uint32_t> spirv;
  Dim3 workgroup_size;

  [[nodiscard]] std::string bytes() const {
    return {reinterpret_cast<const char*>(spirv.data()), spirv.size() * sizeof spirv[0]};
  }
};

/// A benchmark kernel, as Shaderc alone compiles it.
Shader compile_shader(const std::string& kernel);

}  // namespace heddle::bench
