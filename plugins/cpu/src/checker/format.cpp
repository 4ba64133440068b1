#include "checker/format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

namespace heddle::cpu::checker {
namespace {

/// Of a width or a precision.
constexpr std::size_t longest_field = 256;

/// `%[flags][width][.precision][vN][length]letter`
struct Conversion {
  std::string_view flags;
  std::size_t width = 0;
  std::optional<std::size_t> precision;
  char letter = 0;

  [[nodiscard]] bool has(char flag) const { return flags.find(flag) != std::string_view::npos; }
  [[nodiscard]] bool is_among(std::string_view letters) const {
    return letters.find(letter) != std::string_view::npos;
  }
};

std::string_view take_any(std::string_view& text, std::string_view letters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

std::size_t take_number(std::string_view& text) {
  std::size_t number = 0;
  for (const char digit : take_any(text, "0123456789")) {
    number = std::min(10 * number + static_cast<std::size_t>(digit - '0'), longest_field);
  }
  return number;
}

/// Removes the conversion from the text, which starts after its `%`, if there is a valid one.
std::optional<Conversion> take_conversion(std::string_view& text) {
  std::string_view rest = text;
  Conversion conversion{.flags = take_any(rest, "-+ #0"), .width = take_number(rest)};
  if (!take_any(rest, ".").empty()) conversion.precision = take_number(rest);
  // The argument's own type says how many components and bits it has.
  if (!take_any(rest, "v").empty()) take_number(rest);
  take_any(rest, "hl");
  if (rest.empty()) return std::nullopt;
  conversion.letter = rest[0];
  if (!conversion.is_among("diuoxXaAeEfFgG")) return std::nullopt;
  text = rest.substr(1);
  return conversion;
}

std::string_view sign_of(const Conversion& conversion, bool is_negative) {
  if (is_negative) return "-";
  if (conversion.has('+')) return "+";
  return conversion.has(' ') ? " " : "";
}

std::string pad(const Conversion& conversion, std::string_view prefix, std::string_view digits,
                bool may_pad_with_zeros) {
  const std::size_t room =
      conversion.width - std::min(conversion.width, prefix.size() + digits.size());
  if (conversion.has('-')) return fmt::format("{}{}{}", prefix, digits, std::string(room, ' '));
  return conversion.has('0') && may_pad_with_zeros
             ? fmt::format("{}{}{}", prefix, std::string(room, '0'), digits)
             : fmt::format("{}{}{}", std::string(room, ' '), prefix, digits);
}

std::string format_real(Conversion conversion, double value) {
  if (conversion.is_among("diuoxX")) conversion.letter = 'g';
  std::string field = conversion.has('#') ? "{:#" : "{:";
  if (conversion.precision || !conversion.is_among("aA")) {
    field += fmt::format(".{}", conversion.precision.value_or(6));
  }
  const std::string digits =
      fmt::format(fmt::runtime(field + conversion.letter + '}'), std::fabs(value));
  return pad(conversion, sign_of(conversion, std::signbit(value)), digits, std::isfinite(value));
}

std::string format_integer(const Conversion& conversion, PrintedType type, std::uint64_t bits) {
  const std::uint64_t top = std::uint64_t{1} << (type.bits - 1);
  const bool is_signed = conversion.is_among("di") ||
                         (!conversion.is_among("uoxX") && type.kind == PrintedType::signed_integer);
  const bool is_negative = is_signed && (bits & top) != 0;
  const std::uint64_t magnitude = is_negative ? 2 * top - bits : bits;
  if (!conversion.is_among("diuoxX")) {
    return format_real(conversion, (is_negative ? -1 : 1) * static_cast<double>(magnitude));
  }
  const char base = conversion.is_among("oxX") ? conversion.letter : 'd';
  const std::string digits =
      fmt::format(fmt::runtime(std::string("{:0>{}") + base + '}'), magnitude,
                  std::max<std::size_t>(conversion.precision.value_or(1), 1));
  std::string prefix(is_signed ? sign_of(conversion, is_negative) : "");
  if (conversion.has('#') && magnitude != 0 && base != 'd') {
    prefix = base == 'o' ? std::string("0") : std::string{'0', base};
  }
  return pad(conversion, prefix, digits, !conversion.precision);
}

std::string format_component(const Conversion& conversion, PrintedType type, std::uint64_t bits) {
  if (type.kind != PrintedType::real) return format_integer(conversion, type, bits);
  return format_real(conversion, type.bits == 64
                                     ? std::bit_cast<double>(bits)
                                     : std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
}

}  // namespace

std::string format_message(std::string_view format, std::span<const PrintedType> arguments,
                           std::span<const std::uint64_t> values) {
  std::string text;
  while (!format.empty()) {
    const char next = format[0];
    format.remove_prefix(1);
    std::optional<Conversion> conversion;
    if (next == '%' && format.starts_with('%')) {
      format.remove_prefix(1);
    } else if (next == '%' && !arguments.empty()) {
      conversion = take_conversion(format);
    }
    if (!conversion) {
      text += next;
      continue;
    }
    const PrintedType type = arguments[0];
    for (std::size_t i = 0; i < type.components; ++i) {
      text += (i == 0 ? "" : ", ") + format_component(*conversion, type, values[i]);
    }
    arguments = arguments.subspan(1);
    values = values.subspan(type.components);
  }
  return text;
}

}  // namespace heddle::cpu::checker
