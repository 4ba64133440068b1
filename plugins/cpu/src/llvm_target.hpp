#pragma once

#include <llvm-c/Target.h>

namespace heddle::cpu {

/// Registers this machine's architecture with LLVM. Registering is not thread-safe, so everything
/// that needs the target calls this and none of LLVM's own functions for it.
inline void initialise_llvm_target() {
  [[maybe_unused]] static const bool done = [] {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    return true;
  }();
}

}  // namespace heddle::cpu
