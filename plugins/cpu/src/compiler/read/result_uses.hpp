#pragma once

#include <unordered_set>

#include "compiler/read/module.hpp"

namespace heddle::cpu::reader {

/// What a module does with the results of its loads and atomic operations.
class ResultUses {
 public:
  struct Use {
    bool is_used = false;
    /// If its only use is to be chosen by this condition, and the value that chooses it. glslang
    /// loads both variables for `c ? a : b`, and the other load is not the author's.
    Id condition = 0;
    bool chosen_if = true;
  };

  explicit ResultUses(std::span<const std::uint32_t> words);

  [[nodiscard]] const Use& of(Id result) const { return uses_.at(result); }
  /// Whether a branch may depend on it, as one must on a flag that is waited for.
  [[nodiscard]] bool decides(Id result) const { return deciding_.contains(result); }

 private:
  void note_uses(Instruction instruction);
  void use(Id result, Use how);
  void note_flow(Instruction instruction, std::vector<Id>& decisions);

  std::unordered_map<Id, Use> uses_;
  /// The variable that each access chain leads into.
  std::unordered_map<Id, Id> roots_;
  /// What each result is made from, and what is stored in each variable.
  std::unordered_map<Id, std::vector<Id>> sources_;
  std::unordered_set<Id> deciding_;
};

}  // namespace heddle::cpu::reader
