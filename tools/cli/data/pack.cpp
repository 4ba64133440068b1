#include "cli/data/pack.hpp"

#include <algorithm>
#include <random>

namespace heddle::cli {
namespace {

const Bytes& bytes_of(const Data& data) {
  const auto* raw = std::get_if<Raw>(&data);
  return raw ? raw->bytes : std::get<Array>(data).bytes;
}

/// Whether `size` is also that of elements with no padding at all, as 60 bytes are five `vec3`s to
/// NumPy and four to a kernel. That is the likelier reading, and would give wrong numbers.
bool could_be_unpadded(std::uint64_t size, const Layout& layout) {
  std::uint64_t each = 0;
  for (const Component& number : layout.element_numbers) each += size_of(number.type);
  return each > 0 && (size - layout.head_size) % each == 0;
}

std::uint64_t verbatim_size(const Data& data, const Layout& layout) {
  const std::uint64_t size = bytes_of(data).size();
  const auto* array = std::get_if<Array>(&data);
  if (array && !array->record.empty() && layout.element && layout.head.empty() &&
      array->record_size != layout.stride) {
    throw UsageError("its records are {} bytes each, and each {} takes {}", array->record_size,
                     layout.element->type_name(), layout.stride);
  }
  const std::uint64_t least = layout.least_size_for(layout.length.value_or(0));
  if (size < least) throw UsageError("it has {} bytes, and the kernel needs {}", size, least);
  // The padding after the last number may be missing. It is added, so that `length()` counts all.
  const std::uint64_t elements =
      layout.length.value_or(layout.elements_in(size + layout.stride - 1));
  const bool lacks_padding = size < layout.size_for(elements);
  if (size < layout.least_size_for(elements) ||
      (lacks_padding && !layout.length && elements > 1 && could_be_unpadded(size, layout))) {
    throw UsageError("its {} bytes are not {}a whole number of {} elements, {} bytes apart", size,
                     layout.head_size ? fmt::format("{} and then ", layout.head_size) : "",
                     layout.element->type_name(), layout.stride);
  }
  return std::max(size, layout.size_for(elements));
}

/// Whether no element of `count` numbers would straddle two rows. That stops an N x 4 array from
/// sliding silently through a `vec3[]`.
bool rows_hold_elements(const Shape& shape, std::uint64_t count) {
  std::uint64_t inner = 1;
  for (auto axis = shape.rbegin(); axis != shape.rend() && inner < count; ++axis) {
    if (inner == 1 && *axis % count == 0) return true;
    inner *= *axis;
  }
  return inner == count;
}

std::uint64_t element_count(const Shape& shape, const Layout& layout) {
  const std::uint64_t count = item_count(shape), head = layout.head.size();
  const std::uint64_t each = layout.element_numbers.size();
  if (layout.length) {
    const std::uint64_t needed = layout.numbers_for(*layout.length);
    if (count == needed) return *layout.length;
    throw UsageError("it takes {} number{}, not {}", needed, needed == 1 ? "" : "s", count);
  }
  if (each == 0 || count < head || (count - head) % each != 0) {
    throw UsageError("it takes {}{} numbers for each {}, and {} do not come out even",
                     head ? fmt::format("{} and then ", head) : "", each,
                     layout.element->type_name(), count);
  }
  if (head == 0 && count > 0 && !rows_hold_elements(shape, each)) {
    throw UsageError("the shape {} does not end in the {} numbers of a {}", format_shape(shape),
                     each, layout.element->type_name());
  }
  return (count - head) / each;
}

Scalar random_number(ScalarType type, std::uint64_t bits) {
  // A float gets no more bits than it holds, so that it cannot round up to 1.
  switch (type) {
    case ScalarType::float16: return Half(static_cast<double>(bits >> 53) * 0x1p-11);
    case ScalarType::float32: return static_cast<float>(bits >> 40) * 0x1p-24F;
    case ScalarType::float64: return static_cast<double>(bits >> 11) * 0x1p-53;
    case ScalarType::boolean: return bits % 2 == 1;
    default: return Scalar::load(type, &bits);
  }
}

/// Stores `number(index, type)` in each place.
template <class Source>
void fill(const Layout& layout, std::span<std::byte> target, Source number) {
  std::uint64_t index = 0;
  try {
    layout.for_each_number(target.size(), [&](ScalarType type, std::uint64_t offset) {
      number(index, type).convert(type).store(&target[offset]);
      ++index;
    });
  } catch (const Error& error) {
    if (layout.numbers_for(layout.elements_in(target.size())) == 1) throw;
    throw UsageError("at index {}: {}", index, error.what());
  }
}

}  // namespace

bool is_all_zeros(const Data& data) {
  const auto* pattern = std::get_if<Pattern>(&data);
  return pattern && pattern->kind == Pattern::Kind::zeros;
}

bool is_verbatim(const Data& data, const Layout& layout) {
  const auto* array = std::get_if<Array>(&data);
  return array ? !array->record.empty() || layout.has_structs() : std::holds_alternative<Raw>(data);
}

std::uint64_t packed_size(const Data& data, const Layout& layout) {
  if (is_verbatim(data, layout)) return verbatim_size(data, layout);
  const Shape shape = *shape_of(data);
  if (std::holds_alternative<Pattern>(data) && layout.has_structs()) {
    const std::uint64_t structs = item_count(shape);
    if (layout.length.value_or(structs) == structs) return layout.size_for(structs);
    throw UsageError("it takes {} structs, not {}", *layout.length, structs);
  }
  return layout.size_for(element_count(shape, layout));
}

void pack(const Data& data, const Layout& layout, std::string_view seed,
          std::span<std::byte> target) {
  if (is_all_zeros(data)) return;
  if (is_verbatim(data, layout)) {
    std::ranges::copy(bytes_of(data), target.begin());
  } else if (const auto* list = std::get_if<List>(&data)) {
    fill(layout, target,
         [&](std::uint64_t i, ScalarType type) { return parse_number(list->words[i], type); });
  } else if (const auto* array = std::get_if<Array>(&data)) {
    const std::size_t each = size_of(array->type);
    fill(layout, target, [&](std::uint64_t i, ScalarType) {
      return Scalar::load(array->type, &array->bytes[i * each]);
    });
  } else if (std::get<Pattern>(data).kind == Pattern::Kind::iota) {
    fill(layout, target, [](std::uint64_t i, ScalarType) { return Scalar(i); });
  } else {
    std::seed_seq sequence(seed.begin(), seed.end());
    std::mt19937_64 engine(sequence);
    fill(layout, target,
         [&](std::uint64_t, ScalarType type) { return random_number(type, engine()); });
  }
}

}  // namespace heddle::cli
