// A thin layer over LLVM's C interface, which compiles many times faster than its C++ one.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <llvm-c/Core.h>

namespace heddle::cpu::emit {

using Value = LLVMValueRef;
using Values = std::vector<Value>;
using Label = LLVMBasicBlockRef;

template <auto Dispose>
struct Disposer {
  void operator()(auto* handle) const { Dispose(handle); }
};

template <typename Handle, auto Dispose>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Disposer<Dispose>>;

/// The elements of a vector, or 0 for a scalar.
unsigned length(Value value);
/// `element`, or a vector of it as long as `like`.
LLVMTypeRef shaped_like(LLVMTypeRef element, Value like);
/// A scalar, or a vector with it in every element.
Value integer(LLVMTypeRef type, std::uint64_t value);

/// A module with one function, and the place in it where instructions are added.
class Code {
 public:
  Code();

  [[nodiscard]] LLVMContextRef context() const { return context_.get(); }
  [[nodiscard]] LLVMModuleRef module() const { return module_.get(); }
  [[nodiscard]] Value function() const { return function_; }
  /// So that it can be passed to LLVM's own instruction builders.
  operator LLVMBuilderRef() const { return builder_.get(); }

  [[nodiscard]] LLVMTypeRef int_type(unsigned bits) const;
  [[nodiscard]] LLVMTypeRef pointer_type() const;
  [[nodiscard]] Value u32(std::uint64_t value) const { return integer(int_type(32), value); }
  [[nodiscard]] Value u64(std::uint64_t value) const { return integer(int_type(64), value); }

  void begin_function(const char* name, std::vector<LLVMTypeRef> parameters);
  void add_attribute(Value function, unsigned index, std::string_view name,
                     std::uint64_t value = 0) const;
  /// Runs `build` at the function's start, so that its result is computed once and seen everywhere.
  Value at_start(const std::function<Value()>& build);
  /// Stack space, which LLVM turns into registers unless it is indexed.
  Value variable(LLVMTypeRef type);

  Label label();
  void begin(Label label) const { LLVMPositionBuilderAtEnd(*this, label); }
  void jump(Label to) const { LLVMBuildBr(*this, to); }
  void branch(Value condition, Label if_true, Label if_false, bool unlikely = false) const;
  void if_else(Value condition, const std::function<void()>& if_true,
               const std::function<void()>& if_false, bool unlikely = false);
  /// Runs `body` for `first`, and then for each step up to but excluding `end`.
  void count(Value first, Value end, std::uint64_t step, const std::function<void(Value)>& body);

  Value binary(LLVMOpcode op, Value a, Value b) const {
    return LLVMBuildBinOp(*this, op, a, b, "");
  }
  Value with(LLVMOpcode op, Value a, std::uint64_t b) const {
    return binary(op, a, integer(LLVMTypeOf(a), b));
  }
  Value compare(LLVMIntPredicate predicate, Value a, std::uint64_t b) const {
    return LLVMBuildICmp(*this, predicate, a, integer(LLVMTypeOf(a), b), "");
  }
  Value select(Value condition, Value a, Value b) const {
    return LLVMBuildSelect(*this, condition, a, b, "");
  }
  /// Of two unsigned integers. Unlike LLVM's intrinsic, it folds constants at once.
  Value least(Value a, Value b) const {
    return select(LLVMBuildICmp(*this, LLVMIntULT, a, b, ""), a, b);
  }
  /// To an element type, keeping the shape.
  Value cast(LLVMOpcode op, Value value, LLVMTypeRef element) const {
    return LLVMBuildCast(*this, op, value, shaped_like(element, value), "");
  }
  Value resize(Value value, unsigned bits) const {
    return LLVMBuildIntCast2(*this, value, shaped_like(int_type(bits), value), 0, "");
  }
  Value call(Value callee, Values arguments) const;
  Value intrinsic(std::string_view name, std::vector<LLVMTypeRef> overloads,
                  Values arguments) const;

  /// `index` elements past `base`, in bytes by default.
  Value advance(Value base, Value index, LLVMTypeRef element = nullptr) const;
  /// Loads and stores assume no alignment.
  Value load(LLVMTypeRef type, Value pointer) const;
  Value store(Value value, Value pointer) const;
  Value get(Value variable) const { return load(LLVMGetAllocatedType(variable), variable); }

  Value splat(Value scalar, unsigned count) const;
  Value element(Value vector, unsigned index) const;
  /// A vector whose element i is element `source(i)` of `a` followed by `b`.
  Value shuffle(Value a, Value b, unsigned count,
                const std::function<unsigned(unsigned)>& source) const;
  /// Wraps round, so it can also lengthen a vector.
  Value slice(Value vector, unsigned first, unsigned count) const;
  /// The parts have one length. The last is repeated to make their number a power of two.
  Value concatenate(Values parts) const;

 private:
  Owned<LLVMContextRef, LLVMContextDispose> context_;
  Owned<LLVMModuleRef, LLVMDisposeModule> module_;
  Owned<LLVMBuilderRef, LLVMDisposeBuilder> builder_;
  Value function_ = nullptr;
  Value end_of_start_ = nullptr;
};

}  // namespace heddle::cpu::emit
