#pragma once

#include <set>

#include <heddle/abi/compiler.h>
#include <heddle/kernel_configuration.hpp>

namespace heddle::detail {

/// Reads the files that one translation includes.
class Includer {
 public:
  Includer(const KernelDefinition& definition, const KernelConfiguration& configuration);

  [[nodiscard]] heddle_includer get() { return {this, read}; }

 private:
  static heddle_status read(void* context, heddle_string name, heddle_string from,
                            heddle_include_kind kind, const heddle_sink* path,
                            const heddle_sink* content, const heddle_sink* error) noexcept;

  /// The file's canonical path.
  [[nodiscard]] std::string find(const std::string& name, const std::string& from,
                                 heddle_include_kind kind);

  const std::vector<std::string>& folders_;
  /// The names that are files. A source with no path has no folder to look in.
  std::set<std::string> files_;
};

}  // namespace heddle::detail
