#include "cli/data/unpack.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include <fmt/format.h>

#include "cli/data/npy.hpp"
#include "cli/data/pack.hpp"

namespace heddle::cli {
namespace {

std::string opaque(std::uint64_t size) { return fmt::format("'|V{}'", size); }

/// NumPy's type and shape for a member, or opaque bytes if its numbers are mixed or have gaps.
std::string member_text(const Field& member) {
  const std::vector<Component> numbers = member.components();
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const ScalarType type = numbers.front().type;
    if (numbers[i].type != type || numbers[i].offset != i * size_of(type)) break;
    if (i + 1 < numbers.size()) continue;
    return npy_text(type) + (i == 0 ? "" : ", " + npy_text(Shape{numbers.size()}));
  }
  return opaque(member.size());
}

/// NumPy's description of a struct, padding included.
std::string record_text(const Field& element, std::uint64_t stride) {
  if (element.kind != Field::Kind::structure) return opaque(stride);
  std::vector<std::string> parts;
  std::uint64_t end = 0;
  const auto pad_to = [&](std::uint64_t offset) {
    if (offset > end) parts.push_back(fmt::format("('', {})", opaque(offset - end)));
  };
  for (const Field& member : element.children) {
    // A name from SPIR-V may be missing or hold anything, and this text is Python.
    const bool plain =
        !member.name.empty() && std::ranges::all_of(member.name, [](unsigned char c) {
          return std::isalnum(c) || c == '_';
        });
    if (!plain || member.offset < end) return opaque(stride);
    pad_to(member.offset);
    parts.push_back(fmt::format("('{}', {})", member.name, member_text(member)));
    end = member.offset + member.size();
  }
  pad_to(stride);
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

/// Mixed numbers become doubles, which hold every type but the 64-bit integers.
ScalarType saved_type(const Layout& layout) {
  if (const ScalarType type = layout.number_type(); type != ScalarType::none) return type;
  layout.for_each_number(layout.size_for(1), [](ScalarType type, std::uint64_t) {
    if (type != ScalarType::int64 && type != ScalarType::uint64) return;
    throw UsageError("no array holds 64-bit integers beside other types; save it as .bin");
  });
  return ScalarType::float64;
}

}  // namespace

std::vector<Scalar> unpack_numbers(const Layout& layout, ByteSpan bytes) {
  std::vector<Scalar> numbers;
  layout.for_each_number(bytes.size(), [&](ScalarType type, std::uint64_t offset) {
    numbers.push_back(Scalar::load(type, &bytes[offset]));
  });
  return numbers;
}

Array saved_form(const Layout& layout, std::uint64_t size, const Data* given) {
  if (const auto* file = std::get_if<Array>(given); file && is_verbatim(*given, layout)) {
    return {file->shape, file->type, file->record, file->record_size};
  }
  if (size < layout.head_size) {
    throw UsageError("the buffer has {} bytes, and this block needs {}", size, layout.head_size);
  }
  const std::uint64_t elements = layout.elements_in(size);
  Array form;
  if (layout.has_structs()) {
    if (!layout.head.empty()) return {.shape = {size}, .type = ScalarType::uint8};
    form = {.shape = {elements},
            .record = record_text(*layout.element, layout.stride),
            .record_size = layout.stride};
  } else if (layout.head.empty() && layout.element_numbers.size() > 1) {
    form = {.shape = {elements, layout.element_numbers.size()}, .type = saved_type(layout)};
  } else {
    form = {.shape = {layout.numbers_for(elements)}, .type = saved_type(layout)};
  }
  const std::optional<Shape> shape = given ? shape_of(*given) : std::nullopt;
  if (shape && item_count(*shape) == item_count(form.shape)) form.shape = *shape;
  return form;
}

Array unpack(const Layout& layout, ByteSpan bytes, Array form) {
  if (layout.has_structs() || !form.record.empty()) {
    const ByteSpan whole = bytes.first(item_count(form.shape) * form.item_size());
    form.bytes.assign(whole.begin(), whole.end());
    return form;
  }
  const std::size_t each = size_of(form.type);
  form.bytes.resize(item_count(form.shape) * each);
  std::byte* next = form.bytes.data();
  layout.for_each_number(bytes.size(), [&](ScalarType type, std::uint64_t offset) {
    Scalar::load(type, &bytes[offset]).convert(form.type).store(next);
    next += each;
  });
  return form;
}

Picture to_picture(const Array& numbers, ScalarType sample) {
  const std::size_t from = size_of(numbers.type), to = size_of(sample);
  const std::uint64_t count = item_count(numbers.shape);
  const double brightest = sample == ScalarType::uint8 ? UINT8_MAX : UINT16_MAX;
  Picture picture{.samples = {.shape = numbers.shape, .type = sample, .bytes = Bytes(count * to)}};
  for (std::uint64_t i = 0; i < count; ++i) {
    const double value =
        std::round(Scalar::load(numbers.type, &numbers.bytes[i * from]).as<double>());
    const double kept = std::fmin(std::fmax(value, 0), brightest);
    picture.clipped += kept == value ? 0 : 1;
    Scalar(kept).convert(sample).store(&picture.samples.bytes[i * to]);
  }
  return picture;
}

}  // namespace heddle::cli
