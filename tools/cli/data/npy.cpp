#include "cli/data/npy.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>
#include <utility>

namespace heddle::cli {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_size = 1 << 20;
constexpr std::size_t max_axes = 64;
constexpr int max_nesting = 64;

void require(bool condition) {
  if (!condition) throw UsageError("the .npy header is damaged");
}

/// A value in the header, which is a Python literal. A dictionary's items are keys and values in
/// turn.
struct Literal {
  enum class Kind { word, string, sequence };

  Kind kind = Kind::word;
  std::string_view source;
  std::vector<Literal> items;

  std::string_view string() const {
    require(kind == Kind::string);
    return source.substr(1, source.size() - 2);
  }
};

void skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

/// Takes one literal from the front of `text`.
Literal take_literal(std::string_view& text, int depth) {
  skip(text, " \t\r\n");
  require(!text.empty() && depth < max_nesting);
  const std::string_view start = text;
  const char first = text.front();
  Literal literal;
  if (const std::size_t bracket = std::string_view("([{").find(first); bracket != text.npos) {
    literal.kind = Literal::Kind::sequence;
    text.remove_prefix(1);
    while (skip(text, " \t\r\n,:"), !text.starts_with(")]}"[bracket])) {
      literal.items.push_back(take_literal(text, depth + 1));
    }
    text.remove_prefix(1);
  } else if (first == '\'' || first == '"') {
    literal.kind = Literal::Kind::string;
    std::size_t end = 1;
    while (end < text.size() && text[end] != first) end += text[end] == '\\' ? 2 : 1;
    require(end < text.size());
    text.remove_prefix(end + 1);
  } else {
    while (!text.empty() && std::isalnum(static_cast<unsigned char>(text.front()))) {
      text.remove_prefix(1);
    }
    require(text.size() < start.size());
  }
  literal.source = start.substr(0, start.size() - text.size());
  return literal;
}

const Literal& entry(const Literal& dictionary, std::string_view key) {
  for (std::size_t i = 0; i + 1 < dictionary.items.size(); i += 2) {
    if (dictionary.items[i].string() == key) return dictionary.items[i + 1];
  }
  throw UsageError("the .npy header has no '{}'", key);
}

std::uint64_t whole_number(std::string_view text) {
  if (text.ends_with('L')) text.remove_suffix(1);  // Python 2's long integers.
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  require(error == std::errc() && end == text.data() + text.size());
  return value;
}

Shape shape_of(const Literal& tuple) {
  require(tuple.kind == Literal::Kind::sequence && tuple.items.size() <= max_axes);
  Shape shape;
  for (const Literal& length : tuple.items) shape.push_back(whole_number(length.source));
  return shape;
}

/// Where a type has two spellings, the first is the one that is written.
constexpr std::pair<std::string_view, ScalarType> number_types[] = {
    {"i1", ScalarType::int8},    {"u1", ScalarType::uint8},   {"i2", ScalarType::int16},
    {"u2", ScalarType::uint16},  {"i4", ScalarType::int32},   {"u4", ScalarType::uint32},
    {"i8", ScalarType::int64},   {"u8", ScalarType::uint64},  {"f2", ScalarType::float16},
    {"f4", ScalarType::float32}, {"f8", ScalarType::float64}, {"b1", ScalarType::uint8},
    {"u4", ScalarType::boolean}, {"c8", ScalarType::float32}, {"c16", ScalarType::float64}};

/// A type such as '>f8'.
struct Dtype {
  /// `none` for opaque bytes.
  ScalarType type = ScalarType::none;
  std::uint64_t size = 0;
  bool big_endian = false;
};

Dtype parse_dtype(std::string_view text) {
  std::string_view name = text;
  skip(name, "<>|=");
  if (name.starts_with('V')) return {.size = whole_number(name.substr(1))};
  for (const auto& [known, type] : number_types) {
    if (name == known) return {type, whole_number(name.substr(1)), text.starts_with('>')};
  }
  throw UsageError("the array's type, '{}', is not a number of up to 64 bits", text.substr(0, 20));
}

std::uint32_t item_size(const Literal& description) {
  std::uint64_t size = 0;
  if (description.kind != Literal::Kind::sequence) size = parse_dtype(description.string()).size;
  for (const Literal& field : description.items) {
    require(field.items.size() == 2 || field.items.size() == 3);
    const std::uint64_t count = field.items.size() == 3 ? item_count(shape_of(field.items[2])) : 1;
    size += checked_product(item_size(field.items[1]), count);
    if (size > UINT32_MAX) break;
  }
  if (size > UINT32_MAX) throw UsageError("a record is larger than 4 GiB");
  return static_cast<std::uint32_t>(size);
}

Bytes to_row_major(ByteSpan column_major, const Shape& shape, std::size_t item) {
  Shape strides, index(shape.size());
  std::uint64_t stride = item;
  for (const std::uint64_t length : shape)
    strides.push_back(std::exchange(stride, stride * length));

  Bytes bytes(column_major.size());
  std::uint64_t from = 0;
  for (std::size_t to = 0; to < bytes.size(); to += item) {
    std::memcpy(&bytes[to], &column_major[from], item);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < shape[axis]) break;
      from -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return bytes;
}

/// Takes the magic, version and header from the front of `file`, and gives the header's text.
std::string_view take_header(ByteSpan& file) {
  const auto take = [&file](std::size_t size) {
    if (file.size() < size) throw UsageError("the file is truncated inside its .npy header");
    return std::exchange(file, file.subspan(size)).first(size);
  };
  if (!as_text(file).starts_with(magic)) throw UsageError("not a .npy file");
  const int version = std::to_integer<int>(take(magic.size() + 2)[magic.size()]);
  if (version < 1 || version > 3) throw UsageError(".npy version {} is not known", version);
  const ScalarType size_type = version == 1 ? ScalarType::uint16 : ScalarType::uint32;
  const std::uint64_t size = Scalar::load(size_type, take(size_of(size_type)).data()).bits();
  if (size > max_header_size) throw UsageError("the .npy header is larger than 1 MiB");
  return as_text(take(size));
}

}  // namespace

