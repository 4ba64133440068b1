#pragma once

#include "compiler/read/module.hpp"

namespace heddle::cpu::reader {

/// What can be told of variables and values from all their uses, which saves copying arrays.
class Usage {
 public:
  Usage(const Module& module, std::span<const std::uint32_t> words);

  /// The constant that is all that a private array, matrix or struct is ever given, or 0.
  [[nodiscard]] Id fixed_contents(Id variable) const;
  /// Whether a result is certain to have one use only, in the block that defines it.
  [[nodiscard]] bool is_used_once(Id result) const { return mentions_[result].count == 2; }

 private:
  struct Mentions {
    Id block = 0;
    std::uint32_t count = 0;
  };

  void count_mentions(Instruction instruction, Id block);
  void follow_pointers(const Module& module, Instruction instruction);
  void note_write(Id pointer, Id constant);

  std::vector<Mentions> mentions_;
  /// The variable that each pointer into a candidate comes from.
  std::unordered_map<Id, Id> roots_;
  /// For each candidate that is written, its constant, or 0 if it may hold anything else.
  std::unordered_map<Id, Id> contents_;
};

}  // namespace heddle::cpu::reader
