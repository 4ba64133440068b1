// Turns a format with `{}` placeholders into the steps of calls to `debugPrintfEXT`.
#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include <fmt/core.h>

#include <heddle/error.hpp>
#include <heddle/lambda/print.hpp>

#include "text_code.hpp"

namespace heddle::detail {
namespace {

/// A format that starts with this is an assertion's.
constexpr std::string_view assertion_prefix = "heddle_assert:";

/// glslang's 1,024 bytes, less room for an ending.
constexpr std::size_t longest_format = 1020;

/// The `printf` conversion for what follows the colon in a placeholder, if it suits the type.
std::optional<std::string> conversion_for(std::string_view spec, ScalarType type) {
  const auto take = [&](std::string_view allowed, std::size_t most = 1) {
    const std::string_view taken = spec.substr(0, std::min(spec.find_first_not_of(allowed), most));
    spec.remove_prefix(taken.size());
    return taken;
  };
  constexpr std::string_view digits = "0123456789";
  using enum ScalarType;
  const bool real = type == float16 || type == float32 || type == float64;
  const bool is_unsigned = type == uint8 || type == uint16 || type == uint32 || type == uint64;

  std::string result = take("<>") == "<" ? "%-" : "%";
  if (const std::string_view sign = take("+- "); sign != "-") result += sign;
  result += take("#");
  result += take("0");
  result += take(digits, 2);
  if (real && !take(".").empty()) {
    const std::string_view precision = take(digits, 2);
    if (precision.empty()) return std::nullopt;
    result.append(".").append(precision);
  }
  if (type == int64 || type == uint64) result += 'l';
  const std::string_view letter = take(real ? "aAeEfFgG" : "doxX");
  if (!spec.empty()) return std::nullopt;
  if (!letter.empty() && letter != "d") return result.append(letter);
  return result + (real ? 'g' : is_unsigned ? 'u' : 'd');
}

/// One `print` or assertion. A `print` that is too long for one call goes on in another. Each call
/// would be an assertion of its own, so that is cut short.
class PrintedLine {
 public:
  explicit PrintedLine(bool is_assertion)
      : is_assertion_(is_assertion), format_(is_assertion ? assertion_prefix : "") {}

  void add_text(std::string_view text) {
    for (const char byte : text) {
      const bool plain = (byte >= ' ' && byte <= '~' && byte != text_escape) || byte == '\n';
      add_piece(!plain ? encode_byte(byte) : byte == '%' ? "%%" : std::string(1, byte));
    }
  }

  void add_formatted(std::string_view format, std::span<const Printed> values) {
    const auto refuse = [&](std::string_view reason) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("the format \"{}\" {}", format.substr(0, 200), reason));
    };
    std::size_t placeholders = 0;
    for (std::string_view rest = format; !rest.empty();) {
      if (rest.starts_with("{{") || rest.starts_with("}}")) {
        add_text(rest.substr(0, 1));
        rest.remove_prefix(2);
      } else if (const std::size_t brace = rest.find_first_of("{}"); brace != 0) {
        add_text(rest.substr(0, brace));
        rest.remove_prefix(std::min(brace, rest.size()));
      } else {
        const std::size_t end = rest.find('}');
        if (end == 0 || end == rest.npos) refuse("has a lone brace; write {{ or }} to print one");
        const std::string_view inside = rest.substr(1, end - 1);
        rest.remove_prefix(end + 1);
        if (placeholders++ >= values.size()) continue;
        if ((inside.empty() || inside.front() == ':') &&
            add_value(values[placeholders - 1], inside.substr(inside.empty() ? 0 : 1))) {
          continue;
        }
        refuse(
            fmt::format("cannot show value {} as {{{}}}. A placeholder is {{}} or, for numbers, "
                        "{{:[<][+][#][0][width][.precision][type]}}, with one of d o x X for "
                        "integers, and a precision or one of a e f g for floats",
                        placeholders, inside));
      }
    }
    if (placeholders != values.size()) {
      refuse(fmt::format("has {} placeholder{}, and is given {} value{}", placeholders,
                         placeholders == 1 ? "" : "s", values.size(),
                         values.size() == 1 ? "" : "s"));
    }
  }

