#include "glsl_types.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <fmt/core.h>

#include <heddle/error.hpp>

namespace heddle::detail {
namespace {

using TypeKind = TracedType::Kind;

std::span<const TracedMember> members_of(const TracedType& type) {
  return {type.members, type.members != nullptr ? type.count : 0};
}

/// A C++ name may be a keyword of GLSL's, or have characters that it does not allow.
std::string safe_name(char prefix, std::size_t number, std::string_view name) {
  std::string result = fmt::format("{}{}_", prefix, number);
  std::ranges::copy_if(name.substr(0, 64), std::back_inserter(result), [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
  });
  return result;
}

std::string_view vector_prefix(ScalarType type) {
  constexpr std::array prefixes{"",  "b",   "i8",  "u8",  "i16", "u16", "i",
                                "u", "i64", "u64", "f16", "",    "d"};
  return prefixes[static_cast<std::size_t>(type)];
}

/// With a sign in brackets, so that it can follow any operator.
template <class T>
std::string decimal(T value, std::string_view suffix) {
  std::string text = fmt::format("{}", value);
  if (std::is_floating_point_v<T> && text.find_first_of(".e") == text.npos) text += ".0";
  text += suffix;
  return text.front() == '-' ? "(" + text + ")" : text;
}

}  // namespace

std::string GlslTypes::name_of(ScalarType type) {
  sized_numbers_ |= size_of(type) != 4 && type != ScalarType::float64;
  return std::string(to_string(type));
}

std::string GlslTypes::name_of(const TracedType& type) {
  switch (type.kind) {
    case TypeKind::number: return name_of(type.scalar);
    case TypeKind::structure: return struct_name(type);
    case TypeKind::vector:
      static_cast<void>(name_of(*type.element));
      return fmt::format("{}vec{}", vector_prefix(type.element->scalar), type.count);
    default:
      std::string name = name_of(*type.element);
      return name.insert(std::min(name.find('['), name.size()), fmt::format("[{}]", type.count));
  }
}

std::size_t GlslTypes::alignment_of(const TracedType& type) {
  if (type.kind == TypeKind::array) return alignment_of(*type.element);
  if (type.kind != TypeKind::structure) return type.size;
  std::size_t alignment = 1;
  for (const TracedMember& member : members_of(type)) {
    alignment = std::max(alignment, alignment_of(*member.type));
  }
  return alignment;
}

/// What std430 would not leave by itself, as after `alignas`. It is in words where it can be, since
/// not every device stores bytes.
std::string GlslTypes::padding(std::size_t from, std::size_t to, std::size_t alignment) {
  if (round_up_to(from, alignment) == to) return {};
  const bool words = to % 4 == 0 && round_up_to(from, 4) < to;
  return fmt::format("  {} padding{}[{}];\n",
                     name_of(words ? ScalarType::uint32 : ScalarType::uint8), from,
                     words ? (to - round_up_to(from, 4)) / 4 : to - from);
}

std::string GlslTypes::struct_name(const TracedType& type) {
  if (const auto found = known_.find(&type); found != known_.end()) return found->second;
  std::vector<TracedMember> members(members_of(type).begin(), members_of(type).end());
  std::ranges::sort(members, {}, &TracedMember::offset);
  std::string body;
  std::size_t end = 0;
  for (const TracedMember& member : members) {
    const std::size_t alignment = alignment_of(*member.type);
    if (member.offset % alignment != 0 || type.size % alignment != 0) {
      throw Error(
          ErrorCode::invalid_argument,
          fmt::format("{} is packed, and a kernel needs its member '{}' aligned to {} bytes",
                      type.name, member.name, alignment));
    }
    body += padding(end, member.offset, alignment);
    body += fmt::format("  {} {};\n", name_of(*member.type), member_name(type, member.offset));
    end = member.offset + member.type->size;
  }
  body += padding(end, type.size, alignment_of(type));
  const auto [entry, added] =
      structs_.try_emplace(body, safe_name('S', structs_.size(), type.name));
  if (added) declarations_ += fmt::format("struct {} {{\n{}}};\n", entry->second, body);
  return known_[&type] = entry->second;
}

std::string GlslTypes::member_name(const TracedType& whole, std::size_t offset) {
  const char* name = std::ranges::find(members_of(whole), offset, &TracedMember::offset)->name;
  // Only a `Vec` has both members and an element.
  return whole.element != nullptr ? name : safe_name('m', offset, name);
}

void GlslTypes::require_storable(const TracedType& type) {
  if (type.scalar == ScalarType::boolean) {
    throw Error(ErrorCode::invalid_argument,
                "a bool in a struct, vector or array has one byte in C++ and four in a kernel; use "
                "an integer type for it");
  }
  if (type.element != nullptr) require_storable(*type.element);
  for (const TracedMember& member : members_of(type)) require_storable(*member.type);
}

std::string GlslTypes::literal(ScalarType type, std::uint64_t bits) {
  const std::string name = name_of(type);
  const Scalar value = Scalar::load(type, &bits);
  switch (type) {
    case ScalarType::boolean: return bits != 0 ? "true" : "false";
    case ScalarType::uint32: return decimal(bits, "u");
    case ScalarType::uint64: return decimal(bits, "ul");
    case ScalarType::int32:
      return bits == 1U << 31 ? "int(0x80000000u)" : decimal(value.as<int>(), "");
    case ScalarType::int64:
      return bits == 1ULL << 63 ? "int64_t(0x8000000000000000ul)"
                                : decimal(value.as<std::int64_t>(), "l");
    case ScalarType::float16:
      return fmt::format("float16_t({})",
                         literal(ScalarType::float32, Scalar(value.as<float>()).bits()));
    case ScalarType::float32: {
      const auto number = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
      if (bits == 0 || std::isnormal(number)) return decimal(number, "");
      return fmt::format("uintBitsToFloat({:#x}u)", bits);
    }
    case ScalarType::float64: {
      // glslang takes numbers near the ends of the range for 0 or infinity.
      const auto number = std::bit_cast<double>(bits);
      if (bits == 0 || (std::abs(number) > 1e-200 && std::abs(number) < 1e200)) {
        return decimal(number, "lf");
      }
      return fmt::format("packDouble2x32(uvec2({:#x}u, {:#x}u))", bits & UINT32_MAX, bits >> 32);
    }
    default: return fmt::format("{}({})", name, value.as<int>());
  }
}

}  // namespace heddle::detail
