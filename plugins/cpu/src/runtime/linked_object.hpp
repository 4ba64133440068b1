#pragma once

#include <memory>
#include <span>
#include <string>

#include "entry.hpp"
#include "isa.hpp"

struct LLVMOrcOpaqueLLJIT;

namespace heddle::cpu {

/// A compiled kernel's ELF object, relocated and executable. Each has a linker to itself, so
/// kernels load in parallel, and destroying one gives all of its memory back.
class LinkedObject {
 public:
  /// `isa` picks the maths functions that the object is linked to. Throws `sdk::Error`.
  LinkedObject(std::span<const std::byte> object, Isa isa);

  [[nodiscard]] Entry entry() const noexcept { return entry_; }

 private:
  struct Dispose {
    void operator()(LLVMOrcOpaqueLLJIT* jit) const noexcept;
  };

  /// What the linker reports on the side. It outlives the linker, which holds its address.
  std::string reports_;
  std::unique_ptr<LLVMOrcOpaqueLLJIT, Dispose> jit_;
  Entry entry_ = nullptr;
};

}  // namespace heddle::cpu
