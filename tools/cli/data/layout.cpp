#include "cli/data/layout.hpp"

#include <algorithm>

namespace heddle::cli {
namespace {

bool is_array(const Field& field) {
  return field.kind == Field::Kind::array || field.kind == Field::Kind::runtime_array;
}

/// The number that a flat list fills at `index`, or nothing past the end.
std::optional<Component> number_at(const Layout& layout, std::uint64_t index) {
  if (index < layout.head.size()) return layout.head[index];
  const std::uint64_t rest = index - layout.head.size(), each = layout.element_numbers.size();
  if (each == 0 || rest / each >= layout.length.value_or(UINT64_MAX)) return std::nullopt;
  const Component& number = layout.element_numbers[rest % each];
  return Component{number.type, layout.size_for(rest / each) + number.offset};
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

std::uint64_t Layout::least_size_for(std::uint64_t elements) const {
  if (elements > 0) return size_for(elements - 1) + element->size();
  std::uint64_t end = 0;
  for (const Component& number : head) end = std::max(end, number.offset + size_of(number.type));
  return end;
}

bool Layout::agrees_with(const Layout& other) const {
  // Two sequences that repeat, and agree for as long as both periods together, agree for ever.
  const std::uint64_t enough = numbers_for(1) + other.numbers_for(1);
  for (std::uint64_t index = 0; index <= enough; ++index) {
    const auto mine = number_at(*this, index), theirs = number_at(other, index);
    if (!mine || !theirs) break;
    if (mine->type != theirs->type || mine->offset != theirs->offset) return false;
  }
  return true;
}

std::uint64_t Layout::elements_in(std::uint64_t size) const {
  if (!element || size < head_size) return 0;
  return std::min((size - head_size) / stride, length.value_or(UINT64_MAX));
}

}  // namespace heddle::cli
