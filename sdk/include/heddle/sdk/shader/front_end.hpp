// The shader front end: gives GLSL, HLSL and SPIR-V to any backend that can run SPIR-V.
// Link Heddle::shader. Any threads may call these at once.
#pragma once

#include <heddle/sdk/compiler.hpp>

namespace heddle::sdk::shader {

/// The languages that `translate` takes.
[[nodiscard]] std::vector<std::string> languages();

/// Changes with the libraries that the front end is built on. Make it part of a device's identity.
[[nodiscard]] std::string identity();

/// Does the whole of `Device::translate`: compiles, validates and reflects. Throws `Error`.
[[nodiscard]] Translation translate(const TranslateRequest& request);

/// A module with nothing left open.
struct Shader {
  /// Valid, unoptimised Vulkan SPIR-V in native byte order, with names and source lines. It has one
  /// entry point and no specialisation constant or expression over one, and its `LocalSize` is
  /// `workgroup_size`. Its only resources are storage buffers, uniform buffers, fixed-size arrays
  /// of those, and push constants.
  std::vector<std::uint32_t> spirv;
  /// Its name in `spirv`.
  std::string entry_point;
  /// Has the bindings that `translate` described, in the same order.
  Description description;
  Dim3 workgroup_size{};
  /// The bytes of `shared` variables that the entry point uses.
  std::uint64_t shared_memory_size = 0;
};

/// The first step of `Device::compile`: applies the request's constants and block. Throws `Error`.
[[nodiscard]] Shader specialise(const CompileRequest& request);

}  // namespace heddle::sdk::shader
