#include "compiler/emit/code.hpp"

#include <array>
#include <bit>

namespace heddle::cpu::emit {

unsigned length(Value value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0;
}

LLVMTypeRef shaped_like(LLVMTypeRef element, Value like) {
  return length(like) == 0 ? element : LLVMVectorType(element, length(like));
}

Value integer(LLVMTypeRef type, std::uint64_t value) {
  if (LLVMGetTypeKind(type) != LLVMVectorTypeKind) return LLVMConstInt(type, value, 0);
  Values elements(LLVMGetVectorSize(type), integer(LLVMGetElementType(type), value));
  return LLVMConstVector(elements.data(), static_cast<unsigned>(elements.size()));
}

Code::Code()
    : context_(LLVMContextCreate()),
      module_(LLVMModuleCreateWithNameInContext("kernel", context())),
      builder_(LLVMCreateBuilderInContext(context())) {
  LLVMContextSetDiscardValueNames(context(), 1);
}

LLVMTypeRef Code::int_type(unsigned bits) const { return LLVMIntTypeInContext(context(), bits); }

LLVMTypeRef Code::pointer_type() const { return LLVMPointerTypeInContext(context(), 0); }

void Code::begin_function(const char* name, std::vector<LLVMTypeRef> parameters) {
  LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context()), parameters.data(),
                                      static_cast<unsigned>(parameters.size()), 0);
  function_ = LLVMAddFunction(module(), name, type);
  begin(label());
  const Label body = label();
  end_of_start_ = LLVMBuildBr(*this, body);
  begin(body);
}

void Code::add_attribute(Value function, unsigned index, std::string_view name,
                         std::uint64_t value) const {
  const unsigned kind = LLVMGetEnumAttributeKindForName(name.data(), name.size());
  LLVMAddAttributeAtIndex(function, index, LLVMCreateEnumAttribute(context(), kind, value));
}

Value Code::at_start(const std::function<Value()>& build) {
  const Label here = LLVMGetInsertBlock(*this);
  if (here == LLVMGetInstructionParent(end_of_start_)) return build();
  LLVMPositionBuilderBefore(*this, end_of_start_);
  const Value value = build();
  begin(here);
  return value;
}

Value Code::variable(LLVMTypeRef type) {
  return at_start([&] { return LLVMBuildAlloca(*this, type, ""); });
}

Label Code::label() { return LLVMAppendBasicBlockInContext(context(), function_, ""); }

void Code::branch(Value condition, Label if_true, Label if_false, bool unlikely) const {
  const Value instruction = LLVMBuildCondBr(*this, condition, if_true, if_false);
  if (!unlikely) return;
  constexpr std::string_view name = "branch_weights";
  constexpr std::string_view kind = "prof";
  std::array weights{LLVMMDStringInContext2(context(), name.data(), name.size()),
                     LLVMValueAsMetadata(u32(1)), LLVMValueAsMetadata(u32(2000))};
  LLVMMetadataRef node = LLVMMDNodeInContext2(context(), weights.data(), weights.size());
  LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(context(), kind.data(), kind.size()),
                  LLVMMetadataAsValue(context(), node));
}

void Code::if_else(Value condition, const std::function<void()>& if_true,
                   const std::function<void()>& if_false, bool unlikely) {
  const Label yes = label();
  const Label no = label();
  const Label done = label();
  branch(condition, yes, no, unlikely);
  begin(yes);
  if_true();
  jump(done);
  begin(no);
  if_false();
  jump(done);
  begin(done);
}

void Code::count(Value first, Value end, std::uint64_t step,
                 const std::function<void(Value)>& body) {
  if (LLVMIsAConstantInt(end) != nullptr && LLVMConstIntGetZExtValue(end) <= step)
    return body(first);
  const Value counter = variable(LLVMTypeOf(first));
  store(first, counter);
  const Label top = label();
  jump(top);
  begin(top);
  const Value current = get(counter);
  body(current);
  const Value next = LLVMBuildNUWAdd(*this, current, integer(LLVMTypeOf(first), step), "");
  store(next, counter);
  const Label done = label();
  branch(LLVMBuildICmp(*this, LLVMIntULT, next, end, ""), top, done);
  begin(done);
}

Value Code::call(Value callee, Values arguments) const {
  return LLVMBuildCall2(*this, LLVMGlobalGetValueType(callee), callee, arguments.data(),
                        static_cast<unsigned>(arguments.size()), "");
}

Value Code::intrinsic(std::string_view name, std::vector<LLVMTypeRef> overloads,
                      Values arguments) const {
  const unsigned id = LLVMLookupIntrinsicID(name.data(), name.size());
  return call(LLVMGetIntrinsicDeclaration(module(), id, overloads.data(), overloads.size()),
              std::move(arguments));
}

Value Code::advance(Value base, Value index, LLVMTypeRef element) const {
  return LLVMBuildGEP2(*this, element != nullptr ? element : int_type(8), base, &index, 1, "");
}

Value Code::load(LLVMTypeRef type, Value pointer) const {
  const Value instruction = LLVMBuildLoad2(*this, type, pointer, "");
  LLVMSetAlignment(instruction, 1);
  return instruction;
}

Value Code::store(Value value, Value pointer) const {
  const Value instruction = LLVMBuildStore(*this, value, pointer);
  LLVMSetAlignment(instruction, 1);
  return instruction;
}

Value Code::splat(Value scalar, unsigned count) const {
  const Value empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), count));
  const Value first = LLVMBuildInsertElement(*this, empty, scalar, u32(0), "");
  return LLVMBuildShuffleVector(*this, first, empty,
                                LLVMConstNull(LLVMVectorType(int_type(32), count)), "");
}

Value Code::element(Value vector, unsigned index) const {
  return LLVMBuildExtractElement(*this, vector, u32(index), "");
}

Value Code::shuffle(Value a, Value b, unsigned count,
                    const std::function<unsigned(unsigned)>& source) const {
  Values sources(count);
  for (unsigned i = 0; i < count; ++i) sources[i] = u32(source(i));
  return LLVMBuildShuffleVector(*this, a, b != nullptr ? b : LLVMGetPoison(LLVMTypeOf(a)),
                                LLVMConstVector(sources.data(), count), "");
}

Value Code::slice(Value vector, unsigned first, unsigned count) const {
  const unsigned whole = length(vector);
  if (first == 0 && count == whole) return vector;
  return shuffle(vector, nullptr, count, [&](unsigned i) { return (first + i) % whole; });
}

Value Code::concatenate(Values parts) const {
  parts.resize(std::bit_ceil(parts.size()), Value{parts.back()});
  for (; parts.size() > 1; parts.resize(parts.size() / 2)) {
    for (std::size_t i = 0; i < parts.size(); i += 2) {
      parts[i / 2] = shuffle(parts[i], parts[i + 1], 2 * length(parts[i]), std::identity());
    }
  }
  return parts[0];
}

}  // namespace heddle::cpu::emit