  /// The format goes into the steps themselves, since those are the key to the kernel.
  void finish_call() {
    if (!is_assertion_ && format_.starts_with(assertion_prefix)) {
      format_ = encode_byte(format_.front()).append(format_, 1);
    }
    for (std::size_t at = 0; at < format_.size(); at += sizeof(std::uint64_t)) {
      std::uint64_t bytes = 0;
      std::memcpy(&bytes, &format_[at], std::min(sizeof bytes, format_.size() - at));
      trace(TraceOp::print_format, nullptr, {}, bytes);
    }
    for (const TraceId value : values_) trace(TraceOp::print_value, nullptr, {value});
    trace(TraceOp::print);
    format_.clear();
    values_.clear();
  }

 private:
  void add_piece(std::string_view piece, std::optional<TraceId> value = std::nullopt) {
    if (cut_short_) return;
    if (format_.size() + piece.size() > longest_format) {
      if (is_assertion_) {
        format_ += "...";
        cut_short_ = true;
        return;
      }
      format_ += text_escape;
      finish_call();
    }
    format_ += piece;
    if (value) values_.push_back(*value);
  }

  /// False if the spec does not suit it.
  bool add_value(const Printed& value, std::string_view spec) {
    if (value.type == nullptr) {
      add_text(value.text);
      return spec.empty();
    }
    const TracedType& type = *value.type;
    if (type.kind == TracedType::Kind::number) return add_number(type.scalar, value.step, spec);
    const bool is_array = type.kind == TracedType::Kind::array;
    // Only a `Vec` has both members and an element.
    const std::string_view brackets = is_array ? "[]" : type.element != nullptr ? "()" : "{}";
    add_text(brackets.substr(0, 1));
    for (std::size_t i = 0; i < type.count; ++i) {
      if (i != 0) add_text(", ");
      const TracedType* part = is_array ? type.element : type.members[i].type;
      const TraceId step = is_array
                               ? trace(TraceOp::element, part, {value.step, step_as<int>(i)})
                               : trace(TraceOp::member, part, {value.step}, type.members[i].offset);
      if (!add_value({part, step}, spec)) return false;
    }
    add_text(brackets.substr(1));
    return true;
  }

  bool add_number(ScalarType type, TraceId step, std::string_view spec) {
    std::optional<std::string> conversion = conversion_for(spec, type);
    if (!conversion) return false;
    if (type == ScalarType::boolean) {
      step = trace(TraceOp::copy, type_of<int>, {step});
      if (spec.empty()) conversion = std::string{text_escape, '?'} + *conversion;
    }
    add_piece(*conversion, step);
    return true;
  }

  bool is_assertion_;
  bool cut_short_ = false;
  std::string format_;
  std::vector<TraceId> values_;
};

}  // namespace

void trace_print(std::string_view format, std::initializer_list<Printed> values) {
  PrintedLine line(false);
  line.add_formatted(format, {values.begin(), values.size()});
  line.finish_call();
}

void trace_assertion(const Asserted& condition, std::string_view format,
                     std::initializer_list<Printed> values) {
  const std::string_view path = condition.site.file_name();
  trace(TraceOp::begin_if, nullptr, {trace(TraceOp::logical_not, type_of<bool>, {condition.step})});
  PrintedLine line(true);
  line.add_text(fmt::format("{}:{}{}", path.substr(path.rfind('/') + 1), condition.site.line(),
                            format.empty() ? "" : ": "));
  line.add_formatted(format, {values.begin(), values.size()});
  line.finish_call();
  trace(TraceOp::end_block);
}

}  // namespace heddle::detail
