#pragma once

#include "compiler/read/module.hpp"
#include "probes.hpp"

namespace heddle::cpu::reader {

/// The text of source lines, from the copies of its files that a module carries.
class SourceLines {
 public:
  SourceLines(const Module& module, std::span<const std::uint32_t> words);

  /// Of one of `Module::locations`.
  [[nodiscard]] SourceLine find(const std::string& location) const;

 private:
  void add_file(std::string_view name, std::string_view text);

  std::unordered_map<std::string, std::string> texts_;
};

}  // namespace heddle::cpu::reader
