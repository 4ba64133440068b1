// The text of the files that embedding writes.
#pragma once

#include <span>

#include "sources.hpp"

namespace heddle::embed {

struct EmbeddedKernel {
  std::string function;
  KernelDefinition definition;
  /// Among `Sources::files`.
  std::size_t file;
};

/// "blur_comp" for "shaders/blur.comp". With its extension, a name is never a keyword.
[[nodiscard]] std::string function_for(const std::filesystem::path& file);

[[nodiscard]] std::string header_text(std::string_view space,
                                      std::span<const EmbeddedKernel> kernels);
[[nodiscard]] std::string source_text(std::string_view space,
                                      std::span<const EmbeddedKernel> kernels,
                                      const Sources& sources);

/// A rule for Make or Ninja.
[[nodiscard]] std::string dependency_text(const std::string& output, const Sources& sources);

}  // namespace heddle::embed
