#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <heddle/parameters.hpp>

namespace heddle {

/// Keys with their values, in order.
using TextPairs = std::vector<std::pair<std::string, std::string>>;

/// Well-known values of `KernelDefinition::language`. A plugin may offer any other.
namespace language {
inline constexpr std::string_view glsl = "glsl";
inline constexpr std::string_view spirv = "spirv";
inline constexpr std::string_view hlsl = "hlsl";
/// OpenCL C, which the example backend takes.
inline constexpr std::string_view opencl = "opencl";
}  // namespace language

namespace detail {
/// How the algorithms reach a device with `Feature::primitives`. The source is a
/// `heddle_primitive_request` of the plugin ABI.
inline constexpr std::string_view primitive_language = "primitive";
}  // namespace detail

class NativeCall;

/// Does a kernel's work for the invocations of one call. See <heddle/native_call.hpp>. Many threads
/// call it at once, and what it throws fails the launch with `kernel_failed`. It must neither hold
/// nor use a handle of a runtime's, but for an analyser.
using NativeFunction = std::function<void(const NativeCall& call)>;

/// One `#include` that a compile has met. Later releases may add fields at the end.
struct IncludeRequest {
  std::string_view name;  ///< As it is written.
  std::string_view from;  ///< The including file's path, or the name of a definition with none.
  bool quoted = true;     ///< False for `<name>`.
};

/// The answer to one.
struct IncludedFile {
  std::string path;  ///< For messages. It is the same for every spelling of one file.
  std::string content;
};

/// Gives the file, or nothing to have it sought in the configuration's include paths. It is called
/// on any thread, also to confirm a cached kernel. What it throws fails the compile.
using IncludeFunction = std::function<std::optional<IncludedFile>(const IncludeRequest& request)>;

/// A kernel's source, independent of any device. A value: copies are cheap and independent. A
/// setter invalidates the references that getters gave.
class HEDDLE_API KernelDefinition {
 public:
  /// `source` is text, or for SPIR-V the module's bytes.
  KernelDefinition(std::string name, std::string source,
                   std::string_view language = language::glsl);
  KernelDefinition(const KernelDefinition&) = default;
  KernelDefinition& operator=(const KernelDefinition&) = default;

  /// Reads a file now, or throws `unreadable_file`. The name is the file's, up to its extension.
  /// The language is SPIR-V for ".spv", HLSL for ".hlsl", OpenCL C for ".cl" and otherwise GLSL.
  [[nodiscard]] static KernelDefinition from_file(const std::string& path);

  /// What messages and `[kernels.NAME]` settings call the kernel.
  [[nodiscard]] const std::string& name() const noexcept;
  KernelDefinition& set_name(std::string name);

  /// The source, as it was given.
  [[nodiscard]] const std::string& source() const noexcept;

  /// The source's file, or empty. Compile errors name it, and `#include "..."` looks beside it.
  [[nodiscard]] const std::string& path() const noexcept;
  KernelDefinition& set_path(std::string path);

  /// Serves includes from memory, in place of the folder beside `path`; empty by default.
  [[nodiscard]] const IncludeFunction& include_function() const noexcept;
  KernelDefinition& set_include_function(IncludeFunction function);

  /// The function to run; "main" by default.
  [[nodiscard]] const std::string& entry_point() const noexcept;
  KernelDefinition& set_entry_point(std::string entry_point);

  /// One of a device's `DeviceInfo::languages`. It is kept in lower case.
  [[nodiscard]] const std::string& language() const noexcept;
  KernelDefinition& set_language(std::string_view language);

  /// Free-form text that is handed to the plugin with the source.
  [[nodiscard]] const TextPairs& metadata() const noexcept;
  [[nodiscard]] std::optional<std::string> metadata(std::string_view key) const;
  KernelDefinition& set_metadata(std::string key, std::string value);

  /// The parameters of a kernel in a language that its plugin cannot reflect; null if none were
  /// declared. They are ignored where the plugin reflects.
  [[nodiscard]] const Parameters* declared_parameters() const noexcept;
  KernelDefinition& declare_parameters(Parameters parameters);

  /// What the CPU runs in place of the source; empty by default. The source still gives the
  /// parameters and the workgroup size, and other devices run it.
  [[nodiscard]] const NativeFunction& native_function() const noexcept;
  KernelDefinition& set_native_function(NativeFunction function);

 private:
  friend detail::Internals;
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace heddle
