#include "objects.hpp"

#include <memory>

#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/TargetMachine.h>

#include "entry.hpp"
#include "llvm_target.hpp"

namespace heddle::cpu {
namespace {

template <class T>
auto own(T* handle, void (*dispose)(T*)) {
  return std::unique_ptr<T, void (*)(T*)>(handle, dispose);
}

}  // namespace

sdk::Bytes assemble(const std::string& declarations, const std::string& body, Isa isa) {
  const std::string text = declarations + "\ndefine void @" + entry_symbol +
                           "(ptr %arguments, ptr %scratch, i32 %begin, i32 %end, i32 %y, i32 %z) " +
                           "nounwind {\n" + body + "\nret void\n}";
  initialise_llvm_target();
  const auto context = own(LLVMContextCreate(), LLVMContextDispose);
  LLVMModuleRef module = nullptr;
  char* message = nullptr;
  if (LLVMParseIRInContext(context.get(),
                           LLVMCreateMemoryBufferWithMemoryRangeCopy(text.data(), text.size(), ""),
                           &module, &message) != 0) {
    throw std::runtime_error(message);
  }

  constexpr std::array processors = {"", "x86-64-v2", "x86-64-v3", "x86-64-v4", ""};
  const auto triple = own(LLVMGetDefaultTargetTriple(), LLVMDisposeMessage);
  LLVMTargetRef target = nullptr;
  if (LLVMGetTargetFromTriple(triple.get(), &target, &message) != 0) {
    throw std::runtime_error(message);
  }
  const auto machine = own(
      LLVMCreateTargetMachine(target, triple.get(), processors.at(static_cast<std::size_t>(isa)),
                              "", LLVMCodeGenLevelLess, LLVMRelocPIC, LLVMCodeModelSmall),
      LLVMDisposeTargetMachine);
  LLVMMemoryBufferRef emitted = nullptr;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine.get(), module, LLVMObjectFile, &message,
                                          &emitted) != 0) {
    throw std::runtime_error(message);
  }
  const auto object = own(emitted, LLVMDisposeMemoryBuffer);
  const auto* start = reinterpret_cast<const std::byte*>(LLVMGetBufferStart(object.get()));
  return {start, start + LLVMGetBufferSize(object.get())};
}

sdk::Error error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const sdk::Error& error) {
    return error;
  }
  throw std::logic_error("no error was thrown");
}

}  // namespace heddle::cpu
