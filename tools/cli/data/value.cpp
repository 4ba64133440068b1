#include "cli/data/value.hpp"

#include <algorithm>
#include <cctype>

#include "cli/data/file.hpp"
#include "cli/data/npy.hpp"
#include "cli/data/png.hpp"

namespace heddle::cli {
namespace {

constexpr std::pair<std::string_view, Pattern::Kind> patterns[] = {
    {"zeros:", Pattern::Kind::zeros},
    {"iota:", Pattern::Kind::iota},
    {"random:", Pattern::Kind::random}};

Data read_value(const std::string& path, Format format) {
  Bytes bytes = read_file(path);
  if (format == Format::bin) return Raw{std::move(bytes)};
  return format == Format::npy ? parse_npy(bytes) : parse_png(bytes);
}

}  // namespace

Data parse_value(const std::string& text) {
  if (const Format format = format_of(text); format != Format::none) {
    return concerning(text, [&] { return read_value(text, format); });
  }
  for (const auto& [prefix, kind] : patterns) {
    if (text.starts_with(prefix))
      return Pattern{kind, parse_shape(text.substr(prefix.size()), 'x')};
  }
  List list{split(text, ',')};
  for (const std::string& word : list.words) {
    if (is_number(word)) continue;
    throw UsageError(
        "'{}' is not a number; give numbers, zeros:N, iota:N, random:N, or a .npy, .png or .bin "
        "file",
        word);
  }
  return list;
}

std::optional<Shape> shape_of(const Data& data) {
  if (const auto* list = std::get_if<List>(&data)) return Shape{list->words.size()};
  if (const auto* pattern = std::get_if<Pattern>(&data)) return pattern->shape;
  if (const auto* array = std::get_if<Array>(&data)) return array->shape;
  return std::nullopt;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    std::string_view part = text.substr(start, end - start);
    const auto is_space = [](unsigned char c) { return std::isspace(c); };
    while (!part.empty() && is_space(part.front())) part.remove_prefix(1);
    while (!part.empty() && is_space(part.back())) part.remove_suffix(1);
    parts.emplace_back(part);
    start = end + 1;
  }
  return parts;
}

Shape parse_shape(std::string_view text, char separator) {
  Shape shape;
  for (const std::string& part : split(text, separator)) {
    if (part.empty() || part.find_first_not_of("0123456789") != part.npos) {
      throw UsageError("'{}' is not a size, such as 100 or 64{}32", text, separator);
    }
    shape.push_back(parse_number(part, ScalarType::uint64).bits());
  }
  return shape;
}

}  // namespace heddle::cli
