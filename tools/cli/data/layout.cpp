#include "cli/data/layout.hpp"

#include <algorithm>

namespace heddle::cli {
namespace {

bool is_array(const Field& field) {
  return field.kind == Field::Kind::array || field.kind == Field::Kind::runtime_array;
}

}  // namespace

Layout::Layout(std::span<const Field> members) {
  const auto last = std::ranges::max_element(members, {}, &Field::offset);
  for (const Field& member : members) {
    if (&member == &*last && is_array(member) && member.stride > 0) {
      element = &member.children.front();
      element_numbers = element->components();
      stride = member.stride;
      if (member.kind == Field::Kind::array && !member.specialised_length) length = member.length;
      head_size = std::max(head_size, member.offset);
      continue;
    }
    for (const Component& number : member.components()) {
      head.push_back({number.type, member.offset + number.offset});
    }
    head_size = std::max(head_size, member.offset + member.size());
  }
  if (!element) length = 0;
}

bool Layout::has_structs() const {
  const Field* inner = element;
  while (inner && is_array(*inner)) inner = &inner->children.front();
  return inner && inner->kind == Field::Kind::structure;
}

ScalarType Layout::number_type() const {
  std::optional<ScalarType> type;
  for (const auto* part : {&head, &element_numbers}) {
    for (const Component& number : *part) {
      if (type.value_or(number.type) != number.type) return ScalarType::none;
      type = number.type;
    }
  }
  return type.value_or(ScalarType::none);
}

std::uint64_t Layout::size_for(std::uint64_t elements) const {
  return head_size + checked_product(elements, stride);
}

std::uint64_t Layout::numbers_for(std::uint64_t elements) const {
  return head.size() + checked_product(elements, element_numbers.size());
}

std::uint64_t Layout::elements_in(std::uint64_t size) const {
  if (!element || size < head_size) return 0;
  return std::min((size - head_size) / stride, length.value_or(UINT64_MAX));
}

}  // namespace heddle::cli
