#include "cli/data/png.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <memory>
#include <utility>

#include <stb_image.h>
#include <stb_image_write.h>

#include "cli/data/png_chunks.hpp"

namespace heddle::cli {
namespace {

constexpr std::string_view signature = "\x89PNG\r\n\x1a\n";
constexpr std::uint64_t max_picture_size = 1 << 30;

/// A chunk is its length, its type, its data and a checksum.
constexpr std::size_t chunk_overhead = 12;

/// Offsets in the file of the fields of its first chunk, IHDR.
constexpr std::size_t width_at = 16, height_at = 20, depth_at = 24, colour_at = 25,
                      checksum_at = 29;

/// stb reads no checksum, and would turn a damaged file into wrong pixels.
void check_chunks(ByteSpan file) {
  ByteSpan rest = file.subspan(signature.size());
  for (std::string_view type; type != "IEND";) {
    if (rest.size() < chunk_overhead || read_big_endian(rest) > rest.size() - chunk_overhead) {
      throw UsageError("the PNG is truncated");
    }
    const std::size_t length = read_big_endian(rest);
    if (read_big_endian(rest.subspan(8 + length)) != chunk_checksum(rest, length)) {
      throw UsageError("the PNG is damaged: the chunk at byte {} fails its checksum",
                       file.size() - rest.size());
    }
    const bool first = type.empty();
    type = as_text(rest.subspan(4, 4));
    if (first && (type != "IHDR" || length != 13)) throw UsageError("the PNG has no header");
    rest = rest.subspan(chunk_overhead + length);
  }
}

void check_size(const Shape& shape, std::uint64_t sample_size) {
  if (checked_product(item_count(shape), sample_size) > max_picture_size) {
    throw UsageError("a picture of {} is larger than the limit of 1 GiB", format_shape(shape));
  }
}

}  // namespace

Array parse_png(ByteSpan file) {
  if (!as_text(file).starts_with(signature)) throw UsageError("not a PNG file");
  if (file.size() > INT_MAX) throw UsageError("the PNG is larger than the limit of 2 GiB");
  check_chunks(file);

  Array picture{
      .shape = {read_big_endian(file.subspan(height_at)), read_big_endian(file.subspan(width_at))},
      .type = file[depth_at] == std::byte{16} ? ScalarType::uint16 : ScalarType::uint8};
  check_size(picture.shape, size_of(picture.type));

  const auto* data = reinterpret_cast<const stbi_uc*>(file.data());
  const auto size = static_cast<int>(file.size());
  int width = 0, height = 0, channels = 0;
  const auto decode = [&](auto load) -> void* {
    return load(data, size, &width, &height, &channels, 0);
  };
  const std::unique_ptr<void, decltype(&stbi_image_free)> samples(
      picture.type == ScalarType::uint16 ? decode(stbi_load_16_from_memory)
                                         : decode(stbi_load_from_memory),
      stbi_image_free);
  if (!samples) {
    const char* reason = stbi_failure_reason();
    throw UsageError("the PNG cannot be decoded: {}", reason ? reason : "bad compressed data");
  }
  if (channels > 1) picture.shape.push_back(channels);
  const auto* first = static_cast<const std::byte*>(samples.get());
  picture.bytes.assign(first, first + item_count(picture.shape) * size_of(picture.type));
  return picture;
}

void check_png_shape(const Shape& shape) {
  if (shape.size() < 2 || shape.size() > 3 || item_count(shape) == 0 ||
      (shape.size() == 3 && shape[2] > 4)) {
    throw UsageError(
        "a PNG needs the shape HEIGHTxWIDTH, or HEIGHTxWIDTHxCHANNELS with 1 to 4 channels, and "
        "the argument's is {}",
        shape.empty() ? "a single number" : format_shape(shape));
  }
  check_size(shape, 1);
}

Bytes encode_png(Array picture) {
  check_png_shape(picture.shape);
  check_size(picture.shape, size_of(picture.type));
  const auto height = static_cast<int>(picture.shape[0]);
  const auto width = static_cast<int>(picture.shape[1]);
  const int channels = picture.shape.size() == 3 ? static_cast<int>(picture.shape[2]) : 1;

  Bytes file;
  const auto write = [&](int columns, int bytes_each) {
    const auto append = [](void* context, void* data, int size) {
      const auto* first = static_cast<const std::byte*>(data);
      static_cast<Bytes*>(context)->assign(first, first + size);
    };
    if (!stbi_write_png_to_func(append, &file, columns, height, bytes_each, picture.bytes.data(),
                                0)) {
      throw std::bad_alloc();
    }
  };
  if (picture.type == ScalarType::uint8) {
    write(width, channels);
    return file;
  }

  // stb writes only 8-bit samples. The "up" filter does not depend on the size of a pixel, so the
  // rows go through as grey bytes, and then the header is given their real meaning.
  for (std::size_t i = 0; i < picture.bytes.size(); i += 2) {
    std::swap(picture.bytes[i], picture.bytes[i + 1]);
  }
  constexpr int up_filter = 2;
  const int filter = std::exchange(stbi_write_force_png_filter, up_filter);
  write(width * channels * 2, 1);
  stbi_write_force_png_filter = filter;

  constexpr std::array<std::uint8_t, 4> colour_types = {0, 4, 2, 6};
  write_big_endian(width, &file[width_at]);
  file[depth_at] = std::byte{16};
  file[colour_at] = std::byte{colour_types[channels - 1]};
  write_big_endian(chunk_checksum(ByteSpan(file).subspan(signature.size()), 13),
                   &file[checksum_at]);
  return file;
}

}  // namespace heddle::cli
