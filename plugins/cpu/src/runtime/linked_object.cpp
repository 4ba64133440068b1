#include "runtime/linked_object.hpp"

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>

#include <heddle/sdk/error.hpp>

#include "llvm_target.hpp"
#include "maths/functions.hpp"
#include "runtime/library_calls.hpp"

namespace heddle::cpu {
namespace {

std::string take_message(LLVMErrorRef error) {
  const std::unique_ptr<char, decltype(&LLVMDisposeErrorMessage)> message(
      LLVMGetErrorMessage(error), LLVMDisposeErrorMessage);
  return message.get();
}

void* find_symbol(std::string_view symbol, Isa isa) {
  return symbol.starts_with(maths::symbol_prefix)
             ? maths::find_function(isa, symbol.substr(maths::symbol_prefix.size()))
             : find_library_call(symbol);
}

/// Defines those of the wanted symbols that the plugin provides. `context` points to the `Isa`.
LLVMErrorRef define_symbols(LLVMOrcDefinitionGeneratorRef, void* context, LLVMOrcLookupStateRef*,
                            LLVMOrcLookupKind, LLVMOrcJITDylibRef library,
                            LLVMOrcJITDylibLookupFlags, LLVMOrcCLookupSet wanted,
                            std::size_t count) noexcept {
  for (const LLVMOrcCLookupSetElement& symbol : std::span(wanted, count)) {
    const void* address =
        find_symbol(LLVMOrcSymbolStringPoolEntryStr(symbol.Name), *static_cast<Isa*>(context));
    if (address == nullptr) continue;
    LLVMOrcRetainSymbolStringPoolEntry(symbol.Name);
    LLVMOrcCSymbolMapPair definition{
        symbol.Name,
        {reinterpret_cast<LLVMOrcExecutorAddress>(address),
         {LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable, 0}}};
    LLVMOrcMaterializationUnitRef unit = LLVMOrcAbsoluteSymbols(&definition, 1);
    if (LLVMErrorRef error = LLVMOrcJITDylibDefine(library, unit)) {
      LLVMOrcDisposeMaterializationUnit(unit);
      return error;
    }
  }
  return LLVMErrorSuccess;
}

}  // namespace

LinkedObject::LinkedObject(std::span<const std::byte> object, Isa isa) {
  const auto check = [this](LLVMErrorRef error) {
    if (error == nullptr) return;
    // A failed lookup only says that it failed; the cause has been reported before.
    const std::string message = take_message(error);
    throw sdk::Error(HEDDLE_STATUS_INTERNAL,
                     "cannot load the kernel's code: " + (reports_.empty() ? message : reports_));
  };

  initialise_llvm_target();
  LLVMOrcLLJITRef jit = nullptr;
  check(LLVMOrcCreateLLJIT(&jit, nullptr));
  jit_.reset(jit);
  LLVMOrcExecutionSessionSetErrorReporter(
      LLVMOrcLLJITGetExecutionSession(jit),
      [](void* reports, LLVMErrorRef error) {
        *static_cast<std::string*>(reports) += take_message(error);
      },
      &reports_);

  // The generator runs only during the one lookup below, so it may point at an argument.
  LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(jit);
  LLVMOrcJITDylibAddGenerator(
      library, LLVMOrcCreateCustomCAPIDefinitionGenerator(define_symbols, &isa, nullptr));
  LLVMMemoryBufferRef bytes = LLVMCreateMemoryBufferWithMemoryRangeCopy(
      reinterpret_cast<const char*>(object.data()), object.size(), "kernel");
  check(LLVMOrcLLJITAddObjectFile(jit, library, bytes));

  LLVMOrcExecutorAddress address = 0;
  check(LLVMOrcLLJITLookup(jit, &address, entry_symbol));
  entry_ = reinterpret_cast<Entry>(address);
}

void LinkedObject::Dispose::operator()(LLVMOrcOpaqueLLJIT* jit) const noexcept {
  if (LLVMErrorRef error = LLVMOrcDisposeLLJIT(jit)) LLVMConsumeError(error);
}

}  // namespace heddle::cpu
