// Short ways to call the front end, and to look at what it gives.
#pragma once

#include <map>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <heddle/sdk/shader/front_end.hpp>
#include <heddle/sdk/shader/spirv.hpp>

namespace heddle::sdk::shader {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr heddle_status failed = HEDDLE_STATUS_COMPILE_FAILED;
constexpr heddle_status unsupported = HEDDLE_STATUS_UNSUPPORTED;

/// Its name in messages is "kernel".
struct Source {
  std::string text;
  std::string language = "glsl";
  std::string entry_point = "main";
  Pairs defines;
  Pairs metadata;
  std::map<std::string, std::string, std::less<>> files;
};

/// Has the version on line 1, `uint y[]` at binding 0 on line 2, `globals` on line 3, and `body` on
/// line 4. It states no workgroup size.
Source glsl(std::string_view body, std::string_view globals = "");
/// The same, with a workgroup of 4.
Source hlsl(std::string_view body, std::string_view globals = "");
/// A module from assembly text.
Source spirv(std::string_view assembly, std::uint32_t minor_version = 3);
/// The assembly of a kernel that declares `%uint`, `%int` and `%bool`.
std::string assembly(std::string_view annotations, std::string_view declarations,
                     std::string_view code = "");

Translation translate(const Source& source);
Description describe(const Source& source);

/// Translates and specialises, and fails the test unless the result is valid, with no constant
/// left.
Shader build(const Source& source, const std::vector<heddle_constant_value>& constants = {},
             std::optional<Dim3> block = {});

/// Why `build` throws. It fails the test unless it does, with this status.
std::string refusal(heddle_status status, const Source& source,
                    const std::vector<heddle_constant_value>& constants = {},
                    std::optional<Dim3> block = {});

/// Each binding as "set.number[element] blocks access", such as "0.1 A,B rw".
std::vector<std::string> bindings(const Source& source);

/// The bits of the constant that each `OpStore` of one stores, with a composite's parts in a row.
std::vector<std::uint64_t> stored_constants(const Shader& shader);

std::size_t count(const Shader& shader, spv::Op opcode);
std::string repeat(std::string_view text, std::size_t times);

}  // namespace heddle::sdk::shader
