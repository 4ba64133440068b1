#pragma once

#include <iterator>

#include <llvm-c/Support.h>
#include <llvm-c/Target.h>

namespace heddle::cpu {

/// Registers this machine's architecture with LLVM. Registering is not thread-safe, so everything
/// that needs the target calls this and none of LLVM's own functions for it.
inline void initialise_llvm_target() {
  [[maybe_unused]] static const bool done = [] {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    // LLVM is linked privately, so its options are this plugin's alone.
    constexpr const char* options[] = {
        "heddle",
        // It would move a sum's additions past the bounds tests of all its terms, and spill those.
        "-disable-machine-sink",
#if defined(__x86_64__)
        // On Skylake a loop is a tenth slower if a branch of it touches a 32-byte boundary.
        "-x86-branches-within-32B-boundaries",
        "-x86-experimental-pref-innermost-loop-alignment=6",
        // The parts of a bounds test are quicker as branches that are never taken than as flags.
        "-x86-br-merging-base-cost=-1",
#endif
    };
    LLVMParseCommandLineOptions(std::size(options), options, nullptr);
    return true;
  }();
}

}  // namespace heddle::cpu
