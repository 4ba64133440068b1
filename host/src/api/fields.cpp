#include <algorithm>

#include <fmt/core.h>

#include "kernels/layout.hpp"

namespace heddle {
namespace {

/// What GLSL puts before "vec" and "mat".
std::string_view prefix_of(ScalarType type) {
  constexpr std::string_view prefixes[] = {"",  "b",   "i8",  "u8",  "i16", "u16", "i",
                                           "u", "i64", "u64", "f16", "",    "d"};
  return size_of(type) != 0 ? prefixes[static_cast<std::size_t>(type)] : "";
}

}  // namespace

std::string Field::type_name() const {
  std::string lengths;
  const Field* field = this;
  while ((field->kind == Kind::array || field->kind == Kind::runtime_array) &&
         !field->children.empty()) {
    lengths += field->kind == Kind::array ? fmt::format("[{}]", field->length) : "[]";
    field = &field->children.front();
  }
  if (field->kind != Kind::number) return "struct" + lengths;
  const std::string_view prefix = prefix_of(field->scalar);
  if (field->columns > 1) {
    return fmt::format("{}mat{}{}{}", prefix, field->columns,
                       field->rows == field->columns ? "" : fmt::format("x{}", field->rows),
                       lengths);
  }
  if (field->rows > 1) return fmt::format("{}vec{}{}", prefix, field->rows, lengths);
  return std::string(to_string(field->scalar)) + lengths;
}

std::uint64_t Field::size() const noexcept {
  if (kind == Kind::number) {
    return std::uint64_t{columns - 1} * column_stride + std::uint64_t{rows - 1} * row_stride +
           size_of(scalar);
  }
  if (kind == Kind::runtime_array || (kind == Kind::array && length == 0)) return 0;
  std::uint64_t end = 0;
  for (const Field& child : children) end = std::max(end, child.offset + child.size());
  return kind == Kind::array ? (length - 1) * stride + end : end;
}

std::vector<Component> Field::components() const {
  std::vector<Component> all;
  detail::for_each_component(*this, 0, [&](Component component) { all.push_back(component); });
  return all;
}

const Field* View::runtime_array() const noexcept {
  const bool has_one = !members.empty() && members.back().kind == Field::Kind::runtime_array;
  return has_one ? &members.back() : nullptr;
}

}  // namespace heddle