Array parse_npy(ByteSpan file) {
  std::string_view text = take_header(file);
  const Literal header = take_literal(text, 0);
  const Literal& description = entry(header, "descr");
  const std::string_view fortran_order = entry(header, "fortran_order").source;
  require(fortran_order == "True" || fortran_order == "False");

  Array array{.shape = shape_of(entry(header, "shape"))};
  const std::uint32_t item = item_size(description);
  require(item > 0);
  const std::uint64_t size = checked_product(item_count(array.shape), item);
  if (file.size() != size) {
    throw UsageError("the file is {}: its header describes {} bytes of data, and it has {}",
                     file.size() < size ? "truncated" : "too long", size, file.size());
  }
  array.bytes = fortran_order == "True" ? to_row_major(file, array.shape, item)
                                        : Bytes(file.begin(), file.end());

  const bool structured = description.kind == Literal::Kind::sequence;
  const Dtype dtype = structured ? Dtype{} : parse_dtype(description.string());
  array.type = dtype.type;
  if (array.type == ScalarType::none) {
    array.record = description.source;
    array.record_size = item;
    return array;
  }
  const std::size_t number_size = size_of(array.type);
  if (item == 2 * number_size) array.shape.push_back(2);
  for (std::size_t at = 0; dtype.big_endian && at < size; at += number_size) {
    std::ranges::reverse(std::span(array.bytes).subspan(at, number_size));
  }
  return array;
}

std::string npy_text(ScalarType type) {
  const auto* known =
      std::ranges::find(number_types, type, &std::pair<std::string_view, ScalarType>::second);
  return fmt::format("'{}{}'", size_of(type) == 1 ? '|' : '<', known->first);
}

std::string npy_text(const Shape& shape) {
  return fmt::format("({}{})", format_shape(shape, ", "), shape.size() == 1 ? "," : "");
}

Bytes encode_npy(const Array& array) {
  std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}",
                                   array.record.empty() ? npy_text(array.type) : array.record,
                                   npy_text(array.shape));
  // Version 1 is the most widely read, but its header is short and is not UTF-8.
  const bool plain = header.size() < 65000 &&
                     std::ranges::none_of(header, [](unsigned char c) { return c > 127; });
  const ScalarType size_type = plain ? ScalarType::uint16 : ScalarType::uint32;
  const std::size_t header_start = magic.size() + 2 + size_of(size_type);
  header.append(63 - (header_start + header.size()) % 64, ' ').push_back('\n');

  Bytes file(header_start + header.size() + array.bytes.size());
  std::ranges::copy(as_bytes(magic), file.data());
  file[magic.size()] = plain ? std::byte{1} : std::byte{3};
  Scalar(header.size()).convert(size_type).store(&file[magic.size() + 2]);
  std::ranges::copy(array.bytes, std::ranges::copy(as_bytes(header), &file[header_start]).out);
  return file;
}

}  // namespace heddle::cli
