#include "compiler/emit/machine.hpp"

#include <stdexcept>

#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "llvm_target.hpp"

namespace heddle::cpu::emit {
namespace {

using Message = Owned<char*, LLVMDisposeMessage>;

// The IR is vectorised and simplified already, so few passes pay. InstCombine is left out: it is
// the slowest, and it narrows masks to bits.
constexpr const char* quick_passes = "function(mem2reg,simplifycfg)";
constexpr const char* full_passes =
    "function(mem2reg,instsimplify,early-cse,simplifycfg,loop-mssa(loop-rotate,licm),"
    "loop(indvars,loop-deletion),instsimplify,early-cse<memssa>,simplifycfg,adce)";

const char* processor(Isa isa) {
  switch (isa) {
    case Isa::sse42: return "x86-64-v2";
    case Isa::avx2: return "x86-64-v3";
    case Isa::avx512: return "x86-64-v4";
    default: return "";
  }
}

const char* features(Isa isa, bool has_lse, bool narrow_vectors) {
  if (has_lse) return "+lse";
  // Without this LLVM expands each AVX2 gather into a branch for every lane.
  if (isa == Isa::avx2) return "+fast-gather";
  // With it, LLVM joins the masks of a vector's registers into one, and parts them at every use.
  return isa == Isa::avx512 && !narrow_vectors ? "-avx512bw" : "";
}

/// `call` reports failure as LLVM does: by returning true, with a message.
void check(const std::function<LLVMBool(char**)>& call) {
  char* text = nullptr;
  const bool failed = call(&text) != 0;
  const Message message(text);
  if (failed) throw std::logic_error(std::string("LLVM: ") + text);
}

}  // namespace

Machine::Machine(Isa isa, bool has_lse, heddle_optimisation optimisation, bool narrow_vectors)
    : optimisation_(optimisation) {
  initialise_llvm_target();
  const Message triple(LLVMGetDefaultTargetTriple());
  LLVMTargetRef target = nullptr;
  check([&](char** error) { return LLVMGetTargetFromTriple(triple.get(), &target, error); });
  const LLVMCodeGenOptLevel level =
      optimisation == HEDDLE_OPTIMISE_NONE ? LLVMCodeGenLevelLess : LLVMCodeGenLevelDefault;
  machine_.reset(LLVMCreateTargetMachine(target, triple.get(), processor(isa),
                                         features(isa, has_lse, narrow_vectors), level,
                                         LLVMRelocPIC, LLVMCodeModelSmall));
}

void Machine::adopt(LLVMModuleRef module) const {
  LLVMSetTarget(module, Message(LLVMGetTargetMachineTriple(machine_.get())).get());
  const Owned<LLVMTargetDataRef, LLVMDisposeTargetData> layout(
      LLVMCreateTargetDataLayout(machine_.get()));
  LLVMSetModuleDataLayout(module, layout.get());
}

void Machine::optimise(LLVMModuleRef module) const {
  // A fault of ours must be an error, and not a crash inside LLVM.
  check([&](char** error) { return LLVMVerifyModule(module, LLVMReturnStatusAction, error); });
  const Owned<LLVMPassBuilderOptionsRef, LLVMDisposePassBuilderOptions> options(
      LLVMCreatePassBuilderOptions());
  const char* passes = optimisation_ == HEDDLE_OPTIMISE_NONE ? quick_passes : full_passes;
  if (LLVMErrorRef error = LLVMRunPasses(module, passes, machine_.get(), options.get())) {
    const Owned<char*, LLVMDisposeErrorMessage> message(LLVMGetErrorMessage(error));
    throw std::logic_error(std::string("LLVM: ") + message.get());
  }
}

std::string Machine::generate(LLVMModuleRef module, LLVMCodeGenFileType type) const {
  LLVMMemoryBufferRef output = nullptr;
  check([&](char** error) {
    return LLVMTargetMachineEmitToMemoryBuffer(machine_.get(), module, type, error, &output);
  });
  const Owned<LLVMMemoryBufferRef, LLVMDisposeMemoryBuffer> owner(output);
  return {LLVMGetBufferStart(output), LLVMGetBufferSize(output)};
}

sdk::Bytes Machine::object(LLVMModuleRef module) const {
  const std::string file = generate(module, LLVMObjectFile);
  const auto bytes = std::as_bytes(std::span(file));
  return {bytes.begin(), bytes.end()};
}

std::string Machine::assembly(LLVMModuleRef module) const {
  // Generating code changes a module.
  const Owned<LLVMModuleRef, LLVMDisposeModule> copy(LLVMCloneModule(module));
  return generate(copy.get(), LLVMAssemblyFile);
}

std::string print(LLVMModuleRef module) { return Message(LLVMPrintModuleToString(module)).get(); }

}  // namespace heddle::cpu::emit
