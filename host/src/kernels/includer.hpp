#pragma once

#include <set>

#include <heddle/kernel_configuration.hpp>

#include "kernels/translation.hpp"

namespace heddle::detail {

/// Reads the files that one translation includes, and records each lookup.
class Includer {
 public:
  Includer(const KernelDefinition& definition, const KernelConfiguration& configuration);

  [[nodiscard]] heddle_includer get() { return {this, read}; }

  /// All that the plugin has asked for, in order.
  [[nodiscard]] std::vector<IncludeLookup> take_lookups();

  /// Makes an earlier translation's lookups again, and says whether each gives what it gave then.
  /// That catches an edit, a removal, a link that leads elsewhere and a new file that is found
  /// first, and trusts no file's times.
  [[nodiscard]] bool confirms(const std::vector<IncludeLookup>& earlier);

 private:
  static heddle_status read(void* context, heddle_string name, heddle_string from,
                            heddle_include_kind kind, const heddle_sink* path,
                            const heddle_sink* content, const heddle_sink* error) noexcept;

  /// Gives the file's bytes and fills in the answer, which stays empty if it throws.
  [[nodiscard]] std::string look_up(IncludeLookup& lookup);

  [[nodiscard]] std::optional<IncludedFile> ask_application(const IncludeLookup& lookup) const;

  /// The file's canonical path.
  [[nodiscard]] std::string find(const std::string& name, const std::string& from,
                                 heddle_include_kind kind);

  const IncludeFunction& function_;
  const std::vector<std::string>& folders_;
  /// The names that are files. A source with no path has no folder to look in.
  std::set<std::string> files_;
  std::vector<IncludeLookup> lookups_;
  bool lookup_lost_ = false;
};

}  // namespace heddle::detail
