// Requests to a device's compiler. <heddle/abi/compiler.h> gives the meaning of each field. Views
// in them are valid during the call only.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include <heddle/abi/compiler.h>
#include <heddle/sdk/description.hpp>
#include <heddle/sdk/values.hpp>

namespace heddle::sdk {

struct IncludedFile {
  std::string path;
  std::string content;
};

/// Throws `Error` when the file cannot be found or read.
using Includer =
    std::function<IncludedFile(std::string_view name, std::string_view from, heddle_include_kind)>;

struct TranslateRequest {
  std::string_view language;
  std::string_view source_name;
  std::string_view source;
  std::string_view entry_point = "main";
  Pairs defines;
  Pairs metadata;
  Includer includer;
};

struct Translation {
  Bytes module;
  /// Empty for a language that the plugin cannot reflect.
  std::optional<Description> description;
};

/// Which of its own faults a kernel reports.
enum class Checking : std::uint8_t { off, on, with_nan };

struct CompileRequest {
  std::span<const std::byte> module;
  std::span<const heddle_constant_value> constants;
  std::optional<Dim3> block;
  std::optional<std::uint32_t> subgroup_size;
  /// Never HEDDLE_OPTIMISE_DEFAULT.
  heddle_optimisation optimisation = HEDDLE_OPTIMISE_O2;
  bool check_bounds = true;
  Pairs options;
  /// `off`, unless the device has HEDDLE_FEATURE_CHECKING.
  Checking checking = Checking::off;
};

}  // namespace heddle::sdk
