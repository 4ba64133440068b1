#pragma once

#include "compiler/read/module.hpp"

namespace heddle::cpu::reader {

/// How much of each result a module really uses. glslang loads a whole vector for `v.xy`, and both
/// variables for `c ? a : b`, and the rest of such a load is not the author's access.
class ResultUses {
 public:
  struct Use {
    /// A bit for each of its first 64 components or members that is used; all for the whole.
    std::uint64_t parts = 0;
    /// If its only use is to be chosen by this condition, and the value that chooses it.
    Id condition = 0;
    bool chosen_if = true;
  };

  static constexpr std::uint64_t whole = ~std::uint64_t{0};

  explicit ResultUses(std::span<const std::uint32_t> words);

  /// Of a load or an atomic operation.
  [[nodiscard]] const Use& of(Id result) const { return uses_.at(result); }

 private:
  void note(Instruction instruction);
  void use(Id result, Use how);

  std::unordered_map<Id, Use> uses_;
};

}  // namespace heddle::cpu::reader
