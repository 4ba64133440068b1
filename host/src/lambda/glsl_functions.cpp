#include "glsl_functions.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "glsl_library.hpp"

namespace heddle::detail {
namespace {

// clang-format off
/// An operator or a function's name for each operation, from `TraceOp::negate` on.
constexpr std::string_view operation_names[] = {
    "-", "~", "!", "||",
    "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>",
    "<", "<=", "==", "!=", "mix", "bit_cast", "length",
    "abs", "min", "max", "floor", "ceil", "trunc", "round", "fmod", "copysign", "fma", "sqrt",
    "inversesqrt", "isnan", "isinf",
    "exp", "exp2", "log", "log2", "log10", "pow", "sin", "cos", "tan", "asin", "acos", "atan",
    "atan2", "sinh", "cosh", "tanh",
    "popcount", "countl_zero", "countr_zero",
    "atomicAdd", "atomicMin", "atomicMax", "atomicAnd", "atomicOr", "atomicXor", "atomicExchange",
    "atomicCompSwap"};
// clang-format on

constexpr std::size_t name_index(TraceOp op) {
  return static_cast<std::size_t>(op) - static_cast<std::size_t>(TraceOp::negate);
}
static_assert(std::size(operation_names) == name_index(TraceOp::atomic_compare_exchange) + 1);

const LibraryFunction* find_in_library(std::string_view name, ScalarType type) {
  const auto* found = std::ranges::find_if(glsl_library, [&](const LibraryFunction& each) {
    return each.name == name && (each.type == type || each.type == ScalarType::none);
  });
  return found == std::end(glsl_library) ? nullptr : found;
}

std::string_view bit_cast_name(ScalarType from, ScalarType to) {
  switch (to) {
    case ScalarType::int32: return "floatBitsToInt";
    case ScalarType::uint32: return "floatBitsToUint";
    case ScalarType::int64: return "doubleBitsToInt64";
    case ScalarType::uint64: return "doubleBitsToUint64";
    case ScalarType::float32:
      return from == ScalarType::int32 ? "intBitsToFloat" : "uintBitsToFloat";
    default: return from == ScalarType::int64 ? "int64BitsToDouble" : "uint64BitsToDouble";
  }
}

std::string call_text(std::string_view function, std::span<const std::string> operands) {
  std::string text = fmt::format("{}(", function);
  for (const std::string& operand : operands) {
    text.append(without_brackets(operand)).append(&operand == &operands.back() ? ")" : ", ");
  }
  return text;
}

}  // namespace

std::string_view without_brackets(std::string_view text) {
  return text.starts_with('(') ? text.substr(1, text.size() - 2) : text;
}

void GlslFunctions::define(std::string_view name, ScalarType type) {
  const LibraryFunction& function = *find_in_library(name, type);
  if (!defined_.emplace(function.name, type).second) return;
  const std::string_view text = function.text;
  for (std::size_t at = text.find("h_"); at != text.npos; at = text.find("h_", at + 1)) {
    const std::string_view called = text.substr(at + 2, text.find('(', at) - at - 2);
    if (find_in_library(called, type) != nullptr) define(called, type);
  }
  for (const char& c : text) definitions_ += c == '$' ? to_string(type) : std::string_view(&c, 1);
  definitions_ += '\n';
}

std::string GlslFunctions::expression(TraceOp op, ScalarType type, ScalarType result,
                                      std::span<const std::string> operands) {
  std::string_view name = operation_names[name_index(op)];
  const bool real = type == ScalarType::float32 || type == ScalarType::float64;
  switch (op) {
    case TraceOp::select: return call_text(name, std::array{operands[2], operands[1], operands[0]});
    case TraceOp::bit_cast: return call_text(bit_cast_name(type, result), operands);
    case TraceOp::remainder:
      if (type == ScalarType::int32 || type == ScalarType::int64) name = "remainder";
      break;
    case TraceOp::min:
    case TraceOp::max:
      if (!real) return call_text(name, operands);
      break;
    case TraceOp::popcount:
      if (type == ScalarType::uint32) name = "bitCount";
      break;
    default: break;
  }
  if (find_in_library(name, type) != nullptr) {
    define(name, type);
    return call_text(fmt::format("h_{}", name), operands);
  }
  if (name.front() >= 'a' && name.front() <= 'z') return call_text(name, operands);
  if (operands.size() == 1) return fmt::format("({}{})", name, operands[0]);
  return fmt::format("({} {} {})", operands[0], name, operands[1]);
}

}  // namespace heddle::detail
