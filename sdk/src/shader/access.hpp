#pragma once

#include "module.hpp"

namespace heddle::sdk::shader {

/// What the code of a valid module does to each variable, whatever its qualifiers say.
class Accesses {
 public:
  explicit Accesses(const Module& module);

  /// The HEDDLE_ACCESS_ bits for each of the `length` blocks in a variable. A variable that the
  /// code names at all needs its buffers, so each block of it is at least read.
  [[nodiscard]] std::vector<std::uint32_t> of(Id variable, std::size_t length) const;

 private:
  struct Element {
    std::uint64_t index;
    Id pointer;
  };

  void visit(const Module& module, Id function, const Node& node);
  void visit_chain(const Module& module, const Node& chain);
  void propagate();

  /// The access made through each pointer, or through any that is derived from it.
  std::vector<std::uint8_t> access_;
  std::vector<bool> named_;
  /// The pointers that each may be derived from.
  std::unordered_map<Id, std::vector<Id>> sources_;
  /// Pointers into an array of blocks at a constant index. They are left out of `sources_`.
  std::unordered_map<Id, std::vector<Element>> elements_;
};

}  // namespace heddle::sdk::shader
