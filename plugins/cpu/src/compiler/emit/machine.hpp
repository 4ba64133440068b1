#pragma once

#include <string>

#include <llvm-c/TargetMachine.h>

#include <heddle/abi/compiler.h>
#include <heddle/sdk/values.hpp>

#include "compiler/emit/code.hpp"
#include "isa.hpp"

namespace heddle::cpu::emit {

/// LLVM's optimiser and code generator for one instruction set.
class Machine {
 public:
  /// `narrow_vectors` says whether the kernel has vectors of 8- or 16-bit numbers.
  Machine(Isa isa, bool has_lse, heddle_optimisation optimisation, bool narrow_vectors);

  /// Call it before anything is emitted.
  void adopt(LLVMModuleRef module) const;
  void optimise(LLVMModuleRef module) const;
  [[nodiscard]] sdk::Bytes object(LLVMModuleRef module) const;
  [[nodiscard]] std::string assembly(LLVMModuleRef module) const;

 private:
  [[nodiscard]] std::string generate(LLVMModuleRef module, LLVMCodeGenFileType type) const;

  heddle_optimisation optimisation_;
  Owned<LLVMTargetMachineRef, LLVMDisposeTargetMachine> machine_;
};

[[nodiscard]] std::string print(LLVMModuleRef module);

}  // namespace heddle::cpu::emit
