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

/// What an `Includer` found.
struct IncludedFile {
  /// The same for every spelling of one file.
  std::string path;
  std::string content;
};

/// Finds `name`, as written in the file called `from`. Throws `Error` if it cannot be found or
/// read. Use it only on the thread of `Device::translate`, and before that returns.
using Includer =
    std::function<IncludedFile(std::string_view name, std::string_view from, heddle_include_kind)>;

/// Source to make a module of.
struct TranslateRequest {
  std::string_view language;
  std::string_view source_name;
  /// Text, or the bytes of a binary language.
  std::string_view source;
  /// Never empty.
  std::string_view entry_point = "main";
  Pairs defines;
  Pairs metadata;
  Includer includer;
};

/// What `Device::translate` gives.
struct Translation {
  Bytes module;
  /// Empty for a language that the plugin cannot reflect.
  std::optional<Description> description;
};

/// Which of its own faults a kernel reports.
enum class Check : std::uint8_t { off, on, with_nan };

/// A module to make device code of. An empty `block` or `subgroup_size` leaves the choice open.
struct CompileRequest {
  std::span<const std::byte> module;
  std::span<const heddle_constant_value> constants;
  std::optional<Dim3> block;
  std::optional<std::uint32_t> subgroup_size;
  /// Never HEDDLE_OPTIMISE_DEFAULT.
  heddle_optimisation optimisation = HEDDLE_OPTIMISE_O2;
  /// False if the user vouches for every index.
  bool check_bounds = true;
  Pairs options;
  /// `off`, unless the device has HEDDLE_FEATURE_CHECKING.
  Check check = Check::off;
};

}  // namespace heddle::sdk
